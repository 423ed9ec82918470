"""A cloud's Placement as a fleet, in a few calls.

Reading each provider would take thousands of calls on a large cloud. One query for candidates
gives the capacity, usage and traits of every tree that has any memory left, and Nova's list of
hypervisors gives what that leaves out: the most that one server can have, and who is down.
"""

from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from ...model.errors import CloudError
from ...model.plan import Amounts
from ...placement import Fleet, Inventory, Provider
from ...placement.providers import (
    DISABLED_TRAIT,
    DISK,
    MAX_AMOUNT,
    MEMORY,
    SHARING_TRAIT,
    VCPU,
    ZONE_PREFIX,
)
from .api import segment
from .connection import Connection

# The consumer that stands for all usage whose holder was not asked about.
OTHERS = "others"
_AT_ONCE = 8
_MOST_READ_SINGLY = 200
_TOTALS = {VCPU: "vcpus", MEMORY: "memory_mb", DISK: "local_gb"}
_INVENTORY_FIELDS = Inventory.__dataclass_fields__.keys()


class Placement:
    def __init__(self, connection: Connection) -> None:
        self._api = connection.api("placement")
        self._nova = connection.api("compute")
        self._names: dict[str, str] = {}

    def _providers(self, **query: str) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = self._api.get("/resource_providers", **query)[
            "resource_providers"
        ]
        self._names |= {provider["uuid"]: provider["name"] for provider in found}
        return found

    def allocation(self, consumer: str) -> Amounts:
        held = self._api.get(f"/allocations/{segment(consumer)}")["allocations"]
        for uuid in held.keys() - self._names.keys():
            self._providers(uuid=uuid)
        return {self._names.get(uuid, uuid): entry["resources"] for uuid, entry in held.items()}

    def fleet(self, consumers: Collection[str] = ()) -> Fleet:
        """What these consumers hold is told apart from the rest. Trees have no cells."""
        listed = self._providers()
        summaries = self._api.get("/allocation_candidates", resources=f"{MEMORY}:1")[
            "provider_summaries"
        ]
        # Hosts with no memory left, bare-metal nodes, and shared storage.
        missing = [provider["uuid"] for provider in listed if provider["uuid"] not in summaries]
        if len(missing) > _MOST_READ_SINGLY:
            raise CloudError(f"{len(missing)} providers would have to be read one by one")
        asked = list(consumers)[:_MOST_READ_SINGLY]
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            summaries |= dict(zip(missing, threads.map(self._summary, missing), strict=True))
            held = dict(zip(asked, threads.map(self.allocation, asked), strict=True))
        hypervisors = {
            h["id"]: h for h in self._nova.pages("/os-hypervisors/detail", "hypervisors")
        }
        groups = self._aggregates(hypervisors.values(), summaries)
        providers = [
            self._provider(entry, summaries[uuid], hypervisors.get(uuid), groups.get(uuid, ()))
            for entry in listed
            if (uuid := entry["uuid"])
        ]
        used = {
            entry["name"]: {c: r["used"] for c, r in summaries[entry["uuid"]]["resources"].items()}
            for entry in listed
        }
        return Fleet(providers, _shares(used, held))

    def _summary(self, uuid: str) -> dict[str, Any]:
        """In the form of a candidates query's, with whole inventories."""
        parts: dict[str, Any] = {}
        for name in ("inventories", "usages", "traits"):
            body = self._api.perhaps("GET", f"/resource_providers/{uuid}/{name}") or {}
            parts[name] = body.get(name) or {}
        resources = {
            name: {"inventory": inventory, "used": parts["usages"].get(name, 0)}
            for name, inventory in parts["inventories"].items()
        }
        return {"resources": resources, "traits": parts["traits"]}

    def _aggregates(
        self, hypervisors: Iterable[Mapping[str, Any]], summaries: Mapping[str, Any]
    ) -> dict[str, list[str]]:
        """By provider: its zone, and the aggregates through which storage is shared."""
        zones = {
            host: zone["zoneName"]
            for zone in self._nova.get("/os-availability-zone/detail")["availabilityZoneInfo"]
            for host, services in (zone["hosts"] or {}).items()
            if "nova-compute" in services
        }
        found = {
            hypervisor["id"]: [ZONE_PREFIX + zones[host]]
            for hypervisor in hypervisors
            if (host := hypervisor["service"]["host"]) in zones
        }
        sharing = (uuid for uuid, entry in summaries.items() if SHARING_TRAIT in entry["traits"])
        for aggregate in {
            aggregate
            for uuid in sharing
            for aggregate in self._api.get(f"/resource_providers/{uuid}/aggregates")["aggregates"]
        }:
            for member in self._providers(member_of=aggregate):
                found.setdefault(member["uuid"], []).append(aggregate)
        return found

    def _provider(
        self,
        entry: Mapping[str, Any],
        summary: Mapping[str, Any],
        hypervisor: Mapping[str, Any] | None,
        aggregates: Iterable[str],
    ) -> Provider:
        inventories = {}
        for name, resource in summary["resources"].items():
            if whole := resource.get("inventory"):
                inventories[name] = Inventory(**{key: whole[key] for key in _INVENTORY_FIELDS})
            else:
                # However far a host is overcommitted, one server gets no more than it really has.
                most = (hypervisor or {}).get(_TOTALS.get(name, "")) or MAX_AMOUNT
                inventories[name] = Inventory(resource["capacity"], max_unit=most)
        provider = Provider(
            entry["name"],
            self._names.get(entry["parent_provider_uuid"]),
            self._names[entry["root_provider_uuid"]],
            frozenset(summary["traits"]),
            frozenset(aggregates),
            inventories,
            entry["generation"],
        )
        if hypervisor and (hypervisor["status"], hypervisor["state"]) != ("enabled", "up"):
            return replace(provider, traits=provider.traits | {DISABLED_TRAIT})
        return provider


def _shares(used: Amounts, held: Mapping[str, Amounts]) -> dict[str, Amounts]:
    """The two were read at different moments, so a holder is kept to what was in use."""
    left = {provider: dict(amounts) for provider, amounts in used.items()}
    shares: dict[str, Amounts] = {}
    for consumer, allocation in held.items():
        for provider, amounts in allocation.items():
            for name, amount in amounts.items():
                if share := min(amount, left.get(provider, {}).get(name, 0)):
                    left[provider][name] -= share
                    shares.setdefault(consumer, {}).setdefault(provider, {})[name] = share
    rest = {p: {name: n for name, n in amounts.items() if n} for p, amounts in left.items()}
    return shares | {OTHERS: {provider: amounts for provider, amounts in rest.items() if amounts}}
