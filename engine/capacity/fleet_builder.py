"""What is known of a cloud, as a view that also says what is not."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from ..clouds.openstack.errors import MissingService
from ..model.values import MASK
from ..model.views import Owner
from ..placement import Allocation, Flavor, Fleet, Provider, check_flavor
from ..placement.consumers import ConsumerInfo
from ..placement.providers import PCPU, VCPU
from .coverage import UNKNOWN_CONSUMERS, Coverage, Detail
from .fetch_scheduler import MOST_HEAT_STACKS
from .placement_source import provider_of, used_in
from .snapshot import Snapshot
from .sources import NovaConsumer
from .view import FleetView

_UNREAD: dict[str, Any] = {"resources": {}, "traits": ()}
# By the kind of fact: what goes missing when it cannot be read.
_LOSSES = {
    "hosts": "zones and disabled hosts",
    "aggregate names": "aggregates' names",
    "flavors": "flavors",
    "quotas": "quotas",
    "servers": "servers' names",
    "server": "servers' names",
    "groups": "server groups",
    "cells": "servers' cells",
    "stacks": "Heat's stacks",
    "paths": "Heat's stacks",
}
_SIDE_FACTS: dict[Detail, tuple[str, ...]] = {
    "inventories": ("hosts", "flavors", "quotas"),
    "aggregates": ("aggregate names",),
    "consumers": ("groups",),
}


@dataclass(frozen=True, slots=True)
class KnownOwners:
    """What the store knows of the cloud's objects, by id."""

    owners: Mapping[str, Owner]
    secretly_named: Collection[str]


def describe_placement_error(error: Exception) -> str:
    """One of Placement's."""
    if getattr(error, "status", None) == 403:
        return "Placement does not show capacity to this user (HTTP 403)"
    return str(error)


class FleetBuilder:
    def __init__(self, now: Snapshot, ours: KnownOwners) -> None:
        self._now, self._ours = now, ours
        self._providers: dict[str, Provider] = {}
        self._allocations: dict[str, Allocation] = defaultdict(dict)
        self._unread: dict[Detail, set[str]] = defaultdict(set)
        self._read_at: dict[str, dict[str, datetime]] = {}
        self._cells: dict[str, dict[int, Counter[str]]] = {}
        self._unallocated = now.without_allocation()
        for root, members in now.trees.items():
            self._add_tree(root, members)

    def view(self, source: str, revision: str, delay: str = "") -> FleetView:
        now = self._now
        faults = (
            describe_placement_error(f.error)
            for f in now.faults.values()
            if f.service == "placement"
        )
        nameless = (str(now.faults[k].error) for k in ("servers", "server") if k in now.faults)
        coverage = Coverage(
            dict(self._unread),
            self._awaited(),
            self._read_at,
            self._cells,
            next(faults, delay),
            next(nameless, ""),
        )
        flavors: Collection[Flavor] = (now.value("flavors") or {}).values()
        return FleetView(
            Fleet(self._providers.values(), self._allocations),
            source,
            self._holders(),
            {flavor.name: flavor for flavor in flavors if not check_flavor(flavor)},
            now.value("quotas") or {},
            revision=revision,
            read_at=datetime.fromtimestamp(now.overview.at, UTC),
            warnings=tuple(self._warnings(flavors)),
            coverage=coverage,
        )

    def _add_tree(self, root: str, members: list[str]) -> None:
        """A tree's figures are summed, so each kind is shown for all of its members or for none."""
        now = self._now
        names = {uuid: now.listed[uuid]["name"] for uuid in members}
        has_usage = all(uuid in now.summaries for uuid in members)
        inventories = {uuid: now.inventories(uuid) for uuid in members}
        is_whole = None not in inventories.values()
        shared, named = now.value("sharing") or {}, now.value("aggregate names") or {}
        consumers: set[str] = set()
        for uuid, name in names.items():
            summary = now.summaries[uuid] if has_usage else _UNREAD
            hypervisor, aggregates = now.hypervisors.get(uuid), now.value("aggregates", uuid)
            groups = [*(shared.get(uuid, ()) if aggregates is None else aggregates)]
            groups += named.get(hypervisor.service_host, ()) if hypervisor else ()
            whole = inventories[uuid] if is_whole else None
            provider = provider_of(uuid, now.listed, summary, whole, hypervisor, groups)
            self._providers[name] = provider
            held = now.holdings(uuid) if has_usage else None
            consumers.update(held or ())
            for id, amounts in (
                {UNKNOWN_CONSUMERS: used_in(summary)} if held is None else held
            ).items():
                if kept := {cls: n for cls, n in amounts.items() if cls in provider.inventories}:
                    self._allocations[id][name] = kept
            has: dict[Detail, bool] = {
                "usage": has_usage,
                "inventories": is_whole,
                "aggregates": aggregates is not None,
                "consumers": held is not None,
            }
            for detail in (detail for detail, is_read in has.items() if not is_read):
                self._unread[detail].add(name)
        if has_usage:
            times = {"figures from Placement": [now.usage_at(uuid) for uuid in members]}
            for what, kind in (("names from Nova", "server"), ("cells from Nova", "cells")):
                facts = (now.known.get((kind, id)) for id in consumers)
                times[what] = [fact.at for fact in facts if fact and fact.value]
            self._read_at[names[root]] = {
                what: datetime.fromtimestamp(min(at), UTC) for what, at in times.items() if at
            }
            self._add_cells(names[root], consumers)

    def _add_cells(self, host: str, consumers: Collection[str]) -> None:
        for id in consumers:
            server = self._now.value("server", id)
            cells = self._now.value("cells", id) if server and server.node == host else None
            for cell, amounts in (cells or {}).items():
                held = self._cells.setdefault(host, {}).setdefault(cell, Counter())
                held.update(amounts)
                # A host that is set up in the old way counts pinned CPUs as VCPU.
                if PCPU in held and not any(PCPU in on for on in self._allocations[id].values()):
                    held[VCPU] += held.pop(PCPU)

    def _holders(self) -> dict[str, ConsumerInfo]:
        now = self._now
        owners = {
            id: Owner(name, path)
            for stack, (name, _) in (now.value("stacks") or {}).items()
            for id, path in (now.value("paths", stack) or {}).items()
        } | dict(self._ours.owners)
        groups = now.value("groups") or {}
        holders = {}
        for id in (*self._allocations, *(id for id, sure in self._unallocated.items() if sure)):
            server, owner = now.value("server", id) or NovaConsumer(id, "consumer"), owners.get(id)
            holders[id] = ConsumerInfo(
                id,
                MASK if id in self._ours.secretly_named else server.name,
                server.kind,
                owner.stack if owner else None,
                owner.resource if owner else None,
                server.guest,
                *groups.get(id, (None, None)),
            )
        return holders

    def _awaited(self) -> dict[Detail, str]:
        now = self._now
        awaited = {
            detail: f"Nova's {_LOSSES[kind]}"
            for detail, kinds in _SIDE_FACTS.items()
            for kind in kinds
            if now.value(kind) is None and kind not in now.faults
        }
        if now.value("sharing") is None:
            awaited["inventories"] = "who shares storage with whom"
        nameless = any(
            now.value("server", id) is None for id in self._allocations if id != UNKNOWN_CONSUMERS
        )
        unsure = now.value("servers") is None or not all(self._unallocated.values())
        if (nameless or unsure) and not {"servers", "server"} & now.faults.keys():
            awaited["consumers"] = "Nova's servers"
        return awaited

    def _warnings(self, flavors: Collection[Flavor]) -> Iterator[str]:
        losses: dict[str, dict[str, None]] = defaultdict(dict)
        for kind, loss in _LOSSES.items():
            fault = self._now.faults.get(kind)
            if not fault or (kind == "stacks" and isinstance(fault.error, MissingService)):
                continue
            losses[str(fault.error)][loss] = None
        yield from (f"{why}; not read: {', '.join(lost)}" for why, lost in losses.items())
        for flavor in flavors:
            if problems := check_flavor(flavor):
                yield f"the flavor {flavor.name} is left out: {problems[0]}"
        if (stacks := len(self._now.value("stacks") or ())) > MOST_HEAT_STACKS:
            yield f"only {MOST_HEAT_STACKS} of Heat's {stacks:,} stacks were searched for servers"
