"""Visits recorded resources in the order of their recorded dependencies, or in reverse."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise

from ..model.records import Record, child_path, parent_path
from ..planning.graphs import find_cycles, reversed_edges, topological_order
from .scheduler import run_graph

# Called with a path and a function that visits its members. Returns whether it succeeded.
Visit = Callable[[str, Callable[[], Awaitable[bool]]], Awaitable[bool]]


async def visit_records(
    records: Iterable[Record],
    targets: Collection[Record],
    visit: Visit,
    backwards: bool = False,
    implied: Mapping[str, Collection[str]] | None = None,
) -> bool:
    """Call `visit` for each target and its containers, and return whether all succeeded.

    Each is visited after its dependencies or, if `backwards`, before them. The other `records` are
    not visited, but dependencies through them still count. `implied` has further dependencies by
    path, in any containers.
    """
    members: dict[str, dict[str, list[Record]]] = {}
    distant: dict[str, set[str]] = {}
    for record in records:
        outer = parent_path(record.path)
        members.setdefault(outer, {}).setdefault(record.path, []).append(record)
        # A move can put a dependency into another container. Then one container waits for the
        # other.
        elsewhere = (path for path in record.requires if parent_path(path) != outer)
        for needed in (*elsewhere, *(implied or {}).get(record.path, ())):
            if pair := _diverging_ancestors(record.path, needed):
                distant.setdefault(pair[0], set()).add(pair[1])
    involved: set[str] = set()
    for record in targets:
        path = record.path
        while path and path not in involved:
            involved.add(path)
            members.setdefault(parent_path(path), {}).setdefault(path, [])
            path = parent_path(path)
    tokens = {record.token for record in targets}
    scopes = {parent_path(path) for path in involved}

    async def scope(path: str) -> bool:
        if path not in scopes:
            return True
        requires = _requirements(members[path], tokens, distant)
        return await run_graph(reversed_edges(requires) if backwards else requires, member)

    async def member(path: str) -> bool:
        return path not in involved or await visit(path, partial(scope, path))

    return await scope("")


def _diverging_ancestors(one: str, other: str) -> tuple[str, str] | None:
    """Cut two paths after their first differing name: `a/b/x` and `a/c/y` give `a/b` and `a/c`.

    Returns None if one path equals or contains the other.
    """
    shared = ""
    for ours, theirs in zip(one.split("/"), other.split("/"), strict=False):
        if ours != theirs:
            return child_path(shared, ours), child_path(shared, theirs)
        shared = child_path(shared, ours)
    return None


def _requirements(
    siblings: dict[str, list[Record]], targets: set[str], distant: dict[str, set[str]]
) -> dict[str, set[str]]:
    """Return the dependencies among the resources of one container, with any loops broken.

    `distant` has extra dependencies, by path. They arise where a resource depends on one in another
    container.
    """

    def needs(records: Sequence[Record]) -> set[str]:
        return {p for r in records for p in (*r.requires, *r.required_before) if p in siblings}

    def importance(edge: tuple[str, str]) -> tuple[bool, bool, bool]:
        records, needed = siblings[edge[0]], edge[1]
        own = needed in needs([record for record in records if record.token in targets])
        earlier = any(needed in record.required_before for record in records)
        return own, earlier, needed in needs(records)

    requires = {path: needs(records) for path, records in siblings.items()}
    for path in distant.keys() & siblings.keys():
        requires[path] |= distant[path] & siblings.keys()
    # Old and new dependencies together can form a loop. The least important one is dropped: the
    # targets' own dependencies matter most, and then the old ones.
    while len(topological_order(requires)) < len(requires):
        for loop in find_cycles(requires):
            path, needed = min(pairwise(loop), key=importance)
            requires[path].discard(needed)
    return requires
