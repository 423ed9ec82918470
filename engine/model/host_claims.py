"""What a guest holds on a host beyond its allocation: cells, pins, pages and devices.

A set of CPUs is a bit mask.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class CellClaim:
    """What one guest holds in the cell numbered `cell`. `memory` is in MiB."""

    cell: int
    memory: int
    cpus: int = 0
    """How many of the guest's CPUs float over the cell's shared CPUs."""
    pinned: int = 0
    emulator: int = 0
    """The CPU that is set aside for the guest's emulator threads."""
    idle: int = 0
    """The sibling threads that the thread policy `isolate` keeps empty."""
    page_kib: int = 0
    """The size of its pages, or 0 if it asked for none and so has small ones."""

    @property
    def held(self) -> int:
        """Every CPU that no other guest can pin."""
        return self.pinned | self.emulator | self.idle


@dataclass(frozen=True, slots=True)
class HostClaim:
    """What one guest holds on a host beyond its allocation.

    `cells` are in the guest's order. `devices` counts its PCI devices by the name of their pool.
    """

    host: str
    cells: tuple[CellClaim, ...] = ()
    devices: Mapping[str, int] = field(default_factory=dict, hash=False)
    thread_policy: str | None = None
