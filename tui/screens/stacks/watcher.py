"""Polls the state for the Stacks page, and knows whether what is shown is up to date."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from textual.widget import Widget

from stackview.engine import InvalidInput

from ... import crash
from ...background import JobRunner
from ...debouncer import Debouncer
from ...stack_reader import StackReader, StacksQuery, StacksSnapshot
from .selection import Selection

# The time between reads: while the state changes, while it does not, and while the cursor is
# moving or another page is in front.
_BUSY_SECONDS, _IDLE_SECONDS, _UNWATCHED_SECONDS = 0.2, 0.5, 1
# A read that takes longer than this is reported as an error.
_SILENT_SECONDS = 5


@dataclass
class StackWatcher:
    """Reads what the selection needs, in the background, again and again."""

    # The widget that owns the timer, so that polling ends with it.
    owner: Widget
    jobs: JobRunner
    selection: Selection
    # Called after each read with its query and its result, which is None if nothing has changed.
    on_read: Callable[[StacksQuery, StacksSnapshot | None], None]
    # Called when a read has failed, with whether keys were waiting for it.
    on_error: Callable[[bool], None]
    # Returns True while the state may be read less often.
    is_unwatched: Callable[[], bool]

    # When the state was last read, and what has kept it from being read since.
    read_at: datetime | None = None
    error: str = ""
    has_failed: bool = False
    # The read that the selection depends on, until it arrives.
    awaited: StacksQuery | None = None
    # The functions that let keys through again when the awaited read arrives.
    releases: list[Callable[[], object]] = field(default_factory=list)
    _asked_at: float | None = None

    def __post_init__(self) -> None:
        self._reader = StackReader(self.jobs.app.engine)
        self._timer = Debouncer(self.owner, self.read)

    def read(self) -> None:
        """Read the state now, and go on polling afterwards."""
        selection, query = self.selection, self.selection.query()
        if self.awaited or self.releases or (selection.stack and not selection.tree_is_current):
            self.awaited = query
        self._asked_at = self._asked_at or time.monotonic()
        read, arrived = partial(self._reader.read, query), partial(self._arrived, query)
        self.jobs.ask(read, arrived, failed=self._failed, queue="stacks")

    def read_first(self) -> None:
        """Read the state now, and make keys wait until the result is shown."""
        self.releases.append(self.jobs.hold.block())
        self.read()

    def check_timeout(self) -> None:
        """Report an error if the current read has gone unanswered for long."""
        if self._asked_at and time.monotonic() - self._asked_at > _SILENT_SECONDS:
            self.error = self.error or "The state cannot be read: it does not answer"
            self.on_error(False)

    def _read_in(self, seconds: float) -> None:
        self._asked_at = None
        self._timer.trigger_after(seconds)

    def _arrived(self, query: StacksQuery, snapshot: StacksSnapshot | None) -> None:
        self.has_failed, self.error, self.read_at = False, "", datetime.now(UTC)
        self.on_read(query, snapshot)
        if query == self.awaited:
            self.awaited = None
            while self.releases:
                self.releases.pop()()
        pause = _BUSY_SECONDS if snapshot else _IDLE_SECONDS
        # A large stack is read less often, which leaves time for keys and for its operation.
        cost = min(time.monotonic() - self._asked_at, 0.5) if self._asked_at else 0
        self._read_in(max(_UNWATCHED_SECONDS if self.is_unwatched() else pause, 3 * cost))

    def _failed(self, error: Exception) -> None:
        # The configuration may name the state, so nothing is read until it is repaired.
        what = "The configuration" if isinstance(error, InvalidInput) else "The state"
        self.error = f"{what} cannot be read: {crash.format_error(error)}"
        self.on_error(bool(self.releases or (self.awaited and not self.has_failed)))
        self.has_failed = True
        self._read_in(_UNWATCHED_SECONDS)
