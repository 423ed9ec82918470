"""NUMA cells as Nova records them: their CPUs and pages, and what each guest holds of those."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..model.cpu_sets import CpuMask
from ..model.host_claims import CellClaim as CellClaim
from ..model.host_claims import HostClaim as HostClaim

SMALL_PAGE_KIB = 4
LARGEST_SMALL_PAGE_KIB = 64


@dataclass(frozen=True, slots=True)
class PagePool:
    """A cell's memory pages of one size. Guests never get the `reserved` ones."""

    size_kib: int
    total: int
    reserved: int = 0


@dataclass(frozen=True, slots=True)
class CellUsage:
    """What is taken of a cell: pinned CPUs, guests' shared CPUs, MiB, and pages by size in KiB."""

    pinned: CpuMask = 0
    cpus: int = 0
    memory: int = 0
    pages: Mapping[int, int] = field(default_factory=dict, hash=False)
    unlisted_pins: int = 0
    """How many more dedicated CPUs are allocated, where it is not known which."""

    def plus(self, cell: "Cell", claim: CellClaim) -> "CellUsage":
        """Return this usage of `cell` with a guest's claim added."""
        return self._changed(cell, claim, self.pinned | claim.held, 1)

    def minus(self, cell: "Cell", claim: CellClaim) -> "CellUsage":
        """Return this usage of `cell` without a guest's claim. No figure falls below 0."""
        return self._changed(cell, claim, self.pinned & ~claim.held, -1)

    def _changed(self, cell: "Cell", claim: CellClaim, pinned: CpuMask, sign: int) -> "CellUsage":
        size, pages = claim.page_kib or cell.small_page_kib, dict(self.pages)
        pages[size] = pages.get(size, 0) + sign * (claim.memory * 1024 // size)
        if pages[size] <= 0:
            del pages[size]
        cpus, memory = self.cpus + sign * claim.cpus, self.memory + sign * claim.memory
        return CellUsage(pinned, max(cpus, 0), max(memory, 0), pages, self.unlisted_pins)


@dataclass(frozen=True, slots=True)
class Cell:
    """One NUMA cell of a host. `memory` is in MiB, and includes every pool of pages.

    On a host where neither CPU set is configured, `shared` and `dedicated` are the same.
    """

    shared: CpuMask
    dedicated: CpuMask
    memory: int
    cores: tuple[CpuMask, ...]
    """The threads of each core, in the order in which they are tried for pinning."""
    pages: tuple[PagePool, ...]
    """The pools, smallest size first. The first has the small pages."""
    socket: int | None = None
    physnets: frozenset[str] = frozenset()
    tunneled: bool = False
    """Whether tunnelled networks' traffic goes through this cell."""
    used: CellUsage = CellUsage()
    """What is taken by guests that have no `HostClaim`."""
    numbered: bool = True
    """False if only the cell's inventories are known, so that its CPU numbers are made up."""

    @property
    def small_page_kib(self) -> int:
        return self.pages[0].size_kib if self.pages else SMALL_PAGE_KIB

    @property
    def threads(self) -> int:
        """The number of threads of the largest core."""
        return max(map(int.bit_count, self.cores), default=1)


class CellState(NamedTuple):
    """A cell, and all that is taken of it at one moment."""

    number: int
    provider: str
    cell: Cell
    used: CellUsage

    @property
    def free_cpus(self) -> CpuMask:
        """The dedicated CPUs that are not known to be pinned."""
        return self.cell.dedicated & ~self.used.pinned

    @property
    def free_dedicated(self) -> int:
        """How many more CPUs can be pinned."""
        return max(self.free_cpus.bit_count() - self.used.unlisted_pins, 0)

    @property
    def free_memory(self) -> int:
        """The MiB that no guest holds. It is negative if memory is overcommitted."""
        return self.cell.memory - self.used.memory

    def free_pages(self, pool: PagePool) -> int:
        return max(pool.total - pool.reserved - self.used.pages.get(pool.size_kib, 0), 0)


def with_small_pages(memory_kib: int, pools: list[PagePool]) -> tuple[PagePool, ...]:
    """Sort a cell's pools, and add one of small pages for the rest of its memory if it has none."""
    if all(pool.size_kib > LARGEST_SMALL_PAGE_KIB for pool in pools):
        rest = memory_kib - sum(pool.size_kib * pool.total for pool in pools)
        pools = [PagePool(SMALL_PAGE_KIB, max(rest, 0) // SMALL_PAGE_KIB), *pools]
    return tuple(sorted(pools, key=lambda pool: pool.size_kib))
