"""Finds unquoted values whose text changes when they become a string, such as `1.10` to `1.1`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from ..model.errors import Location, Problem
from ..model.values import Value, format_value, has_secret, reveal
from .parameters import LIST, Parameter
from .reader import line_of, written_text

TEXT_TYPES = ("string", LIST)


@dataclass(frozen=True, slots=True)
class UnquotedValue:
    """An unquoted value in a file: where it is, how it was written, and how YAML reads it."""

    place: Location
    written: str = field(repr=False)
    value: Value = field(repr=False)


@dataclass(frozen=True, slots=True)
class MisreadValue:
    """An unquoted value that reaches a parameter as `text`, which is not what was written."""

    parameter: str
    written: str = field(repr=False)
    text: str = field(repr=False)
    secret: bool
    problem: Problem


@dataclass(slots=True)
class ParameterBindings:
    """The parameter values of one use of a template, and those of them that YAML misread."""

    values: dict[str, Value] = field(default_factory=dict, repr=False)
    misreadings: list[MisreadValue] = field(default_factory=list)


def ambiguity_message(written: str, value: Value, secret: bool = False) -> str:
    """Return the message that asks to quote a value. It does not repeat a `secret` value."""
    if secret:
        kind = "a boolean" if isinstance(value, bool) else "null" if value is None else "a number"
        return f"its unquoted value is read as {kind}, which changes its text; quote it"
    readings = f"the text {format_value(written)} or, as YAML reads it, {format_value(str(value))}"
    return f"without quotes this is either {readings}; quote the one that you mean"


def non_text_items(parameter: Parameter, value: Value) -> list[Value]:
    """Return the numbers, booleans and null list items that the parameter would turn into text."""
    plain = reveal(value) if parameter.type in TEXT_TYPES else None
    if isinstance(plain, list) and parameter.type == LIST:
        return [item for item in plain if isinstance(item, int | float | None)]
    return [plain] if isinstance(plain, int | float) else []


def find_misread_values(
    parameter: Parameter, value: Value, written: list[UnquotedValue]
) -> list[MisreadValue]:
    """Return a MisreadValue for each of the unquoted values in `written` that `value` uses.

    Some may be unused, because they are in the branch that an `if` did not take.
    """
    in_use = {str(item) for item in non_text_items(parameter, value)}
    secret = parameter.hidden or has_secret(value)
    lead = f"parameter '{parameter.name}': "
    return [
        MisreadValue(
            parameter.name,
            found.written,
            str(found.value),
            secret,
            found.place.problem(lead + ambiguity_message(found.written, found.value, secret)),
        )
        for found in written
        if str(found.value) in in_use
    ]


def unquoted_at(document: Value, place: Location) -> list[UnquotedValue]:
    """Return the unquoted values at a place: its own, a list's items, or the choices of an `if`."""
    entry = _entry_at(document, place.path or "")
    return list(_unquoted_in(*entry, place)) if entry else []


def _entry_at(container: Value, path: str) -> tuple[Value, Value] | None:
    """Return the container and the key at a dotted path, whose keys may themselves hold dots."""
    parts = path.split(".")
    for length in range(1, len(parts) + 1):
        key: Value = ".".join(parts[:length])
        if isinstance(container, list) and key.isdecimal() and int(key) < len(container):
            key = int(key)
        elif not (isinstance(container, dict) and key in container):
            continue
        if length == len(parts):
            return container, key
        if found := _entry_at(container[key], ".".join(parts[length:])):
            return found
    return None


def _unquoted_in(container: Value, key: Value, place: Location) -> Iterator[UnquotedValue]:
    value = container[key]
    if written := written_text(container, key):
        yield UnquotedValue(
            Location(place.file, line_of(container, key), place.path), written, value
        )
    elif isinstance(value, list):
        for index in range(len(value)):
            yield from _unquoted_in(value, index, place.child(index))
    elif isinstance(value, dict):
        choices = value.get("if", value.get("Fn::If"))
        for index in range(1, len(choices)) if isinstance(choices, list) else ():
            yield from _unquoted_in(choices, index, place)


def may_be_misread(data: Value, names: Collection[str], named: bool = False) -> bool:
    """Return whether `data` has, below a key in `names`, an unquoted value that YAML changes.

    `named` is for the recursion: it says that `data` is already below such a key.
    """
    if not isinstance(data, dict | list):
        return False
    for key, item in data.items() if isinstance(data, dict) else enumerate(data):
        if named and key in ("hidden", "NoEcho", "immutable"):
            named_here = key in names
        else:
            named_here = named or key in names
        if (named_here and written_text(data, key)) or may_be_misread(item, names, named_here):
            return True
    return False
