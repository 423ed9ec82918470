"""A server's block devices."""

from collections.abc import Collection, Iterator

from ...clouds import CloudObject
from ...model.errors import CloudError
from ...model.values import Value
from ...resources.contract import PlanContext, Properties, PropertyError
from ...resources.property_values import map_entries
from ...resources.step import Existing, Step
from . import features

_SOURCES = {"volume_id": "volume", "snapshot_id": "snapshot", "image": "image"}
_LOCAL_DISK = {"swap_size", "ephemeral_size", "ephemeral_format"}
_COPIED_KEYS = ("device_name", "volume_size", "volume_type", "device_type", "disk_bus")


def block_devices(properties: Properties) -> list[CloudObject]:
    """Both forms of the mapping, as Nova's `block_device_mapping_v2`."""
    old = [
        entry | {"boot_index": 0 if entry.get("device_name") == "vda" else -1}
        for entry in map_entries(properties.get("block_device_mapping"))
    ]
    mappings = []
    for entry in old + map_entries(properties.get("block_device_mapping_v2")):
        mapping = {name: entry[name] for name in _COPIED_KEYS if name in entry}
        if source := next((name for name in _SOURCES if entry.get(name)), None):
            mapping |= {
                "source_type": _SOURCES[source],
                "destination_type": "volume",
                "uuid": entry[source],
                "boot_index": entry.get("boot_index", 0),
                "delete_on_termination": entry.get("delete_on_termination", False),
            }
        elif "volume_size" in entry and not entry.keys() & _LOCAL_DISK:
            mapping |= {
                "source_type": "blank",
                "destination_type": "volume",
                "boot_index": -1,
                "delete_on_termination": entry.get("delete_on_termination", False),
            }
        else:
            mapping |= {
                "source_type": "blank",
                "destination_type": "local",
                "boot_index": -1,
                "delete_on_termination": True,
                "guest_format": "swap" if "swap_size" in entry else entry.get("ephemeral_format"),
                "volume_size": entry.get("swap_size", entry.get("ephemeral_size")),
            }
        mappings.append(mapping)
    return mappings


async def set_volumes_attached(step: Step, volumes: Collection[Value], attached: bool) -> None:
    """Of the volumes that the server's block devices name."""
    for mapping in block_devices(step.properties):
        if mapping["source_type"] != "volume" or mapping["uuid"] not in volumes:
            continue
        id = await step.call(step.id_of, "volume", mapping["uuid"])
        volume = await step.wait_ready("volume", id)
        if attached == any(entry["server_id"] == step.id for entry in volume["attachments"]):
            continue
        action = "attach_volume" if attached else "detach_volume"
        device = {"device": mapping.get("device_name")} if attached else {}
        await step.run_action("server", str(step.id), action, volume_id=id, **device)
        await step.wait_ready("volume", id)


def is_ephemeral(mapping: CloudObject) -> bool:
    """Return whether a mapping is a local disk that can hold data, which swap does not."""
    return bool(mapping["destination_type"] == "local" and mapping["guest_format"] != "swap")


def boots_from_volume(properties: Properties) -> bool:
    return any(mapping["boot_index"] == 0 for mapping in block_devices(properties))


def attached_volumes(server: CloudObject) -> list[CloudObject]:
    return list(server.get("os-extended-volumes:volumes_attached", ()))


def existing_volumes_to_delete(mappings: list[CloudObject]) -> list[CloudObject]:
    """Return the mappings of volumes that exist already and are to be deleted with the server."""
    return [m for m in mappings if m["source_type"] == "volume" and m["delete_on_termination"]]


def postpone_delete_on_termination(existing: Existing, mappings: list[CloudObject]) -> list[str]:
    """Turn `delete_on_termination` off for the given volumes, and return their ids.

    Nova deletes flagged volumes when it gives up a build, so they are flagged once it is done.
    """
    flagged = existing_volumes_to_delete(mappings)
    if not flagged or existing.cloud.unavailable_reason(features.SET_DELETE_ON_TERMINATION):
        return []
    for mapping in flagged:
        mapping["delete_on_termination"] = False
    return [mapping["uuid"] for mapping in flagged]


def check_delete_on_termination(
    properties: Properties, context: PlanContext
) -> Iterator[PropertyError]:
    """Refuse to stake a volume that exists on a new server, where the flag cannot be set later."""
    mappings = existing_volumes_to_delete(block_devices(properties))
    at_stake = any(context.find("volume", mapping["uuid"]) for mapping in mappings)
    if at_stake and (lack := context.cloud.unavailable_reason(features.SET_DELETE_ON_TERMINATION)):
        yield (
            [],
            "a failed build would delete the existing volume that it maps with "
            f"delete_on_termination, which cannot be set after the build: {lack}",
        )


async def set_delete_on_termination(step: Step, volume_id: str, delete: bool) -> None:
    """Set the flag of a volume, if that is attached to the step's server."""
    server = await step.call(step.find_own, "server")
    if server and any(entry["id"] == volume_id for entry in attached_volumes(server)):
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

    volumes = (existing.cloud.read("volume", entry["id"]) for entry in attached_volumes(server))
    return max(filter(None, volumes), key=rank, default=None)


def read_image_id(existing: Existing, server: CloudObject) -> str:
    """Return the id of the image that a server runs, also if it boots from a volume."""
    if server["image"]:
        return str(server["image"]["id"])
    volume = boot_volume(existing, server) or {}
    if image := (volume.get("volume_image_metadata") or {}).get("image_id"):
        return str(image)
    raise CloudError("its boot volume was not made from an image, so it cannot be rebuilt")
