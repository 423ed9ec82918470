"""Nova's host aggregates, under names that a fleet can hold."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..placement.names import ZONE_PREFIX
from ..placement.validation import check_aggregates


@dataclass(frozen=True, slots=True)
class Aggregates:
    """The aggregates' `names` and the `zones` by compute host, and the `metadata` by name."""

    names: dict[str, list[str]] = field(default_factory=dict)
    zones: dict[str, str] = field(default_factory=dict)
    metadata: dict[str, Mapping[str, str]] = field(default_factory=dict)


def parse_aggregates(listed: Iterable[Mapping[str, Any]]) -> Aggregates:
    """Index Nova's list of aggregates. One whose name a query could not spell goes by its UUID."""
    found = Aggregates()
    for number, aggregate in enumerate(listed, 1):
        name = aggregate["name"]
        if check_aggregates([name]) or name.startswith(ZONE_PREFIX):
            name = aggregate.get("uuid") or f"aggregate {number}"
        metadata = {key: str(value) for key, value in (aggregate.get("metadata") or {}).items()}
        found.metadata[name] = metadata
        for host in aggregate.get("hosts") or ():
            found.names.setdefault(host, []).append(name)
            if zone := metadata.get("availability_zone"):
                found.zones[host] = zone
    return found
