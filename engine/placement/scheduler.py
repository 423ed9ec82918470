"""Choosing a host. The choice depends on the ledger alone, never on what was asked before."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from ..model.errors import did_you_mean
from .fitting import Guest, HostFit, Policy, host_fits, host_free_amounts, min_cell_shortfall
from .flavors import Demand, FlavorError
from .fleet import Fleet, zones
from .providers import DISK, MEMORY, VOLUME_TRAIT, Allocation, Provider, describe_amount
from .rejections import (
    DEFAULT_NEAREST,
    EXCLUDED_DISTANCE,
    Explanation,
    NoHost,
    Rejection,
    host_rejection,
    no_host_result,
    single_provider_rejection,
    summarise_rejections,
    zone_or_group_rejection,
)
from .search import SearchCutShort, providers_that_fit

_Rank: TypeAlias = tuple[int, int, int, int, str]
_MAX_CACHED_DEMANDS = 64
_MAX_HOSTS_EXPLAINED = 500


@dataclass(slots=True)
class _HostQueue:
    """The hosts that one demand has not yet failed on, best first, and why it failed elsewhere."""

    ranks: list[_Rank]
    rejections: dict[str, Rejection] = field(default_factory=dict)


class Scheduler:
    """Spread takes the host with the most free memory, and pack the one with the least."""

    def __init__(self, fleet: Fleet, policy: Policy = "spread") -> None:
        self.fleet = fleet
        self.policy = policy
        self.gave_up = False
        """Whether a host has been passed over because its search was cut short."""
        self._version = -1
        self._ranks: dict[str, _Rank] = {}
        self._by_zone: dict[str | None, list[_Rank]] = {}
        self._queues: dict[tuple[Demand, str | None], _HostQueue] = {}
        self._refusals: dict[Guest, NoHost] = {}

    def place(self, guest: Guest) -> HostFit | NoHost:
        """Where the guest would go. Nothing is claimed."""
        self._refresh_indexes()
        if guest in self._refusals:
            return self._refusals[guest]
        try:
            demand = guest.demand(self.fleet.layout)
        except FlavorError as error:
            return self._no_host(f"flavor {guest.flavor.name} is invalid: {error}")
        for placed in self._placements(guest, demand):
            return placed
        if guest.zone is not None and guest.zone not in (known := zones(self.fleet)):
            hint = did_you_mean(guest.zone, known) or f"; there is {', '.join(known[:8])}"
            refusal = NoHost(f"no host is in zone '{guest.zone}'{hint}", self.explain(guest))
        else:
            refusal = _add_group_rules(no_host_result(guest.flavor.name, self.explain(guest)))
        self._refusals[guest] = refusal
        return refusal

    def find(self, guest: Guest) -> HostFit | None:
        """Like `place`, without the cost of explaining a refusal."""
        self._refresh_indexes()
        return next(self._placements(guest, guest.demand(self.fleet.layout)), None)

    def find_and_claim(self, guest: Guest) -> HostFit | None:
        """Find a place and claim it, under a name that no real consumer can have."""
        if placed := self.find(guest):
            self.claim(f"\0{len(self.fleet.allocations)}", placed.allocation)
        return placed

    def place_volume(
        self, size_gb: int, zone: str | None = None, avoid: frozenset[str] = frozenset()
    ) -> HostFit | NoHost | None:
        """None if the fleet has no volume storage. Storage that names no zone serves them all."""
        fleet, amounts = self.fleet, ((DISK, size_gb),)
        stores = fleet.layout.volume_stores
        if not stores:
            return None
        stores = [store for store in stores if store.root not in avoid]
        able, misses = [], []
        for store in stores:
            own_zone = fleet.zone_of(store)
            if zone is not None and own_zone not in (None, zone):
                reason = f"it is in zone {own_zone}, not {zone}"
                misses.append(
                    Rejection(store.name, "availability zone", reason, distance=EXCLUDED_DISTANCE)
                )
            elif providers_that_fit([store], amounts, fleet.available):
                able.append(store.name)
            else:
                miss = single_provider_rejection(
                    fleet.available, fleet.layout.trees[store.root], [store], amounts
                )
                reason = miss.reason.replace("on the host", "there")
                misses.append(
                    Rejection(store.name, miss.rule, reason, miss.shortfalls, miss.distance)
                )
        if not able:
            subject = describe_amount(DISK, size_gb).removesuffix(" disk")
            return no_host_result(
                subject, summarise_rejections(misses, len(stores)), "volume storage"
            )
        choose = min if self.policy == "pack" else max
        name = choose(able, key=lambda name: fleet.free(name, DISK))
        return HostFit({name: dict(amounts)}, name)

    def explain(self, guest: Guest, nearest: int = DEFAULT_NEAREST) -> Explanation:
        """How many hosts each rule removes, and the nearest misses."""
        self._refresh_indexes()
        demand = guest.demand(self.fleet.layout)
        known = self._queue(demand, guest.zone).rejections
        hosts = {n: t for n, t in self.fleet.layout.hosts.items() if n not in guest.draining_hosts}
        misses = []
        for name, tree in hosts.items():
            miss = zone_or_group_rejection(guest, tree) or known.get(name)
            if miss is None and self._fit(name, demand) is None:
                miss = known.setdefault(name, host_rejection(self.fleet.available, tree, demand))
            if miss:
                misses.append(miss)
        return summarise_rejections(misses, len(hosts), nearest)

    def closest_rejection(self, guest: Guest) -> Rejection | None:
        """Among the hosts that a guest which fits nowhere may use. Quicker than `explain`."""
        room, hosts = self.fleet.available, self.fleet.layout.hosts
        demand = guest.demand(self.fleet.layout)
        usable = (tree for tree in hosts.values() if guest.may_use(tree))
        floors = {tree.root.name: min_cell_shortfall(room, tree, demand) for tree in usable}
        best = None
        for name in sorted(floors, key=floors.__getitem__)[:_MAX_HOSTS_EXPLAINED]:
            if best and best.distance <= floors[name]:
                break
            miss = host_rejection(room, hosts[name], demand)
            best = best if best and best.distance <= miss.distance else miss
        return best

    def claim(self, consumer: str, allocation: Allocation) -> None:
        self.claim_all({consumer: allocation})

    def release(self, consumer: str) -> None:
        self.claim_all({consumer: {}})

    def claim_all(self, claims: Mapping[str, Allocation]) -> None:
        """`Fleet.claim`, keeping the indexes up to date."""
        fleet = self.fleet
        in_step = self._version == fleet.version
        released = {name for consumer in claims for name in fleet.allocations.get(consumer, ())}
        fleet.claim(claims)
        if not in_step:
            return
        self._version = fleet.version
        touched = released.union(*(fleet.allocations.get(consumer, ()) for consumer in claims))
        touched = {name for name in touched if not _holds_only_volumes(fleet.providers[name])}
        if touched:
            self._refusals.clear()
        if shared := touched & fleet.layout.sharing:
            if shared & released:
                self._queues.clear()
            for queue in self._queues.values():
                queue.rejections.clear()
        for host in {fleet.providers[name].root for name in touched} & self._ranks.keys():
            self._rerank(host)

    def _no_host(self, summary: str) -> NoHost:
        return NoHost(summary, Explanation(len(self._ranks), 0, {}, ()))

    def _refresh_indexes(self) -> None:
        if self._version != self.fleet.version:
            self._version = self.fleet.version
            hosts = self.fleet.layout.hosts
            self._ranks = {name: self._rank(name, order) for order, name in enumerate(hosts)}
            self._by_zone = {None: sorted(self._ranks.values())}
            for rank in self._by_zone[None]:
                self._by_zone.setdefault(hosts[rank[-1]].zone, []).append(rank)
            self._queues.clear()
            self._refusals.clear()

    def _rank(self, host: str, order: int) -> _Rank:
        sign = 1 if self.policy == "pack" else -1
        memory, shared, dedicated = host_free_amounts(
            self.fleet.available, self.fleet.layout.hosts[host]
        )
        return (sign * memory, sign * shared, sign * dedicated, order, host)

    def _rerank(self, host: str) -> None:
        old = self._ranks[host]
        new = self._ranks[host] = self._rank(host, old[3])
        own_zones = (None, self.fleet.layout.hosts[host].zone)
        queues = [queue for (_, zone), queue in self._queues.items() if zone in own_zones]
        for queue in queues:
            queue.rejections.pop(host, None)
        for ranks in (
            *(queue.ranks for queue in queues),
            *map(self._by_zone.__getitem__, own_zones),
        ):
            at = bisect_left(ranks, old)
            if ranks[at : at + 1] == [old]:
                del ranks[at]
            insort(ranks, new)

    def _queue(self, demand: Demand, zone: str | None) -> _HostQueue:
        queue = self._queues.pop((demand, zone), None)
        if queue is None:
            ranks = self._by_zone.get(zone, [])
            # Hosts are in order of free memory, so those with too little are all at one end.
            memory = dict(demand.anywhere).get(MEMORY, 0)
            memory += sum(dict(cell).get(MEMORY, 0) for cell in demand.cells)
            if self.policy == "pack":
                queue = _HostQueue(ranks[bisect_left(ranks, (memory,)) :])
            else:
                queue = _HostQueue(ranks[: bisect_left(ranks, (1 - memory,))])
            if len(self._queues) >= _MAX_CACHED_DEMANDS:
                del self._queues[next(iter(self._queues))]
        self._queues[demand, zone] = queue
        return queue

    def _fit(self, host: str, demand: Demand) -> HostFit | None:
        layout = self.fleet.layout
        if min_cell_shortfall(self.fleet.available, layout.hosts[host], demand):
            return None
        try:
            return next(
                host_fits(layout, self.fleet.available, layout.hosts[host], demand, self.policy),
                None,
            )
        except SearchCutShort:
            self.gave_up = True
            return None

    def _placements_among(
        self, names: Iterable[str], guest: Guest, demand: Demand
    ) -> Iterator[HostFit]:
        hosts = self.fleet.layout.hosts
        usable = [name for name in names if name in hosts and guest.may_use(hosts[name])]
        usable.sort(
            key=lambda name: (
                name not in guest.preferred_hosts,
                name in guest.discouraged_hosts,
                self._ranks[name],
            )
        )
        return filter(None, (self._fit(name, demand) for name in usable))

    def _placements(self, guest: Guest, demand: Demand) -> Iterator[HostFit]:
        if guest.only_hosts is not None:
            yield from self._placements_among(guest.only_hosts, guest, demand)
            return
        yield from self._placements_among(guest.preferred_hosts, guest, demand)
        ranks = self._queue(demand, guest.zone).ranks
        for passed_over in (guest.discouraged_hosts, frozenset[str]()):
            at = 0
            while at < len(ranks):
                host = ranks[at][-1]
                if (
                    host in guest.excluded_hosts
                    or host in passed_over
                    or host in guest.draining_hosts
                ):
                    at += 1
                elif placed := self._fit(host, demand):
                    yield placed
                    return
                else:
                    del ranks[at]


def _holds_only_volumes(provider: Provider) -> bool:
    return VOLUME_TRAIT in provider.traits and provider.inventories.keys() == {DISK}


def _add_group_rules(refusal: NoHost) -> NoHost:
    """The nearest miss alone would hide that a server group ruled other hosts out."""
    explanation = refusal.explanation
    notes = [
        f"; {rule} rules out {count} of {explanation.hosts} hosts"
        for rule, count in explanation.removed.items()
        if rule in ("affinity", "anti-affinity")
    ]
    return NoHost(refusal.summary + "".join(notes), explanation)
