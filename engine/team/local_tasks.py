"""Finding the tasks of a manifest that would run programs or touch files on a worker."""

from collections.abc import Iterator

from ..manifests.language.loading import TaskDefinition, parse_manifest
from ..manifests.language.scope import as_written
from ..model.errors import join_names
from ..model.plan import Plan
from ..model.records import child_path

_HARMLESS_MODULES = ("resource", "resources", "concat", "join", "date")


def local_tasks(plan: Plan) -> list[str]:
    """Return the paths of the plan's tasks that would run programs or touch files.

    This is decided from the manifest's text alone, so no value computed during the run can turn a
    task into a local one.
    """
    definition = plan.inputs.definition
    if not (plan.is_manifest and definition):
        return []
    idle = {change.resource for change in plan.changes if change.action == "skip"}
    idle |= set(plan.inputs.tasks.kept if plan.inputs.tasks else ())
    return list(_find_local(parse_manifest(definition).tasks, "", idle))


def _find_local(tasks: list[TaskDefinition], parent: str, idle: set[str]) -> Iterator[str]:
    for task in tasks:
        path = child_path(parent, task.key)
        if path in idle:
            continue
        if task.members:
            yield from _find_local(task.members, path, idle)
        elif not _is_harmless(task):
            yield path


def _is_harmless(task: TaskDefinition) -> bool:
    uses, spec = str(as_written(task.fields.get("uses"))), as_written(task.fields.get("spec") or {})
    prefix, _, module = uses.partition("/")
    if prefix not in ("@modules", "@module"):
        return uses.startswith(("http://", "https://"))
    only_prints = isinstance(spec, dict) and spec.keys() <= {"data", "output"}
    return module in _HARMLESS_MODULES or (module == "print" and only_prints)


def local_tasks_refusal(tasks: list[str]) -> str:
    return (
        f"no worker allows local tasks, and these would run programs or touch files on it: "
        f"{join_names(tasks)}. Start a worker with --allow-local-tasks, or start stackview "
        "with --temporal none"
    )
