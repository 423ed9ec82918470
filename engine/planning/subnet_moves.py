"""Plans the move of ports and servers off a subnet that goes, where the template cannot say so.

A port that names only its network has an unchanged definition when its subnet is replaced. It is
planned as if it had drifted from its template, which gives an update with `address-change`.
"""

from dataclasses import replace

from ..model.changes import Cause
from ..model.plan import Plan
from ..model.plan_inputs import Observation
from ..model.values import leaves
from ..resources.registry import TypeRegistry
from .annotations import ChangeEditor
from .context import CloudPlanContext
from .record_index import deletion_policy


def _outgoing(plan: Plan, context: CloudPlanContext, types: TypeRegistry) -> dict[str, str]:
    """Return, by id, the path of each deleted supplier, if the template has another of its type."""
    tokens = plan.inputs.deletable_records
    deleted = {record.token: record for record in context.prior.records if record.token in tokens}
    remaining = {change.type for change in plan.changes if change.action != "delete"}
    return {
        record.id: record.path
        for record in deleted.values()
        if record.id and record.label in remaining and deletion_policy(record, deleted) != "Retain"
        if (kind := types.implemented(record.type)) and kind.supplies_others
    }


def plan_subnet_moves(
    plan: Plan, context: CloudPlanContext, types: TypeRegistry
) -> tuple[Plan, dict[str, Observation]]:
    """Return the plan with the cause of each move, and the observations that it does not have yet.

    If there are any, the plan must be made again with them.
    """
    outgoing = {} if plan.in_heat else _outgoing(plan, context, types)
    if not outgoing:
        return plan, {}
    editor, missing = ChangeEditor(plan), {}
    staying = {*plan.inputs.starting_records.values()} - plan.inputs.deletable_records
    for record in context.prior.records:
        is_own = record.token in staying and record.built and not record.external
        kind = types.implemented(record.type) if is_own else None
        actual = kind and kind.outgoing_in_use(
            context.existing(record), record.attributes, outgoing
        )
        if not actual:
            continue
        seen = plan.inputs.observations.get(record.token, Observation("sound"))
        if actual.keys() - seen.properties.keys():
            missing[record.token] = replace(seen, properties=actual | seen.properties)
        left = next(outgoing[id] for id in leaves(actual) if isinstance(id, str) and id in outgoing)
        editor.edit(record, cause=Cause("resource", left), note=f"moves off {left}")
    return replace(plan, changes=tuple(editor.changes)), missing
