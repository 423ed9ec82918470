"""Edges that a template leaves out but a cloud needs, as from a port to its network's subnets.

Heat compares values while references are still null, and so adds many more. Here a reference is an
`Unknown` that names its resource. Every edge is one that Heat adds too.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

from ..model.values import Unknown, Value
from .contract import Properties
from .property_values import is_text, map_entries

_NETWORKS = ("OS::Neutron::Net", "OS::Neutron::ProviderNet")
_SUBNET, _PORT, _ROUTER = "OS::Neutron::Subnet", "OS::Neutron::Port", "OS::Neutron::Router"
_INTERFACE, _GATEWAY = "OS::Neutron::RouterInterface", "OS::Neutron::RouterGateway"
_ROUTE_TABLE = "AWS::EC2::RouteTable"
# The types that a rule may wait for. Without one of them, no rule need be asked.
AWAITED = frozenset({_SUBNET, _ROUTER, _INTERFACE, _GATEWAY, _ROUTE_TABLE})

_NULL_REFERENCES = (
    *("OS::Neutron::", "OS::Nova::KeyPair", "OS::Heat::Stack", "OS::Heat::SwiftSignalHandle"),
)


def has_null_reference(type_name: str) -> bool:
    """Whether Heat's `get_resource` gives null before the resource exists, and not its name."""
    return type_name.startswith(_NULL_REFERENCES)


class Sibling:
    """A resource of the template. Its properties are evaluated only if a rule asks for them."""

    def __init__(
        self,
        name: str,
        path: str,
        type: str,
        requires: Sequence[str],
        read: Callable[[], Properties],
    ) -> None:
        self.name, self.path, self.type, self.requires = name, path, type, requires
        self._read = read

    @cached_property
    def properties(self) -> Properties:
        return self._read()


_Values: TypeAlias = Callable[["Siblings", Sibling], Iterable[Value]]


class Siblings:
    """The resources of one template, indexed by what they are attached to."""

    def __init__(self, resources: Iterable[Sibling]) -> None:
        self._by_name = {resource.name: resource for resource in resources}
        self._by_path = {resource.path: resource for resource in self._by_name.values()}
        self._indexes: dict[tuple[str, object], dict[Hashable, list[Sibling]]] = {}

    def source_of(self, value: Value, *types: str) -> Sibling | None:
        """The resource that a value is taken from."""
        found = self._by_path.get(value.origin or "") if isinstance(value, Unknown) else None
        return found if found and (not types or found.type in types) else None

    def required(self, resource: Sibling, *types: str) -> list[Sibling]:
        found = (self._by_name.get(name) for name in resource.requires)
        return [other for other in found if other and other.type in types]

    def _key(self, value: Value) -> Hashable:
        source = self.source_of(value)
        if source and has_null_reference(source.type):
            # Its id and its attributes are all the same to Heat.
            return Unknown(source.path)
        return value if value and isinstance(value, str | Unknown) else None

    def find(self, type_name: str, by: str | _Values, value: Value) -> list[Sibling]:
        """Those of a type that have this value, in a property or among what `by` gives."""
        if (type_name, by) not in self._indexes:
            index: dict[Hashable, list[Sibling]] = {}
            for other in (r for r in self._by_name.values() if r.type == type_name):
                values = [other.properties.get(by)] if isinstance(by, str) else by(self, other)
                for key in {*map(self._key, values)} - {None}:
                    index.setdefault(key, []).append(other)
            self._indexes[type_name, by] = index
        return self._indexes[type_name, by].get(self._key(value), [])


def _subnets_of_required(siblings: Siblings, resource: Sibling) -> Iterator[Sibling]:
    for network in siblings.required(resource, *_NETWORKS):
        yield from siblings.find(_SUBNET, "network", Unknown(network.path))


def _subnets_on(siblings: Siblings, network: Value) -> Iterator[Sibling]:
    yield from siblings.find(_SUBNET, "network", network)
    source = siblings.source_of(network)
    if source and not network.fresh and not has_null_reference(source.type):
        # An attribute may pass on the id of a network that its resource was given.
        yield from _subnets_of_required(siblings, source)


def _names_its_subnet(entry: Properties) -> bool:
    """By a reference, so that it waits for that subnet already and needs no other."""
    return isinstance(entry.get("subnet"), Unknown)


def _server(siblings: Siblings, server: Sibling) -> Iterator[Sibling]:
    networks = server.properties.get("networks")
    listed = networks if isinstance(networks, list) else [networks]
    if any(isinstance(entry, Unknown) for entry in listed):
        yield from _subnets_of_required(siblings, server)
    for entry in map_entries(networks):
        if not entry.get("port") and not _names_its_subnet(entry):
            yield from _subnets_on(siblings, entry.get("network"))
            if isinstance(name := entry.get("network"), str):
                for made in (
                    net for kind in _NETWORKS for net in siblings.find(kind, "name", name)
                ):
                    yield from siblings.find(_SUBNET, "network", Unknown(made.path))


def _port(siblings: Siblings, port: Sibling) -> Iterator[Sibling]:
    addresses = map_entries(port.properties.get("fixed_ips"))
    settled = addresses and all(map(_names_its_subnet, addresses))
    if not settled and port.properties.get("no_fixed_ips") is not True:
        yield from _subnets_on(siblings, port.properties.get("network"))


def _external_network(_: Siblings, router: Sibling) -> list[Value]:
    gateway = router.properties.get("external_gateway_info")
    return [gateway.get("network") if isinstance(gateway, dict) else None]


def _router(siblings: Siblings, router: Sibling) -> Iterator[Sibling]:
    return _subnets_on(siblings, *_external_network(siblings, router))


def _gateway(siblings: Siblings, gateway: Sibling) -> Iterator[Sibling]:
    yield from siblings.find(_INTERFACE, "router", gateway.properties.get("router_id"))
    yield from _subnets_on(siblings, gateway.properties.get("network"))


def _served_subnets(siblings: Siblings, interface: Sibling) -> list[Value]:
    port = siblings.source_of(interface.properties.get("port"), _PORT)
    addresses = map_entries(port.properties.get("fixed_ips")) if port else []
    own = (entry["subnet"] for entry in addresses if _names_its_subnet(entry))
    return [interface.properties.get("subnet"), *own]


def _served_networks(siblings: Siblings, interface: Sibling) -> list[Value]:
    given = interface.properties.get("subnet") or interface.properties.get("port")
    source = siblings.source_of(given, _SUBNET, _PORT)
    if source:
        return [source.properties.get("network")]
    # A nested template may give both a subnet and its network.
    return [given] if isinstance(given, Unknown) and not given.fresh else []


def _interfaces_for(siblings: Siblings, port: Sibling, entry: Properties) -> list[Sibling]:
    """Those through which one of a port's addresses may be reached."""
    subnet = entry.get("subnet")
    found = siblings.find(_INTERFACE, _served_subnets, subnet)
    if found or (is_text(subnet)):
        return found
    nearby = siblings.find(_INTERFACE, _served_networks, port.properties.get("network"))
    return [other for other in nearby if not (subnet and other.properties.get("subnet"))]


def _floating_ip(siblings: Siblings, address: Sibling) -> Iterator[Sibling]:
    network = address.properties.get("floating_network")
    yield from siblings.find(_ROUTER, _external_network, network)
    if isinstance(network, str):  # Here alone, Heat does not take null for equal to null.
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


def _vpc_gateway(siblings: Siblings, attachment: Sibling) -> Iterable[Sibling]:
    return siblings.find(_ROUTE_TABLE, "VpcId", attachment.properties.get("VpcId"))


RULES: dict[str, Callable[[Siblings, Sibling], Iterable[Sibling]]] = {
    "AWS::EC2::VPCGatewayAttachment": _vpc_gateway,
    "OS::Neutron::ExtraRoute": _extra_route,
    "OS::Neutron::ExtraRouteSet": _route_set,
    "OS::Neutron::FloatingIP": _floating_ip,
    "OS::Neutron::FloatingIPAssociation": _association,
    "OS::Neutron::FloatingIPPortForward": _association,
    "OS::Nova::Server": _server,
    _GATEWAY: _gateway,
    _PORT: _port,
    _ROUTER: _router,
}


def implied_edges(resources: Sequence[Sibling]) -> Iterator[tuple[str, str]]:
    """Yield `(name, name that it needs)` for each edge that the rules find in one template."""
    if any(resource.type in AWAITED for resource in resources):
        siblings = Siblings(resources)
        for resource in resources:
            if rule := RULES.get(resource.type):
                yield from ((resource.name, other.name) for other in rule(siblings, resource))
