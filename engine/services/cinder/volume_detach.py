"""Takes a volume off its servers for a change that Cinder makes only to a detached volume."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ...clouds import CloudObject
from ...model.errors import CloudError
from ...resources.step import Existing, Step
from ..nova import features, server_volumes

# In the volume's data: the attachments that are still to be put back.
_DETACHED = "detached"


def why_not_detachable(existing: Existing, volume: CloudObject) -> str | None:
    """Say why a volume could not be detached and then put back as it was, or return None.

    It blocks while it reads the volume's servers.
    """
    for attachment in volume["attachments"]:
        server = existing.cloud.read("server", attachment["server_id"])
        if server is None:
            return "it is attached to something that is not a server of this project"
        boot = None if server["image"] else server_volumes.boot_volume(existing, server)
        if boot and boot["id"] == volume["id"]:
            return f"server {server['id']} boots from it"
        flagged = server_volumes.attached_volumes(server).get(volume["id"])
        why = flagged and existing.cloud.unavailable_reason(features.SET_DELETE_ON_TERMINATION)
        if why:
            return f"it would lose its delete_on_termination on server {server['id']}: {why}"
    return None


@asynccontextmanager
async def temporarily_detached(step: Step) -> AsyncIterator[None]:
    """Detach the step's volume for the block. It is put back even if the cloud fails meanwhile.

    After a cancel or a kill, the next update of the volume calls `reattach`.
    """
    try:
        await _detach(step)
        yield
    except CloudError as error:
        try:
            await reattach(step)
        except CloudError as second:
            raise CloudError(f"{error}; and it could not be attached again: {second}") from None
        raise
    await reattach(step)


async def _detach(step: Step) -> None:
    """Detach the step's volume from all its servers, recording each attachment first."""
    id = str(step.id)
    for attachment in (await step.wait_ready("volume", id))["attachments"]:
        server = await step.wait_ready("server", attachment["server_id"])
        step.data.setdefault(_DETACHED, {})[server["id"]] = {
            "device": attachment["device"],
            "delete_on_termination": bool(server_volumes.attached_volumes(server).get(id)),
        }
        await step.save()
        step.report(f"detaching it from server {server['id']}")
        await server_volumes.detach(step, server["id"], id)


async def reattach(step: Step) -> None:
    """Attach the volume again to each of its former servers that still exists."""
    id = str(step.id)
    for server, former in list(step.data.get(_DETACHED, {}).items()):
        if await step.call(step.cloud.read, "server", server):
            if not server_volumes.is_attached(await step.wait_ready("volume", id), server):
                step.report(f"attaching it to server {server} again")
                await step.wait_ready("server", server)
                await server_volumes.attach(step, server, id, former["device"])
            if former["delete_on_termination"]:
                action = "set_delete_on_termination"
                await step.run_action("server", server, action, volume_id=id, delete=True)
        del step.data[_DETACHED][server]
    step.data.pop(_DETACHED, None)
