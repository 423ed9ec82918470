"""What if these hosts were emptied: where would everything on them go?"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..model.errors import NoFit, Refused
from .consumers import GONE, Holder
from .fitting import Guest, Placed, Policy
from .flavors import Demand, Flavor
from .fleet import Fleet, whereabouts
from .misses import Explanation, NoHost, no_host
from .packing import could_pack, exact_packing
from .providers import CELL_CLASSES, DISK, HUGE_PAGES, MEMORY, PCPU, VCPU, VOLUME_TRAIT, Allocation
from .scheduler import Scheduler

_HOSTS_TRIED_FOR_A_GROUP = 200
# Finding a nearest miss looks at every host, so on a large fleet only the first few get one.
_HOST_CHECKS_FOR_REASONS = 150_000
_COST_OF_EXPLAINING = 5


@dataclass(frozen=True, slots=True)
class Move:
    """`target` is None if no place was found, and then `reason` says why.

    `shape_assumed`: its flavor is not known, so it keeps its zone and its present split over cells.
    """

    consumer: str
    name: str
    source: str
    target: str | None
    cells: tuple[int, ...]
    allocation: Allocation
    reason: str | None
    shape_assumed: bool


@dataclass(frozen=True, slots=True)
class Drain:
    """`verdict` is `fits`, `no-fit`, or `unknown` when some other arrangement might still fit."""

    hosts: tuple[str, ...]
    verdict: str
    moves: tuple[Move, ...]


@dataclass(frozen=True, slots=True)
class _Mover:
    holder: Holder
    source: str
    guest: Guest | None
    """None for a volume."""

    def move(self, result: Placed | NoHost) -> Move:
        start = (self.holder.id, self.holder.label, self.source)
        assumed = self.guest is not None and self.holder.guest is None
        if isinstance(result, NoHost):
            return Move(*start, None, (), {}, result.summary, assumed)
        return Move(*start, result.host, result.cells, result.allocation, None, assumed)


def drain(
    fleet: Fleet, hosts: Collection[str], holders: Mapping[str, Holder], policy: Policy = "spread"
) -> Drain:
    for name in hosts:
        if (root := fleet.provider(name).root) != name:
            raise Refused(f"{name} is a part of {root}; only whole hosts can be drained")
    drained = frozenset(hosts)
    movers = _movers(fleet, drained, holders)
    moves = _Evacuation(fleet, drained, holders, policy).run(movers)
    verdict = "fits"
    if _stuck(moves):
        packed = _Evacuation(fleet, drained, holders, "pack" if policy == "spread" else "spread")
        moves = min(moves, packed.run(movers), key=_stuck)
    if _stuck(moves):
        verdict, moves = _second_look(fleet, drained, holders, movers, moves)
    in_order = sorted(moves, key=lambda move: (move.source, move.name))
    return Drain(tuple(dict.fromkeys(hosts)), verdict, tuple(in_order))


def _stuck(moves: Sequence[Move]) -> int:
    return sum(move.target is None for move in moves)


def _movers(fleet: Fleet, drained: frozenset[str], holders: Mapping[str, Holder]) -> list[_Mover]:
    movers = []
    for consumer, allocation in fleet.allocations.items():
        on = [fleet.providers[name] for name in allocation]
        if source := next((provider.root for provider in on if provider.root in drained), None):
            holder = holders.get(consumer) or Holder(consumer, consumer, GONE)
            guest = None
            if not all(VOLUME_TRAIT in p.traits and set(allocation[p.name]) == {DISK} for p in on):
                known = holder.guest or _guest_like(fleet, holder.name, allocation)
                guest = replace(known, closed_hosts=drained)
            movers.append(_Mover(holder, source, guest))
    # The hardest to place go first.
    return sorted(
        movers,
        key=lambda m: (-m.guest.flavor.ram, -m.guest.flavor.vcpus) if m.guest else (0, 0),
    )


def _guest_like(fleet: Fleet, name: str, allocation: Allocation) -> Guest:
    host, _ = whereabouts(fleet, allocation)
    tree = fleet.layout.hosts.get(host or "")
    local_classes = (*CELL_CLASSES, *map(HUGE_PAGES.format, sorted(fleet.layout.page_sizes)))
    cells = []
    totals: Counter[str] = Counter()
    anywhere: Counter[str] = Counter()
    for provider, amounts in allocation.items():
        totals.update(amounts)
        in_cell = tree is not None and provider in tree.cell_numbers
        local = [c for c in local_classes if in_cell and c in amounts]
        cells.append(tuple((c, amounts[c]) for c in local))
        anywhere.update({c: n for c, n in amounts.items() if c not in local})
    shape = Demand(tuple(filter(None, cells)), tuple(anywhere.items()))
    flavor = Flavor(name, totals[VCPU] + totals[PCPU], totals[MEMORY], totals[DISK])
    return Guest(flavor, tree.zone if tree else None, shape=shape)


class _Evacuation:
    def __init__(
        self, fleet: Fleet, drained: frozenset[str], holders: Mapping[str, Holder], policy: Policy
    ) -> None:
        self._before, self._drained = fleet, drained
        self._scheduler = Scheduler(fleet.copy(), policy)
        self._reasons_left = 1 + _HOST_CHECKS_FOR_REASONS // (len(fleet.layout.hosts) or 1)
        self._group_hosts: dict[str | None, set[str]] = defaultdict(set)
        for holder in holders.values():
            if holder.group and holder.id in fleet.allocations:
                host, _ = whereabouts(fleet, fleet.allocations[holder.id])
                if host and host not in drained:
                    self._group_hosts[holder.group].add(host)

    def run(self, movers: Sequence[_Mover]) -> list[Move]:
        parties: dict[object, list[_Mover]] = defaultdict(list)
        for mover in movers:
            together = mover.holder.group_policy == "affinity"
            parties[(mover.holder.group,) if together else mover.holder.id].append(mover)
        return [move for party in parties.values() for move in self._move_party(party)]

    def within_group(self, mover: _Mover, guest: Guest) -> Guest:
        return guest.beside(mover.holder.group_policy, self._group_hosts[mover.holder.group])

    def _move_party(self, party: Sequence[_Mover]) -> list[Move]:
        """Servers that must stay together need a host with room for all of them."""
        group = party[0].holder.group
        if len(party) == 1 or self._group_hosts[group]:
            return [self._move(mover) for mover in party]
        too_small: frozenset[str] = frozenset()
        for _ in range(_HOSTS_TRIED_FOR_A_GROUP):
            moves = [self._move(mover, too_small) for mover in party]
            if not _stuck(moves):
                return moves
            for mover in party:
                self._leave(mover)
            if not (tried := self._group_hosts.pop(group, None)):
                break
            too_small |= tried
        reason = f"no host has room for all {len(party)} servers of its affinity group"
        return [
            replace(move, target=None, cells=(), allocation={}, reason=reason) for move in moves
        ]

    def _move(self, mover: _Mover, avoid: frozenset[str] = frozenset()) -> Move:
        consumer, scheduler = mover.holder.id, self._scheduler
        scheduler.release(consumer)
        result: Placed | NoHost | None
        if mover.guest is None:
            held = self._before.allocations[consumer]
            zone = self._before.zone_of(self._before.providers[next(iter(held))])
            size = sum(amounts[DISK] for amounts in held.values())
            result = scheduler.place_volume(size, zone, self._drained)
            assert result is not None, "a volume's store is in the fleet"
        else:
            guest = self.within_group(mover, mover.guest)
            guest = replace(guest, avoid_hosts=guest.avoid_hosts | avoid)
            result = scheduler.find(guest) or self._refusal(guest)
        if isinstance(result, Placed):
            scheduler.claim(consumer, result.allocation)
            if mover.holder.group:
                self._group_hosts[mover.holder.group].add(result.host)
        else:
            self._leave(mover)
        return mover.move(result)

    def _refusal(self, guest: Guest) -> Placed | NoHost:
        self._reasons_left -= 1
        if self._reasons_left < 0:
            return NoHost(f"no host fits {guest.flavor.name}", Explanation(0, 0, {}, ()))
        in_group = guest.avoid_hosts or guest.only_hosts is not None
        if not in_group and (miss := self._scheduler.nearest_miss(guest)):
            return no_host(guest.flavor.name, Explanation(0, 0, {}, (miss,)))
        self._reasons_left -= _COST_OF_EXPLAINING
        return self._scheduler.place(guest)

    def _leave(self, mover: _Mover) -> None:
        """A server that cannot move keeps what it holds on shared providers."""
        self._scheduler.release(mover.holder.id)
        with suppress(NoFit):
            self._scheduler.claim(mover.holder.id, self._before.allocations[mover.holder.id])


def _second_look(
    fleet: Fleet,
    drained: frozenset[str],
    holders: Mapping[str, Holder],
    movers: Sequence[_Mover],
    moves: list[Move],
) -> tuple[str, list[Move]]:
    """Placing one by one has failed: prove that nothing else would do, or find what does."""
    emptied = fleet.copy()
    emptied.claim({mover.holder.id: {} for mover in movers})
    start = _Evacuation(fleet, drained, holders, "spread")
    servers = [(m, start.within_group(m, m.guest)) for m in movers if m.guest]
    guests = [guest for _, guest in servers]
    apart: dict[str | None, list[Guest]] = defaultdict(list)
    for mover, guest in servers:
        if mover.holder.group_policy == "anti-affinity":
            apart[mover.holder.group].append(guest)
    too_few_hosts = any(
        sum(any(g.may_use(tree) for g in group) for tree in fleet.layout.hosts.values())
        < len(group)
        for group in apart.values()
    )
    if too_few_hosts or could_pack(emptied, guests) is False:
        return "no-fit", moves
    if len(servers) < len(movers):
        lone = [
            _Evacuation(fleet, drained, holders, "pack").run([m]) for m in movers if not m.guest
        ]
        return "no-fit" if any(map(_stuck, lone)) else "unknown", moves
    bound = any(mover.holder.group_policy in ("affinity", "anti-affinity") for mover in movers)
    if not bound and (found := exact_packing(emptied, guests)):
        return "fits", [mover.move(placed) for mover, placed in zip(movers, found, strict=True)]
    return "unknown", moves
