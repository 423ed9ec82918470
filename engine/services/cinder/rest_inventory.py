"""Lists Cinder's objects for the inventory, and copies them for a dry run."""

from collections.abc import Iterable, Iterator

from ...clouds import CloudObject, Quota
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.errors import suppress_status
from ...inventory.copying import CopyFiller
from ...inventory.items import InventoryItem
from ...inventory.listings import Listings
from ...inventory.readers import KindReader

_QUOTAS = ("volumes_", "gigabytes_", "per_volume_gigabytes")


class VolumeReader(KindReader, kind="cinder.volume"):
    """Copies volumes, and reads the quotas by type and by volume, which `/limits` lacks."""

    needs = ("server", "volume_type", "snapshot")

    def prepare(self, filler: CopyFiller) -> None:
        connection = filler.cloud.connection
        path = f"/os-quota-sets/{path_segment(connection.binding.project_id)}"
        found = connection.api("block-storage").get(path, usage=True)["quota_set"]
        filler.add_quotas(
            {
                name: Quota(quota["limit"], quota["in_use"] + quota["reserved"])
                for name, quota in found.items()
                if name.startswith(_QUOTAS)
            }
        )

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        fields = item.fields
        type_name = fields.get("volume_type")
        charges = {f"volumes_{type_name}": 1, f"gigabytes_{type_name}": fields["size"]}
        staying = [a for a in fields["attachments"] if not filler.is_being_deleted(a["server_id"])]
        changes = {"bootable": fields.get("bootable", "false"), "attachments": staying}
        filler.put(item, changes, charges=charges)


class VolumeTypeReader(KindReader, kind="cinder.volume_type"):
    def holder_kinds(self) -> Iterator[str]:
        yield from ("volume", *super().holder_kinds())

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        driver, default = listings.cloud.driver("volume_type"), None
        with suppress_status(403):
            default = (driver.get_raw("default") or {}).get("id")
        return (raw | {"default": raw["id"] == default} for raw in driver.list_raw())

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        # Before Xena, members were not shown whether a type is multiattach. Any may then be.
        specs = item.fields.get("extra_specs", {"multiattach": "<is> True"})
        filler.put(item, {"multiattach": specs.get("multiattach") == "<is> True"})


class EncryptionReader(KindReader, kind="cinder.encryption"):
    needs = ("volume_type", "volume")


class QoSSpecsReader(KindReader, kind="cinder.qos_specs"):
    needs = ("volume_type",)


class SnapshotReader(KindReader, kind="cinder.snapshot"):
    """Lists the snapshots, which keep their volumes from being deleted."""
