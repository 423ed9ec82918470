"""Volumes and their backups, by Cinder's rules."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from ...model.errors import CloudError
from ...model.plan import Spot
from ...placement import NoHost
from ..contract import ASSUMED, CloudObject
from ..guests import has_room
from .books import Books, title
from .kind import Kind


def _claim_space(books: Books, volume: CloudObject, spot: Spot | None) -> None:
    books.charge(volume, volumes=1, gigabytes=volume["size"])
    scheduler = books.scheduler()
    held = scheduler.fleet.allocations.get(volume["id"], {})
    # A volume grows where it is.
    providers = held or (spot.allocation if spot else {})
    wish = {provider: {"DISK_GB": volume["size"]} for provider in providers}
    if wish and has_room(scheduler.fleet, wish, held):
        books.ledger.claim(books.connection, {volume["id"]: wish})
        return
    if held:
        raise CloudError(f"{next(iter(held))} has no room for {volume['size']} GB")
    zone = None if volume.get("zone_assumed") else volume["availability_zone"]
    placed = scheduler.place_volume(volume["size"], zone)
    if isinstance(placed, NoHost):
        raise CloudError(f"no storage has room: {placed.summary}")
    if placed:
        books.ledger.claim(books.connection, {volume["id"]: placed.allocation})


def _require_detached(volume: CloudObject, purpose: str) -> None:
    if volume["attachments"]:
        raise CloudError(f"{title(volume)} is in use, and must be available {purpose}")


def _type_of(books: Books, name_or_id: str) -> CloudObject:
    by_id = books.get("volume_type", name_or_id)
    return by_id or next(iter(books.named("volume_type", name_or_id)), {"name": name_or_id})


def can_be_shared(books: Books, volume: CloudObject) -> bool:
    """Whether several servers may attach it. A rehearsal takes an assumed type to allow that."""
    return bool(volume["multiattach"] or _type_of(books, volume["volume_type"]).get(ASSUMED))


class Volume(Kind):
    defaults: Mapping[str, Any] = {
        "attachments": [],
        "availability_zone": None,
        "description": None,
        "encrypted": False,
        "metadata": {},
        "multiattach": False,
        "snapshot_id": None,
        "source_volid": None,
        "volume_type": "__DEFAULT__",
    }
    building_status = "creating"

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        for field in ("availability_zone", "snapshot_id", "source_volid", "backup_id"):
            if item.get(field) == "":
                raise CloudError(f"a volume's {field} cannot be empty")
        if item["multiattach"]:
            raise CloudError("a volume cannot ask for multiattach, which its type decides")
        item["multiattach"] = _type_of(books, item["volume_type"]).get("multiattach", False)
        bootable = bool(item.get("imageRef") and books.need("image", item["imageRef"]))
        if bootable:
            item["volume_image_metadata"] = {"image_id": item["imageRef"]}
        for field, kind in (
            ("source_volid", "volume"),
            ("snapshot_id", "snapshot"),
            ("backup_id", "backup"),
        ):
            if item.get(field):
                source = books.need(kind, item[field])
                item.setdefault("size", source.get("size", 1))
                if item["size"] < source.get("size", 1):
                    raise CloudError(f"{item['size']} GB is smaller than {title(source)}")
                bootable = source.get("bootable", "true") == "true"
                item["volume_image_metadata"] = source.get("volume_image_metadata")
        item["bootable"] = str(bootable).lower()
        item["created_at"] = datetime.now(UTC).replace(tzinfo=None).isoformat()
        _claim_space(books, item, spot)

    def do_extend(self, books: Books, item: CloudObject, size: int) -> None:
        if size <= item["size"]:
            raise CloudError(f"{title(item)} has {item['size']} GB and can only grow")
        item["size"] = size
        _claim_space(books, item, None)

    def do_retype(self, books: Books, item: CloudObject, volume_type: str) -> None:
        multiattach = _type_of(books, volume_type).get("multiattach", False)
        if multiattach != _type_of(books, item["volume_type"]).get("multiattach", False):
            _require_detached(item, "for a retype that changes multiattach")
            item["multiattach"] = multiattach
        item["volume_type"] = volume_type

    def do_set_read_only(self, books: Books, item: CloudObject, read_only: bool) -> None:
        _require_detached(item, "to change its read-only flag")
        item["read_only"] = read_only

    def do_restore(self, books: Books, item: CloudObject, backup_id: str) -> None:
        _require_detached(item, "to be restored")
        if books.need("backup", backup_id).get("size", 1) > item["size"]:
            raise CloudError(f"the backup is larger than {title(item)}")

    def delete(self, books: Books, item: CloudObject) -> None:
        for attachment in item["attachments"]:
            server = books.need("server", attachment["server_id"])
            raise CloudError(f"{title(item)} is in use by {title(server)}")
        books.ledger.claim(books.connection, {item["id"]: {}})

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        return {
            "status": "in-use" if item["attachments"] else "available",
            "availability_zone": item["availability_zone"] or "nova",
            "volume_type": _type_of(books, item["volume_type"])["name"],
        }


class Backup(Kind):
    defaults: Mapping[str, Any] = {"status": "available"}
    building_status = "creating"

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        volume = books.need("volume", item["volume_id"])
        item |= {"size": volume["size"], "bootable": volume["bootable"]}


VOLUME = Volume()
