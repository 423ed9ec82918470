"""Orders the resources of one scope by their dependencies, and reports loops."""

from functools import partial
from itertools import pairwise

from ..model.errors import InvalidInput, Problem
from ..model.properties import check_properties
from ..model.values import Value, reveal
from ..resources.implicit_edges import Sibling, implied_edges
from .graphs import find_cycles, topological_order
from .scopes import Node, ResourceScope


def order_nodes(scope: ResourceScope) -> list[tuple[Problem, bool]]:
    """Add the dependencies that the template implies, and put each node after those it needs.

    Returns an error for each loop, with whether an implied dependency is part of that loop.
    """
    siblings = [
        Sibling(name, node.path, node.type, node.spec.requires, partial(_readable_properties, node))
        for name, node in scope.nodes.items()
        if node.kind
    ]
    requires = {name: node.requires for name, node in scope.nodes.items()}
    implied = {edge: None for edge in implied_edges(siblings) if edge[1] not in requires[edge[0]]}
    for name, needed in implied:
        requires[name].append(needed)
    order, loops = topological_order(requires), []
    for loop in find_cycles(requires) if len(order) < len(requires) else ():
        message = f"these need each other in a loop: {' → '.join(loop)}"
        if edge := next((edge for edge in pairwise(loop) if edge in implied), None):
            message += f" ({edge[0]} waits for {edge[1]} because of how their networks are tied)"
        loops.append((scope.nodes[loop[0]].spec.location.problem(message), edge is not None))
    scope.nodes = {name: scope.nodes[name] for name in (*order, *scope.names)}
    return loops


def _readable_properties(node: Node) -> Value:
    """Return the properties as far as they can be read. Their errors are reported elsewhere."""
    assert node.kind
    try:
        given = node.spec.properties() if node.spec.external_id is None else None
    except InvalidInput:
        return {}
    return reveal(check_properties(node.kind.schema.properties, given, node.spec.locate)[0])
