"""The last check before a call that could destroy more than its own resource."""

from collections.abc import Mapping

from ..model.errors import ResourceError
from ..model.records import Record
from ..planning.requests import other_stack_with
from ..planning.safeguards import Safeguards, obstacle_to_sparing, refusal
from ..resources.contract import ResourceType
from ..resources.step import Step
from .authority import PREVIEW_AGAIN
from .run import Run


async def guard(
    run: Run, kind: ResourceType, step: Step, going: Mapping[str, Record] | None = None
) -> None:
    """Spare the volumes that must survive a step, or raise `ResourceError` before it does harm.

    For a deletion, `going` has the records that are deleted with it. For an update it is None.
    The cloud is read again, because volumes may have been attached since the preview.
    """
    if not kind.has_collateral:
        return
    existing = step if going is not None else step.taking(step.before)
    changed = None if going is not None else step.changed
    items = await step.call(kind.collateral, existing, changed, step.properties)
    if not any(item.id for item in items):
        return
    stack, spare = run.writer.stack, []
    safeguards = Safeguards(
        (stack.name, stack.id),
        run.writer.records.values(),
        stack.protected,
        going or {},
        other_stack_with(run.writer.store, stack.id),
        run.cloud,
    )
    for item in items:
        what, reason = safeguards.describe(item), await step.call(safeguards.reason_to_keep, item)
        if not reason and item.id in run.spared:
            reason = "the plan keeps it"
        if reason and (obstacle := obstacle_to_sparing(item)):
            raise ResourceError(refusal(step.path, what, item, reason, obstacle))
        own = item.built_in or (safeguards.record_of(item) and not item.wiped)
        if reason and item.id:
            spare.append((item.id, f"leaving {what} in place, because {reason}"))
        elif item.id and not own and item.id not in run.lost:
            raise ResourceError(
                f"this step would destroy the data of {what}, which the plan did not show; "
                f"{PREVIEW_AGAIN}"
            )
    for id, report in spare:
        step.report(report)
        await kind.spare(step, id)
