"""Rebuilding a server, which writes an image over its disks."""

import hashlib
import json
from collections.abc import Collection, Iterator

from ...clouds import CloudObject
from ...model.errors import CloudError
from ...model.values import Unknown, has_unknown
from ...resources.contract import PlanContext, Properties, PropertyError
from ...resources.step import Step
from ..heat.guest_channels import CHANNEL, close_channel
from . import features, server_volumes, user_data

_REBUILD_PROPERTIES = ("image", "user_data")
# In a server's data, from the start of an update until its rebuild is done: a digest of what the
# disk was written from, or None once the rebuild has been asked for.
_DISK_SOURCE = "disk_written_from"


def needs_rebuild(changed: Collection[str], after: Properties) -> bool:
    """Return whether an update in place of these properties may rebuild the server."""
    policy = after.get("user_data_update_policy")
    by_user_data = "user_data" in changed and (policy == "REBUILD" or isinstance(policy, Unknown))
    return "image" in changed or by_user_data


def check_rebuild(
    after: Properties, before: Properties, context: PlanContext
) -> Iterator[PropertyError]:
    """Refuse to rebuild a server that boots from a volume, if Nova is too old to reimage that."""
    for name in _REBUILD_PROPERTIES if server_volumes.boots_from_volume(after) else ():
        changes = before.get(name) != after.get(name) and not has_unknown(after.get(name))
        rebuilds = changes and needs_rebuild([name], after)
        if rebuilds and (reason := context.cloud.unavailable_reason(features.REIMAGE)):
            why = f"this cloud cannot rebuild a server that boots from a volume: {reason}"
            yield [name], f"{why}; set {name}_update_policy to REPLACE"


def _digest(properties: Properties) -> str:
    """Return a hash of the image and the user data from which a server's disk is written."""
    written_from = json.dumps([properties.get(name) for name in _REBUILD_PROPERTIES])
    return hashlib.sha256(written_from.encode()).hexdigest()


def record_disk_source(step: Step) -> None:
    """Record what the disk was written from, in case the update fails before its rebuild."""
    if needs_rebuild(step.changed, step.properties):
        step.data.setdefault(_DISK_SOURCE, _digest(step.before))
    else:
        step.data.pop(_DISK_SOURCE, None)


async def rebuild(step: Step, server: CloudObject, image_id: str | None) -> None:
    """Rebuild the server, unless its disk was already written from this image and user data.

    That is so when undoing an update that failed before its rebuild.
    """
    if step.data[_DISK_SOURCE] != _digest(step.properties):
        image_id = image_id or await step.call(server_volumes.read_image_id, step, server)
        new_user_data = step.properties["user_data_update_policy"] == "REBUILD"
        step.data[_DISK_SOURCE] = None
        await step.save()
        if opens_channel := new_user_data and CHANNEL not in step.data:
            await user_data.prepare_guest(step)
        step.report("rebuilding")
        try:
            await step.run_action(
                "server",
                server["id"],
                "rebuild",
                image_id=image_id,
                user_data=user_data.build_user_data(step) if new_user_data else None,
                preserve_ephemeral=step.properties["image_update_policy"].endswith("EPHEMERAL"),
                reimage=not server["image"] or server_volumes.boots_from_volume(step.properties),
            )
        except CloudError:
            if opens_channel:  # The guest may never have been told of it.
                await close_channel(step)
            raise
    del step.data[_DISK_SOURCE]
