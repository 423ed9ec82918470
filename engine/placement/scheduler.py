"""Choosing a host. The choice depends on the ledger alone, never on what was asked before."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from ..model.errors import did_you_mean
from .fitting import Guest, Placed, Policy, emptiness, fits_on, least_lack
from .flavors import Demand, FlavorError
from .fleet import Fleet, zones
from .misses import (
    NEAREST,
    SHUT_OUT,
    Explanation,
    Miss,
    NoHost,
    explanation_of,
    miss_for_one,
    miss_on,
    no_host,
    shut_out,
)
from .providers import DISK, MEMORY, VOLUME_TRAIT, Allocation, Provider, describe_amount
from .search import SearchCutShort, serving

_Rank: TypeAlias = tuple[int, int, int, int, str]
_REMEMBERED_DEMANDS = 64
_HOSTS_WORTH_A_REASON = 500


@dataclass(slots=True)
class _Queue:
    """The hosts that one demand has not yet failed on, best first, and why it failed elsewhere."""

    ranks: list[_Rank]
    misses: dict[str, Miss] = field(default_factory=dict)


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
        self._queues: dict[tuple[Demand, str | None], _Queue] = {}
        self._refusals: dict[Guest, NoHost] = {}

    def place(self, guest: Guest) -> Placed | NoHost:
        """Where the guest would go. Nothing is claimed."""
        self._catch_up()
        if guest in self._refusals:
            return self._refusals[guest]
        try:
            demand = guest.demand(self.fleet.layout)
        except FlavorError as error:
            return self._refuse(f"flavor {guest.flavor.name} is invalid: {error}")
        for placed in self._placements(guest, demand):
            return placed
        if guest.zone is not None and guest.zone not in (known := zones(self.fleet)):
            hint = did_you_mean(guest.zone, known) or f"; there is {', '.join(known[:8])}"
            refusal = NoHost(f"no host is in zone '{guest.zone}'{hint}", self.explain(guest))
        else:
            refusal = _naming_group_rules(no_host(guest.flavor.name, self.explain(guest)))
        self._refusals[guest] = refusal
        return refusal

    def find(self, guest: Guest) -> Placed | None:
        """Like `place`, without the cost of explaining a refusal."""
        self._catch_up()
        return next(self._placements(guest, guest.demand(self.fleet.layout)), None)

    def take(self, guest: Guest) -> Placed | None:
        """Find a place and claim it, under a name that no real consumer can have."""
        if placed := self.find(guest):
            self.claim(f"\0{len(self.fleet.allocations)}", placed.allocation)
        return placed

    def place_volume(
        self, size_gb: int, zone: str | None = None, avoid: frozenset[str] = frozenset()
    ) -> Placed | NoHost | None:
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
                misses.append(Miss(store.name, "availability zone", reason, distance=SHUT_OUT))
            elif serving([store], amounts, fleet.room):
                able.append(store.name)
            else:
                miss = miss_for_one(fleet.room, fleet.layout.trees[store.root], [store], amounts)
                reason = miss.reason.replace("on the host", "there")
                misses.append(Miss(store.name, miss.rule, reason, miss.shortfalls, miss.distance))
        if not able:
            subject = describe_amount(DISK, size_gb).removesuffix(" disk")
            return no_host(subject, explanation_of(misses, len(stores)), "volume storage")
        choose = min if self.policy == "pack" else max
        name = choose(able, key=lambda name: fleet.free(name, DISK))
        return Placed({name: dict(amounts)}, name)

    def explain(self, guest: Guest, nearest: int = NEAREST) -> Explanation:
        """How many hosts each rule removes, and the nearest misses."""
        self._catch_up()
        demand = guest.demand(self.fleet.layout)
        known = self._queue(demand, guest.zone).misses
        hosts = {n: t for n, t in self.fleet.layout.hosts.items() if n not in guest.closed_hosts}
        misses = []
        for name, tree in hosts.items():
            miss = shut_out(guest, tree) or known.get(name)
            if miss is None and self._fit(name, demand) is None:
                miss = known.setdefault(name, miss_on(self.fleet.room, tree, demand))
            if miss:
                misses.append(miss)
        return explanation_of(misses, len(hosts), nearest)

    def nearest_miss(self, guest: Guest) -> Miss | None:
        """Among the hosts that a guest which fits nowhere may use. Quicker than `explain`."""
        room, hosts = self.fleet.room, self.fleet.layout.hosts
        demand = guest.demand(self.fleet.layout)
        usable = (tree for tree in hosts.values() if guest.may_use(tree))
        floors = {tree.root.name: least_lack(room, tree, demand) for tree in usable}
        best = None
        for name in sorted(floors, key=floors.__getitem__)[:_HOSTS_WORTH_A_REASON]:
            if best and best.distance <= floors[name]:
                break
            miss = miss_on(room, hosts[name], demand)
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
                queue.misses.clear()
        for host in {fleet.providers[name].root for name in touched} & self._ranks.keys():
            self._rerank(host)

    def _refuse(self, summary: str) -> NoHost:
        return NoHost(summary, Explanation(len(self._ranks), 0, {}, ()))

    def _catch_up(self) -> None:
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
        memory, shared, dedicated = emptiness(self.fleet.room, self.fleet.layout.hosts[host])
        return (sign * memory, sign * shared, sign * dedicated, order, host)

    def _rerank(self, host: str) -> None:
        old = self._ranks[host]
        new = self._ranks[host] = self._rank(host, old[3])
        own_zones = (None, self.fleet.layout.hosts[host].zone)
        queues = [queue for (_, zone), queue in self._queues.items() if zone in own_zones]
        for queue in queues:
            queue.misses.pop(host, None)
        for ranks in (
            *(queue.ranks for queue in queues),
            *map(self._by_zone.__getitem__, own_zones),
        ):
            at = bisect_left(ranks, old)
            if ranks[at : at + 1] == [old]:
                del ranks[at]
            insort(ranks, new)

    def _queue(self, demand: Demand, zone: str | None) -> _Queue:
        queue = self._queues.pop((demand, zone), None)
        if queue is None:
            ranks = self._by_zone.get(zone, [])
            # Hosts are in order of free memory, so those with too little are all at one end.
            memory = dict(demand.anywhere).get(MEMORY, 0)
            memory += sum(dict(cell).get(MEMORY, 0) for cell in demand.cells)
            if self.policy == "pack":
                queue = _Queue(ranks[bisect_left(ranks, (memory,)) :])
            else:
                queue = _Queue(ranks[: bisect_left(ranks, (1 - memory,))])
            if len(self._queues) >= _REMEMBERED_DEMANDS:
                del self._queues[next(iter(self._queues))]
        self._queues[demand, zone] = queue
        return queue

    def _fit(self, host: str, demand: Demand) -> Placed | None:
        layout = self.fleet.layout
        if least_lack(self.fleet.room, layout.hosts[host], demand):
            return None
        try:
            return next(
                fits_on(layout, self.fleet.room, layout.hosts[host], demand, self.policy), None
            )
        except SearchCutShort:
            self.gave_up = True
            return None

    def _among(self, names: Iterable[str], guest: Guest, demand: Demand) -> Iterator[Placed]:
        hosts = self.fleet.layout.hosts
        usable = [name for name in names if name in hosts and guest.may_use(hosts[name])]
        usable.sort(
            key=lambda name: (
                name not in guest.prefer_hosts,
                name in guest.shun_hosts,
                self._ranks[name],
            )
        )
        return filter(None, (self._fit(name, demand) for name in usable))

    def _placements(self, guest: Guest, demand: Demand) -> Iterator[Placed]:
        if guest.only_hosts is not None:
            yield from self._among(guest.only_hosts, guest, demand)
            return
        yield from self._among(guest.prefer_hosts, guest, demand)
        ranks = self._queue(demand, guest.zone).ranks
        for passed_over in (guest.shun_hosts, frozenset[str]()):
            at = 0
            while at < len(ranks):
                host = ranks[at][-1]
                if host in guest.avoid_hosts or host in passed_over or host in guest.closed_hosts:
                    at += 1
                elif placed := self._fit(host, demand):
                    yield placed
                    return
                else:
                    del ranks[at]


def _holds_only_volumes(provider: Provider) -> bool:
    return VOLUME_TRAIT in provider.traits and provider.inventories.keys() == {DISK}


def _naming_group_rules(refusal: NoHost) -> NoHost:
    """The nearest miss alone would hide that a server group ruled other hosts out."""
    explanation = refusal.explanation
    notes = [
        f"; {rule} rules out {count} of {explanation.hosts} hosts"
        for rule, count in explanation.removed.items()
        if rule in ("affinity", "anti-affinity")
    ]
    return NoHost(refusal.summary + "".join(notes), explanation)
