"""The dependencies that a template implies without writing them, and loops in words."""

from functools import cached_property

from ..model.errors import InvalidInput
from ..model.properties import check_properties
from ..model.values import reveal
from ..resources import implicit_edges
from ..resources.contract import Properties
from .scopes import Node, ResourceScope


class _Sibling:
    def __init__(self, node: Node) -> None:
        self._node = node
        self.name, self.path, self.type = node.spec.name, node.path, node.type
        self.requires = node.spec.requires

    @cached_property
    def properties(self) -> Properties:
        """As far as they can be read. Their faults are reported when its turn comes."""
        spec, kind = self._node.spec, self._node.kind
        assert kind
        try:
            given = spec.properties() if spec.external_id is None else None
        except InvalidInput:
            return {}
        plain: Properties = reveal(check_properties(kind.schema.properties, given, spec.locate)[0])
        return plain


def add_implicit_edges(scope: ResourceScope) -> set[tuple[str, str]]:
    """Returns the edges that were added."""
    nodes = [node for node in scope.nodes.values() if node.kind]
    added: set[tuple[str, str]] = set()
    if not any(node.type in implicit_edges.AWAITED for node in nodes):
        return added
    resources = [_Sibling(node) for node in nodes]
    siblings = implicit_edges.Siblings(resources)
    for node, resource in zip(nodes, resources, strict=True):
        if rule := implicit_edges.RULES.get(node.type):
            written = set(node.requires)
            needed = dict.fromkeys(other.name for other in rule(siblings, resource))
            new = [name for name in needed if name not in written]
            node.requires += new
            added.update((resource.name, name) for name in new)
    return added


def describe_cycle(loop: list[str], unwritten: tuple[str, str] | None) -> str:
    message = f"these need each other in a loop: {' → '.join(loop)}"
    if unwritten:
        waiter, awaited = unwritten
        message += f" ({waiter} waits for {awaited} because of how their networks are tied)"
    return message
