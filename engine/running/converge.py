"""The first half of an apply: create and update along the new graph, never beyond the plan."""

import asyncio
import uuid
from collections.abc import Sequence
from functools import partial

from ..model.errors import InvalidInput, ResourceError, StackviewError
from ..model.plan import Change, Plan
from ..model.records import Record, is_within
from ..model.values import Value, has_secret, reveal
from ..planning.builder import restricted_action_refusal
from ..planning.decision import Decision, DesiredState, compare, decide
from ..planning.diagnostics import DiagnosticCollector
from ..planning.planner import desired_state
from ..planning.record_index import REFERENCE_ATTRIBUTE, RecordIndex, adopted_expansion
from ..planning.resource_checks import ResourceInputs
from ..planning.scopes import Node, ResourceScope
from ..planning.size_limits import TooLarge
from ..planning.stack_tree import StackTree
from ..resources.containers import ContainerType
from ..resources.references import reference_paths
from ..resources.step import Step
from . import data_loss_guard, resource_steps
from .deletion import delete_resource
from .plan_guard import PREVIEW_AGAIN, check_step
from .run import Run, new_token
from .scheduler import run_graph


class Converger:
    def __init__(self, run: Run, plan: Plan, tree: StackTree) -> None:
        self._run = run
        self._writer = run.writer
        self._tree = tree
        self._plan_inputs = plan.inputs
        self._planned = {c.resource: c for c in plan.changes if c.action != "delete"}
        self._deferred = [change.resource for change in plan.changes if change.deferred]
        self._recorded = RecordIndex(run.writer.records.values(), run.types)
        self._resizes = {
            p: asyncio.Event() for ps in self._plan_inputs.awaited_resizes.values() for p in ps
        }
        # The record that each resource ends up with.
        self.current: dict[str, Record] = {}
        self.nodes: dict[str, Node] = {}

    async def converge_scope(self, scope: ResourceScope, parent: Record | None) -> bool:
        self._run.scrubber.learn(scope.instance.parameters if scope.instance else None)

        async def member(name: str) -> bool:
            node = self.nodes[scope.nodes[name].path] = scope.nodes[name]
            done = not self._run.stopped and await self._converge_resource(node, parent)
            if node.path in self._resizes:
                self._resizes[node.path].set()
            return done

        for index, batch in enumerate(self._batches(scope)):
            if index and scope.batches and not await self._run.pause(scope.batches.pause):
                return False
            if not await run_graph({name: scope.nodes[name].requires for name in batch}, member):
                return False
        return True

    def _batches(self, scope: ResourceScope) -> list[Sequence[str]]:
        if scope.batches is None:
            return [list(scope.nodes)]
        kept: list[str] = []
        changing: list[str] = []
        for name, node in scope.nodes.items():
            change = self._planned.get(node.path)
            at_once = ("keep", "create") if scope.batches.only_existing else ("keep",)
            (kept if change and change.action in at_once else changing).append(name)
        size = scope.batches.size
        later = [changing[start : start + size] for start in range(size, len(changing), size)]
        return [kept + changing[:size], *later]

    async def _converge_resource(self, node: Node, parent: Record | None) -> bool:
        run, change = self._run, self._planned.get(node.path)
        at_path = self._recorded.at_path(node.path)
        # A member of a deferred container was not planned, so nothing was chosen for it.
        unplanned = next((r for r in at_path if not change and not r.is_placeholder), None)
        record = self._recorded.by_token.get(
            self._plan_inputs.starting_records.get(node.path, ""), unplanned
        )
        try:
            inputs = self._tree.evaluate(node)
            run.scrubber.learn(inputs.properties)
            wanted = desired_state(
                node, inputs, self._plan_inputs, record, parent.token if parent else None
            )
            decision = await self._decide(wanted, record)
            undoing = self._plan_inputs.is_rollback
            refusal = next((why for _, why in decision.refusals), None) or check_step(
                change, decision
            )
            if refusal := refusal or (
                None if undoing else restricted_action_refusal(node, decision)
            ):
                raise ResourceError(refusal)
            if change is None:
                if not any(is_within(node.path, path) for path in self._deferred):
                    raise ResourceError(f"the plan did not show it; {PREVIEW_AGAIN}")
                caveats = DiagnosticCollector(
                    self._writer.stack.name, self._plan_inputs, run.cloud, run.types
                )
                caveats.check_unpreviewed_change(node, inputs, record, decision, self._tree.peers)
        except Exception as error:
            culprit = record or self._new_record(node)
            culprit.hollow = culprit.hollow or (culprit.is_placeholder and not culprit.container)
            self._set_location(culprit, node)
            run.fail(culprit, "UPDATE" if culprit.built else "CREATE", error)
            return False

        stays = record is not None and (decision.action in ("keep", "update") or decision.resume)
        target = record if record and stays else self._new_record(node)
        hooks = sorted(node.scope.registry.hooks(node.spec.name))
        if hooks != target.hooks:
            target.hooks = hooks
            self._writer.put(target)
        if node.container:
            done = await self._converge_container(node, inputs, target, parent, decision, change)
        elif decision.action == "keep":
            done = self._keep_resource(node, wanted, target, parent)
        else:
            done = await self._change_resource(node, wanted, target, parent, decision)
        if done and (change.action if change else decision.action) != "keep":
            run.count_step_done()
        return done

    async def _decide(self, wanted: DesiredState, record: Record | None) -> Decision:
        cloud = self._run.cloud

        def id_of(kind: str, name: str) -> Value:
            try:
                return (cloud.lookup(kind, name) or {"id": name})["id"]
            except StackviewError:
                return name

        kind = self._run.types.implemented(record.type) if record else None
        observed = self._plan_inputs.observations.get(record.token) if record else None
        ask = partial(decide, wanted, record, kind, observed, id_of)
        return await asyncio.to_thread(ask) if record and reference_paths(wanted.kind) else ask()

    def _new_record(self, node: Node) -> Record:
        """The one that has held its place, if there is one."""
        at_path = self._recorded.at_path(node.path)
        record = next((record for record in at_path if record.is_placeholder), None)
        if record is None:
            beside = next(iter(at_path or self._recorded.at_path(node.scope.path)), None)
            record = Record(
                new_token(), node.path, "", "", position=beside.position if beside else 0
            )
            # It stands behind the one that it replaces until its step begins.
            record.retired_by = self._run.number if at_path else None
        record.type, record.label, record.container = node.type, node.label, node.container
        record.created_by = self._run.number
        return record

    def _set_location(self, record: Record, node: Node) -> None:
        at = node.spec.location
        record.file, record.line = at.file, at.line

    def _make_current(self, node: Node, record: Record, parent: Record | None) -> None:
        """Make it the record of its path, as the template now describes the resource."""

        def described() -> tuple[object, ...]:
            return (
                record.file,
                record.line,
                record.label,
                record.parent,
                record.requires,
                record.retired_by,
                record.pending,
            )

        before = described()
        for other in self._recorded.at_path(node.path):
            if (
                other is not record
                and other.retired_by is None
                and other.token in self._writer.records
            ):
                other.retired_by, other.pending = self._run.number, None
                self._writer.put(other)
        requires = node.required_paths
        if record.built and requires != record.requires:
            record.required_before = sorted({*record.required_before, *record.requires})
        self._set_location(record, node)
        record.label, record.parent = node.label, parent.token if parent else None
        record.requires, record.retired_by, record.pending = requires, None, None
        self.current[node.path] = record
        if described() != before:
            self._writer.put(record)

    def _keep_resource(
        self, node: Node, wanted: DesiredState, record: Record, parent: Record | None
    ) -> bool:
        self._make_current(node, record, parent)
        # The same values, but what is secret in them, or how a name is spelt, may have changed.
        repaired = record.drift and record.token in self._plan_inputs.observations
        stored = (record.properties, record.metadata, record.deletion_policy)
        if repaired or stored != (wanted.properties, wanted.metadata, wanted.deletion_policy):
            resource_steps.record_desired_state(record, wanted)
            resource_steps.record_attributes(self._run, record, wanted, record.attributes)
            if repaired:
                record.drift = []
                self._run.set_status(record, "UPDATE_COMPLETE", "it matches its template")
            self._writer.put(record)
        node.set_known(record.id, record.attributes, record.secret_id)
        return True

    async def _change_resource(
        self,
        node: Node,
        wanted: DesiredState,
        record: Record,
        parent: Record | None,
        decision: Decision,
    ) -> bool:
        run, updating = self._run, decision.action == "update"
        hooks = {"update": ["update"], "create": ["create"], "replace": ["update", "create"]}[
            decision.action
        ]
        for name in hooks:
            if not await run.wait_at_hook(record, f"pre-{name}"):
                return False
        for path in self._plan_inputs.awaited_resizes.get(node.path, ()):
            if not await run.wait_for(self._resizes[path]):
                return False
        others = [
            r for r in self._recorded.at_path(node.path) if r is not record and not r.is_placeholder
        ]
        # What was never completed goes first: it may hold what the next attempt needs.
        for debris in (r for r in others if not r.built and not r.container):
            policy = "Retain" if debris.deletion_policy == "Retain" else "Delete"
            if not await delete_resource(run, debris, policy, {}):
                return False

        def prepare() -> Step:
            self._make_current(node, record, parent)
            if updating:
                # Where the goal is the recorded value, what an earlier attempt set stays in doubt.
                doubtful = {
                    n: v
                    for n, v in (record.attempted or {}).items()
                    if n in decision.changed
                    and not compare(
                        reveal(record.properties.get(n)), reveal(wanted.properties.get(n))
                    )
                }
                record.attempted = wanted.properties | doubtful
            else:
                resource_steps.record_desired_state(record, wanted)
                record.external = (
                    wanted.external_id is not None or node.path in self._plan_inputs.adopted
                )
                record.secret_id = record.secret_id or has_secret(node.spec.external_id)
            return run.make_step(
                record,
                wanted.properties,
                wanted.metadata,
                before=decision.before,
                changed=decision.changed,
                resumed=decision.resume,
                placement=self._plan_inputs.placements.get(node.path),
            )

        async def work(step: Step) -> None:
            if updating:
                await data_loss_guard.guard_against_data_loss(run, wanted.kind, step)
            for other in others:
                if other.built and other.type == record.type and not other.external:
                    await resource_steps.release(run, wanted.kind, other, step)
            if updating:
                await resource_steps.update(run, node, wanted, record, decision, step)
            else:
                await resource_steps.create(
                    run, wanted, record, self._plan_inputs.adopted.get(node.path), step
                )

        action = (
            "UPDATE"
            if updating
            else "ADOPT"
            if node.path in self._plan_inputs.adopted
            else "CREATE"
        )
        replaced = next((r.shown_id for r in others if r.built), None)
        reason = f"replacing {replaced}" if replaced and decision.action == "replace" else ""
        if not await run.run_step(record, action, wanted.kind, prepare, work, reason):
            return False
        run.set_status(record, f"{action}_COMPLETE", record.summary if not wanted.kind.pure else "")
        node.set_known(record.id, record.attributes, record.secret_id)
        return await run.wait_at_hook(record, f"post-{hooks[-1]}")

    async def _converge_container(
        self,
        node: Node,
        inputs: ResourceInputs,
        record: Record,
        parent: Record | None,
        decision: Decision,
        change: Change | None,
    ) -> bool:
        run, adoption = self._run, self._plan_inputs.adopted.get(node.path)
        action = "UPDATE" if record.built else "ADOPT" if adoption else "CREATE"
        changes = decision.action != "keep" or change is None or change.action != "keep"
        if changes and not await run.wait_at_hook(record, f"pre-{action.lower()}"):
            return False
        earlier = self._recorded.prior_expansion(record, self._plan_inputs)
        if adoption:
            earlier = adopted_expansion(inputs.properties, adoption)
        self._make_current(node, record, parent)
        record.id = record.id or (adoption.id if adoption else str(uuid.uuid4()))
        node.set_known(record.id, {})
        if changes:
            run.set_status(record, f"{action}_IN_PROGRESS")
        try:
            inner = self._tree.open_container(node, inputs, earlier)
            self._tree.raise_problems()
            assert inner
        except (InvalidInput, TooLarge) as error:
            run.fail(
                record,
                action,
                InvalidInput(error.problem) if isinstance(error, TooLarge) else error,
            )
            return False
        stored = _stored_fields(record)
        # A worker may take up the same operation again, and what it first found must stay.
        again = run.number in (record.created_by, (record.former or {}).get("operation"))
        if record.built and changes and not self._plan_inputs.is_rollback and not again:
            record.former = {
                "operation": run.number,
                "properties": record.properties,
                "data": record.data,
            }
        record.properties, record.metadata = inputs.properties, inputs.metadata
        record.deletion_policy, record.data = node.spec.deletion_policy, inner.data
        record.built, record.unhealthy = True, False
        if inner.instance is None:
            record.summary = f"{len(inner.nodes)} member{'' if len(inner.nodes) == 1 else 's'}"
        if changes:
            self._writer.put(record)

        if not await self.converge_scope(inner, record):
            if changes or any(r.failed for r in self._recorded.members(node.path)):
                run.fail_container(record, action)
            return False
        try:
            record.attributes = {REFERENCE_ATTRIBUTE: node.scope.reference(node.spec.name)}
        except InvalidInput:
            record.attributes = {}
        if changes:
            if isinstance(node.kind, ContainerType):
                record.data = node.kind.data_after_change(record.data)
            run.set_status(record, f"{action}_COMPLETE")
        elif stored != _stored_fields(record):
            self._writer.put(record)
        return not changes or await run.wait_at_hook(record, f"post-{action.lower()}")


def _stored_fields(record: Record) -> tuple[Value, ...]:
    return (
        record.properties,
        record.metadata,
        record.deletion_policy,
        record.data,
        record.attributes,
    )
