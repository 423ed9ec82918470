"""A worker: it takes operations from Temporal, and runs each with the engine's own runner."""

import asyncio
import logging
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

from ..model.errors import Problem, StackviewError
from ..model.log import log_crash
from ..running.run import describe_failure
from ..store import StackRow, current_operator
from .jobs import Job
from .local_tasks import local_tasks_refusal
from .resumed import ClaimedOperation
from .takeover import QueuedJobRunner
from .temporal import (
    ALLOWS_LOCAL_TASKS,
    TemporalClient,
    TemporalUnavailable,
    any_allows_local_tasks,
)

# Only now, since `temporal` says how to get the SDK if it is missing.
# isort: split
from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import Worker

from .workflow import ACTIVITY, HEARTBEAT_TIMEOUT, OperationWorkflow

_POLL_SECONDS = 0.25
_SWEEP_SECONDS = 60
_Result = TypeVar("_Result")

# Without a handler, Python prints a traceback for each activity that is passed to another worker.
logging.getLogger("temporalio").addHandler(logging.NullHandler())


class JobWorker:
    """Runs up to `capacity` queued operations at once, and reports each through `tell`."""

    def __init__(
        self,
        temporal: TemporalClient,
        runner: QueuedJobRunner,
        capacity: int,
        allow_local_tasks: bool,
        tell: Callable[[str], None],
    ) -> None:
        self._temporal, self._runner, self._store = temporal, runner, runner.store
        self._capacity, self._allows_local_tasks, self._tell = capacity, allow_local_tasks, tell
        self._name = f"{current_operator()}:{os.getpid()}"
        self._threads = ThreadPoolExecutor(2 * capacity + 2)
        self._running: set[ClaimedOperation] = set()
        self._stopping = False

    async def _blocking(self, call: Callable[..., _Result], *arguments: Any) -> _Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, call, *arguments)

    def work(self, stop: threading.Event, warnings: list[Problem]) -> None:
        """Run jobs until `stop` is set and the running ones have ended.

        First report the `warnings`, and empty that list.
        """
        while warnings:
            self._tell(f"warning: {warnings.pop(0)}")
        self._temporal.run(self._work(stop))

    async def _work(self, stop: threading.Event) -> None:
        temporal = self._temporal
        await temporal.workers()  # A namespace that is missing or barred is refused here.
        worker = Worker(
            await temporal.client(),
            task_queue=temporal.queue,
            workflows=[OperationWorkflow],
            activities=[self.run_job],
            identity=self._name + ALLOWS_LOCAL_TASKS * self._allows_local_tasks,
            max_concurrent_activities=self._capacity,
            # No workflow is tied to this worker, so that none waits for it when it has gone.
            max_cached_workflows=0,
            disable_eager_activity_execution=True,
            max_heartbeat_throttle_interval=HEARTBEAT_TIMEOUT / 5,
            graceful_shutdown_timeout=timedelta(days=365),
        )
        polling = asyncio.create_task(worker.run())
        sweeping = asyncio.create_task(self._start_missing_workflows())
        self._tell(f"worker {self._name} is ready for {self._capacity} at once")
        while not (stop.is_set() or polling.done()):
            await asyncio.sleep(_POLL_SECONDS)
        self._stopping = True
        sweeping.cancel()
        if not polling.done():
            await worker.shutdown()
        # Temporal may have given up on an activity whose operation still runs here.
        while any(not operation.done for operation in self._running):
            await asyncio.sleep(_POLL_SECONDS)
        self._threads.shutdown()
        if error := polling.exception():
            cause = error.__cause__ or error
            raise TemporalUnavailable(f"cannot go on with Temporal at {temporal.address}: {cause}")

    async def _start_missing_workflows(self) -> None:
        """Start a workflow, once a minute, for each queued operation that has none.

        A workflow is missing if the process that queued it was killed just then, or if Temporal
        lost it.
        """
        while True:
            try:
                # Nothing else would notice that Temporal is out of reach.
                await self._temporal.workers()
                for stack in await self._blocking(self._store.stacks):
                    if stack.queued and stack.latest.job:
                        await self._temporal.start(stack.latest.job)
            except StackviewError as error:
                self._tell(str(error))
            await asyncio.sleep(_SWEEP_SECONDS)

    @activity.defn(name=ACTIVITY)
    async def run_job(self, job: str) -> str:
        """Run a job as a Temporal activity that sends heartbeats, and return its final status."""
        beating = asyncio.create_task(_send_heartbeats())
        try:
            return await self._run_until_ended(job)
        except ApplicationError:
            raise
        except Exception as error:
            if not (known := isinstance(error, StackviewError)):
                log_crash(error)
            self._tell(str(error) if known else f"unexpected {type(error).__name__}")
        finally:
            beating.cancel()
        # Raised outside `except`, it has no cause. Temporal would store a cause's text, which may
        # be secret.
        raise _retry_elsewhere("the worker could not go on; its own output says why")

    async def _run_until_ended(self, id: str) -> str:
        job = await self._blocking(Job.load, self._store, id)
        if job is None:
            return "UNKNOWN"
        read = partial(self._store.stack, job.stack_id, deleted=True)
        while True:
            stack = await self._blocking(read)
            if stack.latest.job != id or not stack.running:
                return stack.latest.status if stack.latest.job == id else "SUPERSEDED"
            if self._stopping:
                raise _retry_elsewhere("this worker is leaving")
            if stack.queued:
                await self._run(job, stack)
            else:
                # The previous worker still holds its lease, so it may be alive.
                await asyncio.sleep(_POLL_SECONDS)

    async def _run(self, job: Job, stack: StackRow) -> None:
        refusal = None
        if job.local_tasks and not self._allows_local_tasks:
            if any_allows_local_tasks(await self._temporal.workers()):
                raise _retry_elsewhere("it is for a worker that allows local tasks")
            refusal = local_tasks_refusal(job.local_tasks)

        def run() -> None:
            operation = self._runner.take_over(job.id, self._name, refusal)
            if operation is None:
                return
            which = f"{stack.name}: operation {operation.number} ({stack.latest.action})"
            self._running.add(operation)
            self._tell(f"{which}, for {stack.latest.operator}")
            operation.wait()
            self._running.discard(operation)
            for line in (*operation.warnings, _describe_outcome(operation)):
                self._tell(f"{which}: {line}")

        await self._blocking(run)


def _describe_outcome(operation: ClaimedOperation) -> str:
    if operation.failure is None:
        return str(operation.status)
    if operation.left_unfinished:
        return f"left to the next worker: {operation.failure.reason}"
    return f"{operation.status}: {describe_failure(operation.failure)}"


async def _send_heartbeats() -> None:
    while True:
        activity.heartbeat()
        await asyncio.sleep(1)


def _retry_elsewhere(why: str) -> ApplicationError:
    """Return an error that makes Temporal give the job to a worker again."""
    return ApplicationError(why, next_retry_delay=timedelta(seconds=1))
