"""Algorithms on dependency graphs, which map each name to the names that it depends on."""

import heapq
from collections.abc import Collection, Iterable, Mapping

Requirements = Mapping[str, Collection[str]]


def topological_order(requires: Requirements) -> list[str]:
    """Return each name after its dependencies, and otherwise in the given order.

    Names that are in a loop, or that depend on one, are left out.
    """
    names = list(requires)
    position = {name: index for index, name in enumerate(names)}
    waiting = {name: len(needed) for name, needed in requires.items()}
    dependents = reversed_edges(requires)
    ready = [position[name] for name in names if not waiting[name]]
    ordered = []
    while ready:
        ordered.append(names[heapq.heappop(ready)])
        for dependent in dependents[ordered[-1]]:
            waiting[dependent] -= 1
            if not waiting[dependent]:
                heapq.heappush(ready, position[dependent])
    return ordered


def reversed_edges(requires: Requirements) -> dict[str, list[str]]:
    """Return, for each name, the names that depend on it directly."""
    flipped: dict[str, list[str]] = {name: [] for name in requires}
    for name, needed in requires.items():
        for other in needed:
            flipped[other].append(name)
    return flipped


def find_cycles(requires: Requirements) -> list[list[str]]:
    """Return one shortest loop from each strongly connected component of the graph.

    A loop starts and ends with the name that comes first in `requires`.
    """
    import networkx  # Slow to import, and needed only when something is wrong.

    edges: dict[str, Iterable[str]] = {name: list(others) for name, others in requires.items()}
    graph: networkx.DiGraph[str] = networkx.DiGraph(edges)
    position = {name: index for index, name in enumerate(requires)}
    found = []
    for component in networkx.strongly_connected_components(graph):
        first = min(component, key=position.__getitem__)
        if len(component) > 1 or first in requires[first]:
            onward = (name for name in requires[first] if name in component)
            paths = (networkx.shortest_path(graph, name, first) for name in onward)
            found.append([first, *min(paths, key=len)])
    return sorted(found, key=lambda loop: position[loop[0]])


def dependents_of(requires: Requirements, names: Iterable[str]) -> set[str]:
    """Return these names, and all the names that depend on them directly or indirectly."""
    import networkx

    edges: dict[str, Iterable[str]] = {**reversed_edges(requires)}
    graph: networkx.DiGraph[str] = networkx.DiGraph(edges)
    return {found for name in names for found in (name, *networkx.descendants(graph, name))}
