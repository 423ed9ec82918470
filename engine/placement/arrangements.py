"""Giving each cell of a guest a different cell of a host, in the order in which Nova tries them."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from .cells import CellState
from .devices import DevicePicker, GuestPort
from .search import SearchCutShort
from .topology import GuestTopology

_Result = TypeVar("_Result")
_MAX_STEPS = 200_000


def ordered_cells(
    cells: Sequence[CellState], topology: GuestTopology, pack: bool, devices: DevicePicker | None
) -> Sequence[CellState]:
    """Return a host's cells in the order in which they are tried for a guest.

    Those with the most free devices come first, if the guest wants any. Then free CPUs decide, and
    then free memory: the emptiest first, or with `pack` the fullest.
    """
    if len(cells) <= len(topology.cells):
        return cells
    sign, shared = 1 if pack else -1, topology.cpu_policy == "shared"

    def rank(state: CellState) -> tuple[int, int, int]:
        cpus = -state.used.cpus if shared else state.free_dedicated
        return (
            -devices.free_in(state.number) if devices else 0,
            sign * cpus,
            sign * state.free_memory,
        )

    return sorted(cells, key=rank)


def unreachable_network(
    ports: Sequence[GuestPort], cells: Sequence[CellState], chosen: Sequence[int]
) -> str | None:
    """Name a network of the ports that the host attaches only to cells other than the `chosen`."""
    for port in ports:
        near = [
            state.number
            for state in cells
            if port.physnet in state.cell.physnets or (port.tunneled and state.cell.tunneled)
        ]
        if near and set(near).isdisjoint(chosen):
            return f"the physical network {port.physnet}" if port.physnet else "tunnelled networks"
    return None


def can_match(options: Sequence[Sequence[object]]) -> bool:
    """Say whether each item can be given a different one of its `options`."""
    holder: dict[object, int] = {}
    held: dict[int, object] = {}
    for item in range(len(options)):
        # A breadth-first search for an unused option, through the items that could give way.
        reached_from: dict[object, int] = {}
        pending, free = [item], None
        for current in pending:
            fresh = [option for option in options[current] if option not in reached_from]
            reached_from.update(dict.fromkeys(fresh, current))
            if (
                free := next((option for option in fresh if option not in holder), None)
            ) is not None:
                break
            pending += (holder[option] for option in fresh)
        if free is None:
            return False
        while free is not None:
            taker = holder[free] = reached_from[free]
            held[taker], free = free, held.get(taker)
    return True


def arrangements(
    options: Sequence[Sequence[int]],
    kinds: Sequence[object],
    finish: Callable[[tuple[int, ...]], Iterator[_Result]],
) -> Iterator[_Result]:
    """Yield what `finish` makes of each way to give every item a different one of its options.

    Options are numbers in rising order, and earlier items keep their first choice longest. Items
    of the same kind that are neighbours are tried in one order only. `finish` must depend only on
    which options are taken, as a set that has failed is not tried again. It may raise
    `SearchCutShort`.
    """
    if len(options) == 1:
        for option in options[0]:
            yield from finish((option,))
        return
    dead: set[tuple[frozenset[int], int]] = set()

    def extend(picks: tuple[int, ...]) -> Iterator[_Result]:
        depth = len(picks)
        after = picks[-1] if 0 < depth < len(options) and kinds[depth] == kinds[depth - 1] else -1
        if (key := (frozenset(picks), after)) in dead:
            return
        if len(dead) > _MAX_STEPS:
            raise SearchCutShort
        failed = True
        if depth == len(options):
            results = finish(picks)
        else:
            unused = (option for option in options[depth] if option > after and option not in picks)
            results = (result for option in unused for result in extend((*picks, option)))
        for result in results:
            failed = False
            yield result
        if failed:
            dead.add(key)

    if len(options) == 2 or can_match(options):
        yield from extend(())
