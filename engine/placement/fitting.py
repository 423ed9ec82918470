"""Fitting one server on one host: which cells and providers serve what it demands."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from .flavors import Demand, Flavor, flavor_demand
from .layout import HostTree, Layout
from .providers import (
    CELL_CLASSES,
    DISABLED_TRAIT,
    DISK,
    MEMORY,
    PCPU,
    VCPU,
    VOLUME_TRAIT,
    Allocation,
    FreeAmounts,
    Provider,
)
from .search import Amounts, Search, Slot, build_allocation, matches_each_set, providers_that_fit

Policy: TypeAlias = Literal["spread", "pack"]


@dataclass(frozen=True, slots=True)
class Guest:
    """A server to place. `prefer_hosts` and `shun_hosts` only order the hosts that fit."""

    flavor: Flavor
    zone: str | None = None
    boots_from_volume: bool = False
    only_hosts: frozenset[str] | None = None
    excluded_hosts: frozenset[str] = frozenset()
    preferred_hosts: frozenset[str] = frozenset()
    discouraged_hosts: frozenset[str] = frozenset()
    draining_hosts: frozenset[str] = frozenset()
    """Hosts that are being emptied: neither used nor named as a miss."""
    shape: Demand | None = None
    """Stands in for the flavor's demand, where only an allocation is known."""

    def demand(self, layout: Layout) -> Demand:
        return self.shape or flavor_demand(
            self.flavor, self.boots_from_volume, layout.counts_disk, layout.page_sizes
        )

    def with_group_policy(self, policy: str | None, hosts: Collection[str]) -> "Guest":
        """Under a group's policy, given the hosts of the group's other members."""
        others = frozenset(hosts)
        match policy if others else None:
            case "affinity":
                only = others if self.only_hosts is None else others & self.only_hosts
                return replace(self, only_hosts=only)
            case "anti-affinity":
                return replace(self, excluded_hosts=self.excluded_hosts | others)
            case "soft-affinity":
                return replace(self, preferred_hosts=self.preferred_hosts | others)
            case "soft-anti-affinity":
                return replace(self, discouraged_hosts=self.discouraged_hosts | others)
        return self

    def may_use(self, tree: HostTree) -> bool:
        name = tree.root.name
        allowed = self.only_hosts is None or name in self.only_hosts
        barred = name in self.excluded_hosts or name in self.draining_hosts
        return allowed and not barred and self.zone in (None, tree.zone)


@dataclass(frozen=True, slots=True)
class HostFit:
    """`cells_unknown`: the flavor wants NUMA cells, and only the host's totals could be checked."""

    allocation: Allocation
    host: str
    cells: tuple[int, ...] = ()
    cells_unknown: bool = False


def demand_for_host(demand: Demand, tree: HostTree) -> Demand:
    """The demand with the classes that a host does not keep by cell asked of the host instead."""
    unkept = {
        cls
        for cell in demand.cells
        for cls, _ in cell
        if not any(cls in provider.inventories for provider in tree.cells)
    }
    if not unkept:
        return demand
    anywhere = dict(demand.anywhere)
    for cell in demand.cells:
        for cls, amount in cell:
            if cls in unkept:
                anywhere[cls] = anywhere.get(cls, 0) + amount
    cells = (tuple(part for part in cell if part[0] not in unkept) for cell in demand.cells)
    return replace(demand, cells=tuple(filter(None, cells)), anywhere=tuple(anywhere.items()))


def host_accepts(demand: Demand, tree: HostTree) -> bool:
    traits = tree.root.traits
    return DISABLED_TRAIT not in traits and traits.isdisjoint(demand.forbidden)


def providers_for_class(tree: HostTree, demand: Demand, cls: str) -> list[Provider]:
    """The providers from which a server on this host may take a class."""
    return [
        provider
        for provider in (tree.members if cls in CELL_CLASSES else tree.pool)
        if cls in provider.inventories
        and provider.traits.isdisjoint(demand.forbidden)
        and not (cls == DISK and VOLUME_TRAIT in provider.traits)
    ]


def min_cell_shortfall(room: FreeAmounts, tree: HostTree, demand: Demand) -> float:
    """A quick floor for a miss's distance. Above 0, no cell has room for the guest's first."""
    if not (demand.cells and tree.cells):
        return 0.0
    least = float("inf")
    for cell in tree.cells:
        free, lack = room[cell.name], 0.0
        for cls, amount in demand.cells[0]:
            if (there := free.get(cls, amount)) < amount:
                lack += 1 - there / amount if there > 0 else 1
        if lack < least:
            least = lack
    return least


def host_fits(
    layout: Layout, room: FreeAmounts, tree: HostTree, wanted: Demand, policy: Policy = "spread"
) -> Iterator[HostFit]:
    """The ways to put a server on a host, best first."""
    if not host_accepts(wanted, tree):
        return
    demand = demand_for_host(wanted, tree)
    sign = 1 if policy == "pack" else -1

    def best_first(providers: Sequence[Provider], amounts: Amounts) -> list[Provider]:
        # Memory decides before CPUs, and a host's own disk comes before a shared one.
        classes = [cls for cls, _ in reversed(amounts)]
        return sorted(
            providers_that_fit(providers, amounts, room),
            key=lambda p: (p.root != tree.root.name, [sign * room[p.name][c] for c in classes]),
        )

    cells = [cell for cell in tree.cells if cell.traits.isdisjoint(demand.forbidden)]
    slots = [Slot(amounts, "cell", provides_traits=True) for amounts in demand.cells]
    options = [best_first(cells, amounts) for amounts in demand.cells]
    for cls, amount in demand.anywhere:
        if cls not in CELL_CLASSES:
            slots.append(Slot(((cls, amount),), provides_traits=True))
            options.append(best_first(providers_for_class(tree, demand, cls), ((cls, amount),)))
    for group in demand.groups:
        suitable = [
            provider
            for provider in tree.pool
            if matches_each_set(group.required, provider.traits)
            and provider.traits.isdisjoint(group.forbidden)
            and not (VOLUME_TRAIT in provider.traits and DISK in dict(group.amounts))
        ]
        slots.append(Slot(group.amounts, "group" if demand.isolate else ""))
        options.append(best_first(suitable, group.amounts))
    if not all(options):
        return

    floating = tuple(part for part in demand.anywhere if part[0] in CELL_CLASSES)
    missing = demand.required - tree.root.traits
    required = tuple(frozenset([trait]) for trait in missing)

    def attempt(shares: Sequence[tuple[Amounts, Sequence[Provider]]]) -> Iterator[HostFit]:
        every = [*slots, *(Slot(amounts, provides_traits=True) for amounts, _ in shares)]
        choices = [*options, *(providers for _, providers in shares)]
        for picks in Search(every, choices, room, layout, required):
            allocation = build_allocation(every, picks)
            drawn_on = [pick.name for pick in picks[: len(demand.cells)]] or [
                name for name in tree.cell_numbers if name in allocation
            ]
            numbers = tuple(tree.cell_numbers[name] for name in drawn_on)
            yield HostFit(allocation, tree.root.name, numbers, demand is not wanted)

    if not floating:
        yield from attempt([])
        return
    whole = attempt(
        [(floating, best_first(providers_for_class(tree, demand, floating[0][0]), floating))]
    )
    if first := next(whole, None):
        yield first
        yield from whole
    elif shares := _split_over_cells(room, tree, demand, floating, missing):
        yield from attempt(shares)


def _split_over_cells(
    room: FreeAmounts, tree: HostTree, demand: Demand, floating: Amounts, missing: frozenset[str]
) -> list[tuple[Amounts, list[Provider]]] | None:
    """Shares of CPUs and memory that no one cell has, from as few cells as will do."""
    shares: list[tuple[Amounts, list[Provider]]] = []
    for cls, left in floating:
        providers = providers_for_class(tree, demand, cls)
        providers.sort(key=lambda p: (missing.isdisjoint(p.traits), -room[p.name][cls]))
        for index, provider in enumerate(providers):
            inventory = provider.inventories[cls]
            share = inventory.largest_within(min(left, room[provider.name][cls]))
            if share < left:
                # Leave a rest that the next provider's min_unit allows.
                later = (other.inventories[cls].min_unit for other in providers[index + 1 :])
                share = inventory.largest_within(min(share, left - min(later, default=0)))
            if share:
                shares.append((((cls, share),), [provider]))
                left -= share
        if left:
            return None
    return shares


def total_free(room: FreeAmounts, providers: Sequence[Provider], cls: str) -> int:
    return sum(max(room[provider.name].get(cls, 0), 0) for provider in providers)


def host_free_amounts(room: FreeAmounts, tree: HostTree) -> tuple[int, int, int]:
    """What orders hosts: free memory, then shared CPUs, then dedicated ones."""
    memory = shared = dedicated = 0
    for provider in tree.members:
        free = room[provider.name]
        memory += max(free.get(MEMORY, 0), 0)
        shared += free.get(VCPU, 0)
        dedicated += free.get(PCPU, 0)
    return memory, shared, dedicated
