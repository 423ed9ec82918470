"""The Temporal workflow: it runs one activity, and retries it until the operation has ended.

Temporal replays this code against recorded histories, so its calls to Temporal must not change.
"""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

from .temporal import WORKFLOW

ACTIVITY = "stackview.carry-out"
# After this long without a heartbeat, the activity goes to another worker.
HEARTBEAT_TIMEOUT = timedelta(seconds=10)


@workflow.defn(name=WORKFLOW, sandboxed=False)
class OperationWorkflow:
    """Has a worker run one job, and retries until its operation has ended."""

    @workflow.run
    async def run(self, job: str) -> str:
        status: str = await workflow.execute_activity(
            ACTIVITY,
            job,
            # The runner enforces the operation's timeout itself.
            start_to_close_timeout=timedelta(days=365),
            heartbeat_timeout=HEARTBEAT_TIMEOUT,
            retry_policy=RetryPolicy(maximum_interval=timedelta(seconds=5)),
        )
        return status
