"""Taking up a queued operation, whether it has yet to begin or its worker has gone."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from ..model.errors import Refused, StackviewError
from ..model.plan import Plan, refuse_if_barred
from ..parts import Parts
from ..running.applying import lay_out, roll_back, toward
from ..running.launch import body_of, converges, suited
from ..running.operation import Body, Operation
from ..running.run import Options, Run, describe
from ..store import Writer, fenced, saved_plans
from . import remainder
from .jobs import Job

# An operation that kills each worker that takes it up must not go round for ever.
_MOST_TAKEOVERS = 10


def take_over(
    parts: Parts, job: Job, worker: str | None, refusal: str | None = None
) -> Operation | None:
    """None unless the job is queued. With a `refusal`, or any obstacle, it ends as failed."""
    store, webhooks = parts.store, parts.settings.webhooks
    writer = Writer.take_over(store, job.stack_id, job.id)
    if writer is None:
        return None
    held = ExitStack()
    try:
        job = Job.load(store, job.id) or job
        job.takeovers += 1
        job.save(store)
        if job.takeovers > _MOST_TAKEOVERS:
            refusal = f"{_MOST_TAKEOVERS} workers have taken it up, and none has ended it"
        taken = "resumed" if job.takeovers > 1 else "taken up"
        writer.stack.reason = ""
        if worker:
            writer.event(None, writer.stack.status, f"{taken} by the worker {worker}")
        writer.flush()
        options = Options(job.rollback, job.timeout_minutes, job.concurrency)
        try:
            if refusal:
                raise Refused(refusal)
            make_run, body = _prepared(parts, job, writer, options, held, listens=bool(worker))
        except Refused as error:
            make_run, body = partial(Run, writer, options), partial(_refuse, error)
        return Operation(writer, make_run, body, notify=webhooks, at_end=held.close)
    except BaseException:
        held.close()
        writer.lease.release()
        raise


async def _refuse(error: Refused, _: Run) -> str:
    raise error


def _prepared(
    parts: Parts, job: Job, writer: Writer, options: Options, held: ExitStack, listens: bool
) -> tuple[Callable[[], Run], Body]:
    plan = saved_plans.recall(parts.store, job.id)
    if plan is None:
        raise Refused("its plan is no longer in the state")
    if plan.is_manifest:
        manifests = held.enter_context(parts.running_here(job.cloud)).manifests
        if plan.action != "delete":
            plan = remainder.of_manifest(plan, writer.records.values())
        body = manifests.body_of(plan, options, job.force)
        return partial(Run, writer, options), partial(_unless_failed, body)
    cloud, types = parts.cloud(plan._basis.cloud, plan._basis.rehearse), parts.types
    if listens:
        held.callback(parts.launcher.signals.listen_for(plan))
    make_run = partial(Run.on_cloud, writer, types, fenced(cloud, writer), suited(options, plan))
    if converges(plan):
        return make_run, _Convergence(parts, job, plan).carry_out
    return make_run, partial(_unless_failed, body_of(plan, None))


def _keep_failure(run: Run) -> None:
    """What had failed before its worker went is not tried again."""
    if failure := run.writer.stack.latest.failure:
        run.failure = failure
        run.stop(describe(failure))


async def _unless_failed(body: Body, run: Run) -> str:
    _keep_failure(run)
    return _failed(run) if run.stopped else await body(run)


def _failed(run: Run) -> str:
    return f"{run.writer.stack.latest.action.upper()}_FAILED"


@dataclass(frozen=True, slots=True)
class _Convergence:
    parts: Parts
    job: Job
    shown: Plan

    async def carry_out(self, run: Run) -> str:
        writer, job = run.writer, self.job
        _keep_failure(run)
        if writer.stack.status.startswith("ROLLBACK"):
            return await roll_back(run, self.shown, job.previous)
        records = (writer.records.get(token) for token in job.destroys)
        cleaning_up = any(
            record is None or (record.status.startswith("DELETE") and record.pending is None)
            for record in records
        )
        if await run.outwait_late_calls() and not run.stopped and (left := await self._left(run)):
            operation, done = writer.stack.latest, writer.stack.latest.done
            lay_out(writer, left)
            operation.done, operation.total = done, done + operation.total
            converged, finished = await toward(run, left)
            if finished:
                return f"{left.action.upper()}_COMPLETE"
            cleaning_up |= converged
        # As ever, once clean-up has begun, the way on is a retry.
        if cleaning_up or not run.rollback or self.shown.action in ("adopt", "delete"):
            return _failed(run)
        return await roll_back(run, self.shown, job.previous)

    async def _left(self, run: Run) -> Plan | None:
        job, previews = self.job, self.parts.previews
        try:
            left = await asyncio.to_thread(
                remainder.of_stack, self.shown, run.writer, previews, job.refresh
            )
            refuse_if_barred(left, job.force)
        except StackviewError as error:
            run.stop(run.scrubber.scrub(str(error)))
            return None
        return left
