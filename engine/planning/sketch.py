"""A text's problems and its graph in one pass. Unlike `graph`, it draws a faulty template too."""

from collections.abc import Callable, Iterator

from ..language.manifest.loading import Task, load_manifest
from ..model.definition import Definition
from ..model.errors import InvalidInput
from ..model.inputs import ManifestInputs
from ..model.records import child_path
from ..model.sketch import Part, Sketch
from ..resources.registry import Types
from .validation import checked_tree


def sketch(load: Callable[[], Definition], types: Types) -> Sketch:
    try:
        tree = checked_tree(load(), types)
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


def sketch_manifest(inputs: ManifestInputs) -> Sketch:
    from .tasks import examine

    try:
        definition = load_manifest(inputs)
        found, manifest, _ = examine(definition)
    except InvalidInput as error:
        return Sketch(error.problems, [])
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
