"""A dependency graph laid out as a tree in which each resource appears once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

Dependencies = Mapping[str, Sequence[str]]


def container_path(path: str) -> str:
    return path.rpartition("/")[0]


def container_paths(path: str) -> Iterator[str]:
    """From the innermost."""
    while path := container_path(path):
        yield path


class TreeLayout:
    """Each hangs under the deepest of what it needs or, `flipped`, of what needs it.

    One that has no such sibling hangs under its container. Nothing here recurses, since a chain
    may be thousands deep.
    """

    def __init__(self, needs: Dependencies, flipped: bool = False) -> None:
        self.needs, self.flipped = needs, flipped
        self.needed_by: dict[str, list[str]] = defaultdict(list)
        self.members: dict[str, list[str]] = defaultdict(list)
        for path, needed in needs.items():
            self.members[container_path(path)].append(path)
            for other in needed:
                self.needed_by[other].append(path)
        self._above: Dependencies = self.needed_by if flipped else needs
        self.parent = self._choose_parents(needs if flipped else self.needed_by)
        self.order: list[str] = []
        self.depth: dict[str, int] = {"": -1}
        self.last_children: set[str] = set()
        self._walk()

    def _choose_parents(self, below: Dependencies) -> dict[str, str]:
        def siblings(path: str, graph: Dependencies) -> list[str]:
            home = container_path(path)
            return [o for o in graph.get(path, ()) if o in self.needs and container_path(o) == home]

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
        ahead = [""]
        while ahead:
            path = ahead.pop()
            if path:
                self.order.append(path)
                self.depth[path] = self.depth[self.parent[path]] + 1
            if children := members.get(path, []) + followers.get(path, []):
                self.last_children.add(children[-1])
                ahead += reversed(children)
        self._place = {path: place for place, path in enumerate(self.order)}
        self._size = dict.fromkeys(self.depth, 1)
        for path in reversed(self.order):
            self._size[self.parent[path]] += self._size[path]
        self._inside = {path: sum(self._size[m] for m in own) for path, own in members.items()}

    def count_foldable(self, path: str) -> int:
        """A container folds its members away, and anything else all that hangs under it."""
        return self._inside.get(path) or self._size[path] - 1

    def visible_rows(self, folded: Collection[str]) -> list[str]:
        rows, start = [], 0
        for place in sorted(self._place[path] for path in folded if path in self._place):
            if place >= start:
                rows += self.order[start : place + 1]
                start = place + 1 + self.count_foldable(self.order[place])
        return rows + self.order[start:]

    def hides(self, folded: str, path: str) -> bool:
        if folded not in self._place:
            return False
        return 0 < self._place[path] - self._place[folded] <= self.count_foldable(folded)

    def other_parents(self, path: str) -> list[str]:
        """The edges that the tree does not already show."""
        place = self._place[path]
        return [
            other
            for other in self._above.get(path, ())
            if other in self._place and not 0 < place - self._place[other] < self._size[other]
        ]

    def find_related(self, path: str) -> tuple[set[str], set[str]]:
        """All that it needs and all that needs it, however indirectly, its containers' included."""
        start = [path, *container_paths(path)]
        return _reached(self.needs, start), _reached(self.needed_by, start)


def _reached(graph: Dependencies, start: Iterable[str]) -> set[str]:
    reached: set[str] = set()
    ahead = list(start)
    while ahead:
        for other in graph.get(ahead.pop(), ()):
            if other not in reached:
                reached.add(other)
                ahead.append(other)
    return reached
