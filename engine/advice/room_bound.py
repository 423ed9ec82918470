"""Constraints that limit which hosts can be empty at once, by what their guests need in sum.

They are looser than the scheduler, so they can prove that no more hosts can be emptied, but never
that some can.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from ..placement import Fleet
from ..placement.layout import HostTree
from ..placement.names import DISABLED_TRAIT, MEMORY, PCPU, VCPU, ZONE_PREFIX
from .evacuator import Evacuator, MoveRules
from .program import Program

_Amounts: TypeAlias = tuple[tuple[str, int], ...]
_MOST_VARIABLES = 3_000


class _GuestNeed(NamedTuple):
    """What some guests each need, and where. `group` is an anti-affinity group and its limit."""

    zone: str | None
    aggregates: frozenset[str]
    amounts: _Amounts
    group: tuple[str, int] | None = None


class _HostRoom(NamedTuple):
    """What some hosts each have for the guests that may move."""

    zone: str
    aggregates: frozenset[str]
    amounts: _Amounts


class RoomBound:
    """Assigns guests to hosts by their CPUs and memory. On a large fleet, like ones are pooled."""

    def __init__(self, evacuator: Evacuator, rules: MoveRules) -> None:
        fleet, needs, offers = evacuator.fleet, Counter[_GuestNeed](), {}
        classes = _countable_classes(fleet)
        for host, tree in fleet.layout.hosts.items():
            room = Counter({cls: _capacity(fleet, tree, cls) for cls in classes})
            aggregates = tree.root.aggregates if rules.nearby else frozenset()
            aggregates = frozenset(name for name in aggregates if not name.startswith(ZONE_PREFIX))
            for evacuee in evacuator.guests_on(host):
                info, guest = evacuee.info, evacuee.guest
                if guest is None or fleet.location(info.id)[0] != host:
                    continue
                held, asked = fleet.allocations[info.id], guest.request(fleet).totals
                own = [held[member.name] for member in tree.members if member.name in held]
                amounts = {c: min(sum(a.get(c, 0) for a in own), asked.get(c, 0)) for c in classes}
                if info.id in rules.keep:
                    room.subtract(amounts)
                    continue
                group = None
                if info.group and info.group_policy == "anti-affinity":
                    group = info.group, info.max_server_per_host
                # A guest that is outside its zone already may stay there.
                zone = guest.zone if guest.zone == tree.zone else None
                needs[_GuestNeed(zone, aggregates, tuple(amounts.items()), group)] += 1
            offers[host] = _HostRoom(tree.zone, aggregates, tuple(room.items()))
        needs = _without_broken_groups(evacuator, needs)
        self._needs, self._pools = needs, [(offer, [host]) for host, offer in offers.items()]
        if self.size > _MOST_VARIABLES:
            alike = defaultdict(list)
            for host, offer in offers.items():
                alike[offer].append(host)
            self._needs, self._pools = _pooled(needs, split=False), list(alike.items())
        if self.size > _MOST_VARIABLES:
            self._needs = _pooled(needs, split=True)

    @property
    def size(self) -> int:
        """The most variables that `constrain` adds."""
        return len(self._needs) * len(self._pools)

    def constrain(self, program: Program, empty: Mapping[str, int]) -> None:
        """Demand room for all guests without the hosts whose variable in `empty` is 1."""
        placed: dict[_GuestNeed, dict[int, int]] = {need: {} for need in self._needs}
        for offer, hosts in self._pools:
            emptied, room = program.variable(len(hosts)), dict(offer.amounts)
            program.equal({emptied: -1} | {empty[host]: 1 for host in hosts if host in empty}, 0)
            loads = {cls: {emptied: amount} for cls, amount in offer.amounts}
            for need, count in self._needs.items():
                if need.zone not in (None, offer.zone) or not need.aggregates <= offer.aggregates:
                    continue
                limits = [room[cls] // amount for cls, amount in need.amounts if amount]
                if most := min(count, need.group[1] if need.group else count, *limits):
                    here = program.variable(count)
                    placed[need][here] = 1
                    program.at_most({here: 1, emptied: most}, most * len(hosts))
                    for cls, amount in need.amounts:
                        loads[cls][here] = amount
            for cls, terms in loads.items():
                program.at_most(terms, room[cls] * len(hosts))
        for need, terms in placed.items():
            program.equal(terms, self._needs[need])


def _countable_classes(fleet: Fleet) -> list[str]:
    """Return the classes of which a guest is certain to take its share on its own host."""
    layout = fleet.layout
    left_out = {cls for name in layout.sharing for cls in fleet.providers[name].inventories}
    for tree in layout.hosts.values():
        # Such a host may count pinned CPUs as VCPU.
        has_pins = any(PCPU in member.inventories for member in tree.members)
        if tree.has_nova_record and tree.cells_unknown and (tree.is_described or not has_pins):
            left_out.add(PCPU)
    return [cls for cls in (VCPU, PCPU, MEMORY) if cls not in left_out]


def _capacity(fleet: Fleet, tree: HostTree, cls: str) -> int:
    """Return the most of a class that could be allocated on a host."""
    used = [fleet.used(member.name, cls) for member in tree.members]
    if DISABLED_TRAIT in tree.root.traits:
        return sum(used)
    capacity = sum(map(max, used, (fleet.capacity(member.name, cls) for member in tree.members)))
    pins = sum(p.cell.dedicated.bit_count() for p in tree.cells if p.cell and cls == PCPU)
    return max(capacity, pins)


def _without_broken_groups(evacuator: Evacuator, needs: Counter[_GuestNeed]) -> Counter[_GuestNeed]:
    """Drop the limit of each group that has too many members on a host already."""
    broken = set()
    for host in evacuator.fleet.layout.hosts:
        members = [e.info for e in evacuator.guests_on(host) if e.info.group]
        counts = Counter(info.group for info in members)
        broken |= {info.group for info in members if counts[info.group] > info.max_server_per_host}
    kept = Counter[_GuestNeed]()
    for need, count in needs.items():
        kept[need._replace(group=None) if need.group and need.group[0] in broken else need] += count
    return kept


def _pooled(needs: Counter[_GuestNeed], split: bool) -> Counter[_GuestNeed]:
    """Return fewer, looser needs. With `split`, a guest may be spread over several hosts."""
    pooled, groups = Counter[_GuestNeed](), Counter[_GuestNeed]()
    for need, count in needs.items():
        if need.group:
            groups[need._replace(amounts=())] += count
        if split:
            for cls, amount in need.amounts:
                pooled[_GuestNeed(need.zone, need.aggregates, ((cls, 1),))] += amount * count
        else:
            pooled[need._replace(group=None)] += count
    # In each place, only the group that needs the most hosts matters.
    widest: dict[object, _GuestNeed] = {}
    for need in sorted(groups, key=lambda need: groups[need] / (need.group or ("", 1))[1]):
        widest[need.zone, need.aggregates] = need
    return +pooled + Counter({need: groups[need] for need in widest.values()})
