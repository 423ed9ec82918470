"""Lists Neutron's objects for the inventory, and copies them for a dry run.

Neutron shows a member what the project has, what is shared with it, and every port on its networks.
An admin is shown everything, so an admin's listings ask for just the same.
"""

from collections.abc import Iterable, Iterator

from ...clouds import CloudObject
from ...clouds.assumptions import assumed_id, assumed_object
from ...clouds.openstack.errors import suppress_status
from ...inventory.copying import CopyFiller
from ...inventory.items import InventoryItem
from ...inventory.listings import Listings
from ...inventory.readers import KindReader
from ...inventory.snapshot import ProjectInventory
from .rest_foreign_subnets import IDS_PER_CALL, guard_foreign_subnets
from .subnet_ranges import contains, default_pools

_INTERFACE, _GATEWAY = "network:router_interface", "network:router_gateway"
_FLOATING = "network:floatingip"
# What a router's interface is called if the router is distributed or highly available.
_INTERFACES = (_INTERFACE, f"{_INTERFACE}_distributed", "network:ha_router_replicated_interface")
# The owners of ports that Neutron or Octavia's OVN provider makes, and removes again, by itself.
_AUTOMATIC = (
    *("network:dhcp", "network:distributed", "network:floatingip_agent_gateway"),
    *("network:router_centralized_snat", "network:router_ha_interface", "ovn-lb-hm:distributed"),
)
ROUTING = (
    *("network", "subnet", "port", "router", "floatingip", "security_group_rule"),
    "neutron.port_forwarding",
)


class NeutronReader(KindReader, service="neutron"):
    is_filtered = True

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        if self.kind.api.parent or not listings.cloud.connection.is_admin:
            return super().list_raw(listings)
        return self.list_as_admin(listings)

    def list_as_admin(self, listings: Listings) -> Iterator[CloudObject]:
        """List what a member would be shown. An object may be listed twice."""
        return self._list(listings, project_id=listings.project_id)

    def _list(self, listings: Listings, **query: object) -> Iterator[CloudObject]:
        return iter(listings.cloud.driver(self.kind.key).list_raw(**query))

    def _list_on(self, listings: Listings, networks: list[str]) -> Iterator[CloudObject]:
        for start in range(0, len(networks), IDS_PER_CALL):
            yield from self._list(listings, network_id=networks[start : start + IDS_PER_CALL])


class NetworkReader(NeutronReader, kind="neutron.network"):
    """Adds a stand-in for each subnet that an external network does not show to members."""

    needs = ("subnet", "port", "router")

    def list_as_admin(self, listings: Listings) -> Iterator[CloudObject]:
        yield from super().list_as_admin(listings)
        yield from self._list(listings, shared=True)
        yield from self._list(listings, **{"router:external": True})

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        # For a server that names no network, Nova chooses among the project's and the shared ones.
        filler.put(item, {"default": not item.foreign or item.fields.get("shared", False)})
        for id in item.fields.get("subnets", ()) if item.foreign else ():
            if "subnet" in filler.listings.listed_kinds and not filler.inventory.get(id):
                stand_in = assumed_object("subnet", assumed_id("subnet", id)) or {}
                fields = stand_in | {"id": id, "name": "", "network_id": item.id}
                filler.add("subnet", fields, [item.id])

    def finish(self, filler: CopyFiller) -> None:
        guard_foreign_subnets(filler)


class SubnetReader(NeutronReader, kind="neutron.subnet"):
    """Takes a subnet to be routed if a router that is out of sight may serve it."""

    needs = ("network", "port", "router")

    def list_as_admin(self, listings: Listings) -> Iterator[CloudObject]:
        return self._list_on(listings, [network.id for network in listings.items("network")])

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        inventory, fields = filler.inventory, item.fields
        routers = [
            inventory.get(port.fields["device_id"])
            for port in inventory.users_of(item.id, "port")
            if port.fields.get("device_owner") in _INTERFACES
        ]
        network = inventory.get(fields["network_id"])
        # The simulator knows only a router's first gateway.
        routed = (not network or network.foreign) or any(
            not router or len(router.fields.get("external_gateways", ())) > 1 for router in routers
        )
        pools = fields.get("allocation_pools")
        if pools is None:
            pools = default_pools(fields["cidr"], fields.get("gateway_ip"))
        filler.put(item, {"routed": routed, "allocation_pools": pools})


def _is_amphora_port(port: InventoryItem, prefix: str) -> bool:
    return port.foreign and port.fields["name"].startswith(f"octavia-lb-{prefix}-")


class PortReader(NeutronReader, kind="neutron.port"):
    """Copies ports. Of one that the cloud clears away by itself, only the addresses are copied."""

    needs = (*ROUTING, "server", "neutron.trunk")

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        ports = list(super().list_raw(listings))
        if any((port.get("name") or "").startswith("octavia-lb-member-") for port in ports):
            listings.items("member")  # They tell whether such a port will go.
        return ports

    def list_as_admin(self, listings: Listings) -> Iterator[CloudObject]:
        yield from super().list_as_admin(listings)
        own = [network.id for network in listings.items("network") if not network.foreign]
        yield from self._list_on(listings, own)

    def _goes_by_itself(self, port: InventoryItem, filler: CopyFiller) -> bool:
        """Say whether the cloud removes a port once the object that it serves is deleted."""
        # An amphora's first port goes with the balancer, whose own port is on the same subnet.
        if port.fields.get("device_owner") in _AUTOMATIC or _is_amphora_port(port, "vrrp"):
            return True
        # An amphora's port on another network goes with the last member there.
        return _is_amphora_port(port, "member") and any(
            member.id in filler.ids
            for ip in port.fields["fixed_ips"]
            for member in filler.inventory.users_of(ip["subnet_id"], "member")
        )

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        fields, inventory = item.fields, filler.inventory
        _take_addresses(filler, item.id, fields["fixed_ips"])
        if self._goes_by_itself(item, filler):
            return
        owner, device = fields.get("device_owner", ""), fields.get("device_id", "")
        groups = fields.get("security_groups", ())
        # A port that Nova made for a server has no name. It is deleted with the server.
        made_for_server = owner.startswith("compute:") and not (
            fields["name"] or item.mark or item.id in filler.ids
        )
        is_leaving = filler.is_being_deleted(device.removeprefix("lb-"))
        if is_leaving and (made_for_server or owner == "Octavia"):
            return
        # The simulator records a trunk's subports only in the trunk.
        if is_leaving or owner == "trunk:subport":
            owner = device = ""
        changes = {
            "device_id": device,
            "device_owner": _INTERFACE if owner in _INTERFACES else owner,
            "port_security_enabled": fields.get("port_security_enabled", True),
            # A balancer's port is in a group of Octavia's own project.
            "security_groups": [id for id in groups if inventory.get(id)],
            "made_for_server": made_for_server,
        }
        filler.put(item, changes)


def _take_addresses(filler: CopyFiller, port_id: str, fixed_ips: Iterable[CloudObject]) -> None:
    for entry in fixed_ips:
        filler.store.take_address(entry["subnet_id"], entry["ip_address"], port_id)


def _add_hidden_port(
    filler: CopyFiller, device: str, owner: str, network: str, fixed_ips: list[CloudObject]
) -> None:
    """Add the port of a gateway or a floating IP, unless it is listed.

    Such a port belongs to no project, so only the owner of the external network sees it.
    """
    ports = filler.inventory.users_of(device, "port")
    if any(port.fields["device_owner"] == owner for port in ports):
        return
    id = f"{device}:port"
    fields: CloudObject = {"id": id, "name": "", "network_id": network, "fixed_ips": fixed_ips}
    fields |= {"device_id": device, "device_owner": owner, "mac_address": None}
    fields |= {"security_groups": [], "port_security_enabled": False}
    filler.add("port", fields, [device, network, *(ip["subnet_id"] for ip in fixed_ips)])
    _take_addresses(filler, id, fixed_ips)


class RouterReader(NeutronReader, kind="neutron.router"):
    needs = ROUTING

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        filler.put(item)
        if gateway := item.fields.get("external_gateway_info"):
            fixed_ips = gateway.get("external_fixed_ips", [])
            _add_hidden_port(filler, item.id, _GATEWAY, gateway["network_id"], fixed_ips)


def _subnet_of(inventory: ProjectInventory, network_id: str, address: str) -> str | None:
    """Return the id of the subnet with a floating IP's address, or of one that is out of sight."""
    for subnet in inventory.users_of(network_id, "subnet"):
        if contains(subnet.fields, address):
            return subnet.id
    network = inventory.get(network_id)
    ids = network.fields.get("subnets", ()) if network else ()
    return next((id for id in ids if not inventory.get(id)), None)


class FloatingIPReader(NeutronReader, kind="neutron.floatingip"):
    needs = (*ROUTING, "server")

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        fields, inventory = item.fields, filler.inventory
        address, network = fields["floating_ip_address"], fields["floating_network_id"]
        port = inventory.get(fields.get("port_id") or "")
        held = port.fields["fixed_ips"] if port else ()
        behind = (ip["subnet_id"] for ip in held if ip["ip_address"] == fields["fixed_ip_address"])
        filler.put(item, {"name": address, "subnet_behind": next(behind, None)})
        subnet = _subnet_of(inventory, network, address)
        fixed_ips = [{"subnet_id": subnet, "ip_address": address}] if subnet else []
        _add_hidden_port(filler, item.id, _FLOATING, network, fixed_ips)


class SecurityGroupReader(NeutronReader, kind="neutron.security_group"):
    needs = ("security_group_rule", "port")

    def list_as_admin(self, listings: Listings) -> Iterator[CloudObject]:
        yield from super().list_as_admin(listings)
        with suppress_status(400):  # An older Neutron has no such filter.
            yield from self._list(listings, shared=True)

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        filler.put(item, {"security_group_rules": []})


class SecurityGroupRuleReader(NeutronReader, kind="neutron.security_group_rule"):
    """Takes the rules from the listing of their groups, which costs no call."""

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        listings.items("security_group")
        groups = listings.raw["security_group"]
        return [rule for group in groups for rule in group["security_group_rules"]]


class TrunkReader(NeutronReader, kind="neutron.trunk"):
    needs = ("port",)
