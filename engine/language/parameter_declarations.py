"""Reads a template's parameter declarations and their groups."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from ..model.constraints import (
    AllowedValues,
    Constraint,
    Custom,
    Length,
    Modulo,
    Pattern,
    Range,
    compile_pattern,
)
from ..model.errors import did_you_mean
from ..model.properties import plain_copy, to_number
from ..model.time_limit import OutOfTime
from ..model.values import Value, conceal, format_value
from .dialects import Dialect, camel_case
from .document import Document, Keys, text_or_empty
from .parameters import LIST, PROPERTY_TYPES, Parameter, ParameterGroup, parse_value

_HOT_KEYS = (
    "type",
    "description",
    "default",
    "schema",
    "constraints",
    "hidden",
    "label",
    "immutable",
)
_CFN_KEYS = (
    *("Type", "Description", "Default", "NoEcho", "Label", "ConstraintDescription"),
    *("AllowedValues", "AllowedPattern", "MinLength", "MaxLength", "MinValue", "MaxValue"),
)
# In the order of precedence, for an entry that has several.
_APPLIES_TO = {
    "modulo": ("number",),
    "range": ("number",),
    "length": ("string", LIST, "json"),
    "allowed_values": ("string", "number", "boolean", LIST),
    "allowed_pattern": ("string",),
    "custom_constraint": ("string", "number", "boolean", LIST),
}


def read_parameters(document: Document, dialect: Dialect) -> dict[str, Parameter]:
    """Return a template's parameters by name. Invalid ones are reported to the document."""
    section = dialect.keyword("parameters")
    found = (
        _read_parameter(document, dialect, (section, name), entry)
        for name, entry in document.section(section).items()
    )
    return {parameter.name: parameter for parameter in found if parameter}


def _read_parameter(
    document: Document, dialect: Dialect, keys: Keys, entry: Value
) -> Parameter | None:
    if not isinstance(entry, dict):
        document.report(keys, f"a parameter is a map with at least '{dialect.keyword('type')}'")
        return None
    tags = ("tags",) if dialect.is_at_least("2018-03-02") else ()
    document.check_keys(keys, entry, (*_HOT_KEYS, *tags) if dialect.hot else _CFN_KEYS)
    if not isinstance(entry.get("tags", []), list):
        document.report((*keys, "tags"), "expected a list")
    types = {kind if dialect.hot else camel_case(kind): kind for kind in PROPERTY_TYPES}
    written = entry.get(dialect.keyword("type"))
    if not isinstance(written, str) or written not in types:
        found = "no type" if written is None else f"unknown parameter type {format_value(written)}"
        message = f"{found} (known: {', '.join(types)}){did_you_mean(written or '', types)}"
        document.report((*keys, dialect.keyword("type")), message)
        return None

    constraints = []
    if dialect.hot:
        rules = _hot_constraints(document, dialect, keys, entry)
    else:
        rules = _cfn_constraints(keys, entry)
    for place, name, rule, description in rules:
        try:
            constraint = _build_constraint(name, rule, types[written])
            constraints.append(replace(constraint, description=description))
        except ValueError as error:
            document.report(place, str(error))
        except OutOfTime as error:
            raise error.with_location(document.locate(place)) from None
    default = plain_copy(entry.get(dialect.keyword("default")))
    hidden = bool(entry.get("hidden")) or str(entry.get("NoEcho")).lower() == "true"
    return Parameter(
        name=str(keys[-1]),
        type=types[written],
        default=conceal(default) if hidden else default,
        has_default=default is not None,
        label=text_or_empty(entry.get(dialect.keyword("label"))) or str(keys[-1]),
        description=text_or_empty(entry.get(dialect.keyword("description"))),
        hidden=hidden,
        immutable=bool(entry.get("immutable")),
        constraints=tuple(constraints),
        location=document.locate(keys),
    )


def _hot_constraints(
    document: Document, dialect: Dialect, keys: Keys, entry: dict[str, Value]
) -> Iterator[tuple[Keys, str, Value, str]]:
    """Yield the keys, name, rule and description of each constraint of a HOT parameter."""
    rules = entry.get("constraints")
    if not isinstance(rules, list | None):
        document.report((*keys, "constraints"), "expected a list of constraints")
        return
    for index, rule in enumerate(rules or ()):
        place = (*keys, "constraints", index)
        if not isinstance(rule, dict):
            document.report(place, "a constraint is a map, such as {range: {min: 1}}")
        elif document.check_keys(place, rule, (*_APPLIES_TO, "description")):
            names = [name for name in _APPLIES_TO if name in rule]
            if not names:
                document.report(place, "expected one of " + ", ".join(_APPLIES_TO))
            elif names[0] == "modulo" and not dialect.is_at_least("2017-02-24"):
                document.report(place, "'modulo' needs heat_template_version 2017-02-24 or later")
            else:
                description = text_or_empty(rule.get("description"))
                yield (*place, names[0]), names[0], rule[names[0]], description


def _cfn_constraints(keys: Keys, entry: dict[str, Value]) -> Iterator[tuple[Keys, str, Value, str]]:
    """Yield the keys, HOT name, rule and description of each constraint of a CFN parameter."""
    description = text_or_empty(entry.get("ConstraintDescription"))
    for name, low, high in (
        ("range", "MinValue", "MaxValue"),
        ("length", "MinLength", "MaxLength"),
    ):
        if low in entry or high in entry:
            bounds = {"min": entry.get(low), "max": entry.get(high)}
            yield (*keys, low if low in entry else high), name, bounds, description
    for name in ("allowed_values", "allowed_pattern"):
        if camel_case(name) in entry:
            yield (*keys, camel_case(name)), name, entry[camel_case(name)], description


def _build_constraint(name: str, rule: Value, kind: str) -> Constraint:
    if kind not in _APPLIES_TO[name]:
        raise ValueError(f"the constraint '{name}' does not apply to a {kind} parameter")
    if name == "modulo":
        return _build_modulo(*_read_numbers(rule, "step", "offset"))
    if name in ("range", "length"):
        low, high = _read_numbers(rule, "min", "max")
        if low is None and high is None:
            raise ValueError("expected a minimum, a maximum or both")
        if name == "length" and (isinstance(low, float) or isinstance(high, float)):
            raise ValueError("a length is a whole number")
        return Range(low, high) if name == "range" else Length(low, high)
    if name == "allowed_values":
        if not isinstance(rule, list):
            raise ValueError("expected a list of values")
        try:
            return AllowedValues(tuple(v if kind == LIST else parse_value(kind, v) for v in rule))
        except ValueError as expected:
            raise ValueError(f"each allowed value must be {expected}") from None
    if not isinstance(rule, str):
        raise ValueError(f"expected a string, not {format_value(rule)}")
    if name == "custom_constraint":
        return Custom(rule)
    compile_pattern(rule)
    return Pattern(rule)


def _read_numbers(rule: Value, *names: str) -> list[Value]:
    usage = f"expected a map with the numbers '{names[0]}' and '{names[1]}'"
    if not isinstance(rule, dict):
        raise ValueError(usage)
    for key in rule:
        if key not in names:
            raise ValueError(f"unknown key '{key}'; {usage}")
    try:
        return [None if rule.get(name) is None else to_number(rule[name]) for name in names]
    except (ValueError, TypeError):
        raise ValueError(usage) from None


def _build_modulo(step: Value, offset: Value) -> Modulo:
    if step is None or offset is None or step % 1 or offset % 1:
        raise ValueError("'step' and 'offset' must both be given, as whole numbers")
    if abs(offset) >= abs(step) or step * offset < 0:
        raise ValueError("'offset' must be nearer to zero than 'step', and have the same sign")
    return Modulo(int(step), int(offset))


def read_groups(document: Document, names: Collection[str]) -> list[ParameterGroup]:
    """Return the template's `parameter_groups`. `names` are the parameters that they may list."""
    entries = document.data.get("parameter_groups") or []
    if not isinstance(entries, list):
        document.report(("parameter_groups",), "expected a list of groups")
        return []
    groups: list[ParameterGroup] = []
    seen = set()
    for index, entry in enumerate(entries):
        keys = ("parameter_groups", index)
        if not isinstance(entry, dict) or not isinstance(entry.get("parameters"), list):
            document.report(keys, "a group is a map with a list called 'parameters'")
            continue
        members = []
        for place, name in enumerate(entry["parameters"]):
            if not isinstance(name, str) or name not in names:
                message = f"unknown parameter {format_value(name)}{did_you_mean(name, names)}"
                document.report((*keys, "parameters", place), message)
            elif name in seen:
                message = f"the parameter '{name}' is in more than one group"
                document.report((*keys, "parameters", place), message)
            else:
                seen.add(name)
                members.append(name)
        label, description = (text_or_empty(entry.get(key)) for key in ("label", "description"))
        groups.append(ParameterGroup(label, description, members))
    return groups
