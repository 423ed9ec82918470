"""Builds the editor's outline of a template: its problems and its graph, even if it has errors."""

from collections.abc import Callable
from dataclasses import replace

from ..language.context import Undecided
from ..model.definition import Definition
from ..model.errors import InvalidInput
from ..model.sketch import Sketch, SketchNode
from ..model.values import Unknown, Value, format_value
from ..resources.registry import TypeRegistry
from ..resources.starter_template import example_value
from .stack_tree import StackTree, open_sources
from .validation import check_tree


def sketch_template(load: Callable[[], Definition], types: TypeRegistry) -> Sketch:
    """Return the problems and the top-level graph of the definition that `load` returns."""
    try:
        tree = _check_with_assumed_values(load(), types)
    except InvalidInput as error:
        return Sketch(error.problems, [])
    errors, warnings = tree.problems.errors, tree.problems.warnings
    if tree.root is None:
        return Sketch(errors, warnings)
    parts = {
        name: SketchNode(
            node.label,
            tuple(node.requires),
            node.spec.location.line,
            node.resolved.template if node.resolved else None,
        )
        for name, node in tree.root.nodes.items()
    }
    return Sketch(errors, warnings, parts)


def _check_with_assumed_values(definition: Definition, types: TypeRegistry) -> StackTree:
    """Check a definition, and take parameters that have no value as unknown.

    A form will ask for those later. One that decides which resources exist gets an example value
    instead, and a warning says so.
    """
    sources = open_sources(definition, types)
    template = sources.root()
    given = {**sources.environment.parameter_defaults, **sources.root_parameters()}
    unknown = {
        name: Unknown(name)
        for name, parameter in template.parameters.items()
        if given.get(name) is None and parameter.default is None
    }
    examples: dict[str, Value] = {}
    while True:
        try:
            values = definition.parameters | unknown | examples
            tree = check_tree(StackTree(replace(definition, parameters=values), types))
            break
        except Undecided as error:
            if not unknown:
                raise
            origin = error.unknown.origin
            for name in [origin] if origin in unknown else list(unknown):
                del unknown[name]
                examples[name] = example_value(template.parameters[name].as_property(False))
    for name, value in examples.items():
        words = "an example" if template.parameters[name].hidden else format_value(value)
        message = f"'{name}' has no value yet, so the template is checked with {words}"
        tree.problems.warn(template.locate("parameters", name).problem(message))
    return tree
