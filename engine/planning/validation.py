"""Checking a definition, and drawing its graph, without a cloud or a state."""

from ..language.unquoted import ParameterBindings
from ..model.definition import Definition
from ..model.errors import InvalidInput
from ..model.values import Unknown
from ..model.views import Graph, Validation
from ..resources.registry import TypeRegistry
from .resource_checks import ResourceInputs
from .scopes import Node, ResourceScope
from .size_limits import TooLarge
from .stack_tree import StackTree


def validated_tree(definition: Definition, types: TypeRegistry) -> StackTree:
    return _check(StackTree(definition, types, "stack", Unknown()))


def parameter_bindings(definition: Definition, types: TypeRegistry) -> dict[str, ParameterBindings]:
    """Return what the parameters of each template are given, as far as the files alone tell."""
    tree = StackTree(definition, types, "stack", Unknown())
    # No preview sees a resource whose condition is decided only during the apply.
    tree.admit_undecided = True
    return _check(tree).bindings


def _check(tree: StackTree) -> StackTree:
    try:
        if root := tree.open_root():
            _check_scope(tree, root)
    except TooLarge as error:
        tree.report([error.problem])
    return tree


def _check_scope(tree: StackTree, scope: ResourceScope) -> None:
    for node in scope.nodes.values():
        if node.kind:
            with tree.collect_problems(scope):
                inputs = tree.evaluate(node)
                if node.container:
                    check_members(tree, node, inputs)


def check_members(tree: StackTree, node: Node, inputs: ResourceInputs) -> None:
    """Validate what a container would hold, without saying what it holds."""
    earlier, tree.symbolic = tree.symbolic, True
    try:
        if inner := tree.open_container(node, inputs, None, specimen=True):
            _check_scope(tree, inner)
    finally:
        tree.symbolic, node.inner = earlier, None


def validate(definition: Definition, types: TypeRegistry) -> Validation:
    tree = validated_tree(definition, types)
    return Validation(tree.problems, tree.warnings)


def graph(definition: Definition, types: TypeRegistry) -> Graph:
    tree = validated_tree(definition, types)
    if tree.problems or tree.root is None:
        raise InvalidInput(tree.problems)
    nodes = tree.root.nodes
    edges = [(name, needed) for name, node in nodes.items() for needed in node.requires]
    return Graph({name: node.label for name, node in nodes.items()}, edges)
