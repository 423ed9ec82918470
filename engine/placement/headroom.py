"""How much more fits, and what is free but of no use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from .fitting import Guest, demand_for_host, host_fits, total_free
from .flavors import Demand, Flavor
from .fleet import Fleet
from .layout import HostTree
from .packing import count_fitting
from .providers import (
    CELL_CLASSES,
    DISABLED_TRAIT,
    MEMORY,
    PCPU,
    VCPU,
    VOLUME_TRAIT,
    FreeAmounts,
    Provider,
)
from .rejections import host_rejection


@dataclass(frozen=True, slots=True)
class Headroom:
    """How many more of one flavor fit, if nothing else is added.

    `fits` comes from packing them, and is a lower bound unless `exact`. `by_totals` is what
    dividing the fleet's free totals would promise. `quota` names one that allows fewer than fit.
    """

    flavor: str
    fits: int
    exact: bool
    hosts: int
    by_totals: int
    cells_unknown: bool = False
    quota: str | None = None
    quota_allows: int | None = None


@dataclass(frozen=True, slots=True)
class LargestGuest:
    """The guest with the `most` memory or CPUs `within` one cell or one host. Disk is left out."""

    cpu_class: str
    within: str
    most: str
    cpus: int
    memory: int
    host: str
    cell: int | None


@dataclass(frozen=True, slots=True)
class Stranded:
    host: str
    cell: int | None
    amounts: dict[str, int]
    reason: str


def count_headroom(
    fleet: Fleet, flavor: Flavor, quota_left: Mapping[str, int], zone: str | None = None
) -> Headroom:
    guest = Guest(flavor, zone)
    demand = guest.demand(fleet.layout)
    counts, exact = count_fitting(fleet, guest)
    fits = sum(counts.values())
    free = dict.fromkeys(demand.totals, 0)
    unknown, shared = False, set()
    # One pass, because each pass over a large fleet has to fetch it from memory again.
    for name, tree in fleet.layout.hosts.items():
        if not guest.may_use(tree):
            continue
        unknown = unknown or (name in counts and demand_for_host(demand, tree) is not demand)
        for provider in tree.pool:
            if provider.name in fleet.layout.sharing:
                if provider.name in shared or VOLUME_TRAIT in provider.traits:
                    continue
                shared.add(provider.name)
            for cls, amount in fleet.available[provider.name].items():
                if amount > 0 and cls in free:
                    free[cls] += amount
    by_totals = min((free[cls] // amount for cls, amount in demand.totals.items()), default=fits)
    costs = flavor.quota_costs
    allowed, quota = min(
        (
            (max(quota_left[n], 0) // cost, n)
            for n, cost in costs.items()
            if cost and n in quota_left
        ),
        default=(fits, ""),
    )
    binding = (quota, allowed) if allowed < fits else (None, None)
    return Headroom(flavor.name, fits, exact, len(counts), by_totals, unknown, *binding)


def largest_guests(fleet: Fleet, zone: str | None = None) -> list[LargestGuest]:
    best: dict[tuple[str, str, str], tuple[tuple[int, int], str, int | None]] = {}
    for tree in _hosts_in(fleet, zone):
        if DISABLED_TRAIT in tree.root.traits:
            continue
        places: list[tuple[str, Sequence[Provider], int | None]] = [
            *(("cell", [cell], tree.cell_numbers[cell.name]) for cell in tree.cells),
            ("host", tree.members, None),
        ]
        for within, providers, number in places:
            memory = _largest_amount(fleet.available, providers, MEMORY)
            for cls in (VCPU, PCPU) if memory else ():
                cpus = _largest_amount(fleet.available, providers, cls)
                for most, size in (("memory", (memory, cpus)), ("cpus", (cpus, memory))):
                    key = (cls, within, most)
                    if cpus and (key not in best or size > best[key][0]):
                        best[key] = (size, tree.root.name, number)
    found: dict[object, LargestGuest] = {}
    for (cls, within, most), (size, host, number) in sorted(best.items(), reverse=True):
        memory, cpus = size if most == "memory" else size[::-1]
        guest = LargestGuest(cls, within, most, cpus, memory, host, number)
        found.setdefault((cls, within, cpus, memory), guest)
    return list(found.values())


def _largest_amount(room: FreeAmounts, providers: Sequence[Provider], cls: str) -> int:
    return sum(
        provider.inventories[cls].largest_within(room[provider.name][cls])
        for provider in providers
        if cls in provider.inventories
    )


def _hosts_in(fleet: Fleet, zone: str | None) -> Iterator[HostTree]:
    return (tree for tree in fleet.layout.hosts.values() if zone in (None, tree.zone))


def find_stranded(
    fleet: Fleet, flavors: Sequence[Flavor], zone: str | None = None
) -> list[Stranded]:
    """CPUs and memory that none of the flavors can use, and cells that have only one of the two."""
    smallest_first = sorted(flavors, key=lambda flavor: (flavor.ram, flavor.vcpus))
    demands = [(flavor.name, Guest(flavor).demand(fleet.layout)) for flavor in smallest_first]
    wishes = [(name, demand, demand.totals.keys() & CELL_CLASSES) for name, demand in demands]
    found: list[Stranded] = []
    for tree in _hosts_in(fleet, zone):
        on_host = _stranded_on_host(fleet, tree, wishes)
        found += [on_host] if on_host else _stranded_in_cells(fleet.available, tree)
    return sorted(found, key=lambda item: [-item.amounts.get(cls, 0) for cls in CELL_CLASSES[::-1]])


def _stranded_on_host(
    fleet: Fleet, tree: HostTree, wishes: Sequence[tuple[str, Demand, set[str]]]
) -> Stranded | None:
    room = fleet.available
    idle = {cls: free for cls in CELL_CLASSES if (free := total_free(room, tree.members, cls))}
    failed = []
    for name, demand, classes in wishes:
        if not classes.isdisjoint(idle):
            if next(host_fits(fleet.layout, room, tree, demand), None):
                idle = {cls: free for cls, free in idle.items() if cls not in classes}
            else:
                failed.append((name, demand, classes))
    misses = [
        (host_rejection(room, tree, demand), name)
        for name, demand, classes in failed
        if not classes.isdisjoint(idle)
    ]
    if not misses:
        return None
    miss, name = min(misses, key=lambda pair: pair[0].distance)
    wanted = set[str]().union(*(classes for _, _, classes in failed))
    amounts = {cls: free for cls, free in idle.items() if cls in wanted}
    return Stranded(tree.root.name, None, amounts, f"{name} does not fit: {miss.reason}")


def _stranded_in_cells(room: FreeAmounts, tree: HostTree) -> Iterator[Stranded]:
    for cell in tree.cells:
        free = {cls: amount for cls in CELL_CLASSES if (amount := total_free(room, [cell], cls))}
        if MEMORY in cell.inventories and free and (MEMORY not in free or len(free) == 1):
            reason = f"the cell has no free {'CPU' if MEMORY in free else 'memory'}"
            yield Stranded(tree.root.name, tree.cell_numbers[cell.name], free, reason)
