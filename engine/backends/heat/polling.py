"""Polling Heat in the background.

A read starts only when `tick` is called, so polling stops when no screen asks for the result.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from datetime import UTC, datetime
from typing import TypeVar

from ...clouds.openstack.errors import ApiError
from ...model.errors import StackviewError

_Result = TypeVar("_Result")

# Seconds between reads: of a stack in progress, of an idle one, and of the list.
BUSY_SECONDS, IDLE_SECONDS, LIST_SECONDS = 1.0, 4.0, 5.0
SLOW_SECONDS = 5.0
_LONGEST_PAUSE_SECONDS = 30.0


def describe_error(error: Exception) -> str:
    """Return an error's message.

    An unexpected error may quote a secret, so only its type is given.
    """
    known = isinstance(error, StackviewError)
    return str(error) if known else f"Heat's answer makes no sense ({type(error).__name__})"


def run_with_timeout(seconds: float, work: Callable[[], _Result]) -> _Result:
    """Run `work` on a thread and return its result, or raise `ApiError` after `seconds`."""
    outcome: Future[_Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise ApiError(f"Heat gave no answer in {seconds:g} s") from None


class BackgroundPoll:
    """Calls `read` repeatedly on a thread, and backs off while it fails or is slow.

    `read` returns the seconds until it should be called again.
    """

    def __init__(self, read: Callable[[], float], delay: float = 0) -> None:
        self.read_at: datetime | None = None
        self._read = read
        self._error: str | None = None
        self._failures = 0
        self._due = time.monotonic() + delay
        self._began: float | None = None
        self._requested = False
        self._lock = threading.Lock()

    @property
    def error(self) -> str | None:
        """The last read's error, a message that the current read is slow, or None."""
        began = self._began
        slow = began is not None and time.monotonic() - began > SLOW_SECONDS
        return self._error or ("Heat is slow to answer" if slow else None)

    def request_read(self) -> None:
        self._requested = True

    def tick(self) -> None:
        """Start a read if one is due and none is under way."""
        with self._lock:
            now = time.monotonic()
            if self._began is None and (now >= self._due or (self._requested and not self._error)):
                self._began, self._requested = now, False
                threading.Thread(target=self._run, args=(now,), daemon=True).start()

    def _run(self, began: float) -> None:
        try:
            pause = self._read()
            self._error, self._failures, self.read_at = None, 0, datetime.now(UTC)
        except Exception as error:
            self._error, self._failures = describe_error(error), self._failures + 1
            pause = min(BUSY_SECONDS * 2 ** min(self._failures, 10), _LONGEST_PAUSE_SECONDS)
            pause = max(pause, error.retry_after if isinstance(error, ApiError) else 0)
        now = time.monotonic()
        # The longer Heat takes, the longer it is left alone.
        self._due = now + max(pause, min(2 * (now - began), _LONGEST_PAUSE_SECONDS))
        self._began = None
