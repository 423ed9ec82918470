"""Delays slow work, such as filling the side panes, until the user stops pressing keys."""

import time
from collections.abc import Callable

from textual.timer import Timer
from textual.widget import Widget

_AFTER_ONE_SECONDS, _AFTER_MANY_SECONDS, _BURST_SECONDS = 0.03, 0.15, 0.4


class Debouncer:
    """Calls `then` once triggers stop: soon after a single one, or at the end of a burst."""

    def __init__(self, owner: Widget, then: Callable[[], object]) -> None:
        self._owner, self._then = owner, then
        self._timer: Timer | None = None
        self._triggered_at = 0.0

    @property
    def is_pending(self) -> bool:
        return self._timer is not None

    @property
    def was_just_triggered(self) -> bool:
        return time.monotonic() - self._triggered_at < _BURST_SECONDS

    def trigger(self, typing: bool = False) -> None:
        """Restart the delay.

        With `typing` it is longer, since letters come slower than key repeats.
        """
        seconds = _AFTER_MANY_SECONDS if self.was_just_triggered else _AFTER_ONE_SECONDS
        self.trigger_after(_BURST_SECONDS if typing else seconds)

    def trigger_after(self, seconds: float) -> None:
        """Restart the delay, with a length of the caller's choice."""
        if self._timer:
            self._timer.stop()
        self._timer = self._owner.set_timer(seconds, self._fire)
        self._triggered_at = time.monotonic()

    def _fire(self) -> None:
        self._timer = None
        self._then()
