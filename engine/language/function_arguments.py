"""What the functions share: checks on arguments, paths into values, and limits on results."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from ..model import limits
from ..model.values import (
    MASK,
    Secret,
    Unknown,
    Value,
    conceal,
    derived_unknown,
    format_value,
    withheld_result,
)

_COLLECTIONS = (list, dict)


class FunctionError(Exception):
    """A function cannot work. Values fill the message's `{}` only if no secret was involved."""

    def __init__(self, message: str, *values: Value) -> None:
        super().__init__(message)
        self._message = message
        self._values = values

    def text(self, secret: bool = False) -> str:
        if not self._values:
            return self._message
        return self._message.format(
            *(MASK if secret else format_value(v, 160) for v in self._values)
        )


class FunctionLimitError(FunctionError):
    """A function has passed one of the stated limits."""


class UnknownArgument(Exception):
    """A function needs a value that is unknown, so its result is too."""

    def __init__(self, unknown: Unknown) -> None:
        self.unknown = Unknown(unknown.origin)


def require_known(value: Value) -> Value:
    """`value`, whose parts may still be unknown."""
    if isinstance(value, Unknown):
        raise UnknownArgument(value)
    return value


def require_fully_known(value: Value) -> Value:
    if unknown := derived_unknown(value):
        raise UnknownArgument(unknown)
    return value


def require_text(value: Value, what: str) -> str:
    if isinstance(require_known(value), str):
        return str(value)
    raise FunctionError(what + " must be a string, not {}", value)


def require_list(value: Value, what: str) -> list[Value]:
    if isinstance(require_known(value), list):
        return list(value)
    raise FunctionError(what + " must be a list, not {}", value)


def require_map(value: Value, what: str) -> dict[str, Value]:
    if isinstance(require_known(value), dict):
        return dict(value)
    raise FunctionError(what + " must be a map, not {}", value)


def as_json(value: Value) -> str:
    return json.dumps(require_fully_known(value), sort_keys=True)


def check_length(characters: int) -> None:
    if characters > limits.RESULT_CHARACTERS:
        size = limits.RESULT_CHARACTERS // 2**20
        raise FunctionLimitError(f"the result is over the limit of {size} MiB of text")


def check_count(values: int) -> None:
    if values > limits.RESULT_VALUES:
        raise FunctionLimitError(f"the result is over the limit of {limits.RESULT_VALUES:,} values")


class ValueSize(NamedTuple):
    values: int
    characters: int
    has_secret: bool = False


def check_size(value: Value) -> ValueSize:
    """Refuse a value that has grown past the limits, counting a shared part each time."""
    level, values, characters, secret = [value], 0, 0, False
    for _ in range(limits.RESULT_DEPTH):
        below: list[Value] = []
        for item in level:
            if type(item) is Secret:
                item, secret = item.value, True
            if isinstance(item, str):
                characters += len(item)
            elif isinstance(item, _COLLECTIONS):
                values += len(item) + limits.COLLECTION_VALUES
                if values > limits.RESULT_VALUES:
                    check_count(values)
                if isinstance(item, dict):
                    characters += sum(map(len, map(str, item)))
                    item = item.values()
                below += item
        if not below:
            check_length(characters)
            return ValueSize(values, characters, secret)
        level = below
    raise FunctionLimitError(
        f"the result is nested deeper than the limit of {limits.RESULT_DEPTH} levels"
    )


def select_path(value: Value, path: Sequence[Value]) -> Value:
    """The part of an attribute that `path` leads to, or None where it leads nowhere."""
    return follow_path(value, path, missing=None, digits=False)


def follow_path(value: Value, path: Sequence[Value], missing: Value, digits: bool) -> Value:
    """With `digits`, text such as '2' is an index too."""
    secret, whole = False, value
    for key in path:
        secret = secret or isinstance(value, Secret) or isinstance(key, Secret)
        value = value.value if isinstance(value, Secret) else value
        key = key.value if isinstance(key, Secret) else key
        for part in (value, key):
            if isinstance(part, Unknown):
                return withheld_result(whole, path) or Unknown(part.origin)
        try:
            if digits and isinstance(key, str) and isinstance(value, list | str):
                key = int(key)
            value = value[key]
        except (LookupError, TypeError, ValueError):
            value = missing
            break
    return conceal(value) if secret else value
