"""Which of a manifest's tasks would run programs or touch files on the machine that runs it."""

from collections.abc import Iterator

from ..language.manifest.loading import Task, manifest_of
from ..language.manifest.scope import written
from ..model.errors import listed
from ..model.plan import Plan
from ..model.records import child_path

_ELSEWHERE = ("resource", "resources", "concat", "join", "date")


def local_tasks(plan: Plan) -> list[str]:
    """Judged by the text, so that no value met on the way can turn a task into a local one."""
    definition = plan._basis.definition
    if not (plan.is_manifest and definition):
        return []
    idle = {change.resource for change in plan.changes if change.action == "skip"}
    idle |= set(plan._basis.tasks.kept if plan._basis.tasks else ())
    return list(_local(manifest_of(definition).tasks, "", idle))


def _local(tasks: list[Task], parent: str, idle: set[str]) -> Iterator[str]:
    for task in tasks:
        path = child_path(parent, task.key)
        if path in idle:
            continue
        if task.members:
            yield from _local(task.members, path, idle)
        elif not _stays_off_the_machine(task):
            yield path


def _stays_off_the_machine(task: Task) -> bool:
    uses, spec = str(written(task.fields.get("uses"))), written(task.fields.get("spec") or {})
    prefix, _, module = uses.partition("/")
    if prefix not in ("@modules", "@module"):
        return uses.startswith(("http://", "https://"))
    only_prints = isinstance(spec, dict) and spec.keys() <= {"data", "output"}
    return module in _ELSEWHERE or (module == "print" and only_prints)


def refusal_of(tasks: list[str]) -> str:
    return (
        f"no worker allows local tasks, and these would run programs or touch files on it: "
        f"{listed(tasks)}. Start a worker with --allow-local-tasks, or apply with --temporal none"
    )
