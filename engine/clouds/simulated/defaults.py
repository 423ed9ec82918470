"""The built-in cloud, section by section, in the form of a cloud file."""

from typing import Any

_PINNED = {"hw:cpu_policy": "dedicated"}


def _host(name: str) -> dict[str, Any]:
    cell = {"VCPU": {"total": 16, "allocation_ratio": 4.0}, "PCPU": 16, "MEMORY_MB": 128 * 1024}
    return {
        "name": name,
        "inventories": {"DISK_GB": 4000},
        "children": [
            {"name": f"{name}-cell{n}", "traits": ["HW_NUMA_ROOT"], "inventories": cell}
            for n in range(2)
        ],
    }


FLEET: dict[str, Any] = {"providers": [_host(f"cn-{n}") for n in range(1, 5)]}

SECTIONS: dict[str, Any] = {
    "flavors": {
        "m1.tiny": {"vcpus": 1, "ram": 512, "disk": 1},
        "m1.small": {"vcpus": 1, "ram": 2048, "disk": 20},
        "m1.medium": {"vcpus": 2, "ram": 4096, "disk": 40},
        "m1.large": {"vcpus": 4, "ram": 8192, "disk": 80},
        "m1.xlarge": {"vcpus": 8, "ram": 16384, "disk": 160},
        "c2.pinned": {"vcpus": 2, "ram": 4096, "disk": 20, "extra_specs": _PINNED},
        "c4.pinned": {"vcpus": 4, "ram": 8192, "disk": 40, "extra_specs": _PINNED},
        "c8.pinned": {"vcpus": 8, "ram": 16384, "disk": 80, "extra_specs": _PINNED},
        "c16.pinned-2cell": {
            "vcpus": 16,
            "ram": 32768,
            "disk": 80,
            "extra_specs": _PINNED | {"hw:numa_nodes": "2"},
        },
    },
    "images": {"cirros": {}},
    "keypairs": {"default": {}},
    "security_groups": {"default": {}},
    "volume_types": {"__DEFAULT__": {}},
    "projects": {"local": {"id": "local"}},
    "roles": {"admin": {}, "member": {}, "reader": {}},
    "networks": {
        "public": {"external": True, "subnets": {"public-subnet": {"cidr": "203.0.113.0/24"}}},
        "private": {"subnets": {"private-subnet": {"cidr": "10.0.0.0/24"}}},
    },
}
