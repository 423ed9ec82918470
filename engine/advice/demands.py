"""What guests need and hold on a host, as amounts that can be added up.

This is looser than the scheduler: whatever the scheduler accepts also fits by these sums. So they
can prove that a plan is the best or that there is none, but only the scheduler says that one works.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, permutations
from math import perm
from typing import NamedTuple, TypeAlias

from ..placement import CellState, Fleet
from ..placement.cell_fit import UNLIMITED, cell_ratios, shared_room, usable_pools
from ..placement.fitting import HostFitter
from ..placement.host_usage import taken_devices
from ..placement.layout import HostTree
from ..placement.names import MEMORY, PCPU, VCPU, page_size_of
from ..placement.provider_fit import providers_for_class
from ..placement.providers import Provider
from ..placement.search import SearchCutShort
from ..placement.topology import GuestCell

_MOST_ARRANGEMENTS = 2_000


class HostResource(NamedTuple):
    """One thing that a host has an amount of. It is the same on hosts of the same hardware.

    `record` is `inventory`, `shared` for that of a sharing provider, `cell`, `pages` or `devices`.
    `key` is a provider's or a pool's position, a sharing provider's name, or a size of pages.
    """

    record: str
    key: int | str
    name: str
    cell: int | None


Source: TypeAlias = frozenset[HostResource]
"""The resources of which any may supply an amount."""
Demand: TypeAlias = Mapping[Source, int]
Amounts: TypeAlias = Mapping[HostResource, int]


def hardware(tree: HostTree) -> Hashable:
    """Return a value that is equal for hosts on which every guest has the same demands."""
    facts = tree.facts
    members = tuple(
        (tree.cell_numbers.get(p.name), p.traits, tuple(p.inventories.items()), p.cell)
        for p in tree.members
    )
    shared = tuple(provider.name for provider in tree.pool[len(members) :])
    ratios = facts.cpu_ratio, facts.ram_ratio
    return members, shared, facts.devices, ratios, facts.has_numa, facts.cells_unknown


def is_shared(source: Source) -> bool:
    """Say whether other hosts draw on a part of a source too."""
    return any(resource.record == "shared" for resource in source)


def taken_from(source: Source, demand: Demand) -> int:
    """Return how much of a demand must come from within a source."""
    return sum(amount for own, amount in demand.items() if own <= source)


def amount_in(source: Source, amounts: Amounts) -> int:
    return sum(max(amounts.get(resource, 0), 0) for resource in source)


def _inventory(tree: HostTree, provider: Provider, cls: str) -> HostResource:
    at = next(at for at, other in enumerate(tree.pool) if other.name == provider.name)
    if at >= len(tree.members):
        return HostResource("shared", provider.name, cls, None)
    return HostResource("inventory", at, cls, tree.cell_numbers.get(provider.name))


def _pages(state: CellState, size_kib: int) -> HostResource:
    name = MEMORY if size_kib == state.cell.small_page_kib else "huge pages"
    return HostResource("pages", size_kib, name, state.number)


def _devices(tree: HostTree) -> list[HostResource]:
    pools = enumerate(tree.facts.devices or ())
    return [HostResource("devices", at, "PCI devices", pool.cell) for at, pool in pools]


def free_amounts(fleet: Fleet, tree: HostTree) -> dict[HostResource, int]:
    """Return what is free on a host. An amount is negative when over capacity."""
    host = tree.root.name
    free = {
        _inventory(tree, provider, cls): amount
        for provider in tree.pool
        for cls, amount in fleet.available[provider.name].items()
    }
    for state in fleet.cells(host):
        cpus, memory = shared_room(state, cell_ratios(tree, fleet.providers[state.provider]))
        for cls, amount in ((VCPU, cpus), (MEMORY, memory), (PCPU, state.free_dedicated)):
            free[HostResource("cell", 0, cls, state.number)] = amount
        for pool in state.cell.pages:
            free[_pages(state, pool.size_kib)] = -(-state.free_pages(pool) * pool.size_kib // 1024)
    if pools := tree.facts.devices:
        taken = taken_devices(pools, fleet.claims_on(host).values())
        for resource, device_pool, count in zip(_devices(tree), pools, taken, strict=True):
            free[resource] = device_pool.count - count
    return free


def held_amounts(fleet: Fleet, tree: HostTree, consumer: str) -> dict[HostResource, int]:
    """Return the most that a consumer frees on its host by leaving."""
    allocation, claim = fleet.allocations[consumer], fleet.claims.get(consumer)
    allocated, claimed = Counter[HostResource](), Counter[HostResource]()
    for provider in tree.pool:
        for cls, amount in allocation.get(provider.name, {}).items():
            allocated[_inventory(tree, provider, cls)] = amount
    for state in fleet.cells(tree.root.name):
        small = state.cell.small_page_kib
        for cls, amount in allocation.get(state.provider, {}).items():
            allocated[HostResource("cell", 0, cls, state.number)] = amount
            if cls == MEMORY:
                allocated[_pages(state, small)] += amount
            elif size := page_size_of(cls):
                allocated[_pages(state, size)] += amount * size // 1024
                allocated[_pages(state, small)] -= amount * size // 1024
        for part in claim.cells if claim else ():
            if part.cell == state.number:
                amounts = {VCPU: part.cpus, MEMORY: part.memory, PCPU: part.held.bit_count()}
                claimed.update(
                    {HostResource("cell", 0, c, part.cell): n for c, n in amounts.items()}
                )
                claimed[_pages(state, part.page_kib or small)] += part.memory
    for resource, pool in zip(_devices(tree), tree.facts.devices or (), strict=True):
        claimed[resource] = claim.devices.get(pool.name, 0) if claim else 0
    return dict(allocated | claimed)


def possible_demands(fitter: HostFitter, tree: HostTree) -> tuple[Demand, ...]:
    """Return a demand for each choice of cells with which a guest fits on a host that is empty.

    The fitter's fleet must have no allocations.
    """
    seen: set[frozenset[int]] | None = None
    with suppress(SearchCutShort):
        fits = list(islice(fitter.fits(tree), _MOST_ARRANGEMENTS))
        if not fits:
            return ()
        if len(fits) < _MOST_ARRANGEMENTS:
            seen = {frozenset(fit.cells) for fit in fits}
    topology, states = fitter.topology_on(tree), fitter.fleet.cells(tree.root.name)
    count = len(topology.cells if topology else fitter.asked_of(tree).cells)
    choices: Iterator[Sequence[CellState]] = iter([()])
    if 0 < perm(len(states), count) <= _MOST_ARRANGEMENTS:
        choices = permutations(states, count)
    demands: dict[Hashable, Demand] = {}
    for chosen in choices:
        numbers = {state.number for state in chosen}
        if not topology or seen is None or any(numbers <= cells for cells in seen):
            demand = Counter[Source]()
            for source, amount in _needs(fitter, tree, chosen):
                demand[source] += amount
            demands.setdefault(frozenset((+demand).items()), dict(+demand))
    return tuple(demands.values())


def _needs(
    fitter: HostFitter, tree: HostTree, chosen: Sequence[CellState]
) -> Iterator[tuple[Source, int]]:
    """Yield what a guest needs on the `chosen` cells. If none are chosen, any will do."""
    request, topology = fitter.asked_of(tree), fitter.topology_on(tree)

    def inventories(providers: Sequence[Provider], *classes: str) -> Source:
        return frozenset(
            _inventory(tree, p, cls) for p in providers for cls in classes if cls in p.inventories
        )

    for at, amounts in enumerate(request.cells):
        cells = [cell for cell in tree.cells if not chosen or cell.name == chosen[at].provider]
        yield from ((inventories(cells, cls), amount) for cls, amount in amounts)
    # Where Placement is out of PCPU, Nova asks for VCPU instead, and leaves the rest to the cells.
    fallback = fitter.request.fallback if tree.is_described and not request.cells else None
    for cls, amount in request.anywhere:
        if cls == PCPU and fallback and fitter.fleet.config.pcpu_fallback:
            yield inventories(tree.members, PCPU, VCPU), min(amount, fallback.totals[VCPU])
        else:
            yield inventories(providers_for_class(tree, request, cls), cls), amount
    for group in request.groups:
        suitable = [provider for provider in tree.pool if group.accepts(provider.traits)]
        yield from ((inventories(suitable, cls), amount) for cls, amount in group.amounts)
    near = {state.number for state in chosen} if topology else set()
    for wanted in request.devices if tree.facts.devices is not None else ():
        circles: dict[str, set[int | None]] = {"required": {*near}, "legacy": {*near, None}}
        cells_allowed = circles.get(wanted.numa_policy)
        usable = (
            resource
            for resource, pool in zip(_devices(tree), tree.facts.devices or (), strict=True)
            if wanted.matches(pool) and wanted.may_take(pool)
            if not (near and cells_allowed) or pool.cell in cells_allowed
        )
        yield frozenset(usable), wanted.count
    for state, part in zip(chosen, topology.cells if topology else (), strict=False):
        assert topology
        has_limits = fitter.ratios(tree, state) is not UNLIMITED
        yield from _cell_needs(state, part, topology.cpu_policy, has_limits)


def _cell_needs(
    state: CellState, wanted: GuestCell, policy: str, has_limits: bool
) -> Iterator[tuple[Source, int]]:
    """Yield the amounts that `check_cell` looks for in Nova's record of a cell."""
    cell, amounts = state.cell, {PCPU: wanted.pinned + wanted.emulator}
    if has_limits:
        amounts |= {VCPU: wanted.shared, MEMORY: wanted.memory}
    for cls, amount in amounts.items() if cell.numbered else ():
        yield frozenset([HostResource("cell", 0, cls, state.number)]), amount
    if cell.pages and cell.memory and (wanted.pages or policy != "shared"):
        pools = usable_pools(cell, wanted)
        yield frozenset(_pages(state, pool.size_kib) for pool in pools), wanted.memory
