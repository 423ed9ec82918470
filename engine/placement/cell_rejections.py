"""Explaining why a host's cells, devices or networks turn a guest away."""

from collections.abc import Mapping, Sequence

from .arrangements import can_match
from .cell_fit import NO_CORES, NO_PAGE_SIZE, NO_PAGES, TOO_WIDE, CellMiss
from .cells import CellClaim, CellState
from .devices import DeviceShortage
from .layout import HostTree
from .names import MEMORY
from .providers import describe_amount
from .rejections import EXCLUDED_DISTANCE, Rejection, Shortfall
from .topology import GuestCell, GuestTopology

_NEVER = EXCLUDED_DISTANCE / 2
"""The distance of a host that would not fit even if it were empty."""


def cells_rejection(
    host: str,
    states: Sequence[CellState],
    topology: GuestTopology,
    results: Mapping[GuestCell, Sequence[CellClaim | CellMiss]],
) -> Rejection | None:
    """Explain why too few of a host's cells take a guest's, or return None if enough do.

    `results` has, for each kind of the guest's cells, the outcome on each of the `states`.
    """
    able = {
        wanted: [at for at, found in enumerate(outcomes) if isinstance(found, CellClaim)]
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
        reason = f"needs {count} cells, and has room in {len(able[hardest])}: {reason}"
    shortfalls = tuple(
        Shortfall(state.provider, miss.resource_class, miss.needed, miss.free, state.number)
        for state, miss in misses
        if _distance(miss) < _NEVER and miss.free < miss.needed
    )
    lacking = misses[: max(count - len(able[hardest]), 1)]
    distance = min(sum(_distance(miss) for _, miss in lacking), _NEVER)
    return Rejection(host, nearest.rule, reason, shortfalls, distance)


def _distance(miss: CellMiss) -> float:
    if miss.rule in (TOO_WIDE, NO_PAGE_SIZE):
        return _NEVER
    return 1.0 if miss.rule == NO_CORES else 1 - miss.free / max(miss.needed, 1)


def _describe(state: CellState, miss: CellMiss, wanted: GuestCell, topology: GuestTopology) -> str:
    needed, free, short = (
        describe_amount(miss.resource_class, amount)
        for amount in (miss.needed, miss.free, miss.needed - miss.free)
    )
    cell, pages = f"cell {state.number}", wanted.pages or "small"
    kind = (
        describe_amount(MEMORY, pages // 1024)
        if isinstance(pages, int) and pages >= 1024
        else pages
    )
    kind = f"{kind} KiB pages" if isinstance(kind, int) else f"{kind} pages"
    if miss.rule == TOO_WIDE:
        return f"needs {needed} in one cell, and {cell} has only {free} before any overcommit"
    if miss.rule == NO_PAGE_SIZE:
        return f"{cell} has no {kind} that make up {needed}"
    if miss.rule == NO_CORES:
        policy = topology.thread_policy or "prefer"
        return f"{cell} has {free} free, but not on the cores that the thread policy {policy} needs"
    of = f" in {kind}" if miss.rule == NO_PAGES else ""
    return f"needs {needed}{of}, {free} free in {cell}, short by {short}"


def devices_rejection(tree: HostTree, shortage: DeviceShortage, *, near: bool) -> Rejection:
    """Reject a host that has too few devices free: at all, or `near` the cells that have room."""
    host, (request, free) = tree.root.name, shortage
    pools = tree.facts.devices or ()
    needs, distance = f"needs {request.count} of the {request.label}", 1 - free / request.count
    if near:
        policy = f"NUMA policy {request.numa_policy}"
        reason = f"{needs}, and has {free} free near the cells that have room ({policy})"
        return Rejection(host, "devices in other cells", reason, distance=distance)
    if not any(request.matches(pool) and request.may_take(pool) for pool in pools):
        return Rejection(host, "no such device", f"it has no {request.label}", distance=_NEVER)
    return Rejection(host, "not enough devices", f"{needs}, {free} free", distance=distance)


def network_rejection(host: str, network: str) -> Rejection:
    reason = f"no cells that have room are near {network}"
    return Rejection(host, "network in other cells", reason, distance=1.0)
