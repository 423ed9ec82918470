"""The errors with which a task fails."""

from ..model import limits
from ..model.errors import ResourceError
from ..model.values import Value


class TaskFailed(ResourceError):
    """A task has failed. `output` is what it had produced by then, if anything."""

    def __init__(self, reason: str, output: Value = None) -> None:
        super().__init__(reason)
        self.output = output


class TaskInterrupted(TaskFailed):
    """A task was cancelled or timed out part-way, so it may have done some of its work."""


def output_too_large(what: str, advice: str = "") -> TaskFailed:
    return TaskFailed(
        f"{what} is over the limit of {limits.TASK_OUTPUT_BYTES // 2**20} MiB{advice}"
    )
