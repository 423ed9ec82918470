"""Works out which resource owns each object, and which objects come with another."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..clouds.openstack.driver import looks_like_id
from ..inventory.items import InventoryItem, ItemKey
from ..inventory.owners import ObjectOwner
from ..inventory.snapshot import ProjectInventory
from ..services.nova.server_volumes import attached_volumes
from .stack_resources import StackResource

# The name of a port that Heat makes for a server.
_HEATS_PORT = re.compile(r".+-port-\d+")
# The ports that Octavia makes for a balancer's amphorae, and the group that it makes for them.
_OCTAVIAS_OWN = re.compile(r"(?:octavia-)?lb-(?:vrrp-|member-)?(.+)")
# By the kind of a part: the field that names what it is a part of.
_WHOLE_FIELDS = {
    "security_group_rule": "security_group_id",
    "segment": "network_id",
    "neutron.rbac_policy": "object_id",
}
_INTERFACE = re.compile(r"network:(router_interface(_distributed)?|ha_router_replicated_interface)")


def is_router_interface(port: InventoryItem) -> bool:
    return bool(_INTERFACE.fullmatch(port.fields.get("device_owner") or ""))


def is_on_server(port: InventoryItem) -> bool:
    return port.kind == "port" and (port.fields.get("device_owner") or "").startswith("compute:")


def by_age_unnamed_first(items: Iterable[InventoryItem]) -> list[InventoryItem]:
    """Sort a server's ports or volumes so that those most likely made with it come first."""

    def rank(item: InventoryItem) -> tuple[bool, str]:
        name = item.fields["name"]
        is_named = name and not (_HEATS_PORT.fullmatch(name) or name.endswith("-blank-vol"))
        return bool(is_named), item.fields.get("created_at") or ""

    return sorted(items, key=rank)


class Ownership:
    """The resource behind each object, by the object's kind and id."""

    def __init__(self, inventory: ProjectInventory, resources: Sequence[StackResource]) -> None:
        self._inventory = inventory
        # The resources whose own object this is.
        self.direct: dict[ItemKey, StackResource] = {}
        # The resources that made this object beside their own, or as the link that they are.
        self.makers: dict[ItemKey, StackResource] = {}
        # The object that this one comes and goes with, such as a rule's group.
        self.wholes: dict[ItemKey, InventoryItem] = {}
        # By an object's id: the links that name it, such as a router's routes and interfaces.
        self.links: dict[str, list[StackResource]] = {}
        self._index(resources)
        self._index_vpc_routers()
        for item in inventory.items:
            if item.key not in self.direct and (whole := self._whole_of(item)):
                self.wholes[item.key] = whole
            if item.kind == "server":
                self.wholes |= {volume.key: item for volume in self._made_volumes(item)}

    def resource_of(self, item: InventoryItem) -> StackResource | None:
        """Return the resource that has this object, as its own or as a part."""
        key = item.key
        if found := self.direct.get(key) or self.makers.get(key):
            return found
        whole = self.wholes.get(key)
        return self.direct.get(whole.key) or self.makers.get(whole.key) if whole else None

    def owner_of(self, item: InventoryItem) -> ObjectOwner | None:
        resource = self.resource_of(item)
        if resource and item.key not in self.direct:
            return replace(resource.owner, is_part=True)
        return resource.owner if resource else None

    def _index(self, resources: Sequence[StackResource]) -> None:
        get = self._inventory.get
        marked = {item.mark: item for item in self._inventory.items if item.mark}
        # A resource of an unknown type may well be a link, so the known types go first.
        for resource in sorted(resources, key=lambda resource: resource.kind is None):
            if resource.is_link:
                for id in dict.fromkeys(resource.mentioned_ids):
                    self.links.setdefault(id, []).append(resource)
            elif not resource.external:
                id = resource.id or ""
                item = get(id, resource.kind) if resource.kind or looks_like_id(id) else None
                if item := item or marked.get(resource.mark or ""):
                    self.direct.setdefault(item.key, resource)
            self.makers |= {part.key: resource for part in map(get, resource.parts) if part}

    def _index_vpc_routers(self) -> None:
        """Give a VPC that is Heat's, or was adopted from it, the router of its network's name."""
        vpcs = {
            network.fields["name"]: resource
            for (kind, id), resource in self.direct.items()
            if resource.type == "AWS::EC2::VPC" and not resource.parts
            if (network := self._inventory.get(id, kind)) and network.fields["name"]
        }
        for item in self._inventory.items if vpcs else ():
            if item.kind == "router" and not item.foreign and item.fields["name"] in vpcs:
                self.makers.setdefault(item.key, vpcs[item.fields["name"]])

    def _whole_of(self, item: InventoryItem) -> InventoryItem | None:
        fields, get = item.fields, self._inventory.get
        if item.kind in _WHOLE_FIELDS:
            return get(fields.get(_WHOLE_FIELDS[item.kind]) or "")
        if item.kind in ("barbican.secret", "barbican.container"):
            return next(iter(self._inventory.users_of(fields["id"], "barbican.order")), None)
        if item.kind == "designate.recordset" and fields.get("type") in ("SOA", "NS"):
            zone = get(fields.get("zone_id") or "")
            return zone if zone and zone.fields["name"] == fields["name"] else None
        if item.kind == "security_group" and (found := _OCTAVIAS_OWN.fullmatch(fields["name"])):
            return get(found[1], "loadbalancer")
        return self._device_of(item) if item.kind == "port" else None

    def _device_of(self, port: InventoryItem) -> InventoryItem | None:
        """Return the server, router or the like that a port was made for, if there is one."""
        fields, get = port.fields, self._inventory.get
        role, device_id = fields.get("device_owner") or "", fields.get("device_id") or ""
        device = get(device_id.removeprefix("lb-"))
        if is_on_server(port) and device:
            return device if self._is_made_for(port, device) else None
        if is_router_interface(port):
            ends = [fields["id"], *(ip["subnet_id"] for ip in fields["fixed_ips"])]
            for link in self.links.get(device_id, ()):
                if link.mentions(*ends):
                    self.makers[port.key] = link
        if role.startswith(("network:", "ovn-lb-hm:")):
            return device or get(fields["network_id"])
        if port.foreign and _OCTAVIAS_OWN.fullmatch(fields["name"]):
            return device or get(fields["network_id"])
        if device and device.kind == "loadbalancer":
            return device
        return next(iter(self._inventory.users_of(fields["id"], "loadbalancer")), None)

    def _is_made_for(self, port: InventoryItem, server: InventoryItem) -> bool:
        resource, name = self.direct.get(server.key), port.fields["name"]
        if port.key in self.makers:
            return True
        if port.mark or (resource and resource.mentions(port.fields["id"], name)):
            return False
        # Nova gives no name to a port that it makes.
        return not name or bool(resource and resource.owner.in_heat and _HEATS_PORT.fullmatch(name))

    def unexplained_volumes(self, server: InventoryItem) -> list[InventoryItem]:
        """Return a server's volumes that neither its own resource nor an attachment names."""
        resource, found = self.direct.get(server.key), []
        for id in attached_volumes(server.fields):
            volume = self._inventory.get(id)
            if volume and not (resource and resource.mentions(id, volume.fields["name"])):
                attachments = (one for one in self.links.get(id, ()) if one.kind == "volume")
                # The id of Heat's attachment tells only the volume.
                if not any(a.owner.in_heat or a.mentions(server.fields["id"]) for a in attachments):
                    found.append(volume)
        return by_age_unnamed_first(found)

    def _made_volumes(self, server: InventoryItem) -> list[InventoryItem]:
        """Return the volumes that Nova made for a server, which nothing records but their count."""
        if not (attached := attached_volumes(server.fields)):
            return []
        resource = self.direct.get(server.key)
        volumes = [v for v in self.unexplained_volumes(server) if v.key not in self.direct]
        if resource and resource.made_volumes is not None:
            return volumes[: resource.made_volumes]
        unnamed = [volume for volume in volumes if not volume.fields["name"]]
        boot = None if server.fields.get("image") else next(iter(unnamed), None)
        return [v for v in unnamed if v is boot or attached[v.fields["id"]]]
