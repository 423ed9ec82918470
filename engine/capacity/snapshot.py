"""The fetch cache's content at one moment, and the rules for which of it is still valid.

Usage is never inferred from generations, because deleting an allocation does not change them.
"""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ..placement import Allocation
from .coverage import UNKNOWN_CONSUMERS
from .fetch_cache import CacheEntry, FetchFailure, Key
from .sources import Hypervisor

OVERVIEW: Key = ("overview", "")
"""The cache key of the list of all providers, together with the summaries of most of them."""


class Snapshot:
    """A consistent copy of the fetch cache, in which providers are identified by UUID."""

    def __init__(
        self, entries: Mapping[Key, CacheEntry], failures: Mapping[str, FetchFailure]
    ) -> None:
        self.entries, self.failures = entries, failures
        self.overview = entries[OVERVIEW]
        self.providers: Mapping[str, Mapping[str, Any]] = self.overview.value["providers"]
        self.hypervisors: Mapping[str, Hypervisor] = self.value("hosts") or {}
        # The providers that the overview has no summary of. They are fetched one by one.
        self.omitted = self.providers.keys() - self.overview.value["summaries"].keys()

    def value(self, kind: str, id: str = "") -> Any:
        """Return a cached value, or None if it has not been fetched."""
        entry = self.entries.get((kind, id))
        return entry.value if entry else None

    def server_of(self, consumer: str) -> str:
        """Return the id of the server that a migration moves, or else the consumer's own id."""
        known = self.value("server", consumer)
        return (known and known.moves) or consumer

    @cached_property
    def trees(self) -> dict[str, list[str]]:
        """The providers of each tree, by the tree's root."""
        trees: dict[str, list[str]] = {}
        for uuid, provider in self.providers.items():
            trees.setdefault(provider["root_provider_uuid"], []).append(uuid)
        return trees

    @cached_property
    def summaries(self) -> dict[str, Any]:
        """The capacity, usage and traits of each provider for which they have been fetched."""
        singly = {uuid: self.value("usage", uuid) for uuid in self.omitted}
        both = self.overview.value["summaries"] | singly
        return {uuid: both[uuid] for uuid in self.providers if both[uuid]}

    def used(self, uuid: str) -> dict[str, int]:
        """Return how much of each resource class is allocated on a provider, without zeros."""
        resources = self.summaries[uuid]["resources"]
        return {name: item["used"] for name, item in resources.items() if item["used"]}

    def usage_fetched_at(self, uuid: str) -> float:
        return (self.entries["usage", uuid] if uuid in self.omitted else self.overview).at

    def generation_changed(self, kind: str, uuid: str) -> bool:
        """Say whether the provider has been written to since this kind of data was fetched."""
        return bool(self.entries[kind, uuid].version != self.providers[uuid]["generation"])

    def inventories(self, uuid: str) -> Any:
        """Return a provider's inventories, or None if they are not fetched or are out of date."""
        entry = self.entries.get(("inventories", uuid))
        if entry is None or uuid not in self.summaries:
            return None
        now = {name: item["capacity"] for name, item in self.summaries[uuid]["resources"].items()}
        agrees = now == {name: inventory.capacity for name, inventory in entry.value.items()}
        return entry.value if agrees or entry.at >= self.usage_fetched_at(uuid) else None

    def allocations(self, uuid: str) -> Any:
        """Return what each consumer holds on a provider.

        The result is None if that has not been fetched, or no longer adds up to the usage.
        """
        if uuid not in self.summaries:
            return None
        used, entry = self.used(uuid), self.entries.get(("allocations", uuid))
        if entry and entry.at >= self.usage_fetched_at(uuid):
            return entry.value
        if not used:
            return {}
        held: Counter[str] = Counter()
        for amounts in entry.value.values() if entry else ():
            held.update(amounts)
        return entry.value if entry and held == used else None

    def known_allocations(self, uuid: str) -> Allocation:
        """Return what each consumer holds on a provider, or else those that were fetched singly."""
        return self.allocations(uuid) or self._single_consumers.get(uuid, {})

    @cached_property
    def consumers(self) -> set[str]:
        """The consumers that are known to hold something."""
        return {id for uuid in self.providers for id in self.allocations(uuid) or ()}

    @cached_property
    def unlisted_images(self) -> dict[str, str]:
        """The images of listed servers that Glance's list lacks, each with one of its servers.

        The key "" stands for the servers that boot from a volume.
        """
        if self.value("images") is None and "images" not in self.failures:
            return {}
        listed = self.value("images") or {}
        servers = ((id, self.value("server", id)) for id in self.value("servers") or ())
        return {s.image: id for id, s in servers if s and s.guest and s.image not in listed}

    def partial_allocations(self, uuid: str) -> Allocation:
        """Return a provider's usage by consumer, when only some consumers have been fetched.

        The remainder goes to `UNKNOWN_CONSUMERS`. Usage and consumers were fetched at different
        moments, so each consumer's share is capped by the usage that is left.
        """
        left, shares = self.used(uuid), {}
        for consumer, amounts in self._single_consumers.get(uuid, {}).items():
            shares[consumer] = Counter(left) & Counter(amounts)
            left = Counter(left) - shares[consumer]
        return {**shares, UNKNOWN_CONSUMERS: left}

    @cached_property
    def _single_consumers(self) -> dict[str, Allocation]:
        by_provider: dict[str, Allocation] = {}
        for kind, id in sorted(key for key in self.entries if key[0] == "consumer"):
            for uuid, held in self.value(kind, id)["allocations"].items():
                by_provider.setdefault(uuid, {})[id] = held["resources"]
        return by_provider

    def unallocated_servers(self) -> dict[str, bool]:
        """Return the servers that Nova lists on a host but that hold no allocation, by id.

        The value is True if Nova has confirmed the server since the overview was fetched. The
        result is empty until every provider's allocations have been fetched.
        """
        if not (listed := self.value("servers")):
            return {}
        held = [self.allocations(uuid) for uuid in self.providers]
        if None in held:
            return {}
        consumers = set().union(*held)
        entries = {id: self.entries.get(("server", id)) for id in listed if id not in consumers}
        return {id: e.at >= self.overview.at for id, e in entries.items() if e and e.value.settled}
