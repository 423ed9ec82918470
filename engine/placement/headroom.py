"""How many more servers fit in a fleet, and which free capacity no flavor can use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from .fitting import host_fits, request_for_host, total_free
from .flavors import Flavor, HostRequest
from .fleet import Fleet
from .guests import Guest
from .layout import HostTree
from .names import CELL_CLASSES, DISABLED_TRAIT, MEMORY, PCPU, VCPU, VOLUME_TRAIT
from .packing import count_fitting
from .providers import FreeAmounts, Provider
from .rejections import host_rejection


@dataclass(frozen=True, slots=True)
class Headroom:
    """How many more servers of one flavor fit, if nothing else is added.

    `fits` comes from packing them, and is a lower bound unless `exact`. `by_totals` is what
    dividing the fleet's free totals would promise. `quota` names a quota that allows fewer than
    fit.
    """

    flavor: str
    fits: int
    exact: bool
    hosts: int
    by_totals: int
    cells_unknown: bool = False
    quota: str | None = None
    quota_allows: int | None = None

    @property
    def notes(self) -> list[str]:
        """The caveats to show beside the count."""
        notes = [f"the {self.quota} quota allows {self.quota_allows:,}"] if self.quota else []
        return notes + ["cells unknown"] * self.cells_unknown


@dataclass(frozen=True, slots=True)
class LargestGuest:
    """The largest guest that fits `within` one `cell` or one `host`, ignoring disk.

    `most` says whether it is the largest by `memory` or by `cpus`.
    """

    cpu_class: str
    within: str
    most: str
    cpus: int
    memory: int
    host: str
    cell: int | None


@dataclass(frozen=True, slots=True)
class Stranded:
    """Free CPUs or memory on one host or cell that cannot be used, and the reason."""

    host: str
    cell: int | None
    amounts: dict[str, int]
    reason: str


def count_headroom(
    fleet: Fleet, flavor: Flavor, quota_left: Mapping[str, int], zone: str | None = None
) -> Headroom:
    """Count how many more servers of a flavor fit in the fleet, or in one zone of it."""
    guest = Guest(flavor, zone)
    request = guest.request(fleet.layout)
    counts, exact = count_fitting(fleet, guest)
    fits = sum(counts.values())
    free = dict.fromkeys(request.totals, 0)
    unknown, shared = False, set()
    # One pass, because each pass over a large fleet has to fetch it from memory again.
    for name, tree in fleet.layout.hosts.items():
        if not guest.may_use(tree):
            continue
        unknown = unknown or (name in counts and request_for_host(request, tree) is not request)
        for provider in tree.pool:
            if provider.name in fleet.layout.sharing:
                if provider.name in shared or VOLUME_TRAIT in provider.traits:
                    continue
                shared.add(provider.name)
            for cls, amount in fleet.available[provider.name].items():
                if amount > 0 and cls in free:
                    free[cls] += amount
    by_totals = min((free[cls] // amount for cls, amount in request.totals.items()), default=fits)
    costs = {name: cost for name, cost in flavor.quota_costs.items() if cost and name in quota_left}
    limits = ((max(quota_left[name], 0) // cost, name) for name, cost in costs.items())
    allowed, quota = min(limits, default=(fits, ""))
    binding = (quota, allowed) if allowed < fits else (None, None)
    return Headroom(flavor.name, fits, exact, len(counts), by_totals, unknown, *binding)


def largest_guests(fleet: Fleet, zone: str | None = None) -> list[LargestGuest]:
    """Find the largest guests that fit in a cell and on a host, by memory and by CPUs."""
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
    """List the free CPUs and memory that none of the flavors can use, most memory first.

    A cell that has only one of the two free is listed too.
    """
    smallest_first = sorted(flavors, key=lambda flavor: (flavor.ram, flavor.vcpus))
    requests = [(flavor.name, Guest(flavor).request(fleet.layout)) for flavor in smallest_first]
    by_flavor = [
        (name, request, request.totals.keys() & CELL_CLASSES) for name, request in requests
    ]
    found: list[Stranded] = []
    for tree in _hosts_in(fleet, zone):
        on_host = _stranded_on_host(fleet, tree, by_flavor)
        found += [on_host] if on_host else _stranded_in_cells(fleet.available, tree)
    return sorted(found, key=lambda item: [-item.amounts.get(cls, 0) for cls in CELL_CLASSES[::-1]])


def _stranded_on_host(
    fleet: Fleet, tree: HostTree, by_flavor: Sequence[tuple[str, HostRequest, set[str]]]
) -> Stranded | None:
    room = fleet.available
    idle = {cls: free for cls in CELL_CLASSES if (free := total_free(room, tree.members, cls))}
    failed = []
    for name, request, classes in by_flavor:
        if not classes.isdisjoint(idle):
            if next(host_fits(fleet.layout, room, tree, request), None):
                idle = {cls: free for cls, free in idle.items() if cls not in classes}
            else:
                failed.append((name, request, classes))
    misses = [
        (host_rejection(room, tree, request), name)
        for name, request, classes in failed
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
