"""Handing a plan to the workers."""

from ..model.errors import Refused
from ..model.plan import Plan
from ..parts import Parts
from ..running.run import Options
from ..store import saved_plans
from ..temporal import Unanswered, any_allows_local_tasks
from .following import Followed
from .jobs import Job, Standing
from .local_tasks import local_tasks, refusal_of

_WITHOUT_A_TEMPLATE = ("delete", "suspend", "resume")


def hand_over(parts: Parts, plan: Plan, options: Options, force: bool) -> Followed:
    """Raises `Refused`, with nothing changed. From its return the stack is busy, and queued."""
    temporal, store, local = parts.temporal, parts.store, local_tasks(plan)
    workers = temporal.run(temporal.workers())
    if local and workers and not any_allows_local_tasks(workers):
        raise Refused(refusal_of(local))
    was = store.find(plan.stack) if plan.action in _WITHOUT_A_TEMPLATE else None
    if plan.is_manifest:
        writer, previous = parts.manifests.begin(plan, options, force), None
    else:
        writer, previous = parts.launcher.begin(parts.previews.refitted(plan), force)
    why = (
        # Temporal goes on listing a worker for a while after it has gone.
        "queued: no worker has taken it up yet; if this lasts, they are busy or have stopped"
        if workers
        else f"queued: no worker is running; start `stackview worker --temporal {temporal.address}`"
    )
    stack = writer.stack
    try:
        saved_plans.keep(store, plan)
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
            sorted(token for token in plan._basis.doomed if writer.records[token].built),
            Standing(was.status, was.reason, was.failure, was.reason_code) if was else None,
        ).save(store)
        stack.latest.job = plan.id
        writer.set_status(stack.status, why, "queued")
        writer.flush()
    finally:
        writer.lease.release()
    operation = Followed(parts, stack)
    try:
        temporal.run(temporal.start(plan.id))
    except Unanswered as error:
        operation.warnings.append(f"{error}; it stays queued, and a worker will find it")
    return operation
