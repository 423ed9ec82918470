"""Evaluates one resource's properties, metadata and update policy, and checks them.

Errors are sorted by when Heat would find them, so that `validate` gives the same verdict as Heat.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ..language.inspection import HeatValidationContext
from ..language.instance import ResourceDefinition
from ..model.errors import InvalidInput, Problem
from ..model.properties import (
    PropertyFinding,
    check_properties,
    check_properties_in_detail,
    plain_copy,
    to_type,
)
from ..model.records import TEMPLATE_TYPE
from ..model.values import Scrubber, Value, conceal, reveal
from ..resources import catalog
from ..resources.contract import Properties
from ..resources.implicit_edges import has_null_reference
from ..resources.placeholders import PLACEHOLDER, placeholders_in
from ..resources.references import values_at
from ..resources.registry import TypeRegistry, rules_of
from ..resources.rules import PLACEHOLDER as BARE_PLACEHOLDER
from ..resources.rules import RuleInput, apply_rules
from .scopes import Node, ResourceScope


@dataclass(frozen=True, slots=True)
class ResourceInputs:
    """A resource's evaluated and checked properties, metadata and update policy."""

    properties: Properties
    metadata: Value
    policy: Properties


class _PreCreateResolver(HeatValidationContext):
    """Evaluates references as Heat's validation does: as the resource's name, or as null."""

    def __init__(self, scope: ResourceScope) -> None:
        super().__init__(scope)
        self._nodes = scope.nodes

    def reference(self, resource: str) -> Value:
        node = self._nodes.get(resource)
        return None if node and node.kind and has_null_reference(node.type) else resource


class ResourceChecker:
    """Checks one resource, and collects its errors. It is also the `RuleContext` for its rules."""

    def __init__(self, node: Node, types: TypeRegistry, validating: bool) -> None:
        assert node.kind
        self._node, self._spec, self._kind = node, node.spec, node.kind
        self._custom = types.custom_checks
        self._validating = validating
        # Heat's validation checks few of the values inside a nested stack.
        self._nested = validating and node.scope.depth > 0
        self._referring = node.spec.referring
        self._policy: Properties = {}
        # Heat's validation refuses a stack for `errors`. It meets `late_errors` only in a create.
        self.errors: list[Problem] = []
        self.late_errors: list[Problem] = []

    def run(self) -> ResourceInputs | None:
        """Return the resource's evaluated inputs, or None if its properties have errors."""
        node = self._node
        self._read_policy()
        try:
            node.metadata = plain_copy(self._spec.metadata()) or None
        except InvalidInput as error:
            self._report_evaluation_error(error, late=True)
        try:
            given = self._spec.properties()
        except InvalidInput as error:
            self._report_evaluation_error(error, late=self._nested)
            return None
        self.errors += (unfilled := self._placeholder_errors(given))
        if unfilled:
            return None
        nested = node.type == TEMPLATE_TYPE
        properties = plain_copy(given) or {} if nested else self._check_properties(given)
        self.late_errors = [problem for problem in self.late_errors if problem not in self.errors]
        if properties is None:
            return None
        return ResourceInputs(properties, node.metadata, self._policy)

    def _placeholder_errors(self, given: Value) -> list[Problem]:
        """Return an error for each placeholder.

        The bare word counts only where it is written, since a parameter may really have that value.
        Only a validation of the top template looks for it, so that a stack that was made with it
        can still be updated and rolled back.
        """
        written = None
        if self._validating and not self._nested and isinstance(self._spec, ResourceDefinition):
            written = self._spec.written_properties()
        return [
            self._spec.locate(keys, under=part).problem(f"a value is needed in place of {text}")
            for part, value, text in (
                ("properties", given, PLACEHOLDER),
                ("metadata", self._node.metadata, PLACEHOLDER),
                ("properties", written, BARE_PLACEHOLDER),
            )
            if value
            for keys in placeholders_in(value, bare=text == BARE_PLACEHOLDER)
        ]

    def _read_policy(self) -> None:
        if written := self._spec.update_policy():
            locate = partial(self._spec.locate, under="update_policy")
            schema = self._kind.schema.update_policy
            self._policy, problems = check_properties(schema, written, locate)
            self.errors += problems

    def _report_evaluation_error(self, error: InvalidInput, late: bool) -> None:
        (self.late_errors if late else self.errors).extend(error.problems)
        if late and self._validating and isinstance(self._spec, ResourceDefinition):
            self.errors += self._spec.attribute_problems()

    def _check_against_schema(
        self, given: Value, keep_nulls: bool
    ) -> tuple[Properties, list[PropertyFinding]]:
        """Apply Heat's special cases to the given properties, and check them against the schema."""
        schema = self._kind.schema
        if isinstance(given, dict):
            nulls = [n for n in self._kind.null_is_empty if n in given and reveal(given[n]) is None]
            given = given | {n: to_type(schema.properties[n].type, None) for n in nulls}
            given |= {name: conceal(given[name]) for name in self._kind.secret if name in given}
            described = schema.properties.get("description")
            takes_ours = described and described.update_allowed and described.default is None
            if takes_ours and self._spec.description:
                given = {"description": self._spec.description} | given
            if schema.template_backed:
                lists = [name for name, spec in schema.properties.items() if spec.type == "list"]
                single = [name for name in lists if isinstance(reveal(given.get(name)), str)]
                given = given | {name: [given[name]] for name in single}
        locate, custom = self._spec.locate, self._custom
        return check_properties_in_detail(schema.properties, given, locate, custom, keep_nulls)

    def _check_properties(self, given: Value) -> Properties | None:
        """Run every check on the given properties.

        Return their standard form, or None if invalid.
        """
        properties, findings = self._check_against_schema(given, keep_nulls=False)
        self.late_errors += [finding.problem for finding in findings]
        if rules_of(self._node.type) or (self._validating and (findings or self._referring)):
            self._check_as_heat_validates(given)
        if not (findings or self.errors):
            self._run_type_checks(properties)
        return None if findings else properties

    def _check_as_heat_validates(self, given: Value) -> None:
        """Add to `errors` what Heat's validation would find, before any resource exists."""
        if self._referring and isinstance(self._spec, ResourceDefinition):
            given = self._spec.properties_in(_PreCreateResolver(self._node.scope))
            if given is None:
                return
        values, findings = self._check_against_schema(given, keep_nulls=True)
        view = RuleInput(reveal(values), self)
        errors = list(apply_rules(rules_of(self._node.type), view))
        early = [f.problem for f in findings if self._heat_finds_at_validation(f, view.read)]
        known = {*self.late_errors}
        note = " (before anything is created, a resource's attributes are null)"
        self.errors += [
            problem if problem in known else problem.location.problem(problem.message + note)
            for problem in early
        ]
        if not early:
            self.errors += [self._spec.locate(keys).problem(text) for keys, text in errors]

    def _heat_finds_at_validation(self, finding: PropertyFinding, read_by_rules: set[str]) -> bool:
        if finding.category == "detail":
            return not self._nested and finding.property not in self._referring
        read = not self._nested or self._node.container or finding.property in read_by_rules
        return finding.category == "name" or read

    def _run_type_checks(self, properties: Properties) -> None:
        """Run the checks of the type's own implementation on properties that fit the schema."""
        node = self._node
        errors = [*self._kind.unsupported_values(properties), *self._kind.check(properties)]
        if errors:
            # For one of Heat's types, our checks go beyond Heat's, so they do not fail a
            # validation.
            own_rules = self._kind.heat_validates_check or not catalog.schema_of(node.type)
            early = own_rules and not self._nested and not self._referring
            scrub = Scrubber([properties]).scrub
            problems = (self._spec.locate(keys).problem(scrub(text)) for keys, text in errors)
            (self.errors if early else self.late_errors).extend(problems)
        if not self._validating:
            self.errors += self._unsupported_properties(properties)

    def _unsupported_properties(self, properties: Properties) -> Iterator[Problem]:
        for path in self._kind.unsupported:
            message = f"stackview does not support '{path}' of {self._node.label}"
            for keys, value in values_at(properties, path.split(".")):
                if reveal(value):
                    yield self._spec.locate(keys).problem(message)

    # The remaining methods answer the questions of Heat's rules.

    @property
    def requires(self) -> tuple[str, ...]:
        return self._spec.requires

    def exists(self, resource: str) -> bool:
        return resource in self._node.scope.nodes

    def property_of(self, resource: str, name: str) -> Value:
        """Return a property of another resource in the template, as Heat's validation sees it."""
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
