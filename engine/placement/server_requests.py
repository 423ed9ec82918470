"""From a server's description to a request for a host. The preview and the local cloud share it."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..model.plan import Allocation
from . import Flavor, Fleet, Guest


def parse_flavor(item: Mapping[str, Any]) -> Flavor:
    return Flavor(
        item["name"],
        item["vcpus"],
        item["ram"],
        item["disk"],
        item.get("extra_specs") or {},
        item.get("ephemeral") or 0,
        item.get("swap") or 0,
    )


def flavor_shortfall(flavor: Mapping[str, Any], image: Mapping[str, Any]) -> str | None:
    """What the image needs and the flavor lacks. A flavor without a disk takes the image's size."""
    for has, unit in (("ram", "MiB of memory"), ("disk", "GB of disk")):
        if flavor.get(has) and (needs := image.get(f"min_{has}") or 0) > flavor[has]:
            return f"needs {needs} {unit}, and the flavor has {flavor[has]}"
    return None


def build_guest(flavor: Flavor, zone: str | None, mappings: Iterable[Mapping[str, Any]]) -> Guest:
    """`zone` may also name a host, as `zone:host`."""
    zone, _, host = (zone or "").partition(":")
    only = frozenset([host.strip(":").partition(":")[0]]) if host else None
    on_volume = any(
        m.get("boot_index") == 0 and m["destination_type"] == "volume" for m in mappings
    )
    return Guest(flavor, zone or None, on_volume, only)


def full_hosts(hosts: Iterable[str], rules: Mapping[str, Any] | None) -> list[str]:
    """Of the hosts of a group's members, those that its `max_server_per_host` rule counts."""
    listed = list(hosts)
    most = int((rules or {}).get("max_server_per_host") or 1)
    return listed if most == 1 else [host for host in set(listed) if listed.count(host) >= most]


# Scheduler hints that name other servers, and the group policy that each amounts to.
NEIGHBOUR_HINTS = {"same_host": "affinity", "different_host": "anti-affinity"}


def hinted_servers(hints: Mapping[str, Any], name: str) -> list[Any]:
    value = hints.get(name) or []
    return value if isinstance(value, list) else [value]


def describe_host_and_cells(host: str | None, cells: Iterable[int]) -> str:
    numbers = [str(cell) for cell in cells]
    if not host or not numbers:
        return host or ""
    return f"{host} cell{'s' if len(numbers) > 1 else ''} {'+'.join(numbers)}"


def has_room(fleet: Fleet, allocation: Allocation, freed: Allocation | None = None) -> bool:
    """Whether the allocation fits beside all others but `freed`."""
    return all(
        provider in fleet.providers
        and name in fleet.providers[provider].inventories
        and amount <= fleet.free(provider, name) + (freed or {}).get(provider, {}).get(name, 0)
        for provider, amounts in allocation.items()
        for name, amount in amounts.items()
    )
