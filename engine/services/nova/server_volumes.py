"""A server's block device mappings, and the volumes that are attached to it."""

from collections.abc import Collection, Iterator

from ...clouds import CloudObject
from ...model.errors import CloudError
from ...model.values import Value
from ...resources.contract import PlanContext, Properties, PropertyError
from ...resources.interactions import Claim
from ...resources.property_values import map_entries
from ...resources.step import Existing, Step
from . import features

_SOURCES = {"volume_id": "volume", "snapshot_id": "snapshot", "image": "image"}
_LOCAL_DISK = {"swap_size", "ephemeral_size", "ephemeral_format"}
_COPIED_KEYS = ("device_name", "volume_size", "volume_type", "device_type", "disk_bus")


def block_devices(properties: Properties) -> list[CloudObject]:
    """Convert both forms of a server's block device mapping to Nova's `block_device_mapping_v2`."""
    old = [
        entry | {"boot_index": 0 if entry.get("device_name") == "vda" else -1}
        for entry in map_entries(properties.get("block_device_mapping"))
    ]
    mappings = []
    for entry in old + map_entries(properties.get("block_device_mapping_v2")):
        mapping = {name: entry[name] for name in _COPIED_KEYS if name in entry}
        mapping |= {"source_type": "blank", "destination_type": "volume", "boot_index": -1}
        mapping["delete_on_termination"] = entry.get("delete_on_termination", False)
        if source := next((name for name in _SOURCES if entry.get(name)), None):
            mapping |= {"source_type": _SOURCES[source], "uuid": entry[source]}
            mapping["boot_index"] = entry.get("boot_index", 0)
        elif "volume_size" not in entry or entry.keys() & _LOCAL_DISK:
            mapping |= {
                "destination_type": "local",
                "delete_on_termination": True,
                "guest_format": "swap" if "swap_size" in entry else entry.get("ephemeral_format"),
                "volume_size": entry.get("swap_size", entry.get("ephemeral_size")),
            }
        mappings.append(mapping)
    return mappings


def _of_existing_volumes(mappings: list[CloudObject]) -> list[CloudObject]:
    """Return the mappings that name a volume, as opposed to having Nova make one."""
    return [mapping for mapping in mappings if mapping["source_type"] == "volume"]


def existing_volumes(properties: Properties) -> set[Value]:
    """Return the names or ids of the existing volumes that a server's properties map."""
    return {mapping["uuid"] for mapping in _of_existing_volumes(block_devices(properties))}


def boot_volumes(properties: Properties) -> set[Value]:
    """Return the name or id of the existing volume that a server boots from, if there is one."""
    mappings = _of_existing_volumes(block_devices(properties))
    return {mapping["uuid"] for mapping in mappings if mapping["boot_index"] == 0}


def on_volume(id: str) -> Claim:
    return Claim(f"volume {id}")


def makes_volume(mapping: CloudObject) -> bool:
    """Say whether Nova makes a new volume for a mapping."""
    return bool(mapping["source_type"] != "volume" and mapping["destination_type"] == "volume")


def is_ephemeral(mapping: CloudObject) -> bool:
    """Return whether a mapping is a local disk that can hold data, which swap does not."""
    return bool(mapping["destination_type"] == "local" and mapping["guest_format"] != "swap")


def boots_from_volume(properties: Properties) -> bool:
    return any(mapping["boot_index"] == 0 for mapping in block_devices(properties))


def attached_volumes(server: CloudObject) -> dict[str, bool | None]:
    """Map the id of each attached volume to its `delete_on_termination`, if Nova shows that."""
    entries = server.get("os-extended-volumes:volumes_attached", ())
    return {entry["id"]: entry.get("delete_on_termination") for entry in entries}


def is_attached(volume: CloudObject, server_id: str | None) -> bool:
    return any(entry["server_id"] == server_id for entry in volume["attachments"])


async def attach(step: Step, server_id: str, volume_id: str, device: str | None) -> None:
    """Attach a volume to a server and wait for it, unless an earlier attempt has done so."""
    if not is_attached(await step.wait_ready("volume", volume_id), server_id):
        arguments = {"volume_id": volume_id, "device": device}
        await step.call(step.cloud.act, "server", server_id, "attach_volume", arguments)
        await step.wait_ready("volume", volume_id)


async def detach(step: Step, server_id: str, volume_id: str) -> None:
    """Detach a volume from a server, and wait until the volume is ready again."""
    await step.call(step.cloud.act, "server", server_id, "detach_volume", {"volume_id": volume_id})
    await step.wait_ready("volume", volume_id)


async def detach_mapped(step: Step, volumes: Collection[Value]) -> None:
    """Detach `volumes`, which are named as in the mappings of the step's server."""
    for name in sorted(volumes):
        id = await step.call(step.id_of, "volume", name)
        if is_attached(await step.wait_ready("volume", id), step.id):
            await detach(step, str(step.id), id)


async def restore_mapped(step: Step) -> None:
    """Attach the existing volumes that the step's server maps again, each with its flag."""
    for mapping in _of_existing_volumes(block_devices(step.properties)):
        id = await step.call(step.id_of, "volume", mapping["uuid"])
        if mapping["boot_index"] != 0:
            await attach(step, str(step.id), id, mapping.get("device_name"))
        flags = attached_volumes(await step.wait_ready("server", str(step.id)))
        if mapping["delete_on_termination"] and flags.get(id) is False:
            await set_delete_on_termination(step, id, True)


def postpone_delete_on_termination(existing: Existing, mappings: list[CloudObject]) -> list[str]:
    """Turn `delete_on_termination` off in the mappings of existing volumes, and return their ids.

    Nova deletes flagged volumes when it gives up a build, so the caller sets the flags afterwards.
    Nothing is changed if Nova is too old for that.
    """
    flagged = [m for m in _of_existing_volumes(mappings) if m["delete_on_termination"]]
    if not flagged or existing.cloud.unavailable_reason(features.SET_DELETE_ON_TERMINATION):
        return []
    for mapping in flagged:
        mapping["delete_on_termination"] = False
    return [mapping["uuid"] for mapping in flagged]


def check_new_server(properties: Properties, context: PlanContext) -> Iterator[PropertyError]:
    """Yield the errors in a new server's block device mappings.

    A volume made from an image needs a size. An existing volume may have `delete_on_termination`
    only if Nova can set that flag after the build, since a failed build would delete the volume.
    """
    mappings = block_devices(properties)
    for mapping in mappings:
        if mapping["source_type"] == "image" and not mapping.get("volume_size"):
            yield ["block_device_mapping_v2"], "a volume made from an image needs a volume_size"
    flagged = (m["uuid"] for m in _of_existing_volumes(mappings) if m["delete_on_termination"])
    at_risk = any(context.find("volume", volume) for volume in flagged)
    if at_risk and (why := context.cloud.unavailable_reason(features.SET_DELETE_ON_TERMINATION)):
        harm = "a failed build would delete the existing volume that it maps"
        yield [], f"{harm} with delete_on_termination, which cannot be set after the build: {why}"


async def set_delete_on_termination(step: Step, volume_id: str, delete: bool) -> None:
    """Set whether a volume is deleted with the step's server, if it is attached to that server."""
    server = await step.call(step.find_own, "server")
    if server and volume_id in attached_volumes(server):
        arguments = {"volume_id": volume_id, "delete": delete}
        action = "set_delete_on_termination"
        await step.call(step.cloud.act, "server", server["id"], action, arguments)


def boot_volume(existing: Existing, server: CloudObject) -> CloudObject | None:
    """Return the attached volume that the server boots from, judging by device names."""
    # Only an administrator is told the root device.
    root = server.get("OS-EXT-SRV-ATTR:root_device_name")

    def rank(volume: CloudObject) -> tuple[bool, bool, bool]:
        own = (a for a in volume.get("attachments", ()) if a["server_id"] == server["id"])
        device = next((a["device"] or "" for a in own), "")
        return device == root, device.endswith("da"), volume.get("bootable") == "true"

    volumes = (existing.cloud.read("volume", id) for id in attached_volumes(server))
    return max(filter(None, volumes), key=rank, default=None)


def read_image_id(existing: Existing, server: CloudObject) -> str:
    """Return the id of the image that a server runs, also if it boots from a volume."""
    if server["image"]:
        return str(server["image"]["id"])
    volume = boot_volume(existing, server) or {}
    if image := (volume.get("volume_image_metadata") or {}).get("image_id"):
        return str(image)
    raise CloudError("its boot volume was not made from an image, so it cannot be rebuilt")
