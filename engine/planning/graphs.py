"""Graph questions that know nothing of stacks."""

import heapq
from collections.abc import Collection, Iterable, Mapping

Requirements = Mapping[str, Collection[str]]


def topological_order(requires: Requirements) -> list[str]:
    """Each name after all that it needs, and otherwise as given. Names in a loop are left out."""
    names = list(requires)
    position = {name: index for index, name in enumerate(names)}
    waiting = [len(requires[name]) for name in names]
    dependents: list[list[int]] = [[] for _ in names]
    for name, needed in requires.items():
        for other in needed:
            dependents[position[other]].append(position[name])
    ready = [index for index, count in enumerate(waiting) if not count]
    ordered = []
    while ready:
        index = heapq.heappop(ready)
        ordered.append(names[index])
        for dependent in dependents[index]:
            waiting[dependent] -= 1
            if not waiting[dependent]:
                heapq.heappush(ready, dependent)
    return ordered


def reversed_edges(requires: Requirements) -> dict[str, list[str]]:
    flipped: dict[str, list[str]] = {name: [] for name in requires}
    for name, needed in requires.items():
        for other in needed:
            flipped[other].append(name)
    return flipped


def find_cycles(requires: Requirements) -> list[list[str]]:
    """One loop from each tangle, starting at the name that was given first."""
    import networkx  # Slow to import, and needed only when something is wrong.

    graph: networkx.DiGraph[str] = networkx.DiGraph({n: list(r) for n, r in requires.items()})
    position = {name: index for index, name in enumerate(requires)}
    found = []
    for tangle in networkx.strongly_connected_components(graph):
        first = min(tangle, key=position.__getitem__)
        if len(tangle) > 1 or first in requires[first]:
            onward = (name for name in requires[first] if name in tangle)
            paths = (networkx.shortest_path(graph, name, first) for name in onward)
            found.append([first, *min(paths, key=len)])
    return sorted(found, key=lambda loop: position[loop[0]])


def dependents_of(requires: Requirements, names: Iterable[str]) -> set[str]:
    """The names themselves, and all that need them however indirectly."""
    import networkx

    graph: networkx.DiGraph[str] = networkx.DiGraph(reversed_edges(requires))
    return {found for name in names for found in (name, *networkx.descendants(graph, name))}
