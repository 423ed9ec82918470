"""The dependencies between Neutron's resources that a template need not write."""

from collections.abc import Iterable, Iterator

from ...model.values import Unknown, Value
from ...resources.contract import Properties
from ...resources.implicit_edges import EdgeRule, Sibling, Siblings, has_null_reference
from ...resources.property_values import is_text, map_entries

NETWORKS = ("OS::Neutron::Net", "OS::Neutron::ProviderNet")
SUBNET, _PORT, _ROUTER = "OS::Neutron::Subnet", "OS::Neutron::Port", "OS::Neutron::Router"
_INTERFACE, _GATEWAY = "OS::Neutron::RouterInterface", "OS::Neutron::RouterGateway"


def subnets_of_required(siblings: Siblings, resource: Sibling) -> Iterator[Sibling]:
    """Yield the subnets of the networks that a resource explicitly depends on."""
    for network in siblings.required(resource, *NETWORKS):
        yield from siblings.find(SUBNET, "network", Unknown(network.path))


def subnets_on(siblings: Siblings, network: Value) -> Iterator[Sibling]:
    """Yield the template's subnets that may be on this network."""
    yield from siblings.find(SUBNET, "network", network)
    source = siblings.source_of(network)
    if source and not network.fresh and not has_null_reference(source.type):
        # An attribute may pass on the id of a network that its resource was given.
        yield from subnets_of_required(siblings, source)


def names_its_subnet(entry: Properties) -> bool:
    """Say whether an entry's `subnet` refers to a resource of the template.

    Such an entry already depends on that subnet, and needs no implicit edge to any other.
    """
    return isinstance(entry.get("subnet"), Unknown)


def _port(siblings: Siblings, port: Sibling) -> Iterator[Sibling]:
    addresses = map_entries(port.properties.get("fixed_ips"))
    settled = addresses and all(map(names_its_subnet, addresses))
    if not settled and port.properties.get("no_fixed_ips") is not True:
        yield from subnets_on(siblings, port.properties.get("network"))


def _external_network(_: Siblings, router: Sibling) -> list[Value]:
    gateway = router.properties.get("external_gateway_info")
    return [gateway.get("network") if isinstance(gateway, dict) else None]


def _router(siblings: Siblings, router: Sibling) -> Iterator[Sibling]:
    return subnets_on(siblings, *_external_network(siblings, router))


def _gateway(siblings: Siblings, gateway: Sibling) -> Iterator[Sibling]:
    yield from siblings.find(_INTERFACE, "router", gateway.properties.get("router_id"))
    yield from subnets_on(siblings, gateway.properties.get("network"))


def _served_subnets(siblings: Siblings, interface: Sibling) -> list[Value]:
    port = siblings.source_of(interface.properties.get("port"), _PORT)
    addresses = map_entries(port.properties.get("fixed_ips")) if port else []
    own = (entry["subnet"] for entry in addresses if names_its_subnet(entry))
    return [interface.properties.get("subnet"), *own]


def _served_networks(siblings: Siblings, interface: Sibling) -> list[Value]:
    given = interface.properties.get("subnet") or interface.properties.get("port")
    source = siblings.source_of(given, SUBNET, _PORT)
    if source:
        return [source.properties.get("network")]
    # The value may come from a nested stack that outputs both a subnet and its network.
    return [given] if isinstance(given, Unknown) and not given.fresh else []


def _interfaces_for(siblings: Siblings, port: Sibling, entry: Properties) -> list[Sibling]:
    """Return the router interfaces through which one of a port's addresses may be reached."""
    subnet = entry.get("subnet")
    found = siblings.find(_INTERFACE, _served_subnets, subnet)
    if found or (is_text(subnet)):
        return found
    nearby = siblings.find(_INTERFACE, _served_networks, port.properties.get("network"))
    return [other for other in nearby if not (subnet and other.properties.get("subnet"))]


def _floating_ip(siblings: Siblings, address: Sibling) -> Iterator[Sibling]:
    network = address.properties.get("floating_network")
    yield from siblings.find(_ROUTER, _external_network, network)
    if isinstance(network, str):  # Only here does Heat treat two nulls as different.
        yield from siblings.find(_GATEWAY, "network", network)
    for port in siblings.required(address, _PORT):
        for entry in map_entries(port.properties.get("fixed_ips")) or [{}]:
            yield from _interfaces_for(siblings, port, entry)


def _association(siblings: Siblings, association: Sibling) -> Iterator[Sibling]:
    for port in siblings.required(association, _PORT):
        for entry in map_entries(port.properties.get("fixed_ips"))[:1]:
            yield from _interfaces_for(siblings, port, entry)


def _extra_route(siblings: Siblings, route: Sibling) -> Iterator[Sibling]:
    yield from siblings.find(_INTERFACE, "router", route.properties.get("router_id"))
    yield from siblings.find(_GATEWAY, "router_id", route.properties.get("router_id"))


def _route_set(siblings: Siblings, routes: Sibling) -> Iterable[Sibling]:
    return siblings.find(_INTERFACE, "router", routes.properties.get("router"))


EDGES = {
    "OS::Neutron::ExtraRoute": EdgeRule(_extra_route, [_INTERFACE, _GATEWAY]),
    "OS::Neutron::ExtraRouteSet": EdgeRule(_route_set, [_INTERFACE]),
    "OS::Neutron::FloatingIP": EdgeRule(_floating_ip, [_ROUTER, _INTERFACE, _GATEWAY]),
    "OS::Neutron::FloatingIPAssociation": EdgeRule(_association, [_INTERFACE]),
    "OS::Neutron::FloatingIPPortForward": EdgeRule(_association, [_INTERFACE]),
    _GATEWAY: EdgeRule(_gateway, [_INTERFACE, SUBNET]),
    _PORT: EdgeRule(_port, [SUBNET]),
    _ROUTER: EdgeRule(_router, [SUBNET]),
}
