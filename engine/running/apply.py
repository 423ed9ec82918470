"""Carrying out a plan toward a definition: converge, clean up, and roll back if asked to."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from ..language import secrecy
from ..model.errors import InvalidInput, Refused, StackviewError, join_names
from ..model.plan import Plan, PlanInputs
from ..model.records import Record, parent_path
from ..model.values import Value
from ..model.views import Failure
from ..planning.builder import PriorState
from ..planning.moves import rollback_definition
from ..planning.planner import make_plan
from ..planning.scopes import Node, ResourceScope
from ..planning.stack_tree import StackTree
from ..store import Writer
from .converge import Converger
from .deletion import delete_all
from .plan_guard import PREVIEW_AGAIN, check_rollback
from .run import Run, describe_failure, new_token


def record_pending_steps(writer: Writer, plan: Plan) -> None:
    """Record what the plan has yet to do, so that the whole tree can be watched from the start."""
    plan_inputs = plan.inputs
    spare = {record.path: record for record in writer.records.values() if record.is_placeholder}
    taken = {r.path for r in writer.records.values() if r.retired_by is None}
    # Deletions are listed from the last to the first.
    staying = [change for change in plan.changes if change.action != "delete"]
    for position, change in enumerate(staying):
        record = writer.records.get(
            plan_inputs.starting_records.get(change.resource, "")
        ) or spare.pop(change.resource, None)
        if record is None:
            record = Record(
                new_token(), change.resource, change.type, change.type, change.container
            )
            record.retired_by = writer.stack.latest.number if change.resource in taken else None
        if record.is_placeholder:
            record.label, record.requires = change.type, list(change.requires)
        pending = None if change.action == "keep" else change.action
        if record.is_placeholder or (record.position, record.pending) != (position, pending):
            record.position, record.pending = position, pending
            writer.put(record)
    for record in spare.values():
        writer.remove(record)
    for token in plan_inputs.deletable_records - {*plan_inputs.starting_records.values()}:
        writer.records[token].pending = "delete"
        writer.put(writer.records[token])
    replaced = len(plan_inputs.deletable_records & {*plan_inputs.starting_records.values()})
    operation = writer.stack.latest
    operation.done, operation.total = 0, replaced + sum(c.action != "keep" for c in plan.changes)


async def apply(run: Run, plan: Plan, previous: str | None) -> str:
    """Returns the stack's final status. `previous` is the definition to roll back to."""
    action = plan.action.upper()
    if not await run.wait_for_late_calls():
        return f"{action}_FAILED"
    converged, finished = await execute_plan(run, plan)
    if finished:
        return f"{action}_COMPLETE"
    return await handle_failure(run, plan, previous, cleaning_up=converged)


async def handle_failure(run: Run, plan: Plan, previous: str | None, cleaning_up: bool) -> str:
    """The stack's final status. Once clean-up has begun, the way on is a retry, not a rollback."""
    if cleaning_up or not run.rollback or plan.action in ("adopt", "delete"):
        return f"{plan.action.upper()}_FAILED"
    return await roll_back(run, plan, previous)


async def roll_back(run: Run, plan: Plan, previous: str | None) -> str:
    """Begin the rollback of `plan`, or go on with it. Returns the stack's final status."""
    cause = run.failure
    assert cause
    if not run.writer.stack.status.startswith("ROLLBACK"):
        run.writer.set_status(f"{plan.action.upper()}_FAILED", describe_failure(cause))
        run.writer.set_status("ROLLBACK_IN_PROGRESS", describe_failure(cause))
        await run.commit()
    run.reset_stop_and_deadline()
    run.failure = None
    finished = False
    try:
        if await run.wait_for_late_calls():
            undoing = await asyncio.to_thread(_plan_rollback, run, plan, previous)
            run.writer.stack.definition = previous
            record_pending_steps(run.writer, undoing)
            await run.commit()
            _, finished = await execute_plan(run, undoing)
    except StackviewError as error:
        run.failure = Failure(None, run.scrubber.scrub(str(error)))
    if finished:
        run.failure = cause
        return "ROLLBACK_COMPLETE"
    assert run.failure
    run.failure = Failure(
        None,
        f"{describe_failure(cause)}; then the rollback failed: {describe_failure(run.failure)}",
    )
    return "ROLLBACK_FAILED"


def _plan_rollback(run: Run, failed: Plan, previous: str | None) -> Plan:
    stack, plan_inputs = run.writer.stack, failed.inputs
    definition = rollback_definition(run.writer.store, stack, previous) if previous else None
    if definition and plan_inputs.definition:
        # What the failed operation made secret stays secret.
        known = secrecy.secrets_of(plan_inputs.definition)
        definition = secrecy.inherit_secrets(definition, known, definition)
    records = sorted(run.writer.records.values(), key=lambda r: (r.position, r.created_by))
    undoing = PlanInputs(
        stack.id,
        run.number,
        plan_inputs.cloud,
        definition,
        plan_inputs.rehearse,
        rollback_of=run.number,
    )
    undoing = replace(undoing, signal_url=plan_inputs.signal_url)
    plan = make_plan("rollback", PriorState(stack.name, records), undoing, run.types, run.cloud)
    if beyond := check_rollback(failed, plan):
        raise Refused(
            f"the previous template would {beyond}, which the plan did not show, "
            "so nothing was undone"
        )
    # Nobody sees this plan, so it may destroy only the volumes that the failed one showed.
    return replace(plan, inputs=replace(plan.inputs, lost_volumes=plan_inputs.lost_volumes))


async def execute_plan(run: Run, plan: Plan) -> tuple[bool, bool]:
    """Whether everything was created and updated, and whether the clean-up then finished too."""
    writer, plan_inputs = run.writer, plan.inputs
    stack = writer.stack
    run.lost, run.spared = plan_inputs.lost_volumes, plan_inputs.spared_volumes
    kept: set[str] = set()
    root = None
    if plan_inputs.definition:
        tree = StackTree(plan_inputs.definition, run.types, stack.name, stack.id, run.cloud.zones)
        root = tree.open_root()
        tree.raise_problems()
        assert root and root.instance
        stack.contents = stack.contents | {
            "description": root.instance.template.description,
            "template": plan_inputs.definition.template,
            "parameters": root.instance.parameters,
        }
        converger = Converger(run, plan, tree)
        if not await converger.converge_scope(root, None):
            return False, False
        kept = {record.token for record in converger.current.values()}
        _assign_deletion_hooks(run, plan_inputs, root, converger.nodes)

    spare = [r for r in writer.records.values() if r.token not in kept and not r.is_placeholder]
    unplanned = [
        record.path for record in spare if record.token not in plan_inputs.deletable_records
    ]
    if unplanned and not plan_inputs.is_rollback:
        run.stop(f"the plan did not show the deletion of {join_names(unplanned)}; {PREVIEW_AGAIN}")
    if run.stopped and plan.action != "delete":
        return False, False
    finished = await delete_all(
        run, [record for record in spare if record.token in plan_inputs.deletable_records]
    )
    if root:
        stack.contents = stack.contents | await _final_outputs(run, root, converger)
    elif finished:
        stack.contents = stack.contents | {"outputs": {}, "output_errors": {}}
    for record in writer.records.values() if finished else ():
        if record.required_before:
            record.required_before = []
            writer.put(record)
    return True, finished


def _assign_deletion_hooks(
    run: Run, plan_inputs: PlanInputs, root: ResourceScope, nodes: dict[str, Node]
) -> None:
    """What is removed pauses at the hooks of the environment that removes it."""
    for token in plan_inputs.deletable_records & run.writer.records.keys():
        record = run.writer.records[token]
        outer = parent_path(record.path)
        scope = (nodes[outer].inner if outer in nodes else None) if outer else root
        if scope:
            record.hooks = sorted(scope.registry.hooks(record.path.rpartition("/")[2]))


class _TrackedAttributes(dict[str, Value]):
    """A resource's attributes, noting whether any was asked for."""

    was_read = False

    def get(self, name: str, default: Value = None, /) -> Value:
        self.was_read = True
        return super().get(name, default)


async def _final_outputs(run: Run, root: ResourceScope, converger: Converger) -> dict[str, Value]:
    """From attributes as they are now: a volume was not yet attached when its own step ended."""
    in_cloud = [
        n for n in converger.nodes.values() if n.kind and not n.kind.pure and not n.container
    ]
    scopes = [root, *(node.inner for node in converger.nodes.values() if node.inner)]
    for node in in_cloud:
        node.attributes = _TrackedAttributes(node.attributes)
    result = _evaluate_outputs(root, scopes)
    asked = [
        n
        for n in in_cloud
        if isinstance(n.attributes, _TrackedAttributes) and n.attributes.was_read
    ]

    def reread(node: Node) -> None:
        assert node.kind
        record = converger.current[node.path]
        with suppress(StackviewError):
            now = node.kind.attributes(run.make_step(record))
            known = record.make_scrubber(record.properties, record.data.get("external_id"))
            node.attributes = node.attributes | known.mark(run.scrubber.mark(now))

    await asyncio.gather(*(asyncio.to_thread(reread, node) for node in asked))
    return _evaluate_outputs(root, scopes) if asked else result


def _evaluate_outputs(root: ResourceScope, scopes: list[ResourceScope]) -> dict[str, Value]:
    assert root.instance
    for scope in scopes:
        scope.outputs.clear()
    values, errors = {}, {}
    for name in root.instance.outputs:
        try:
            values[name] = root.output(name)
        except InvalidInput as error:
            values[name], errors[name] = None, str(error)
    return {"outputs": values, "output_errors": errors}
