"""Lists Nova's objects for the inventory, and copies them for a dry run."""

import time
from collections.abc import Iterable
from typing import cast

from ...clouds import CloudObject, Quota
from ...clouds.openstack.quotas import absolute_limits
from ...inventory.copying import CopyFiller
from ...inventory.items import InventoryItem
from ...inventory.listings import Listings
from ...inventory.readers import KindReader
from .rest import FlavorDriver
from .server_volumes import attached_volumes

# The quotas that limit each group or server by itself, and their names at `/limits`.
_LIMITS = {"server_group_members": "maxServerGroupMembers", "metadata_items": "maxServerMeta"}


class ServerReader(KindReader, kind="nova.server"):
    """Rebuilds what the simulator stores with a server: its ports, its devices and its group."""

    needs = (
        *("network", "subnet", "port", "router", "floatingip", "security_group_rule"),
        *("neutron.trunk", "volume", "volume_type", "server_group", "flavor"),
    )

    def prepare(self, filler: CopyFiller) -> None:
        found = absolute_limits(filler.cloud.connection.api("compute"))
        filler.add_quotas({name: Quota(found.get(key, -1), 0) for name, key in _LIMITS.items()})

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        fields, inventory = item.fields, filler.inventory
        group = next((group.id for group in inventory.users_of(item.id, "server_group")), None)
        # Nova counts a group's members for each user, and the simulator those that name none.
        is_own = fields.get("user_id") == filler.cloud.connection.binding.user_id
        changes = {
            "ports": [port.id for port in inventory.users_of(item.id, "port")],
            "volumes": self._devices(item, filler),
            "scheduler_hints": {"group": group} if group else {},
            "security_groups": [],
            "block_device_mapping_v2": [],
            "requested_zone": None,
            "availability_zone": fields["availability_zone"] or "nova",
            "user_id": None if is_own else fields.get("user_id"),
        }
        if fields["status"] == "VERIFY_RESIZE":  # The simulator's resizes need no confirmation.
            changes["status"] = "ACTIVE"
        # The policy that keeps flavors with no disk for admins is evidently not in force.
        if fields["image"] and fields["flavor"].get("disk") == 0:
            filler.store.set("admin", True)
        filler.put(item, changes, [group] if group else [])

    def _devices(self, server: InventoryItem, filler: CopyFiller) -> list[CloudObject]:
        """List a server's volumes, each with the device name that Cinder has for it."""
        found = []
        for id, flagged in attached_volumes(server.fields).items():
            volume = filler.inventory.get(id)
            attachments = volume.fields["attachments"] if volume else ()
            for device in (a["device"] or "" for a in attachments if a["server_id"] == server.id):
                boot = not server.fields["image"] and device.endswith("da")
                flags = {"boot": boot, "delete_on_termination": bool(flagged)}
                found.append({"id": id, "device": device, **flags})
        return found


class ServerGroupReader(KindReader, kind="nova.server_group"):
    needs = ("server",)

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        filler.put(item, links=[])


class FlavorReader(KindReader, kind="nova.flavor"):
    """Lists the flavors that the user can see, in the one listing that servers need too."""

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        flavors = cast(FlavorDriver, listings.cloud.driver("flavor"))
        return flavors.list_recent(time.monotonic() - listings.began)


class KeyPairReader(KindReader, kind="nova.keypair"):
    """Lists the key pairs of the user who made the stack."""
