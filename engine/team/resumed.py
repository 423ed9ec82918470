"""Variants of the runner's classes for an operation that another worker may have begun."""

import asyncio

from ..model.values import Value
from ..running.operation import Operation
from ..running.run import Run, describe_failure


class ClaimedOperation(Operation):
    """A queued operation that this process has taken over."""

    @property
    def left_unfinished(self) -> bool:
        """Whether the operation stopped in this process without recording its end.

        The next worker then resumes it.
        """
        return self.done and self._writer.stack.latest.finished is None


class ResumedRun(Run):
    """A run that records who, if anyone, cancelled its rollback.

    The earlier cancel that started the rollback does not count.
    """

    # Every worker reads all the messages again, including the cancel that led to a rollback.
    rollback_cancelled_by: str | None = None

    def receive(self, message: dict[str, Value]) -> None:
        if "cancel" in message and message.get("during") == "ROLLBACK_IN_PROGRESS":
            self.rollback_cancelled_by = message["cancel"]
        super().receive(message)


class CloudlessRun(Run):
    """A run without a cloud, used only to end an operation.

    It ignores signals, so they stay in the state for the next operation.
    """

    def receive(self, message: dict[str, Value]) -> None:
        if "signal" not in message:
            super().receive(message)


def restore_failure(run: Run) -> None:
    """Stop the run if its operation had failed under an earlier worker, so nothing is retried."""
    if failure := run.writer.stack.latest.failure:
        run.failure = failure
        run.stop(describe_failure(failure))


async def restore_hooks(run: Run) -> None:
    """Wait again at the `post-` hooks at which an earlier worker was paused.

    Other pauses are only cleared, because a step that has yet to run pauses at its hook by itself.
    """
    waits = []
    for record in run.writer.records.values():
        if hook := record.paused_at:
            record.paused_at = None
            run.writer.put(record)
            if hook.startswith("post"):
                waits.append(run.wait_at_hook(record, hook))
    await asyncio.gather(*waits)
