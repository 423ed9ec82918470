"""Helpers for the intrinsic functions: argument checks, paths into values and size limits."""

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
    """An intrinsic function cannot work on its arguments. `values` fill the message's `{}`."""

    def __init__(self, message: str, *values: Value) -> None:
        super().__init__(message)
        self._message = message
        self._values = values

    def text(self, secret: bool = False) -> str:
        """Return the message. If a `secret` was involved, the values in it are masked."""
        if not self._values:
            return self._message
        return self._message.format(
            *(MASK if secret else format_value(v, 160) for v in self._values)
        )


class FunctionLimitError(FunctionError):
    """A function has passed one of the documented limits on size or time."""


class UnknownArgument(Exception):
    """A function needs a value that is unknown, so its result is unknown too."""

    def __init__(self, unknown: Unknown) -> None:
        self.unknown = Unknown(unknown.origin)


def require_known(value: Value) -> Value:
    """Return `value`, or raise UnknownArgument if it is unknown. Its parts may be unknown."""
    if isinstance(value, Unknown):
        raise UnknownArgument(value)
    return value


def require_fully_known(value: Value) -> Value:
    """Return `value`, or raise UnknownArgument if any part of it is unknown."""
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
    """How many values and characters a value holds, and whether any part of it is secret."""

    values: int
    characters: int
    has_secret: bool = False


def check_size(value: Value) -> ValueSize:
    """Return a value's size, or raise FunctionLimitError if it is too large or too deep.

    A part that is shared is counted each time that it occurs.
    """
    level, values, characters, secret = [value], 0, 0, False
    for _ in range(limits.RESULT_DEPTH):
        below: list[Value] = []
        for item in level:
            if item is None:
                continue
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
    """Return the part of `value` that the keys and indexes in `path` lead to, or else None."""
    return follow_path(value, path, missing=None, digits=False) if path else value


def follow_path(value: Value, path: Sequence[Value], missing: Value, digits: bool) -> Value:
    """Return the part of `value` that the keys and indexes in `path` lead to, or else `missing`.

    With `digits`, text such as '2' is an index too. A secret on the way makes the result secret.
    """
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
