"""Counting how many copies of one server fit on each host of a fleet."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .cell_fit import count_in_cell
from .devices import DeviceShortage
from .fitting import HostFitter
from .fleet import Fleet
from .guests import Guest
from .layout import HostTree
from .names import CELL_CLASSES, PCPU
from .provider_fit import Policy, host_accepts, providers_for_class, total_free
from .providers import MAX_AMOUNT, FreeAmounts, Provider
from .rejections import Rejection
from .requests import HostRequest
from .search import Amounts

_Scratch = dict[str, dict[str, int]]
_MAX_PER_HOST = 10_000


@dataclass(slots=True)
class HostCounts:
    """How many copies of a guest fit together, by host.

    Unless `exact`, another packing might fit more. A host that is in `unknown` could not be fully
    checked, for the reasons given, so its count is only the most that may fit.
    """

    counts: dict[str, int] = field(default_factory=dict)
    unknown: dict[str, tuple[str, ...]] = field(default_factory=dict)
    exact: bool = True


def count_fitting(fleet: Fleet, guest: Guest, policy: Policy = "spread") -> HostCounts:
    """Count the copies of a guest that would be placed on each host, one after another."""
    layout, fitter = fleet.layout, HostFitter(fleet, guest.request(fleet), policy)
    # The hosts take from the shared providers one after another.
    shared = {name: dict(fleet.available[name]) for name in layout.sharing}
    room = {**fleet.available, **shared} if shared else fleet.available
    found, one_by_one = HostCounts(), []
    for name, tree in layout.hosts.items():
        if not guest.may_use(tree) or isinstance(doubts := fitter.doubts_on(tree), Rejection):
            continue
        if doubts:
            found.unknown[name] = doubts
        if (count := _count_by_sums(fitter, room, shared, tree)) is None:
            one_by_one.append(tree)
        elif count:
            found.counts[name] = count
    if one_by_one:
        scratch = _with_shared_usage(fleet, shared)
        _count_one_by_one(HostFitter(scratch, fitter.request, policy), one_by_one, found)
        shared = {name: dict(scratch.available[name]) for name in shared}
    # A host may have used up a pool that another needed more.
    found.exact &= all(
        shared[name][cls] >= amount or shared[name][cls] == fleet.available[name][cls]
        for cls, amount in fitter.request.anywhere
        for name in shared
        if cls in shared[name]
    )
    found.unknown = {name: why for name, why in found.unknown.items() if name in found.counts}
    return found


def _with_shared_usage(fleet: Fleet, shared: _Scratch) -> Fleet:
    """Return a copy of the fleet in which the sharing providers have only `shared` free."""
    scratch = fleet.copy()
    taken = {
        name: {cls: fleet.available[name][cls] - free for cls, free in left.items()}
        for name, left in shared.items()
        if left != fleet.available[name]
    }
    if taken:
        scratch.reset(fleet.providers.values(), {**fleet.allocations, "\0shared": taken})
    return scratch


def _count_one_by_one(fitter: HostFitter, trees: Sequence[HostTree], found: HostCounts) -> None:
    """Place copies on each of these hosts until it is full, and add the counts to `found`."""
    fleet = fitter.fleet
    for tree in trees:
        count = 0
        while count < _MAX_PER_HOST and (placed := fitter.fit(tree)):
            consumer, count = f"\0{len(fleet.allocations)}", count + 1
            fleet.claim({consumer: placed.allocation}, {consumer: placed.claim})
        if count:
            found.counts[tree.root.name] = count
            # On described cells, Nova's own order is the only packing that can be had.
            settled = (tree.is_described or not tree.cell_classes) and not fitter.request.groups
            found.exact &= settled or _has_run_out(fitter, tree)


def _has_run_out(fitter: HostFitter, tree: HostTree) -> bool:
    """Say whether a host lacks the devices or a class for another copy, however it is packed."""
    if tree.facts.devices and isinstance(fitter.device_picker(tree).pick(), DeviceShortage):
        return True
    shared = {cls for p in tree.pool[len(tree.members) :] for cls in p.inventories}
    return any(
        cls not in shared and total_free(fitter.fleet.available, tree.members, cls) < amount
        for cls, amount in fitter.asked_of(tree).totals.items()
    )


def _count_copies(room: FreeAmounts, provider: Provider, amounts: Amounts) -> int:
    free, copies = room[provider.name], MAX_AMOUNT
    for cls, amount in amounts:
        if cls not in free or free[cls] < amount or not provider.inventories[cls].allows(amount):
            return 0
        copies = min(copies, free[cls] // amount)
    return copies


def splits_freely(providers: Sequence[Provider], cls: str, amount: int) -> bool:
    """Say whether the providers' unit rules allow `amount` to be split between them in any way."""
    inventories = (provider.inventories[cls] for provider in providers)
    return all(i.min_unit == i.step_size == 1 and i.max_unit >= amount for i in inventories)


def _count_in_cells(
    fitter: HostFitter, room: FreeAmounts, tree: HostTree, request: HostRequest
) -> int | None:
    """Count the copies that a host's cells hold, or return None if that depends on the order."""
    topology = fitter.topology_on(tree)
    if topology is None and not request.cells:
        return _MAX_PER_HOST
    if topology is None or len(set(topology.cells)) > 1:
        return None
    wanted, states, each = topology.cells[0], fitter.fleet.cells(tree.root.name), []
    if tree.is_described and (
        topology.needs_whole_cores
        or 1 < len(topology.cells) < len(states)
        or (request.ports and any(s.cell.physnets or s.cell.tunneled for s in states))
    ):
        return None
    for provider, state in zip(tree.cells, states, strict=True):
        count = _count_copies(room, provider, request.cells[0]) if request.cells else MAX_AMOUNT
        if count and provider.traits.isdisjoint(request.forbidden):
            ratios = fitter.ratios(tree, state)
            each.append(min(count, count_in_cell(state, wanted, topology.cpu_policy, ratios)))
    # Each of a guest's cells needs a different one of the host's, so room in the largest cannot
    # make up for a lack in the others.
    each.sort(reverse=True)
    needed = len(topology.cells)
    return min(_MAX_PER_HOST, *(sum(each[at:]) // (needed - at) for at in range(needed)))


def _count_by_sums(
    fitter: HostFitter, room: FreeAmounts, shared: _Scratch, tree: HostTree
) -> int | None:
    """Count the copies that fit on a host by arithmetic, or return None if that will not do.

    What they take from sharing providers is subtracted from `shared`.
    """
    request = fitter.asked_of(tree)
    if request.groups or (request.devices and tree.facts.devices is not None):
        return None
    if not (request.required <= tree.root.traits and host_accepts(request, tree)):
        return None
    if (count := _count_in_cells(fitter, room, tree, request)) is None:
        return None
    whole = []
    for part in request.anywhere:
        if not count:
            return 0
        cls, amount = part
        providers = providers_for_class(tree, request, cls)
        if cls in CELL_CLASSES and len(providers) > 1:
            if not splits_freely(providers, cls, amount):
                return None
            copies = total_free(room, providers, cls) // amount
        else:
            copies = sum(_count_copies(room, provider, (part,)) for provider in providers)
            whole.append((part, providers))
        if cls == PCPU and copies < count and request.fallback and tree.is_described:
            return None  # More may fit as VCPU.
        count = min(count, copies)
    for (cls, amount), providers in whole if shared else ():
        left = count
        for provider in providers:
            taken = min(left, _count_copies(room, provider, ((cls, amount),)))
            left -= taken
            if provider.name in shared:
                shared[provider.name][cls] -= taken * amount
    return count
