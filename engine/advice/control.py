"""The time limit, the progress reports and the cancelling of a long search."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

DEFAULT_TIME_LIMIT = 30.0
_SECONDS_BETWEEN_REPORTS = 0.2


class SearchStopped(Exception):
    """Raised within a search that is out of time or cancelled. The search itself catches it."""


@dataclass(frozen=True, slots=True)
class SearchProgress:
    """How far a search is. `best` counts the moves of its best plan, and none has under `bound`."""

    stage: str
    seconds: float
    best: int | None
    bound: int
    task: str = ""

    def __str__(self) -> str:
        if self.task:
            return f"{self.task} ({self.seconds:.0f} s)"
        found = "no plan yet" if self.best is None else f"migrations in the best plan: {self.best}"
        least = f", at least {self.bound} needed" if self.bound else ""
        return f"{self.stage} ({self.seconds:.0f} s; {found}{least})"


class SearchControl:
    """Limits a search's time, reports its progress, and lets any thread cancel it.

    The time counts from when this is made. `report` is called on the search's thread, a few times
    a second at most. A search that is stopped returns the best that it has found.
    """

    def __init__(
        self,
        time_limit: float = DEFAULT_TIME_LIMIT,
        report: Callable[[SearchProgress], None] = lambda progress: None,
    ) -> None:
        self._started = time.monotonic()
        self._deadline = self._started + time_limit
        self._report, self._next_report = report, self._started
        self._cancelled = threading.Event()
        self.ran_out = False
        """Whether some part of a search has been stopped for want of time."""
        self.stage = "reading the fleet"
        self.task = ""
        """How far a job of many searches is. If set, it is reported in place of their stages."""
        self.best: int | None = None
        self.bound = 0

    def cancel(self) -> None:
        self._cancelled.set()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    @property
    def seconds_left(self) -> float:
        return 0.0 if self.cancelled else max(self._deadline - time.monotonic(), 0.0)

    def should_stop(self) -> bool:
        """Report the progress if that is due, and say whether the search must stop."""
        if (now := time.monotonic()) >= self._next_report:
            self._next_report = now + _SECONDS_BETWEEN_REPORTS
            self._report(
                SearchProgress(self.stage, now - self._started, self.best, self.bound, self.task)
            )
        self.ran_out |= now >= self._deadline
        return now >= self._deadline or self.cancelled

    def check(self) -> None:
        """Raise `SearchStopped` if the search must stop."""
        if self.should_stop():
            raise SearchStopped

    @contextmanager
    def share(self, part: float) -> Iterator[None]:
        """Give a block this part of the time that is left. `SearchStopped` ends only the block."""
        whole = self._deadline
        self._deadline = min(whole, time.monotonic() + part * self.seconds_left)
        try:
            with suppress(SearchStopped):
                yield
        finally:
            self._deadline = whole
