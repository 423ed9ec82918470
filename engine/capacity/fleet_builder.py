"""Turning what has been fetched from a real cloud into a fleet, and noting what is missing."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from ..clouds.openstack.errors import MissingService
from ..placement import Allocation, Flavor, Fleet, HostClaim, Inventory, Provider, check_flavor
from ..placement.consumers import ConsumerInfo
from ..placement.names import DISABLED_TRAIT, PCPU, VCPU, ZONE_PREFIX
from ..placement.providers import MAX_AMOUNT
from .coverage import UNKNOWN_CONSUMERS, Coverage, Detail
from .fetch_scheduler import MAX_HEAT_STACKS
from .guest_needs import GuestNeeds
from .nova_cells import NovaCells
from .nova_hosts import is_compute_node
from .snapshot import Snapshot
from .sources import CapacitySources, NovaConsumer

if TYPE_CHECKING:
    from .view import FleetView

# What the operator is told is missing when a kind of data cannot be fetched.
_DESCRIPTIONS = {
    "hosts": "zones and disabled hosts",
    "host aggregates": "aggregates' names",
    "flavors": "flavors",
    "quotas": "quotas",
    "servers": "servers' names",
    "server": "servers' names",
    "groups": "server groups",
    "cells": "servers' cells",
    "images": "images",
    "image": "images",
    "boot volumes": "boot volumes",
    "networks": "networks",
    "ports": "ports",
    "stacks": "Heat's stacks",
    "paths": "Heat's stacks",
}
# The kinds of data whose service a cloud may well lack, which is nothing to warn of.
_OPTIONAL = ("stacks", "images", "boot volumes", "networks", "ports")
# The kinds of data that each level of detail needs from Nova.
_NEEDED_FROM_NOVA: dict[Detail, tuple[str, ...]] = {
    "inventories": ("hosts", "host aggregates", "flavors", "quotas"),
    "consumers": ("groups",),
}


AddOwners = Callable[[dict[str, ConsumerInfo]], dict[str, ConsumerInfo]]
"""Gives consumers the stackview stacks that own them, and masks the names that are secret."""


def describe_placement_error(error: Exception) -> str:
    """Return the message to show for an error from Placement."""
    if getattr(error, "status", None) == 403:
        return "Placement does not show capacity to this user (HTTP 403)"
    return str(error)


class FleetBuilder:
    """Builds the `Fleet` or the `FleetView` that a snapshot of the fetch cache describes."""

    def __init__(self, snapshot: Snapshot, sources: CapacitySources) -> None:
        self._snapshot, self._source = snapshot, sources.label
        self._nova = NovaCells(snapshot, sources.access)
        self._needs = GuestNeeds(snapshot)
        self._claims: dict[str, HostClaim] = {}
        self._providers: dict[str, Provider] = {}
        self._allocations: dict[str, Allocation] = defaultdict(dict)
        self._unread: dict[Detail, set[str]] = defaultdict(set)
        self._read_at: dict[str, dict[str, datetime]] = {}
        self._cells: dict[str, dict[int, Counter[str]]] = {}
        self._unallocated = snapshot.unallocated_servers()
        for root, members in snapshot.trees.items():
            self._add_tree(root, members)

    def fleet(self) -> Fleet:
        return Fleet(self._providers.values(), self._allocations, self._claims, self._nova.config)

    def view(self, add_owners: AddOwners, revision: str = "", delay: str = "") -> FleetView:
        """Return a `FleetView`: the fleet, its consumers, flavors and quotas, and what is unread.

        `delay` is a message that Placement is slow to answer. It is shown if there is no error.
        """
        from .view import FleetView  # A preview needs only the fleet.

        snapshot, failures = self._snapshot, self._snapshot.failures
        errors = (f.error for f in failures.values() if f.service == "placement")
        coverage = Coverage(
            dict(self._unread),
            self._pending(),
            self._read_at,
            self._cells,
            next(map(describe_placement_error, errors), delay),
            next((str(failures[k].error) for k in ("servers", "server") if k in failures), ""),
        )
        flavors: Collection[Flavor] = (snapshot.value("flavors") or {}).values()
        return FleetView(
            self.fleet(),
            self._source,
            add_owners(self._consumers()),
            {flavor.name: flavor for flavor in flavors if not check_flavor(flavor)},
            snapshot.value("quotas") or {},
            revision=revision,
            read_at=datetime.fromtimestamp(snapshot.overview.at, UTC),
            warnings=tuple(self._warnings(flavors)),
            coverage=coverage,
            images=self._needs.images(),
            networks=self._needs.networks(),
            service_hosts={
                snapshot.providers[uuid]["name"]: hypervisor.service_host
                for uuid, hypervisor in snapshot.hypervisors.items()
                if uuid in snapshot.providers
            },
        )

    def _add_tree(self, root: str, members: list[str]) -> None:
        """Add a tree's providers and allocations.

        A tree's figures are summed, so usage and inventories are used for all members or for none.
        """
        snapshot = self._snapshot
        has_usage = all(uuid in snapshot.summaries for uuid in members)
        has_inventories = all(snapshot.inventories(uuid) is not None for uuid in members)
        consumers: set[str] = set()
        on_root: Collection[str] = ()
        for uuid in members:
            provider = self._provider(uuid, has_usage, has_inventories)
            self._providers[provider.name] = provider
            held = snapshot.allocations(uuid) if has_usage else None
            consumers.update(held or ())
            is_read: dict[Detail, bool] = {
                "usage": has_usage,
                "inventories": has_inventories,
                "aggregates": snapshot.value("aggregates", uuid) is not None,
                "consumers": held is not None,
            }
            for detail in (detail for detail in is_read if not is_read[detail]):
                self._unread[detail].add(provider.name)
            if held is None:
                held = snapshot.partial_allocations(uuid) if has_usage else {}
            if uuid == root:
                on_root = held.keys() - {UNKNOWN_CONSUMERS}
            for id, amounts in held.items():
                if kept := {cls: n for cls, n in amounts.items() if cls in provider.inventories}:
                    self._allocations[id][provider.name] = kept
        if has_usage:
            host = snapshot.providers[root]["name"]
            times = {"figures from Placement": list(map(snapshot.usage_fetched_at, members))}
            for what, kind in (("names from Nova", "server"), ("cells from Nova", "cells")):
                entries = (snapshot.entries.get((kind, id)) for id in consumers)
                times[what] = [entry.at for entry in entries if entry and entry.value]
            tree = [self._providers[snapshot.providers[uuid]["name"]] for uuid in members]
            if is_compute_node(self._providers[host], tree):
                found = self._nova.host(root, self._providers[host], on_root, has_inventories)
                self._providers |= {p.name: p for p in found.providers(self._providers[host])}
                self._claims |= found.claims
                if found.cells:
                    times["cells from Nova's database"] = [snapshot.entries["nodes", ""].at]
            self._read_at[host] = {
                what: datetime.fromtimestamp(min(at), UTC) for what, at in times.items() if at
            }
            self._add_cells(host, consumers)

    def _provider(self, uuid: str, has_usage: bool, has_inventories: bool) -> Provider:
        """Build a `Provider` from what has been fetched.

        Without `has_usage`, the summary is ignored. Without `has_inventories`, the summary's
        capacities are used as the inventories' totals.
        """
        snapshot, listed = self._snapshot, self._snapshot.providers
        summary = snapshot.summaries[uuid] if has_usage else {"resources": {}, "traits": ()}
        traits, hypervisor = frozenset(summary["traits"]), snapshot.hypervisors.get(uuid)
        if (own := snapshot.value("aggregates", uuid)) is None:
            own = (snapshot.value("sharing") or {}).get(uuid, ())
        aggregates = set(own)
        if hypervisor:
            if named := snapshot.value("host aggregates"):
                aggregates.update(named.names.get(hypervisor.service_host, ()))
            if hypervisor.zone:
                aggregates.add(ZONE_PREFIX + hypervisor.zone)
            if not hypervisor.is_enabled:
                traits |= {DISABLED_TRAIT}
        if has_inventories:
            inventories = snapshot.inventories(uuid)
        else:
            # However far a host is overcommitted, one server gets no more than it really has.
            totals = hypervisor.totals if hypervisor else {}
            inventories = {
                name: Inventory(item["capacity"], max_unit=totals.get(name, MAX_AMOUNT))
                for name, item in summary["resources"].items()
            }
        parent = listed[uuid]["parent_provider_uuid"]
        return Provider(
            listed[uuid]["name"],
            parent and listed[parent]["name"],
            listed[listed[uuid]["root_provider_uuid"]]["name"],
            traits,
            frozenset(aggregates),
            inventories,
            listed[uuid]["generation"],
        )

    def _add_cells(self, host: str, consumers: Collection[str]) -> None:
        """Add up what a host's servers are known to hold in each of its NUMA cells."""
        for id in consumers:
            server = self._snapshot.value("server", id)
            cells = self._snapshot.value("cells", id) if server and server.node == host else None
            for cell, amounts in (cells or {}).items():
                held = self._cells.setdefault(host, {}).setdefault(cell, Counter())
                held.update(amounts)
                # A host without a dedicated CPU set counts pinned CPUs as VCPU.
                if PCPU in held and not any(PCPU in on for on in self._allocations[id].values()):
                    held[VCPU] += held.pop(PCPU)

    def _consumers(self) -> dict[str, ConsumerInfo]:
        """Describe each consumer as Nova and Heat know it."""
        value = self._snapshot.value
        owners = {
            id: (name, path)
            for stack, (name, _) in (value("stacks") or {}).items()
            for id, path in (value("paths", stack) or {}).items()
        }
        groups, consumers = value("groups") or {}, {}
        for id in (*self._allocations, *(id for id, sure in self._unallocated.items() if sure)):
            server = value("server", id) or NovaConsumer(id, "consumer")
            owner, group = owners.get(id, (None, None)), groups.get(id, ())
            guest = self._needs.guest(id, server)
            if guest and value("groups") is None:
                guest = replace(guest, unknown=(*guest.unknown, "its server group is not known"))
            info = ConsumerInfo(id, server.name, server.kind, *owner, guest, *group)
            consumers[id] = replace(info, status=server.status)
        return consumers

    def _pending(self) -> dict[Detail, str]:
        """Return what each level of detail is still waiting for, apart from providers' data."""
        snapshot = self._snapshot
        value, failures = snapshot.value, snapshot.failures
        pending = {
            detail: f"Nova's {_DESCRIPTIONS[kind]}"
            for detail, kinds in _NEEDED_FROM_NOVA.items()
            for kind in kinds
            if value(kind) is None and kind not in failures
        }
        if value("sharing") is None:
            pending["inventories"] = "who shares storage with whom"
        nameless = any(
            value("server", id) is None for id in self._allocations if id != UNKNOWN_CONSUMERS
        )
        unconfirmed = value("servers") is None or not all(self._unallocated.values())
        if (nameless or unconfirmed) and not {"servers", "server"} & failures.keys():
            pending["consumers"] = "Nova's servers"
        elif value("servers"):
            images = (
                ("image", id) if id else ("boot volumes", "") for id in snapshot.unlisted_images
            )
            needs = [("images", ""), ("networks", ""), ("ports", ""), *images]
            if any(value(*key) is None and key[0] not in failures for key in needs):
                pending["consumers"] = "the servers' images and ports"
        return pending | self._nova.pending()

    def _warnings(self, flavors: Collection[Flavor]) -> Iterator[str]:
        missing: dict[str, dict[str, None]] = defaultdict(dict)
        for kind, description in _DESCRIPTIONS.items():
            failure = self._snapshot.failures.get(kind)
            if failure and not (kind in _OPTIONAL and isinstance(failure.error, MissingService)):
                missing[str(failure.error)][description] = None
        yield from (f"{why}; not read: {', '.join(what)}" for why, what in missing.items())
        yield from self._nova.warnings()
        for flavor in flavors:
            if problems := check_flavor(flavor):
                yield f"the flavor {flavor.name} is left out: {problems[0]}"
        if (stacks := len(self._snapshot.value("stacks") or ())) > MAX_HEAT_STACKS:
            yield f"only {MAX_HEAT_STACKS} of Heat's {stacks:,} stacks were searched for servers"
