"""An operation that a worker carries out, as the journal shows it."""

import time
from collections.abc import Callable, Iterator

from ..model.errors import StateError
from ..model.views import Event
from ..running.operation import Operation
from ..store import StackRow, Store
from ..store.view_reader import ViewReader

_Cancel = Callable[[StackRow, bool | None], bool]
_POLL_SECONDS = 0.1
_OUTAGE_SECONDS = 300


class WorkerOperation(Operation):
    """An operation that a worker runs. This process only reads its progress from the store."""

    runner, detached = "Temporal", True

    def __init__(self, stack: StackRow, store: Store, reader: ViewReader, cancel: _Cancel) -> None:
        self.stack, self.number = stack.name, stack.latest.number
        self.status, self.failure, self.warnings = None, None, []
        self._row, self._store, self._reader, self._cancel = stack, store, reader, cancel
        self._seen_token: object = None

    @property
    def done(self) -> bool:
        store = self._store
        if self.status is None and (token := store.change_token()) != self._seen_token:
            history = store.history(store.stack(self._row.id, deleted=True))
            own = next(entry for entry in history if entry.number == self.number)
            if own.lease is None:
                self.failure, self.status = own.failure, own.status
            self._seen_token = token
        return self.status is not None

    def wait(self, timeout: float | None = None) -> bool:
        """Wait for the end, and return whether it has come.

        A restart of the database is waited out.
        """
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
            time.sleep(_POLL_SECONDS)

    def cancel(self, rollback: bool | None = None) -> None:
        stack = self._store.stack(self._row.id, deleted=True)
        if stack.latest.number == self.number:
            self._cancel(stack, rollback)

    def events(self) -> Iterator[Event]:
        yield from self._reader.follow(self._row, 0, self.number)
        self.wait()
