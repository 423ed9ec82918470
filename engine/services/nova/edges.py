"""Implicit edges: the subnets that a server waits for, though its template does not say so."""

from collections.abc import Iterator

from ...model.values import Unknown
from ...resources.implicit_edges import EdgeRule, Sibling, Siblings
from ...resources.property_values import map_entries
from ..neutron.edges import NETWORKS, SUBNET, names_its_subnet, subnets_of_required, subnets_on


def _subnets_needed_by_server(siblings: Siblings, server: Sibling) -> Iterator[Sibling]:
    """Yield the stack's subnets on each network that a server joins without naming a subnet."""
    networks = server.properties.get("networks")
    listed = networks if isinstance(networks, list) else [networks]
    if any(isinstance(entry, Unknown) for entry in listed):
        yield from subnets_of_required(siblings, server)
    for entry in map_entries(networks):
        if not entry.get("port") and not names_its_subnet(entry):
            yield from subnets_on(siblings, entry.get("network"))
            if isinstance(name := entry.get("network"), str):
                for made in (net for kind in NETWORKS for net in siblings.find(kind, "name", name)):
                    yield from siblings.find(SUBNET, "network", Unknown(made.path))


EDGES = {"OS::Nova::Server": EdgeRule(_subnets_needed_by_server, [SUBNET])}
