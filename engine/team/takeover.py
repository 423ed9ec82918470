"""Taking up a queued operation, whether it has yet to begin or its worker has gone."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from ..model.cloud_binding import CloudBinding
from ..model.errors import Refused, StackviewError
from ..model.plan import Plan, check_applicable
from ..model.views import Failure
from ..running.apply import execute_plan, handle_failure, record_pending_steps, roll_back
from ..running.launcher import changes_definition, operation_body, options_for_plan
from ..running.operation import OperationBody
from ..running.run import Run, RunOptions, describe_failure
from ..store import Writer, fence_cloud, saved_plans
from ..wiring import Wiring
from . import remaining_plan
from .jobs import Job, SavedStatus
from .resumed import ClaimedOperation, CloudlessRun, ResumedRun, restore_failure, restore_hooks

# An operation that kills each worker that takes it up must not go round for ever.
_MAX_TAKEOVERS = 10


def take_over(
    parts: Wiring, id: str, worker: str | None, refusal: str | None = None
) -> ClaimedOperation | None:
    """None unless the job is queued. With a `refusal`, or any obstacle, it ends as failed.

    With no `worker`, this process has cancelled it, and takes it up only to end it.
    """
    store, webhooks = parts.store, parts.settings.webhooks
    job = Job.load(store, id)
    writer = Writer.take_over(store, job.stack_id, id) if job else None
    if job is None or writer is None:
        return None
    held, stack = ExitStack(), writer.stack
    try:
        # Another worker may have counted itself since.
        job = Job.load(store, id) or job
        job.takeovers += 1
        job.save(store)
        refusal = refusal or job.fault
        if job.takeovers > _MAX_TAKEOVERS:
            refusal = f"{_MAX_TAKEOVERS} workers have taken it up, and none has ended it"
        resumed = job.takeovers > 1
        told = store.events(stack, last=1)[0].seq if resumed else 0
        stack.reason, stack.reason_code = "", None
        if worker:
            taken = "resumed" if resumed else "taken up"
            writer.event(None, stack.status, f"{taken} by the worker {worker}")
        writer.flush()
        options = RunOptions(job.rollback, job.timeout_minutes, job.concurrency)
        make_run: Callable[[], Run] = partial(CloudlessRun, writer, options)
        before = None if worker or resumed or refusal else job.before
        try:
            if refusal:
                raise Refused(refusal)
            if before:
                body: OperationBody = partial(_withdraw, before)
            else:
                make_run, body = _prepared(parts, job, writer, options, held, bool(worker))
        except Refused as error:
            body = partial(_refuse, error)
        return ClaimedOperation(
            writer,
            make_run,
            body,
            told=told,
            sets_status=not before,
            notify=webhooks,
            at_end=held.close,
        )
    except BaseException:
        held.close()
        writer.lease.release()
        raise


async def _refuse(error: Refused, run: Run) -> str:
    stack = run.writer.stack
    restore_failure(run)
    if run.stopped and run.rollback:
        # The first failure stays the cause, and would hide this.
        run.writer.event(None, stack.status, f"it cannot be rolled back: {error}")
    raise error


async def _withdraw(before: SavedStatus, run: Run) -> str:
    """Nothing has begun, so the stack must not be left as partly deleted or suspended."""
    stack = run.writer.stack
    stack.status, stack.reason, stack.failure = before.status, before.reason, before.failure
    stack.reason_code = before.reason_code
    return _failed(run)


def _region(manifest: Plan) -> str | None:
    """Return the region in which the preview showed a manifest's stacks."""
    tasks = manifest.inputs.tasks
    # New stacks come first, since one that exists finds its own region.
    shown = sorted(tasks.stacks.values(), key=lambda subject: subject[2]) if tasks else []
    return next(filter(None, (CloudBinding.parse(cloud).region for cloud, _, _ in shown)), None)


def _prepared(
    parts: Wiring, job: Job, writer: Writer, options: RunOptions, held: ExitStack, listens: bool
) -> tuple[Callable[[], Run], OperationBody]:
    plan = saved_plans.read_from_store(parts.store, job.id)
    if plan is None:
        raise Refused("its plan is no longer in the state")
    if plan.is_manifest:
        manifests = held.enter_context(parts.running_here(job.cloud, _region(plan))).manifests
        if plan.action != "delete":
            plan = remaining_plan.replan_manifest(plan, writer.records.values())
        body = manifests.operation_body(plan, options, job.force)
        return partial(Run, writer, options), partial(_unless_failed, body)
    cloud, types = parts.cloud(plan.inputs.cloud, plan.inputs.rehearse), parts.types
    if listens:
        held.callback(parts.launcher.signals.listen_for(plan))
    options = options_for_plan(options, plan)
    make_run = partial(ResumedRun.on_cloud, writer, types, fence_cloud(cloud, writer), options)
    if changes_definition(plan):
        return make_run, _Convergence(parts, job, plan).carry_out
    return make_run, partial(_unless_failed, operation_body(plan, None))


async def _unless_failed(body: OperationBody, run: Run) -> str:
    restore_failure(run)
    return _failed(run) if run.stopped else await body(run)


def _failed(run: Run) -> str:
    return f"{run.writer.stack.latest.action.upper()}_FAILED"


@dataclass(frozen=True, slots=True)
class _Convergence:
    parts: Wiring
    job: Job
    shown: Plan

    async def carry_out(self, run: Run) -> str:
        writer, job = run.writer, self.job
        restore_failure(run)
        if writer.stack.status.startswith("ROLLBACK"):
            return await self._go_on_rolling_back(run)
        await restore_hooks(run)
        records = (writer.records.get(token) for token in job.destroys)
        cleaning_up = any(
            record is None or (record.status.startswith("DELETE") and record.pending is None)
            for record in records
        )
        if await run.wait_for_late_calls() and not run.stopped and (left := await self._left(run)):
            operation, done = writer.stack.latest, writer.stack.latest.done
            record_pending_steps(writer, left)
            operation.done, operation.total = done, done + operation.total
            converged, finished = await execute_plan(run, left)
            if finished:
                return f"{left.action.upper()}_COMPLETE"
            cleaning_up |= converged
        return await handle_failure(run, self.shown, job.previous, cleaning_up)

    async def _go_on_rolling_back(self, run: Run) -> str:
        assert isinstance(run, ResumedRun) and run.failure
        if by := run.rollback_cancelled_by:
            why = f"{describe_failure(run.failure)}; then the rollback failed: cancelled by {by}"
            run.failure = Failure(None, why)
            return "ROLLBACK_FAILED"
        return await roll_back(run, self.shown, self.job.previous)

    async def _left(self, run: Run) -> Plan | None:
        job, previews = self.job, self.parts.previews
        try:
            left = await asyncio.to_thread(
                remaining_plan.replan_stack, self.shown, run.writer, previews
            )
            check_applicable(left, job.force)
        except StackviewError as error:
            run.stop(run.scrubber.scrub(str(error)))
            return None
        return left
