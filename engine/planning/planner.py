"""From a definition and the recorded state to a plan."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..clouds import Cloud
from ..clouds.contract import description_too_long
from ..model.errors import CloudError, InvalidInput, Problem
from ..model.plan import Cause, Plan, PlanInputs, StackAction
from ..model.records import Record
from ..model.values import MASK, Scrubber, Unknown, Value, has_secret, reveal
from ..resources.containers import ContainerType
from ..resources.registry import TypeRegistry
from .builder import PlanBuilder, PriorState, existing_resource
from .decision import Comparison, Decision, DesiredState, compare
from .record_index import adopted_expansion, belongs_to
from .resource_checks import ResourceInputs
from .scopes import Node, ResourceScope
from .size_limits import TooLarge
from .stack_tree import StackTree
from .validation import check_members
from .value_diff import output_diff, parameter_diff

# Stands for the token of a container that the apply will make.
_NEW = "new"
# So many resources take about half a second to plan.
_LARGE = 3_000


def desired_state(
    node: Node,
    inputs: ResourceInputs,
    plan_inputs: PlanInputs,
    record: Record | None,
    parent: str | None,
) -> DesiredState:
    assert node.kind
    forced = plan_inputs.forced_replacements.get(node.path)
    if record and not belongs_to(record, parent):
        forced = Cause("resource", node.scope.path)
    external = node.spec.external_id
    return DesiredState(
        node.type,
        node.kind,
        inputs.properties,
        inputs.metadata,
        node.spec.deletion_policy,
        None if external is None else str(reveal(external)),
        forced,
        is_rollback=plan_inputs.is_rollback and (record is None or belongs_to(record, parent)),
    )


def make_plan(
    action: StackAction,
    prior: PriorState,
    plan_inputs: PlanInputs,
    types: TypeRegistry,
    cloud: Cloud,
) -> Plan:
    """Without a definition in `basis`, the plan is toward an empty stack. Raises `InvalidInput`."""
    draft = PlanBuilder(prior, plan_inputs, types, cloud)
    try:
        return _plan(action, draft, types)
    except CloudError as error:
        given = [scope.instance.parameters for scope in draft.scopes.values() if scope.instance]
        held = [[record.properties, record.attributes] for record in prior.records]
        error.args = (Scrubber([dict(prior.parameters), given, held]).scrub(str(error)),)
        raise


def _plan(action: StackAction, draft: PlanBuilder, types: TypeRegistry) -> Plan:
    prior, plan_inputs, cloud = draft.prior, draft.plan_inputs, draft.cloud
    if plan_inputs.definition:
        tree = StackTree(
            plan_inputs.definition, types, prior.name, plan_inputs.stack_id, cloud.zones
        )
        try:
            _ResourcePlanner(tree, draft).run()
        except TooLarge as error:
            tree.report([error.problem])
        tree.raise_problems()
        draft.warnings += tree.warnings
    plan = draft.finish(str(uuid.uuid4()), action)
    root = tree.root if plan_inputs.definition and action == "update" else None
    if root is None or root.instance is None:
        return plan
    return replace(
        plan,
        parameters=parameter_diff(prior.parameters, root.instance.parameters),
        outputs=output_diff(prior.outputs, root, draft.scopes.values(), prior.edited),
    )


class _ResourcePlanner:
    """Passes each resource in turn, leaving behind what can be known of it."""

    def __init__(self, tree: StackTree, draft: PlanBuilder) -> None:
        self._tree = tree
        self._builder = draft
        self._plan_inputs = draft.plan_inputs
        self._changing: list[tuple[Node, ResourceInputs, Record | None, Decision]] = []
        self._size_checked = False

    def run(self) -> None:
        root = self._tree.open_root()
        if root is None:
            return
        assert root.instance
        self._check_immutable(root, self._builder.prior.parameters)
        self._plan_scope(root, None)
        # With a fault elsewhere, the outlook may lack some of the plan.
        for node, inputs, record, decision in [] if self._tree.problems else self._changing:
            self._tree.report(self._check_against_cloud(node, inputs, record, decision), node.scope)
        for name in [] if self._tree.problems else root.instance.outputs:
            try:
                root.output(name)
            except InvalidInput as error:
                for problem in error.problems:
                    message = f"it will have no value: {problem.message}"
                    self._tree.warn(replace(problem, message=message))

    def _check_immutable(self, scope: ResourceScope, before: Mapping[str, Value]) -> None:
        if scope.instance is None or self._plan_inputs.is_rollback:
            return
        for name, value in scope.instance.parameters.items():
            parameter = scope.instance.template.parameters[name]
            if (
                parameter.immutable
                and name in before
                and compare(reveal(before[name]), reveal(value)) == Comparison.DIFFERENT
            ):
                message = f"the parameter '{name}' is immutable, and cannot take another value"
                self._tree.report([parameter.location.problem(message)], scope)

    def _plan_scope(self, scope: ResourceScope, parent: str | None) -> None:
        self._builder.scopes[scope.path] = scope
        for node in scope.nodes.values():
            if node.kind:
                with self._tree.collect_problems(scope):
                    self._plan_resource(node, parent)

    def _plan_resource(self, node: Node, parent: str | None) -> None:
        draft = self._builder
        inputs = self._tree.evaluate(node)
        record, decision = self._choose_record(node, inputs, parent)
        at = node.spec
        problems = [
            (at.locate([name]) if name else at.location).problem(why)
            for name, why in decision.refusals
        ]
        if decision.action != "keep" and node.path not in self._plan_inputs.adopted:
            problems += self._check_names(node, inputs, decision)
            self._changing.append((node, inputs, record, decision))
        self._predict_attributes(node, inputs, record, decision)
        self._tree.report(problems, node.scope)
        index = draft.add(node, inputs, record, decision)
        self._tree.report(
            draft.diagnostics.check_change(node, inputs, record, decision, self._tree.peers),
            node.scope,
        )
        if node.container:
            self._plan_members(
                node,
                inputs,
                record if decision.action in ("keep", "update") else None,
                decision,
                index,
            )

    def _choose_record(
        self, node: Node, inputs: ResourceInputs, parent: str | None
    ) -> tuple[Record | None, Decision]:
        """After a failure, a predecessor may be nearer to the template than its successor."""
        draft, undoes = self._builder, self._plan_inputs.rollback_of
        records = [
            record for record in draft.recorded.at_path(node.path) if not record.is_placeholder
        ]
        if undoes is not None:
            records.sort(key=lambda r: (r.created_by == undoes, r.retired_by not in (None, undoes)))
        options = []
        for record in records:
            decision = draft.decide(
                desired_state(node, inputs, self._plan_inputs, record, parent), record
            )
            if decision.action in ("keep", "update") or decision.resume:
                return record, decision
            options.append((record, decision))
        if options:
            return max(options, key=lambda option: option[0].built)
        return None, draft.decide(
            desired_state(node, inputs, self._plan_inputs, None, parent), None
        )

    def _check_names(self, node: Node, inputs: ResourceInputs, decision: Decision) -> list[Problem]:
        in_play = inputs.properties
        if decision.action == "update":
            in_play = {name: value for name, value in in_play.items() if name in decision.changed}
        return list(self._builder.context.check_names(node, in_play))

    def _check_against_cloud(
        self, node: Node, inputs: ResourceInputs, record: Record | None, decision: Decision
    ) -> list[Problem]:
        assert node.kind
        # An attempt that was cut short may have made objects that no record names yet.
        unsure = any(record.cut_short for record in self._builder.recorded.at_path(node.path))
        undoing = self._plan_inputs.is_rollback
        if unsure or undoing or node.kind.pure or node.spec.external_id is not None:
            return []
        before = decision.before if decision.action == "update" else None
        properties, context = reveal(inputs.properties), self._builder.context
        problems = [
            node.spec.locate(keys).problem(description_too_long(most))
            for keys, kind, text in node.kind.descriptions(properties)
            if isinstance(text, str)
            and (most := context.cloud.max_description_length(kind))
            and len(text) > most
        ]
        faults = node.kind.check_in_cloud(properties, before, context)
        try:
            if record and decision.action == "update":
                existing = existing_resource(record, self._builder.prior.name, context.cloud)
                own = node.kind.check_update(existing.with_properties(properties), decision.changed)
                faults = [*faults, *own]
            return problems + [node.spec.locate(keys).problem(why) for keys, why in faults]
        except CloudError:
            # The cloud will not say. The step will meet the obstacle, if there is one.
            return problems

    def _predict_attributes(
        self, node: Node, inputs: ResourceInputs, record: Record | None, decision: Decision
    ) -> None:
        kind = node.kind
        assert kind
        external = node.spec.external_id is not None
        if record and decision.action in ("keep", "update"):
            known = Scrubber([inputs.properties, node.spec.external_id]).mark
            node.set_known(record.id, known(record.attributes), record.secret_id)
            if decision.changed or record.released:
                moving = ("show", *changing_attributes(node, record, decision))
                node.attributes = node.attributes | dict.fromkeys(moving, Unknown(node.path))
                node.default_attribute = Unknown(node.path) if kind.open_attributes else None
        else:
            node.mark_unknown(fresh=decision.certain)
            if external or self._plan_inputs.adopted:
                self._resolve_existing_id(node, inputs)
        if not external and not node.container:
            node.attributes = node.attributes | kind.foresee(inputs.properties)

    def _resolve_existing_id(self, node: Node, inputs: ResourceInputs) -> None:
        """An external or adopted resource has its id already."""
        kind, cloud = node.kind, self._builder.cloud
        assert kind
        adoption = self._plan_inputs.adopted.get(node.path)
        if node.spec.external_id is not None:
            id = str(reveal(node.spec.external_id))
        elif adoption and "external_id" in adoption.data:
            message = f"{node.path} was external when it was abandoned, so it needs an external_id"
            raise InvalidInput(node.spec.location.problem(message))
        elif adoption:
            id = adoption.id
        else:
            raise InvalidInput(
                node.spec.location.problem(f"the adopt file has no id for {node.path}")
            )
        found = kind.find_external(cloud, id)
        if found is None:
            id = MASK if has_secret(node.spec.external_id) else id
            raise InvalidInput(
                node.spec.location.problem(f"the cloud has no {node.label} with the id {id}")
            )
        node.id, node.secret_id = found, has_secret(node.spec.external_id)

    def _plan_members(
        self,
        node: Node,
        inputs: ResourceInputs,
        record: Record | None,
        decision: Decision,
        index: int,
    ) -> None:
        draft, tree = self._builder, self._tree
        earlier = draft.recorded.prior_expansion(record, self._plan_inputs)
        if adoption := self._plan_inputs.adopted.get(node.path):
            earlier = adopted_expansion(inputs.properties, adoption)
        # A container that may or may not be replaced has members that may or may not be.
        unsure = decision.action == "replace" and not decision.certain
        self._check_size_early(node, inputs)
        inner = None if unsure else tree.open_container(node, inputs, earlier)
        if inner is None:
            check_members(tree, node, inputs)
            draft.defer(index)
            return
        self._check_immutable(inner, earlier.data.get("parameters", {}) if earlier else {})
        self._plan_scope(inner, record.token if record else _NEW)
        if record and record.data.get("removed") != inner.data.get("removed"):
            draft.changed_containers.add(node.path)

    def _check_size_early(self, node: Node, inputs: ResourceInputs) -> None:
        """Before much is expanded, find whether the whole is too large, as a validation does."""
        group = isinstance(node.kind, ContainerType) and node.kind.identical_members(
            inputs.properties
        )
        coming = group[0] if group else 0
        if self._size_checked or self._tree.size_limiter.resources + coming < _LARGE:
            return
        self._size_checked = True
        assert self._plan_inputs.definition
        survey = StackTree(self._plan_inputs.definition, self._tree.types, "stack", Unknown())
        root = survey.open_root()
        for node in root.nodes.values() if root else ():
            if node.kind and node.container:
                with survey.collect_problems():
                    check_members(survey, node, survey.evaluate(node))
        if survey.limit_error:
            raise TooLarge(survey.limit_error)


def changing_attributes(node: Node, record: Record, decision: Decision) -> Sequence[str]:
    """The attributes that an update may change."""
    assert node.kind
    if node.kind.open_attributes:
        return [*record.attributes]
    return [
        *(
            node.kind.schema.attributes
            if record.released
            else node.kind.affected_attributes(decision.changed)
        )
    ]
