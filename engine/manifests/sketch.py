"""Builds the editor's outline of a manifest: its problems and its list of tasks."""

from collections.abc import Iterator

from ..model.definition import Definition
from ..model.records import child_path
from ..model.sketch import Sketch, SketchNode
from ..model.views import Validation
from .language.loading import Manifest, TaskDefinition


def sketch_manifest(definition: Definition, found: Validation, manifest: Manifest) -> Sketch:
    parts = dict(_tasks(manifest.tasks, "", definition.template))
    return Sketch(found.errors, found.warnings, parts)


def _tasks(tasks: list[TaskDefinition], parent: str, file: str) -> Iterator[tuple[str, SketchNode]]:
    for task in tasks:
        path, uses = child_path(parent, task.key), task.fields.get("uses")
        # Show `uses` only for a built-in module, since a URL may hold a password.
        known = isinstance(uses, str) and uses.startswith("@modules/")
        label = "group" if task.members else str(uses) if known else "task"
        line = task.location.line if task.location.file == file else None
        yield path, SketchNode(label, (), line)
        yield from _tasks(task.members or [], path, file)
