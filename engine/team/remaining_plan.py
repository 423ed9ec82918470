"""Planning what is left of a plan when a worker takes it over.

Nobody sees the new plan, so it may never do more than the one that was shown.
"""

from collections.abc import Collection
from dataclasses import replace

from ..manifests.preview import RUN_COMPLETE
from ..model.changes import Change
from ..model.errors import Refused
from ..model.plan import Plan
from ..model.records import Record, is_within
from ..planning.decision import Decision
from ..planning.previews import Previews
from ..running.plan_guard import PREVIEW_AGAIN, check_step
from ..store import Writer


def replan_stack(shown: Plan, writer: Writer, previews: Previews) -> Plan:
    """Plan again from the current records and capacity. Raises `Refused` if that would do more."""
    number = writer.stack.latest.number
    own = [r for r in writer.records.values() if r.created_by == number and not r.is_placeholder]
    renewed = {record.path for record in own if record.built}
    forced = {
        path: why for path, why in shown.inputs.forced_replacements.items() if path not in renewed
    }
    # What the preview saw of the cloud may be old, or changed by an earlier worker.
    plan_inputs = replace(shown.inputs, forced_replacements=forced, observations={})
    left = previews.plan(shown.action, writer.stack, plan_inputs)
    if beyond := _find_unplanned_change(shown, left, writer.records, own):
        raise Refused(beyond)
    # The runner stops before it destroys a volume that was not shown as lost.
    spared = shown.inputs.spared_volumes | left.inputs.spared_volumes
    return replace(
        left,
        inputs=replace(left.inputs, lost_volumes=shown.inputs.lost_volumes, spared_volumes=spared),
    )


def _find_unplanned_change(
    shown: Plan, left: Plan, records: dict[str, Record], own: list[Record]
) -> str | None:
    """Describe a change in the new plan `left` that the plan `shown` lacked, or return None.

    `own` are the records that this operation has created.
    """
    unfinished = {record.token for record in own if not record.built}
    # An update that takes its object apart, as an attachment's does, may have stopped half-way.
    unfinished |= {
        token
        for token, seen in left.inputs.observations.items()
        if seen.health == "absent" and records[token].cut_short
    }
    planned = {change.resource: change for change in shown.changes if change.action != "delete"}
    deferred = [change.resource for change in shown.changes if change.deferred]
    for change in left.changes:
        path = change.resource
        if (
            change.action in ("keep", "delete")
            or left.inputs.starting_records.get(path) in unfinished
        ):
            continue
        if path not in planned and not any(is_within(path, outer) for outer in deferred):
            return f"the plan did not show {path}; {PREVIEW_AGAIN}"
        changed = frozenset(entry.property for entry in change.diff if change.action != "create")
        if why := check_step(
            planned.get(path), Decision(change.action, True, change.effects, changed=changed)
        ):
            return f"{path}: {why}"
    if unseen := left.inputs.deletable_records - shown.inputs.deletable_records - unfinished:
        path = min(records[token].path for token in unseen)
        return f"{path} would have to be deleted, which the plan did not show; {PREVIEW_AGAIN}"
    return None


def replan_manifest(shown: Plan, records: Collection[Record]) -> Plan:
    """Return the plan with each task that has already run changed to `keep`.

    Raises `Refused` if a task was interrupted, since it may have done part of its work.
    """
    for record in records:
        if record.cut_short and not record.container:
            raise Refused(
                f"the worker that ran {record.path} has gone, and the task may have done part of "
                "its work; a retry runs it again"
            )
    done = {r.path: r.label for r in records if r.status == RUN_COMPLETE and not r.container}
    changes = [change for change in shown.changes if change.resource not in done]
    return replace(shown, changes=(*changes, *(Change(*task, "keep") for task in done.items())))
