"""A question whose answer may take long, and which shows its progress and can be cancelled."""

import time
from collections.abc import Callable
from contextlib import suppress

from rich.text import Text

from stackview.engine import DEFAULT_TIME_LIMIT, FleetView, Refused, SearchControl, SearchProgress

from ...actions import key_hint
from .answer_pane import Answer

# A search that took less than this is made again whenever the fleet changes.
_QUICK_SECONDS = 0.5
_QUIET_SECONDS = 0.3


class LongQuestion:
    """Call `prepare` on the screen's thread, and then the search itself on another."""

    def __init__(
        self, work: Callable[[FleetView, SearchControl], Answer], time_limit: str = ""
    ) -> None:
        self._work, self._time_limit = work, time_limit
        self._control: SearchControl | None = None
        self._view: FleetView | None = None
        self._progress: SearchProgress | None = None
        self._seconds: float | None = None

    @property
    def is_running(self) -> bool:
        return self._control is not None and self._seconds is None

    @property
    def is_slow(self) -> bool:
        """Whether it is under way, was stopped or took long, and so is not to be made again."""
        if self._control is None:
            return False
        return self._seconds is None or self._seconds > _QUICK_SECONDS or self._control.cancelled

    def prepare(self, view: FleetView, on_progress: Callable[[], object]) -> None:
        """Start the clock. `on_progress` is called on the search's thread when `status` changes."""

        def report(progress: SearchProgress) -> None:
            if progress.seconds >= _QUIET_SECONDS:
                self._progress = progress
                with suppress(RuntimeError):  # The event loop has ended.
                    on_progress()

        self.cancel()
        self._view, self._progress, self._seconds = view, None, None
        self._control = SearchControl(self._limit() or DEFAULT_TIME_LIMIT, report)

    def _limit(self) -> float | None:
        """Return the time limit in seconds, or None if what was typed is no such number."""
        with suppress(ValueError):
            seconds = float(self._time_limit or DEFAULT_TIME_LIMIT)
            return seconds if 0 < seconds < float("inf") else None
        return None

    def __call__(self, view: FleetView) -> Answer:
        control, started = self._control, time.monotonic()
        assert control, "it has been prepared"
        try:
            if self._limit() is None:
                raise Refused("--time-limit takes a number of seconds above 0")
            return self._work(view, control)
        finally:
            if control is self._control:
                self._seconds = time.monotonic() - started

    def cancel(self) -> None:
        """Stop the search, which then answers with the best that it has found."""
        if self._control and self.is_running:
            self._control.cancel()

    def status(self, now: FleetView) -> Text | None:
        """Return a line with the progress, or one that says that the answer is out of date."""
        if self.is_running:
            stop = (f"  {key_hint('capacity.stop')} stops", "muted")
            return Text.assemble((f"◐ {self._progress}", "busy"), stop) if self._progress else None
        if self._view and self._view.fleet.allocations != now.fleet.allocations:
            return Text("! The allocations have changed since this answer. Ask again.", "warn")
        if self._view and _host_traits(self._view) != _host_traits(now):
            return Text("! The hosts have changed since this answer. Ask again.", "warn")
        return None


def _host_traits(view: FleetView) -> dict[str, frozenset[str]]:
    """Return the traits of each host, which also say whether it is disabled or down."""
    return {host: tree.root.traits for host, tree in view.fleet.layout.hosts.items()}
