"""A goal on a fleet, in the terms that the searches share: who may move, and to which hosts."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..capacity.view import FleetView
from ..placement import Guest
from ..placement.consumers import DECLARED, ConsumerInfo
from ..placement.fitting import HostFit, HostFitter
from ..placement.moving_guests import guest_to_move
from ..placement.names import DISK, MEMORY, VOLUME_TRAIT, ZONE_PREFIX
from ..placement.rejections import Rejection
from ..placement.search import SearchCutShort
from .cold import why_immovable
from .demands import Amounts, Demand, free_amounts, hardware, held_amounts, possible_demands
from .goal import Goal, NewServer

_HARD_POLICIES = ("affinity", "anti-affinity")


class Cost(NamedTuple):
    """What a plan costs. Fewer moves are better, and less memory breaks a tie."""

    moves: int = 0
    memory: int = 0


class GroupRule(NamedTuple):
    """A server group's rule."""

    id: str
    policy: str | None
    most_per_host: int


@dataclass(eq=False)
class Shape:
    """What some guests need of a host, and the `hosts` that their zone and aggregates allow."""

    guest: Guest
    hosts: dict[str, None]
    fitter: HostFitter
    demands: dict[int, tuple[Demand, ...]] = field(default_factory=dict)
    """Its possible demands, by the number of a host's hardware."""
    room: list[str] = field(default_factory=list)
    """The hosts that have room for it now, as far as they have been looked for."""
    unchecked: Iterator[str] = field(init=False)

    def __post_init__(self) -> None:
        self.unchecked = iter(self.hosts)


class Kind(NamedTuple):
    """Guests that can stand in for each other in a plan."""

    shape: Shape
    group: GroupRule | None
    is_new: bool


@dataclass(frozen=True, eq=False)
class Holding:
    """What each of some running guests holds on its host. `memory` is in MiB."""

    shape: Shape
    amounts: Amounts
    memory: int
    guessed: bool
    """Whether their needs are not known, and were taken from what they hold."""


class MovableGuest(NamedTuple):
    """A running guest that may move."""

    id: str
    host: str
    kind: Kind
    holding: Holding


class MoveProblem:
    """Indexes a fleet for one goal. Each part is worked out when it is first needed.

    If `certain`, no guest moves and no host is used where something could not be checked, and
    `met_doubts` says whether that has ruled anything out.
    """

    def __init__(self, view: FleetView, goal: Goal, certain: bool = True) -> None:
        self.view, self.fleet, self.goal, self.certain = view, view.fleet, goal, certain
        self.met_doubts = False
        self.has_guessed = False
        """Whether a consumer's needs were taken from what it holds, though they may be less."""
        self._trees = trees = self.fleet.layout.hosts
        self._shapes: dict[Hashable, Shape] = {}
        self._allowed: dict[Hashable, tuple[dict[str, None], Guest]] = {}
        self._holdings: dict[Hashable, Holding] = {}
        self._hardware: dict[Hashable, int] = {}
        self._hardware_of: dict[str, int] = {}
        self._free: dict[str, Amounts] = {}
        self._residents: dict[str, list[MovableGuest]] = {}
        self.members: dict[str, Counter[str]] = defaultdict(Counter)
        """By server group: how many members each host has, but for those that are emptied."""
        for info in view.consumers.values():
            if info.group and (host := self.fleet.location(info.id)[0]) and host not in goal.empty:
                self.members[info.group][host] += 1
        self._joined = {server.group for server in goal.new}
        self.new: dict[Kind, list[NewServer]] = defaultdict(list)
        for server in goal.new:
            group = _group(server)
            aggregates = frozenset(filter(None, [server.aggregate]))
            shape = self._shape(server.guest, aggregates, group, own=bool(group))
            self.new[Kind(shape, group, True)].append(server)
        self.evacuees = [
            self._resident(info, host)
            for host in sorted(goal.empty)
            for info in self._servers_on(host)
        ]
        self.wanted = Counter({kind: len(servers) for kind, servers in self.new.items()})
        self.wanted.update(evacuee.kind for evacuee in self.evacuees)
        zones = {kind.shape.guest.zone for kind in self.wanted}
        # Moves in a zone that takes none of the wanted guests can free only shared storage.
        everywhere = None in zones or not goal.keep_zones or bool(self.fleet.layout.sharing)
        barred = goal.empty | goal.avoid
        self.hosts = [
            name
            for name, tree in trees.items()
            if name not in barred and (everywhere or tree.zone in zones)
        ]

    @property
    def least_cost(self) -> Cost:
        """The cost of moving only those that must."""
        return cost_of(self.evacuees)

    def info(self, consumer: str) -> ConsumerInfo:
        return self.view.consumers.get(consumer) or ConsumerInfo(consumer, consumer, DECLARED)

    def hardware(self, host: str) -> int:
        """Return a number that is the same for hosts of the same hardware."""
        if (number := self._hardware_of.get(host)) is None:
            number = self._hardware.setdefault(hardware(self._trees[host]), len(self._hardware))
            self._hardware_of[host] = number
        return number

    def free(self, host: str) -> Amounts:
        if host not in self._free:
            self._free[host] = free_amounts(self.fleet, self._trees[host])
        return self._free[host]

    def accepts(self, doubts: Sequence[str]) -> bool:
        """Say whether something with these doubts may be a part of a plan."""
        self.met_doubts |= bool(doubts)
        return not (doubts and self.certain)

    def usable(self, fit: HostFit | None) -> HostFit | None:
        return fit if fit and self.accepts(fit.unknown) else None

    def demands(self, shape: Shape, host: str) -> tuple[Demand, ...]:
        """Return the ways in which a guest could be on a host, however full that is now."""
        if host not in shape.hosts:
            return ()
        tree, number = self._trees[host], self.hardware(host)
        if isinstance(doubts := shape.fitter.doubts_on(tree), Rejection):
            return ()
        if number not in shape.demands:
            fitter = HostFitter(
                self.fleet.emptied_part(host), shape.fitter.request, self.view.policy
            )
            shape.demands[number] = possible_demands(fitter, tree)
        return shape.demands[number] if shape.demands[number] and self.accepts(doubts) else ()

    def room(self, shape: Shape, most: int) -> list[str]:
        """Return up to `most` hosts on which a guest fits now, whatever its group says."""
        missing = max(most - len(shape.room), 0)
        shape.room += islice((h for h in shape.unchecked if self._fits_now(shape, h)), missing)
        return shape.room[:most]

    def _fits_now(self, shape: Shape, host: str) -> bool:
        try:
            doubts = shape.fitter.check(self._trees[host])
        except SearchCutShort:
            return True
        return doubts is not None and self.accepts(doubts)

    def residents(self, host: str) -> list[MovableGuest]:
        """Return the guests on a host that may be moved to make room."""
        if host not in self._residents:
            servers = self._servers_on(host) if self.goal.others_may_move else ()
            movable = (self._resident(info, host) for info in servers if self._may_move(info, host))
            self._residents[host] = [
                each for each in movable if self.accepts(each.kind.shape.fitter.unknown)
            ]
        return self._residents[host]

    def leave_in_place(self, guests: Set[MovableGuest]) -> None:
        """Take some guests out of their hosts' `residents`."""
        for host in {guest.host for guest in guests}:
            self._residents[host] = [each for each in self.residents(host) if each not in guests]

    def must_gather(self, kind: Kind) -> bool:
        """Say whether a guest is in an affinity group that has yet to choose its host."""
        group = kind.group
        return bool(group and group.policy == "affinity" and not self.members[group.id])

    @cached_property
    def _consumers(self) -> dict[str, list[str]]:
        """The consumers on each host, without volumes."""
        found, providers = defaultdict(list), self.fleet.providers
        sharing = self.fleet.layout.sharing
        for consumer, allocation in self.fleet.allocations.items():
            roots = {
                providers[name].root
                for name, amounts in allocation.items()
                if amounts.keys() != {DISK}
                or not (name in sharing or VOLUME_TRAIT in providers[name].traits)
            }
            if roots := roots & self._trees.keys():
                found[min(roots & self.goal.empty or roots)].append(consumer)
        return found

    def _servers_on(self, host: str) -> list[ConsumerInfo]:
        return list(map(self.info, self._consumers.get(host, ())))

    def _may_move(self, info: ConsumerInfo, host: str) -> bool:
        tree = self._trees[host]
        if info.group and info.group_policy == "affinity":
            # Nova takes no member away from the others, nor even from its own host.
            alone = self.members[info.group].total() == 1 and info.group not in self._joined
            if tree.has_nova_record or not alone:
                return False
        if self.goal.keep_zones and info.guest and info.guest.zone not in (None, tree.zone):
            # Nova would move it only to the zone that it asked for.
            return False
        is_here = self.fleet.allocations[info.id].keys() <= {p.name for p in tree.pool}
        return is_here and info.id not in self.goal.keep and not why_immovable(info)

    def _resident(self, info: ConsumerInfo, host: str) -> MovableGuest:
        fleet, tree, goal = self.fleet, self._trees[host], self.goal
        allocation, claim = fleet.allocations[info.id], fleet.claims.get(info.id)
        group = _group(info) if info.group_policy in _HARD_POLICIES else None
        if group and group.policy == "affinity" and host not in goal.empty:
            group = None
        aggregates = tree.root.aggregates if goal.keep_aggregates else frozenset()
        key = (
            (info.guest, info.kind, info.status, self.hardware(host), tree.zone, aggregates),
            (info.group, host in goal.empty) if info.group_policy == "affinity" else None,
            tuple(tuple(allocation.get(p.name, {}).items()) for p in tree.pool),
            claim and (claim.thread_policy, *claim.devices.items()),
            claim
            and tuple(
                (p.cell, p.memory, p.cpus, p.page_kib, p.pinned.bit_count(), p.held.bit_count())
                for p in claim.cells
            ),
        )
        if (holding := self._holdings.get(key)) is None:
            guest = guest_to_move(fleet, info)
            request = guest.request(fleet)
            guessed = info.guest is None and bool(request.unknown)
            if why := why_immovable(info):
                request = replace(
                    request, unknown=(*request.unknown, f"{why}, so it cannot be migrated")
                )
            guest = replace(guest, shape=request, zone=tree.zone if goal.keep_zones else guest.zone)
            kept = frozenset(name for name in aggregates if not name.startswith(ZONE_PREFIX))
            memory = sum(amounts.get(MEMORY, 0) for amounts in allocation.values())
            held = held_amounts(fleet, tree, info.id)
            shape = self._shape(guest, kept, group)
            holding = self._holdings[key] = Holding(shape, held, memory, guessed)
        if holding.guessed:
            # On a host that stays in use, the guess matters only if there is another to go to.
            others = len(holding.shape.hosts) - (host in holding.shape.hosts)
            self.has_guessed |= bool(others) or host in goal.empty
        return MovableGuest(info.id, host, Kind(holding.shape, group, False), holding)

    def _shape(
        self, guest: Guest, aggregates: frozenset[str], group: GroupRule | None, own: bool = False
    ) -> Shape:
        """Return a guest's shape, which with `own` is shared only within its group."""
        if group and group.policy == "affinity":
            guest = guest.with_group_policy(group.policy, self.members[group.id])
        rule = (guest.zone, guest.only_hosts, guest.excluded_hosts, aggregates)
        request = guest.request(self.fleet)
        if (shape := self._shapes.get(key := (request, rule, own and group))) is None:
            if rule not in self._allowed:
                self._allowed[rule] = self._hosts_for(guest, aggregates)
            hosts, limited = self._allowed[rule]
            guest = replace(limited, flavor=guest.flavor, shape=request)
            fitter = HostFitter(self.fleet, request, self.view.policy)
            shape = self._shapes[key] = Shape(guest, hosts, fitter)
        return shape

    def _hosts_for(self, guest: Guest, aggregates: frozenset[str]) -> tuple[dict[str, None], Guest]:
        """Return the hosts that a guest may use, and the guest as it is limited to them."""
        guest = replace(guest, draining_hosts=self.goal.empty | self.goal.avoid)
        inside = [self._aggregates.get(name, {}) for name in aggregates]
        hosts = {
            name: None
            for name in min(inside, key=len, default=self._trees)
            if guest.may_use(self._trees[name]) and all(name in each for each in inside)
        }
        if aggregates and 2 * len(hosts) < len(self._trees):
            guest = replace(guest, only_hosts=frozenset(hosts))
        elif aggregates:
            guest = replace(guest, draining_hosts=frozenset(self._trees.keys() - hosts.keys()))
        return hosts, guest

    @cached_property
    def _aggregates(self) -> dict[str, dict[str, object]]:
        found: dict[str, dict[str, object]] = defaultdict(dict)
        for host, tree in self._trees.items():
            for name in tree.root.aggregates:
                found[name][host] = None
        return found


def cost_of(moving: Sequence[MovableGuest]) -> Cost:
    return Cost(len(moving), sum(resident.holding.memory for resident in moving))


def _group(member: ConsumerInfo | NewServer) -> GroupRule | None:
    if member.group is None:
        return None
    return GroupRule(member.group, member.group_policy, member.max_server_per_host)
