"""Cancelling an operation, in whichever process it runs, or while it is queued."""

from ..model.values import Value
from ..store import StackRow, current_operator
from ..wiring import Wiring

# Time enough to end what needs no rollback. A rollback goes on after that, and can be followed.
_ENDING_SECONDS = 5


def cancel(parts: Wiring, stack: StackRow, rollback: bool | None) -> bool:
    """False if nothing is running."""
    number, message = stack.latest.number, {"cancel": current_operator(), "rollback": rollback}
    while stack.latest.number == number and (lease := stack.latest.lease):
        during: dict[str, Value] = {"during": stack.status}
        if parts.store.send(lease, message | during):
            if stack.latest.job:
                _wait_until_received(parts, stack, stack.latest.job)
            return True
        # A worker may have taken it up just now, under another lease.
        stack = parts.store.stack(stack.id, deleted=True)
    return False


def _wait_until_received(parts: Wiring, stack: StackRow, job: str) -> None:
    """Until a worker writes. There may be none, so what is or becomes queued is ended here."""
    store, stamp = parts.store, None
    while True:
        pulse = store.change_token()
        stack = store.stack(stack.id, deleted=True)
        if stack.latest.job != job or not stack.running:
            return
        if stack.queued:
            from .takeover import take_over

            if ending := take_over(parts, job, worker=None):
                ending.wait(_ENDING_SECONDS)
            return
        if stamp not in (None, stack.stamp):
            return
        stamp = stack.stamp
        store.wait_for_change(pulse)
