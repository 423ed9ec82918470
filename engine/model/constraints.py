"""Constraints on the values of parameters and properties, and the check of a value against them."""

import json
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from . import limits
from .errors import did_you_mean
from .formats import FORMATS, LOOKUPS, has_format
from .time_limit import measure_time
from .values import MASK, Unknown, Value, format_value, has_secret, has_unknown, reveal

# By a custom constraint's name: a function that returns what is wrong with a value, or None.
CustomChecks: TypeAlias = Mapping[str, Callable[[Value], str | None]]
NO_CHECKS: CustomChecks = MappingProxyType({})
_SLOW_PATTERN = f"matching the pattern took over the limit of {limits.PATTERN_SECONDS:g} s"


@dataclass(frozen=True, slots=True)
class Constraint:
    """A rule that a value must satisfy. `description` is the template author's own explanation."""

    description: str = field(default="", kw_only=True)

    def describe(self) -> str:
        """Return the rule as a phrase that can follow "must be"."""
        raise NotImplementedError

    def allows(self, value: Value) -> bool:
        """Return whether a value without secrets or unknowns satisfies the rule."""
        raise NotImplementedError


@dataclass(frozen=True, slots=True)
class AllowedValues(Constraint):
    """The value, or each item of a list, must be one of `values`."""

    values: Sequence[Value]

    def describe(self) -> str:
        spelled = (v if isinstance(v, str) and v else json.dumps(v) for v in self.values)
        return "one of " + ", ".join(spelled)

    def allows(self, value: Value) -> bool:
        if isinstance(value, list):
            return all(item in self.values for item in value)
        return value in self.values or (isinstance(value, str) and value in map(str, self.values))


def _describe_bounds(low: float | None, high: float | None) -> str:
    if low is None:
        return f"at most {high}"
    if high is None:
        return f"at least {low}"
    return f"exactly {low}" if low == high else f"from {low} to {high}"


def _is_between(number: float, low: float | None, high: float | None) -> bool:
    return (low is None or number >= low) and (high is None or number <= high)


@dataclass(frozen=True, slots=True)
class Range(Constraint):
    """The value must be a number from `min` to `max`, inclusive."""

    min: float | None = None
    max: float | None = None

    def describe(self) -> str:
        return _describe_bounds(self.min, self.max)

    def allows(self, value: Value) -> bool:
        return isinstance(value, int | float) and _is_between(value, self.min, self.max)


@dataclass(frozen=True, slots=True)
class Length(Constraint):
    """The value must be a string, list or map whose length is from `min` to `max`, inclusive."""

    min: int | None = None
    max: int | None = None

    def describe(self) -> str:
        return f"{_describe_bounds(self.min, self.max)} in length"

    def allows(self, value: Value) -> bool:
        return isinstance(value, str | list | dict) and _is_between(len(value), self.min, self.max)


@dataclass(frozen=True, slots=True)
class Modulo(Constraint):
    """The value must be a multiple of `step`, plus `offset`."""

    step: int
    offset: int = 0

    def describe(self) -> str:
        return f"a multiple of {self.step}" + (f" plus {self.offset}" if self.offset else "")

    def allows(self, value: Value) -> bool:
        return isinstance(value, int | float) and value % self.step == self.offset


@dataclass(frozen=True, slots=True)
class Pattern(Constraint):
    """The whole value must match a regular expression."""

    pattern: str

    def describe(self) -> str:
        return f"text that matches {self.pattern}"

    def allows(self, value: Value) -> bool:
        if not isinstance(value, str):
            return False
        # As in Heat, the first match must reach the end: 'a|ab' does not allow 'ab'.
        compiled = compile_pattern(self.pattern)
        with measure_time():
            match = compiled.match(value, timeout=limits.PATTERN_SECONDS)
        return match is not None and match.end() == len(value)


@dataclass(frozen=True, slots=True)
class Custom(Constraint):
    """A constraint that is known by name, such as `ip_addr` or `nova.flavor`.

    One that needs a look-up in a cloud always passes here, and is checked by the preview.
    """

    name: str

    def describe(self) -> str:
        if self.name in FORMATS:
            return FORMATS[self.name][0]
        return f"an existing {self.name}" if self.name in LOOKUPS else f"a valid {self.name}"

    def allows(self, value: Value) -> bool:
        return has_format(self.name, value) if self.name in FORMATS else self.name in LOOKUPS


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> Value:
    """Compile a regular expression in Python's syntax, so that it can be matched with a timeout.

    Raises ValueError if it is invalid or has too many repeats.
    """
    import regex

    try:
        with measure_time(), warnings.catch_warnings(action="ignore"):
            tree = re._parser.parse(pattern)  # type: ignore[attr-defined]
        if _unrolled_size(tree) > limits.PATTERN_REPEATS:
            raise ValueError(f"the pattern is over the limit of {limits.PATTERN_REPEATS:,} repeats")
        with measure_time():
            return regex.compile(pattern)
    except (re.error, regex.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a valid pattern: {error}") from None


def _unrolled_size(node: Value) -> int:
    """Estimate the size of a parsed regular expression once its repeats are written out."""
    if isinstance(node, tuple) and node and str(node[0]).endswith("_REPEAT"):
        least, _, body = node[1]
        return int(max(least, 1) * _unrolled_size(body))
    return sum(map(_unrolled_size, node)) or 1 if hasattr(node, "__getitem__") else 0


class Violation(NamedTuple):
    """Why a value is refused. `timed_out` means that a pattern took too long to decide."""

    message: str
    timed_out: bool = False


def violations(
    constraints: Iterable[Constraint],
    value: Value,
    custom: CustomChecks = NO_CHECKS,
    secret: bool = False,
) -> list[Violation]:
    """Return a violation for each constraint that `value` breaks, or only the first timeout.

    Unknown values pass. The messages mask the value if it holds a secret, or if `secret` is set.
    """
    if isinstance(value, Unknown):
        return []
    secret = secret or has_secret(value)
    partial = has_unknown(value)
    plain = reveal(value)
    found = []
    for constraint in constraints:
        if partial and not isinstance(constraint, Length):
            continue
        try:
            if message := _violation(constraint, plain, custom, secret):
                found.append(Violation(message))
        except TimeoutError:
            return [Violation(_SLOW_PATTERN, timed_out=True)]
    return found


def _violation(rule: Constraint, value: Value, custom: CustomChecks, secret: bool) -> str | None:
    hint = ""
    if isinstance(rule, Custom) and rule.name in custom:
        try:
            reason = custom[rule.name](value)
        except Exception as error:  # A bug in a plugin must not become a traceback.
            return f"the custom constraint '{rule.name}' failed with {type(error).__name__}"
        if not reason:
            return None
        hint = "" if secret else f": {reason}"
    elif isinstance(rule, Custom) and rule.name not in FORMATS and rule.name not in LOOKUPS:
        nearest = did_you_mean(rule.name, [*FORMATS, *LOOKUPS, *custom])
        return f"unknown custom constraint '{rule.name}'{nearest}"
    else:
        try:
            if rule.allows(value):
                return None
        except ValueError as error:
            return str(error)
        if isinstance(rule, AllowedValues) and isinstance(value, str) and not secret:
            hint = did_you_mean(value[:200], rule.values)
    wording = f" ({rule.description.strip()})" if rule.description else ""
    return f"{MASK if secret else format_value(value)} must be {rule.describe()}{wording}{hint}"
