"""A Temporal client for callers that block."""

import asyncio
import re
import threading
import time
from collections.abc import Coroutine
from datetime import timedelta
from functools import cache
from typing import Any, TypeVar

from ..model.errors import Refused

try:
    from temporalio.api.enums.v1 import TaskQueueType
    from temporalio.api.taskqueue.v1 import TaskQueue
    from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
    from temporalio.client import Client
    from temporalio.common import WorkflowIDConflictPolicy
    from temporalio.envconfig import ClientConfig
    from temporalio.runtime import Runtime, TelemetryConfig
    from temporalio.service import RPCError
except ImportError:
    raise Refused(
        "--temporal needs the `team` extra: install stackview again from where you got it, "
        "as in `pip install '.[team]'`"
    ) from None

WORKFLOW = "stackview.operation"
# The name of a worker that allows local tasks ends with this.
ALLOWS_LOCAL_TASKS = " +local-tasks"
_ANSWER_SECONDS = 10
# A poll lasts a minute, and Temporal goes on listing a worker for five after its last.
_POLLED_WITHIN_SECONDS = 75
_ADDRESS = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:\d{1,5})?")
_Result = TypeVar("_Result")


class TemporalUnavailable(Refused):
    """Temporal is out of reach, or has refused."""


class TemporalClient:
    """Starts workflows and lists workers.

    Each state has its own queue, so teams can share a server.
    """

    def __init__(self, address: str, state_identity: str) -> None:
        found = _ADDRESS.fullmatch(address)
        if not found:
            # The address is not quoted, since it may be a URL with a password.
            raise Refused("Temporal's address must be HOST:PORT, such as localhost:7233")
        self.address = address if found[2] else f"{address}:7233"
        self.queue = f"stackview-{state_identity}"
        self._client: Client | None = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def close(self) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def run(self, work: Coroutine[Any, Any, _Result]) -> _Result:
        """Run a coroutine on the client's own event loop, and wait for its result."""
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _call(self, call: Coroutine[Any, Any, _Result]) -> _Result:
        try:
            return await asyncio.wait_for(call, _ANSWER_SECONDS)
        except TimeoutError:
            why = f"no answer in {_ANSWER_SECONDS} s"
        except (RPCError, RuntimeError, ValueError, OSError) as error:
            why = _innermost_message(str(error))
        raise TemporalUnavailable(f"cannot use Temporal at {self.address}: {why}")

    async def client(self) -> Client:
        async def connect() -> Client:
            # The namespace, TLS and an API key come from Temporal's own variables and profiles.
            settings = ClientConfig.load_client_connect_config()
            settings["target_host"] = self.address
            return await Client.connect(**settings, runtime=_quiet_runtime())

        self._client = self._client or await self._call(connect())
        return self._client

    async def workers(self) -> list[str]:
        """List the workers that have polled recently.

        It asks for the pollers of workflow tasks, since a worker polls for those even when it has
        no room for another job.
        """
        client = await self.client()
        request = DescribeTaskQueueRequest(
            namespace=client.namespace,
            task_queue=TaskQueue(name=self.queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        answer = await self._call(client.workflow_service.describe_task_queue(request))
        since = time.time() - _POLLED_WITHIN_SECONDS
        return [one.identity for one in answer.pollers if one.last_access_time.seconds > since]

    async def start(self, job: str) -> None:
        """Start the job's workflow, unless it is running already."""
        client = await self.client()
        await self._call(
            client.start_workflow(
                WORKFLOW,
                job,
                id=f"stackview-{job}",
                task_queue=self.queue,
                id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                rpc_timeout=timedelta(seconds=_ANSWER_SECONDS),
            )
        )


@cache
def _quiet_runtime() -> Runtime:
    """Return a Temporal runtime that does not log. The default one prints each retry."""
    return Runtime(telemetry=TelemetryConfig(logging=None))


def any_allows_local_tasks(workers: list[str]) -> bool:
    return any(worker.endswith(ALLOWS_LOCAL_TASKS) for worker in workers)


def _innermost_message(text: str) -> str:
    """Return the reason in an error of the SDK, which nests it in Rust values."""
    messages = re.findall(r'(?:message|error): "([^"]+)"', text)
    return str(messages[-1]) if messages else text
