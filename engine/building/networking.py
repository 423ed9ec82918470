"""Follows ports, subnets and routers through a template, and finds free address ranges."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network

from ..editing.changes import value_at
from ..model.values import Value
from ..resources.placeholders import PLACEHOLDER
from .candidates import Need
from .wirer import Wirer

SUBNET, INTERFACE = "OS::Neutron::Subnet", "OS::Neutron::RouterInterface"
_RANGE = re.compile(r"(?<![\w.:])[0-9a-fA-F][0-9a-fA-F.:]{2,44}/\d{1,3}")
_PRIVATE = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")


def _ranges_in(texts: Iterable[str]) -> Iterator[IPv4Network | IPv6Network]:
    for found in (found for text in texts for found in _RANGE.findall(text)):
        with suppress(ValueError):
            yield ip_network(found, strict=False)


def _used_ranges(wirer: Wirer) -> set[IPv4Network | IPv6Network]:
    """Return the ranges in the template and the cloud, but for a rule's, as wide as a /8."""
    in_cloud = (entry.cidr for entry in wirer.cloud.entries.get("subnet", ()))
    found = _ranges_in([wirer.view.text, repr(wirer.resources), *in_cloud])
    return {one for one in found if one.prefixlen > 8}


def is_in_use(wirer: Wirer, cidr: str) -> bool:
    used = _used_ranges(wirer)
    return any(a.version == b.version and a.overlaps(b) for a in _ranges_in([cidr]) for b in used)


def free_range(wirer: Wirer, length: int = 24, within: Value = None, version: int = 4) -> str:
    """Return a private range, or one `within` another, that overlaps none that is in use."""
    spaces = [*_ranges_in([within])] if isinstance(within, str) else []
    used = _used_ranges(wirer) - {*spaces}
    for space in spaces or map(ip_network, _PRIVATE if version == 4 else ["fd00::/48"]):
        spans = sorted(
            (int(one.network_address), int(one.broadcast_address))
            for one in used
            if one.version == space.version
        )
        prefix = max(length, space.prefixlen)
        size, start = 1 << (space.max_prefixlen - prefix), int(space.network_address)
        for low, high in spans:
            if low < start + size and start <= high:
                start = (high // size + 1) * size
        if start <= int(space.broadcast_address):
            return str(type(space)((start, prefix)))
    return PLACEHOLDER


def _first(properties: Value, *names: str) -> Value:
    """Return the first of these keys that is set. Heat has an old name for many properties."""
    return next((found for name in names if (found := value_at(properties, [name]))), None)


def subnets_of(wirer: Wirer, network: Value) -> list[Value]:
    """List references to the template's subnets of a network, the nearest first."""
    return [
        wirer.reference(name)
        for name in wirer.of_type(SUBNET)
        if network and _first(wirer.properties_of(name), "network", "network_id") == network
    ]


def with_subnet(wirer: Wirer, network: Value, asker: str) -> Value:
    """Return a subnet of one of the template's networks. If it has none, one is offered."""
    if found := subnets_of(wirer, network):
        return found[0]
    if wirer.facts_of(name := wirer.resource_in(network)).makes != "network":
        return None
    prompt = f"{asker} needs a subnet on {name}"
    added = wirer.add_needed(f"{name}:subnet", prompt, SUBNET, network=network)
    return added and wirer.reference(added)


def place_of(wirer: Wirer, name: str | None) -> tuple[Value, Value]:
    """Return the network and the subnet of a port, a server or a load balancer, where known."""
    given = wirer.properties_of(name)
    entry = value_at(given, ["networks", 0]) or given
    port = wirer.resource_in(_first(entry, "port"))
    if entry is not given and wirer.facts_of(port).makes == "port":
        entry = wirer.properties_of(port)
    network = _first(entry, "network", "network_id", "uuid")
    subnet = _first(entry, "subnet", "vip_subnet")
    subnet = subnet or _first(value_at(entry, ["fixed_ips", 0]), "subnet", "subnet_id")
    around = wirer.properties_of(wirer.resource_in(subnet))
    network = network or _first(around, "network", "network_id")
    return network, subnet or next(iter(subnets_of(wirer, network)), None)


def server_port(wirer: Wirer, name: str) -> Value:
    """Return the id of a server's first port, or None if the template cannot name it."""
    if port := value_at(wirer.properties_of(name), ["networks", 0, "port"]):
        return port
    network, subnet = place_of(wirer, name)
    if not network and (entry := wirer.cloud_entry("subnet", subnet)):
        network = entry.network
    has_paths = wirer.view.dialect.is_at_least("2014-10-16")
    return wirer.reference(name, "addresses", network, 0, "port") if network and has_paths else None


def route_outside(wirer: Wirer, name: str | None, asker: str) -> list[str]:
    """Return the router interface through which a floating IP reaches the resource `name`.

    If neither the template nor the cloud has one, one is offered. The list may be empty.
    """
    network, subnet = place_of(wirer, name)
    subnet = subnet or with_subnet(wirer, network, asker)
    if not subnet and (known := wirer.cloud_entry("network", network)):
        inside = [e for e in wirer.cloud.entries.get("subnet", ()) if e.network == known.name]
        if inside and "routed" not in known.traits:
            subnet = wirer.cloud_parameter(Need(("subnet",)), inside[0].name, asker)
    return route_subnet(wirer, subnet, asker)


def route_subnet(wirer: Wirer, subnet: Value, asker: str) -> list[str]:
    """Do what `route_outside` does, but for a subnet."""
    for interface in wirer.of_type(INTERFACE) if subnet else ():
        given = wirer.properties_of(interface)
        if _first(given, "subnet", "subnet_id") == subnet:
            router = wirer.resource_in(_first(given, "router", "router_id"))
            if router and not has_gateway(wirer, router):
                wirer.notes.append(f"{asker} needs {router} to have an external_gateway_info.")
            return [interface]
    entry = wirer.cloud_entry("subnet", subnet) if subnet else None
    if not (wirer.resource_in(subnet) or (entry and "routed" not in entry.traits)):
        return []
    prompt = f"{asker} needs a router between its subnet and the external network"
    added = wirer.add_needed(f"{asker}:route", prompt, INTERFACE, subnet=subnet)
    return [added] if added else []


def has_gateway(wirer: Wirer, router: str) -> bool:
    """Say whether a router has a gateway, by its own property or by a resource for that."""
    gateways = (wirer.properties_of(name) for name in wirer.of_type("OS::Neutron::RouterGateway"))
    return bool(wirer.properties_of(router).get("external_gateway_info")) or any(
        wirer.resource_in(given.get("router_id")) == router for given in gateways
    )
