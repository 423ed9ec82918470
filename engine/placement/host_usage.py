"""Adding up what is taken of a host's cells and devices."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from ..model import limits
from ..model.cpu_sets import format_cpus
from .cells import Cell, CellState, CellUsage, HostClaim, PagePool, with_small_pages
from .hosts import PHYSICAL_FUNCTION, VDPA, VIRTUAL_FUNCTION, DevicePool
from .layout import HostTree
from .names import HUGE_PAGES, MEMORY, PCPU, VCPU, page_size_of
from .providers import FreeAmounts, Inventory, Provider


def cell_states(
    tree: HostTree, claims: Iterable[HostClaim], room: FreeAmounts
) -> tuple[CellState, ...]:
    """Return a host's cells with their usage, from its guests' claims and its free amounts."""
    parts = [part for claim in claims for part in claim.cells]
    states = []
    for provider in tree.cells:
        number = tree.cell_numbers[provider.name]
        cell = provider.cell or _cell_from_inventories(tuple(provider.inventories.items()))
        used = cell.used
        for part in parts:
            if part.cell == number:
                used = used.plus(cell, part)
        if provider.inventories:
            used = _with_allocations(provider, cell, used, room[provider.name])
        states.append(CellState(number, provider.name, cell, used))
    return tuple(states)


@lru_cache(maxsize=1024)
def _cell_from_inventories(items: tuple[tuple[str, Inventory], ...]) -> Cell:
    """Describe a cell of which only the inventories are known."""
    inventories, none = dict(items), Inventory(0)
    shared = min(inventories.get(VCPU, none).total, limits.CPUS)
    dedicated = min(inventories.get(PCPU, none).capacity, limits.CPUS)
    memory = inventories.get(MEMORY, none).total
    pools = [PagePool(size, i.total, i.reserved) for cls, i in items if (size := page_size_of(cls))]
    masks = (1 << shared) - 1, ((1 << dedicated) - 1) << shared
    return Cell(*masks, memory, (), with_small_pages(memory * 1024, pools), numbered=False)


def _with_allocations(
    provider: Provider, cell: Cell, used: CellUsage, free: Mapping[str, int]
) -> CellUsage:
    """Raise a cell's usage to what is allocated on its inventories, with a claim or without."""
    allocated = {cls: item.capacity - free[cls] for cls, item in provider.inventories.items()}
    memory, pages = max(used.memory, allocated.get(MEMORY, 0)), dict(used.pages)
    small_kib = memory * 1024
    for pool in cell.pages[1:]:
        size = pool.size_kib
        if count := max(pages.get(size, 0), allocated.get(HUGE_PAGES.format(size), 0)):
            pages[size] = count
            small_kib -= count * size
    if small_kib > 0:
        size = cell.small_page_kib
        pages[size] = max(pages.get(size, 0), small_kib // size)
    unlisted = max(allocated.get(PCPU, 0) - used.pinned.bit_count(), 0)
    return CellUsage(used.pinned, max(used.cpus, allocated.get(VCPU, 0)), memory, pages, unlisted)


def taken_devices(pools: Sequence[DevicePool], claims: Iterable[HostClaim]) -> list[int]:
    """Return how many devices of each pool are taken, by these claims or without one."""
    held = [claim.devices for claim in claims if claim.devices]
    return [pool.used + sum(devices.get(pool.name, 0) for devices in held) for pool in pools]


def free_devices(pools: Sequence[DevicePool], claims: Iterable[HostClaim]) -> tuple[int, ...]:
    """Return how many devices of each pool are free, beside these claims."""
    taken = taken_devices(pools, claims)
    busy = [pool for pool, count in zip(pools, taken, strict=True) if count and pool.address]
    return tuple(
        0 if any(excludes(other, pool) for other in busy) else max(pool.count - count, 0)
        for pool, count in zip(pools, taken, strict=True)
    )


def excludes(taken: DevicePool, other: DevicePool) -> bool:
    """Say whether a device of one pool is a part of the other's card, or the other way round."""
    if not taken.address or taken.address != other.address:
        return False
    kinds = {taken.type, other.type}
    return PHYSICAL_FUNCTION in kinds and not kinds.isdisjoint((VIRTUAL_FUNCTION, VDPA))


def claim_conflicts(
    claim: HostClaim, tree: HostTree, others: Sequence[HostClaim] | None = None
) -> Iterator[str]:
    """Yield a message for each part of a claim that its host does not have.

    Given the `others` on the host, also yield one for each pin, page or device that they hold.
    """
    cells = {tree.cell_numbers[provider.name]: provider.cell for provider in tree.cells}
    for part in claim.cells:
        where = f"cell {part.cell} of {claim.host}"
        if (cell := cells.get(part.cell)) is None:
            yield f"{where} is not described"
            continue
        if others is None:
            continue
        used = cell.used
        for held in (held for other in others for held in other.cells if held.cell == part.cell):
            used = used.plus(cell, held)
        state = CellState(part.cell, "", cell, used)
        if busy := part.held & ~state.free_cpus:
            yield f"the CPUs {format_cpus(busy)} are not free in {where}"
        room = sum(state.free_pages(p) for p in cell.pages if p.size_kib == part.page_kib)
        if part.page_kib and room * part.page_kib < part.memory * 1024:
            yield f"{where} has only {room} pages of {part.page_kib} KiB free"
    if claim.devices:
        pools = tree.facts.devices or ()
        free = dict(zip((p.name for p in pools), free_devices(pools, others or ()), strict=True))
        for name, count in claim.devices.items():
            if name not in free:
                yield f"{claim.host} has no pool of devices named '{name}'"
            elif others is not None and free[name] < count:
                yield f"{claim.host} has only {free[name]} of the devices '{name}' free"
