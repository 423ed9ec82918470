"""What if these hosts were emptied: where would everything on them go?"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..model.errors import NoFit, Refused
from .consumers import GONE, ConsumerInfo
from .fitting import Guest, HostFit, Policy
from .flavors import Demand, Flavor
from .fleet import Fleet, host_and_cells
from .packing import could_pack, exact_packing
from .providers import CELL_CLASSES, DISK, HUGE_PAGES, MEMORY, PCPU, VCPU, VOLUME_TRAIT, Allocation
from .rejections import Explanation, NoHost, no_host_result
from .scheduler import Scheduler

_HOSTS_TRIED_FOR_A_GROUP = 200
# Finding a nearest miss looks at every host, so on a large fleet only the first few get one.
_HOST_CHECKS_FOR_REASONS = 150_000
_COST_OF_EXPLAINING = 5


@dataclass(frozen=True, slots=True)
class DrainMove:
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
class DrainResult:
    """`verdict` is `fits`, `no-fit`, or `unknown` when some other arrangement might still fit."""

    hosts: tuple[str, ...]
    verdict: str
    moves: tuple[DrainMove, ...]


@dataclass(frozen=True, slots=True)
class _Evacuee:
    holder: ConsumerInfo
    source: str
    guest: Guest | None
    """None for a volume."""

    def to_move(self, result: HostFit | NoHost) -> DrainMove:
        start = (self.holder.id, self.holder.label, self.source)
        assumed = self.guest is not None and self.holder.guest is None
        if isinstance(result, NoHost):
            return DrainMove(*start, None, (), {}, result.summary, assumed)
        return DrainMove(*start, result.host, result.cells, result.allocation, None, assumed)


def plan_drain(
    fleet: Fleet,
    hosts: Collection[str],
    holders: Mapping[str, ConsumerInfo],
    policy: Policy = "spread",
) -> DrainResult:
    for name in hosts:
        if (root := fleet.provider(name).root) != name:
            raise Refused(f"{name} is a part of {root}; only whole hosts can be drained")
    drained = frozenset(hosts)
    movers = _evacuees(fleet, drained, holders)
    moves = _Evacuation(fleet, drained, holders, policy).run(movers)
    verdict = "fits"
    if _count_unplaced(moves):
        packed = _Evacuation(fleet, drained, holders, "pack" if policy == "spread" else "spread")
        moves = min(moves, packed.run(movers), key=_count_unplaced)
    if _count_unplaced(moves):
        verdict, moves = _search_further(fleet, drained, holders, movers, moves)
    in_order = sorted(moves, key=lambda move: (move.source, move.name))
    return DrainResult(tuple(dict.fromkeys(hosts)), verdict, tuple(in_order))


def _count_unplaced(moves: Sequence[DrainMove]) -> int:
    return sum(move.target is None for move in moves)


def _evacuees(
    fleet: Fleet, drained: frozenset[str], holders: Mapping[str, ConsumerInfo]
) -> list[_Evacuee]:
    movers = []
    for consumer, allocation in fleet.allocations.items():
        on = [fleet.providers[name] for name in allocation]
        if source := next((provider.root for provider in on if provider.root in drained), None):
            holder = holders.get(consumer) or ConsumerInfo(consumer, consumer, GONE)
            guest = None
            if not all(VOLUME_TRAIT in p.traits and set(allocation[p.name]) == {DISK} for p in on):
                known = holder.guest or _guest_from_allocation(fleet, holder.name, allocation)
                guest = replace(known, draining_hosts=drained)
            movers.append(_Evacuee(holder, source, guest))
    # The hardest to place go first.
    return sorted(
        movers,
        key=lambda m: (-m.guest.flavor.ram, -m.guest.flavor.vcpus) if m.guest else (0, 0),
    )


def _guest_from_allocation(fleet: Fleet, name: str, allocation: Allocation) -> Guest:
    host, _ = host_and_cells(fleet, allocation)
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
        self,
        fleet: Fleet,
        drained: frozenset[str],
        holders: Mapping[str, ConsumerInfo],
        policy: Policy,
    ) -> None:
        self._before, self._drained = fleet, drained
        self._scheduler = Scheduler(fleet.copy(), policy)
        self._reasons_left = 1 + _HOST_CHECKS_FOR_REASONS // (len(fleet.layout.hosts) or 1)
        self._group_hosts: dict[str | None, set[str]] = defaultdict(set)
        for holder in holders.values():
            if holder.group and holder.id in fleet.allocations:
                host, _ = host_and_cells(fleet, fleet.allocations[holder.id])
                if host and host not in drained:
                    self._group_hosts[holder.group].add(host)

    def run(self, movers: Sequence[_Evacuee]) -> list[DrainMove]:
        parties: dict[object, list[_Evacuee]] = defaultdict(list)
        for mover in movers:
            together = mover.holder.group_policy == "affinity"
            parties[(mover.holder.group,) if together else mover.holder.id].append(mover)
        return [move for party in parties.values() for move in self._move_together(party)]

    def apply_group_policy(self, mover: _Evacuee, guest: Guest) -> Guest:
        return guest.with_group_policy(
            mover.holder.group_policy, self._group_hosts[mover.holder.group]
        )

    def _move_together(self, party: Sequence[_Evacuee]) -> list[DrainMove]:
        """Servers that must stay together need a host with room for all of them."""
        group = party[0].holder.group
        if len(party) == 1 or self._group_hosts[group]:
            return [self._move(mover) for mover in party]
        too_small: frozenset[str] = frozenset()
        for _ in range(_HOSTS_TRIED_FOR_A_GROUP):
            moves = [self._move(mover, too_small) for mover in party]
            if not _count_unplaced(moves):
                return moves
            for mover in party:
                self._restore_allocation(mover)
            if not (tried := self._group_hosts.pop(group, None)):
                break
            too_small |= tried
        reason = f"no host has room for all {len(party)} servers of its affinity group"
        return [
            replace(move, target=None, cells=(), allocation={}, reason=reason) for move in moves
        ]

    def _move(self, mover: _Evacuee, avoid: frozenset[str] = frozenset()) -> DrainMove:
        consumer, scheduler = mover.holder.id, self._scheduler
        scheduler.release(consumer)
        result: HostFit | NoHost | None
        if mover.guest is None:
            held = self._before.allocations[consumer]
            zone = self._before.zone_of(self._before.providers[next(iter(held))])
            size = sum(amounts[DISK] for amounts in held.values())
            result = scheduler.place_volume(size, zone, self._drained)
            assert result is not None, "a volume's store is in the fleet"
        else:
            guest = self.apply_group_policy(mover, mover.guest)
            guest = replace(guest, excluded_hosts=guest.excluded_hosts | avoid)
            result = scheduler.find(guest) or self._explain_no_host(guest)
        if isinstance(result, HostFit):
            scheduler.claim(consumer, result.allocation)
            if mover.holder.group:
                self._group_hosts[mover.holder.group].add(result.host)
        else:
            self._restore_allocation(mover)
        return mover.to_move(result)

    def _explain_no_host(self, guest: Guest) -> HostFit | NoHost:
        self._reasons_left -= 1
        if self._reasons_left < 0:
            return NoHost(f"no host fits {guest.flavor.name}", Explanation(0, 0, {}, ()))
        in_group = guest.excluded_hosts or guest.only_hosts is not None
        if not in_group and (miss := self._scheduler.closest_rejection(guest)):
            return no_host_result(guest.flavor.name, Explanation(0, 0, {}, (miss,)))
        self._reasons_left -= _COST_OF_EXPLAINING
        return self._scheduler.place(guest)

    def _restore_allocation(self, mover: _Evacuee) -> None:
        """A server that cannot move keeps what it holds on shared providers."""
        self._scheduler.release(mover.holder.id)
        with suppress(NoFit):
            self._scheduler.claim(mover.holder.id, self._before.allocations[mover.holder.id])


def _search_further(
    fleet: Fleet,
    drained: frozenset[str],
    holders: Mapping[str, ConsumerInfo],
    movers: Sequence[_Evacuee],
    moves: list[DrainMove],
) -> tuple[str, list[DrainMove]]:
    """Placing one by one has failed: prove that nothing else would do, or find what does."""
    emptied = fleet.copy()
    emptied.claim({mover.holder.id: {} for mover in movers})
    start = _Evacuation(fleet, drained, holders, "spread")
    servers = [(m, start.apply_group_policy(m, m.guest)) for m in movers if m.guest]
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
        return "no-fit" if any(map(_count_unplaced, lone)) else "unknown", moves
    bound = any(mover.holder.group_policy in ("affinity", "anti-affinity") for mover in movers)
    if not bound and (found := exact_packing(emptied, guests)):
        return "fits", [mover.to_move(placed) for mover, placed in zip(movers, found, strict=True)]
    return "unknown", moves
