"""The Snapshot deletion policy: an object is deleted only once a good copy of it exists."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ..clouds import CloudObject
from ..clouds.kinds import require_kind
from ..model.errors import CloudError
from ..model.remedies import Remedy
from .step import Step

# The statuses of a usable backup, and of a usable image.
_GOOD = ("available", "active")
# The statuses of a volume or a server whose delete has begun. It cannot be copied again.
_BEING_DELETED = ("deleting", "error_deleting", "DELETING", "SOFT_DELETED", "ERROR")
# In the data: the number of the next copy, and the ids of copies that a newer one supersedes.
_COPIES, _UNUSED = "copies", "unused_copies"


def _part_name(number: int) -> str:
    return f"snapshot{number or ''}"


async def copy_before_delete(
    step: Step, kind: str, item: CloudObject, copy_kind: str, fields: Mapping[str, Any]
) -> None:
    """Make a copy of `item` and wait for it. Raise `CloudError` unless it is good."""
    number = step.data.get(_COPIES, 0)
    if number and item["status"] in _BEING_DELETED:
        last = await step.call(step.find_part, copy_kind, _part_name(number - 1))
        if last and last["status"] in _GOOD:
            return
    if require_kind(kind).status.is_failed(item):
        raise CloudError(
            f"{kind} {item['id']} is in the status {item['status']}, so no {copy_kind} of it can "
            "be made, and it is not deleted; repair it in the cloud, or leave it there with "
            + Remedy("forget", step.stack, (step.path,)).in_both_forms
        )
    earlier = await step.call(step.find_part, copy_kind, _part_name(number))
    if not (earlier and require_kind(copy_kind).status.is_pending(earlier)):
        if earlier:
            # It failed, or its attempt was cut short and the object may have changed since.
            step.data.setdefault(_UNUSED, []).append(earlier["id"])
            number = step.data[_COPIES] = number + 1
        await step.wait_ready(kind, item)
    copy = await step.create_part(copy_kind, _part_name(number), fields)
    if copy["status"] not in _GOOD:
        raise CloudError(f"{copy_kind} {copy['id']} ended in the status {copy['status']}")
    for id in step.data.get(_UNUSED, ()):
        with suppress(CloudError):  # It only takes up quota, and must not block the delete.
            await step.call(step.cloud.delete, copy_kind, id)
    step.data.pop(_UNUSED, None)
    step.report(f"kept as {copy_kind} {copy['id']}")
    # If the delete fails, the object stays in use, and the next attempt needs a new copy.
    step.data[_COPIES] = number + 1
    await step.save()
