"""Ctrl-C and its like, while this process runs an operation."""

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
    b"\nLeft at once. The stack shows as interrupted; `stackview retry` goes on from here.\n"
)


class InterruptHandler:
    """The first signal cancels the operation in good order. Ctrl-C after that leaves at once."""

    def __init__(self) -> None:
        # A handler may take no lock, but it may put to this kind of queue.
        self._cancel_requests: SimpleQueue[bool] = SimpleQueue()
        self._cancelling = self._announced = False
        self._previous_handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                # What `nohup` has set stays.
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
        def attend() -> None:
            if self._cancel_requests.get():
                with suppress(StackviewError):
                    operation.cancel()

        threading.Thread(target=attend, daemon=True).start()

    def take_notice(self) -> str | None:
        if not self._cancelling or self._announced:
            return None
        self._announced = True
        return "Cancelling in good order. Press Ctrl-C again to leave at once."

    def _handle(self, number: int, _: object) -> None:
        if self._cancelling and number == signal.SIGINT:
            with suppress(OSError):
                os.write(2, _EXIT_MESSAGE)
            # An ordinary exit would wait for the calls to the cloud.
            os._exit(INTERRUPTED)
        self._cancelling = True
        self._cancel_requests.put(True)
