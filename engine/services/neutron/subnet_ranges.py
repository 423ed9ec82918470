"""Computes and checks a subnet's ranges as Neutron does, for the preview and the simulator."""

from collections.abc import Iterable
from ipaddress import (
    IPv4Address,
    IPv4Network,
    IPv6Address,
    IPv6Network,
    collapse_addresses,
    ip_address,
    ip_network,
    summarize_address_range,
)
from itertools import pairwise
from typing import Any, TypeAlias

from ...clouds import CloudObject
from ...model.errors import CloudError

Block: TypeAlias = IPv4Network | IPv6Network


def parse_address(text: str) -> IPv4Address | IPv6Address:
    try:
        return ip_address(text)
    except ValueError:
        raise CloudError(f"'{text}' is not an IP address") from None


def _usable_range(cidr: str) -> tuple[int, int]:
    """Return the first and the last address that a port may have, as numbers."""
    network = ip_network(cidr)
    first, last = int(network.network_address), int(network.broadcast_address)
    if network.num_addresses <= 2:
        return first, last
    return first + 1, last - (network.version == 4)


def _format_address(cidr: str, number: int) -> str:
    return str(type(ip_network(cidr).network_address)(number))


def contains(subnet: CloudObject, text: str) -> bool:
    """Say whether a port on the subnet may have this address."""
    first, last = _usable_range(subnet["cidr"])
    address = parse_address(text)
    return address.version == subnet["ip_version"] and first <= int(address) <= last


def _pool_ranges(subnet: CloudObject) -> list[range]:
    return [
        range(int(parse_address(pool["start"])), int(parse_address(pool["end"])) + 1)
        for pool in subnet["allocation_pools"]
    ]


def pool_size(subnet: CloudObject) -> int:
    """Count the addresses of a subnet's allocation pools."""
    return sum(span.stop - span.start for span in _pool_ranges(subnet))


def count_in_pools(subnet: CloudObject, addresses: Iterable[str]) -> int:
    """Count those of the addresses that are within a subnet's allocation pools."""
    spans, numbers = _pool_ranges(subnet), map(int, map(parse_address, addresses))
    return sum(any(number in span for span in spans) for number in numbers)


def default_pools(cidr: str, gateway: str | None) -> list[dict[str, str]]:
    """Return the allocation pools that cover a range, except for its gateway."""
    first, last = _usable_range(cidr)
    spans = [(first, last)]
    if gateway and first <= (taken := int(parse_address(gateway))) <= last:
        spans = [(first, taken - 1), (taken + 1, last)]
    return [
        {"start": _format_address(cidr, a), "end": _format_address(cidr, b)}
        for a, b in spans
        if a <= b
    ]


def check_pools(subnet: CloudObject) -> None:
    """Raise `CloudError` unless a subnet's pools and gateway fit its range and each other."""
    gateway = subnet["gateway_ip"] and parse_address(subnet["gateway_ip"])
    if gateway and gateway.version != subnet["ip_version"]:
        raise CloudError(f"the gateway {gateway} is not an IPv{subnet['ip_version']} address")
    spans = []
    for pool in subnet["allocation_pools"]:
        named = f"the pool {pool['start']} to {pool['end']}"
        if not (contains(subnet, pool["start"]) and contains(subnet, pool["end"])):
            raise CloudError(f"{named} is not within {subnet['cidr']}")
        start, end = int(parse_address(pool["start"])), int(parse_address(pool["end"]))
        if start > end:
            raise CloudError(f"{named} ends before it starts")
        if gateway and start <= int(gateway) <= end:
            raise CloudError(f"{named} holds the gateway {gateway}")
        spans.append((start, end))
    if any(earlier[1] >= later[0] for earlier, later in pairwise(sorted(spans))):
        raise CloudError("two allocation pools overlap")


def complete_subnet(subnet: CloudObject) -> None:
    """Fill in a new subnet's gateway and pools, in place. Raise `CloudError` if it is invalid."""
    try:
        block = ip_network(subnet.get("cidr") or "", strict=False)
    except ValueError:
        raise CloudError(f"'{subnet.get('cidr')}' is not a CIDR") from None
    if block.version != subnet["ip_version"]:
        raise CloudError(f"{block} is not an IPv{subnet['ip_version']} range")
    cidr = subnet["cidr"] = str(block)
    subnet.setdefault("gateway_ip", _format_address(cidr, _usable_range(cidr)[0]))
    if not subnet.get("allocation_pools"):
        subnet["allocation_pools"] = default_pools(cidr, subnet["gateway_ip"])
    check_pools(subnet)


def merged_ranges(prefixes: Iterable[object]) -> list[Block]:
    """Return the fewest blocks that cover a pool's prefixes, in order.

    Raise `CloudError` unless there are some, and all are CIDRs of one IP version.
    """
    try:
        blocks: list[Any] = [ip_network(str(prefix), strict=False) for prefix in prefixes]
    except ValueError:
        raise CloudError("each prefix must be a CIDR") from None
    if len({block.version for block in blocks}) != 1:
        raise CloudError("a pool needs at least one prefix, and all of one IP version")
    return list(collapse_addresses(blocks))


def free_blocks(blocks: Iterable[Block], taken: Iterable[Block]) -> list[Block]:
    """Return the largest blocks, in order, that are within `blocks` and outside all of `taken`."""
    spans = sorted((each.version, int(each[0]), int(each[-1])) for each in taken)
    free: list[Block] = []
    for block in blocks:
        start, end, address = int(block[0]), int(block[-1]), type(block[0])
        for version, first, last in [*spans, (block.version, end + 1, end + 1)]:
            if version == block.version and last >= start and start <= end:
                if first > start:
                    free += summarize_address_range(address(start), address(min(first - 1, end)))
                start = last + 1
    return free
