"""An operation that a worker carries out, as the journal shows it."""

import time
from collections.abc import Iterator

from ..model.errors import StateError
from ..model.views import Event
from ..running.operation import Operation
from ..store import StackRow
from ..wiring import Wiring
from .cancelling import cancel

_LOOK_SECONDS = 0.1
_OUTAGE_SECONDS = 300


class WorkerOperation(Operation):
    """Nothing runs in this process. The store is read when somebody asks."""

    runner, detached = "Temporal", True

    def __init__(self, parts: Wiring, stack: StackRow) -> None:
        self.stack, self.number = stack.name, stack.latest.number
        self.status, self.failure, self.warnings = None, None, []
        self._parts, self._row = parts, stack
        self._looked_at: object = None

    @property
    def done(self) -> bool:
        store = self._parts.store
        if self.status is None and (pulse := store.change_token()) != self._looked_at:
            history = store.history(store.stack(self._row.id, deleted=True))
            own = next(entry for entry in history if entry.number == self.number)
            if own.lease is None:
                self.failure, self.status = own.failure, own.status
            self._looked_at = pulse
        return self.status is not None

    def wait(self, timeout: float | None = None) -> bool:
        """The work goes on through a restart of the database, and so does the waiting."""
        start = answered = time.monotonic()
        while True:
            try:
                if self.done:
                    return True
                answered = time.monotonic()
            except StateError:
                if time.monotonic() > answered + _OUTAGE_SECONDS:
                    raise
            if timeout is not None and time.monotonic() - start >= timeout:
                return False
            time.sleep(_LOOK_SECONDS)

    def cancel(self, rollback: bool | None = None) -> None:
        stack = self._parts.store.stack(self._row.id, deleted=True)
        if stack.latest.number == self.number:
            cancel(self._parts, stack, rollback)

    def events(self) -> Iterator[Event]:
        yield from self._parts.reader.follow(self._row, 0, self.number)
        self.wait()
