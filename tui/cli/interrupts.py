"""Handles Ctrl-C, SIGTERM and SIGHUP while this process runs an operation."""

import os
import signal
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Self

from stackview.engine import StackviewError

from .failures import INTERRUPTED

if TYPE_CHECKING:
    from stackview.engine import Operation

_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]
_EXIT_MESSAGE = (
    b"\nLeft at once. The stack shows as interrupted; `stackview retry` finishes the work.\n"
)


class InterruptHandler:
    """Cancels an operation cleanly on the first signal, and exits at once on a later Ctrl-C."""

    def __init__(self) -> None:
        # A signal handler must not take a lock, but it may put to a SimpleQueue.
        self._cancel_requests: SimpleQueue[bool] = SimpleQueue()
        self._cancelling = self._announced = False
        self._previous_handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                # A signal that is ignored, as under `nohup`, stays ignored.
                if signal.getsignal(number) != signal.SIG_IGN:
                    self._previous_handlers[number] = signal.signal(number, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        self.restore_handlers()

    def restore_handlers(self) -> None:
        self._cancel_requests.put(False)
        for number, handler in self._previous_handlers.items():
            signal.signal(number, handler)

    def cancel_on_signal(self, operation: "Operation") -> None:
        """Start a thread that cancels the operation when a signal arrives, or has arrived."""

        def wait_and_cancel() -> None:
            if self._cancel_requests.get():
                with suppress(StackviewError):
                    operation.cancel()

        threading.Thread(target=wait_and_cancel, daemon=True).start()

    def take_notice(self) -> str | None:
        """Return the message that a cancel has begun, once. Otherwise return None."""
        if not self._cancelling or self._announced:
            return None
        self._announced = True
        return "Cancelling the operation. Press Ctrl-C again to leave at once."

    def _handle(self, number: int, _: object) -> None:
        if self._cancelling and number == signal.SIGINT:
            with suppress(OSError):
                os.write(2, _EXIT_MESSAGE)
            # An ordinary exit would wait for the calls to the cloud.
            os._exit(INTERRUPTED)
        self._cancelling = True
        self._cancel_requests.put(True)
