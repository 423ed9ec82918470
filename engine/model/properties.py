"""Checks a resource's properties against its schema, and puts them in one standard form."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

from . import limits
from .constraints import NO_CHECKS, CustomChecks, violations
from .errors import Location, Problem, did_you_mean
from .schema import Property
from .time_limit import OutOfTime
from .values import MASK, Secret, Unknown, Value, conceal, format_value

_Keys = tuple[object, ...]
_Category = Literal["name", "shape", "detail"]
# Returns the place in a file of the value that these keys lead to.
Locate = Callable[[Sequence[object]], Location]
_EMPTY: dict[str, Value] = {
    "string": "",
    "integer": 0,
    "number": 0,
    "boolean": False,
    "list": [],
    "map": {},
    "any": None,
}
_TYPE_DESCRIPTIONS = {
    "string": "a string",
    "integer": "an integer",
    "number": "a number",
    "boolean": "true or false",
    "list": "a list",
    "map": "a map",
}


class PropertyFinding(NamedTuple):
    """An error in one property, with a category that tells when Heat would notice it.

    `name` is an unknown property. `shape` is a missing value, or one of the wrong type. `detail` is
    a broken constraint, or an unknown key within a value.
    """

    category: _Category
    property: str | None
    problem: Problem


def check_properties(
    schema: Mapping[str, Property], given: Value, locate: Locate
) -> tuple[dict[str, Value], list[Problem]]:
    """Check the `given` properties against a schema. Return their standard form and their errors.

    In the standard form, old names are replaced, values are converted and defaults are filled in.
    An explicit null takes the default. Without a default it is checked as its type's empty value,
    as in Heat, and is then left out unless the property is required.
    """
    values, findings = check_properties_in_detail(schema, given, locate)
    return values, [finding.problem for finding in findings]


def check_properties_in_detail(
    schema: Mapping[str, Property],
    given: Value,
    locate: Locate,
    custom: CustomChecks = NO_CHECKS,
    keep_nulls: bool = False,
) -> tuple[dict[str, Value], list[PropertyFinding]]:
    """Do what `check_properties` does, but return each error with its category.

    With `keep_nulls`, an explicit null stays in the result, as its type's empty value.
    """
    checker = _PropertyChecker(locate, custom, keep_nulls)
    if isinstance(given, Unknown):
        current = (name for name, spec in schema.items() if not _is_superseded(spec))
        return dict.fromkeys(current, Unknown(given.origin)), []
    if isinstance(given, Secret) and isinstance(given.value, dict):
        given = {key: conceal(item) for key, item in given.value.items()}
    if not isinstance(given, dict | None):
        problem = locate(()).problem(f"expected a map, not {format_value(given)}")
        return {}, [PropertyFinding("name", None, problem)]
    return checker.check_map(schema, given or {}, (), False), checker.findings


def plain_copy(value: Value) -> Value:
    """Return a deep copy that is made of plain dicts and lists. Secrets and unknowns are kept."""
    if isinstance(value, dict):
        return {str(key): plain_copy(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [item if type(item) is str else plain_copy(item) for item in value]
    return value


def to_number(value: Value) -> int | float:
    """Convert a value to an int or a finite float.

    Raises ValueError or TypeError if it is neither.
    """
    if isinstance(value, str) and len(value) > limits.NUMBER_DIGITS:
        raise ValueError
    if not isinstance(value, int | float):
        try:
            return int(value)
        except ValueError:
            value = float(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError
    number: int | float = value
    return number


def to_type(kind: str, value: Value) -> Value:
    """Convert `value` to the property type `kind`, such as "integer". None becomes the empty value.

    Raises ValueError with a description of what was expected.
    """
    if value is None:
        return plain_copy(_EMPTY[kind])
    try:
        match kind, value:
            case ("any", _) | ("list", list()) | ("map", dict()) | ("boolean", bool()):
                return value
            case "string", str() | int():
                return str(value)
            case "integer", _:
                return int(value)
            case "number", _:
                return to_number(value)
            case "boolean", str() if value.lower() in ("true", "false"):
                return value.lower() == "true"
    except (ValueError, TypeError, OverflowError):
        pass
    raise ValueError(_TYPE_DESCRIPTIONS[kind])


def _is_superseded(spec: Property) -> bool:
    """Return whether this is an old property that was renamed, merged into another, or dropped."""
    return bool(spec.translated_to or spec.added_to or spec.dropped)


class _PropertyChecker:
    def __init__(self, locate: Locate, custom: CustomChecks, keep_nulls: bool) -> None:
        self._locate = locate
        self._custom = custom
        self._keep_nulls = keep_nulls
        self.findings: list[PropertyFinding] = []

    def _report(self, category: _Category, keys: _Keys, message: str, about: str = "") -> None:
        problem = self._locate(keys).problem(message)
        self.findings.append(PropertyFinding(category, str(keys[0]) if keys else about, problem))

    def check_map(
        self, schema: Mapping[str, Property], given: dict[str, Value], keys: _Keys, secret: bool
    ) -> dict[str, Value]:
        values = dict(given)
        written_as: dict[str, str] = {}
        naming: _Category = "detail" if keys else "name"
        for name in given:
            spec = schema.get(name)
            if spec is None and secret:
                self._report(naming, keys, f"unknown property {MASK}")
            elif spec is None:
                current = (known for known in schema if not _is_superseded(schema[known]))
                message = f"unknown property '{name}'{did_you_mean(name, current)}"
                self._report(naming, (*keys, name), message)
            elif not spec.implemented:
                self._report(naming, (*keys, name), f"the property '{name}' is not implemented")
            elif _is_superseded(spec):
                self._translate(schema, name, values, written_as, keys)

        result = {}
        for name, spec in schema.items():
            if name in values:
                at = (*keys, written_as.get(name, name))
                value = self.check_value(spec, values[name], at, secret)
                kept = self._keep_nulls or spec.default is not None or spec.required
                if kept or values[name] is not None:
                    result[name] = value
            elif _is_superseded(spec):
                continue
            elif spec.default is not None:
                result[name] = self.check_value(spec, None, (*keys, name), False)
            elif spec.required:
                self._report("shape", keys, f"the required property '{name}' is missing", name)
        return result

    def _translate(
        self,
        schema: Mapping[str, Property],
        name: str,
        values: dict[str, Value],
        written_as: dict[str, str],
        keys: _Keys,
    ) -> None:
        """Move the value of the old property `name` to the property that has replaced it."""
        spec, value = schema[name], values.pop(name)
        target = (spec.translated_to or spec.added_to or "").rpartition(".")[2]
        if not target:
            return
        if value is None:
            values.setdefault(target, None)
        elif spec.added_to:
            item = schema[target].items
            if item and item.properties:
                # The old value becomes the required key of a new entry in the list.
                value = {key: value for key, part in item.properties.items() if part.required}
            present = values.get(target) or []
            values[target] = [*present, value] if isinstance(present, list) else present
        else:
            # The keys of an old map have become properties of their own.
            moved = value if spec.type == "map" and isinstance(value, dict) else {target: value}
            for new, part in moved.items():
                if part and values.get(new):
                    message = f"'{name}' is an old name for '{new}'; give only one of them"
                    self._report("shape", (*keys, name), message)
                elif part or not values.get(new):
                    values[new] = part
                    written_as[new] = name

    def check_value(self, spec: Property, value: Value, keys: _Keys, secret: bool) -> Value:
        if isinstance(value, Unknown):
            return value
        if isinstance(value, Secret):
            return conceal(self.check_value(spec, value.value, keys, True))
        if value is None:
            value = spec.default if spec.type == "any" else spec.default or None
        try:
            value = to_type(spec.type, value)
        except ValueError as expected:
            hint = "; quote it" if spec.type == "string" and isinstance(value, float) else ""
            found = MASK if secret else format_value(value)
            self._report("shape", keys, f"expected {expected}, not {found}{hint}")
            return Unknown()
        if spec.properties is not None and isinstance(value, dict):
            value = self.check_map(spec.properties, value, keys, secret)
        elif spec.items is not None and isinstance(value, list):
            value = [
                self.check_value(spec.items, v, (*keys, i), secret) for i, v in enumerate(value)
            ]
        else:
            value = plain_copy(value)
        if spec.constraints:
            try:
                broken = violations(spec.constraints, value, self._custom, secret)
            except OutOfTime as error:
                raise error.with_location(self._locate(keys)) from None
            for violation in broken:
                self._report("detail", keys, violation.message)
        return value
