"""Finds what one resource must give up before another can take it, such as a port or a volume."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from ..model.errors import CloudError, Problem
from ..model.plan import Plan
from ..model.records import Record
from ..model.values import Value, has_unknown, reveal
from ..resources.contract import Properties, ResourceType
from ..resources.interactions import Claim, IdOf
from ..resources.registry import TypeRegistry
from .annotations import ChangeEditor
from .context import CloudPlanContext
from .record_index import deletion_policy
from .resource_plan import ResourcePlan

# The status of a record whose object was deleted early, to free what it held for life.
DELETED_EARLY = "DELETE_COMPLETE"


def _holding_type(record: Record, types: TypeRegistry) -> ResourceType | None:
    """Return a record's type, or None if the record has no object that could hold anything."""
    unused = record.external or record.hollow or record.is_placeholder or record.container
    return None if unused or record.status == DELETED_EARLY else types.implemented(record.type)


def held_by(record: Record, types: TypeRegistry, id_of: IdOf, undoing: bool = False) -> set[Claim]:
    """Return what a recorded resource may hand over, counting an update that did not complete."""
    kind = _holding_type(record, types)
    if kind is None:
        return set()
    versions = filter(None, (record.properties, record.attempted))
    found = (claim for given in versions for claim in kind.claims(reveal(given), record.id, id_of))
    return {claim for claim in found if undoing or not claim.rollback_only}


def _chosen_for(
    record: Record, successor: ResourcePlan | None, context: CloudPlanContext, types: TypeRegistry
) -> set[Claim]:
    """Return what the cloud chose for a resource, and its deletion or its `successor` frees."""
    kind = _holding_type(record, types)
    if kind is None or not record.built:
        return set()
    after = None
    if successor and not (successor.decision.action == "replace" and successor.decision.certain):
        after = reveal(successor.desired.properties)
    known = {name: value for name, value in record.attributes.items() if not has_unknown(value)}
    return {*kind.cloud_chosen_claims(context.existing(record), reveal(known), after)}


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
    # The properties do not tell of it: the cloud chose the thing, for the holder or for the taker.
    implied: bool


@dataclass(slots=True)
class HandoverFindings:
    """What `show_handovers` found. The problems are about resources that must be deleted early."""

    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    # As in `PlanInputs.implied_handovers`.
    implied: dict[str, list[tuple[str, str]]] = field(default_factory=dict)


def show_handovers(
    plan: Plan,
    editor: ChangeEditor,
    changing: Sequence[ResourcePlan],
    context: CloudPlanContext,
    types: TypeRegistry,
    id_of: IdOf,
) -> HandoverFindings:
    """Show downtime for each resource that gives something up early, so that the runner may."""
    findings, records = HandoverFindings(), context.records
    deleted = {
        r.token: r for r in context.prior.records if r.token in plan.inputs.deletable_records
    }
    if plan.in_heat:
        # Heat hands nothing over, so only what a replaced server holds for life matters.
        changing = [p for p in changing if p.record and p.desired.kind.has_collateral]
        records = [p.record for p in changing if p.record and p.record.token in deleted]
    for found in _find_handovers(plan, changing, records, context, types, id_of):
        holder, node = found.holder, found.taker.node
        policy = deletion_policy(holder, deleted) if holder.token in deleted else "Delete"
        if found.claim.rollback_only or not found.claim.for_life:
            if policy != "Retain" and not plan.in_heat:
                editor.edit(holder, effect="downtime", note=f"hands over to {node.path}")
                if found.implied:
                    entry = holder.token, found.claim.what
                    findings.implied.setdefault(node.path, []).append(entry)
        elif refusal := early_deletion_refusal(holder, found.claim, deleted, plan):
            if holder is found.taker.record and not found.taker.decision.certain:
                editor.edit(holder, note="it cannot be replaced, so the update stops if it must be")
            else:
                findings.errors.append(node.spec.location.problem(refusal))
        elif holder.built:
            note = "the old server is shut down and deleted first, and its boot volume is kept"
            editor.edit(holder, effect="downtime", note=note)
            lost = _lost_for_good(holder, context, types)
            findings.warnings += map(node.spec.location.problem, lost)
    return findings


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


def _needs(planned: ResourcePlan, undone: int | None, id_of: IdOf) -> dict[str, bool]:
    """Return the words for what a step needs, and for each whether its properties ask for it.

    In the rollback of the operation `undone`, it also needs what it had before.
    """
    kind, record = planned.desired.kind, planned.record
    former = kind.former_claims(record.data, undone, id_of) if record and undone else ()
    asked = needed_by(kind, reveal(planned.desired.properties), planned.node.id, id_of)
    return {claim.what: False for claim in former} | dict.fromkeys(asked, True)


def _find_handovers(
    plan: Plan,
    changing: Sequence[ResourcePlan],
    records: Collection[Record],
    context: CloudPlanContext,
    types: TypeRegistry,
    id_of: IdOf,
) -> Iterator[_Handover]:
    """Yield each claim that a changed or deleted resource has, and another step needs."""
    successors = {planned.record.token: planned for planned in changing if planned.record}
    # By a claim's words: each holder, its claim, and whether its properties asked for that.
    holders: dict[str, list[tuple[Record, Claim, bool]]] = {}
    for record in records if changing else ():
        if record.token in plan.inputs.deletable_records or record.token in successors:
            asked = held_by(record, types, id_of, plan.inputs.is_rollback)
            for claim in asked | _chosen_for(record, successors.get(record.token), context, types):
                holders.setdefault(claim.what, []).append((record, claim, claim in asked))
    needs = {
        planned.node.path: _needs(planned, plan.inputs.rollback_of, id_of)
        for planned in (changing if holders else ())
        if not (planned.uses_existing_object or planned.node.container)
    }
    for taker in changing:
        path = taker.node.path
        for what, is_asked in sorted(needs.get(path, {}).items()):
            for holder, claim, was_asked in holders.get(what, ()):
                shared = holder.token in successors and what in needs.get(holder.path, ())
                if holder is taker.continued_record or (shared and holder.path != path):
                    continue
                implied = not (is_asked and was_asked)
                if implied or not left_to_release(holder, claim, path, taker.node.type):
                    yield _Handover(holder, claim, taker, implied)
