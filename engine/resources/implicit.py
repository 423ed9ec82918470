"""Edges that a template leaves out but a cloud needs, as from a port to its subnets."""

from collections.abc import Callable, Iterator, Mapping

from ..model.values import Unknown, Value
from .contract import Properties
from .neutron import entries

# For each sibling of a type: its name, its properties with references still symbolic.
Siblings = Callable[[str], Mapping[str, Properties]]
Rule = Callable[[Properties, Siblings], Iterator[str]]

_SUBNET = "OS::Neutron::Subnet"


def _same(one: Value, other: Value) -> bool:
    return one is not None and one == other


def _subnets_on(network: Value, siblings: Siblings) -> Iterator[str]:
    return (
        name for name, subnet in siblings(_SUBNET).items() if _same(subnet.get("network"), network)
    )


def _server(server: Properties, siblings: Siblings) -> Iterator[str]:
    networks = server.get("networks")
    if isinstance(networks, Unknown):
        yield from siblings(_SUBNET)
    for entry in entries(networks):
        yield from _subnets_on(entry.get("network"), siblings)


def _port(port: Properties, siblings: Siblings) -> Iterator[str]:
    return _subnets_on(port.get("network"), siblings)


RULES: dict[str, Rule] = {"OS::Nova::Server": _server, "OS::Neutron::Port": _port}
# The types that a rule may wait for. Without one of them, no rule need be asked.
AWAITED = frozenset({_SUBNET})
