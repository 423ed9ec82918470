"""Has a plan made again when its dry run changes an attribute that a resource reads."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from ..model.errors import CloudError, InvalidInput
from ..model.plan import Plan
from ..model.plan_inputs import IndirectChanges
from .attribute_changes import AttributeChange
from .findings import Findings, merge


def _with_changes(known: IndirectChanges, changes: Iterable[AttributeChange]) -> IndirectChanges:
    """Return the known changes, with those of `changes` for which a reader can wait."""
    found = {path: dict(changed) for path, changed in known.items()}
    for change in changes:
        if not change.is_late:
            changed = found.setdefault(change.record.path, {})
            changed[change.name] = sorted({*changed.get(change.name, ()), *change.sources})
    return found


def _is_blocked(plan: Plan) -> bool:
    return bool(plan.refusals) or plan.fit.verdict == "no-fit"


def plan_readers(
    plan: Plan, attempt: Callable[[Plan], Findings], replan: Callable[[Plan], Plan]
) -> Plan:
    """Return the plan with the findings of its dry run, and with the readers of what that changed.

    A reader keeps the earlier value, with a warning, if it cannot wait for the change or if
    changing it would block the plan.
    """
    found, asked = attempt(plan), IndirectChanges()
    while (more := _with_changes(asked, found.attribute_changes)) != asked:
        asked = more
        try:
            again = replan(replace(plan, inputs=replace(plan.inputs, indirect_changes=asked)))
        except (InvalidInput, CloudError):
            break
        if again.inputs.indirect_changes == plan.inputs.indirect_changes or _is_blocked(again):
            break
        if _is_blocked(merge(again, outcome := attempt(again))):
            break
        warnings = tuple(dict.fromkeys((*plan.warnings, *again.warnings)))
        plan, found = replace(again, id=plan.id, warnings=warnings), outcome
    staying = {change.resource for change in plan.changes if change.action in ("keep", "update")}
    for change in found.attribute_changes:
        path, name = change.record.path, change.name
        if path in staying and name not in plan.inputs.indirect_changes.get(path, ()):
            text = f"its attribute {name} changes, but what reads it keeps the earlier value"
            found.warnings.append((path, text))
    return merge(plan, found)
