"""What one step of converging asks of a resource's type, and keeps of the answer."""

import uuid

from ..model.errors import ResourceError
from ..model.plan import Adoption
from ..model.records import Record
from ..model.values import Value, has_secret, reveal
from ..planning.decision import Decision, DesiredState
from ..planning.planner import changing_attributes
from ..planning.scopes import Node
from ..resources.contract import ResourceType
from ..resources.step import Step
from ..store.secret_objects import object_name
from .run import Run
from .update_check import verify_update


async def release(run: Run, kind: ResourceType, holder: Record, successor: Step) -> None:
    if kind.pure:
        return
    # Recorded first, so that a kill in the middle still leads to a restore.
    # For the same reason it is asked again when it seems to have let go already.
    earlier, holder.released = holder.released, True
    step = run.make_step(holder)
    await run.save(step)
    holder.released = await kind.release(step, successor.properties) or earlier
    await run.save(step)


async def create(
    run: Run, wanted: DesiredState, record: Record, adoption: Adoption | None, step: Step
) -> None:
    kind = wanted.kind
    if wanted.external_id is not None:
        step.data["external_id"] = wanted.external_id
        step.id = await step.call(kind.find_external, step.cloud, wanted.external_id)
        if step.id is None:
            raise ResourceError(f"the cloud has nothing with the id {wanted.external_id}")
    elif adoption:
        step.id, step.data = adoption.id, dict(adoption.data)
        # Whatever differs from the template is recorded as it is, for the next plan to mend.
        record.properties = wanted.properties | (await step.call(kind.observe, step)).properties
    else:
        await kind.create(step)
        step.id = step.id or str(uuid.uuid4())
    record.external = wanted.external_id is not None
    attributes = await _read_attributes(kind, step)
    if (record.external or adoption) and step.id in run.ids_with_secret_names:
        # Another stack made its name from a secret, which stays one here.
        run.scrubber.learn_names([object_name(attributes)])
        record.properties = run.scrubber.mark(record.properties)
    record_attributes(run, record, wanted, attributes)
    record.built = True


async def update(
    run: Run, node: Node, wanted: DesiredState, record: Record, decision: Decision, step: Step
) -> None:
    kind, attributes = wanted.kind, record.attributes
    if record.released:
        await kind.restore(step)
    # After a failure it runs even with nothing to change, to finish what was begun.
    if decision.changed or (decision.cause and decision.cause.kind == "state"):
        await kind.update(step)
        await verify_update(kind, step, record, run.scrubber)
    if decision.changed or record.released:
        now = await _read_attributes(kind, step)
        moved = ("show", *changing_attributes(node, record, decision))
        attributes = attributes | {name: now[name] for name in moved if name in now}
        attributes = now if kind.open_attributes else attributes
    record_desired_state(record, wanted)
    record_attributes(run, record, wanted, attributes)
    record.released, record.unhealthy, record.drift = False, False, []


async def _read_attributes(kind: ResourceType, step: Step) -> dict[str, Value]:
    return kind.attributes(step) if kind.pure else await step.call(kind.attributes, step)


def record_desired_state(record: Record, wanted: DesiredState) -> None:
    record.properties, record.metadata = wanted.properties, wanted.metadata
    record.deletion_policy, record.attempted = wanted.deletion_policy, None


def record_attributes(
    run: Run, record: Record, wanted: DesiredState, attributes: dict[str, Value]
) -> None:
    kind = wanted.kind
    known = record.make_scrubber(wanted.properties, wanted.external_id).mark
    # A cloud's object also quotes others, as a server does the name of its network.
    record.attributes = known(attributes if kind.pure else run.scrubber.mark(attributes))
    record.secret_id = record.secret_id or has_secret(known(record.id))
    if not record.external:
        record.attributes |= kind.foresee(wanted.properties)
    run.scrubber.learn(record.attributes)
    summary = (
        "external"
        if record.external
        else kind.summary(reveal(wanted.properties), record.attributes)
    )
    record.summary = run.scrubber.scrub(summary)
