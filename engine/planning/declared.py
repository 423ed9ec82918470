"""Works out the resources that a definition declares, without a cloud or a state.

An id or an attribute stands for itself, so two stacks from one template declare the same.
"""

from dataclasses import dataclass, field

from ..language.context import Undecided
from ..model.definition import Definition
from ..model.errors import InvalidInput
from ..model.records import TEMPLATE_TYPE
from ..model.values import Unknown, Value, Withheld
from ..resources.registry import TypeRegistry
from .scopes import Node, ResourceScope
from .size_limits import TooLarge
from .stack_tree import StackTree


@dataclass(frozen=True, slots=True)
class DeclaredResource:
    """A resource's type, its properties, and its other settings, such as its deletion policy."""

    type: str
    properties: dict[str, Value] = field(default_factory=dict, repr=False)
    settings: dict[str, Value] = field(default_factory=dict, repr=False)


@dataclass(slots=True)
class Declared:
    """The parameters and the resources of a definition. They may hold secrets."""

    # None if the definition has errors, as it may once a plugin has gone.
    parameters: dict[str, Value] | None = field(default=None, repr=False)
    resources: dict[str, DeclaredResource] = field(default_factory=dict)
    # The paths whose properties or members cannot be worked out. "" is the whole stack.
    unreadable: list[str] = field(default_factory=list)


def read_declared(definition: Definition, types: TypeRegistry, name: str, id: str) -> Declared:
    """Evaluate a definition for the stack with this name and id. Mistakes are not raised."""
    found = Declared()
    tree = StackTree(definition, types, name, id, lambda: Withheld(key="(the availability zones)"))
    try:
        root = tree.open_root()
        if root and root.instance:
            found.parameters = dict(root.instance.parameters)
            _add_scope(tree, root, found)
            return found
    except (Undecided, TooLarge):
        pass
    found.unreadable.append("")
    return found


def _add_scope(tree: StackTree, scope: ResourceScope, found: Declared) -> None:
    for node in scope.nodes.values():
        label = TEMPLATE_TYPE if node.resolved and node.resolved.template else node.label
        found.resources[node.path] = DeclaredResource(label)
        try:
            is_whole = node.kind is not None and _add_node(tree, node, label, found)
        except InvalidInput:
            is_whole = False
        if not is_whole:
            found.unreadable.append(node.path)


def _add_node(tree: StackTree, node: Node, label: str, found: Declared) -> bool:
    """Add a resource and its members. Return False if the members cannot be known."""
    assert node.kind
    path = node.path
    node.id = Withheld(key=f"(the id of {path})")
    node.default_attribute = Withheld(key=f"(an attribute of {path})")
    names = node.kind.schema.attributes
    node.attributes = {name: Withheld(key=f"({name} of {path})") for name in names}
    inputs = tree.evaluate(node)
    settings = {
        "metadata": inputs.metadata or None,
        "update_policy": inputs.policy or None,
        "deletion_policy": node.spec.deletion_policy,
        "external_id": node.spec.external_id,
        "depends on": sorted(node.required_paths),
    }
    found.resources[path] = DeclaredResource(label, inputs.properties, settings)
    if node.kind.schema.inert or node.spec.external_id is not None:
        return True
    if not node.container:
        foreseen = node.kind.foresee(inputs.properties).items()
        node.attributes |= {k: v for k, v in foreseen if type(v) is not Unknown}
        return True
    if inner := tree.open_container(node, inputs, None):
        _add_scope(tree, inner, found)
    return inner is not None
