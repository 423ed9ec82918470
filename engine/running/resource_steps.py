"""Calls a resource's type to create or update it, and writes the results into its record."""

import uuid
from collections.abc import Sequence

from ..model.errors import ResourceError
from ..model.records import Record
from ..model.values import Value, has_secret, reveal
from ..planning.decision import DesiredState, compare
from ..planning.handovers import DELETED_EARLY
from ..planning.resource_plan import ResourcePlan
from ..resources.contract import ResourceType
from ..resources.step import Step
from ..store.secret_objects import object_name
from .data_loss_guard import guard_against_data_loss
from .run import Run
from .update_check import verify_update


def prepare(run: Run, planned: ResourcePlan, record: Record) -> Step:
    """Write into the record what a create or an update is about to do, and return its step."""
    desired, decision = planned.desired, planned.decision
    if decision.action == "update":
        # If a property goes back to its recorded value, keep what an earlier attempt may have set.
        old, new = reveal(record.properties), reveal(desired.properties)
        restored = {n for n in decision.changed if not compare(old.get(n), new.get(n))}
        doubtful = {n: value for n, value in (record.attempted or {}).items() if n in restored}
        record.attempted = desired.properties | doubtful
    else:
        record_desired_state(record, desired)
        record.external = planned.uses_existing_object
        record.secret_id = record.secret_id or has_secret(planned.node.spec.external_id)
    return run.make_step(
        record,
        desired.properties,
        desired.metadata,
        before=decision.before,
        changed=decision.changed,
        resumed=decision.resume,
        undoing=run.inputs.is_rollback,
        placement=run.inputs.placements.get(record.path),
    )


async def carry_out(
    run: Run, planned: ResourcePlan, record: Record, others: Sequence[Record], step: Step
) -> None:
    """Create or update a resource.

    First, the `others`, which are other records at its path, release what it needs, such as ports.
    """
    kind, updating = planned.desired.kind, planned.decision.action == "update"
    if updating:
        await guard_against_data_loss(run, kind, step)
    for other in () if kind.pure else others:
        exists = other.built and other.status != DELETED_EARLY
        is_here = other.site.place == record.site.place
        if exists and is_here and other.type == record.type and not other.external:
            await _release(run, kind, other, step)
    await (_update if updating else _create)(run, planned, record, step)


async def _release(run: Run, kind: ResourceType, holder: Record, successor: Step) -> None:
    """Have the `holder` give up what its successor needs, such as its ports."""
    # This is recorded first, so that a kill in the middle still leads to a restore. For the same
    # reason, the type is asked again even if the record says that it has released.
    earlier, holder.released = holder.released, True
    step = run.make_step(holder)
    await run.save(step)
    holder.released = await kind.release(step, successor.properties) or earlier
    await run.save(step)


async def _create(run: Run, planned: ResourcePlan, record: Record, step: Step) -> None:
    """Create the resource's object, or look it up if it is external or adopted."""
    desired, kind, adoption = planned.desired, planned.desired.kind, planned.adoption
    if desired.external_id is not None:
        step.data["external_id"] = desired.external_id
        step.id = await step.call(kind.find_external, step.cloud, desired.external_id)
        if step.id is None:
            raise ResourceError(f"the cloud has nothing with the id {desired.external_id}")
    elif adoption:
        step.id, step.data = adoption.id, dict(adoption.data)
        # Whatever differs from the template is recorded as it is, so that the next plan repairs it.
        record.properties = desired.properties | (await step.call(kind.observe, step)).properties
    else:
        await kind.create(step)
        step.id = step.id or str(uuid.uuid4())
    record.external = desired.external_id is not None
    attributes = await _read_attributes(kind, step)
    if (record.external or adoption) and step.id in run.ids_with_secret_names:
        # Another stack made this object's name from a secret, so mask the name here too.
        run.scrubber.learn_names([object_name(attributes)])
        record.properties = run.scrubber.mark(record.properties)
    record_attributes(run, record, desired, attributes)
    record.built = True


async def _update(run: Run, planned: ResourcePlan, record: Record, step: Step) -> None:
    """Update the resource's object in place, and check that the change took effect."""
    desired, decision = planned.desired, planned.decision
    kind, attributes = desired.kind, record.attributes
    if record.released:
        await kind.restore(step)
    await kind.update_metadata(step)
    # After a failure, the update runs even with nothing to change, to finish what was begun.
    if decision.changed or (decision.cause and decision.cause.kind == "state"):
        await kind.update(step)
        await verify_update(kind, step, record, run.scrubber)
    if decision.changed or record.released:
        now = await _read_attributes(kind, step)
        changed = {name: now[name] for name in planned.changing_attributes() if name in now}
        attributes = now if kind.open_attributes else attributes | changed
    record_desired_state(record, desired)
    record_attributes(run, record, desired, attributes)
    record.released, record.unhealthy, record.damage = False, False, ""
    # Without a refresh, the update has set only the properties that the template changes.
    was_read = record.token in run.inputs.observations
    record.drift = [one for one in record.drift if not (was_read or one[0] in decision.changed)]


async def _read_attributes(kind: ResourceType, step: Step) -> dict[str, Value]:
    return kind.attributes(step) if kind.pure else await step.read_back(kind.attributes)


def record_desired_state(record: Record, desired: DesiredState) -> None:
    """Store in the record that the resource now has the template's properties and settings."""
    record.properties, record.metadata = desired.properties, desired.metadata
    record.deletion_policy, record.attempted = desired.deletion_policy, None


def record_attributes(
    run: Run, record: Record, desired: DesiredState, attributes: dict[str, Value]
) -> None:
    """Store a resource's attributes and summary in its record, with their secrets marked."""
    kind = desired.kind
    mark = record.make_scrubber(desired.properties, desired.external_id).mark
    # An object may also quote the secrets of others, as a server does its network's name.
    record.attributes = mark(attributes if kind.pure else run.scrubber.mark(attributes))
    record.secret_id = record.secret_id or has_secret(mark(record.id))
    if not record.external:
        record.attributes |= kind.foresee(desired.properties)
    run.scrubber.learn(record.attributes)
    properties = reveal(desired.properties)
    summary = "external" if record.external else kind.summary(properties, record.attributes)
    record.summary = run.scrubber.scrub(summary)
