"""How many more servers fit in a fleet, and which free capacity no flavor can use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..model.fit import Verdict
from .cell_fit import cell_ratios, shared_room
from .counting import count_fitting
from .fitting import CELLS_UNKNOWN, HostFitter
from .flavors import FlavorError
from .fleet import Fleet
from .guests import Guest
from .host_doubts import size_limit
from .layout import HostTree
from .names import CELL_CLASSES, DISABLED_TRAIT, MEMORY, PCPU, VCPU, VOLUME_TRAIT
from .provider_fit import Policy, total_free
from .providers import FreeAmounts, Provider


@dataclass(frozen=True, slots=True)
class Headroom:
    """How many more servers of one flavor fit, if nothing else is added.

    `fits` are certain to, on so many `hosts`, and are a lower bound unless `exact`. If `unknown`
    has reasons, then other hosts could not be fully checked, and up to `at_most` may fit.
    `by_totals` is what dividing the fleet's free totals would promise. `quota` names a quota that
    allows fewer than fit. `invalid` says why Nova's API would refuse such a server.
    """

    flavor: str
    fits: int
    exact: bool
    hosts: int
    by_totals: int
    cells_unknown: bool = False
    quota: str | None = None
    quota_allows: int | None = None
    verdict: Verdict = "no-fit"
    at_most: int = 0
    unknown: tuple[str, ...] = ()
    invalid: str | None = None

    @property
    def count_text(self) -> str:
        """The count for people, such as `3`, `at least 3` or `unknown (at most 17)`."""
        if self.unknown:
            return f"unknown ({f'{self.fits:,} to' if self.fits else 'at most'} {self.at_most:,})"
        return f"{self.fits:,}" if self.exact else f"at least {self.fits:,}"

    @property
    def notes(self) -> list[str]:
        """The caveats to show beside the count."""
        notes = [f"the {self.quota} quota allows {self.quota_allows:,}"] if self.quota else []
        notes += [f"invalid: {self.invalid}"] if self.invalid else []
        return notes + [why.replace(CELLS_UNKNOWN, "cells unknown") for why in self.unknown]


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
    """Free CPUs or memory on one host or cell that cannot be used, and the reason.

    If `unknown` has reasons, then a flavor may be able to use them after all.
    """

    host: str
    cell: int | None
    amounts: dict[str, int]
    reason: str
    unknown: tuple[str, ...] = ()


def count_headroom(
    fleet: Fleet, guest: Guest, quota_left: Mapping[str, int], policy: Policy = "spread"
) -> Headroom:
    """Count how many more servers like `guest` fit in the fleet, or in the guest's zone."""
    flavor = guest.flavor
    try:
        found = count_fitting(fleet, guest, policy)
    except FlavorError as error:
        return Headroom(flavor.name, 0, True, 0, 0, invalid=str(error))
    certain = [count for host, count in found.counts.items() if host not in found.unknown]
    fits, at_most = sum(certain), sum(found.counts.values())
    unknown = tuple(dict.fromkeys(why for reasons in found.unknown.values() for why in reasons))
    costs = {name: cost for name, cost in flavor.quota_costs.items() if cost and name in quota_left}
    limits = ((max(quota_left[name], 0) // cost, name) for name, cost in costs.items())
    allowed, quota = min(limits, default=(at_most, ""))
    return Headroom(
        flavor.name,
        fits,
        found.exact and not unknown,
        len(certain),
        max(_count_by_totals(fleet, guest), at_most),
        any(why.startswith(CELLS_UNKNOWN) for why in unknown),
        quota if allowed < at_most else None,
        allowed if allowed < at_most else None,
        verdict="fits" if fits else "unknown" if unknown else "no-fit",
        at_most=at_most,
        unknown=unknown,
    )


def _count_by_totals(fleet: Fleet, guest: Guest) -> int:
    """Divide all that is free in the guest's zone by what it needs."""
    totals, shared = guest.request(fleet).totals, set()
    free = dict.fromkeys(totals, 0)
    for tree in _hosts_in(fleet, guest.zone):
        for provider in tree.pool:
            if provider.name in fleet.layout.sharing:
                if provider.name in shared or VOLUME_TRAIT in provider.traits:
                    continue
                shared.add(provider.name)
            for cls, amount in fleet.available[provider.name].items():
                if amount > 0 and cls in free:
                    free[cls] += amount
    return min((free[cls] // amount for cls, amount in totals.items()), default=0)


def largest_guests(fleet: Fleet, zone: str | None = None) -> list[LargestGuest]:
    """Find the largest guests that fit in a cell and on a host, by memory and by CPUs."""
    best: dict[tuple[str, str, str], tuple[tuple[int, int], str, int | None]] = {}
    for tree in _hosts_in(fleet, zone):
        if DISABLED_TRAIT in tree.root.traits:
            continue
        whole = {
            cls: min(_largest_amount(fleet.available, tree.members, cls), size_limit(tree, cls))
            for cls in CELL_CLASSES
        }
        places: list[tuple[int | None, dict[str, int]]] = [*_largest_in_cells(fleet, tree, whole)]
        # Pinned CPUs are never spread over a host as a whole, unless the file has it so.
        places.append((None, whole | {PCPU: 0} if tree.has_nova_record else whole))
        for number, room in places:
            within, memory = "host" if number is None else "cell", room[MEMORY]
            for cls in (VCPU, PCPU) if memory else ():
                cpus = room[cls]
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


def _free_in_cells(fleet: Fleet, tree: HostTree) -> Iterator[tuple[int, dict[str, int]]]:
    """Yield the number of each of a host's cells, and what is free of each class that it has."""
    if tree.facts.cells_unknown:
        return
    for provider, state in zip(tree.cells, fleet.cells(tree.root.name), strict=True):
        free = dict(fleet.available[provider.name])
        if provider.cell:
            cpus, memory = shared_room(state, cell_ratios(tree, provider))
            recorded = {VCPU: cpus, PCPU: state.free_dedicated, MEMORY: memory}
            free = {cls: min(amount, free.get(cls, amount)) for cls, amount in recorded.items()}
        yield state.number, {cls: max(free[cls], 0) for cls in CELL_CLASSES if cls in free}


def _largest_in_cells(
    fleet: Fleet, tree: HostTree, whole: Mapping[str, int]
) -> Iterator[tuple[int, dict[str, int]]]:
    """Yield the most of each class that a guest with small pages can have in each of the cells."""
    states = fleet.cells(tree.root.name)
    for provider, state, (number, free) in zip(
        tree.cells, states, _free_in_cells(fleet, tree), strict=False
    ):
        small = [state.free_pages(pool) * pool.size_kib // 1024 for pool in state.cell.pages[:1]]
        limits = {
            VCPU: [whole[VCPU], state.cell.shared.bit_count()],
            PCPU: [whole[VCPU if state.cell.dedicated == state.cell.shared else PCPU]],
            MEMORY: [whole[MEMORY], *small],
        }
        room = {cls: min(free.get(cls, 0), *limits[cls]) for cls in CELL_CLASSES}
        for cls in room.keys() & provider.inventories:
            room[cls] = provider.inventories[cls].largest_within(room[cls])
        yield number, room


def _largest_amount(room: FreeAmounts, providers: Sequence[Provider], cls: str) -> int:
    return sum(
        provider.inventories[cls].largest_within(room[provider.name][cls])
        for provider in providers
        if cls in provider.inventories
    )


def _hosts_in(fleet: Fleet, zone: str | None) -> Iterator[HostTree]:
    return (tree for tree in fleet.layout.hosts.values() if zone in (None, tree.zone))


def find_stranded(fleet: Fleet, guests: Sequence[Guest], zone: str | None = None) -> list[Stranded]:
    """List the free CPUs and memory that none of the guests can use, most memory first.

    A cell that has only one of the two free is listed too. The guests must be valid.
    """
    smallest_first = sorted(guests, key=lambda guest: (guest.flavor.ram, guest.flavor.vcpus))
    fitters = [HostFitter(fleet, guest.request(fleet)) for guest in smallest_first]
    found: list[Stranded] = []
    for tree in _hosts_in(fleet, zone):
        on_host = _stranded_on_host(fleet, tree, fitters)
        found += [on_host] if on_host else _stranded_in_cells(fleet, tree)
    return sorted(found, key=lambda item: [-item.amounts.get(cls, 0) for cls in CELL_CLASSES[::-1]])


def _stranded_on_host(
    fleet: Fleet, tree: HostTree, fitters: Sequence[HostFitter]
) -> Stranded | None:
    room, host = fleet.available, tree.root.name
    idle = {cls: free for cls in CELL_CLASSES if (free := total_free(room, tree.members, cls))}
    failed = []
    for fitter in fitters:
        if idle and (classes := fitter.asked_of(tree).totals.keys() & idle):
            if (fit := fitter.fit(tree)) and not fit.unknown:
                idle = {cls: free for cls, free in idle.items() if cls not in classes}
            else:
                failed.append((fitter, classes, fit))
    failed = [entry for entry in failed if not entry[1].isdisjoint(idle)]
    if not failed:
        return None
    wanted = set[str]().union(*(classes for _, classes, _ in failed))
    amounts = {cls: free for cls, free in idle.items() if cls in wanted}
    for fitter, _, fit in failed:
        if fit:
            reason = f"unknown whether {fitter.request.flavor_name} fits: {'; '.join(fit.unknown)}"
            return Stranded(host, None, amounts, reason, fit.unknown)
    misses = ((fitter.rejection(tree), fitter.request.flavor_name) for fitter, _, _ in failed)
    miss, name = min(misses, key=lambda pair: pair[0].distance)
    return Stranded(host, None, amounts, f"{name} does not fit: {miss.reason}")


def _stranded_in_cells(fleet: Fleet, tree: HostTree) -> Iterator[Stranded]:
    for number, room in _free_in_cells(fleet, tree):
        free = {cls: amount for cls, amount in room.items() if amount}
        if MEMORY in room and free and (MEMORY not in free or len(free) == 1):
            reason = f"the cell has no free {'CPU' if MEMORY in free else 'memory'}"
            yield Stranded(tree.root.name, number, free, reason)
