"""Reads Neutron's objects, and the links between them, for an import."""

from collections.abc import Iterable
from ipaddress import ip_network

from ...clouds import CloudObject
from ...importing.claims import link_key
from ...importing.drafts import Draft, ObjectRef
from ...importing.importers import Link, LinkImporter, ObjectImporter
from ...importing.project_view import ProjectView, ref_to
from ...inventory.items import InventoryItem
from ...resources.association_type import Ends
from ...resources.step import Existing
from .links import LinkSet
from .networks import interface_id
from .subnet_ranges import complete_subnet

_GATEWAY = "external_gateway_info"
_INTERFACE_OWNERS = ("network:router_interface", "network:ha_router_replicated_interface")
# The owners of the ports that a service makes for itself.
_SERVICE_OWNERS = ("network:", "octavia", "ovn-lb-hm:", "manila:", "neutron:")
_AUTOMATIC_IPV6 = ("slaac", "dhcpv6-stateless")


def is_interface(port: CloudObject) -> bool:
    return str(port.get("device_owner")).startswith(_INTERFACE_OWNERS)


def _subnet_of(view: ProjectView, address: CloudObject) -> CloudObject:
    return view.look_up(ObjectRef("subnet", address["subnet_id"])) or {}


def _has_gateway_addresses(view: ProjectView, port: CloudObject) -> bool:
    """Say whether a port has only its subnets' gateway addresses, as one that a router made has."""
    return all(
        _subnet_of(view, ip).get("gateway_ip") == ip["ip_address"] for ip in port["fixed_ips"]
    )


def requested_addresses(view: ProjectView, port: CloudObject) -> list[CloudObject]:
    """Return a port's addresses, but for those that follow from its MAC address."""
    modes = ((ip, _subnet_of(view, ip).get("ipv6_address_mode")) for ip in port["fixed_ips"])
    return [address for address, mode in modes if mode not in _AUTOMATIC_IPV6]


def has_default_group(view: ProjectView, port: CloudObject) -> bool:
    groups = [view.get("security_group", id) for id in port.get("security_groups") or ()]
    return [group and group.name for group in groups] == ["default"]


class NetworkImporter(ObjectImporter, kind="neutron.network"):
    def is_in_project(self, item: InventoryItem) -> bool:
        """Leave out an external network, which serves the whole cloud whoever made it."""
        return not item.fields.get("router:external") and super().is_in_project(item)

    def choose_type(self, fields: CloudObject) -> str:
        is_provider = fields.get("router:external") or fields.get("provider:physical_network")
        known = is_provider and fields.get("provider:network_type")
        return "OS::Neutron::ProviderNet" if known else "OS::Neutron::Net"


class SubnetImporter(ObjectImporter, kind="neutron.subnet"):
    """Leaves out the gateway and the pools that Neutron would choose by itself."""

    def is_in_project(self, item: InventoryItem) -> bool:
        network = self.view.look_up(ObjectRef("network", item.fields["network_id"])) or {}
        return not network.get("router:external") and super().is_in_project(item)

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        usual = {"cidr": fields["cidr"], "ip_version": ip_network(fields["cidr"]).version}
        given = usual | {"gateway_ip": fields["gateway_ip"]}
        complete_subnet(usual)
        draft.write("gateway_ip", fields["gateway_ip"] or "", usual["gateway_ip"])
        complete_subnet(given)
        if given["allocation_pools"] == fields["allocation_pools"]:
            draft.omit("allocation_pools")
        draft.omit("prefixlen")
        draft.named_after = [ObjectRef("network", fields["network_id"])]


class PortImporter(ObjectImporter, kind="neutron.port"):
    """Refuses the ports that a service keeps for itself, and leaves out what Nova sets."""

    type_name = "OS::Neutron::Port"

    def refusal(self, item: InventoryItem) -> str | None:
        port, owner = item.fields, str(item.fields.get("device_owner") or "")
        if is_interface(port) and not _has_gateway_addresses(self.view, port):
            stack = self.view.other_owner(ObjectRef("router", port["device_id"]))
            return stack and f"it is an interface of {stack}"
        if owner.lower().startswith(_SERVICE_OWNERS) or port["name"].startswith("octavia-lb-"):
            return f"the cloud keeps it for itself{owner and f', as {owner}'}"
        # Heat does not tell for certain which ports it has made for a server.
        stack = self.view.heat_owner(ObjectRef("server", port.get("device_id") or ""))
        return f"it is attached to {stack}" if stack else None

    def is_listed(self, item: InventoryItem) -> bool:
        whole = self.view.snapshot.ownership.wholes.get(item.key)
        return not (whole and whole.kind == "server")

    def is_in_project(self, item: InventoryItem) -> bool:
        server = ObjectRef("server", item.fields.get("device_id") or "")
        return super().is_in_project(item) and not self.view.owner(server)

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        view, device = self.view, fields.get("device_id") or ""
        owner = str(fields.get("device_owner") or "")
        if owner.startswith(("compute:", "trunk:")) or is_interface(fields):
            draft.omit("device_id", "device_owner")
        draft.omit("mac_address", "propagate_uplink_status")
        server = view.get("server", device)
        if server:
            draft.omit("dns_name")
        requested = [
            {"subnet": ObjectRef("subnet", ip["subnet_id"], True), "ip_address": ip["ip_address"]}
            for ip in requested_addresses(view, fields)
        ]
        draft.write("fixed_ips", requested, [])
        draft.write("no_fixed_ips", not fields["fixed_ips"], False)
        for pair in draft.properties.get("allowed_address_pairs", ()):
            if pair.get("mac_address") == fields["mac_address"]:
                del pair["mac_address"]
        network = view.look_up(ObjectRef("network", fields["network_id"])) or {}
        secured = fields.get("port_security_enabled", True)
        inherited = network.get("port_security_enabled", True)
        draft.write("port_security_enabled", secured, True if inherited else None)
        groups = [ObjectRef("security_group", id, True) for id in fields.get("security_groups", ())]
        draft.write("security_groups", groups)
        if has_default_group(view, fields) or not secured:
            draft.omit("security_groups")
        near = ObjectRef("server", device) if server else ObjectRef("network", fields["network_id"])
        draft.named_after = [near]


class RouterImporter(ObjectImporter, kind="neutron.router"):
    """Leaves out the gateway's address and the settings that only an admin may give."""

    type_name = "OS::Neutron::Router"

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        draft.omit("distributed", "ha")
        if gateway := fields.get(_GATEWAY):
            network = {"network": ObjectRef("network", gateway["network_id"], True)}
            snat = {} if gateway.get("enable_snat", True) else {"enable_snat": False}
            draft.write(_GATEWAY, network | snat)


class FloatingIPImporter(ObjectImporter, kind="neutron.floatingip"):
    """Leaves out the address, which only an admin may ask for. An association has the binding."""

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        draft.omit("floating_ip_address", "floating_subnet", "port_id", "fixed_ip_address")
        if port := self.view.get("port", fields.get("port_id")):
            server = self.view.get("server", port.fields.get("device_id"))
            draft.named_after = [ref_to(server or port)]


class RBACPolicyImporter(ObjectImporter, kind="neutron.rbac_policy"):
    def refusal(self, item: InventoryItem) -> str | None:
        return None  # It goes with its object, but is a resource of its own.

    def is_in_project(self, item: InventoryItem) -> bool:
        """Leave out the policy by which Neutron keeps an object `shared` or external."""
        return item.fields["target_tenant"] != "*" and super().is_in_project(item)

    def parent(self, item: InventoryItem) -> ObjectRef | None:
        shared = self.view.inventory.get(item.fields["object_id"])
        return ref_to(shared) if shared else None


class SegmentImporter(ObjectImporter, kind="neutron.segment"):
    def refusal(self, item: InventoryItem) -> str | None:
        """Refuse only the unnamed segment with which Neutron makes every network."""
        return None if item.fields["name"] else super().refusal(item)


class FloatingIPAssociationImporter(LinkImporter, type_name="OS::Neutron::FloatingIPAssociation"):
    def links_in(self, holder: InventoryItem) -> Iterable[Link]:
        floating = holder.fields
        port = self.view.get("port", floating.get("port_id"))
        if port is None:
            return
        held, address = port.fields["fixed_ips"], floating.get("fixed_ip_address")
        properties = {
            "floatingip_id": ObjectRef("floatingip", floating["id"]),
            "port_id": ObjectRef("port", port.fields["id"], True),
        }
        chosen = {"fixed_ip_address": address} if len(held) > 1 else {}
        subnets = tuple(ip["subnet_id"] for ip in held if ip["ip_address"] == address)
        yield Link(properties | chosen, routed_subnets=subnets)


class RouterInterfaceImporter(LinkImporter, type_name="OS::Neutron::RouterInterface"):
    """Names the subnet if the router has its gateway address, and otherwise the port."""

    def links_in(self, holder: InventoryItem) -> Iterable[Link]:
        view, id = self.view, holder.fields["id"]
        router = {"router": ObjectRef("router", id, True)}
        for port in (port for port in view.users(id, "port") if is_interface(port.fields)):
            if _has_gateway_addresses(view, port.fields):
                ends = [("subnet", ip["subnet_id"]) for ip in port.fields["fixed_ips"]]
            else:
                ends = [("port", port.fields["id"])]
                if view.is_chosen("router", id):
                    view.take_along(port)
            for kind, end in ends:
                properties = router | {kind: ObjectRef(kind, end, True)}
                yield Link(properties, interface_id(id, f"{kind}_id", end))


class RoutesImporter(LinkImporter, type_name="OS::Neutron::ExtraRouteSet"):
    """Finds those of a router's routes that no stack has."""

    def links_in(self, holder: InventoryItem) -> Iterable[Link]:
        id = holder.fields["id"]
        ports = (port.fields for port in self.view.users(id, "port") if is_interface(port.fields))
        subnets = tuple(ip["subnet_id"] for port in ports for ip in port["fixed_ips"])
        routes = [
            route
            for route in holder.fields.get("routes", ())
            if not self.view.claims.holder(*link_key({"router": id, "route": route}))
        ]
        if routes:
            properties = {"router": ObjectRef("router", id, True), "routes": routes}
            yield Link(properties, routed_subnets=subnets, noun="routes")

    def ends_of(self, existing: Existing) -> list[Ends]:
        assert isinstance(self.type, LinkSet)
        return self.type.adopted_links(existing)
