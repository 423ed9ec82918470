"""A template's parameters, and the conversion of given values to their types."""

import json
from dataclasses import dataclass, field

from ..model.constraints import (
    NO_CHECKS,
    Constraint,
    CustomChecks,
    Length,
    Pattern,
    Violation,
    violations,
)
from ..model.errors import InvalidInput, Location
from ..model.properties import plain_copy, to_number, to_type
from ..model.schema import Property
from ..model.time_limit import OutOfTime
from ..model.values import (
    MASK,
    Secret,
    Unknown,
    Value,
    conceal,
    derived_unknown,
    format_value,
    has_secret,
    reveal,
    withheld_result,
)
from .budget import LimitExceeded
from .function_arguments import FunctionError, check_size

LIST = "comma_delimited_list"
PROPERTY_TYPES = {
    "string": "string",
    "number": "number",
    LIST: "list",
    "json": "map",
    "boolean": "boolean",
}
_EXPECTED = {
    "number": "a number",
    LIST: "a list or comma-separated text",
    "json": "valid JSON",
    "boolean": "true or false",
}
_BOOLEANS = {
    **dict.fromkeys(("1", "t", "true", "on", "y", "yes"), True),
    **dict.fromkeys(("0", "f", "false", "off", "n", "no"), False),
}


@dataclass(frozen=True, slots=True)
class ParameterGroup:
    """One of a template's `parameter_groups`: a heading for some parameters in a form."""

    label: str
    description: str
    parameters: list[str]


@dataclass(frozen=True, slots=True)
class Parameter:
    """A parameter's declaration. `default` is unconverted, and a Secret if it is hidden."""

    name: str
    type: str
    default: Value = None
    has_default: bool = False
    label: str = ""
    description: str = ""
    hidden: bool = False
    immutable: bool = False
    constraints: tuple[Constraint, ...] = ()
    location: Location = field(default_factory=Location)

    def convert(
        self, value: Value, custom: CustomChecks = NO_CHECKS, given_at: Location | None = None
    ) -> Value:
        """Return a value converted to this parameter's type, and checked. Raises InvalidInput."""
        if isinstance(value, Unknown):
            # Only a string keeps a new id unchanged, so other types lose the `fresh` flag.
            if self.type == "string":
                return value
            return withheld_result(self.type, value) or Unknown(value.origin)
        result, reasons = self.check(value, custom, given_at)
        if reasons:
            raise self._invalid_error(reasons, given_at)
        return result

    def check(
        self, value: Value, custom: CustomChecks, given_at: Location | None = None
    ) -> tuple[Value, list[Violation]]:
        """Convert a known value, and return it with the reasons why it is invalid, if any."""
        # The parts of a JSON value keep their own marks.
        whole = isinstance(value, Secret) or (self.type != "json" and has_secret(value))
        secret = self.hidden or whole
        plain = reveal(value) if secret else value
        try:
            result = parse_value(self.type, plain)
        except ValueError as expected:
            return None, [Violation(f"{MASK if secret else format_value(value)} is not {expected}")]
        try:
            reasons = violations(self.constraints, result, custom, secret)
        except OutOfTime as error:
            raise error.with_location(given_at or self.location) from None
        if self.type == "string" and self._needs_quotes(plain):
            shown = MASK if secret else format_value(value)
            reasons = [Violation(f"{shown} is not a string; quote it")]
        return conceal(result) if secret else result, reasons

    def _needs_quotes(self, value: Value) -> bool:
        """Return whether a number was given where a length or a pattern constraint needs text."""
        measured = any(isinstance(rule, Length | Pattern) for rule in self.constraints)
        return measured and isinstance(value, int | float)

    def _invalid_error(self, reasons: list[Violation], place: Location | None) -> InvalidInput:
        place = place or self.location
        kind = LimitExceeded if reasons[0].timed_out else InvalidInput
        return kind(place.problem(f"parameter '{self.name}': {why.message}") for why in reasons)

    def from_property(self, value: Value, given_at: Location) -> Value:
        """Convert a parent resource's property as Heat does for a nested template."""
        secret = has_secret(value)
        plain = reveal(value)
        is_json = self.type == "json" and isinstance(plain, str | list | dict)
        if is_json or isinstance(value, Unknown):
            return value
        try:
            if self.type == LIST and isinstance(plain, str):
                return value
            plain = to_type(PROPERTY_TYPES[self.type], plain)
            if self.type == LIST:
                plain = _flatten_list(plain)
        except ValueError as expected:
            found = MASK if secret or self.hidden else format_value(value)
            reason = Violation(f"expected {expected}, not {found}")
            raise self._invalid_error([reason], given_at) from None
        return conceal(plain) if secret else plain

    def as_property(self, has_default: bool = False) -> Property:
        """Return the parameter as a property of the template, used as a resource type."""
        return Property(
            PROPERTY_TYPES[self.type],
            required=not (self.has_default or has_default),
            update_allowed=True,
            constraints=self.constraints,
            description=self.description,
        )


def _flatten_list(items: list[Value]) -> Value:
    """Return a list as a nested template receives it.

    Heat passes it on as comma-separated text, so an item with a comma becomes several.
    """
    if items and all(isinstance(item, dict) for item in items):
        members = (f".member.{i}.{k}={v}" for i, m in enumerate(items) for k, v in m.items())
        return derived_unknown(items) or ",".join(members)
    if not all(isinstance(item, str | Unknown | None) for item in items):
        raise ValueError("a list of strings")
    parts = [[item] if isinstance(item, Unknown) else (item or "").split(",") for item in items]
    return [] if parts == [[""]] else [piece for part in parts for piece in part]


def parse_value(kind: str, value: Value) -> Value:
    """Return `value` converted to the parameter type `kind`.

    Raises ValueError, whose text says what was expected, such as "a number".
    """
    try:
        match kind, value:
            case "string", _:
                return _to_text(value)
            case "number", _:
                return to_number(value)
            case "boolean", _:
                return _BOOLEANS[str(value).strip().lower()]
            case "json", str() if value:
                parsed = json.loads(value)
                check_size(parsed)
                # A lone surrogate, written as an escape, could not be stored.
                json.dumps(parsed, ensure_ascii=False).encode()
                return parsed
            case "json", _:
                return plain_copy(value)
            case _, list():
                return [_to_text(item) for item in value]
            case _, str():
                return value.split(",") if value else []
    except FunctionError as error:
        raise ValueError(f"usable: {error.text()}") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise ValueError(_EXPECTED.get(kind, "a string"))


def _to_text(value: Value) -> Value:
    return value if isinstance(value, Unknown) else derived_unknown(value) or str(value)
