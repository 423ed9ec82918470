"""Moving the guests of some hosts one by one on a copy of the fleet, and undoing that."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..capacity.view import FleetView
from ..placement import Allocation, Fleet, Guest, Policy
from ..placement.consumers import DECLARED, GONE, ConsumerInfo
from ..placement.fitting import HostFit
from ..placement.moving_guests import guest_to_move
from ..placement.names import DISK, MEMORY, VOLUME_TRAIT, ZONE_PREFIX
from ..placement.rejections import Explanation, NoHost
from ..placement.scheduler import Scheduler
from .cold import cold_reason, why_immovable
from .goal import Goal
from .moves import Move

NOT_GUESTS = (GONE, "migration")
"""The kinds of consumers that hold room, but that nobody would restart."""

_HOSTS_TRIED_FOR_A_GROUP = 200
# Finding a nearest miss looks at every host, so on a large fleet only the first few get one.
_HOST_CHECKS_FOR_REASONS = 20_000
_COST_OF_EXPLAINING = 5


@dataclass(frozen=True, slots=True)
class MoveRules:
    """Which guests may move, and how far."""

    keep: frozenset[str] = frozenset()
    """The ids of the consumers that may not move."""
    nearby: bool = False
    """Whether a guest stays in its zone and aggregates, even where Nova would let it leave."""
    restart: bool = False
    """Whether the hosts are lost, so that only their servers move, and none of their volumes."""

    def goal(self, hosts: Iterable[str]) -> Goal:
        """Return the solver's goal of emptying some hosts under these rules."""
        return Goal(
            empty=frozenset(hosts),
            keep=self.keep,
            others_may_move=not self.restart,
            keep_zones=self.nearby,
            keep_aggregates=self.nearby,
        )


@dataclass(frozen=True, slots=True)
class Evacuee:
    """A consumer that may have to leave its host. `guest` is None for a volume."""

    info: ConsumerInfo
    guest: Guest | None

    @property
    def is_known(self) -> bool:
        """Whether it is certain to be one guest or volume, and not several that were not read."""
        return not self.guest or self.info.guest is not None or not self.guest.unknown


@dataclass(frozen=True, slots=True)
class StuckGuest:
    """A consumer for which no place was found. `source` is the host that it is on."""

    evacuee: Evacuee
    source: str
    reason: str


@dataclass(slots=True)
class Evacuation:
    """The moves of one attempt in their order, and the consumers that found no place."""

    moves: list[Move] = field(default_factory=list)
    stuck: list[StuckGuest] = field(default_factory=list)


def doubts_of(moves: Iterable[Move]) -> tuple[str, ...]:
    """Return what could not be checked of some moves."""
    return tuple(dict.fromkeys(why for move in moves for why in move.after.unknown))


def server_moves(moves: Iterable[Move]) -> list[Move]:
    """Return the moves of servers, without those of volumes."""
    return [m for m in moves if any(held.keys() != {DISK} for held in m.before.allocation.values())]


def unlisted_guests(fleet: Fleet, hosts: Iterable[str]) -> Iterator[str]:
    """Yield a reason for each host on which pins, pages or devices are held by nobody known."""
    for tree in map(fleet.layout.trees.__getitem__, hosts):
        used = [provider.cell.used for provider in tree.cells if provider.cell]
        if any(u.pinned or u.memory for u in used) or any(p.used for p in tree.facts.devices or ()):
            yield f"it is not known which guests hold the cells and devices of {tree.root.name}"


class Evacuator:
    """Tries to empty hosts with the scheduler's first choices, starting with the largest guests.

    Each `attempt` is followed by `commit` or `undo`. The cost of all three depends on the guests
    that move and hardly on the fleet, so one evacuator can try every host in turn.
    """

    def __init__(self, view: FleetView, rules: MoveRules, policy: Policy | None = None) -> None:
        self._view, self._rules, self.fleet = view, rules, view.fleet.copy()
        self._scheduler = Scheduler(self.fleet, policy or view.policy)
        self._reasons_left = 1 + _HOST_CHECKS_FOR_REASONS // (len(self.fleet.layout.hosts) or 1)
        self._zone_sizes = Counter(tree.zone for tree in self.fleet.layout.hosts.values())
        self._evacuees: dict[str, Evacuee] = {}
        self._outside: dict[frozenset[str], frozenset[str]] = {}
        self._on: dict[str, dict[str, None]] = defaultdict(dict)
        self._members: dict[str, Counter[str]] = defaultdict(Counter)
        for id, allocation in self.fleet.allocations.items():
            self._index(id, allocation, 1)
        # The rest describes the attempt that is under way.
        self._made: list[Move] = []
        self._barred = frozenset[str]()
        self._zones_barred = Counter[str]()
        self._joined: dict[str, Counter[str]] = {}
        self._explains = False

    @property
    def gave_up(self) -> bool:
        """Whether a host has been skipped unchecked, so that a failure proves nothing."""
        return self._scheduler.gave_up

    def _info(self, id: str) -> ConsumerInfo:
        return self._view.consumers.get(id) or ConsumerInfo(id, id, DECLARED)

    def _index(self, id: str, allocation: Allocation, sign: int) -> None:
        """Add a consumer to the indexes by host and by group, or with -1 take it out."""
        info, fleet = self._info(id), self.fleet
        if self._rules.restart and info.kind in NOT_GUESTS:
            return
        for root in {fleet.providers[name].root for name in allocation}:
            if sign > 0:
                self._on[root][id] = None
            else:
                del self._on[root][id]
            if info.group and root in fleet.layout.hosts:
                self._members[info.group][root] += sign

    def guests_on(self, host: str) -> list[Evacuee]:
        """Return the consumers that hold anything on a host."""
        return list(map(self._evacuee, self._on.get(host, ())))

    def memory_on(self, host: str) -> int:
        """Return the MiB of memory that are allocated on a host."""
        return sum(self.fleet.used(p.name, MEMORY) for p in self.fleet.layout.trees[host].members)

    def _evacuee(self, id: str) -> Evacuee:
        if id not in self._evacuees:
            info, fleet = self._info(id), self._view.fleet
            is_volume = all(
                VOLUME_TRAIT in fleet.providers[name].traits and amounts.keys() == {DISK}
                for name, amounts in fleet.allocations[id].items()
            )
            self._evacuees[id] = Evacuee(info, None if is_volume else self._guest(info))
        return self._evacuees[id]

    def _guest(self, info: ConsumerInfo) -> Guest:
        fleet = self._view.fleet
        guest = guest_to_move(fleet, info)
        if why := why_immovable(info):
            request = guest.request(fleet)
            doubts = (*request.unknown, f"{why}, so it cannot be migrated")
            guest = replace(guest, shape=replace(request, unknown=doubts))
        if self._rules.nearby and (
            tree := fleet.layout.hosts.get(fleet.location(info.id)[0] or "")
        ):
            kept = frozenset(a for a in tree.root.aggregates if not a.startswith(ZONE_PREFIX))
            if kept not in self._outside:
                hosts = fleet.layout.hosts.items()
                self._outside[kept] = frozenset(n for n, t in hosts if kept - t.root.aggregates)
            outside = self._outside[kept]
            excluded = guest.excluded_hosts | outside if guest.excluded_hosts else outside
            guest = replace(guest, zone=tree.zone, excluded_hosts=excluded)
        return guest

    def attempt(
        self,
        hosts: Collection[str],
        avoid: frozenset[str] = frozenset(),
        *,
        only: Collection[str] | None = None,
        explain: bool = False,
    ) -> Evacuation:
        """Find a place for all that is on `hosts`, or for `only` some of it, but none in `avoid`.

        With `explain`, it goes on after a consumer that finds no place, and says why it does not.
        """
        trees = self.fleet.layout.hosts
        self._barred, self._joined, self._explains = avoid.union(hosts), {}, explain
        self._zones_barred = Counter(trees[host].zone for host in hosts if host in trees)
        sources = {id: host for host in hosts for id in self._on.get(host, ())}
        evacuees = [self._evacuee(id) for id in (sources if only is None else only)]
        evacuees.sort(key=_largest_first)
        batches: dict[object, list[Evacuee]] = defaultdict(list)
        for evacuee in evacuees:
            together = evacuee.info.group_policy == "affinity"
            batches[(evacuee.info.group,) if together else evacuee.info.id].append(evacuee)
        stuck = []
        for batch in batches.values():
            stuck += self._move_together(batch, sources)
            if stuck and not explain:
                break
        return Evacuation(list(self._made), stuck)

    def commit(self) -> None:
        """Make the last attempt's moves final."""
        for move in self._made:
            id, after = move.consumer, move.after
            claims = {id: after.claim} if after.claim else None
            self._scheduler.claim_all({_stand_in(id): {}, id: after.allocation}, claims)
            self._index(id, move.before.allocation, -1)
            self._index(id, after.allocation, 1)
        self._made = []

    def undo(self, keeping: int = 0) -> None:
        """Take back the last attempt's moves, but for the first few if `keeping` says so."""
        while len(self._made) > keeping:
            move = self._made.pop()
            self._scheduler.release(_stand_in(move.consumer))
            if self.fleet.allocations[move.consumer] != move.before.allocation:
                self._scheduler.claim(move.consumer, move.before.allocation, move.before.claim)

    def _group_hosts(self, group: str) -> Counter[str]:
        """Return how many of a group's members are on each host that stays in use."""
        if group not in self._joined:
            members = self._members[group].items()
            self._joined[group] = Counter({h: n for h, n in members if n and h not in self._barred})
        return self._joined[group]

    def _move_together(self, batch: Sequence[Evacuee], sources: dict[str, str]) -> list[StuckGuest]:
        """Move a single evacuee, or all of an affinity group to one host that has room for them."""

        def move_each(avoid: frozenset[str]) -> list[StuckGuest]:
            results = ((e, self._move(e, sources[e.info.id], avoid)) for e in batch)
            return [StuckGuest(e, sources[e.info.id], why) for e, why in results if why]

        group, too_small = batch[0].info.group, frozenset[str]()
        if len(batch) == 1 or not group or self._group_hosts(group):
            return move_each(too_small)
        made = len(self._made)
        for _ in range(_HOSTS_TRIED_FOR_A_GROUP):
            if not move_each(too_small):
                return []
            self.undo(made)
            if not (tried := self._joined.pop(group)):
                break
            too_small, self._joined[group] = too_small.union(tried), Counter()
        reason = f"no host has room for all {len(batch)} servers of its affinity group"
        return [StuckGuest(evacuee, sources[evacuee.info.id], reason) for evacuee in batch]

    def _move(self, evacuee: Evacuee, source: str, avoid: frozenset[str]) -> str:
        """Give an evacuee a new place, or else return why there is none."""
        info, fleet = evacuee.info, self.fleet
        if info.id in self._rules.keep:
            return "it may not be migrated"
        held, claim = fleet.allocations[info.id], fleet.claims.get(info.id)
        if evacuee.guest:
            after = self._place_server(evacuee.info, evacuee.guest, avoid)
        else:
            after = self._place_volume(held)
        if isinstance(after, NoHost):
            return after.summary
        cold = cold_reason(fleet, info, after.host) if evacuee.guest else ""
        if cold and info.status == "PAUSED":
            after = replace(after, unknown=(*after.unknown, "it must first be unpaused"))
        before = HostFit(held, source, fleet.location(info.id)[1], claim)
        memory = sum(amounts.get(MEMORY, 0) for amounts in held.values())
        service = self._view.service_hosts.get(after.host, "")
        self._made.append(Move(info.id, info.label, before, after, memory, cold, service))
        # Until `commit` it also keeps its old host's room, which an overfull host could not give
        # back. Only what it had of shared storage is of use to the next guest.
        self._scheduler.claim(_stand_in(info.id), after.allocation, after.claim)
        shared = held.keys() & fleet.layout.sharing
        rest = {n: a for n, a in held.items() if n not in shared or _is_overfull(fleet, n)}
        if rest and rest != held:
            self._scheduler.claim(info.id, rest, claim)
        if info.group:
            self._group_hosts(info.group)[after.host] += 1
        return ""

    def _place_volume(self, held: Allocation) -> HostFit | NoHost:
        if self._rules.restart:
            return _no_host("it is a volume, and its storage is there")
        if self._rules.nearby:
            return _no_host("it is a volume")
        zone = self.fleet.zone_of(self.fleet.providers[next(iter(held))])
        size = sum(amounts[DISK] for amounts in held.values())
        found = self._scheduler.place_volume(size, zone, self._barred)
        assert found is not None, "a volume's store is in the fleet"
        return found

    def _place_server(
        self, info: ConsumerInfo, guest: Guest, avoid: frozenset[str]
    ) -> HostFit | NoHost:
        if guest.zone and 0 < self._zones_barred[guest.zone] == self._zone_sizes[guest.zone]:
            return _no_host(f"it must stay in the zone {guest.zone}, and no host fits it there")
        guest = replace(guest, draining_hosts=self._barred | avoid if avoid else self._barred)
        if info.group:
            members = self._group_hosts(info.group).items()
            full = [host for host, count in members if count >= info.max_server_per_host]
            guest = guest.with_group_policy(info.group_policy, full)
        return self._scheduler.find(guest) or self._explain_no_host(guest)

    def _explain_no_host(self, guest: Guest) -> HostFit | NoHost:
        """Say why a guest fits on no host.

        That is slow on a large fleet, so once `_reasons_left` runs out, no detail is given.
        """
        self._reasons_left -= self._explains
        if self._reasons_left < 0 or not self._explains:
            return _no_host(f"no host fits {guest.flavor.name}")
        in_group = guest.excluded_hosts or guest.only_hosts is not None
        if not in_group and (miss := self._scheduler.closest_rejection(guest)):
            return NoHost.of(guest.flavor.name, Explanation(0, 0, {}, (miss,)))
        self._reasons_left -= _COST_OF_EXPLAINING
        return self._scheduler.place(guest)


def _largest_first(evacuee: Evacuee) -> tuple[int, int]:
    return (-evacuee.guest.flavor.ram, -evacuee.guest.flavor.vcpus) if evacuee.guest else (0, 0)


def _stand_in(consumer: str) -> str:
    """Return the name under which a consumer holds its new place until `commit`."""
    return f"\0{consumer}"


def _is_overfull(fleet: Fleet, provider: str) -> bool:
    return any(free < 0 for free in fleet.available[provider].values())


def _no_host(reason: str) -> NoHost:
    return NoHost(reason, Explanation(0, 0, {}, ()))
