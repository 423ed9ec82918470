"""The objects of a project as they are shown and searched, with every secret masked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..clouds.kinds import display_name
from ..inventory.items import InventoryItem, ItemKey
from ..inventory.owners import ObjectOwner
from ..inventory.snapshot import ProjectInventory
from ..model.values import MASK
from .ownership import Ownership

_Details = tuple[tuple[str, str], ...]
_IMAGE = ("image", "ImageId", "block_device_mapping", "block_device_mapping_v2")
_FLAVOR = ("flavor", "InstanceType")
_KEY_PAIR = ("key_name", "KeyName")
_ZONE = ("availability_zone", "AvailabilityZone")
# Matches the name of a property whose value may become an address of the object or of a part.
_GIVES_ADDRESS = re.compile(
    r"(^|_)ips?(_|$)|addr|cidr|network|subnet|rule|gress|route|gateway|record|prefix|value_specs",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, eq=False)
class ProjectObject:
    """One object of the project, with the resource that owns it. It is safe to show."""

    # The kind's name for users, such as `port`.
    kind: str
    id: str
    name: str
    owner: ObjectOwner | None
    # Its IP addresses, MAC address or range. A server has those of its ports and floating IPs.
    addresses: tuple[str, ...] = ()
    # Labelled values that a search finds it by, such as `("flavor", "m1.small")`.
    details: _Details = ()


class ObjectBuilder:
    """Turns the inventory's items into objects, and masks what their stacks made from secrets."""

    def __init__(self, inventory: ProjectInventory, ownership: Ownership) -> None:
        self._inventory, self._ownership = inventory, ownership
        # Many servers have the same details, which are kept once.
        self._details: dict[_Details, _Details] = {}
        self._named = {
            (item.kind, item.fields["name"]): item
            for item in inventory.items
            if item.kind in ("flavor", "keypair")
        }
        # An address that is secret on one object is so on a port or a member that repeats it.
        self._secret_addresses = {
            address
            for item in inventory.items
            if item.kind in ("port", "floatingip", "loadbalancer") and self._hides_addresses(item)
            for address in item.addresses
        }

    def _is_secret(self, item: InventoryItem, *names: str) -> bool:
        """Say whether the resource that has an object has a secret in one of these properties."""
        resource = self._ownership.resource_of(item)
        return bool(resource and (resource.secret is None or {*resource.secret} & {*names}))

    def _hides_addresses(self, item: InventoryItem) -> bool:
        resource = self._ownership.resource_of(item)
        secret = resource.secret if resource else ()
        return secret is None or any(map(_GIVES_ADDRESS.search, secret))

    def _own_addresses(self, item: InventoryItem) -> list[str]:
        if item.addresses and self._hides_addresses(item):
            return [MASK]
        return [
            MASK if address in self._secret_addresses else address for address in item.addresses
        ]

    def _name_and_id(self, item: InventoryItem) -> tuple[str, str]:
        name, id = item.name, item.id
        # The local cloud names a floating IP after its address.
        is_address = name in item.addresses and name not in self._own_addresses(item)
        if name and (is_address or self._is_secret(item, "name")):
            name, id = MASK, MASK if id == name else id
        resource = self._ownership.direct.get(item.key)
        return name, MASK if resource and "id" in (resource.secret or ()) else id

    def build_all(self) -> dict[ItemKey, ProjectObject]:
        return {item.key: self._build(item) for item in self._inventory.items}

    def _build(self, item: InventoryItem) -> ProjectObject:
        name, id = self._name_and_id(item)
        addresses, details = self._own_addresses(item), []
        if item.kind in ("server", "loadbalancer"):
            addresses += self._addresses_through_ports(item)
        for label, other in self.made_from(item):
            other_name, other_id = self._name_and_id(other)
            details += [(label, other_name), (f"{label} id", other_id)]
        if item.kind == "server":
            details += self._server_details(item, {label for label, _ in details})
        shown = tuple(dict.fromkeys(pair for pair in details if pair[1] and pair[1] != MASK))
        return ProjectObject(
            display_name(item.kind),
            id,
            name,
            self._ownership.owner_of(item),
            tuple(dict.fromkeys(addresses)),
            self._details.setdefault(shown, shown),
        )

    def _addresses_through_ports(self, item: InventoryItem) -> Iterator[str]:
        inventory, vip = self._inventory, item.fields.get("vip_port_id")
        ports = [inventory.get(vip)] if vip else inventory.users_of(item.fields["id"], "port")
        for port in filter(None, ports):
            yield from self._own_addresses(port)
            for floating in inventory.users_of(port.fields["id"], "floatingip"):
                yield from self._own_addresses(floating)

    def _image_id(self, item: InventoryItem) -> str:
        """Return the id of the image that a volume or a server's disk was made from, if any."""
        if self._is_secret(item, *_IMAGE):
            return ""
        if item.kind == "volume":
            return str((item.fields.get("volume_image_metadata") or {}).get("image_id") or "")
        if image := item.fields.get("image"):
            return str(image["id"])
        volumes = (v for v in map(self._inventory.get, item.links) if v and v.kind == "volume")
        return next(filter(None, map(self._image_id, volumes)), "")

    def made_from(self, item: InventoryItem) -> Iterator[tuple[str, InventoryItem]]:
        """Yield the image, flavor and key pair of a server or a volume, unless they are secret."""
        if item.kind in ("server", "volume") and (
            image := self._inventory.get(self._image_id(item), "image")
        ):
            yield "image", image
        if item.kind == "server":
            flavor = (item.fields.get("flavor") or {}).get("name")
            named = ("flavor", flavor, _FLAVOR), ("keypair", item.fields.get("key_name"), _KEY_PAIR)
            for kind, name, properties in named:
                if (kind, name) in self._named and not self._is_secret(item, *properties):
                    yield kind, self._named[kind, name]

    def _server_details(self, server: InventoryItem, known: set[str]) -> Iterator[tuple[str, str]]:
        """Yield a server's host, and what it tells of an image or a flavor that is not listed."""
        fields = server.fields
        if "image" not in known:
            yield "image id", self._image_id(server)
        if "flavor" not in known and not self._is_secret(server, *_FLAVOR):
            yield "flavor", (fields.get("flavor") or {}).get("name") or ""
        if not self._is_secret(server, *_ZONE):  # A zone may be given as `zone:host`.
            yield from (("host", fields.get(key) or "") for key in ("host", "OS-EXT-SRV-ATTR:host"))
