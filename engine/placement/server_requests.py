"""Helpers that turn a server's properties into a `Guest`, for the preview and the local cloud."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..model.fit import Allocation
from ..model.plurals import plural
from . import Flavor, Fleet, Guest


def parse_flavor(item: Mapping[str, Any]) -> Flavor:
    """Build a `Flavor` from a flavor as the cloud returns it."""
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
    """Say what an image needs and a flavor lacks, or return None if the flavor is large enough.

    A flavor with a disk of 0 is never too small on disk, since its disk is sized to the image.
    """
    for has, unit in (("ram", "MiB of memory"), ("disk", "GB of disk")):
        if flavor.get(has) and (needs := image.get(f"min_{has}") or 0) > flavor[has]:
            return f"needs {needs} {unit}, and the flavor has {flavor[has]}"
    return None


def build_guest(flavor: Flavor, zone: str | None, mappings: Iterable[Mapping[str, Any]]) -> Guest:
    """Build a `Guest` from a server's flavor, zone and block device mappings.

    `zone` may also name a host, as `zone:host`.
    """
    zone, _, host = (zone or "").partition(":")
    only = frozenset([host.strip(":").partition(":")[0]]) if host else None
    on_volume = any(
        m.get("boot_index") == 0 and m["destination_type"] == "volume" for m in mappings
    )
    return Guest(flavor, zone or None, on_volume, only)


# Scheduler hints that name other servers, and the group policy that each amounts to.
NEIGHBOUR_HINTS = {"same_host": "affinity", "different_host": "anti-affinity"}
_HINT_FILTERS = {"same_host": "SameHostFilter", "different_host": "DifferentHostFilter"}


def heeded_hints(fleet: Fleet) -> dict[str, str]:
    """Return the `NEIGHBOUR_HINTS`, without those whose filter is known to be off."""
    filters = fleet.config.filters
    return {
        name: policy
        for name, policy in NEIGHBOUR_HINTS.items()
        if filters is None or _HINT_FILTERS[name] in filters
    }


def max_per_host(group: Mapping[str, Any]) -> int:
    """Return how many servers of an anti-affinity group may share a host."""
    return int((group.get("rules") or {}).get("max_server_per_host") or 1)


def hinted_servers(hints: Mapping[str, Any], name: str) -> list[Any]:
    """Return the servers that a scheduler hint names, whether it has one or a list."""
    value = hints.get(name) or []
    return value if isinstance(value, list) else [value]


def describe_host_and_cells(host: str | None, cells: Iterable[int]) -> str:
    """Format where a server is, such as `cn-1 cells 0+1`."""
    numbers = [str(cell) for cell in cells]
    if not host or not numbers:
        return host or ""
    return f"{host} {plural('cell', len(numbers))} {'+'.join(numbers)}"


def has_room(fleet: Fleet, allocation: Allocation, freed: Allocation | None = None) -> bool:
    """Say whether an allocation would fit in the fleet once the allocation `freed` is released."""
    return all(
        provider in fleet.providers
        and name in fleet.providers[provider].inventories
        and amount <= fleet.free(provider, name) + (freed or {}).get(provider, {}).get(name, 0)
        for provider, amounts in allocation.items()
        for name, amount in amounts.items()
    )
