"""Lets a resource type look at other resources of the stack, by their references."""

from ..model.values import Unknown, Value, reveal
from ..resources.contract import Properties
from ..resources.step import Peer
from .scopes import Node


class PeerIndex:
    """The resources that were evaluated so far, indexed by what `get_resource` returns for them."""

    def __init__(self) -> None:
        self._visited: dict[str | None, tuple[Node, Properties]] = {}
        self._paths: dict[str, str] = {}
        # The nodes whose references were still unknown when the index was last updated.
        self._unindexed: list[Node] = []

    def add(self, node: Node, properties: Properties) -> None:
        self._visited[node.path] = node, properties
        self._unindexed.append(node)

    def find(self, reference: Value) -> Peer | None:
        """Return the resource that has this reference, which may be an `Unknown`, or None."""
        reference = reveal(reference)
        if isinstance(reference, str) and reference not in self._paths:
            self._index()
        unknown = isinstance(reference, Unknown)
        path = reference.origin if unknown else self._paths.get(str(reference))
        if path not in self._visited:
            return None
        node, properties = self._visited[path]
        if _reference(node) != reference:
            return None  # The value is an attribute of that resource, and not its reference.
        return Peer(node.path, node.type, properties, node.metadata, node.attributes, {})

    def _index(self) -> None:
        waiting, self._unindexed = self._unindexed, []
        for node in waiting:
            if isinstance(reference := _reference(node), str):
                self._paths[reference] = node.path
            else:
                self._unindexed.append(node)


def _reference(node: Node) -> Value:
    """Return what `get_resource` gives for the node, with secrets revealed."""
    name = node.kind and node.kind.reference_attribute
    return reveal(node.own_attribute(name)) if name else node.id
