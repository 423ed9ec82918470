"""A cloud's Placement as a fleet, in a few calls.

Reading each provider would take thousands of calls on a large cloud. One query for candidates
gives the capacity, usage and traits of every tree that has any memory left, and Nova's list of
hypervisors gives what that leaves out: the most that one server can have, and who is down.
"""

from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from ..clouds.openstack.api import Api, path_segment
from ..model.errors import CloudError
from ..model.plan import Allocation
from ..placement import Fleet, Inventory, Provider
from ..placement.providers import (
    DISABLED_TRAIT,
    DISK,
    MAX_AMOUNT,
    MEMORY,
    SHARING_TRAIT,
    VCPU,
    ZONE_PREFIX,
)
from .coverage import UNKNOWN_CONSUMERS

_AT_ONCE = 8
_MOST_READ_SINGLY = 200
_TOTALS = {VCPU: "vcpus", MEMORY: "memory_mb", DISK: "local_gb"}
_INVENTORY_FIELDS = Inventory.__dataclass_fields__.keys()


@dataclass(frozen=True, slots=True)
class Hypervisor:
    service_host: str
    zone: str | None
    is_open: bool
    totals: Mapping[str, int]


class PlacementSource:
    def __init__(self, api: Api, nova: Api) -> None:
        self._api, self._nova = api, nova
        self._names: dict[str, str] = {}

    def providers(self, **query: str) -> dict[str, dict[str, Any]]:
        """By UUID, as are the other answers."""
        listed = self._api.get("/resource_providers", **query)["resource_providers"]
        self._names |= {provider["uuid"]: provider["name"] for provider in listed}
        return {provider["uuid"]: provider for provider in listed}

    def summaries(self) -> dict[str, Any]:
        """It omits hosts with no memory left, bare-metal nodes, and shared storage."""
        answer = self._api.get("/allocation_candidates", resources=f"{MEMORY}:1")
        return dict(answer["provider_summaries"])

    def part(self, uuid: str, name: str) -> Any:
        """Its inventories, usages, traits, aggregates or allocations. It may just have gone."""
        body = self._api.request_or_none("GET", f"/resource_providers/{path_segment(uuid)}/{name}")
        return (body and body[name]) or {}

    def inventories(self, uuid: str) -> dict[str, Inventory]:
        return {
            name: Inventory(**{key: whole[key] for key in _INVENTORY_FIELDS})
            for name, whole in self.part(uuid, "inventories").items()
        }

    def summary(self, uuid: str) -> tuple[dict[str, Any], dict[str, Inventory]]:
        """In the form of a candidates query's, and the whole inventories."""
        inventories = self.inventories(uuid)
        used = self.part(uuid, "usages") if inventories else {}
        resources = {
            name: {"capacity": inventory.capacity, "used": used.get(name, 0)}
            for name, inventory in inventories.items()
        }
        return {"resources": resources, "traits": self.part(uuid, "traits")}, inventories

    def consumer(self, id: str) -> dict[str, Any]:
        return dict(self._api.get(f"/allocations/{path_segment(id)}"))

    def allocation(self, consumer: str) -> Allocation:
        held = self.consumer(consumer)["allocations"]
        for uuid in held.keys() - self._names.keys():
            self.providers(uuid=uuid)
        return {self._names.get(uuid, uuid): entry["resources"] for uuid, entry in held.items()}

    def candidates(self, query: Mapping[str, Any]) -> list[Allocation]:
        """By the providers' UUIDs."""
        return [
            {uuid: held["resources"] for uuid, held in request["allocations"].items()}
            for request in self._api.call("GET", "/allocation_candidates", query=query)[
                "allocation_requests"
            ]
        ]

    def hypervisors(self) -> dict[str, Hypervisor]:
        listed = list(self._nova.paginate("/os-hypervisors/detail", "hypervisors"))
        zones = {
            host: zone["zoneName"]
            for zone in self._nova.get("/os-availability-zone/detail")["availabilityZoneInfo"]
            for host, services in (zone["hosts"] or {}).items()
            if "nova-compute" in services
        }
        return {
            found["id"]: Hypervisor(
                found["service"]["host"],
                zones.get(found["service"]["host"]),
                (found["status"], found["state"]) == ("enabled", "up"),
                {name: found[key] for name, key in _TOTALS.items() if found.get(key)},
            )
            for found in listed
        }

    def shared_through(self, sharers: Iterable[str]) -> dict[str, list[str]]:
        """By provider: those of its aggregates that these sharing providers are in."""
        found: dict[str, list[str]] = {}
        for aggregate in {name for uuid in sharers for name in self.part(uuid, "aggregates")}:
            for member in self.providers(member_of=aggregate):
                found.setdefault(member, []).append(aggregate)
        return found

    def fleet(self, consumers: Collection[str] = ()) -> Fleet:
        """What these consumers hold is told apart from the rest. Trees have no cells."""
        listed, summaries = self.providers(), self.summaries()
        missing = [uuid for uuid in listed if uuid not in summaries]
        if len(missing) > _MOST_READ_SINGLY:
            raise CloudError(f"{len(missing)} providers would have to be read one by one")
        asked = list(consumers)[:_MOST_READ_SINGLY]
        whole = {}
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            for uuid, read in zip(missing, threads.map(self.summary, missing), strict=True):
                summaries[uuid], whole[uuid] = read
            held = dict(zip(asked, threads.map(self.allocation, asked), strict=True))
        hypervisors, shared = self.hypervisors(), self.shared_through(sharers_in(summaries))
        providers = [
            provider_of(
                uuid,
                listed,
                summaries[uuid],
                whole.get(uuid),
                hypervisors.get(uuid),
                shared.get(uuid, ()),
            )
            for uuid in listed
        ]
        used = {entry["name"]: used_in(summaries[uuid]) for uuid, entry in listed.items()}
        return Fleet(providers, _shares(used, held))


def sharers_in(summaries: Mapping[str, Any]) -> list[str]:
    return [uuid for uuid, summary in summaries.items() if SHARING_TRAIT in summary["traits"]]


def used_in(summary: Mapping[str, Any]) -> dict[str, int]:
    return {name: item["used"] for name, item in summary["resources"].items() if item["used"]}


def provider_of(
    uuid: str,
    listed: Mapping[str, Mapping[str, Any]],
    summary: Mapping[str, Any],
    inventories: Mapping[str, Inventory] | None,
    hypervisor: Hypervisor | None,
    aggregates: Iterable[str],
) -> Provider:
    """Without `inventories`, each capacity stands for a total."""
    if inventories is None:
        # However far a host is overcommitted, one server gets no more than it really has.
        most = hypervisor.totals if hypervisor else {}
        inventories = {
            name: Inventory(item["capacity"], max_unit=most.get(name, MAX_AMOUNT))
            for name, item in summary["resources"].items()
        }
    entry, traits, groups = listed[uuid], set(summary["traits"]), set(aggregates)
    if hypervisor and not hypervisor.is_open:
        traits.add(DISABLED_TRAIT)
    if hypervisor and hypervisor.zone:
        groups.add(ZONE_PREFIX + hypervisor.zone)
    parent = entry["parent_provider_uuid"]
    return Provider(
        entry["name"],
        parent and listed[parent]["name"],
        listed[entry["root_provider_uuid"]]["name"],
        frozenset(traits),
        frozenset(groups),
        inventories,
        entry["generation"],
    )


def _shares(used: Allocation, held: Mapping[str, Allocation]) -> dict[str, Allocation]:
    """The two were read at different moments, so a holder is kept to what was in use."""
    left = {provider: dict(amounts) for provider, amounts in used.items()}
    shares: dict[str, Allocation] = {}
    for consumer, allocation in held.items():
        for provider, amounts in allocation.items():
            for name, amount in amounts.items():
                if share := min(amount, left.get(provider, {}).get(name, 0)):
                    left[provider][name] -= share
                    shares.setdefault(consumer, {}).setdefault(provider, {})[name] = share
    rest = {p: {name: n for name, n in amounts.items() if n} for p, amounts in left.items()}
    return shares | {
        UNKNOWN_CONSUMERS: {provider: amounts for provider, amounts in rest.items() if amounts}
    }
