"""Placement's part in fitting a server on a host: which providers give each amount."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from .layout import HostTree, Layout
from .names import CELL_CLASSES, DISABLED_TRAIT, DISK, VOLUME_TRAIT
from .providers import Allocation, FreeAmounts, Provider
from .requests import HostRequest
from .search import Amounts, Search, Slot, build_allocation, providers_that_fit

Policy: TypeAlias = Literal["spread", "pack"]


def request_for_host(request: HostRequest, tree: HostTree) -> HostRequest:
    """Adapt a request to a host: classes that its cells lack are asked of the host as a whole.

    The same object is returned if nothing has to change.
    """
    not_by_cell = {cls for cell in request.cells for cls, _ in cell} - tree.cell_classes
    if not not_by_cell:
        return request
    anywhere = dict(request.anywhere)
    for cell in request.cells:
        for cls, amount in cell:
            if cls in not_by_cell:
                anywhere[cls] = anywhere.get(cls, 0) + amount
    cells = (tuple(part for part in cell if part[0] not in not_by_cell) for cell in request.cells)
    return replace(
        request, cells=tuple(cells) if tree.cell_classes else (), anywhere=tuple(anywhere.items())
    )


def host_accepts(request: HostRequest, tree: HostTree) -> bool:
    """Say whether a host is enabled and has none of the request's forbidden traits."""
    traits = tree.root.traits
    return DISABLED_TRAIT not in traits and traits.isdisjoint(request.forbidden)


def providers_for_class(tree: HostTree, request: HostRequest, cls: str) -> list[Provider]:
    """Return the providers from which a server on this host may take a resource class."""
    return [
        provider
        for provider in (tree.members if cls in CELL_CLASSES else tree.pool)
        if cls in provider.inventories
        and provider.traits.isdisjoint(request.forbidden)
        and not (cls == DISK and VOLUME_TRAIT in provider.traits)
    ]


def min_cell_shortfall(room: FreeAmounts, tree: HostTree, request: HostRequest) -> float:
    """Return a quick lower bound for the `Rejection.distance` of a host.

    A result above 0 means that no cell of the host has room for the guest's first cell.
    """
    if not (request.cells and tree.cells):
        return 0.0
    least = float("inf")
    for cell in tree.cells:
        free, lack = room[cell.name], 0.0
        for cls, amount in request.cells[0]:
            if (there := free.get(cls, amount)) < amount:
                lack += 1 - there / amount if there > 0 else 1
        if lack < least:
            least = lack
    return least


def root_has_room(room: FreeAmounts, tree: HostTree, request: HostRequest) -> bool:
    """Say whether a host's root alone has a request's traits and its amounts for `anywhere`."""
    suits = host_accepts(request, tree) and request.required <= tree.root.traits
    return suits and bool(providers_that_fit((tree.root,), request.anywhere, room))


def find_allocations(
    layout: Layout,
    room: FreeAmounts,
    tree: HostTree,
    request: HostRequest,
    policy: Policy = "spread",
    chosen: Sequence[Provider] = (),
) -> Iterator[Allocation]:
    """Yield the ways to allocate a request on a host, best first. It may raise `SearchCutShort`.

    The request must have been adapted by `request_for_host`. `chosen` has the host's cell for each
    of its cells; without that, any will do.
    """
    if not host_accepts(request, tree):
        return
    if tree.is_flat and not (request.cells or request.groups):
        if root_has_room(room, tree, request):
            yield {tree.root.name: dict(request.anywhere)}
        return
    sign = 1 if policy == "pack" else -1

    def best_first(providers: Sequence[Provider], amounts: Amounts) -> list[Provider]:
        # Memory decides before CPUs, and a host's own disk comes before a shared one.
        classes = [cls for cls, _ in reversed(amounts)]
        return sorted(
            providers_that_fit(providers, amounts, room),
            key=lambda p: (p.root != tree.root.name, [sign * room[p.name][c] for c in classes]),
        )

    cells = [cell for cell in tree.cells if cell.traits.isdisjoint(request.forbidden)]
    slots = [Slot(amounts, "cell", provides_traits=True) for amounts in request.cells]
    options = [
        best_first([cell for cell in cells if not chosen or cell is chosen[at]], amounts)
        for at, amounts in enumerate(request.cells)
    ]
    for cls, amount in request.anywhere:
        if cls not in CELL_CLASSES:
            slots.append(Slot(((cls, amount),), provides_traits=True))
            options.append(best_first(providers_for_class(tree, request, cls), ((cls, amount),)))
    for group in request.groups:
        suitable = [
            provider
            for provider in tree.pool
            if group.accepts(provider.traits)
            and not (VOLUME_TRAIT in provider.traits and DISK in dict(group.amounts))
        ]
        slots.append(Slot(group.amounts, "group" if request.isolate else ""))
        options.append(best_first(suitable, group.amounts))
    if not all(options):
        return

    splittable = tuple(part for part in request.anywhere if part[0] in CELL_CLASSES)
    missing = request.required - tree.root.traits
    required = tuple(frozenset([trait]) for trait in missing)

    def attempt(shares: Sequence[tuple[Amounts, Sequence[Provider]]]) -> Iterator[Allocation]:
        every = [*slots, *(Slot(amounts, provides_traits=True) for amounts, _ in shares)]
        choices = [*options, *(providers for _, providers in shares)]
        for picks in Search(every, choices, room, layout, required):
            yield build_allocation(every, picks)

    if not splittable:
        yield from attempt([])
        return
    providers = providers_for_class(tree, request, splittable[0][0])
    whole = attempt([(splittable, best_first(providers, splittable))])
    if first := next(whole, None):
        yield first
        yield from whole
    elif shares := _split_over_cells(room, tree, request, splittable, missing):
        yield from attempt(shares)


def _split_over_cells(
    room: FreeAmounts,
    tree: HostTree,
    request: HostRequest,
    splittable: Amounts,
    missing: frozenset[str],
) -> list[tuple[Amounts, list[Provider]]] | None:
    """Spread the `splittable` CPUs and memory over as few cells as possible.

    This is for amounts that no single cell can serve. Cells with one of the `missing` traits are
    used first. Return None if the amounts do not fit.
    """
    shares: list[tuple[Amounts, list[Provider]]] = []
    for cls, left in splittable:
        providers = providers_for_class(tree, request, cls)
        providers.sort(key=lambda p: (missing.isdisjoint(p.traits), -room[p.name][cls]))
        for index, provider in enumerate(providers):
            inventory = provider.inventories[cls]
            share = inventory.largest_within(min(left, room[provider.name][cls]))
            if share < left:
                # Leave a remainder that the next provider's min_unit allows.
                later = (other.inventories[cls].min_unit for other in providers[index + 1 :])
                share = inventory.largest_within(min(share, left - min(later, default=0)))
            if share:
                shares.append((((cls, share),), [provider]))
                left -= share
        if left:
            return None
    return shares


def total_free(room: FreeAmounts, providers: Sequence[Provider], cls: str) -> int:
    """Add up how much of a resource class is free on these providers."""
    return sum(max(room[provider.name].get(cls, 0), 0) for provider in providers)
