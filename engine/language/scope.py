"""Evaluates a template's expressions for one set of parameter values."""

from collections.abc import Container, Mapping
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
    has_secret,
    reveal,
    shown,
    withheld_result,
)
from .addresses import file_key
from .arguments import Excess, Fault, Waiting, check_size, follow, need, need_all
from .budget import Budget
from .calls import Call, Expression
from .context import Context, NoParent, NoSuchAttribute
from .dialects import FACADE_FIELDS, Dialect

# What an `if` without a second value gives. The list or map around it leaves it out.
_ABSENT = object()
_HOT_PSEUDO = ("OS::stack_name", "OS::stack_id", "OS::project_id")
_CFN_PSEUDO = ("AWS::StackName", "AWS::StackId", "AWS::Region")
# Suggestions compare a name with every other, which is slow for many faults in a huge template.
_SUGGESTIONS = 50


def pseudo_parameters(dialect: Dialect) -> tuple[str, ...]:
    return _HOT_PSEUDO if dialect.hot else _CFN_PSEUDO


@dataclass(slots=True)
class Names:
    """What the names in a template stand for."""

    dialect: Dialect
    files: Mapping[str, str]
    mappings: Value
    conditions: Mapping[str, tuple[Expression, Location]]
    parameters: dict[str, Value]
    declared: Mapping[str, object]
    budget: Budget
    enabled: Container[str] = ()
    switched_off: set[str] = field(default_factory=set)
    decided: dict[str, Value] = field(default_factory=dict)
    suggested: dict[str, str] = field(default_factory=dict)

    def no_resource(self, name: str) -> str:
        if name in self.switched_off:
            return f"the resource '{name}' does not exist, because its condition is false"
        if name not in self.suggested and len(self.suggested) < _SUGGESTIONS:
            self.suggested[name] = did_you_mean(name, self.declared)
        return f"unknown resource '{name}'{self.suggested.get(name, '')}"


class Scope:
    """Each method that takes a call is the `kind` of some function."""

    def __init__(self, names: Names, context: Context) -> None:
        self.names = names
        self._context = context
        self._deciding: list[str] = []

    def evaluate(self, tree: Value) -> Value:
        """Raises InvalidInput."""
        try:
            return self._present(tree)
        except RecursionError:
            call = _first_call(tree)
            if call is None:
                raise
            raise InvalidInput(call.problem("values are nested too deeply to evaluate")) from None

    def members(self, tree: dict[str, Value]) -> tuple[dict[str, Value], list[InvalidInput]]:
        """The members that can be evaluated, and the failures of the others."""
        values, failures = {}, []
        for key, item in tree.items():
            try:
                values.update(self.evaluate({key: item}))
            except InvalidInput as error:
                failures.append(error)
        return values, failures

    def _present(self, tree: Value) -> Value:
        value = self._value(tree)
        return None if value is _ABSENT else value

    def _value(self, tree: Value) -> Value:
        kind = type(tree)
        if kind is Call:
            return self._call(tree)
        if kind is str:
            return tree
        if kind is dict:
            return {k: v for k, item in tree.items() if (v := self._value(item)) is not _ABSENT}
        if kind is list:
            return [v for item in tree if (v := self._value(item)) is not _ABSENT]
        return tree

    def _call(self, call: Call) -> Value:
        if call.malformed:
            raise InvalidInput(call.problem(call.malformed))
        budget = self.names.budget
        if budget.refusal:
            raise InvalidInput(budget.refusal)
        try:
            return getattr(self, call.function.kind)(call)
        except Waiting as waiting:
            # A function of a withheld value is not that value.
            withheld = isinstance(waiting.unknown, Withheld)
            return Unknown() if withheld else waiting.unknown
        except OutOfTime as error:
            raise error.at(call.location) from None
        except Excess as excess:
            raise budget.end(call.problem(excess.text())) from None
        except Fault as fault:
            raise InvalidInput(call.problem(fault.text())) from None
        except NoSuchAttribute as error:
            raise InvalidInput(call.problem(str(error))) from None

    def _arguments(self, call: Call) -> Value:
        if not call.function.positional:
            return self._present(call.args)
        if isinstance(call.args, dict):
            return {key: self._present(item) for key, item in call.args.items()}
        return [self._present(item) for item in call.args]

    def computed(self, call: Call) -> Value:
        function = call.function
        assert function.run
        args = self._arguments(call)
        size = check_size(args)
        self.names.budget.spend(size)
        secret = size.has_secret
        if secret and function.rearranges and isinstance(args, list):
            secret = any(isinstance(part, Secret) for part in args)
        try:
            result = function.run(reveal(args) if secret else args)
        except Waiting:
            if withheld := withheld_result(call.name, args):
                return withheld
            raise
        except Fault as fault:
            raise type(fault)(fault.text(secret)) from None
        except (ValueError, TypeError, OverflowError) as error:
            raise Fault(f"cannot work on these arguments ({type(error).__name__})") from None
        if _may_be_large(result):
            self.names.budget.spend(check_size(result))
        # Around an unknown, a map's keys could not be masked.
        if isinstance(result, Unknown) or (secret and derived_unknown(result)):
            return withheld_result(call.name, args) or _plain(result)
        return conceal(result) if secret else result

    def _name(self, value: Value, what: str) -> str:
        if type(value) is str:
            return value
        name = need(reveal(value))
        if not isinstance(name, str):
            raise Fault(f"the name of {what} must be a string, not {{}}", value)
        return name

    def parameter(self, call: Call) -> Value:
        args = need(self._present(call.args))
        if isinstance(args, Secret) and isinstance(args.value, list):
            args = [conceal(item) for item in args.value]
        name, *path = args if isinstance(args, list) and args else [args]
        return follow(self._parameter(name, "parameter"), path, missing="", digits=True)

    def parameter_ref(self, call: Call) -> Value:
        return self._parameter(self._present(call.args), "parameter")

    def _parameter(self, written: Value, what: str) -> Value:
        name = self._name(written, "a parameter")
        names, pseudo = self.names, pseudo_parameters(self.names.dialect)
        if name in names.parameters:
            value = names.parameters[name]
        elif name in pseudo:
            value = self._pseudo(name)
        elif isinstance(written, Secret):
            raise Fault(f"unknown {what} {shown(written)}")
        else:
            choices = [*names.parameters, *pseudo, *(() if what == "parameter" else names.declared)]
            raise Fault(f"unknown {what} '{name}'{did_you_mean(name, choices)}")
        return _as_secret_as(written, value)

    def _pseudo(self, name: str) -> Value:
        context = self._context
        if name == "AWS::StackId":
            project, stack = need_all([context.project_id, context.stack_id])
            return f"arn:openstack:heat::{project}:stacks/{context.stack_name}/{stack}"
        attribute = {"AWS::StackName": "stack_name", "AWS::Region": "region"}.get(name)
        return getattr(context, attribute or name.removeprefix("OS::"))

    def refers_to_resource(self, call: Call) -> bool:
        if call.function.kind != "ref":
            return call.function.kind in ("reference", "attribute")
        # An output is read after conditions have been applied, and a resource before.
        off = call.keys[0] in ("outputs", "Outputs") and call.args in self.names.switched_off
        return call.args in self.names.declared and not off

    def resource_named(self, call: Call) -> tuple[str, Value]:
        """The resource that a call refers to, and its name with any secret mark."""
        name = written = call.args[0] if call.function.kind == "attribute" else call.args
        if type(written) is not str:
            written = self._present(written)
            name = self._name(written, "a resource")
        if name not in self.names.declared or name in self.names.switched_off:
            secret = isinstance(written, Secret)
            raise Fault(
                f"unknown resource {shown(written)}" if secret else self.names.no_resource(name)
            )
        return name, written

    def _usable_resource(self, call: Call) -> tuple[str, Value]:
        name, written = self.resource_named(call)
        if name not in self.names.enabled:
            # Its definition is faulty, which is reported once, where it stands.
            raise Waiting(Unknown())
        return name, written

    def ref(self, call: Call) -> Value:
        if self.refers_to_resource(call):
            return self.reference(call)
        return self._parameter(call.args, "parameter or resource")

    def reference(self, call: Call) -> Value:
        name, written = self._usable_resource(call)
        return _as_secret_as(written, self._context.reference(name))

    def attribute(self, call: Call) -> Value:
        name, written = self._usable_resource(call)
        attribute = self._present(call.args[1]) if len(call.args) > 1 else None
        if len(call.args) == 1 or call.args[1] is None:
            value = self._context.attributes(name)
        else:
            path = self._value(call.args[2:]) if len(call.args) > 2 else []
            try:
                value = self._context.attribute(name, self._name(attribute, "an attribute"), path)
            except NoSuchAttribute:
                if isinstance(attribute, Secret):
                    raise Fault("unknown attribute {}", attribute) from None
                raise
        if _may_be_large(value):
            check_size(value)
        return _as_secret_as(written, _as_secret_as(attribute, value))

    def attribute_problems(self, call: Call) -> list[Problem]:
        """What is wrong with the attribute that a call names, whatever its path holds."""
        # For a group, the first step of the path may name an attribute of its members.
        named = 3 if len(call.args) > 2 and isinstance(call.args[2], str) else 2
        try:
            self._call(replace(call, args=call.args[:named]))
        except InvalidInput as error:
            return error.problems
        return []

    def file(self, call: Call) -> Value:
        written = self._present(call.args)
        content = self.names.files.get(file_key(self._name(written, "a file"), call.file))
        if content is None:
            raise Fault("the file {} is not among those that were read with the template", written)
        return _as_secret_as(written, content)

    def facade(self, call: Call) -> Value:
        (name,) = (f for f in FACADE_FIELDS if f[0] == call.args[0].lower())
        try:
            return self._context.facade(name)
        except NoParent:
            raise Fault("only a nested template has a parent resource") from None

    def zones(self, call: Call) -> Value:
        return self._context.availability_zones()

    def mapping(self, call: Call) -> Value:
        keys = [self._present(item) for item in call.args]
        value = self.names.mappings
        for written in keys:
            key = need(reveal(written))
            try:
                value = value[key]
            except (LookupError, TypeError):
                near = isinstance(value, dict) and not has_secret(keys)
                hint = did_you_mean(key, value) if near else ""
                raise Fault(f"the mappings have no key {shown(written)}{hint}") from None
        return conceal(value) if has_secret(keys) else reveal(value)

    def choice(self, call: Call) -> Value:
        holds = need(self.holds(self._present(call.args[0])))
        if reveal(holds):
            value = self._value(call.args[1])
        else:
            value = self._value(call.args[2]) if len(call.args) > 2 else _ABSENT
        return value if value is _ABSENT else _as_secret_as(holds, value)

    def negation(self, call: Call) -> Value:
        args = self._arguments(call)
        holds = need(self.holds(args[0] if call.function.positional else args))
        return _as_secret_as(holds, not reveal(holds))

    def all_of(self, call: Call) -> Value:
        return self._settled_by(False, call)

    def any_of(self, call: Call) -> Value:
        return self._settled_by(True, call)

    def _settled_by(self, decisive: bool, call: Call) -> Value:
        seen = []
        for operand in self._value(call.args):
            seen.append(self.holds(operand))
            if reveal(seen[-1]) is decisive:
                return conceal(decisive) if has_secret(seen) else decisive
        return conceal(not decisive) if has_secret(need_all(seen)) else not decisive

    def holds(self, condition: Value) -> Value:
        """True or false, perhaps secret or unknown, for a boolean or a condition's name."""
        name = reveal(condition)
        if isinstance(name, bool | Unknown):
            return condition
        if name is None:
            return True
        conditions = self.names.conditions
        if not isinstance(name, str) or name not in conditions:
            hint = "" if has_secret(condition) else did_you_mean(name, conditions)
            raise Fault(f"unknown condition {shown(condition)}{hint}")
        if name not in self.names.decided:
            self.names.decided[name] = self._decide(name)
        return _as_secret_as(condition, self.names.decided[name])

    def _decide(self, name: str) -> Value:
        expression, location = self.names.conditions[name]
        if name in self._deciding:
            loop = " -> ".join([*self._deciding[self._deciding.index(name) :], name])
            raise InvalidInput(location.problem(f"conditions depend on each other: {loop}"))
        if len(self._deciding) >= limits.CONDITION_DEPTH:
            raise Fault(f"conditions are nested deeper than the limit of {limits.CONDITION_DEPTH}")
        self._deciding.append(name)
        try:
            result = self.evaluate(expression.tree)
        finally:
            self._deciding.pop()
        if not isinstance(reveal(result), bool | Unknown):
            raise InvalidInput(location.problem(not_a_condition(name, result)))
        return result


def not_a_condition(name: str, value: Value) -> str:
    wanted = "true, false or a condition function of this template version"
    return f"the condition '{name}' must be {wanted}, not {shown(value)}"


def _may_be_large(value: Value) -> bool:
    if type(value) is str:
        return len(value) > limits.SMALL_CHARACTERS
    return value is not None and type(value) is not Unknown


def _plain(result: Value) -> Value:
    whole = isinstance(result, Unknown) and not isinstance(result, Withheld)
    return result if whole else derived_unknown(result)


def _as_secret_as(source: Value, value: Value) -> Value:
    return conceal(value) if isinstance(source, Secret) else value


def _first_call(tree: Value) -> Call | None:
    pending = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, Call):
            return item
        if isinstance(item, list | dict):
            pending += item.values() if isinstance(item, dict) else item
    return None
