"""Finds what one resource must give up before another can take it, such as a port or a volume."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..model.errors import CloudError, Problem
from ..model.plan import Plan
from ..model.records import Record
from ..model.values import Value, reveal
from ..resources.contract import Properties, ResourceType
from ..resources.interactions import Claim, IdOf
from ..resources.registry import TypeRegistry
from .annotations import ChangeEditor
from .context import CloudPlanContext
from .record_index import deletion_policy
from .resource_plan import ResourcePlan

# The status of a record whose object was deleted early, to free what it held for life.
DELETED_EARLY = "DELETE_COMPLETE"


def held_by(record: Record, types: TypeRegistry, id_of: IdOf) -> set[Claim]:
    """Return what a recorded resource may hold, counting an update that did not complete."""
    kind = types.implemented(record.type)
    unused = record.external or record.hollow or record.is_placeholder or record.container
    if kind is None or unused or record.status == DELETED_EARLY:
        return set()
    versions = filter(None, (record.properties, record.attempted))
    return {claim for given in versions for claim in kind.claims(reveal(given), record.id, id_of)}


def needed_by(kind: ResourceType, properties: Properties, id: Value, id_of: IdOf) -> set[str]:
    """Return the words for all that a resource with these revealed properties must have."""
    return {*kind.holds(properties), *(claim.what for claim in kind.claims(properties, id, id_of))}


def left_to_release(holder: Record, claim: Claim, path: str, type_name: str) -> bool:
    """Say whether the type's `release` frees a claim, since the taker is the holder's successor."""
    return (holder.path, holder.type) == (path, type_name) and not claim.for_life


def early_deletion_refusal(
    holder: Record, claim: Claim, deleted: Mapping[str, Record], plan: Plan
) -> str | None:
    """Return why a resource cannot be deleted early to free a claim for life, or None if it can."""
    policy = deletion_policy(holder, deleted) if holder.token in deleted else "Delete"
    advice = f"remove {holder.path}"
    if policy != "Delete":
        why, advice = f"its deletion policy is {policy}", "change that policy to Delete"
    elif plan.in_heat:
        why = "Heat deletes it last"
    elif claim.irreversible and holder.built and not plan.inputs.is_rollback:
        why = claim.irreversible
    else:
        return None
    return (
        f"it needs a volume that the old {holder.path} cannot give up while it exists, and {why}; "
        f"{advice} in an update of its own first"
    )


@dataclass(frozen=True, slots=True)
class _Handover:
    holder: Record
    claim: Claim
    taker: ResourcePlan


def show_handovers(
    plan: Plan,
    editor: ChangeEditor,
    changing: Sequence[ResourcePlan],
    context: CloudPlanContext,
    types: TypeRegistry,
    id_of: IdOf,
) -> tuple[list[Problem], list[Problem]]:
    """Show downtime for each resource that gives something up early, which lets the runner do so.

    Returns the errors and the warnings about those that would have to be deleted early.
    """
    errors: list[Problem] = []
    warnings: list[Problem] = []
    records = context.prior.records
    deleted = {r.token: r for r in records if r.token in plan.inputs.deletable_records}
    if plan.in_heat:
        # Heat hands nothing over, so only what a replaced server holds for life matters.
        changing = [p for p in changing if p.record and p.desired.kind.has_collateral]
        records = [p.record for p in changing if p.record and p.record.token in deleted]
    for found in _find_handovers(changing, records, deleted, types, id_of):
        holder, node = found.holder, found.taker.node
        policy = deletion_policy(holder, deleted) if holder.token in deleted else "Delete"
        if not found.claim.for_life:
            if policy != "Retain" and not plan.in_heat:
                editor.edit(holder, effect="downtime", note=f"hands over to {node.path}")
        elif refusal := early_deletion_refusal(holder, found.claim, deleted, plan):
            if holder is found.taker.record and not found.taker.decision.certain:
                editor.edit(holder, note="it cannot be replaced, so the update stops if it must be")
            else:
                errors.append(node.spec.location.problem(refusal))
        elif holder.built:
            note = "the old server is shut down and deleted first, and its boot volume is kept"
            editor.edit(holder, effect="downtime", note=note)
            warnings += map(node.spec.location.problem, _lost_for_good(holder, context, types))
    return errors, warnings


def _lost_for_good(holder: Record, context: CloudPlanContext, types: TypeRegistry) -> Iterator[str]:
    """Yield a warning for each of a resource's own disks, which its early deletion destroys."""
    kind = types.implemented(holder.type)
    assert kind
    with suppress(CloudError):
        for item in kind.collateral(context.existing(holder), None, {}):
            if item.built_in:
                yield (
                    f"the old {holder.path} is deleted first, so a rollback cannot bring back the "
                    f"data of its {item.noun}"
                )


def _find_handovers(
    changing: Sequence[ResourcePlan],
    records: Collection[Record],
    deleted: Collection[str],
    types: TypeRegistry,
    id_of: IdOf,
) -> Iterator[_Handover]:
    """Yield each claim that a changed or deleted resource has, and another step needs."""
    successors = {planned.record.token: planned for planned in changing if planned.record}
    holders: dict[str, list[tuple[Record, Claim]]] = {}
    for record in records if changing else ():
        if record.token in deleted or record.token in successors:
            for claim in held_by(record, types, id_of):
                holders.setdefault(claim.what, []).append((record, claim))
    needs = {
        planned.node.path: needed_by(
            planned.desired.kind, reveal(planned.desired.properties), planned.node.id, id_of
        )
        for planned in (changing if holders else ())
        if not (planned.uses_existing_object or planned.node.container)
    }
    for taker in changing:
        path = taker.node.path
        for what in sorted(needs.get(path, ())):
            for holder, claim in holders.get(what, ()):
                shared = holder.token in successors and what in needs.get(holder.path, ())
                if holder is taker.continued_record or (shared and holder.path != path):
                    continue
                if not left_to_release(holder, claim, path, taker.node.type):
                    yield _Handover(holder, claim, taker)
