"""The order of a plan's steps across all its nested templates and groups, as one flat graph."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from ..model.changes import Change
from .graphs import reversed_edges, topological_order
from .scopes import ResourceScope


def batches_of(scope: ResourceScope, changes: Mapping[str, Change]) -> list[Sequence[str]]:
    """Split a group's members into the batches of its rolling update, if it has one."""
    if scope.batches is None:
        return [list(scope.nodes)]
    first: list[str] = []
    changing: list[str] = []
    unbatched = ("keep", "create") if scope.batches.only_existing else ("keep",)
    for name, node in scope.nodes.items():
        change = changes.get(node.path)
        (first if change and change.action in unbatched else changing).append(name)
    size = scope.batches.size
    later = [changing[start : start + size] for start in range(size, len(changing), size)]
    return [first + changing[:size], *later]


def _reachable(edges: Mapping[str, Collection[str]], starts: Iterable[str]) -> set[str]:
    """Return the names that one or more edges lead to from any of `starts`."""
    found: set[str] = set()
    pending = list(starts)
    while pending:
        new = [name for name in edges[pending.pop()] if name not in found]
        found.update(new)
        pending += new
    return found


class StepGraph:
    """Adds waits between steps in any scopes, and leaves out those that would never end.

    A path stands for the end of its step. The start of a container and of each of its batches have
    names of their own.
    """

    def __init__(
        self,
        scopes: Collection[ResourceScope],
        changes: Mapping[str, Change],
        waits: Mapping[str, Sequence[str]],
        waiting: Collection[str] = (),
    ) -> None:
        """Take the plan's scopes, its changes by path, and the waits that it has already.

        `waiting` has the deferred containers in which a member may wait for a guest's signal.
        """
        self._scopes, self._changes, self._waiting = scopes, changes, waiting
        # By path: the steps that it waits for, though the template does not say so.
        self.waits = {path: list(awaited) for path, awaited in waits.items()}

    def _start(self, path: str) -> str:
        return f"{path}//0" if path in self._containers else path

    @cached_property
    def _containers(self) -> set[str]:
        return {scope.path for scope in self._scopes}

    @cached_property
    def _requires(self) -> dict[str, list[str]]:
        requires: dict[str, list[str]] = {}
        for scope in self._scopes:
            finished = [f"{scope.path}//0"]
            requires.setdefault(finished[0], [])
            for number, batch in enumerate(batches_of(scope, self._changes), 1):
                gate = f"{scope.path}//{number}"
                requires[gate], finished = finished, [gate]
                for node in (scope.nodes[name] for name in batch):
                    needed = [gate, *node.required_paths, *self.waits.get(node.path, ())]
                    requires.setdefault(self._start(node.path), []).extend(needed)
                    finished.append(node.path)
            requires[scope.path] = finished
        return requires

    @cached_property
    def _signals(self) -> dict[str, frozenset[str]]:
        """Return, for each step, the steps before it that wait for a guest's signal.

        Any server may be the one to send it, so no step may come to wait for another signal.
        """
        nodes = (node for scope in self._scopes for node in scope.nodes.values())
        waiting = {node.path for node in nodes if node.kind and node.kind.only_waits}
        waiting -= {path for path, change in self._changes.items() if change.action == "keep"}
        waiting.update(self._waiting)
        found: dict[str, frozenset[str]] = dict.fromkeys(self._requires, frozenset())
        for name in topological_order(self._requires) if waiting else ():
            inherited = {found[needed] for needed in self._requires[name]}
            found[name] = frozenset(waiting & {name}).union(*inherited)
        return found

    def _add(self, path: str, awaited: Iterable[str]) -> int:
        """Make a step wait for those of `awaited` that it safely can, and return how many."""
        start = self._start(path)
        if safe := [other for other in awaited if self._signals[other] <= self._signals[start]]:
            self._requires[start] += safe
            self.waits.setdefault(path, []).extend(safe)
        return len(safe)

    def put_before(self, first: Collection[str], later: Collection[str]) -> bool:
        """Make the steps in `later` wait for those in `first`, wherever that closes no loop.

        Returns whether every one of these waits was added.
        """
        if not (first and later):
            return True
        needed = _reachable(self._requires, first) | {*first}
        starts = {path: self._start(path) for path in later}
        free = first
        # A step that one of `first` needs can wait only for those that need none of `later`.
        if blocking := [start for start in starts.values() if start in needed]:
            behind = _reachable(reversed_edges(self._requires), blocking) | {*blocking}
            free = [path for path in first if path not in behind]
        added = [self._add(path, free if at in needed else first) for path, at in starts.items()]
        return min(added) == len(first)

    def one_at_a_time(self, paths: Collection[str]) -> None:
        """Make each of these steps wait for the one before it."""
        wanted = {*paths}
        if len(wanted) < 2:
            return
        ordered = [name for name in topological_order(self._requires) if name in wanted]
        latest: dict[frozenset[str], str] = {}
        for path in sorted(ordered, key=lambda path: len(self._signals[path])):
            self._add(path, latest.values())
            latest[self._signals[path]] = path

    def are_concurrent(self, paths: Collection[str]) -> bool:
        """Say whether none of these steps waits for another of them."""
        return _reachable(self._requires, map(self._start, paths)).isdisjoint(paths)
