"""Checks, just before a step, that it will destroy no volume that the plan did not show."""

from collections.abc import Mapping

from ..model.errors import ResourceError
from ..model.records import Record
from ..planning.context import PriorState
from ..planning.previews import other_stack_finder
from ..planning.volume_safeguards import VolumeSafeguards, data_loss_refusal, why_unavoidable
from ..resources.contract import ResourceType
from ..resources.step import Step
from .plan_guard import PREVIEW_AGAIN
from .run import Run


async def guard_against_data_loss(
    run: Run, kind: ResourceType, step: Step, deleted: Mapping[str, Record] | None = None
) -> None:
    """Protect the volumes that must survive a step, or raise `ResourceError` before it does harm.

    For a deletion, `deleted` has the records that are deleted with it. For an update it is None.
    The cloud is read again, because volumes may have been attached since the preview.
    """
    if not kind.has_collateral:
        return
    existing = step if deleted is not None else step.with_properties(step.before)
    changed = None if deleted is not None else step.changed
    items = await step.call(kind.collateral, existing, changed, step.properties)
    if not any(item.id for item in items):
        return
    stack, records, spare = run.writer.stack, list(run.writer.records.values()), []
    other_stack = other_stack_finder(run.writer.store, stack.id)
    state = PriorState(stack.name, records, stack.protected, find_other_stack=other_stack)
    safeguards = VolumeSafeguards(state, stack.id, deleted or {}, step.cloud)
    for item in items:
        what, reason = safeguards.describe(item), await step.call(safeguards.reason_to_keep, item)
        if not reason and item.id in run.inputs.spared_volumes:
            reason = "the plan keeps it"
        if reason and (obstacle := why_unavoidable(item)):
            raise ResourceError(data_loss_refusal(step.path, what, item, reason, obstacle))
        own = item.built_in or (safeguards.record_of(item) and not item.wiped)
        if reason and item.id:
            spare.append((item.id, f"leaving {what} in place, because {reason}"))
        elif item.id and not own and item.id not in run.inputs.lost_volumes:
            raise ResourceError(
                f"this step would destroy the data of {what}, which the plan did not show; "
                f"{PREVIEW_AGAIN}"
            )
    for id, report in spare:
        step.report(report)
        await kind.preserve_collateral(step, id)
