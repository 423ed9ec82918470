"""Applies a plan: creates and updates, then deletes, and rolls back after a failure if asked to."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ..language import secrecy
from ..model.errors import Refused, StackviewError, join_names
from ..model.plan import Plan
from ..model.plan_inputs import PlanInputs
from ..model.records import Record, parent_path
from ..model.values import Value, has_unknown
from ..model.views import Failure
from ..planning.context import PriorState
from ..planning.history import StackHistory
from ..planning.planner import make_plan
from ..planning.scopes import Node, ResourceScope
from ..planning.stack_tree import StackTree
from ..store import Writer
from .converge import Converger
from .deletion import delete_all
from .indirect_changes import restore_attributes
from .plan_guard import PREVIEW_AGAIN, check_rollback
from .run import Run, describe_failure, new_token

_STILL_FAILED = "the group was resized, but an earlier failure still needs a retry"


def record_pending_steps(writer: Writer, plan: Plan) -> None:
    """Mark each record with its planned action, and add placeholders for new resources.

    This lets a screen show the whole tree from the start of the operation.
    """
    starting, operation = plan.inputs.starting_records, writer.stack.latest
    placeholders = {r.path: r for r in writer.records.values() if r.is_placeholder}
    taken = {r.path for r in writer.records.values() if r.retired_by is None}
    # Deletions keep their positions, because the plan lists them in reverse order.
    for position, change in enumerate(c for c in plan.changes if c.action != "delete"):
        path = change.resource
        record = writer.records.get(starting.get(path, "")) or placeholders.pop(path, None)
        if record is None:
            record = Record(new_token(), path, change.type, change.type, change.container)
            record.retired_by = operation.number if path in taken else None
        if record.is_placeholder:
            record.label, record.requires = change.type, list(change.requires)
        pending = None if change.action == "keep" else change.action
        if record.is_placeholder or (record.position, record.pending) != (position, pending):
            record.position, record.pending = position, pending
            writer.put(record)
    for record in placeholders.values():
        writer.remove(record)
    replaced = plan.inputs.deletable_records & set(starting.values())
    for token in plan.inputs.deletable_records - replaced:
        writer.records[token].pending = "delete"
        writer.put(writer.records[token])
    operation.done = 0
    operation.total = len(replaced) + sum(change.action != "keep" for change in plan.changes)


async def apply(run: Run, plan: Plan, previous: str | None) -> str:
    """Carry out a plan, and return the stack's final status.

    `previous` is the id of the definition to roll back to.
    """
    if not await run.wait_for_late_calls():
        return f"{plan.action.upper()}_FAILED"
    return await finish_plan(run, plan, plan, previous)


async def finish_plan(
    run: Run, shown: Plan, left: Plan | None, previous: str | None, cleaning_up: bool = False
) -> str:
    """Carry out `left`, the unfinished part of the plan `shown`, and return the final status.

    If that fails, or `left` is None, roll back if that was asked for. Once the deletion of obsolete
    resources has begun, there is no rollback, and the operator must retry. `cleaning_up` says that
    an earlier attempt had begun it.
    """
    converged, finished = await execute_plan(run, left) if left else (False, False)
    if finished and shown.inputs.skipped and shown.inputs.skipped.after_failure:
        run.failure = Failure(None, _STILL_FAILED)
    elif finished:
        return f"{shown.action.upper()}_COMPLETE"
    if cleaning_up or converged or not run.rollback or shown.action in ("adopt", "delete"):
        return f"{shown.action.upper()}_FAILED"
    return await roll_back(run, shown, previous)


async def roll_back(run: Run, plan: Plan, previous: str | None) -> str:
    """Start or continue the rollback of `plan`, and return the stack's final status."""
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
            restore_attributes(run)
            rollback = await asyncio.to_thread(_plan_rollback, run, plan, previous)
            run.writer.stack.definition = previous
            record_pending_steps(run.writer, rollback)
            await run.commit()
            _, finished = await execute_plan(run, rollback)
    except StackviewError as error:
        run.failure = Failure(None, run.scrubber.scrub(str(error)))
    if finished:
        run.failure = cause
        return "ROLLBACK_COMPLETE"
    assert run.failure
    return fail_rollback(run, cause, describe_failure(run.failure))


def fail_rollback(run: Run, cause: Failure, why: str) -> str:
    """Record why the rollback after `cause` failed, and return the stack's final status."""
    run.failure = Failure(None, f"{describe_failure(cause)}; then the rollback failed: {why}")
    return "ROLLBACK_FAILED"


def _plan_rollback(run: Run, failed: Plan, previous: str | None) -> Plan:
    """Plan the way back to the `previous` definition.

    Raises `Refused` if that is more than an undo.
    """
    stack, shown = run.writer.stack, failed.inputs
    history = StackHistory(run.writer.store, stack)
    definition = history.definition_by_id(previous) if previous else None
    if definition and shown.definition:
        # What the failed operation made secret stays secret.
        known = secrecy.secrets_of(shown.definition)
        definition = secrecy.inherit_secrets(definition, known, definition)
    records = sorted(run.writer.records.values(), key=lambda r: (r.position, r.created_by))
    inputs = PlanInputs(stack.id, run.number, shown.cloud, definition, shown.rehearse)
    inputs = replace(inputs, rollback_of=run.number, signal_url=shown.signal_url)
    inputs = replace(inputs, skipped=shown.skipped)
    plan = make_plan("rollback", PriorState(stack.name, records), inputs, run.types, run.cloud)
    if beyond := check_rollback(failed, plan):
        raise Refused(
            f"the previous template would {beyond}, which the plan did not show, "
            "so nothing was undone"
        )
    # Nobody previews a rollback, so it may destroy only the volumes that the failed plan showed.
    return replace(plan, inputs=replace(plan.inputs, lost_volumes=shown.lost_volumes))


async def execute_plan(run: Run, plan: Plan) -> tuple[bool, bool]:
    """Create and update the plan's resources, delete the obsolete ones, and store the outputs.

    Returns whether all creates and updates succeeded, and whether all deletions then did too.
    """
    writer, stack = run.writer, run.writer.stack
    converged, converger, root = await converge_plan(run, plan, partial(Converger, run))
    if not converged:
        return False, False
    finished = await delete_obsolete(run, plan, converger)
    if converger and root:
        stack.contents = stack.contents | await _final_outputs(run, root, converger)
    elif finished:
        stack.contents = stack.contents | {"outputs": {}, "output_errors": {}}
    for record in writer.records.values() if finished and not plan.inputs.skipped else ():
        if record.required_before:
            record.required_before = []
            writer.put(record)
    return True, finished


async def converge_plan(
    run: Run, plan: Plan, make_converger: Callable[[Plan, StackTree], Converger]
) -> tuple[bool, Converger | None, ResourceScope | None]:
    """Create and update the plan's resources, and return whether the clean-up may begin.

    Also returns the converger and the top-level scope, or Nones if there is no definition.
    """
    stack, converger, root = run.writer.stack, None, None
    run.inputs = inputs = plan.inputs
    if inputs.definition:
        sites = run.sites
        sites.may_assume = inputs.rehearse or inputs.is_rollback
        sites.expect(inputs.sites.values())
        tree = StackTree(
            inputs.definition, run.types, stack.name, stack.id, sites.home.zones, sites
        )
        tree.previewed = True
        root, instance = tree.require_root()
        stack.contents = stack.contents | {
            "description": instance.template.description,
            "template": inputs.definition.template,
            "parameters": instance.parameters,
        }
        converger = make_converger(plan, tree)
        if not await converger.converge_scope(root):
            return False, converger, root
        _assign_deletion_hooks(run, root, converger.nodes)
    unplanned = [
        r.path for r in _obsolete(run, converger) if r.token not in inputs.deletable_records
    ]
    if unplanned and not (inputs.is_rollback or inputs.skipped):
        run.stop(f"the plan did not show the deletion of {join_names(unplanned)}; {PREVIEW_AGAIN}")
    return not run.stopped or plan.action == "delete", converger, root


def _obsolete(run: Run, converger: Converger | None) -> list[Record]:
    kept = {record.token for record in converger.current.values()} if converger else set()
    return [r for r in run.writer.records.values() if r.token not in kept and not r.is_placeholder]


async def delete_obsolete(run: Run, plan: Plan, converger: Converger | None) -> bool:
    """Delete what the plan removes, after `converge_plan`. Return whether all of it has gone."""
    deletable = plan.inputs.deletable_records
    deleted = [r for r in _obsolete(run, converger) if r.token in deletable]
    return await delete_all(run, deleted, converger.addresses if converger else None)


def _assign_deletion_hooks(run: Run, root: ResourceScope, nodes: dict[str, Node]) -> None:
    """Give each record that is to be deleted the hooks that the new environment sets for it."""
    for token in run.inputs.deletable_records & run.writer.records.keys():
        record = run.writer.records[token]
        outer = parent_path(record.path)
        scope = (nodes[outer].inner if outer in nodes else None) if outer else root
        if scope:
            record.hooks = sorted(scope.registry.hooks(record.name))


class _TrackedAttributes(dict[str, Value]):
    """A resource's attributes, with a flag that tells whether any of them was read."""

    was_read = False

    def get(self, name: str, default: Value = None, /) -> Value:
        self.was_read = True
        return super().get(name, default)


async def _final_outputs(run: Run, root: ResourceScope, converger: Converger) -> dict[str, Value]:
    """Return the stack's outputs and their errors, after reading again the attributes they use.

    Attributes may change after their own step: a volume, for example, is attached later.
    """
    nodes = [node for node in converger.nodes.values() if node.path in converger.current]
    tracked = {node: _TrackedAttributes(node.attributes) for node in nodes if node.has_cloud_object}
    for node, attributes in tracked.items():
        node.attributes = attributes

    def evaluate() -> dict[str, Value]:
        values, errors = root.reevaluate_outputs()
        # An output that reads a skipped resource may be unknown. It then keeps its value.
        earlier = run.writer.stack.contents.get("outputs", {})
        values |= {name: earlier.get(name) for name in values if has_unknown(values[name])}
        return {"outputs": values, "output_errors": {name: str(e) for name, e in errors.items()}}

    def reread(node: Node) -> None:
        assert node.kind
        record = converger.current[node.path]
        with suppress(StackviewError):
            now = node.kind.attributes(run.make_step(record))
            known = record.make_scrubber(record.properties, record.data.get("external_id"))
            node.attributes = node.attributes | known.mark(run.scrubber.mark(now))

    result = evaluate()
    used = [node for node, attributes in tracked.items() if attributes.was_read]
    await asyncio.gather(*(asyncio.to_thread(reread, node) for node in used))
    return evaluate() if used else result
