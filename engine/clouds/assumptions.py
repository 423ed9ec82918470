"""Objects that a rehearsal takes to exist. Their ids say what they are, so none is stored."""

import zlib

from .contract import ASSUMED, CloudObject

_PREFIX = "assumed:"


def assumed_id(kind: str, name: str) -> str:
    prefix = f"{_PREFIX}{kind}:"
    return name if name.startswith(prefix) else prefix + name


def assumed_object(kind: str, id: str) -> CloudObject | None:
    name = id.removeprefix(f"{_PREFIX}{kind}:")
    if name == id:
        return None
    item: CloudObject = {"id": id, "kind": kind, "name": name, "status": "ACTIVE", ASSUMED: True}
    if kind == "network":
        item |= {"subnets": [assumed_id("subnet", name)], "router:external": True}
    elif kind == "subnet":
        # From the range that is set aside for benchmarks, so that it is taken for nothing real.
        prefix = f"198.18.{zlib.crc32(name.encode()) % 16 * 16}"
        last = f"198.18.{zlib.crc32(name.encode()) % 16 * 16 + 15}.254"
        item |= {
            "network_id": assumed_id("network", name),
            "cidr": f"{prefix}.0/20",
            "ip_version": 4,
            "gateway_ip": f"{prefix}.1",
            "allocation_pools": [{"start": f"{prefix}.2", "end": last}],
        }
    elif kind == "port":
        network = assumed_id("network", name)
        item |= {"network_id": network, "fixed_ips": [], "device_id": "", "mac_address": None}
    elif kind == "volume":
        item |= {"status": "available", "attachments": [], "size": 1, "bootable": "true"}
    elif kind == "router":
        item |= {"external_gateway_info": None, "routes": []}
    elif kind == "floatingip":
        item |= {"port_id": None, "floating_ip_address": "198.18.0.1"}
    return item
