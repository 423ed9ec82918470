"""Building blocks for Heat's rules that involve several properties.

A rule sees values as Heat does before a create. A property that is left out is None. One that is
written but evaluates to null, as every attribute does until then, has its type's empty value.
Checks that ask a cloud, or that depend on how Heat is configured, are left out.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeAlias

from ..model.values import Unknown, Value
from .contract import PropertyError

# What a starter template has for a value that the user must choose.
PLACEHOLDER = "change-me"


class RuleContext(Protocol):
    """What a rule may ask about the rest of the resource and of its template."""

    @property
    def requires(self) -> tuple[str, ...]: ...

    def exists(self, resource: str) -> bool: ...

    def property_of(self, resource: str, name: str) -> Value: ...

    def metadata(self) -> Value: ...

    def update_policy(self) -> Value: ...


class _ValueNotKnown(Exception):
    """The rule needs a value that only the apply will have."""


@dataclass(frozen=True, slots=True)
class RuleInput:
    """The revealed properties that a rule checks, or a map within them.

    `read` collects the names of the properties that were asked for.
    """

    values: Mapping[str, Value]
    context: RuleContext
    keys: tuple[object, ...] = ()
    read: set[str] = field(default_factory=set)

    def has(self, name: str) -> bool:
        """Say whether a property is written, even if it is empty."""
        if not self.keys:
            self.read.add(name)
        return self.values.get(name) is not None

    def __getitem__(self, name: str) -> Value:
        value = self.values[name] if self.has(name) else None
        if isinstance(value, Unknown):
            raise _ValueNotKnown
        return value

    def each(self, name: str) -> list["RuleInput"]:
        """Return an input for each map in the list `name`."""
        return [self._part(entry, name, index) for index, entry in enumerate(self[name] or ())]

    def part(self, name: str) -> "RuleInput":
        """Return an input for the map `name`."""
        return self._part(self[name] or {}, name)

    def _part(self, value: Value, *keys: object) -> "RuleInput":
        if not isinstance(value, dict):
            raise _ValueNotKnown
        return replace(self, values=value, keys=(*self.keys, *keys))


Rule: TypeAlias = Callable[[RuleInput], Iterator[PropertyError]]


def apply_rules(rules: Iterable[Rule], given: RuleInput) -> Iterator[PropertyError]:
    """Yield the errors that the rules find. A rule that needs an unknown value is skipped."""
    for rule in rules:
        try:
            yield from rule(given)
        except _ValueNotKnown:
            continue


def refuse(at: str | None, message: str, when: Callable[[RuleInput], object]) -> Rule:
    """Return a rule that reports `message` at the property `at` if `when` is true."""

    def rule(given: RuleInput) -> Iterator[PropertyError]:
        if when(given):
            yield (*given.keys, *([at] if at else [])), message

    return rule


def each(name: str, *rules: Rule) -> Rule:
    """Return a rule that applies `rules` to each map in the list `name`."""
    return lambda given: (e for entry in given.each(name) for e in apply_rules(rules, entry))


def where(name: str, values: tuple[Value, ...], *rules: Rule) -> Rule:
    """Return a rule that applies `rules` only if the property `name` has one of these values."""

    def rule(given: RuleInput) -> Iterator[PropertyError]:
        for keys, message in apply_rules(rules, given) if given[name] in values else ():
            yield keys, f"{message} when '{name}' is {' or '.join(map(str, values))}"

    return rule


def _is_given(given: RuleInput, name: str, even_blank: bool) -> bool:
    """Say whether a property has a truthy value or, with `even_blank`, is written at all.

    Heat's rules use both tests.
    """
    return given.has(name) if even_blank else bool(given[name])


def _join_names(names: tuple[str, ...], last: str) -> str:
    *others, final = (f"'{name}'" for name in names)
    return f"{', '.join(others)} {last} {final}" if others else final


def at_most_one(*names: str, even_blank: bool = False) -> Rule:
    """Return a rule that allows no more than one of these properties."""

    def rule(given: RuleInput) -> Iterator[PropertyError]:
        there = tuple(name for name in names if _is_given(given, name, even_blank))
        if len(there) > 1:
            yield (*given.keys, there[1]), f"give only one of {_join_names(there, 'and')}"

    return rule


def needs(*names: str, even_blank: bool = False) -> Rule:
    """Return a rule that requires at least one of these properties."""

    def rule(given: RuleInput) -> Iterator[PropertyError]:
        if not any(_is_given(given, name, even_blank) for name in names):
            blank = any(map(given.has, names))
            note = " with a value before anything is created" if blank else ""
            yield given.keys, f"{_join_names(names, 'or')} is needed{note}"

    return rule


def exactly_one(*names: str, even_blank: bool = False) -> Rule:
    """Return a rule that requires one of these properties, and no more."""
    both = (needs(*names, even_blank=even_blank), at_most_one(*names, even_blank=even_blank))
    return lambda given: apply_rules(both, given)


def forbids(name: str, *, even_blank: bool = False) -> Rule:
    """Return a rule that does not allow this property."""
    return refuse(
        name, f"'{name}' is not allowed", lambda given: _is_given(given, name, even_blank)
    )


def ordered(low: str, high: str) -> Rule:
    """Return a rule that the property `low` is not greater than `high`."""
    message = f"'{low}' must not be more than '{high}'"
    return refuse(low, message, lambda p: p.has(low) and p.has(high) and p[low] > p[high])


NEEDS_A_QUOTA = refuse(None, "at least one quota is needed", lambda p: len(p.values) < 2)


def has_duplicates(values: list[object]) -> bool:
    """Say whether two of the known values are equal."""
    known = [str(value) for value in values if not isinstance(value, Unknown)]
    return len({*known}) < len(known)


NEEDS_EBS_SNAPSHOT = each(
    "BlockDeviceMappings",
    refuse(None, "'Ebs' with a 'SnapshotId' is needed", lambda m: not m.part("Ebs")["SnapshotId"]),
)
