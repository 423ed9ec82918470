"""A server's block devices."""

from collections.abc import Collection
from typing import Any

from ...clouds import CloudObject
from ...model.errors import CloudError
from ...model.values import Value
from ..contract import Properties
from ..given import entries
from ..step import Existing, Step

_SOURCES = {"volume_id": "volume", "snapshot_id": "snapshot", "image": "image"}
_LOCAL_DISK = {"swap_size", "ephemeral_size", "ephemeral_format"}
_PASSED = ("device_name", "volume_size", "volume_type", "device_type", "disk_bus")


def block_devices(properties: Properties) -> list[dict[str, Any]]:
    """Both forms of the mapping, as Nova's `block_device_mapping_v2`."""
    old = [
        entry | {"boot_index": 0 if entry.get("device_name") == "vda" else -1}
        for entry in entries(properties.get("block_device_mapping"))
    ]
    mappings = []
    for entry in old + entries(properties.get("block_device_mapping_v2")):
        mapping = {name: entry[name] for name in _PASSED if name in entry}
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
        volume = await step.settled("volume", id)
        if attached == any(entry["server_id"] == step.id for entry in volume["attachments"]):
            continue
        action = "attach_volume" if attached else "detach_volume"
        device = {"device": mapping.get("device_name")} if attached else {}
        await step.act("server", str(step.id), action, volume_id=id, **device)
        await step.settled("volume", id)


def image_of(existing: Existing, server: CloudObject) -> str:
    """The image that a server runs, also from a volume."""
    if server["image"]:
        return str(server["image"]["id"])
    for entry in server.get("os-extended-volumes:volumes_attached", ()):
        volume = existing.cloud.read("volume", entry["id"]) or {}
        devices = [a["device"] for a in volume.get("attachments", ())]
        image = (volume.get("volume_image_metadata") or {}).get("image_id")
        if image and any(device.endswith("da") for device in devices):
            return str(image)
    raise CloudError("its boot volume was not made from an image, so it cannot be rebuilt")
