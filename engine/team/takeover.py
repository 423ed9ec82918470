"""Running a queued operation, whether it has yet to begin or its worker has gone."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import partial

from ..clouds.directory import CloudDirectory
from ..manifests.service import ManifestService
from ..model.cloud_binding import CloudBinding
from ..model.errors import Refused, StackviewError
from ..model.plan import Plan, check_applicable
from ..model.records import failed_status
from ..planning.previews import Previews
from ..running.apply import fail_rollback, finish_plan, record_pending_steps, roll_back
from ..running.launcher import Launcher, changes_definition, operation_body, options_for_plan
from ..running.operation import OperationBody
from ..running.run import Run, RunOptions
from ..store import Store, Writer, fence_cloud, saved_plans
from .jobs import Job, SavedStatus
from .remaining_plan import replan_manifest, replan_stack
from .resumed import ClaimedOperation, CloudlessRun, ResumedRun, restore_failure, restore_hooks

# An operation that kills each worker that takes it up must not go round for ever.
_MAX_TAKEOVERS = 10


@dataclass(frozen=True, slots=True)
class QueuedJobRunner:
    """Takes over queued operations, and runs them in this process with the ordinary runner."""

    store: Store
    webhooks: Sequence[str]
    clouds: CloudDirectory
    previews: Callable[[], Previews]
    launcher: Callable[[], Launcher]
    # Takes the cloud and the region on which the manifest makes new stacks.
    open_manifests: Callable[[str | None, str | None], AbstractContextManager[ManifestService]]

    def take_over(
        self, id: str, worker: str | None = None, refusal: str | None = None
    ) -> ClaimedOperation | None:
        """Start or resume the job with this id. Return None if it is not queued.

        With a `refusal`, or if anything keeps the job from running, the operation ends as failed.
        `worker` is the worker's name. It is None if this process has cancelled the job, and takes
        it over only to end it.
        """
        store = self.store
        job = Job.load(store, id)
        writer = Writer.take_over(store, job.stack_id, id) if job else None
        if job is None or writer is None:
            return None
        cleanup, stack = ExitStack(), writer.stack
        try:
            # Load it again, since another worker may have raised `takeovers` meanwhile.
            job = Job.load(store, id) or job
            job.takeovers += 1
            job.save(store)
            refusal = refusal or job.fault
            if job.takeovers > _MAX_TAKEOVERS:
                refusal = f"{_MAX_TAKEOVERS} workers have taken it up, and none has ended it"
            resumed = job.takeovers > 1
            delivered = store.events(stack, last=1)[0].seq if resumed else 0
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
                    make_run, body = self._prepare(job, writer, options, cleanup, bool(worker))
            except Refused as error:
                body = partial(_refuse, error)
            return ClaimedOperation(
                writer, make_run, body, not before, self.webhooks, cleanup.close, delivered
            )
        except BaseException:
            cleanup.close()
            writer.lease.release()
            raise

    def _prepare(
        self, job: Job, writer: Writer, options: RunOptions, cleanup: ExitStack, listen: bool
    ) -> tuple[Callable[[], Run], OperationBody]:
        """Return a factory for the job's `Run`, and the function that carries the operation out.

        With `listen`, also listen for guests' signals until `cleanup` is closed.
        """
        plan = saved_plans.read_from_store(self.store, job.id)
        if plan is None:
            raise Refused("its plan is no longer in the state")
        if plan.is_manifest:
            manifests = cleanup.enter_context(self.open_manifests(job.cloud, _region(plan)))
            if plan.action != "delete":
                plan = replan_manifest(plan, writer.records.values())
            body = manifests.operation_body(plan, options, job.force)
            return partial(Run, writer, options), partial(_unless_failed, body)
        cloud = fence_cloud(self.clouds.get(plan.inputs.cloud, plan.inputs.rehearse), writer)
        launcher, options = self.launcher(), options_for_plan(options, plan)
        if listen:
            cleanup.callback(launcher.signals.listen_for(plan))
        make_run = partial(ResumedRun.on_cloud, writer, launcher.types, cloud, options)
        if changes_definition(plan):
            return make_run, partial(self._resume_apply, job, plan)
        return make_run, partial(_unless_failed, operation_body(plan, None))

    async def _resume_apply(self, job: Job, shown: Plan, run: Run) -> str:
        """Carry out what is left of the plan that was shown, and return the final status."""
        writer = run.writer
        restore_failure(run)
        if writer.stack.status.startswith("ROLLBACK"):
            return await _resume_rollback(run, shown, job.previous)
        await restore_hooks(run)
        cleaning_up = any(
            record is None or (record.status.startswith("DELETE") and record.pending is None)
            for record in map(writer.records.get, job.destroys)
        )
        ready = await run.wait_for_late_calls() and not run.stopped
        if left := await self._replan(run, shown, job.force) if ready else None:
            operation, done = writer.stack.latest, writer.stack.latest.done
            record_pending_steps(writer, left)
            operation.done, operation.total = done, done + operation.total
        return await finish_plan(run, shown, left, job.previous, cleaning_up)

    async def _replan(self, run: Run, shown: Plan, force: bool) -> Plan | None:
        """Return what is left of the plan. If that cannot be applied, stop the run instead."""
        previews = self.previews()
        try:
            left = await asyncio.to_thread(replan_stack, shown, run.writer, previews)
            check_applicable(left, force)
        except StackviewError as error:
            run.stop(run.scrubber.scrub(str(error)))
            return None
        return left


async def _resume_rollback(run: Run, shown: Plan, previous: str | None) -> str:
    assert isinstance(run, ResumedRun) and run.failure
    if by := run.rollback_cancelled_by:
        return fail_rollback(run, run.failure, f"cancelled by {by}")
    return await roll_back(run, shown, previous)


async def _refuse(error: Refused, run: Run) -> str:
    """End the operation as failed, because it cannot be run."""
    restore_failure(run)
    if run.stopped and run.rollback:
        # The first failure stays the operation's reason, so this error needs its own event.
        run.writer.event(None, run.writer.stack.status, f"it cannot be rolled back: {error}")
    raise error


async def _withdraw(before: SavedStatus, run: Run) -> str:
    """End an operation that never began, and give the stack back its earlier status."""
    stack = run.writer.stack
    stack.status, stack.reason, stack.failure = before.status, before.reason, before.failure
    stack.reason_code = before.reason_code
    return failed_status(stack.latest.status)


async def _unless_failed(body: OperationBody, run: Run) -> str:
    """Run the body, unless the operation was cancelled or had failed under an earlier worker."""
    restore_failure(run)
    return failed_status(run.writer.stack.latest.status) if run.stopped else await body(run)


def _region(manifest: Plan) -> str | None:
    """Return the region for a manifest's new stacks, as its preview showed it, or None."""
    tasks = manifest.inputs.tasks
    # New stacks come first, since one that exists finds its own region.
    shown = sorted(tasks.stacks.values(), key=lambda target: target[2]) if tasks else []
    return next(filter(None, (CloudBinding.parse(cloud).region for cloud, _, _ in shown)), None)
