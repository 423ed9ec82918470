"""Packing many servers at once: how many identical ones fit, and whether a given list could fit."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from .fitting import (
    HostFit,
    host_accepts,
    host_fits,
    providers_for_class,
    request_for_host,
    total_free,
)
from .flavors import FlavorError, HostRequest
from .fleet import Fleet
from .guests import Guest
from .layout import HostTree, Layout
from .names import CELL_CLASSES
from .providers import MAX_AMOUNT, Allocation, FreeAmounts, Provider
from .scheduler import Scheduler
from .search import Amounts, SearchCutShort

_Scratch = dict[str, dict[str, int]]

_EXACT_STEPS = 20_000
_EXACT_GUESTS = 200
_MAX_PER_HOST = 10_000


def count_fitting(fleet: Fleet, guest: Guest) -> tuple[dict[str, int], bool]:
    """Return how many copies of a guest fit together on each host, and whether that is exact.

    If it is not exact, another packing might fit more.
    """
    layout = fleet.layout
    request = guest.request(layout)
    # The hosts take from the shared providers one after another.
    shared = {name: dict(fleet.available[name]) for name in layout.sharing}
    room = {**fleet.available, **shared} if shared else fleet.available
    counts: dict[str, int] = {}
    exact = True
    for name, tree in layout.hosts.items():
        if not (guest.may_use(tree) and host_accepts(request, tree)):
            continue
        count = _count_by_sums(room, shared, tree, request_for_host(request, tree))
        if count is None:
            count = _count_one_by_one(layout, room, shared, tree, request)
            exact = exact and count == 0
        if count:
            counts[name] = count
    if exact and shared and any(shared[name] != fleet.available[name] for name in shared):
        # A host may have used up a pool that another needed more.
        exact = all(
            shared[name][cls] >= amount or shared[name][cls] == fleet.available[name][cls]
            for cls, amount in request.anywhere
            for name in shared
            if cls in shared[name]
        )
    return counts, exact


def _count_copies(room: FreeAmounts, provider: Provider, amounts: Amounts) -> int:
    free, copies = room[provider.name], MAX_AMOUNT
    for cls, amount in amounts:
        if cls not in free or free[cls] < amount or not provider.inventories[cls].allows(amount):
            return 0
        copies = min(copies, free[cls] // amount)
    return copies


def _splits_freely(providers: Sequence[Provider], cls: str, amount: int) -> bool:
    """Say whether the providers' unit rules allow `amount` to be split between them in any way."""
    inventories = (provider.inventories[cls] for provider in providers)
    return all(i.min_unit == i.step_size == 1 and i.max_unit >= amount for i in inventories)


def _count_by_sums(
    room: FreeAmounts, shared: _Scratch, tree: HostTree, request: HostRequest
) -> int | None:
    """Count by arithmetic how many copies fit on a host, or return None if the request is too
    complex.

    What they take from sharing providers is subtracted from `shared`.
    """
    if request.groups or len(set(request.cells)) > 1 or not request.required <= tree.root.traits:
        return None
    count = _MAX_PER_HOST
    if request.cells:
        cells = (cell for cell in tree.cells if cell.traits.isdisjoint(request.forbidden))
        each = sorted(_count_copies(room, cell, request.cells[0]) for cell in cells)
        # Each of a guest's nodes needs a different cell, so room in the largest cells cannot make
        # up for a lack in the others.
        for wanted in range(len(request.cells), 0, -1):
            count = min(count, sum(each) // wanted)
            each = each[:-1]
    whole = []
    for part in request.anywhere:
        if not count:
            return 0
        cls, amount = part
        providers = providers_for_class(tree, request, cls)
        if cls in CELL_CLASSES and len(providers) > 1:
            if not _splits_freely(providers, cls, amount):
                return None
            count = min(count, total_free(room, providers, cls) // amount)
        else:
            count = min(count, sum(_count_copies(room, p, (part,)) for p in providers))
            whole.append((part, providers))
    for (cls, amount), providers in whole if shared else ():
        left = count
        for provider in providers:
            taken = min(left, _count_copies(room, provider, ((cls, amount),)))
            left -= taken
            if provider.name in shared:
                shared[provider.name][cls] -= taken * amount
    return count


def _count_one_by_one(
    layout: Layout, room: FreeAmounts, shared: _Scratch, tree: HostTree, request: HostRequest
) -> int:
    """Count how many copies fit on a host by placing them in turn, which gives a lower bound."""
    scratch = {p.name: shared.get(p.name) or dict(room[p.name]) for p in tree.pool}
    for count in range(_MAX_PER_HOST):
        placed = next(host_fits(layout, scratch, tree, request), None)
        if placed is None:
            return count
        _subtract(scratch, placed.allocation, 1)
    return _MAX_PER_HOST


def _subtract(scratch: _Scratch, allocation: Allocation, times: int) -> None:
    for name, amounts in allocation.items():
        for cls, amount in amounts.items():
            scratch[name][cls] -= amount * times


def could_pack(fleet: Fleet, guests: Sequence[Guest]) -> bool | None:
    """Say whether the guests could all be placed together, or return None if that is not settled.

    Each guest's zone and host rules are taken as fixed, wherever the others go.
    """
    try:
        return _could_pack(fleet, guests)
    except FlavorError:
        return False
    except SearchCutShort:
        return None


def _could_pack(fleet: Fleet, guests: Sequence[Guest]) -> bool | None:
    kinds = Counter(guests)
    requests = {guest: guest.request(fleet.layout) for guest in kinds}
    totals: Counter[str] = Counter()
    for guest, number in kinds.items():
        totals.update({cls: amount * number for cls, amount in requests[guest].totals.items()})
    providers = list(fleet.providers.values())
    if any(total_free(fleet.available, providers, cls) < total for cls, total in totals.items()):
        return False
    scheduler = Scheduler(fleet)
    if any(not scheduler.find(guest) for guest in kinds):
        return None if scheduler.gave_up else False
    for guest, number in kinds.most_common(16):
        counts, exact = count_fitting(fleet, guest)
        enough = sum(counts.values()) >= number
        if (enough and len(kinds) == 1) or (exact and not enough):
            return enough
    ordered = [guests[index] for index in _hardest_first(fleet.layout, guests)]
    for policy in ("pack", "spread"):
        if all(map(Scheduler(fleet.copy(), policy).find_and_claim, ordered)):
            return True
    search = _ExactSearch(fleet, ordered)
    return search.fits(0, 0) or (False if search.is_exhaustive() else None)


def exact_packing(fleet: Fleet, guests: Sequence[Guest]) -> list[HostFit] | None:
    """Return a place for each guest, or None if a bounded search of all arrangements finds none."""
    order = _hardest_first(fleet.layout, guests)
    with suppress(SearchCutShort):
        search = _ExactSearch(fleet, [guests[index] for index in order])
        if search.fits(0, 0):
            placed = dict(zip(order, search.placed, strict=True))
            return [placed[index] for index in range(len(guests))]
    return None


def _hardest_first(layout: Layout, guests: Sequence[Guest]) -> list[int]:
    """Return the guests' indexes, starting with the guest that is hardest to place.

    Guests that may be split over cells go last, where any one split is as good as another.
    """
    ranks = {
        guest: (
            not guest.request(layout).cells,
            guest.only_hosts is None,
            -guest.flavor.ram,
            -guest.flavor.vcpus,
            kind,
        )
        for kind, guest in enumerate(dict.fromkeys(guests))
    }
    return sorted(range(len(guests)), key=lambda index: ranks[guests[index]])


class _ExactSearch:
    """A bounded backtracking search of every way to place a list of guests."""

    def __init__(self, fleet: Fleet, guests: Sequence[Guest]) -> None:
        if len(guests) > _EXACT_GUESTS:
            raise SearchCutShort
        self.placed: list[HostFit] = []
        self._layout = fleet.layout
        self._hosts = list(fleet.layout.hosts.values())
        self._room = {name: dict(free) for name, free in fleet.available.items()}
        self._guests = [(guest, guest.request(fleet.layout)) for guest in guests]
        self._kinds = list(dict.fromkeys(guests))
        self._steps = 0

    def fits(self, index: int, first_host: int) -> bool:
        """Try to place the guests from `index` on, and say whether they all fit.

        The first of them skips the hosts before `first_host`, so that identical guests are tried in
        only one order.
        """
        if index == len(self._guests):
            return True
        alike = self._guests[index + 1 : index + 2] == [self._guests[index]]
        for position, placed in self._options(index, first_host):
            self.placed.append(placed)
            _subtract(self._room, placed.allocation, 1)
            if self.fits(index + 1, position if alike else 0):
                return True
            _subtract(self._room, self.placed.pop().allocation, -1)
        return False

    def _options(self, index: int, first_host: int) -> Iterator[tuple[int, HostFit]]:
        guest, request = self._guests[index]
        tried = set()
        for position, tree in enumerate(self._hosts[first_host:], first_host):
            self._steps += 1
            if self._steps > _EXACT_STEPS:
                raise SearchCutShort
            if guest.may_use(tree) and (state := self._host_signature(tree)) not in tried:
                tried.add(state)
                for placed in list(host_fits(self._layout, self._room, tree, request)):
                    yield position, placed

    def _host_signature(self, tree: HostTree) -> object:
        """Return a value that is equal for hosts that are interchangeable in this search."""
        providers = tuple(
            (
                provider.name if provider.name in self._layout.sharing else None,
                provider.name in tree.cell_numbers,
                provider.traits,
                tuple(provider.inventories.items()),
                tuple(self._room[provider.name].values()),
            )
            for provider in tree.pool
        )
        return providers, tuple(guest.may_use(tree) for guest in self._kinds)

    def is_exhaustive(self) -> bool:
        """Say whether a failed search proves that the guests do not fit.

        The search does not try every split of a guest over cells, so it is a proof only if all
        splits are equivalent.
        """
        for request in {request for _, request in self._guests}:
            for tree in self._hosts:
                for cls, amount in request_for_host(request, tree).anywhere:
                    providers = providers_for_class(tree, request, cls)
                    if cls in CELL_CLASSES and len(providers) > 1:
                        selective = any(
                            d.required or d.forbidden or d.groups for _, d in self._guests
                        )
                        if selective or not _splits_freely(providers, cls, amount):
                            return False
        return True
