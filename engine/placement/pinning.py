"""Choosing the host CPUs to which one cell of a guest is pinned, under its thread policy."""

from collections.abc import Iterable
from typing import NamedTuple

from ..model.cpu_sets import CpuMask, cpu_numbers
from .cells import CellState
from .topology import GuestCell


class Pins(NamedTuple):
    """The CPUs of the guest itself, that of its emulator threads, and those kept empty."""

    pinned: CpuMask
    emulator: CpuMask = 0
    idle: CpuMask = 0


def choose_pins(state: CellState, wanted: GuestCell, policy: str | None) -> Pins | None:
    """Return the free CPUs of a cell that a guest's cell gets, or None if it has too few.

    Cores are filled as fully as possible, so that the guest shares few of them with others.
    """
    free, cell, count, emulator = state.free_cpus, state.cell, wanted.pinned, wanted.emulator
    if not count + emulator:
        return Pins(0)
    cores = [threads for core in cell.cores if (threads := core & free)]
    if loose := free & ~sum(cores):
        cores += (1 << cpu for cpu in cpu_numbers(loose))
    if policy == "isolate":
        return _isolated_pins(state, cores, count, emulator)
    sizes = list(map(int.bit_count, cores))
    pinned = 0
    fewest = 2 if policy == "require" else 1
    for threads in range(max(sizes, default=0), fewest - 1, -1):
        roomy = [core for core, size in zip(cores, sizes, strict=True) if size >= threads]
        if threads * len(roomy) >= count:
            pinned = _take(roomy, threads, count)
            break
    else:
        if policy != "require":
            pinned = _take(cores, count, count)
    spare = _take((core & ~pinned for core in cores), 1, 1) if emulator else 0
    return Pins(pinned, spare) if (pinned | spare).bit_count() == count + emulator else None


def _isolated_pins(
    state: CellState, cores: list[CpuMask], count: int, emulator: int
) -> Pins | None:
    """Give each CPU a whole core. With threads, that needs a host with no CPU sets."""
    cell, threads = state.cell, state.cell.threads
    if threads > 1 and cell.dedicated != cell.shared:
        return None
    whole = [core for core in cores if core.bit_count() == threads][:count]
    spare = [core for core in cores if core not in whole][:emulator]
    if len(whole) < count or len(spare) < emulator or not set(spare).issubset(cell.cores):
        return None
    pinned, own = _take(whole, 1, count), _take(spare, 1, emulator)
    return Pins(pinned, own, sum(whole + spare) & ~(pinned | own))


def _take(cores: Iterable[CpuMask], each: int, count: int) -> CpuMask:
    """Take up to `each` CPUs from one core after another, until there are `count`."""
    taken = 0
    for core in cores:
        left = core
        for _ in range(min(each, count, core.bit_count())):
            left &= left - 1
            count -= 1
        taken |= core & ~left
        if not count:
            break
    return taken
