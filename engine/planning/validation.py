"""Checking a definition, and drawing its graph, without a cloud or a state."""

from ..language.unquoted import Bindings
from ..model.definition import Definition
from ..model.errors import InvalidInput
from ..model.values import Unknown
from ..model.views import Graph, Validation
from ..resources.registry import Types
from .checking import Evaluated
from .expansion import Tree
from .sizing import TooLarge
from .tree import Node, Scope


def checked_tree(definition: Definition, types: Types) -> Tree:
    return _check(Tree(definition, types, "stack", Unknown()))


def bindings_of(definition: Definition, types: Types) -> dict[str, Bindings]:
    """Return what the parameters of each template are given, as far as the files alone tell."""
    tree = Tree(definition, types, "stack", Unknown())
    # No preview sees a resource whose condition is decided only during the apply.
    tree.admit_undecided = True
    return _check(tree).bindings


def _check(tree: Tree) -> Tree:
    try:
        if root := tree.open_root():
            _check_scope(tree, root)
    except TooLarge as error:
        tree.report([error.problem])
    return tree


def _check_scope(tree: Tree, scope: Scope) -> None:
    for node in scope.nodes.values():
        if node.kind:
            with tree.reporting(scope):
                inputs = tree.evaluate(node)
                if node.container:
                    check_members(tree, node, inputs)


def check_members(tree: Tree, node: Node, inputs: Evaluated) -> None:
    """Validate what a container would hold, without saying what it holds."""
    earlier, tree.symbolic = tree.symbolic, True
    try:
        if inner := tree.open(node, inputs, None, specimen=True):
            _check_scope(tree, inner)
    finally:
        tree.symbolic, node.inner = earlier, None


def validate(definition: Definition, types: Types) -> Validation:
    tree = checked_tree(definition, types)
    return Validation(tree.problems, tree.warnings)


def graph(definition: Definition, types: Types) -> Graph:
    tree = checked_tree(definition, types)
    if tree.problems or tree.root is None:
        raise InvalidInput(tree.problems)
    nodes = tree.root.nodes
    edges = [(name, needed) for name, node in nodes.items() for needed in node.requires]
    return Graph({name: node.label for name, node in nodes.items()}, edges)
