"""Choosing a host for a server. The choice depends only on the fleet, not on earlier questions."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from ..model.errors import did_you_mean
from .cells import HostClaim
from .fitting import HostFit, Policy, host_fits, min_cell_shortfall
from .flavors import FlavorError, HostRequest
from .fleet import Fleet, zones
from .guests import Guest
from .names import DISK, MEMORY, PCPU, VCPU, VOLUME_TRAIT
from .providers import Allocation, Provider
from .rejections import (
    AFFINITY,
    ANTI_AFFINITY,
    DEFAULT_NEAREST,
    Explanation,
    NoHost,
    Rejection,
    host_rejection,
    provider_rejection,
    zone_or_group_rejection,
)
from .search import SearchCutShort, providers_that_fit

_Rank: TypeAlias = tuple[int, int, int, int, str]
_MAX_CACHED_REQUESTS = 64
_MAX_HOSTS_EXPLAINED = 500


@dataclass(slots=True)
class _HostQueue:
    """The hosts that may still fit one request, best first, and cached rejections of the others."""

    ranks: list[_Rank]
    rejections: dict[str, Rejection] = field(default_factory=dict)


class Scheduler:
    """Chooses hosts for servers and storage for volumes, and claims them in its fleet.

    The policy `spread` takes the host with the most free memory, and `pack` the one with the least.
    """

    def __init__(self, fleet: Fleet, policy: Policy = "spread") -> None:
        self.fleet = fleet
        self.policy = policy
        self.gave_up = False
        """Whether a host has been skipped because its search was cut short."""
        self._version = -1
        self._ranks: dict[str, _Rank] = {}
        self._by_zone: dict[str | None, list[_Rank]] = {}
        self._queues: dict[tuple[HostRequest, str | None], _HostQueue] = {}
        self._refusals: dict[Guest, NoHost] = {}

    def place(self, guest: Guest) -> HostFit | NoHost:
        """Return where the guest would go, or why no host fits it. Nothing is claimed."""
        self._refresh_indexes()
        if guest in self._refusals:
            return self._refusals[guest]
        try:
            request = guest.request(self.fleet.layout)
        except FlavorError as error:
            summary = f"flavor {guest.flavor.name} is invalid: {error}"
            return NoHost(summary, Explanation(len(self._ranks), 0, {}, ()))
        for placed in self._placements(guest, request):
            return placed
        if guest.zone is not None and guest.zone not in (known := zones(self.fleet)):
            hint = did_you_mean(guest.zone, known) or f"; there is {', '.join(known[:8])}"
            refusal = NoHost(f"no host is in zone '{guest.zone}'{hint}", self.explain(guest))
        else:
            refusal = _add_group_rules(NoHost.of(guest.flavor.name, self.explain(guest)))
        self._refusals[guest] = refusal
        return refusal

    def find(self, guest: Guest) -> HostFit | None:
        """Return where the guest would go, or None.

        Unlike `place`, it does not work out why not.
        """
        self._refresh_indexes()
        return next(self._placements(guest, guest.request(self.fleet.layout)), None)

    def fit_on(self, guest: Guest, host: str, cells: tuple[int, ...] = ()) -> HostFit | None:
        """Return how the guest fits on one host, and on these `cells` if any are given."""
        layout = self.fleet.layout
        if host not in layout.hosts or not guest.may_use(tree := layout.hosts[host]):
            return None
        fits = host_fits(layout, self.fleet.available, tree, guest.request(layout), self.policy)
        return next((fit for fit in fits if cells in ((), fit.cells)), None)

    def find_and_claim(self, guest: Guest) -> HostFit | None:
        """Find a place for the guest and claim it, under a name that no real consumer can have."""
        if placed := self.find(guest):
            self.claim(f"\0{len(self.fleet.allocations)}", placed.allocation)
        return placed

    def place_volume(
        self, size_gb: int, zone: str | None = None, avoid: frozenset[str] = frozenset()
    ) -> HostFit | NoHost | None:
        """Return where a volume would go or why it does not fit. Nothing is claimed.

        The result is None if the fleet has no volume storage. Storage that names no zone serves
        every zone.
        """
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
                misses.append(Rejection(store.name, "availability zone", reason))
            elif providers_that_fit([store], amounts, fleet.available):
                able.append(store.name)
            else:
                tree = fleet.layout.trees[store.root]
                miss = provider_rejection(fleet.available, tree, [store], amounts, "there")
                misses.append(replace(miss, host=store.name))
        if not able:
            return NoHost.of(f"{size_gb} GB", Explanation.of(misses, len(stores)), "volume storage")
        choose = min if self.policy == "pack" else max
        name = choose(able, key=lambda name: fleet.free(name, DISK))
        return HostFit({name: dict(amounts)}, name)

    def explain(self, guest: Guest, nearest: int = DEFAULT_NEAREST) -> Explanation:
        """Count the hosts that each rule rejects for a guest, and list the nearest misses."""
        self._refresh_indexes()
        request = guest.request(self.fleet.layout)
        known = self._queue(request, guest.zone).rejections
        hosts = {n: t for n, t in self.fleet.layout.hosts.items() if n not in guest.draining_hosts}
        misses = []
        for name, tree in hosts.items():
            miss = zone_or_group_rejection(guest, tree) or known.get(name)
            if miss is None and self._fit(name, request) is None:
                miss = known.setdefault(name, host_rejection(self.fleet.available, tree, request))
            if miss:
                misses.append(miss)
        return Explanation.of(misses, len(hosts), nearest)

    def closest_rejection(self, guest: Guest) -> Rejection | None:
        """Return the nearest miss of a guest that fits nowhere, more quickly than `explain` does.

        Only the hosts that the guest may use are considered.
        """
        room, hosts = self.fleet.available, self.fleet.layout.hosts
        request = guest.request(self.fleet.layout)
        usable = (tree for tree in hosts.values() if guest.may_use(tree))
        floors = {tree.root.name: min_cell_shortfall(room, tree, request) for tree in usable}
        best = None
        for name in sorted(floors, key=floors.__getitem__)[:_MAX_HOSTS_EXPLAINED]:
            if best and best.distance <= floors[name]:
                break
            miss = host_rejection(room, hosts[name], request)
            best = best if best and best.distance <= miss.distance else miss
        return best

    def claim(self, consumer: str, allocation: Allocation, claim: HostClaim | None = None) -> None:
        self.claim_all({consumer: allocation}, {consumer: claim} if claim else None)

    def release(self, consumer: str) -> None:
        self.claim_all({consumer: {}})

    def claim_all(
        self, allocations: Mapping[str, Allocation], claims: Mapping[str, HostClaim] | None = None
    ) -> None:
        """Make claims as `Fleet.claim` does, and keep the scheduler's indexes up to date."""
        fleet = self.fleet
        is_current = self._version == fleet.version
        released = {
            name for consumer in allocations for name in fleet.allocations.get(consumer, ())
        }
        fleet.claim(allocations, claims)
        if not is_current:
            return
        self._version = fleet.version
        touched = released.union(*(fleet.allocations.get(consumer, ()) for consumer in allocations))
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

    def _refresh_indexes(self) -> None:
        """Rank the hosts afresh if the fleet has been changed other than through this scheduler."""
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
        """Return a host's sort key: its free memory, then shared CPUs, then dedicated CPUs."""
        sign = 1 if self.policy == "pack" else -1
        memory = shared = dedicated = 0
        for provider in self.fleet.layout.hosts[host].members:
            free = self.fleet.available[provider.name]
            memory += max(free.get(MEMORY, 0), 0)
            shared += free.get(VCPU, 0)
            dedicated += free.get(PCPU, 0)
        return (sign * memory, sign * shared, sign * dedicated, order, host)

    def _rerank(self, host: str) -> None:
        """Move a host whose usage has changed to its new position in every ranking."""
        old = self._ranks[host]
        new = self._ranks[host] = self._rank(host, old[3])
        own_zones = (None, self.fleet.layout.hosts[host].zone)
        queues = [queue for (_, zone), queue in self._queues.items() if zone in own_zones]
        for queue in queues:
            queue.rejections.pop(host, None)
        for ranks in [q.ranks for q in queues] + [self._by_zone[zone] for zone in own_zones]:
            at = bisect_left(ranks, old)
            if ranks[at : at + 1] == [old]:
                del ranks[at]
            insort(ranks, new)

    def _queue(self, request: HostRequest, zone: str | None) -> _HostQueue:
        """Return the queue of hosts for a request and zone, from a least-recently-used cache."""
        queue = self._queues.pop((request, zone), None)
        if queue is None:
            ranks = self._by_zone.get(zone, [])
            # Hosts are in order of free memory, so those with too little are all at one end.
            memory = dict(request.anywhere).get(MEMORY, 0)
            memory += sum(dict(cell).get(MEMORY, 0) for cell in request.cells)
            if self.policy == "pack":
                queue = _HostQueue(ranks[bisect_left(ranks, (memory,)) :])
            else:
                queue = _HostQueue(ranks[: bisect_left(ranks, (1 - memory,))])
            if len(self._queues) >= _MAX_CACHED_REQUESTS:
                del self._queues[next(iter(self._queues))]
        self._queues[request, zone] = queue
        return queue

    def _fit(self, host: str, request: HostRequest) -> HostFit | None:
        layout, room = self.fleet.layout, self.fleet.available
        if min_cell_shortfall(room, layout.hosts[host], request):
            return None
        try:
            return next(host_fits(layout, room, layout.hosts[host], request, self.policy), None)
        except SearchCutShort:
            self.gave_up = True
            return None

    def _placements_among(
        self, names: Iterable[str], guest: Guest, request: HostRequest
    ) -> Iterator[HostFit]:
        hosts = self.fleet.layout.hosts
        usable = [name for name in names if name in hosts and guest.may_use(hosts[name])]
        preferred, discouraged = guest.preferred_hosts, guest.discouraged_hosts
        usable.sort(key=lambda n: (n not in preferred, n in discouraged, self._ranks[n]))
        return filter(None, (self._fit(name, request) for name in usable))

    def _placements(self, guest: Guest, request: HostRequest) -> Iterator[HostFit]:
        if guest.only_hosts is not None:
            yield from self._placements_among(guest.only_hosts, guest, request)
            return
        yield from self._placements_among(guest.preferred_hosts, guest, request)
        ranks = self._queue(request, guest.zone).ranks
        for skipped in (guest.discouraged_hosts, frozenset[str]()):
            at = 0
            while at < len(ranks):
                host = ranks[at][-1]
                if host in guest.excluded_hosts or host in skipped or host in guest.draining_hosts:
                    at += 1
                elif placed := self._fit(host, request):
                    yield placed
                    return
                else:
                    del ranks[at]


def _holds_only_volumes(provider: Provider) -> bool:
    return VOLUME_TRAIT in provider.traits and provider.inventories.keys() == {DISK}


def _add_group_rules(refusal: NoHost) -> NoHost:
    """Append to a refusal's summary how many hosts affinity or anti-affinity ruled out.

    The summary names only the nearest miss, which would not show that.
    """
    explanation = refusal.explanation
    notes = [
        f"; {rule} rules out {count} of {explanation.hosts} hosts"
        for rule, count in explanation.removed.items()
        if rule in (AFFINITY, ANTI_AFFINITY)
    ]
    return NoHost(refusal.summary + "".join(notes), explanation)
