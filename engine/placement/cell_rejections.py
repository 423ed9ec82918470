"""Explaining why a host's cells, devices or networks turn a guest away."""

from collections.abc import Mapping, Sequence

from ..model.plurals import plural
from .arrangements import can_match
from .cell_fit import NO_CORES, NO_PAGE_SIZE, NO_PAGES, TOO_WIDE, CellMiss
from .cells import CellState
from .devices import DeviceShortage
from .layout import HostTree
from .names import MEMORY
from .providers import describe_amount
from .rejections import UNFIT_DISTANCE, Rejection, Shortfall, describe_shortfall, too_few_cells
from .topology import GuestCell, GuestTopology


def cells_rejection(
    host: str,
    states: Sequence[CellState],
    topology: GuestTopology,
    results: Mapping[GuestCell, Sequence[int | CellMiss]],
) -> Rejection | None:
    """Explain why too few of a host's cells take a guest's, or return None if enough do.

    `results` has, for each kind of the guest's cells, the outcome on each of the `states`.
    """
    if len(states) < len(topology.cells):
        return too_few_cells(host, len(topology.cells), len(states))
    able = {
        wanted: [at for at, found in enumerate(outcomes) if isinstance(found, int)]
        for wanted, outcomes in results.items()
    }
    if can_match([able[wanted] for wanted in topology.cells]):
        return None
    hardest = min(topology.cells, key=lambda wanted: len(able[wanted]))
    outcomes = zip(states, results[hardest], strict=True)
    misses = [(state, miss) for state, miss in outcomes if isinstance(miss, CellMiss)]
    misses.sort(key=lambda pair: _distance(pair[1]))
    state, nearest = misses[0]
    reason, count = _describe(state, nearest, hardest, topology), len(topology.cells)
    if count > 1:
        reason = (
            f"has room for {len(able[hardest])} of the guest's {count} cells; the next {reason}"
        )
    shortfalls = tuple(
        Shortfall(state.provider, miss.resource_class, miss.needed, miss.free, state.number)
        for state, miss in misses
        if _distance(miss) < UNFIT_DISTANCE and miss.free < miss.needed
    )
    lacking = misses[: max(count - len(able[hardest]), 1)]
    distance = min(sum(_distance(miss) for _, miss in lacking), UNFIT_DISTANCE)
    return Rejection(host, nearest.rule, reason, shortfalls, distance)


def _distance(miss: CellMiss) -> float:
    if miss.rule in (TOO_WIDE, NO_PAGE_SIZE):
        return UNFIT_DISTANCE
    return 1.0 if miss.rule == NO_CORES else 1 - miss.free / max(miss.needed, 1)


def _describe(state: CellState, miss: CellMiss, wanted: GuestCell, topology: GuestTopology) -> str:
    rule, cls, needed, free = miss
    needs, cell = f"needs {describe_amount(cls, needed)}", f"cell {state.number}"
    if rule == TOO_WIDE:
        return f"{needs} in one cell, and {cell} has {describe_amount(cls, free)} in all"
    if rule == NO_PAGE_SIZE:
        return f"{needs} in {_page_kind(wanted)}, and {cell} has none that make up that amount"
    if rule == NO_CORES:
        policy = f"the thread policy {topology.thread_policy or 'prefer'}"
        return f"{needs}, and the {free} free in {cell} are not on cores that suit {policy}"
    among = f"{_page_kind(wanted)} of " if rule == NO_PAGES else ""
    return describe_shortfall(cls, needed, free, f"in {among}{cell}")


def _page_kind(wanted: GuestCell) -> str:
    pages = wanted.pages or "small"
    if isinstance(pages, str):
        return "one pool of pages" if pages == "any" else f"{pages} pages"
    return f"{describe_amount(MEMORY, pages // 1024) if pages >= 1024 else f'{pages} KiB'} pages"


def devices_rejection(tree: HostTree, shortage: DeviceShortage, *, near: bool) -> Rejection:
    """Reject a host that has too few devices free: at all, or `near` the cells that have room."""
    host, (request, free) = tree.root.name, shortage
    pools = tree.facts.devices or ()
    label = request.label.replace("device", plural("device", request.count), 1)
    needs, distance = f"needs {request.count} {label}", 1 - free / request.count
    if near:
        policy = f"NUMA policy {request.numa_policy}"
        reason = f"{needs}, {free} free near the cells that have room, under the {policy}"
        return Rejection(host, "devices in other cells", reason, distance=distance)
    if not any(request.matches(pool) and request.may_take(pool) for pool in pools):
        return Rejection(
            host, "no such device", f"it has no {request.label}", distance=UNFIT_DISTANCE
        )
    return Rejection(host, "not enough devices", f"{needs}, {free} free", distance=distance)


def network_rejection(host: str, network: str) -> Rejection:
    reason = f"no cells that have room are near {network}"
    return Rejection(host, "network in other cells", reason, distance=1.0)
