"""The first half of an apply: creates and updates resources in the order of their dependencies."""

import asyncio
import uuid
from collections.abc import Container, Mapping
from dataclasses import replace
from functools import partial
from operator import attrgetter

from ..model.changes import Change
from ..model.errors import InvalidInput, ResourceError
from ..model.plan import Plan
from ..model.plurals import counted
from ..model.records import Record, is_within_any, parent_path
from ..model.values import reveal
from ..planning.addresses import changes_by_record, changes_by_step
from ..planning.decision import decide
from ..planning.diagnostics import DiagnosticCollector
from ..planning.member_outline import outline_members
from ..planning.record_index import REFERENCE_ATTRIBUTE, RecordIndex, deletion_policy
from ..planning.remote_stacks import rerouted_records
from ..planning.resource_checks import ResourceInputs
from ..planning.resource_plan import ResourcePlan, desired_state
from ..planning.scopes import Node, ResourceScope
from ..planning.size_limits import TooLarge
from ..planning.stack_tree import StackTree
from ..planning.step_graph import batches_of
from ..resources.containers import ContainerType, PriorExpansion, RemoteStackType
from ..resources.contract import Properties
from ..resources.references import reference_paths
from ..resources.step import Step
from . import resource_steps
from .addresses import AddressRefresher
from .deletion import delete_resource
from .handovers import Handovers
from .indirect_changes import AttributeRefresher
from .plan_guard import PREVIEW_AGAIN, check_step
from .run import Run, new_token
from .scheduler import run_graph
from .step_waits import StepWaits

# These read groups of a record's fields, so that it is written only if one of them has changed.
_position = attrgetter("file", "line", "label", "parent", "requires", "retired_by", "pending")
_contents = attrgetter("properties", "metadata", "deletion_policy", "data", "attributes")


class Converger:
    """Creates and updates a plan's resources, each as soon as its dependencies are done.

    Each resource is decided again when its values are known, and fails if it would need more than
    the plan showed. Every method that returns a bool returns whether its resources succeeded.
    """

    def __init__(self, run: Run, plan: Plan, tree: StackTree) -> None:
        self._run, self._writer, self._tree, self._inputs = run, run.writer, tree, plan.inputs
        self._changes = {c.resource: c for c in plan.changes if c.action != "delete"}
        self._deferred = [change.resource for change in plan.changes if change.deferred]
        self._recorded = RecordIndex(run.writer.records.values(), run.types)
        self._waits = StepWaits(run, plan.inputs.awaited_steps)
        self._handovers = Handovers(run, plan)
        self.addresses = AddressRefresher(run, self._changes, self._publish_attributes)
        deleted = {
            t: r for t, r in run.writer.records.items() if t in plan.inputs.deletable_records
        }
        self._outgoing = [
            record
            for record in deleted.values()
            if (kind := run.types.implemented(record.type)) and kind.supplies_others
            if deletion_policy(record, deleted) != "Retain"
        ]
        # By path: the removed links, such as to floating IPs, that its readers must not see.
        self._unbound_early: dict[str, list[str]] = {}
        for change in plan.changes:
            if change.action == "delete" and change.cause and change.cause.kind == "resource":
                self._unbound_early.setdefault(change.cause.name, []).append(change.resource)
        # By path: the record that each resource ends up with, and its node.
        self.current: dict[str, Record] = {}
        self.nodes: dict[str, Node] = {}
        publish = self._publish_attributes
        self._attributes = AttributeRefresher(run, self._changes, self.current, publish)
        for path, links in self._attributes.removed_links.items():
            self._unbound_early.setdefault(path, []).extend(links)

    async def converge_scope(self, scope: ResourceScope) -> bool:
        """Create and update all the resources of one template or group, and their members."""
        self._run.scrubber.learn(scope.instance.parameters if scope.instance else None)

        async def member(name: str) -> bool:
            node = self.nodes[scope.nodes[name].path] = scope.nodes[name]
            if not await self._waits.wait(node.path):
                return False
            done = not self._run.stopped and await self._converge_resource(node)
            if done := done and await self._unbind_removed(node.path):
                await self._attributes.after_step(node.path)
            self._waits.end(node.path, done)
            return done

        settled = self._settle_at_once(scope)
        for index, batch in enumerate(batches_of(scope, self._changes)):
            if index and scope.batches and not await self._run.pause(scope.batches.pause):
                return False
            left = (name for name in batch if name not in settled)
            requires = {n: [r for r in scope.nodes[n].requires if r not in settled] for n in left}
            if not await run_graph(requires, member):
                return False
        return True

    def _settle_at_once(self, scope: ResourceScope) -> Container[str]:
        """Deal with the resources that need no task of their own, and return their names."""
        return ()

    async def _unbind_removed(self, linked: str) -> bool:
        """Undo a resource's links that the plan removes, before its attributes are read."""
        for path in dict.fromkeys(self._unbound_early.get(linked, ())):
            for record in self._recorded.at_path(path):
                if record.token in self._inputs.deletable_records:
                    if not await self._handovers.take_all(record, linked):
                        return False
                    await self.addresses.follow(record, changes_by_record(record, self._run.types))
        return True

    def _publish_attributes(self, record: Record) -> None:
        """Let the template's functions see attributes that have changed after their own step."""
        node = self.nodes.get(record.path)
        if node and self.current.get(record.path) is record:
            node.attributes = record.attributes
            while node:
                node.scope.outputs.clear()
                node = node.scope.owner

    async def _converge_resource(self, node: Node) -> bool:
        if self._inputs.skipped and node.path in self._inputs.skipped.paths:
            return await self._leave_as_recorded(node)
        run, change = self._run, self._changes.get(node.path)
        at_path = self._recorded.at_path(node.path)
        # A member of a deferred container was not planned, so no record was chosen for it.
        unplanned = next((r for r in at_path if not change and not r.is_placeholder), None)
        token = self._inputs.starting_records.get(node.path, "")
        record = self._recorded.by_token.get(token, unplanned)
        try:
            given = self._tree.evaluate(node)
            self.addresses.add_reads(self._tree.reads)
            run.scrubber.learn(given.properties)
            planned = await self._plan(node, given, record)
            self._check_against_plan(planned, change)
            await self._handovers.check_replacement(planned)
        except Exception as error:
            failed = record or self._new_record(node)
            failed.hollow = failed.hollow or (failed.is_placeholder and not failed.container)
            failed.file, failed.line = node.spec.location.file, node.spec.location.line
            run.fail(failed, "UPDATE" if failed.built else "CREATE", error)
            return False

        target = planned.continued_record or self._new_record(node)
        hooks = sorted(node.scope.registry.hooks(node.spec.name))
        if hooks != target.hooks:
            target.hooks = hooks
            self._writer.put(target)
        if node.container:
            done = await self._converge_container(planned, given, target, change)
        elif planned.decision.action == "keep":
            done = self._keep_resource(planned, target)
        else:
            done = await self._change_resource(planned, target)
        if done and (change or planned.decision).action != "keep":
            run.count_step_done()
        return done

    async def _leave_as_recorded(self, node: Node) -> bool:
        """Skip a resource's pending change. Converge its members, if the plan has any."""
        if (record := self._recorded.built_at(node.path)) is None:
            return True
        self.current[node.path] = record
        has_members = node.container and node.path in map(parent_path, self._changes)
        given = self._tree.evaluate(node) if has_members else None
        self._tree.use_record(node, record)
        if given is None:
            return True
        earlier = self._recorded.prior_expansion(record, self._inputs, node.path, given.properties)
        inner = self._tree.open_container(node, given, earlier)
        return inner is None or await self.converge_scope(inner)

    async def _plan(self, node: Node, given: ResourceInputs, record: Record | None) -> ResourcePlan:
        """Decide what a resource needs, as the preview did, but now with its real values."""
        inputs = self._inputs
        desired = desired_state(node, given, inputs, record, self._parent_token(node))
        kind = self._run.types.implemented(record.type) if record else None
        observed = inputs.observations.get(record.token) if record else None
        ask = partial(
            decide, desired, record, kind, observed, partial(self._run.id_of, desired.site)
        )
        # Comparing the names of other objects may call the cloud.
        may_block = record and reference_paths(desired.kind)
        decision = await asyncio.to_thread(ask) if may_block else ask()
        return ResourcePlan(node, desired, record, decision, inputs.adopted.get(node.path))

    def _parent_token(self, node: Node) -> str | None:
        return self.current[node.scope.path].token if node.scope.path else None

    def _check_against_plan(self, planned: ResourcePlan, change: Change | None) -> None:
        """Raise an error if the step cannot be taken, or would do more than `change` showed."""
        run, decision = self._run, planned.decision
        refusal = next((why for _, why in decision.refusals), None) or check_step(change, decision)
        if not (refusal or self._inputs.is_rollback):
            refusal = planned.restriction_refusal()
        if refusal:
            raise ResourceError(refusal)
        if change is None:
            if not is_within_any(planned.node.path, self._deferred):
                raise ResourceError(f"the plan did not show it; {PREVIEW_AGAIN}")
            # No preview has asked the resource's type about this step.
            found = DiagnosticCollector(
                run.writer.stack.name, self._inputs, run.cloud, run.types, run.cloud_at
            )
            if errors := found.check_change(planned, self._tree.peers.find):
                raise InvalidInput(errors)
            if found.refusals:
                raise ResourceError(next(iter(found.refusals)))

    def _new_record(self, node: Node) -> Record:
        """Return a record for a resource that is to be created: its placeholder, if it has one."""
        at_path = self._recorded.at_path(node.path)
        record = next((record for record in at_path if record.is_placeholder), None)
        if record is None:
            beside = next(iter(at_path or self._recorded.at_path(node.scope.path)), None)
            record = Record(new_token(), node.path, "", "")
            record.position = beside.position if beside else 0
            # The record that it replaces stays the current one until the step begins.
            record.retired_by = self._run.number if at_path else None
        record.type, record.label, record.container = node.type, node.label, node.container
        record.created_by, record.site = self._run.number, node.scope.site
        return record

    def _make_current(self, node: Node, record: Record) -> None:
        """Make `record` the current one at its path, and give it the template's dependencies."""
        before = _position(record)
        for other in self._recorded.at_path(node.path):
            is_current = other.retired_by is None and other.token in self._writer.records
            if is_current and other is not record:
                other.retired_by, other.pending = self._run.number, None
                self._writer.put(other)
        requires, location = node.required_paths, node.spec.location
        if record.built and requires != record.requires:
            record.required_before = sorted({*record.required_before, *record.requires})
        record.file, record.line = location.file, location.line
        record.label, record.parent = node.label, self._parent_token(node)
        record.requires, record.retired_by, record.pending = requires, None, None
        self.current[node.path] = record
        if _position(record) != before:
            self._writer.put(record)

    def _keep_resource(self, planned: ResourcePlan, record: Record) -> bool:
        """Bring the record of an unchanged resource up to date, without calling the cloud."""
        desired = planned.desired
        self._make_current(planned.node, record)
        self._handovers.settled.add(record.token)
        repaired = (record.drift or record.damage) and record.token in self._inputs.observations
        # The values are the same, but which are secret, or how a name is spelt, may have changed.
        stored = (record.properties, record.metadata, record.deletion_policy)
        if repaired or stored != (desired.properties, desired.metadata, desired.deletion_policy):
            resource_steps.record_desired_state(record, desired)
            resource_steps.record_attributes(self._run, record, desired, record.attributes)
            if repaired:
                record.drift, record.damage = [], ""
                self._run.set_status(record, "UPDATE_COMPLETE", "it matches its template")
            self._writer.put(record)
        planned.node.set_known(record.id, record.attributes, record.secret_id)
        return True

    async def _change_resource(self, planned: ResourcePlan, record: Record) -> bool:
        """Create, update or replace a plain resource. `record` is the one that it will have."""
        run, node, kind = self._run, planned.node, planned.desired.kind
        action, handovers = planned.decision.action, self._handovers
        hooks = ["update", "create"] if action == "replace" else [action]
        at_path = self._recorded.at_path(node.path)
        others = [other for other in at_path if other is not record and not other.is_placeholder]
        async with handovers.locks[node.path]:
            for name in hooks:
                if not await handovers.wait_at_hook(record, f"pre-{name}"):
                    return False
            # An unfinished earlier attempt is deleted first: it may hold what this one needs.
            for attempt in (other for other in others if not other.built and not other.container):
                policy = "Retain" if attempt.deletion_policy == "Retain" else "Delete"
                exists = attempt.token in self._writer.records
                if exists and not await delete_resource(run, attempt, policy, {}):
                    return False
        readdressed = changes_by_step(planned, run.types)
        if not await handovers.free_for(planned, record):
            return False

        step: Step | None = None

        def prepare() -> Step:
            nonlocal step
            self._make_current(node, record)
            step = resource_steps.prepare(run, planned, record)
            # A replacement that was uncertain may have turned out to be needless.
            outgoing = (r.id for r in self._outgoing if r.token not in handovers.settled)
            step.outgoing = frozenset(filter(None, outgoing))
            return step

        work = partial(resource_steps.carry_out, run, planned, record, others)
        status = "UPDATE" if action == "update" else "ADOPT" if planned.adoption else "CREATE"
        replaced = next((other.shown_id for other in others if other.built), None)
        reason = f"replacing {replaced}" if replaced and action == "replace" else ""
        async with handovers.locks[node.path]:
            if not await run.run_step(record, status, kind, prepare, work, reason):
                return False
            handovers.settled.add(record.token)
        # An update keeps the attributes that its plan did not show to change.
        read_at = step.read_back_at if step and action != "update" else 0
        await self.addresses.after_step(record, readdressed, read_at)
        run.set_status(record, f"{status}_COMPLETE", "" if kind.pure else record.summary)
        node.set_known(record.id, record.attributes, record.secret_id)
        return await run.wait_at_hook(record, f"post-{hooks[-1]}")

    def _earlier_expansion(
        self, known: Mapping[str, PriorExpansion | None], path: str, properties: Properties
    ) -> PriorExpansion | None:
        """Return what the container at a path held before, unless that is `known` already."""
        if path in known:
            return known[path]
        record = self._recorded.built_at(path)
        return self._recorded.prior_expansion(record, self._inputs, path, properties)

    def _record_location(self, planned: ResourcePlan, record: Record) -> None:
        """Record where a remote stack is, and give its members the route that now leads there."""
        node = planned.node
        record.summary = planned.desired.kind.summary(planned.desired.properties, {})
        for member in rerouted_records(node, self._writer.records.values()):
            assert node.inner_site
            member.site = replace(member.site, route=node.inner_site.route)
            self._writer.put(member)

    async def _converge_container(
        self, planned: ResourcePlan, given: ResourceInputs, record: Record, change: Change | None
    ) -> bool:
        """Expand a nested stack or a group, record it, and converge its members."""
        run, node, adoption = self._run, planned.node, planned.adoption
        action = "UPDATE" if record.built else "ADOPT" if adoption else "CREATE"
        changes = planned.decision.action != "keep" or change is None or change.action != "keep"
        if changes and not await run.wait_at_hook(record, f"pre-{action.lower()}"):
            return False
        earlier = self._recorded.prior_expansion(record, self._inputs, node.path, given.properties)
        self._make_current(node, record)
        record.id = record.id or (adoption.id if adoption else str(uuid.uuid4()))
        node.set_known(record.id, {})
        if changes:
            run.set_status(record, f"{action}_IN_PROGRESS")
        try:
            inner = self._tree.open_container(node, given, earlier)
            self._tree.problems.raise_errors()
            assert inner
        except (InvalidInput, TooLarge) as error:
            cause = InvalidInput(error.problem) if isinstance(error, TooLarge) else error
            run.fail(record, action, cause)
            return False
        if change.deferred if change else node.path not in self._waits.outlined:
            find_earlier = partial(self._earlier_expansion, {node.path: earlier})
            await self._waits.order_members(outline_members(self._tree, node, given, find_earlier))
        self._waits.release_absent(inner)
        before = _contents(record)
        # If a worker takes this operation over, what the first worker found must stay on record.
        again = run.number in (record.created_by, (record.former or {}).get("operation"))
        if record.built and changes and not self._inputs.is_rollback and not again:
            former = {"properties": record.properties, "data": record.data}
            record.former = {"operation": run.number, **former}
        record.properties, record.metadata = given.properties, given.metadata
        record.deletion_policy, record.data = node.spec.deletion_policy, inner.data
        record.built, record.unhealthy = True, False
        if inner.instance is None:
            record.summary = counted(len(inner.nodes), "member")
        is_remote = isinstance(node.kind, RemoteStackType)
        if is_remote:
            self._record_location(planned, record)
        if changes:
            self._writer.put(record)

        with run.time_limit(
            node.path, reveal(given.properties.get("timeout")) if is_remote else None
        ):
            converged = await self.converge_scope(inner)
        if not converged:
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
        elif before != _contents(record):
            self._writer.put(record)
        return not changes or await run.wait_at_hook(record, f"post-{action.lower()}")
