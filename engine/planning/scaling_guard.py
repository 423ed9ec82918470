"""Keeps a plan that nobody confirms, such as an alarm's, from doing more than resizing a group."""

from collections.abc import Sequence

from ..model.changes import Change
from ..model.errors import Refused
from ..model.plan import Plan
from ..model.records import Record, is_within_any, parent_path
from ..model.skipped_changes import SkippedChanges
from ..store import StackRow

_SKIPPED = "skipped_changes"
_BY_HAND = "a signal sent by hand shows that plan, and asks"


def _does_something(change: Change) -> bool:
    """Say whether a change does anything itself, unlike a container whose members change."""
    only_holds = change.container and change.action == "update"
    return change.action != "keep" and not (only_holds and not (change.diff or change.deferred))


def _harm(change: Change) -> str | None:
    """Return what a change destroys or disrupts, in words, or None."""
    verb = "would" if change.certain else "may"
    if change.action in ("delete", "replace"):
        return f"{change.resource} {verb} be {change.action}d"
    if change.effects:
        return f"the change of {change.resource} {verb} have the effect {change.effects[0]}"
    return None


def check_group_is_settled(group: str, unscaled: Plan) -> None:
    """Raise `Refused` if the group itself is among the resources that the plan skips."""
    skipped = unscaled.inputs.skipped
    if skipped and group in skipped.paths:
        raise Refused(f"{group} has a change of its own pending; update or retry the stack first")


def remember_skipped(stack: StackRow, skipped: SkippedChanges) -> None:
    """Record what the stack's latest operation skips, in case another process must finish it."""
    entry = [stack.latest.number, sorted(skipped.paths), skipped.after_failure]
    stack.contents = stack.contents | {_SKIPPED: entry}


def skipped_by_latest(stack: StackRow) -> SkippedChanges | None:
    """Return what the stack's latest operation skipped, if anything."""
    number, paths, after_failure = stack.contents.get(_SKIPPED) or (None, (), False)
    is_latest = number == stack.latest.number
    return SkippedChanges(frozenset(paths), after_failure) if is_latest else None


def check_only_resizes(plan: Plan, unscaled: Plan) -> None:
    """Raise `Refused` unless a signal's plan only adds and removes members of its group.

    `unscaled` is the stack's plan without the signal. Resources that read the group may follow it,
    if that harms nothing.
    """
    assert plan.inputs.scaling
    group = plan.inputs.scaling.group
    pending = [change for change in unscaled.changes if _does_something(change)]
    left_over = {change.resource for change in pending if change.action == "delete"}
    members = [change for change in plan.changes if parent_path(change.resource) == group]
    removed = {c.resource for c in members if c.action == "delete"} - left_over
    added = {c.resource for c in members if c.action == "create"}
    for change in pending:
        if not is_within_any(change.resource, removed):
            raise Refused(
                f"the stack has other changes pending, such as to {change.action} "
                f"{change.resource}; update or retry it first"
            )
    for change in plan.changes:
        if (harm := _harm(change)) and not is_within_any(change.resource, removed | added):
            raise Refused(f"{harm} too; {_BY_HAND}")


def check_no_side_losses(planned: Plan, tried: Plan) -> None:
    """Raise `Refused` if the dry run found that the plan destroys objects besides its resources."""
    known = {loss for change in planned.changes for loss in change.losses}
    for change in tried.changes:
        if lost := [loss for loss in change.losses if loss not in known]:
            raise Refused(f"{lost[0]} would be lost with {change.resource}; {_BY_HAND}")


def check_only_finishes(plan: Plan, records: Sequence[Record]) -> None:
    """Raise `Refused` if the retry of an interrupted resize would harm a resource that stays.

    Its deletions are those that the resize had left, since the stack has not been changed since.
    """
    built = {record.path for record in records if record.built}
    for change in plan.changes:
        if change.action != "delete" and change.resource in built and (harm := _harm(change)):
            raise Refused(harm)
