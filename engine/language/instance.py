"""A template bound to parameter values: the resources that exist, and the outputs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..model.errors import InvalidInput, Location, Problem, did_you_mean
from ..model.values import Unknown, Value, format_value, reveal
from .calls import Expression
from .context import StackContext, Undecided
from .evaluator import Evaluator, TemplateNames, pseudo_parameters
from .function_arguments import FunctionError, FunctionLimitError, check_size
from .inspection import CallInspector, HeatValidationContext, null_attribute_problems

if TYPE_CHECKING:
    from .template import Template

_POLICIES = ("Delete", "Retain", "Snapshot")


@dataclass(slots=True, eq=False)
class ResourceDefinition:
    """One resource of a template instance, with its dependencies and unevaluated fields.

    The methods evaluate a field anew at each call, and raise InvalidInput.
    """

    name: str
    type: str
    _template: "Template" = field(repr=False)
    _evaluator: Evaluator = field(repr=False)
    _fields: dict[str, Expression] = field(repr=False)
    # Heat never looks at the properties of OS::Heat::None.
    _placeholder: bool
    requires: tuple[str, ...] = ()
    deletion_policy: str = "Delete"
    external_id: Value = None
    # The properties whose values refer to other resources.
    referring: frozenset[str] = frozenset()

    @property
    def location(self) -> Location:
        return self._template.resource_location(self.name)

    @property
    def description(self) -> str | None:
        """The resource's `description` key, if it has one.

        Heat uses it for a `description` property that is left out and can change in place.
        """
        return str(self._fields["description"].tree) if "description" in self._fields else None

    def locate(self, keys: Sequence[object], under: str = "properties") -> Location:
        """Return the place of a property, or of a key in the field named by `under`."""
        return self._template.locate("resources", self.name, under, *keys)

    def properties(self) -> Value:
        return self._evaluate("properties")

    def written_properties(self) -> Value:
        """Return the properties with their function calls not evaluated."""
        return self._fields["properties"].tree if "properties" in self._fields else {}

    def known_properties(self) -> dict[str, Value]:
        """Return the properties that can be evaluated, leaving out those that fail."""
        expression = self._fields.get("properties")
        return self._evaluator.evaluate_members(expression.tree)[0] if expression else {}

    def properties_in(self, context: StackContext) -> dict[str, Value] | None:
        """Return the properties as evaluated in another context, or None if any fails there."""
        expression = self._fields.get("properties")
        evaluator = Evaluator(self._evaluator.names, context)
        values, failures = evaluator.evaluate_members(expression.tree if expression else {})
        return None if failures else values

    def attribute_problems(self) -> list[Problem]:
        """Return a problem for each attribute that this resource reads and that does not exist."""
        calls = [call for expression in self._fields.values() for call in expression.calls]
        found = CallInspector(self._evaluator, resolved=True).walk(calls)
        return self._evaluator.attribute_problems(found.attribute_calls)

    def metadata(self) -> Value:
        return self._evaluate("metadata")

    def update_policy(self) -> Value:
        return self._evaluate("update_policy")

    def _evaluate(self, name: str) -> Value:
        if name not in self._fields:
            return {}
        tree = self._fields[name].tree
        if not isinstance(tree, dict):
            return self._evaluator.evaluate(tree)
        values, failures = self._evaluator.evaluate_members(tree)
        if failures and not self._placeholder:
            raise InvalidInput(problem for error in failures for problem in error.problems)
        return values


class TemplateInstance:
    """A template with values for its parameters, and its conditions applied.

    `problems` holds the errors for which Heat would refuse the stack, as far as the template alone
    shows them.
    """

    def __init__(
        self,
        template: "Template",
        parameters: dict[str, Value],
        context: StackContext,
        admit_undecided: bool = False,
        previewed: bool = False,
    ) -> None:
        """Apply the template's conditions, and check its resources and outputs.

        Raises Undecided if a resource's condition is unknown. With `admit_undecided`, such a
        resource is taken to exist instead. `previewed` says that a preview has accepted the
        template with these same parameters, so its properties are not tried with null attributes.
        """
        self._admit_undecided, self._previewed = admit_undecided, previewed
        self.template = template
        self.parameters = parameters
        self.resources: dict[str, ResourceDefinition] = {}
        self.outputs = list(template.outputs)
        self.problems = list(template.problems)
        # Errors in values, which Heat meets in a nested template only when it creates the stack.
        self.value_problems: list[Problem] = []
        self._condition_problems: dict[Problem, Problem] = {}
        self._context = context
        self._names = TemplateNames(
            dialect=template.dialect,
            files=template.sources.files,
            mappings=template.document.data.get("Mappings") or {},
            conditions=template.conditions,
            parameters=parameters,
            declared=template.definitions,
            budget=template.sources.budget,
            enabled=self.resources,
        )
        self._evaluator = Evaluator(self._names, context)
        self._validator = Evaluator(self._names, HeatValidationContext(context))

        for expression, _ in template.conditions.values():
            found = CallInspector(self._validator, checked=True).walk(expression.calls)
            self.problems += found.problems
        for name, fields in template.definitions.items():
            if fields:
                self._add_resource(name, fields)
        for resource in self.resources.values():
            self._inspect(resource, template.definitions[resource.name] or {})
        for name in self.outputs:
            self.problems += self._inspect_output(name).problems
        self.problems = list(dict.fromkeys(self.problems))

    def _evaluate_condition(self, condition: Expression | None, section: str, name: str) -> Value:
        if condition is None:
            return True
        try:
            return reveal(
                self._validator.evaluate_condition(self._validator.evaluate(condition.tree))
            )
        except FunctionError as error:
            place = self.template.locate(section, name, "condition")
            raise InvalidInput(place.problem(error.text())) from None
        except InvalidInput as error:
            # An error in a named condition is reported once, with the first entry that needs it.
            known = {*self.problems}
            for problem in (p for p in error.problems if p not in known):
                needed = problem.location.problem(f"{problem.message} (needed by '{name}')")
                self._condition_problems.setdefault(problem, needed)
            raise InvalidInput(self._condition_problems.get(p, p) for p in error.problems) from None

    def _report(self, name: str, keys: Sequence[object], message: str) -> None:
        self.problems.append(self.template.locate("resources", name, *keys).problem(message))

    def _add_resource(self, name: str, fields: dict[str, Expression]) -> None:
        try:
            policy = self._deletion_policy(name, fields.get("deletion_policy"))
            holds = self._evaluate_condition(fields.get("condition"), "resources", name)
        except InvalidInput as error:
            self.problems += error.problems
            return
        if not holds:
            self._names.switched_off.add(name)
            for expression in fields.values():
                self.problems += CallInspector(self._validator).walk(expression.calls).problems
            return
        for value in (holds, policy):
            if isinstance(value, Unknown) and not self._admit_undecided:
                raise Undecided(value, self.template.locate("resources", name))
        if "/" in name or not name:
            self._report(name, (), "a resource's name cannot be empty or contain '/'")
            return
        if name in self.parameters or name in pseudo_parameters(self.template.dialect):
            self._report(name, (), f"'{name}' is the name of both a parameter and a resource")
        kind = fields["type"].tree
        placeholder = self.template.sources.is_placeholder(kind, name, self.template.file)
        self.resources[name] = ResourceDefinition(
            name, kind, self.template, self._evaluator, fields, placeholder, deletion_policy=policy
        )

    def _deletion_policy(self, name: str, expression: Expression | None) -> Value:
        written = self._validator.evaluate(expression.tree) if expression else None
        policy = reveal(written)
        if policy is None or isinstance(policy, Unknown):
            return policy or "Delete"
        lower = map(str.lower, _POLICIES) if self.template.dialect.is_at_least("2016-10-14") else ()
        if policy in (*_POLICIES, *lower):
            return policy.title()
        message = (
            f"the deletion policy must be Delete, Retain or Snapshot, not {format_value(written)}"
        )
        hint = did_you_mean(policy, _POLICIES) if policy == written else ""
        self._report(name, ["deletion_policy"], message + hint)
        return "Delete"

    def _inspect(self, resource: ResourceDefinition, fields: dict[str, Expression]) -> None:
        """Check a resource's function calls, and set its dependencies and its external id."""
        if "external_id" in fields:
            try:
                resource.external_id = self._validator.evaluate(fields["external_id"].tree) or None
            except InvalidInput as error:
                self.problems += error.problems
        managed = resource.external_id is None
        checked = managed and not resource._placeholder
        requires = self._depends_on(resource, fields.get("depends_on"))
        for key, expression in fields.items():
            if not expression.calls:
                continue
            orders = key in ("properties", "metadata")
            found = CallInspector(self._validator, checked, resolved=orders).walk(expression.calls)
            self.problems += found.problems
            requires |= found.resources
            if key == "properties" and found.places:
                resource.referring = frozenset(str(keys[3]) for keys in found.places if keys[3:])
            reads_attributes = key == "properties" and found.computes and found.attribute_calls
            if checked and reads_attributes and not (found.problems or self._previewed):
                self.value_problems += null_attribute_problems(
                    self._names, self._context, expression.tree
                )
        if managed:
            resource.requires = tuple(other for other in requires if other in self.resources)

    def _depends_on(
        self, resource: ResourceDefinition, written: Expression | None
    ) -> dict[str, None]:
        if written is None:
            return {}
        names = [written.tree] if isinstance(written.tree, str) else written.tree
        if names and resource.external_id is not None:
            message = "a resource with 'external_id' cannot have 'depends_on'"
            self._report(resource.name, ["depends_on"], message)
        for index, name in enumerate(names):
            if name not in self.template.definitions:
                keys = ["depends_on", index] if names is written.tree else ["depends_on"]
                self._report(resource.name, keys, self._names.missing_resource_message(name))
        return dict.fromkeys(names)

    def _inspect_output(self, name: str) -> CallInspector:
        output = self.template.outputs[name]
        found = CallInspector(self._validator, checked=True, resolved=True)
        try:
            if self._evaluate_condition(output.condition, "outputs", name) is True:
                found.walk(output.value.calls)
        except InvalidInput as error:
            found.problems += error.problems
        return found

    def output(self, name: str) -> Value:
        """Return an output's value, or None if its condition is false. Raises InvalidInput."""
        output = self.template.outputs[name]
        holds = self._evaluate_condition(output.condition, "outputs", name)
        if isinstance(holds, Unknown):
            return Unknown(holds.origin)
        value = self._evaluator.evaluate(output.value.tree) if holds else None
        try:
            self._names.budget.spend(check_size(value))
        except FunctionLimitError as error:
            problem = self.template.locate("outputs", name).problem(error.text())
            raise self._names.budget.exhaust(problem) from None
        return value

    def check_output(self, name: str) -> list[Problem]:
        """Return a problem for each attribute that an output reads and that does not exist.

        The output's other errors for which Heat refuses the stack are already in `problems`.
        """
        return self._evaluator.attribute_problems(self._inspect_output(name).attribute_calls)

    def computed_file_names(self) -> Iterator[tuple[str, Location]]:
        """Yield each file name that a `get_file` computes, with its place, unless unknown or
        secret.
        """
        found = CallInspector(self._validator)
        for resource in self.resources.values():
            for expression in resource._fields.values():
                found.walk(expression.calls)
        calls = found.file_calls
        for output in self.outputs:
            calls += self._inspect_output(output).file_calls
        for call in calls:
            with suppress(InvalidInput):
                if call.inner and isinstance(name := self._evaluator.evaluate(call.args), str):
                    yield name, call.location
