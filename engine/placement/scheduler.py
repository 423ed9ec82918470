"""Choosing a host for a server. The choice depends only on the fleet, not on earlier questions."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from ..model.errors import did_you_mean
from .cells import HostClaim
from .devices import GuestPort
from .fitting import HostFit, HostFitter
from .flavors import FlavorError
from .fleet import Fleet, zones
from .guests import Guest
from .names import DISK, MEMORY, PCPU, VCPU, VOLUME_TRAIT
from .provider_fit import Policy, min_cell_shortfall
from .providers import Allocation, Provider
from .rejections import (
    AFFINITY,
    ANTI_AFFINITY,
    DEFAULT_NEAREST,
    Explanation,
    NoHost,
    Rejection,
    provider_rejection,
    zone_or_group_rejection,
)
from .requests import HostRequest
from .search import SearchCutShort, providers_that_fit

_Rank: TypeAlias = tuple[int, int, int, int, str]
_MAX_CACHED_REQUESTS = 64
_MAX_HOSTS_EXPLAINED = 500
_CUT_SHORT = "the search was cut short"


@dataclass(slots=True)
class _HostQueue:
    """The hosts that may still fit one request, best first, and cached rejections of the others."""

    fitter: HostFitter
    ranks: list[_Rank]
    doubtful: list[_Rank] = field(default_factory=list)
    """The hosts that were taken out of `ranks` because the fit there is not certain."""
    rejections: dict[str, Rejection] = field(default_factory=dict)


class Scheduler:
    """Chooses hosts for servers and storage for volumes, and claims them in its fleet.

    The policy `spread` takes the host with the most free memory, and `pack` the one with the least.
    A host where the fit is certain comes before any where it is not.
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
            request = guest.request(self.fleet)
        except FlavorError as error:
            paired = " with this image" * bool(guest.image)
            summary = f"flavor {guest.flavor.name} is invalid{paired}: {error}"
            return NoHost(summary, Explanation(len(self._ranks), 0, {}, ()), invalid=True)
        if placed := self._best(guest, request):
            return placed
        if guest.zone is not None and guest.zone not in (known := zones(self.fleet)):
            hint = did_you_mean(guest.zone, known) or f"; there is {', '.join(known[:8])}"
            refusal = NoHost(f"no host is in zone '{guest.zone}'{hint}", self.explain(guest))
        else:
            refusal = _add_group_rules(NoHost.of(guest.flavor.name, self.explain(guest)))
        refusal = self._refusals[guest] = replace(
            refusal, unknown=tuple(refusal.explanation.unknown)
        )
        return refusal

    def find(self, guest: Guest) -> HostFit | None:
        """Return where the guest would go, or None.

        Unlike `place`, it does not work out why not.
        """
        self._refresh_indexes()
        return self._best(guest, guest.request(self.fleet))

    def fit_on(self, guest: Guest, host: str, cells: tuple[int, ...] = ()) -> HostFit | None:
        """Return how the guest fits on one host, and on these `cells` if any are given."""
        if (tree := self.fleet.layout.hosts.get(host)) is None or not guest.may_use(tree):
            return None
        return self._fit(self._fitter(guest), host, cells)

    def rebuild_rejection(self, guest: Guest, host: str) -> str | None:
        """Say why a guest cannot be rebuilt with its new image on its host. No room is checked."""
        tree = self.fleet.layout.hosts.get(host)
        return self._fitter(guest).image_rejection(tree) if tree else None

    def rebuild_doubts(self, guest: Guest, host: str) -> list[str]:
        """Return what `rebuild_rejection` could not check."""
        return self._fitter(guest).image_doubts(self.fleet.layout.hosts[host])

    def claim_ports(
        self, consumer: str, guest: Guest, ports: Iterable[GuestPort]
    ) -> HostClaim | None:
        """Return a running guest's claim with devices for more ports, or None if none are free.

        Nothing is claimed.
        """
        host, cells = self.fleet.location(consumer)
        if host is None:
            return None
        own = len(replace(guest, ports=()).request(self.fleet).devices)
        request = replace(guest, ports=tuple(ports)).request(self.fleet)
        fitter = HostFitter(self.fleet, replace(request, devices=request.devices[own:]))
        picked = fitter.device_picker(self.fleet.layout.hosts[host]).pick(
            cells, self.fleet.cells(host)
        )
        if not isinstance(picked, dict):
            return None
        held = self.fleet.claims.get(consumer) or HostClaim(host)
        more = {name: held.devices.get(name, 0) + count for name, count in picked.items()}
        return replace(held, devices={**held.devices, **more})

    def find_and_claim(self, guest: Guest) -> HostFit | None:
        """Find a place for the guest and claim it, under a name that no real consumer can have."""
        if placed := self.find(guest):
            self.claim(f"\0{len(self.fleet.allocations)}", placed.allocation, placed.claim)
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
        queue = self._queue(guest.request(self.fleet), guest.zone)
        hosts = {n: t for n, t in self.fleet.layout.hosts.items() if n not in guest.draining_hosts}
        misses, doubts = [], []
        for name, tree in hosts.items():
            miss = zone_or_group_rejection(guest, tree) or queue.rejections.get(name)
            try:
                if miss is None and (unknown := queue.fitter.check(tree)) is None:
                    miss = queue.rejections[name] = queue.fitter.rejection(tree)
            except SearchCutShort:
                unknown = (_CUT_SHORT,)
            if miss:
                misses.append(miss)
            elif unknown:
                doubts.append("; ".join(unknown))
        return Explanation.of(misses, len(hosts), nearest, doubts)

    def closest_rejection(self, guest: Guest) -> Rejection | None:
        """Return the nearest miss of a guest that fits nowhere, more quickly than `explain` does.

        Only the hosts that the guest may use are considered.
        """
        room, hosts = self.fleet.available, self.fleet.layout.hosts
        fitter = self._fitter(guest)
        usable = (tree for tree in hosts.values() if guest.may_use(tree))
        floors = {
            tree.root.name: min_cell_shortfall(room, tree, fitter.asked_of(tree)) for tree in usable
        }
        best = None
        for name in sorted(floors, key=floors.__getitem__)[:_MAX_HOSTS_EXPLAINED]:
            if best and best.distance <= floors[name]:
                break
            miss = fitter.rejection(hosts[name])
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
            _remove(queue.doubtful, old)
        for ranks in [q.ranks for q in queues] + [self._by_zone[zone] for zone in own_zones]:
            _remove(ranks, old)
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
                ranks = ranks[bisect_left(ranks, (memory,)) :]
            else:
                ranks = ranks[: bisect_left(ranks, (1 - memory,))]
            queue = _HostQueue(HostFitter(self.fleet, request, self.policy), ranks)
            if len(self._queues) >= _MAX_CACHED_REQUESTS:
                del self._queues[next(iter(self._queues))]
        self._queues[request, zone] = queue
        return queue

    def _fitter(self, guest: Guest) -> HostFitter:
        return HostFitter(self.fleet, guest.request(self.fleet), self.policy)

    def _fit(self, fitter: HostFitter, host: str, cells: tuple[int, ...] = ()) -> HostFit | None:
        try:
            return fitter.fit(self.fleet.layout.hosts[host], cells)
        except SearchCutShort:
            self.gave_up = True
            return None

    def _best_among(self, names: Iterable[str], guest: Guest, fitter: HostFitter) -> HostFit | None:
        hosts = self.fleet.layout.hosts
        usable = [name for name in names if name in hosts and guest.may_use(hosts[name])]
        preferred, discouraged = guest.preferred_hosts, guest.discouraged_hosts
        usable.sort(key=lambda n: (n not in preferred, n in discouraged, self._ranks[n]))
        doubtful = None
        for name in usable:
            if (placed := self._fit(fitter, name)) and placed.unknown == fitter.unknown:
                return placed
            doubtful = doubtful or placed
        return doubtful

    def _best(self, guest: Guest, request: HostRequest) -> HostFit | None:
        queue = self._queue(request, guest.zone)
        if guest.only_hosts is not None:
            return self._best_among(guest.only_hosts, guest, queue.fitter)
        if placed := self._best_among(guest.preferred_hosts, guest, queue.fitter):
            return placed
        for ranks in (queue.ranks, queue.doubtful):
            for skipped in (guest.discouraged_hosts, frozenset[str]()):
                if placed := self._first_in(queue, ranks, guest, skipped):
                    return placed
        return None

    def _first_in(
        self, queue: _HostQueue, ranks: list[_Rank], guest: Guest, skipped: frozenset[str]
    ) -> HostFit | None:
        """Return the first fit in one of a queue's rankings, and drop the hosts that fail."""
        at = 0
        while at < len(ranks):
            host = ranks[at][-1]
            if host in guest.excluded_hosts or host in skipped or host in guest.draining_hosts:
                at += 1
            elif not (placed := self._fit(queue.fitter, host)):
                del ranks[at]
            elif ranks is queue.doubtful or placed.unknown == queue.fitter.unknown:
                return placed
            else:
                insort(queue.doubtful, ranks.pop(at))
        return None


def _remove(ranks: list[_Rank], rank: _Rank) -> None:
    at = bisect_left(ranks, rank)
    if ranks[at : at + 1] == [rank]:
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
