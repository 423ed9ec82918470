"""The stand-ins for the networks and subnets that `--rehearse` assumes to exist.

Their addresses are from the ranges that are reserved for benchmarks, so that nobody mistakes them
for real ones.
"""

import zlib

from ...clouds import CloudObject
from ...clouds.assumptions import assumed_id

# This ends the name of an assumed network's second subnet.
_IPV6 = ":ipv6"


def assumed_network(name: str) -> CloudObject:
    """Return the fields of an external network with an IPv4 and an IPv6 subnet."""
    subnets = [assumed_id("subnet", name), assumed_id("subnet", name + _IPV6)]
    return {"subnets": subnets, "router:external": True}


def assumed_subnet(name: str) -> CloudObject:
    """Return the fields of a subnet with room for at least 65,000 addresses.

    The name decides where they start, so that ports on different subnets seldom share one.
    """
    number = zlib.crc32(name.encode())
    if name.endswith(_IPV6):
        prefix = f"2001:2:0:{0x8000 | number % 0x8000:x}::"
        version, cidr, gateway = 6, f"{prefix}/64", f"{prefix}1"
        pools = [(f"{prefix}2", f"{prefix}ffff:ffff")]
    else:
        prefix = f"198.18.{1 + number % 255}."
        version, cidr, gateway = 4, "198.18.0.0/16", f"{prefix}1"
        pools = [(f"{prefix}2", "198.18.255.254"), ("198.18.0.2", f"{prefix}0")]
    return {
        "network_id": assumed_id("network", name.removesuffix(_IPV6)),
        "cidr": cidr,
        "ip_version": version,
        "gateway_ip": gateway,
        "allocation_pools": [{"start": start, "end": end} for start, end in pools],
    }
