"""Volumes and their attachments."""

import json
from collections.abc import Iterable, Mapping

from ..clouds import ASSUMED, Cloud, CloudObject
from ..model.values import Value, has_unknown, reveal
from .contract import Consequence, Fault, Need, Outlook, Properties
from .nova.zones import assumes_zone
from .shapes.cloud_type import CloudType
from .shapes.link import Ends, Link
from .step import Existing, Step

_SOURCES = {"source_volid": "volume", "snapshot_id": "snapshot", "backup_id": "backup"}


class Volume(CloudType):
    name = "OS::Cinder::Volume"
    kind = "volume"
    zone_property = "availability_zone"
    unsupported = ("scheduler_hints",)
    sent = (
        *("name", "description", "metadata", "size", "availability_zone", "volume_type"),
        *("image", "multiattach", *_SOURCES),
    )
    renamed = {"image": "imageRef"}
    write_only = ("backup_id",)
    text_maps = {"metadata": json.dumps}
    blanks = {"description": None}
    attribute_fields = {
        "display_name": "name",
        "display_description": "description",
        "attachments_list": "attachments",
        "metadata_values": "metadata",
    }
    attribute_sources = {
        "display_name": ["name"],
        "display_description": ["description"],
        "metadata_values": ["metadata"],
    }

    def check(self, properties: Properties) -> Iterable[Fault]:
        if not properties.get("size") and not any(map(properties.get, _SOURCES)):
            yield [], "a volume needs a size, unless it is made from a volume, snapshot or backup"

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        sizes = [before.get("size"), after.get("size")]
        if name == "size" and all(isinstance(n, int) for n in sizes) and after[name] < before[name]:
            return Consequence(refusal="a volume cannot shrink")
        if name == "backup_id" and after.get(name):
            return Consequence(effects=("data-loss",))
        return super().consequence(name, before, after)

    def keeps_data(self, properties: Properties) -> bool:
        return True

    def need(self, properties: Properties, outlook: Outlook) -> Need | None:
        size, zone = properties.get("size"), properties.get("availability_zone")
        for name, kind in _SOURCES.items():
            if size is None and name in properties:
                source = outlook.find(kind, properties[name]) or outlook.planned(properties[name])
                size = (source or {}).get("size")
        if not isinstance(size, int) or has_unknown(zone):
            return Need({"volumes": 1}, unknown="its size or zone is not known yet")
        if assumes_zone(zone, outlook):
            return Need({"volumes": 1, "gigabytes": size}, unknown="its zone is assumed")
        return Need({"volumes": 1, "gigabytes": size}, volumes=[(size, zone)])

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return f"{reveal(attributes['size'])} GB"

    def drifted(self, existing: Existing, item: CloudObject) -> Properties:
        found = super().drifted(existing, item)
        # Cinder answers with the type's name.
        if found.get("volume_type") == existing.properties.get("volume_type"):
            found.pop("volume_type", None)
        return found

    def computed(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        # Heat gives most of a volume's attributes as text.
        as_text = ("size", "encrypted", "attachments", "snapshot_id", "source_volid")
        return {name: str(item.get(name)) for name in as_text} | {
            "metadata": json.dumps(item.get("metadata", {}))
        }

    async def create(self, step: Step) -> None:
        await super().create(step)
        if "read_only" in step.properties:
            await step.act(
                "volume", str(step.id), "set_read_only", read_only=step.properties["read_only"]
            )

    async def update(self, step: Step) -> None:
        id, wanted = str(step.id), await step.call(self.fields, step, step.changed)
        item = await step.settled("volume", id)
        if plain := {n: v for n, v in wanted.items() if n in ("name", "description", "metadata")}:
            await step.call(step.cloud.update, "volume", id, plain)
        if wanted.get("volume_type"):
            await step.act("volume", id, "retype", volume_type=wanted["volume_type"])
        if "read_only" in step.changed:
            read_only = step.properties.get("read_only", False)
            await step.act("volume", id, "set_read_only", read_only=read_only)
        if wanted.get("backup_id"):
            await step.act("volume", id, "restore", backup_id=wanted["backup_id"])
        if wanted.get("size", item["size"]) != item["size"]:
            await step.act("volume", id, "extend", size=wanted["size"])

    async def snapshot(self, step: Step) -> None:
        await self.keep_copy(step, "backup", "volume_id", "backup")


class VolumeAttachment(Link):
    name = "OS::Cinder::VolumeAttachment"
    names = {"instance_uuid": "server"}
    when_absent = "the volume is not attached"
    when_present = "the volume is already attached to this server"

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(properties["volume_id"], str):
            yield f"volume {properties['volume_id']}"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties.get("mountpoint", ""))

    def ends(self, existing: Existing) -> Ends:
        given = existing.properties
        return {
            "server": existing.id_of("server", given["instance_uuid"]),
            "volume": existing.id_of("volume", given["volume_id"]),
            "device": given.get("mountpoint"),
        }

    def is_joined(self, cloud: Cloud, ends: Ends) -> bool | None:
        volume = cloud.read("volume", ends["volume"]) or {"attachments": ()}
        if any(entry["server_id"] == ends["server"] for entry in volume["attachments"]):
            return True
        server = cloud.read("server", ends["server"]) or {}
        return None if volume.get(ASSUMED) or server.get(ASSUMED) else False

    def collides(self, cloud: Cloud, ends: Ends, other: Ends) -> bool:
        return ends["volume"] == other["volume"] or bool(ends["server"] == other["server"])

    async def join(self, step: Step, ends: Ends) -> None:
        # An attempt that was cut short may have left it on its way.
        await step.settled("volume", ends["volume"])
        if not await step.call(self.is_joined, step.cloud, ends):
            volume, device = ends["volume"], ends["device"]
            await step.act(
                "server", ends["server"], "attach_volume", volume_id=volume, device=device
            )

    async def settle(self, step: Step, ends: Ends) -> None:
        await step.settled("volume", ends["volume"])

    async def part(self, step: Step, ends: Ends) -> None:
        arguments = {"volume_id": ends["volume"]}
        await step.call(step.cloud.act, "server", ends["server"], "detach_volume", arguments)
        await step.settled("volume", ends["volume"])
