"""Makes a plan: walks the template's resources in order, and decides what each one needs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from ..clouds import Cloud
from ..clouds.contract import description_too_long
from ..clouds.sites import Sites
from ..model.errors import CloudError, InvalidInput, Problem
from ..model.interruption import stop_if_unwanted
from ..model.plan import Plan, StackAction
from ..model.plan_inputs import PlanInputs
from ..model.records import Record
from ..model.values import MASK, Scrubber, Unknown, Value, has_secret, reveal
from ..resources.containers import ContainerType
from ..resources.contract import PropertyError
from ..resources.registry import TypeRegistry
from .addresses import AddressFlow, AddressForecast, foresee_readdressing, order_bindings
from .annotations import ChangeEditor
from .builder import PlanBuilder
from .context import CloudPlanContext, PriorState
from .decision import Comparison, compare, decide
from .given_names import GivenNames
from .handovers import show_handovers
from .indirect_changes import AttributeFlow
from .member_outline import MemberOutline, outline_members
from .outages import growth_warnings, outage_warnings
from .races import order_races
from .record_index import RecordIndex
from .remote_stacks import rerouted_records
from .resource_checks import ResourceInputs
from .resource_plan import ResourcePlan, desired_state
from .scopes import Node, ResourceScope
from .size_limits import TooLarge
from .stack_tree import StackTree
from .step_graph import StepGraph
from .subnet_moves import plan_subnet_moves
from .validation import check_members, check_total_size
from .value_diff import output_diff, parameter_diff

# The placeholder for the token of a container that the apply will create.
_NEW_CONTAINER = "new"
# This many resources take about half a second to plan.
_LARGE_STACK = 3_000


def make_plan(
    action: StackAction, prior: PriorState, inputs: PlanInputs, types: TypeRegistry, cloud: Cloud
) -> Plan:
    """Return the plan that takes a stack from its `prior` state to `inputs.definition`.

    Without a definition, the plan removes every resource. The cloud is only read, and nothing is
    stored. Raises `InvalidInput` with all the template's errors, or `CloudError`.
    """
    # A server is planned before its floating IPs. If they change addresses that something reads,
    # the plan is made again with that knowledge.
    forecast = AddressForecast()
    inputs = replace(inputs, indirect_changes=deepcopy(inputs.indirect_changes))
    sites = Sites(cloud, inputs.rehearse or inputs.is_rollback)
    try:
        while True:
            context = CloudPlanContext(
                cloud, prior, cloud.simulated and inputs.rehearse, sites.cloud
            )
            builder = PlanBuilder(context, inputs, types)
            if inputs.definition is None:
                return builder.finish(action)
            tree = StackTree(
                inputs.definition, types, prior.name, inputs.stack_id, cloud.zones, sites
            )
            if plan := _Planner(tree, context, inputs, builder, forecast, sites).run(action):
                plan, unseen = plan_subnet_moves(plan, context, types)
                if not unseen:
                    return plan
                inputs = replace(inputs, observations=plan.inputs.observations | unseen)
    except CloudError as error:
        error.args = (_scrubber(prior, builder).scrub(str(error)),)
        raise


def _scrubber(prior: PriorState, builder: PlanBuilder, *more: Value) -> Scrubber:
    """Return a scrubber for the secrets of the stack, of its new parameters, and in `more`."""
    given = [scope.instance.parameters for scope in builder.scopes.values() if scope.instance]
    recorded = [[record.properties, record.attributes] for record in prior.records]
    return Scrubber([dict(prior.parameters), given, recorded, more])


def _was_built(planned: ResourcePlan) -> bool:
    return bool(planned.record and planned.record.built)


class _Planner:
    """Plans each resource after its dependencies, whose ids and attributes it has predicted."""

    def __init__(
        self,
        tree: StackTree,
        context: CloudPlanContext,
        inputs: PlanInputs,
        builder: PlanBuilder,
        forecast: AddressForecast,
        sites: Sites,
    ) -> None:
        self._tree, self._context, self._inputs, self._builder = tree, context, inputs, builder
        self._problems = tree.problems
        self._recorded = RecordIndex(context.prior.records, tree.types)
        self._changing: list[ResourcePlan] = []
        self._size_checked = False
        self._forecast, self._sites = forecast, sites
        self._addresses = AddressFlow(tree.types, context, forecast)
        self._attributes = AttributeFlow(inputs.indirect_changes)
        # By a deferred container's path: a sample of its members.
        self._samples: dict[str, MemberOutline] = {}

    def run(self, action: StackAction) -> Plan | None:
        """Return the plan, or None if it has changed the `forecast` and must be made again."""
        prior, root = self._context.prior, None
        try:
            if root := self._tree.open_root():
                self._plan_root(root)
        except TooLarge as error:
            self._problems.report([error.problem])
        self._problems.raise_errors()
        assert root and root.instance
        self._builder.warnings += self._problems.warnings
        plan = self._builder.finish(action)
        traced = self._addresses.trace(plan, self._changing, prior.records)
        changes = {change.resource: change for change in plan.changes if change.action != "delete"}
        waiting = [path for path, sample in self._samples.items() if sample.may_await_signal]
        scopes = self._builder.scopes.values()
        graph = StepGraph(scopes, changes, plan.inputs.awaited_steps, waiting)
        editor, known = ChangeEditor(plan), self._forecast.changes
        if not plan.in_heat:
            order_bindings(graph, self._changing, self._tree.types)
            if unseen := self._addresses.order_readers(graph, editor):
                self._forecast.unseen |= unseen
                known.clear()
                return None
        if more := {path: new for path, new in traced.items() if new.exceeds(known.get(path))}:
            known |= more
            return None
        removed = [r for r in prior.records if r.token in plan.inputs.deletable_records]
        if not self._attributes.order_readers(graph, editor, changes, removed):
            known.clear()
            return None
        plan = replace(plan, inputs=self._attributes.add_findings(plan))
        plan = self._order_steps(plan, graph, editor)
        if action != "update":
            return plan
        parameters = parameter_diff(prior.parameters, root.instance.parameters)
        outputs = output_diff(plan, prior, self._tree, scopes, self._changing)
        return replace(plan, parameters=parameters, outputs=outputs)

    def _order_steps(self, plan: Plan, graph: StepGraph, editor: ChangeEditor) -> Plan:
        """Return the plan with its handovers, its waits between steps, and their warnings."""
        records, types, changing = self._context.prior.records, self._tree.types, self._changing
        scopes = self._builder.scopes.values()
        for planned in changing:
            if planned.record and planned.decision.note:
                editor.edit(planned.record, note=planned.decision.note)
        warnings, deleted, fit = [*plan.warnings], plan.inputs.deletable_records, plan.fit
        growth: list[Problem] = []
        implied: dict[str, list[tuple[str, str]]] = {}
        for checks in self._builder.checks:
            context = checks.context
            steps = [step for step in changing if step.desired.site.place == context.site.place]
            found = show_handovers(plan, editor, steps, context, types, context.own_id_or_lookup)
            self._problems.report(found.errors)
            self._problems.raise_errors()
            implied |= found.implied
            names = GivenNames(steps)
            if not plan.in_heat:
                names.order_users(graph)
                order_races(graph, steps, self._samples, context)
                growth += growth_warnings(steps, context)
            fit = checks.fit.limits.order(None if plan.in_heat else graph, fit)
            warnings += found.warnings
            warnings += names.ambiguity_warnings(context.records, deleted, types, context)
        warnings += [*outage_warnings(editor.changes, scopes, records, types, graph), *growth]
        plan = replace(plan, fit=fit)
        inputs = replace(
            plan.inputs,
            awaited_steps=graph.waits,
            address_sources=self._addresses.shown_sources,
            implied_handovers=implied,
        )
        return replace(plan, changes=tuple(editor.changes), warnings=tuple(warnings), inputs=inputs)

    def _plan_root(self, root: ResourceScope) -> None:
        self._plan_scope(root, None, self._context.prior.parameters)
        for context in self._context.in_each_site():
            for node, problem in context.missing_names():
                self._problems.report([problem], node.scope)
        # These checks need the whole plan, and after an error the context may lack a part of it.
        for planned in [] if self._problems.errors else self._changing:
            self._problems.report(self._check_against_cloud(planned), planned.node.scope)
        self._tree.reads.clear()
        errors = {} if self._problems.errors else root.evaluate_outputs()[1]
        self._addresses.add_reads(None, self._tree.reads)
        for error in errors.values():
            for problem in error.problems:
                message = f"it will have no value: {problem.message}"
                self._problems.warn(replace(problem, message=message))

    def _plan_scope(
        self, scope: ResourceScope, parent: str | None, old_parameters: Mapping[str, Value]
    ) -> None:
        """Plan the resources of a template or a group. `parent` is its container's token."""
        self._check_immutable(scope, old_parameters)
        self._builder.scopes[scope.path] = scope
        for node in scope.nodes.values():
            if node.kind:
                with self._problems.collecting(scope):
                    self._plan_resource(node, parent)

    def _check_immutable(self, scope: ResourceScope, before: Mapping[str, Value]) -> None:
        """Report each immutable parameter of the scope's template whose value would change."""
        if scope.instance is None or self._inputs.is_rollback:
            return
        for name, value in scope.instance.parameters.items():
            parameter = scope.instance.template.parameters[name]
            fixed = parameter.immutable and name in before
            if fixed and compare(reveal(before[name]), reveal(value)) == Comparison.DIFFERENT:
                message = f"the parameter '{name}' is immutable, and cannot take another value"
                self._problems.report([parameter.location.problem(message)], scope)

    def _plan_resource(self, node: Node, parent: str | None) -> None:
        stop_if_unwanted()
        skipped = self._inputs.skipped
        if skipped and (
            node.path in skipped.paths or (skipped.find_all and self._is_pending(node, parent))
        ):
            self._skip(node)
            return
        given, spec = self._tree.evaluate(node), node.spec
        for record in rerouted_records(node, self._context.prior.records):
            assert node.inner_site
            self._sites.reroute(record.site, node.inner_site.route)
        self._addresses.add_reads(node.path, self._tree.reads)
        self._attributes.add_reads(node.path, self._tree.reads)
        planned = self._choose_record(node, given, parent)
        self._addresses.add(planned)
        decision = planned.decision
        problems = [
            (spec.locate([name]) if name else spec.location).problem(why)
            for name, why in decision.refusals
        ]
        if decision.action != "keep" and not planned.adoption:
            problems += self._context.at(node.scope.site).check_names(node, planned.sent_properties)
            self._changing.append(planned)
        self._predict_attributes(planned)
        self._problems.report(problems, node.scope)
        index = self._builder.add(planned)
        errors = self._builder.diagnostics.check_change(planned, self._tree.peers.find)
        self._problems.report(errors, node.scope)
        if node.container:
            self._plan_members(planned, given, index)

    def _is_pending(self, node: Node, parent: str | None) -> bool:
        """Say whether an update would do anything to the resource itself."""
        try:
            given = self._tree.evaluate(node, counts=False)
        except InvalidInput:
            return True
        planned = self._choose_record(node, given, parent)
        is_restored = planned.record is not None and planned.record.retired_by is not None
        return is_restored or planned.decision.action != "keep"

    def _skip(self, node: Node) -> None:
        """Plan to leave a resource as it is recorded. The values of one never built are unknown.

        A container's members are planned only if its own properties have not changed.
        """
        record, given = self._recorded.built_at(node.path), None
        if record and record.container and node.container and record.type == node.type:
            with suppress(InvalidInput):
                given = self._tree.evaluate(node)
        if record:
            self._tree.use_record(node, record)
        self._builder.skip(node, record or next(iter(self._recorded.at_path(node.path)), None))
        if record and given and not compare(reveal(record.properties), reveal(given.properties)):
            earlier = self._recorded.prior_expansion(
                record, self._inputs, node.path, record.properties
            )
            if inner := self._tree.open_container(node, given, earlier):
                self._plan_scope(inner, record.token, {})

    def _choose_record(self, node: Node, given: ResourceInputs, parent: str | None) -> ResourcePlan:
        """Choose which record at the resource's path to start from, and decide what it needs.

        A failed replacement leaves several, and the old one may be nearer to the template than the
        new. The first that needs no replacement is chosen, or else one that was built.
        """
        inputs, builder = self._inputs, self._builder
        records = [r for r in self._recorded.at_path(node.path) if not r.is_placeholder]
        if (undone := inputs.rollback_of) is not None:
            records.sort(key=lambda r: (r.created_by == undone, r.retired_by not in (None, undone)))
        candidates: Sequence[Record | None] = records or [None]
        options: list[ResourcePlan] = []
        id_of = self._context.at(node.scope.site).id_of
        for record in candidates:
            desired = desired_state(node, given, inputs, record, parent)
            kind = self._tree.types.implemented(record.type) if record else None
            observed = builder.observe(record) if record else None
            decision = decide(desired, record, kind, observed, id_of)
            planned = ResourcePlan(node, desired, record, decision, inputs.adopted.get(node.path))
            if record and record.created_by == undone and any(_was_built(o) for o in options):
                # The predecessor has gone, and an update cannot turn this one back into it.
                forward = replace(desired, is_rollback=False)
                if decide(forward, record, kind, observed, id_of).action == "replace":
                    continue
            if planned.continued_record:
                return planned
            options.append(planned)
        return max(options, key=_was_built)

    def _check_against_cloud(self, planned: ResourcePlan) -> list[Problem]:
        """Return an error for everything in the cloud that is sure to make the change fail."""
        node, kind, decision = planned.node, planned.desired.kind, planned.decision
        # An attempt that was cut short may have made objects that no record names yet.
        unsure = any(record.cut_short for record in self._recorded.at_path(node.path))
        if unsure or self._inputs.is_rollback or kind.pure or node.spec.external_id is not None:
            return []
        updated = planned.record if decision.action == "update" else None
        properties, context = reveal(planned.desired.properties), self._context.at(node.scope.site)
        errors: list[PropertyError] = [
            (keys, description_too_long(most))
            for keys, cloud_kind, text in kind.descriptions(properties)
            if isinstance(text, str) and (most := context.cloud.max_description_length(cloud_kind))
            if len(text) > most
        ]
        found = kind.check_in_cloud(properties, decision.before if updated else None, context)
        # If the cloud does not answer, the step will meet the obstacle, if there is one.
        with suppress(CloudError):
            if updated:
                existing = context.existing(updated).with_properties(properties)
                found = [*found, *kind.check_update(existing, decision.changed)]
            errors += list(found)
        if not errors:
            return []
        scrub = _scrubber(context.prior, self._builder, planned.desired.properties).scrub
        return [node.spec.locate(keys).problem(scrub(why)) for keys, why in errors]

    def _predict_attributes(self, planned: ResourcePlan) -> None:
        """Set the node's id and attributes to their values after the apply, or to unknowns."""
        node, desired, record = planned.node, planned.desired, planned.record
        external = desired.external_id is not None
        if record and planned.decision.action in ("keep", "update"):
            scrubber = Scrubber([desired.properties, node.spec.external_id])
            node.set_known(record.id, scrubber.mark(record.attributes), record.secret_id)
            if planned.decision.changed or record.released:
                unknown, names = Unknown(node.path), planned.changing_attributes()
                node.attributes = node.attributes | dict.fromkeys(names, unknown)
                node.default_attribute = unknown if desired.kind.open_attributes else None
            foresee_readdressing(planned, self._forecast)
            self._attributes.foresee(planned)
        else:
            node.mark_unknown(fresh=planned.decision.certain)
            if external or self._inputs.adopted:
                node.id = self._find_existing_id(planned)
                node.secret_id = has_secret(node.spec.external_id)
        if not external and not node.container:
            node.attributes = node.attributes | desired.kind.foresee(desired.properties)

    def _find_existing_id(self, planned: ResourcePlan) -> str:
        """Return the cloud's id for an external or adopted resource. Raises `InvalidInput`."""
        node, adoption, id = planned.node, planned.adoption, planned.desired.external_id
        if id is None and adoption and "external_id" not in adoption.data:
            id = adoption.id
        if id is not None:
            cloud = self._context.at(node.scope.site).cloud
            if (found := planned.desired.kind.find_external(cloud, id)) is not None:
                return found
            shown = MASK if has_secret(node.spec.external_id) else id
            message = f"the cloud has no {node.label} with the id {shown}"
        elif adoption:
            message = f"{node.path} was external when it was abandoned, so it needs an external_id"
        else:
            message = f"the adopt file has no id for {node.path}"
        raise InvalidInput(node.spec.location.problem(message))

    def _plan_members(self, planned: ResourcePlan, given: ResourceInputs, index: int) -> None:
        """Plan a container's members, or defer the change at `index` if they are not known."""
        node, decision = planned.node, planned.decision
        record = planned.record if decision.action in ("keep", "update") else None
        earlier = self._recorded.prior_expansion(record, self._inputs, node.path, given.properties)
        self._check_size_early(node, given)
        # If it is not known whether the container is replaced, the same goes for its members.
        unsure = decision.action == "replace" and not decision.certain
        inner = None if unsure else self._tree.open_container(node, given, earlier)
        if inner is None:
            check_members(self._tree, node, given)
            self._samples[node.path] = outline_members(self._tree, node, given)
            self._builder.defer(index, node.inner_site or node.scope.site)
            return
        old_parameters = earlier.data.get("parameters", {}) if earlier else {}
        self._plan_scope(inner, record.token if record else _NEW_CONTAINER, old_parameters)
        if record and record.data.get("removed") != inner.data.get("removed"):
            self._builder.changed_containers.add(node.path)

    def _check_size_early(self, node: Node, given: ResourceInputs) -> None:
        """Once the stack turns out to be large, check its whole size before expanding any more."""
        kind, counted = node.kind, self._tree.size_limiter.resources
        group = isinstance(kind, ContainerType) and kind.identical_members(given.properties)
        if not self._size_checked and counted + (group[0] if group else 0) >= _LARGE_STACK:
            self._size_checked = True
            assert self._inputs.definition
            check_total_size(self._inputs.definition, self._tree.types)
