"""Lays out a dependency graph as a tree in which each resource appears once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

Dependencies = Mapping[str, Sequence[str]]


def container_path(path: str) -> str:
    """Return the path of the group or nested stack around a resource, or "" at the top level."""
    return path.rpartition("/")[0]


def container_paths(path: str) -> Iterator[str]:
    """Yield the paths of all groups and nested stacks around a resource, innermost first."""
    while path := container_path(path):
        yield path


def reverse_edges(needs: Dependencies) -> dict[str, list[str]]:
    """Return, for each path that others need, the paths that need it."""
    needed_by: dict[str, list[str]] = defaultdict(list)
    for path, needed in needs.items():
        for other in needed:
            needed_by[other].append(path)
    return needed_by


class TreeLayout:
    """The order, depth and parent of each resource when its graph is drawn as a tree.

    A resource hangs under the deepest sibling that it needs or, if `flipped`, that needs it.
    Without such a sibling it hangs under its container. Nothing here recurses, since a chain may be
    thousands deep.
    """

    def __init__(self, needs: Dependencies, flipped: bool = False) -> None:
        self.needs, self.flipped = needs, flipped
        self.needed_by = reverse_edges(needs)
        self.members: dict[str, list[str]] = defaultdict(list)
        for path in needs:
            self.members[container_path(path)].append(path)
        self._above: Dependencies = self.needed_by if flipped else needs
        self.parent = self._choose_parents(needs if flipped else self.needed_by)
        self.order: list[str] = []
        self.depth: dict[str, int] = {"": -1}
        self.last_children: set[str] = set()
        self._walk()

    def _choose_parents(self, below: Dependencies) -> dict[str, str]:
        def siblings(path: str, graph: Dependencies) -> list[str]:
            container = container_path(path)
            return [
                o for o in graph.get(path, ()) if o in self.needs and container_path(o) == container
            ]

        parent = {
            path: next((outer for outer in container_paths(path) if outer in self.needs), "")
            for path in self.needs
        }
        waiting = {path: len(siblings(path, self._above)) for path in self._above}
        ready = [path for path in self.needs if not waiting.get(path)]
        # Breadth first, so the last to release a resource is its deepest. Old and new edges may
        # form a loop during an update; what is in one stays under its container.
        for path in ready:
            for other in siblings(path, below) if below.get(path) else ():
                waiting[other] -= 1
                if not waiting[other]:
                    parent[other] = path
                    ready.append(other)
        return parent

    def _walk(self) -> None:
        members: dict[str, list[str]] = defaultdict(list)
        followers: dict[str, list[str]] = defaultdict(list)
        for path, parent in self.parent.items():
            (members if path.startswith(f"{parent}/") else followers)[parent].append(path)
        pending = [""]
        while pending:
            path = pending.pop()
            if path:
                self.order.append(path)
                self.depth[path] = self.depth[self.parent[path]] + 1
            if children := members.get(path, []) + followers.get(path, []):
                self.last_children.add(children[-1])
                pending += reversed(children)
        self._index = {path: index for index, path in enumerate(self.order)}
        self._size = dict.fromkeys(self.depth, 1)
        for path in reversed(self.order):
            self._size[self.parent[path]] += self._size[path]
        self._inside = {path: sum(self._size[m] for m in own) for path, own in members.items()}

    def count_foldable(self, path: str) -> int:
        """Count the rows that folding a path hides: a container's members, or else a subtree."""
        return self._inside.get(path) or self._size[path] - 1

    def visible_rows(self, folded: Collection[str]) -> list[str]:
        """Return the paths in drawing order, without those that a folded row hides."""
        rows, start = [], 0
        for index in sorted(self._index[path] for path in folded if path in self._index):
            if index >= start:
                rows += self.order[start : index + 1]
                start = index + 1 + self.count_foldable(self.order[index])
        return rows + self.order[start:]

    def hides(self, folded: str, path: str) -> bool:
        """Return whether folding the row `folded` hides the row `path`."""
        if folded not in self._index:
            return False
        return 0 < self._index[path] - self._index[folded] <= self.count_foldable(folded)

    def other_parents(self, path: str) -> list[str]:
        """Return the resource's parents in the graph that are not its ancestors in the tree."""
        others = (other for other in self._above.get(path, ()) if other in self._index)
        return [o for o in others if not 0 < self._index[path] - self._index[o] < self._size[o]]

    def find_related(self, path: str) -> tuple[set[str], set[str]]:
        """Return all that a resource or its containers need, and all that needs them, at any
        distance.
        """
        start = [path, *container_paths(path)]
        return _reachable(self.needs, start), _reachable(self.needed_by, start)


def _reachable(graph: Dependencies, start: Iterable[str]) -> set[str]:
    reached: set[str] = set()
    pending = list(start)
    while pending:
        for other in graph.get(pending.pop(), ()):
            if other not in reached:
                reached.add(other)
                pending.append(other)
    return reached
