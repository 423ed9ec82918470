"""A text's problems and its graph in one pass. Unlike `graph`, it draws a faulty template too."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ..language import Undecided
from ..language.manifest.loading import Manifest, Task
from ..model.definition import Definition
from ..model.errors import InvalidInput
from ..model.records import child_path
from ..model.sketch import Part, Sketch
from ..model.values import Unknown, Value, shown
from ..model.views import Validation
from ..resources.registry import Types
from .expansion import Tree, sources_of
from .skeleton import example
from .validation import checked_tree


def sketch(load: Callable[[], Definition], types: Types) -> Sketch:
    try:
        tree = _with_values_assumed(load(), types)
    except InvalidInput as error:
        return Sketch(error.problems, [])
    if tree.root is None:
        return Sketch(tree.problems, tree.warnings)
    parts = {
        name: Part(
            node.label,
            tuple(node.requires),
            node.spec.location.line,
            node.resolved.template if node.resolved else None,
        )
        for name, node in tree.root.nodes.items()
    }
    return Sketch(tree.problems, tree.warnings, parts)


def _with_values_assumed(definition: Definition, types: Types) -> Tree:
    """A form will ask for the parameters that have no value, so here they are only unknown.

    One that decides which resources exist gets an example, and a warning says so.
    """
    sources = sources_of(definition, types)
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
            tree = checked_tree(replace(definition, parameters=values), types)
            break
        except Undecided as error:
            if not unknown:
                raise
            origin = error.unknown.origin
            for name in [origin] if origin in unknown else list(unknown):
                del unknown[name]
                examples[name] = example(template.parameters[name].as_property(False))
    for name, value in examples.items():
        words = "an example" if template.parameters[name].hidden else shown(value)
        message = f"'{name}' has no value yet, so the template is checked with {words}"
        tree.warn(template.at("parameters", name).problem(message))
    return tree


def sketch_manifest(definition: Definition, found: Validation, manifest: Manifest) -> Sketch:
    parts = dict(_tasks(manifest.tasks, "", definition.template))
    return Sketch(found.errors, found.warnings, parts)


def _tasks(tasks: list[Task], parent: str, file: str) -> Iterator[tuple[str, Part]]:
    for task in tasks:
        path, uses = child_path(parent, task.key), task.fields.get("uses")
        # An address may hold a password.
        known = isinstance(uses, str) and uses.startswith("@modules/")
        label = "group" if task.members else str(uses) if known else "task"
        yield path, Part(label, (), task.at.line if task.at.file == file else None)
        yield from _tasks(task.members or [], path, file)
