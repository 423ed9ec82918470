"""One resource's inputs: evaluated, and checked as early as Heat checks them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from ..language import HeatValidationContext, ResourceDefinition
from ..model.errors import InvalidInput, Problem
from ..model.properties import (
    PropertyFinding,
    check_properties,
    check_properties_in_detail,
    plain_copy,
    to_type,
)
from ..model.records import TEMPLATE_TYPE
from ..model.values import Scrubber, Value, reveal
from ..resources import catalog
from ..resources.contract import Properties
from ..resources.implicit_edges import has_null_reference
from ..resources.references import values_at
from ..resources.registry import TypeRegistry, rules_of
from ..resources.rules import RuleInput, apply_rules
from .scopes import Node, ResourceScope


@dataclass(frozen=True, slots=True)
class ResourceInputs:
    """A resource's evaluated and checked properties, metadata and update policy."""

    properties: Properties
    metadata: Value
    policy: Properties


@dataclass(slots=True)
class CheckResult:
    """Heat refuses a stack for `errors`. It meets the `late` faults only while creating it."""

    inputs: ResourceInputs | None = None
    errors: list[Problem] = field(default_factory=list)
    late_errors: list[Problem] = field(default_factory=list)


def check_resource(node: Node, types: TypeRegistry, validating: bool) -> CheckResult:
    return _ResourceChecker(node, types, validating).run()


class _PreCreateResolver(HeatValidationContext):
    def __init__(self, scope: ResourceScope) -> None:
        super().__init__(scope)
        self._nodes = scope.nodes

    def reference(self, resource: str) -> Value:
        node = self._nodes.get(resource)
        return None if node and node.kind and has_null_reference(node.type) else resource


class _ResourceChecker:
    def __init__(self, node: Node, types: TypeRegistry, validating: bool) -> None:
        assert node.kind
        self._node, self._spec, self._kind = node, node.spec, node.kind
        self._custom = types.custom_checks
        self._validating = validating
        # Before a create, Heat hardly looks at the values inside a nested stack.
        self._nested = validating and node.scope.depth > 0
        self._referring = (
            self._spec.referring if isinstance(self._spec, ResourceDefinition) else frozenset()
        )
        self._policy: Properties = {}
        self._result = CheckResult()

    def run(self) -> CheckResult:
        node, verdict = self._node, self._result
        self._read_policy()
        try:
            node.metadata = plain_copy(self._spec.metadata()) or None
        except InvalidInput as error:
            self._report_evaluation_error(error, late=True)
        try:
            given = self._spec.properties()
        except InvalidInput as error:
            self._report_evaluation_error(error, late=self._nested)
            return verdict
        properties = (
            plain_copy(given) or {} if node.type == TEMPLATE_TYPE else self._check_properties(given)
        )
        if properties is not None:
            verdict.inputs = ResourceInputs(properties, node.metadata, self._policy)
        verdict.late_errors = [
            problem for problem in verdict.late_errors if problem not in verdict.errors
        ]
        return verdict

    def _read_policy(self) -> None:
        if written := self._spec.update_policy():
            locate = partial(self._spec.locate, under="update_policy")
            schema = self._kind.schema.update_policy
            self._policy, problems = check_properties(schema, written, locate)
            self._result.errors += problems

    def _report_evaluation_error(self, error: InvalidInput, late: bool) -> None:
        (self._result.late_errors if late else self._result.errors).extend(error.problems)
        if late and self._validating and isinstance(self._spec, ResourceDefinition):
            self._result.errors += self._spec.attribute_problems()

    def _check_against_schema(
        self, given: Value, keep_nulls: bool
    ) -> tuple[Properties, list[PropertyFinding]]:
        schema = self._kind.schema
        if isinstance(given, dict):
            nulls = [n for n in self._kind.null_is_empty if n in given and reveal(given[n]) is None]
            given = given | {n: to_type(schema.properties[n].type, None) for n in nulls}
            described = schema.properties.get("description")
            takes_ours = described and described.update_allowed and described.default is None
            if takes_ours and self._spec.description:
                given = {"description": self._spec.description} | given
            if schema.template_backed:
                lists = [name for name, spec in schema.properties.items() if spec.type == "list"]
                given = given | {
                    n: [given[n]] for n in lists if isinstance(reveal(given.get(n)), str)
                }
        locate = self._spec.locate
        return check_properties_in_detail(
            schema.properties, given, locate, self._custom, keep_nulls
        )

    def _check_properties(self, given: Value) -> Properties | None:
        properties, findings = self._check_against_schema(given, keep_nulls=False)
        self._result.late_errors += [finding.problem for finding in findings]
        if rules_of(self._node.type) or (self._validating and (findings or self._referring)):
            self._check_as_heat_validates(given)
        if not (findings or self._result.errors):
            self._run_type_checks(properties)
        return None if findings else properties

    def _check_as_heat_validates(self, given: Value) -> None:
        if self._referring and isinstance(self._spec, ResourceDefinition):
            given = self._spec.properties_in(_PreCreateResolver(self._node.scope))
            if given is None:
                return
        values, findings = self._check_against_schema(given, keep_nulls=True)
        view = RuleInput(reveal(values), self)
        faults = list(apply_rules(rules_of(self._node.type), view))
        early = [
            finding.problem
            for finding in findings
            if self._heat_finds_at_validation(finding, view.read)
        ]
        known = {*self._result.late_errors}
        note = " (before anything is created, a resource's attributes are null)"
        self._result.errors += [
            problem if problem in known else problem.location.problem(problem.message + note)
            for problem in early
        ]
        if not early:
            self._result.errors += [self._spec.locate(keys).problem(text) for keys, text in faults]

    def _heat_finds_at_validation(self, finding: PropertyFinding, read_by_rules: set[str]) -> bool:
        if finding.category == "detail":
            return not self._nested and finding.property not in self._referring
        read = not self._nested or self._node.container or finding.property in read_by_rules
        return finding.category == "name" or read

    def _run_type_checks(self, properties: Properties) -> None:
        node, verdict = self._node, self._result
        faults = [*self._kind.unsupported_values(properties), *self._kind.check(properties)]
        if faults:
            # What the implementation of one of Heat's types asks goes beyond Heat's own rules.
            own_rules = self._kind.heat_validates_check or not catalog.schema_of(node.type)
            early = own_rules and not self._nested and not self._referring
            scrub = Scrubber([properties]).scrub
            problems = (self._spec.locate(keys).problem(scrub(text)) for keys, text in faults)
            (verdict.errors if early else verdict.late_errors).extend(problems)
        if not self._validating:
            verdict.errors += self._unsupported_properties(properties)

    def _unsupported_properties(self, properties: Properties) -> Iterator[Problem]:
        for path in self._kind.unsupported:
            message = f"stackview does not support '{path}' of {self._node.label}"
            for keys, value in values_at(properties, path.split(".")):
                if reveal(value):
                    yield self._spec.locate(keys).problem(message)

    # What the rules may ask.

    @property
    def requires(self) -> tuple[str, ...]:
        return self._spec.requires

    def exists(self, resource: str) -> bool:
        return resource in self._node.scope.nodes

    def property_of(self, resource: str, name: str) -> Value:
        other = self._node.scope.nodes.get(resource)
        if not (other and other.kind and isinstance(other.spec, ResourceDefinition)):
            return None
        written = other.spec.properties_in(_PreCreateResolver(other.scope))
        if written is None or other.kind.schema.inert:
            return None
        spec = other.kind.schema.properties.get(name)
        return reveal(written.get(name)) or (spec.default if spec else None)

    def metadata(self) -> Value:
        return reveal(self._node.metadata)

    def update_policy(self) -> Value:
        return reveal(self._policy)
