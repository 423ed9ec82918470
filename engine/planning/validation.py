"""Checks a definition, and draws its graph, without a cloud or a state."""

from ..language.unquoted import ParameterBindings
from ..model.definition import Definition
from ..model.views import Graph, Validation
from ..resources.registry import TypeRegistry
from .resource_checks import ResourceInputs
from .scopes import Node, ResourceScope
from .size_limits import TooLarge
from .stack_tree import StackTree


def validate(definition: Definition, types: TypeRegistry) -> Validation:
    """Return all the errors and warnings of a definition, nested templates included."""
    problems = check_tree(StackTree(definition, types)).problems
    return Validation(problems.errors, problems.warnings)


def graph(definition: Definition, types: TypeRegistry) -> Graph:
    """Return the graph of the top-level resources. Raises `InvalidInput` if there is any error."""
    tree = check_tree(StackTree(definition, types))
    tree.problems.raise_errors()
    assert tree.root
    nodes = tree.root.nodes
    edges = [(name, needed) for name, node in nodes.items() for needed in node.requires]
    return Graph({name: node.label for name, node in nodes.items()}, edges)


def parameter_bindings(definition: Definition, types: TypeRegistry) -> dict[str, ParameterBindings]:
    """Return what the parameters of each template are given, as far as the files alone tell."""
    tree = StackTree(definition, types)
    # No preview sees a resource whose condition is decided only during the apply.
    tree.admit_undecided = True
    return check_tree(tree).problems.bindings


def check_tree(tree: StackTree) -> StackTree:
    """Check every resource of a new tree, and return the tree with its `problems` filled in."""
    try:
        if root := tree.open_root():
            _check_scope(tree, root)
    except TooLarge as error:
        tree.problems.report([error.problem])
    return tree


def check_total_size(definition: Definition, types: TypeRegistry) -> None:
    """Raise `TooLarge` if the stack is over a limit, judging each group by one of its members."""
    tree = StackTree(definition, types)
    if root := tree.open_root():
        _check_scope(tree, root, only_containers=True)
    if limit_error := tree.size_limiter.budget.refusal:
        raise TooLarge(limit_error)


def check_members(tree: StackTree, node: Node, inputs: ResourceInputs) -> None:
    """Validate a sample of a container's members, and leave the container unexpanded."""
    try:
        with tree.symbolic_mode():
            if inner := tree.open_container(node, inputs, None, sample=True):
                _check_scope(tree, inner)
    finally:
        node.inner = None


def _check_scope(tree: StackTree, scope: ResourceScope, only_containers: bool = False) -> None:
    for node in scope.nodes.values():
        if node.kind and (node.container or not only_containers):
            with tree.problems.collecting(scope):
                inputs = tree.evaluate(node)
                if node.container:
                    check_members(tree, node, inputs)
