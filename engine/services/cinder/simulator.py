"""Simulates volumes and their backups."""

from collections.abc import Iterable
from datetime import UTC, datetime
from math import ceil

from ...clouds import ASSUMED, CloudObject, Fields, describe, in_use_error
from ...clouds.simulated.checks import check_metadata
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.sealing import OUTLINE
from ...clouds.simulated.simulator import Simulator
from ...model.errors import CloudError
from ...model.fit import Placement
from ...placement.consumers import ConsumerInfo
from ...placement.rejections import NoHost
from ...placement.server_requests import has_room
from .volume import SOURCES
from .volume_types import ENCRYPTION

_GIB = 2**30
_METADATA_PUNCTUATION = "-_:./"


def _charge(store: ObjectStore, volume: CloudObject) -> None:
    """Charge a volume to the project's quotas, and to those of its type."""
    amounts = {"volumes": 1, "gigabytes": volume["size"]}
    found = _find_volume_type(store, volume["volume_type"])
    if "id" in found and not (found.get(ASSUMED) or volume.get("type_guessed")):
        amounts |= {f"{quota}_{found['name']}": amount for quota, amount in amounts.items()}
    store.charge(volume, **amounts)


def _check_fits_image(size: int, image: CloudObject) -> None:
    """Raise `CloudError` if a volume of this size cannot be made from the image."""
    in_bytes = max(image.get("size") or 0, image.get("virtual_size") or 0)
    if size < (needed := max(image.get("min_disk") or 0, ceil(in_bytes / _GIB))):
        raise CloudError(f"{describe(image)} needs a volume of {needed} GB, and this has {size}")


def _claim_space(store: ObjectStore, volume: CloudObject, placement: Placement | None) -> None:
    """Charge a volume's quotas, and allocate its size from storage or raise `CloudError`.

    A new volume goes to the preview's `placement` if that still has room.
    """
    limit = store.limit("per_volume_gigabytes")
    if limit is not None and 0 <= limit < volume["size"]:
        raise CloudError(
            f"quota exceeded for per_volume_gigabytes: {volume['size']} requested, {limit} allowed"
        )
    _charge(store, volume)
    if (scheduler := store.scheduler()) is None:
        return
    held = scheduler.fleet.allocations.get(volume["id"], {})
    # A volume grows where it is.
    providers = held or (placement.allocation if placement else {})
    wanted = {provider: {"DISK_GB": volume["size"]} for provider in providers}
    if wanted and has_room(scheduler.fleet, wanted, held):
        store.claim(volume["id"], wanted)
        return
    if held:
        raise CloudError(f"{next(iter(held))} has no room for {volume['size']} GB")
    zone = None if volume.get("zone_assumed") else volume["availability_zone"]
    placed = scheduler.place_volume(volume["size"], zone)
    if isinstance(placed, NoHost):
        raise CloudError(f"no storage has room: {placed.summary}")
    if placed:
        store.claim(volume["id"], placed.allocation)


def _require_detached(volume: CloudObject, purpose: str) -> None:
    """Raise `CloudError` if a volume is attached. `purpose` ends the message."""
    if volume["attachments"]:
        raise CloudError(f"{describe(volume)} is in use, and must be available {purpose}")


def _find_volume_type(store: ObjectStore, name_or_id: str) -> CloudObject:
    """Return a volume type by name or id, or a stand-in with only that name if there is none."""
    by_id = store.get("volume_type", name_or_id)
    return by_id or next(iter(store.find_by_name("volume_type", name_or_id)), {"name": name_or_id})


def _choose_type(store: ObjectStore, volume: CloudObject) -> None:
    """Give a volume that names no type that of its source, or else the project's default."""
    sources = (
        store.get(kind, volume[field]) for field, kind in SOURCES.items() if volume.get(field)
    )
    inherited = [source.get("volume_type") for source in sources if source]
    defaults = [each["name"] for each in store.all("volume_type") if each.get("default")]
    known = next(filter(None, inherited or defaults), None)
    volume["volume_type"] = known or "__DEFAULT__"
    if not known and store.copies_real_cloud:
        volume["type_guessed"] = True


def _is_multiattach_type(store: ObjectStore, name_or_id: str) -> bool:
    return bool(_find_volume_type(store, name_or_id).get("multiattach"))


def allows_multiattach(store: ObjectStore, volume: CloudObject) -> bool:
    """Say whether several servers may attach a volume.

    They may if it is multiattach, or if a rehearsal only assumes that its type exists.
    """
    is_assumed = _find_volume_type(store, volume["volume_type"]).get(ASSUMED)
    return bool(volume["multiattach"] or is_assumed)


class VolumeSimulator(Simulator, kind="cinder.volume"):
    """Simulates volumes, which take space from the fleet's storage and hold no data."""

    held_by = ("snapshot",)
    defaults = {
        "attachments": [],
        "availability_zone": None,
        "description": None,
        "encrypted": False,
        "metadata": {},
        "multiattach": False,
        "snapshot_id": None,
        "source_volid": None,
    }

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        for field in ("availability_zone", *SOURCES):
            if item.get(field) == "":
                raise CloudError(f"a volume's {field} cannot be empty")
        if item["multiattach"]:
            raise CloudError("a volume cannot ask for multiattach, which its type decides")
        check_metadata(item["metadata"], _METADATA_PUNCTUATION)
        if not item.get("volume_type"):
            _choose_type(store, item)
        item["multiattach"] = _is_multiattach_type(store, item["volume_type"])
        type_id = _find_volume_type(store, item["volume_type"]).get("id")
        item["encrypted"] = bool(type_id and store.user_ids(ENCRYPTION, type_id))
        if bootable := bool(item.get("imageRef")):
            _check_fits_image(item["size"], store.require("image", item["imageRef"]))
            item["volume_image_metadata"] = {"image_id": item["imageRef"]}
        for field, kind in SOURCES.items():
            if item.get(field):
                source = store.require(kind, item[field])
                item.setdefault("size", source.get("size", 1))
                if item["size"] < source.get("size", 1):
                    raise CloudError(
                        f"{item['size']} GB is smaller than {describe(source)}, "
                        f"which has {source['size']}"
                    )
                bootable = source.get("bootable", "true") == "true"
                item["volume_image_metadata"] = source.get("volume_image_metadata")
        item["bootable"] = str(bootable).lower()
        item["created_at"] = datetime.now(UTC).replace(tzinfo=None).isoformat()

    def allocate(self, store: ObjectStore, item: CloudObject, where: Placement | None) -> None:
        _claim_space(store, item, where)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        check_metadata(fields.get("metadata"), _METADATA_PUNCTUATION)
        super().update(store, item, fields)

    def after_fleet_change(self, store: ObjectStore) -> None:
        # The new cloud file may declare a type that volumes have already, and a quota for it.
        for volume in store.all("volume"):
            if not volume.get(OUTLINE):
                _charge(store, volume)

    def do_extend(self, store: ObjectStore, item: CloudObject, size: int) -> None:
        if size <= item["size"]:
            raise CloudError(f"{describe(item)} has {item['size']} GB and can only grow")
        item["size"] = size
        _claim_space(store, item, None)

    def do_retype(self, store: ObjectStore, item: CloudObject, volume_type: str) -> None:
        multiattach = _is_multiattach_type(store, volume_type)
        if multiattach != _is_multiattach_type(store, item["volume_type"]):
            _require_detached(item, "for a retype that changes multiattach")
            item["multiattach"] = multiattach
        item["volume_type"] = volume_type
        item.pop("type_guessed", None)
        _charge(store, item)

    def do_set_read_only(self, store: ObjectStore, item: CloudObject, read_only: bool) -> None:
        _require_detached(item, "to change its read-only flag")
        item["read_only"] = read_only

    def do_restore(self, store: ObjectStore, item: CloudObject, backup_id: str) -> None:
        _require_detached(item, "to be restored")
        if store.require("backup", backup_id).get("size", 1) > item["size"]:
            raise CloudError(f"the backup is larger than {describe(item)}")

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        if ids := [attachment["server_id"] for attachment in item["attachments"]]:
            servers = (store.get("server", id) or {"kind": "server", "id": id} for id in ids)
            raise in_use_error(item, servers)
        store.claim(item["id"], {})

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {
            "status": "in-use" if item["attachments"] else "available",
            "availability_zone": item["availability_zone"] or "nova",
            "volume_type": _find_volume_type(store, item["volume_type"])["name"],
        }

    def consumers(self, store: ObjectStore) -> Iterable[ConsumerInfo]:
        return (ConsumerInfo(v["id"], v["name"] or v["id"], "volume") for v in store.all("volume"))


class BackupSimulator(Simulator, kind="cinder.backup"):
    defaults = {"status": "available"}

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        volume = store.require("volume", item["volume_id"])
        item |= {"size": volume["size"], "bootable": volume["bootable"]}
