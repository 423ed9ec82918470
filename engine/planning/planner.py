"""From a definition and the recorded state to a plan."""

import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..clouds import Cloud
from ..clouds.contract import too_long
from ..model.errors import CloudError, InvalidInput, Problem
from ..model.plan import Basis, Cause, Plan, StackAction
from ..model.records import Record
from ..model.values import MASK, Scrubber, Unknown, Value, has_secret, reveal
from ..resources.registry import Types
from .checking import Evaluated
from .decision import Decision, Likeness, Wanted, compare
from .draft import Draft, Situation, existing_of
from .expansion import Tree
from .recorded import adopted_container, belongs_to
from .sizing import TooLarge, alike_members
from .stored import output_diff, parameter_diff
from .tree import Node, Scope
from .validation import check_members

# Stands for the token of a container that the apply will make.
_NEW = "new"
# So many resources take about half a second to plan.
_LARGE = 3_000


def wanted_of(
    node: Node, inputs: Evaluated, basis: Basis, record: Record | None, parent: str | None
) -> Wanted:
    assert node.kind
    forced = basis.forced.get(node.path)
    if record and not belongs_to(record, parent):
        forced = Cause("resource", node.scope.path)
    external = node.spec.external_id
    return Wanted(
        node.type,
        node.kind,
        inputs.properties,
        inputs.metadata,
        node.spec.deletion_policy,
        None if external is None else str(reveal(external)),
        forced,
        undoing=basis.undoes is not None and (record is None or belongs_to(record, parent)),
    )


def make_plan(
    action: StackAction, situation: Situation, basis: Basis, types: Types, cloud: Cloud
) -> Plan:
    """Without a definition in `basis`, the plan is toward an empty stack. Raises `InvalidInput`."""
    draft = Draft(situation, basis, types, cloud)
    try:
        return _plan(action, draft, types)
    except CloudError as error:
        given = [scope.instance.parameters for scope in draft.scopes.values() if scope.instance]
        held = [[record.properties, record.attributes] for record in situation.records]
        error.args = (Scrubber([dict(situation.parameters), given, held]).scrub(str(error)),)
        raise


def _plan(action: StackAction, draft: Draft, types: Types) -> Plan:
    situation, basis, cloud = draft.situation, draft.basis, draft.cloud
    if basis.definition:
        tree = Tree(basis.definition, types, situation.name, basis.stack_id, cloud.zones)
        try:
            _Walk(tree, draft).run()
        except TooLarge as error:
            tree.report([error.problem])
        tree.raise_problems()
        draft.warnings += tree.warnings
    plan = draft.finish(str(uuid.uuid4()), action)
    root = tree.root if basis.definition and action == "update" else None
    if root is None or root.instance is None:
        return plan
    return replace(
        plan,
        parameters=parameter_diff(situation.parameters, root.instance.parameters),
        outputs=output_diff(situation.outputs, root, draft.scopes.values(), situation.edited),
    )


class _Walk:
    """Passes each resource in turn, leaving behind what can be known of it."""

    def __init__(self, tree: Tree, draft: Draft) -> None:
        self._tree = tree
        self._draft = draft
        self._basis = draft.basis
        self._changing: list[tuple[Node, Evaluated, Record | None, Decision]] = []
        self._looked_ahead = False

    def run(self) -> None:
        root = self._tree.open_root()
        if root is None:
            return
        assert root.instance
        self._check_immutable(root, self._draft.situation.parameters)
        self._scope(root, None)
        # With a fault elsewhere, the outlook may lack some of the plan.
        for node, inputs, record, decision in [] if self._tree.problems else self._changing:
            self._tree.report(self._obstacles(node, inputs, record, decision), node.scope)
        for name in [] if self._tree.problems else root.instance.outputs:
            try:
                root.output(name)
            except InvalidInput as error:
                for problem in error.problems:
                    message = f"it will have no value: {problem.message}"
                    self._tree.warn(replace(problem, message=message))

    def _check_immutable(self, scope: Scope, before: Mapping[str, Value]) -> None:
        if scope.instance is None or self._basis.undoes is not None:
            return
        for name, value in scope.instance.parameters.items():
            parameter = scope.instance.template.parameters[name]
            if (
                parameter.immutable
                and name in before
                and compare(reveal(before[name]), reveal(value)) == Likeness.DIFFERENT
            ):
                message = f"the parameter '{name}' is immutable, and cannot take another value"
                self._tree.report([parameter.location.problem(message)], scope)

    def _scope(self, scope: Scope, parent: str | None) -> None:
        self._draft.scopes[scope.path] = scope
        for node in scope.nodes.values():
            if node.kind:
                with self._tree.reporting(scope):
                    self._node(node, parent)

    def _node(self, node: Node, parent: str | None) -> None:
        draft = self._draft
        inputs = self._tree.evaluate(node)
        record, decision = self._choose(node, inputs, parent)
        at = node.spec
        problems = [
            (at.locate([name]) if name else at.location).problem(why)
            for name, why in decision.refusals
        ]
        if decision.action != "keep" and node.path not in self._basis.adopted:
            problems += self._missing_names(node, inputs, decision)
            self._changing.append((node, inputs, record, decision))
        self._foresee(node, inputs, record, decision)
        self._tree.report(problems, node.scope)
        index = draft.add(node, inputs, record, decision)
        self._tree.report(
            draft.caveats.of_change(node, inputs, record, decision, self._tree.peers), node.scope
        )
        if node.container:
            self._members(
                node,
                inputs,
                record if decision.action in ("keep", "update") else None,
                decision,
                index,
            )

    def _choose(
        self, node: Node, inputs: Evaluated, parent: str | None
    ) -> tuple[Record | None, Decision]:
        """After a failure, a predecessor may be nearer to the template than its successor."""
        draft, undoes = self._draft, self._basis.undoes
        records = [record for record in draft.recorded.at(node.path) if not record.untouched]
        if undoes is not None:
            records.sort(key=lambda r: (r.created_by == undoes, r.retired_by not in (None, undoes)))
        options = []
        for record in records:
            decision = draft.decide(wanted_of(node, inputs, self._basis, record, parent), record)
            if decision.action in ("keep", "update") or decision.resume:
                return record, decision
            options.append((record, decision))
        if options:
            return max(options, key=lambda option: option[0].built)
        return None, draft.decide(wanted_of(node, inputs, self._basis, None, parent), None)

    def _missing_names(self, node: Node, inputs: Evaluated, decision: Decision) -> list[Problem]:
        in_play = inputs.properties
        if decision.action == "update":
            in_play = {name: value for name, value in in_play.items() if name in decision.changed}
        return list(self._draft.outlook.missing_names(node, in_play))

    def _obstacles(
        self, node: Node, inputs: Evaluated, record: Record | None, decision: Decision
    ) -> list[Problem]:
        assert node.kind
        # An attempt that was cut short may have made objects that no record names yet.
        unsure = any(record.cut_short for record in self._draft.recorded.at(node.path))
        undoing = self._basis.undoes is not None
        if unsure or undoing or node.kind.pure or node.spec.external_id is not None:
            return []
        before = decision.before if decision.action == "update" else None
        properties, outlook = reveal(inputs.properties), self._draft.outlook
        problems = [
            node.spec.locate(keys).problem(too_long(most))
            for keys, kind, text in node.kind.descriptions(properties)
            if isinstance(text, str)
            and (most := outlook.cloud.longest_description(kind))
            and len(text) > most
        ]
        faults = node.kind.obstacles(properties, before, outlook)
        try:
            if record and decision.action == "update":
                existing = existing_of(record, self._draft.situation.name, outlook.cloud)
                own = node.kind.update_obstacles(existing.taking(properties), decision.changed)
                faults = [*faults, *own]
            return problems + [node.spec.locate(keys).problem(why) for keys, why in faults]
        except CloudError:
            # The cloud will not say. The step will meet the obstacle, if there is one.
            return problems

    def _foresee(
        self, node: Node, inputs: Evaluated, record: Record | None, decision: Decision
    ) -> None:
        kind = node.kind
        assert kind
        external = node.spec.external_id is not None
        if record and decision.action in ("keep", "update"):
            known = Scrubber([inputs.properties, node.spec.external_id]).mark
            node.settle(record.id, known(record.attributes), record.secret_id)
            if decision.changed or record.released:
                moving = ("show", *unsettled(node, record, decision))
                node.attributes = node.attributes | dict.fromkeys(moving, Unknown(node.path))
                node.otherwise = Unknown(node.path) if kind.open_attributes else None
        else:
            node.forget(fresh=decision.certain)
            if external or self._basis.adopted:
                self._take_existing(node, inputs)
        if not external and not node.container:
            node.attributes = node.attributes | kind.foresee(inputs.properties)

    def _take_existing(self, node: Node, inputs: Evaluated) -> None:
        """An external or adopted resource has its id already."""
        kind, cloud = node.kind, self._draft.cloud
        assert kind
        adoption = self._basis.adopted.get(node.path)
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
        found = kind.locate(cloud, id)
        if found is None:
            id = MASK if has_secret(node.spec.external_id) else id
            raise InvalidInput(
                node.spec.location.problem(f"the cloud has no {node.label} with the id {id}")
            )
        node.id, node.secret_id = found, has_secret(node.spec.external_id)

    def _members(
        self, node: Node, inputs: Evaluated, record: Record | None, decision: Decision, index: int
    ) -> None:
        draft, tree = self._draft, self._tree
        earlier = draft.recorded.earlier(record, self._basis)
        if adoption := self._basis.adopted.get(node.path):
            earlier = adopted_container(inputs.properties, adoption)
        # A container that may or may not be replaced has members that may or may not be.
        unsure = decision.action == "replace" and not decision.certain
        self._look_ahead(inputs)
        inner = None if unsure else tree.open(node, inputs, earlier)
        if inner is None:
            check_members(tree, node, inputs)
            draft.defer(index)
            return
        self._check_immutable(inner, earlier.data.get("parameters", {}) if earlier else {})
        self._scope(inner, record.token if record else _NEW)
        if record and record.data.get("removed") != inner.data.get("removed"):
            draft.touched.add(node.path)

    def _look_ahead(self, inputs: Evaluated) -> None:
        """Before much is expanded, find whether the whole is too large, as a validation does."""
        coming = alike_members(inputs.properties)[0] or 0
        if self._looked_ahead or self._tree.sizing.resources + coming < _LARGE:
            return
        self._looked_ahead = True
        assert self._basis.definition
        survey = Tree(self._basis.definition, self._tree.types, "stack", Unknown())
        root = survey.open_root()
        for node in root.nodes.values() if root else ():
            if node.kind and node.container:
                with survey.reporting():
                    check_members(survey, node, survey.evaluate(node))
        if survey.past_limit:
            raise TooLarge(survey.past_limit)


def unsettled(node: Node, record: Record, decision: Decision) -> Sequence[str]:
    """The attributes that an update may change."""
    assert node.kind
    if node.kind.open_attributes:
        return [*record.attributes]
    return [
        *(node.kind.schema.attributes if record.released else node.kind.unsettled(decision.changed))
    ]
