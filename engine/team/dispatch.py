"""Handing a plan to the workers."""

from ..model.errors import Refused
from ..model.plan import Plan
from ..running.run import RunOptions
from ..store import saved_plans
from ..wiring import Wiring
from .jobs import Job, SavedStatus
from .local_tasks import local_tasks, local_tasks_refusal
from .temporal import TemporalUnavailable, any_allows_local_tasks
from .worker_operation import WorkerOperation

_WITHOUT_A_TEMPLATE = ("delete", "suspend", "resume")


def hand_over(parts: Wiring, plan: Plan, options: RunOptions, force: bool) -> WorkerOperation:
    """Raises `Refused`, with nothing changed. From its return the stack is busy, and queued."""
    temporal, store, local = parts.temporal, parts.store, local_tasks(plan)
    workers = temporal.run(temporal.workers())
    if local and workers and not any_allows_local_tasks(workers):
        raise Refused(local_tasks_refusal(local))
    was = store.find(plan.stack) if plan.action in _WITHOUT_A_TEMPLATE else None
    if plan.is_manifest:
        writer, previous = parts.manifests.begin(plan, options, force), None
    else:
        writer, previous = parts.launcher.begin(parts.previews.recheck_fit(plan), force)
    why = (
        # Temporal goes on listing a worker for a while after it has gone.
        "queued: no worker has taken it up yet; if this lasts, they are busy or have stopped"
        if workers
        else f"queued: no worker is running; start `stackview worker --temporal {temporal.address}`"
    )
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
            parts.named_cloud,
            local,
            previous,
            sorted(token for token in plan.inputs.deletable_records if writer.records[token].built),
            SavedStatus(was.status, was.reason, was.failure, was.reason_code) if was else None,
        ).save(store)
        stack.latest.job = plan.id
        writer.set_status(stack.status, why, "queued")
        writer.flush()
    finally:
        writer.lease.release()
    operation = WorkerOperation(parts, stack)
    try:
        temporal.run(temporal.start(plan.id))
    except TemporalUnavailable as error:
        operation.warnings.append(f"{error}; it stays queued, and a worker will find it")
    return operation
