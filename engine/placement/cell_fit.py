"""Fitting one cell of a guest into one cell of a host, as Nova does."""

from collections.abc import Sequence
from typing import NamedTuple

from .cells import LARGEST_SMALL_PAGE_KIB, Cell, CellClaim, CellState, PagePool
from .layout import HostTree
from .names import MEMORY, PCPU, VCPU
from .pinning import Pins, choose_pins
from .providers import MAX_AMOUNT, Provider
from .topology import GuestCell, GuestTopology

# The rules by which a cell turns a guest away.
TOO_WIDE, NO_ROOM, NO_PAGE_SIZE, NO_PAGES, NO_CORES = (
    "wider than a cell",
    "no cell with room",
    "page size",
    "not enough pages",
    "thread policy",
)


class CellMiss(NamedTuple):
    """Why a cell does not take a guest: it has only `free` of what is `needed` of a class."""

    rule: str
    resource_class: str
    needed: int
    free: int


class Ratios(NamedTuple):
    """How far a cell's shared CPUs and its memory may be overcommitted."""

    cpu: float
    ram: float


UNLIMITED = Ratios(MAX_AMOUNT, MAX_AMOUNT)


def cell_ratios(tree: HostTree, provider: Provider) -> Ratios:
    """Return a cell's overcommit: as Nova records it for the host, or else as Placement does."""
    facts = tree.facts
    if facts.cpu_ratio is not None and facts.ram_ratio is not None:
        return Ratios(facts.cpu_ratio, facts.ram_ratio)
    listed = {**tree.root.inventories, **provider.inventories}
    cpu, ram = (listed[cls].allocation_ratio if cls in listed else 1.0 for cls in (VCPU, MEMORY))
    return Ratios(facts.cpu_ratio or cpu, facts.ram_ratio or ram)


def wants_huge_pages(cell: GuestCell) -> bool:
    pages = cell.pages
    return pages == "large" or (isinstance(pages, int) and pages > LARGEST_SMALL_PAGE_KIB)


def usable_pools(cell: Cell, wanted: GuestCell) -> Sequence[PagePool]:
    """Return the pools that a guest may take its memory from, in the order that they are tried."""
    pools, pages, kib = cell.pages, wanted.pages, wanted.memory * 1024
    if pages in (0, "small") or not (cell.numbered or pages == "any" or wants_huge_pages(wanted)):
        return pools[:1]
    if isinstance(pages, int):
        return [pool for pool in pools if pool.size_kib == pages and not kib % pages]
    largest_first = pools[:0:-1] if pages == "large" else pools[::-1]
    return [pool for pool in largest_first if not kib % pool.size_kib]


def _width_miss(cell: Cell, wanted: GuestCell) -> CellMiss | None:
    """Check that a guest is not larger than the cell, which no overcommit makes up for."""
    # Where only inventories are known, a cell that has none of a class leaves it to the host.
    if (cpus := cell.shared.bit_count()) < wanted.shared and (cpus or cell.numbered):
        return CellMiss(TOO_WIDE, VCPU, wanted.shared, cpus)
    pins = wanted.pinned + wanted.emulator
    if (cpus := cell.dedicated.bit_count()) < pins and cell.numbered:
        return CellMiss(TOO_WIDE, PCPU, pins, cpus)
    if cell.memory < wanted.memory and (cell.memory or cell.numbered):
        return CellMiss(TOO_WIDE, MEMORY, wanted.memory, cell.memory)
    return None


def _page_room(state: CellState, pool: PagePool, wanted: GuestCell, policy: str) -> int:
    """Return the MiB of a pool that a guest can count on.

    A shared guest that asks for no page size may be overcommitted, so all small pages count.
    """
    pages = state.free_pages(pool) if wanted.pages or policy != "shared" else pool.total
    return pages * pool.size_kib // 1024


def shared_room(state: CellState, ratios: Ratios) -> tuple[int, int]:
    """Return how many more shared CPUs and MiB a cell's ratios allow. Either may be negative."""
    cell, used = state.cell, state.used
    cpus = int(cell.shared.bit_count() * ratios.cpu) - used.cpus
    return cpus, int(cell.memory * ratios.ram) - used.memory


def check_cell(
    state: CellState, wanted: GuestCell, topology: GuestTopology, ratios: Ratios
) -> int | CellMiss:
    """Say why one of a guest's cells does not fit in a host's, or else which pages it would get.

    That is their size in KiB, or 0 if it asks for none. Of a cell that has only inventories, this
    checks the size and the pages, and the rest is for Placement's record to say.
    """
    cell, policy, memory, page_kib = state.cell, topology.cpu_policy, wanted.memory, 0
    if miss := _width_miss(cell, wanted):
        return miss
    if cell.pages and cell.memory:
        pools, most = usable_pools(cell, wanted), 0
        for pool in pools:
            if (room := _page_room(state, pool, wanted, policy)) >= memory:
                page_kib = pool.size_kib if wanted.pages else 0
                break
            most = max(most, room)
        else:
            listed = any(pool.total for pool in pools)
            return CellMiss(NO_PAGES if listed else NO_PAGE_SIZE, MEMORY, memory, most)
    if cell.numbered and policy != "dedicated":
        cpus, mib = shared_room(state, ratios)
        if cpus < wanted.shared:
            return CellMiss(NO_ROOM, VCPU, wanted.shared, max(cpus, 0))
        if mib < memory:
            return CellMiss(NO_ROOM, MEMORY, memory, max(mib, 0))
    if cell.numbered and policy != "shared":
        needed, free = wanted.pinned + wanted.emulator, state.free_dedicated
        if free < needed:
            return CellMiss(NO_ROOM, PCPU, needed, free)
        if topology.needs_whole_cores and not choose_pins(state, wanted, topology.thread_policy):
            return CellMiss(NO_CORES, PCPU, needed, free)
    return page_kib


def claim_cell(
    state: CellState, wanted: GuestCell, topology: GuestTopology, page_kib: int
) -> CellClaim:
    """Return what one of a guest's cells would hold of a host's cell that `check_cell` passed."""
    pins = state.cell.numbered and choose_pins(state, wanted, topology.thread_policy)
    return CellClaim(state.number, wanted.memory, wanted.shared, *(pins or Pins(0)), page_kib)


def count_in_cell(state: CellState, wanted: GuestCell, policy: str, ratios: Ratios) -> int:
    """Count how many such guest cells fit in a host's cell, if any free CPU may be pinned."""
    if _width_miss(state.cell, wanted):
        return 0
    cell, memory, counts = state.cell, wanted.memory or 1, [MAX_AMOUNT]
    if cell.pages and cell.memory:
        room = sum(
            _page_room(state, p, wanted, policy) // memory for p in usable_pools(cell, wanted)
        )
        counts.append(room if wanted.pages or policy != "shared" or not room else MAX_AMOUNT)
    if cell.numbered and policy != "dedicated":
        cpus, mib = shared_room(state, ratios)
        counts += [cpus // wanted.shared if wanted.shared else MAX_AMOUNT * (cpus >= 0)]
        counts += [mib // memory]
    if cell.numbered and (pins := wanted.pinned + wanted.emulator):
        counts.append(state.free_dedicated // pins)
    return max(min(counts), 0)
