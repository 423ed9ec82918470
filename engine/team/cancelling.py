"""Cancelling an operation, in whichever process it runs, or while it is queued."""

from ..parts import Parts
from ..store import StackRow, operator
from .jobs import Job


def cancel(parts: Parts, stack: StackRow, rollback: bool | None) -> bool:
    """False if nothing is running. There may be no worker, so what is queued is ended here."""
    lease, message = stack.latest.lease, {"cancel": operator(), "rollback": rollback}
    if not (lease and parts.store.send(lease, message)):
        # A worker may have taken it up just now, under another lease.
        now = parts.store.stack(stack.id, deleted=True)
        moved = now.latest.number == stack.latest.number and now.latest.lease not in (None, lease)
        return moved and cancel(parts, now, rollback)
    if stack.queued and stack.latest.job and (job := Job.load(parts.store, stack.latest.job)):
        from .takeover import take_over

        take_over(parts, job, worker=None)
    return True
