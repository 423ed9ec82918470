"""Waits for objects that a killed process asked for, and that the cloud does not list yet.

Without the wait, a delete would leave such an object behind, and a retry would make a second one.
"""

import asyncio
import time
from typing import TYPE_CHECKING

from ..model.clock import is_due_within
from ..model.errors import StackviewError
from ..model.records import Record

if TYPE_CHECKING:
    from .run import Run

# How long an operation waits. The request may never have been sent, and then nothing will appear.
WAIT_SECONDS = 30.0
# A step that began longer ago than this has no request that is still under way.
_RECENT_SECONDS = 150.0


async def wait_for_late_creates(run: "Run") -> bool:
    """Wait a while for objects that a killed process may have asked the cloud to create.

    Returns False if the operation was stopped meanwhile.
    """
    awaited = [record for record in run.writer.records.values() if _may_appear(run, record)]
    deadline, announced = time.monotonic() + WAIT_SECONDS, False
    while awaited and time.monotonic() < deadline:
        found = await asyncio.gather(*(asyncio.to_thread(_has_appeared, run, r) for r in awaited))
        awaited = [record for record, there in zip(awaited, found, strict=True) if not there]
        if awaited and not announced:
            words = f"waiting up to {WAIT_SECONDS:g} s for what the interrupted operation asked for"
            run.writer.event(None, run.writer.stack.status, words)
            announced = True
        if awaited and not await run.pause(run.cloud.poll_seconds):
            return False
    return True


def _may_appear(run: "Run", record: Record) -> bool:
    """Return whether the record's step was killed so recently that its object may yet appear."""
    if not record.interrupted or record.container or run.cloud.simulated:
        return False
    from ..resources.contract import ResourceType

    kind = run.types.implemented(record.type)
    # A type that does not read the cloud could not find its object anyway.
    if kind is None or type(kind).observe is ResourceType.observe:
        return False
    unanswered = not record.id or None in record.data.get("parts", {}).values()
    return unanswered and is_due_within((record.started or 0) + _RECENT_SECONDS, _RECENT_SECONDS)


def _has_appeared(run: "Run", record: Record) -> bool:
    """Return whether the cloud now has the object that the killed step was creating.

    If the record already has an id, the step was creating an extra object, such as a volume's
    backup. That cannot be looked up here, so the answer is False until the wait runs out.
    """
    kind = run.types.implemented(record.type)
    assert kind
    try:
        return not record.id and kind.observe(run.make_step(record)).health != "absent"
    except StackviewError:
        return True  # The resource's own step meets the same error, and reports it.
