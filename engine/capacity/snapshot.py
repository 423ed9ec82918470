"""The facts at one moment, and which of them still hold.

Usage is never inferred from generations: a deleted allocation does not move them.
"""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from .fetch_cache import CacheEntry, FetchFailure, Key
from .placement_source import Hypervisor, used_in

OVERVIEW: Key = ("overview", "")


class Snapshot:
    """Providers go by their UUIDs."""

    def __init__(self, known: Mapping[Key, CacheEntry], faults: Mapping[str, FetchFailure]) -> None:
        self.known, self.faults = known, faults
        self.overview = known[OVERVIEW]
        self.listed: Mapping[str, Mapping[str, Any]] = self.overview.value["listed"]
        self.hypervisors: Mapping[str, Hypervisor] = self.value("hosts") or {}

    def value(self, kind: str, id: str = "") -> Any:
        fact = self.known.get((kind, id))
        return fact.value if fact else None

    @cached_property
    def trees(self) -> dict[str, list[str]]:
        trees: dict[str, list[str]] = {}
        for uuid, entry in self.listed.items():
            trees.setdefault(entry["root_provider_uuid"], []).append(uuid)
        return trees

    def is_omitted(self, uuid: str) -> bool:
        return uuid not in self.overview.value["summaries"]

    @cached_property
    def summaries(self) -> dict[str, Any]:
        """Capacity, usage and traits: from the overview, or else as read singly."""
        singly = {uuid: self.value("usage", uuid) for uuid in self.listed if self.is_omitted(uuid)}
        both = self.overview.value["summaries"] | singly
        return {uuid: both[uuid] for uuid in self.listed if both[uuid]}

    def usage_at(self, uuid: str) -> float:
        return (self.known["usage", uuid] if self.is_omitted(uuid) else self.overview).at

    def has_moved(self, kind: str, uuid: str) -> bool:
        """Whether the provider has been written to since this was read."""
        return bool(self.known[kind, uuid].version != self.listed[uuid]["generation"])

    def inventories(self, uuid: str) -> Any:
        """None if they have not been read, or the capacity is now another."""
        fact = self.known.get(("inventories", uuid))
        if fact is None or uuid not in self.summaries:
            return None
        now = {name: item["capacity"] for name, item in self.summaries[uuid]["resources"].items()}
        agrees = now == {name: inventory.capacity for name, inventory in fact.value.items()}
        return fact.value if agrees or fact.at >= self.usage_at(uuid) else None

    def without_allocation(self) -> dict[str, bool]:
        """The listed servers that hold nothing, and whether Nova has since confirmed each."""
        held = [self.holdings(uuid) for uuid in self.listed]
        holding = {id for on_one in held for id in on_one or ()}
        facts = {
            id: self.known.get(("server", id))
            for id in (self.value("servers") or () if None not in held else ())
            if id not in holding
        }
        return {id: f.at >= self.overview.at for id, f in facts.items() if f and f.value.settled}

    def holdings(self, uuid: str) -> Any:
        """By consumer. None if they have not been read, or no longer add up to the usage."""
        if uuid not in self.summaries:
            return None
        used, fact = used_in(self.summaries[uuid]), self.known.get(("holdings", uuid))
        if fact and fact.at >= self.usage_at(uuid):
            return fact.value
        if not used:
            return {}
        held: Counter[str] = Counter()
        for amounts in fact.value.values() if fact else ():
            held.update(amounts)
        return fact.value if fact and held == used else None
