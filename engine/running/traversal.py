"""Visiting recorded resources in the order of their recorded needs, or against it."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import pairwise

from ..model.records import Record, child_path, parent_path
from ..planning.graphs import find_cycles, reversed_edges, topological_order
from .scheduler import run_graph

# Given a path and a way to visit its members; says whether it went well.
Visit = Callable[[str, Callable[[], Awaitable[bool]]], Awaitable[bool]]


async def visit_records(
    records: Iterable[Record], targets: Collection[Record], visit: Visit, backwards: bool = False
) -> bool:
    """Visit the targets' paths and those around them. Other records only pass the order on."""
    members: dict[str, dict[str, list[Record]]] = {}
    afar: dict[str, set[str]] = {}
    for record in records:
        outer = parent_path(record.path)
        members.setdefault(outer, {}).setdefault(record.path, []).append(record)
        # A move can put what it needs in another container, and then the containers take turns.
        for needed in (path for path in record.requires if parent_path(path) != outer):
            if pair := _diverging_ancestors(record.path, needed):
                afar.setdefault(pair[0], set()).add(pair[1])
    involved: set[str] = set()
    for record in targets:
        path = record.path
        while path and path not in involved:
            involved.add(path)
            members.setdefault(parent_path(path), {}).setdefault(path, [])
            path = parent_path(path)
    wanted = {record.token for record in targets}
    scopes = {parent_path(path) for path in involved}

    async def scope(path: str) -> bool:
        if path not in scopes:
            return True
        requires = _requirements(members[path], wanted, afar)
        return await run_graph(reversed_edges(requires) if backwards else requires, member)

    async def member(path: str) -> bool:
        return path not in involved or await visit(path, partial(scope, path))

    return await scope("")


def _diverging_ancestors(one: str, other: str) -> tuple[str, str] | None:
    """The two paths, cut off where they part."""
    shared = ""
    for ours, theirs in zip(one.split("/"), other.split("/"), strict=False):
        if ours != theirs:
            return child_path(shared, ours), child_path(shared, theirs)
        shared = child_path(shared, ours)
    return None


def _requirements(
    siblings: dict[str, list[Record]], targets: set[str], afar: dict[str, set[str]]
) -> dict[str, set[str]]:
    def needs(records: Sequence[Record]) -> set[str]:
        return {p for r in records for p in (*r.requires, *r.required_before) if p in siblings}

    requires = {path: needs(records) for path, records in siblings.items()}
    for path in afar.keys() & siblings.keys():
        requires[path] |= afar[path] & siblings.keys()
    # Old and new needs together can form a loop. The targets' own, and then the old, come first.
    while len(topological_order(requires)) < len(requires):
        for loop in find_cycles(requires):
            path, needed = min(
                pairwise(loop),
                key=lambda edge: (
                    edge[1] in needs([r for r in siblings[edge[0]] if r.token in targets]),
                    any(edge[1] in r.required_before for r in siblings[edge[0]]),
                ),
            )
            requires[path].discard(needed)
    return requires
