"""Evaluates a template's expressions for one set of parameter values."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace

from ..model import limits
from ..model.errors import InvalidInput, Location, Problem, did_you_mean
from ..model.time_limit import OutOfTime
from ..model.values import (
    Secret,
    Unknown,
    Value,
    Withheld,
    conceal,
    derived_unknown,
    format_value,
    has_secret,
    leaves,
    reveal,
    withheld_result,
)
from .budget import SizeBudget
from .calls import Expression, FunctionCall
from .context import NoParent, NoSuchAttribute, StackContext
from .dialects import FACADE_FIELDS, Dialect
from .file_keys import file_key
from .function_arguments import (
    FunctionError,
    FunctionLimitError,
    UnknownArgument,
    check_size,
    follow_path,
    require_fully_known,
    require_known,
)

# The result of a two-argument `if` that is false. The list or map around it leaves it out.
_ABSENT = object()
_HOT_PSEUDO = ("OS::stack_name", "OS::stack_id", "OS::project_id")
_CFN_PSEUDO = ("AWS::StackName", "AWS::StackId", "AWS::Region")
# A suggestion compares a name with every other, which is slow for many errors in a huge template.
_SUGGESTIONS = 50


def pseudo_parameters(dialect: Dialect) -> tuple[str, ...]:
    return _HOT_PSEUDO if dialect.hot else _CFN_PSEUDO


@dataclass(slots=True)
class TemplateNames:
    """The parameters, resources, conditions and files that a template's functions can name."""

    dialect: Dialect
    files: Mapping[str, str]
    mappings: Value
    conditions: Mapping[str, tuple[Expression, Location]]
    parameters: dict[str, Value]
    declared: Mapping[str, object]
    budget: SizeBudget
    enabled: Container[str] = ()
    switched_off: set[str] = field(default_factory=set)
    decided: dict[str, Value] = field(default_factory=dict)
    suggested: dict[str, str] = field(default_factory=dict)

    def missing_resource_message(self, name: str) -> str:
        if name in self.switched_off:
            return f"the resource '{name}' does not exist, because its condition is false"
        if name not in self.suggested and len(self.suggested) < _SUGGESTIONS:
            self.suggested[name] = did_you_mean(name, self.declared)
        return f"unknown resource '{name}'{self.suggested.get(name, '')}"


class Evaluator:
    """Evaluates expressions, asking a `StackContext` about resources.

    A function's `kind` names the method of this class that evaluates its calls.
    """

    def __init__(self, names: TemplateNames, context: StackContext) -> None:
        self.names = names
        self._context = context
        self._deciding: list[str] = []

    def evaluate(self, tree: Value) -> Value:
        """Return the value of an expression's tree. Raises InvalidInput."""
        try:
            return self._evaluate_or_null(tree)
        except RecursionError:
            call = next((leaf for leaf in leaves(tree) if isinstance(leaf, FunctionCall)), None)
            if call is None:
                raise
            raise InvalidInput(call.problem("values are nested too deeply to evaluate")) from None

    def evaluate_members(
        self, tree: dict[str, Value]
    ) -> tuple[dict[str, Value], list[InvalidInput]]:
        """Evaluate each entry of a map by itself. Return those that succeed, and the errors."""
        values: dict[str, Value] = {}
        failures = []
        for key, item in tree.items():
            try:
                values.update({key: item} if type(item) is str else self.evaluate({key: item}))
            except InvalidInput as error:
                failures.append(error)
        return values, failures

    def _evaluate_or_null(self, tree: Value) -> Value:
        if type(tree) is str:
            return tree
        value = self._evaluate_tree(tree)
        return None if value is _ABSENT else value

    def _evaluate_tree(self, tree: Value) -> Value:
        kind = type(tree)
        if kind is FunctionCall:
            return self._evaluate_call(tree)
        if kind is str:
            return tree
        if kind is dict:
            return {
                k: v for k, item in tree.items() if (v := self._evaluate_tree(item)) is not _ABSENT
            }
        if kind is list:
            return [v for item in tree if (v := self._evaluate_tree(item)) is not _ABSENT]
        return tree

    def _evaluate_call(self, call: FunctionCall) -> Value:
        if call.malformed:
            raise InvalidInput(call.problem(call.malformed))
        budget = self.names.budget
        if budget.refusal:
            raise InvalidInput(budget.refusal)
        try:
            return getattr(self, call.function.kind)(call)
        except UnknownArgument as error:
            # A result computed from a withheld value must not compare equal to that value.
            withheld = isinstance(error.unknown, Withheld)
            return Unknown() if withheld else error.unknown
        except OutOfTime as error:
            raise error.with_location(call.location) from None
        except FunctionLimitError as error:
            raise budget.exhaust(call.problem(error.text())) from None
        except FunctionError as error:
            raise InvalidInput(call.problem(error.text())) from None
        except NoSuchAttribute as error:
            raise InvalidInput(call.problem(str(error))) from None

    def _evaluate_arguments(self, call: FunctionCall) -> Value:
        if not call.function.positional:
            return self._evaluate_or_null(call.args)
        if isinstance(call.args, dict):
            return {key: self._evaluate_or_null(item) for key, item in call.args.items()}
        return [item if type(item) is str else self._evaluate_or_null(item) for item in call.args]

    def computed(self, call: FunctionCall) -> Value:
        """Evaluate a function that depends only on its arguments.

        A secret makes the result secret.
        """
        function = call.function
        assert function.run
        args = self._evaluate_arguments(call)
        size = check_size(args)
        self.names.budget.spend(size)
        secret = size.has_secret
        if secret and function.rearranges and isinstance(args, list):
            secret = any(isinstance(part, Secret) for part in args)
        try:
            result = function.run(reveal(args) if secret else args)
        except UnknownArgument:
            if withheld := withheld_result(call.name, args):
                return withheld
            raise
        except FunctionError as error:
            raise type(error)(error.text(secret)) from None
        except (ValueError, TypeError, OverflowError) as error:
            raise FunctionError(
                f"cannot work on these arguments ({type(error).__name__})"
            ) from None
        if _may_be_large(result):
            self.names.budget.spend(check_size(result))
        # If part of a secret result is unknown, all of it is, since its keys could not be masked.
        if isinstance(result, Unknown) or (secret and derived_unknown(result)):
            return withheld_result(call.name, args) or _unknown_result(result)
        return conceal(result) if secret else result

    def _require_name(self, value: Value, what: str) -> str:
        if type(value) is str:
            return value
        name = require_known(reveal(value))
        if not isinstance(name, str):
            raise FunctionError(f"the name of {what} must be a string, not {{}}", value)
        return name

    def parameter(self, call: FunctionCall) -> Value:
        """Evaluate `get_param`."""
        args = require_known(self._evaluate_or_null(call.args))
        if isinstance(args, Secret) and isinstance(args.value, list):
            args = [conceal(item) for item in args.value]
        name, *path = args if isinstance(args, list) and args else [args]
        return follow_path(self._parameter_value(name, "parameter"), path, missing="", digits=True)

    def parameter_ref(self, call: FunctionCall) -> Value:
        """Evaluate `Ref` in a condition, where it can name only a parameter."""
        return self._parameter_value(self._evaluate_or_null(call.args), "parameter")

    def _parameter_value(self, written: Value, what: str) -> Value:
        name = self._require_name(written, "a parameter")
        names, pseudo = self.names, pseudo_parameters(self.names.dialect)
        if name in names.parameters:
            value = names.parameters[name]
        elif name in pseudo:
            value = self._pseudo_parameter_value(name)
        elif isinstance(written, Secret):
            raise FunctionError(f"unknown {what} {format_value(written)}")
        else:
            choices = [*names.parameters, *pseudo, *(() if what == "parameter" else names.declared)]
            raise FunctionError(f"unknown {what} '{name}'{did_you_mean(name, choices)}")
        return _inherit_secrecy(written, value)

    def _pseudo_parameter_value(self, name: str) -> Value:
        context = self._context
        if name == "AWS::StackId":
            project, stack = require_fully_known([context.project_id, context.stack_id])
            return f"arn:openstack:heat::{project}:stacks/{context.stack_name}/{stack}"
        attribute = {"AWS::StackName": "stack_name", "AWS::Region": "region"}.get(name)
        return getattr(context, attribute or name.removeprefix("OS::"))

    def refers_to_resource(self, call: FunctionCall) -> bool:
        """Return whether a call names a resource. `Ref` may name a parameter instead."""
        if call.function.kind != "ref":
            return call.function.kind in ("reference", "attribute")
        # Heat resolves a `Ref` in an output after it has dropped the resources whose condition is
        # false, and a `Ref` in a resource before that.
        off = call.keys[0] in ("outputs", "Outputs") and call.args in self.names.switched_off
        return call.args in self.names.declared and not off

    def referenced_resource(self, call: FunctionCall) -> tuple[str, Value]:
        """Return the name of the resource that a call refers to, in two forms.

        The first is a plain string. The second is still a Secret if the name is secret. Raises
        FunctionError if there is no such resource.
        """
        name = written = call.args[0] if call.function.kind == "attribute" else call.args
        if type(written) is not str:
            written = self._evaluate_or_null(written)
            name = self._require_name(written, "a resource")
        if name not in self.names.declared or name in self.names.switched_off:
            if isinstance(written, Secret):
                raise FunctionError(f"unknown resource {format_value(written)}")
            raise FunctionError(self.names.missing_resource_message(name))
        return name, written

    def _usable_resource(self, call: FunctionCall) -> tuple[str, Value]:
        name, written = self.referenced_resource(call)
        if name not in self.names.enabled:
            # Its definition is invalid, which is reported once, at the definition.
            raise UnknownArgument(Unknown())
        return name, written

    def ref(self, call: FunctionCall) -> Value:
        """Evaluate `Ref`, which names a resource or a parameter."""
        if self.refers_to_resource(call):
            return self.reference(call)
        return self._parameter_value(call.args, "parameter or resource")

    def reference(self, call: FunctionCall) -> Value:
        """Evaluate `get_resource`."""
        name, written = self._usable_resource(call)
        return _inherit_secrecy(written, self._context.reference(name))

    def attribute(self, call: FunctionCall) -> Value:
        """Evaluate `get_attr` or `Fn::GetAtt`."""
        name, written = self._usable_resource(call)
        attribute = self._evaluate_or_null(call.args[1]) if len(call.args) > 1 else None
        if len(call.args) == 1 or call.args[1] is None:
            value = self._context.attributes(name)
        else:
            path = self._evaluate_tree(call.args[2:]) if len(call.args) > 2 else []
            try:
                value = self._context.attribute(
                    name, self._require_name(attribute, "an attribute"), path
                )
            except NoSuchAttribute:
                if isinstance(attribute, Secret):
                    raise FunctionError("unknown attribute {}", attribute) from None
                raise
        if _may_be_large(value):
            check_size(value)
        is_secret = isinstance(written, Secret) or isinstance(attribute, Secret)
        return conceal(value) if is_secret else value

    def attribute_problems(self, calls: Iterable[FunctionCall]) -> list[Problem]:
        """Return the errors in the attribute names of these `get_attr` calls.

        The path that follows an attribute's name is not checked.
        """
        problems = []
        for call in calls:
            # For a group, the first step of the path may name an attribute of its members.
            named = 3 if len(call.args) > 2 and isinstance(call.args[2], str) else 2
            try:
                self._evaluate_call(replace(call, args=call.args[:named]))
            except InvalidInput as error:
                problems += error.problems
        return problems

    def file(self, call: FunctionCall) -> Value:
        """Evaluate `get_file`."""
        written = self._evaluate_or_null(call.args)
        content = self.names.files.get(file_key(self._require_name(written, "a file"), call.file))
        if content is None:
            raise FunctionError(
                "the file {} is not among those that were read with the template", written
            )
        return _inherit_secrecy(written, content)

    def facade(self, call: FunctionCall) -> Value:
        """Evaluate `resource_facade` or `Fn::ResourceFacade`."""
        (name,) = (f for f in FACADE_FIELDS if f[0] == call.args[0].lower())
        try:
            return self._context.facade(name)
        except NoParent:
            raise FunctionError("only a nested template has a parent resource") from None

    def zones(self, call: FunctionCall) -> Value:
        """Evaluate `Fn::GetAZs`."""
        return self._context.availability_zones()

    def mapping(self, call: FunctionCall) -> Value:
        """Evaluate `Fn::FindInMap`."""
        keys = [self._evaluate_or_null(item) for item in call.args]
        value = self.names.mappings
        for written in keys:
            key = require_known(reveal(written))
            try:
                value = value[key]
            except (LookupError, TypeError):
                near = isinstance(value, dict) and not has_secret(keys)
                hint = did_you_mean(key, value) if near else ""
                message = f"the mappings have no key {format_value(written)}{hint}"
                raise FunctionError(message) from None
        return conceal(value) if has_secret(keys) else reveal(value)

    def choice(self, call: FunctionCall) -> Value:
        """Evaluate `if` or `Fn::If`. Only the branch that is taken is evaluated."""
        holds = require_known(self.evaluate_condition(self._evaluate_or_null(call.args[0])))
        if reveal(holds):
            value = self._evaluate_tree(call.args[1])
        else:
            value = self._evaluate_tree(call.args[2]) if len(call.args) > 2 else _ABSENT
        return value if value is _ABSENT else _inherit_secrecy(holds, value)

    def negation(self, call: FunctionCall) -> Value:
        args = self._evaluate_arguments(call)
        operand = args[0] if call.function.positional else args
        holds = require_known(self.evaluate_condition(operand))
        return _inherit_secrecy(holds, not reveal(holds))

    def all_of(self, call: FunctionCall) -> Value:
        return self._short_circuit(False, call)

    def any_of(self, call: FunctionCall) -> Value:
        return self._short_circuit(True, call)

    def _short_circuit(self, decisive: bool, call: FunctionCall) -> Value:
        """Evaluate `and` or `or`, stopping at the first operand that equals `decisive`."""
        seen = []
        for operand in self._evaluate_tree(call.args):
            seen.append(self.evaluate_condition(operand))
            if reveal(seen[-1]) is decisive:
                return conceal(decisive) if has_secret(seen) else decisive
        return conceal(not decisive) if has_secret(require_fully_known(seen)) else not decisive

    def evaluate_condition(self, condition: Value) -> Value:
        """Return whether a condition holds, given as a boolean or by name.

        The result may be secret or unknown. A null condition holds.
        """
        name = reveal(condition)
        if isinstance(name, bool | Unknown):
            return condition
        if name is None:
            return True
        conditions = self.names.conditions
        if not isinstance(name, str) or name not in conditions:
            hint = "" if has_secret(condition) else did_you_mean(name, conditions)
            raise FunctionError(f"unknown condition {format_value(condition)}{hint}")
        if name not in self.names.decided:
            self.names.decided[name] = self._evaluate_named_condition(name)
        return _inherit_secrecy(condition, self.names.decided[name])

    def _evaluate_named_condition(self, name: str) -> Value:
        expression, location = self.names.conditions[name]
        if name in self._deciding:
            loop = " -> ".join([*self._deciding[self._deciding.index(name) :], name])
            raise InvalidInput(location.problem(f"conditions depend on each other: {loop}"))
        if len(self._deciding) >= limits.CONDITION_DEPTH:
            raise FunctionError(
                f"conditions are nested deeper than the limit of {limits.CONDITION_DEPTH}"
            )
        self._deciding.append(name)
        try:
            result = self.evaluate(expression.tree)
        finally:
            self._deciding.pop()
        if not isinstance(reveal(result), bool | Unknown):
            raise InvalidInput(location.problem(invalid_condition_message(name, result)))
        return result


def invalid_condition_message(name: str, value: Value) -> str:
    expected = "true, false or a condition function of this template version"
    return f"the condition '{name}' must be {expected}, not {format_value(value)}"


def _may_be_large(value: Value) -> bool:
    if type(value) is str:
        return len(value) > limits.SMALL_CHARACTERS
    return value is not None and type(value) is not Unknown


def _unknown_result(result: Value) -> Value:
    whole = isinstance(result, Unknown) and not isinstance(result, Withheld)
    return result if whole else derived_unknown(result)


def _inherit_secrecy(source: Value, value: Value) -> Value:
    """Return `value`, marked as secret if `source` is."""
    return conceal(value) if isinstance(source, Secret) else value
