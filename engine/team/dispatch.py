"""Queueing a plan for the workers."""

from collections.abc import Callable
from dataclasses import dataclass

from ..model.errors import Refused
from ..model.plan import Plan
from ..running.run import RunOptions
from ..store import StackRow, Store, Writer, saved_plans
from ..store.view_reader import ViewReader
from .jobs import Job, SavedStatus
from .local_tasks import local_tasks, local_tasks_refusal
from .temporal import TemporalClient, TemporalUnavailable, any_allows_local_tasks
from .worker_operation import WorkerOperation

_WITHOUT_A_TEMPLATE = ("delete", "suspend", "resume")
_Begin = Callable[[Plan, RunOptions, bool], tuple[Writer, str | None]]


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
        why = f"no worker is running; start `stackview worker --temporal {temporal.address}`"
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
