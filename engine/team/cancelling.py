"""Cancelling an operation, in whichever process it runs, or while it is queued."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..store import StackRow, Store, current_operator

if TYPE_CHECKING:
    from .takeover import QueuedJobRunner

# How long to wait for a cancelled job to end. A rollback may take longer, and can be followed.
_ENDING_SECONDS = 5


def cancel(
    store: Store, runner: Callable[[], "QueuedJobRunner"], stack: StackRow, rollback: bool | None
) -> bool:
    """Ask the stack's operation to stop. Return False if none is running.

    A queued operation has no worker to receive the request, so `runner` ends it in this process.
    """
    number, message = stack.latest.number, {"cancel": current_operator(), "rollback": rollback}
    while stack.latest.number == number and (lease := stack.latest.lease):
        if store.send(lease, {**message, "during": stack.status}):
            job = stack.latest.job
            if (
                job
                and _becomes_queued(store, stack.id, job)
                and (ending := runner().take_over(job))
            ):
                ending.wait(_ENDING_SECONDS)
            return True
        # A worker may have taken it up just now, under another lease.
        stack = store.stack(stack.id, deleted=True)
    return False


def _becomes_queued(store: Store, stack_id: str, job: str) -> bool:
    """Wait to find out whether the job is without a worker.

    Return True once it is queued, and False if a worker writes to the stack or the job ends.
    """
    stamp = None
    while True:
        token = store.change_token()
        stack = store.stack(stack_id, deleted=True)
        if stack.latest.job != job or not stack.running:
            return False
        if stack.queued or stamp not in (None, stack.stamp):
            return stack.queued
        stamp = stack.stamp
        store.wait_for_change(token)
