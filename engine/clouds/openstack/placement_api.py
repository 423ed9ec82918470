"""Calls to the Placement API. They only read, and they identify providers by UUID."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...placement.names import MEMORY
from ...placement.providers import Allocation, Inventory
from .api import Api, path_segment


class PlacementApi:
    """A client for one cloud's Placement. Every call blocks, and may raise `CloudError`."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._names: dict[str, str] = {}

    def providers(self, **query: str) -> dict[str, dict[str, Any]]:
        """Return the resource providers that match `query`, by UUID."""
        listed = self._api.get("/resource_providers", **query)["resource_providers"]
        self._names |= {provider["uuid"]: provider["name"] for provider in listed}
        return {provider["uuid"]: provider for provider in listed}

    def summaries(self) -> dict[str, Any]:
        """Return the capacity, usage and traits of most providers, in a single call.

        The call asks for allocation candidates with 1 MiB of memory, so it omits hosts with no
        memory left, bare-metal nodes and shared storage.
        """
        answer = self._api.get("/allocation_candidates", resources=f"{MEMORY}:1")
        # Most hosts have the same long list of traits, so each set is kept only once.
        sets: dict[frozenset[str], frozenset[str]] = {}
        for summary in answer["provider_summaries"].values():
            traits = frozenset(summary["traits"])
            summary["traits"] = sets.setdefault(traits, traits)
        return dict(answer["provider_summaries"])

    def part(self, uuid: str, name: str) -> Any:
        """Return a provider's `inventories`, `usages`, `traits`, `aggregates` or `allocations`.

        The result is empty if the provider has just been deleted.
        """
        body = self._api.request_or_none("GET", f"/resource_providers/{path_segment(uuid)}/{name}")
        return (body and body[name]) or {}

    def inventories(self, uuid: str) -> dict[str, Inventory]:
        """Return a provider's inventories, by resource class."""
        return {
            name: Inventory(**{key: raw[key] for key in Inventory.__dataclass_fields__})
            for name, raw in self.part(uuid, "inventories").items()
        }

    def consumer(self, id: str) -> dict[str, Any]:
        """Return Placement's record of a consumer, which has its type and its allocations."""
        return dict(self._api.get(f"/allocations/{path_segment(id)}"))

    def allocation(self, consumer: str) -> Allocation:
        """Return what a consumer holds, by the providers' names instead of their UUIDs."""
        held = self.consumer(consumer)["allocations"]
        for uuid in held.keys() - self._names.keys():
            self.providers(uuid=uuid)
        return {self._names.get(uuid, uuid): entry["resources"] for uuid, entry in held.items()}

    def candidates(self, query: Mapping[str, Any]) -> list[Allocation]:
        """Return Placement's own allocation candidates for a query."""
        answer = self._api.call("GET", "/allocation_candidates", query=query)
        return [
            {uuid: held["resources"] for uuid, held in request["allocations"].items()}
            for request in answer["allocation_requests"]
        ]

    def shared_aggregates(self, sharing_providers: Iterable[str]) -> dict[str, list[str]]:
        """Map each provider to the aggregates that it has in common with a sharing provider."""
        found: dict[str, list[str]] = {}
        for aggregate in {a for uuid in sharing_providers for a in self.part(uuid, "aggregates")}:
            for member in self.providers(member_of=aggregate):
                found.setdefault(member, []).append(aggregate)
        return found
