"""Queueing a plan for the workers, and following the operation that one of them makes of it."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..model.errors import Refused, StateError
from ..model.plan import Plan
from ..model.views import Event
from ..running.operation import Operation
from ..running.run import RunOptions
from ..store import StackRow, Store, Writer, saved_plans
from ..store.view_reader import ViewReader
from .jobs import Job, SavedStatus
from .local_tasks import local_tasks, local_tasks_refusal
from .temporal import TemporalClient, TemporalUnavailable, any_allows_local_tasks

_WITHOUT_A_TEMPLATE = ("delete", "suspend", "resume")
_Begin = Callable[[Plan, RunOptions, bool], tuple[Writer, str | None]]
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


@dataclass(frozen=True, slots=True)
class Dispatcher:
    """Hands plans to the workers through Temporal."""

    temporal: TemporalClient
    store: Store
    reader: ViewReader
    cancel: Callable[[StackRow, bool | None], bool]
    # The cloud on which a manifest makes new stacks.
    cloud: str | None

    def queue(self, plan: Plan, options: RunOptions, force: bool, begin: _Begin) -> WorkerOperation:
        """Queue the plan, which makes its stack busy. Raises `Refused`, with nothing changed.

        `begin` records the operation, and returns its writer and the definition to roll back to.
        """
        temporal, store, local = self.temporal, self.store, local_tasks(plan)
        workers = temporal.run(temporal.workers())
        if local and workers and not any_allows_local_tasks(workers):
            raise Refused(local_tasks_refusal(local))
        was = store.find(plan.stack) if plan.action in _WITHOUT_A_TEMPLATE else None
        writer, previous = begin(plan, options, force)
        command = f"stackview worker --temporal {temporal.address}"
        why = f"no worker is running; start `{command}` in a shell"
        if workers:
            # Temporal goes on listing a worker for a while after it has gone.
            why = "no worker has taken it up yet; if this lasts, they are busy or have stopped"
        stack = writer.stack
        try:
            saved_plans.put_in_store(store, plan)
            Job(
                plan.id,
                stack.id,
                options.rollback,
                options.timeout_minutes,
                options.concurrency,
                force,
                self.cloud,
                local,
                previous,
                sorted(t for t in plan.inputs.deletable_records if writer.records[t].built),
                SavedStatus(was.status, was.reason, was.failure, was.reason_code) if was else None,
            ).save(store)
            stack.latest.job = plan.id
            writer.set_status(stack.status, f"queued: {why}", "queued")
            writer.flush()
        finally:
            writer.lease.release()
        operation = WorkerOperation(stack, store, self.reader, self.cancel)
        try:
            temporal.run(temporal.start(plan.id))
        except TemporalUnavailable as error:
            operation.warnings.append(f"{error}; it stays queued, and a worker will find it")
        return operation
