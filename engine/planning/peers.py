"""The resources that a walk has passed, found by what `get_resource` gives for them."""

from ..model.values import Unknown, Value, reveal
from ..resources.contract import Properties
from ..resources.step import Peer
from .scopes import Node


class PeerIndex:
    def __init__(self) -> None:
        self._visited: dict[str | None, tuple[Node, Properties]] = {}
        self._paths: dict[str, str] = {}
        # Those whose references were not known at the last look.
        self._unindexed: list[Node] = []

    def add(self, node: Node, properties: Properties) -> None:
        self._visited[node.path] = node, properties
        self._unindexed.append(node)

    def find(self, reference: Value) -> Peer | None:
        reference = reveal(reference)
        if isinstance(reference, str) and reference not in self._paths:
            self._index()
        path = (
            reference.origin if isinstance(reference, Unknown) else self._paths.get(str(reference))
        )
        if path not in self._visited:
            return None
        node, properties = self._visited[path]
        if _reference(node) != reference:
            return None  # It is one of the resource's attributes.
        return Peer(node.path, node.type, properties, node.metadata, node.attributes, {})

    def _index(self) -> None:
        waiting, self._unindexed = self._unindexed, []
        for node in waiting:
            if isinstance(reference := _reference(node), str):
                self._paths[reference] = node.path
            else:
                self._unindexed.append(node)


def _reference(node: Node) -> Value:
    name = node.kind and node.kind.reference_attribute
    return reveal(node.own_attribute(name)) if name else node.id
