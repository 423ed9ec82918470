"""The intrinsic functions for lists and maps.

Where possible, an unknown item is carried into the result, instead of making all of it unknown.
"""

import itertools
import json
import math
from collections.abc import Hashable, Iterable

from ..model import limits
from ..model.values import Unknown, Value, has_unknown
from .function_arguments import (
    FunctionError,
    FunctionLimitError,
    check_count,
    check_length,
    require_fully_known,
    require_known,
    require_list,
    require_map,
    require_text,
)


def _hashable(value: Value) -> Hashable:
    """Return a hashable form of a value, so that long lists need no pairwise comparison."""
    if isinstance(value, dict):
        return frozenset((key, _hashable(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    scalar: Hashable = value
    return scalar


def _map_or_empty(value: Value, what: str) -> dict[str, Value]:
    return {} if value is None else require_map(value, what)


def map_merge(args: Value) -> dict[str, Value]:
    merged: dict[str, Value] = {}
    for part in require_list(args, "the argument"):
        merged.update(_map_or_empty(part, "what is merged"))
    return merged


def map_replace(args: Value) -> dict[str, Value]:
    if len(require_list(args, "the argument")) != 2:
        raise FunctionError("expected [map, {keys: map, values: map}]")
    changes = _map_or_empty(args[1], "the second argument")
    for section in changes:
        if section not in ("keys", "values"):
            raise FunctionError("the second argument takes 'keys' and 'values', not {}", section)
    source = _map_or_empty(args[0], "the first argument")
    keys = _map_or_empty(changes.get("keys"), "'keys'")
    values = _map_or_empty(changes.get("values"), "'values'")
    result: dict[str, Value] = {}
    for key, value in source.items():
        new = require_known(keys.get(key))
        if isinstance(new, list | dict):
            raise FunctionError("{} cannot be a key", new)
        if new is None:
            new = key
        elif not isinstance(new, str):
            new = json.dumps(new)
        elif (new in source and new != key) or new in result:
            raise FunctionError("the new key {} is already in the map", new)
        if isinstance(value, Unknown) and values:
            value = Unknown(value.origin)
        result[new] = values.get(value, value) if isinstance(value, str) else value
    return result


def list_concat(args: Value) -> list[Value]:
    parts = (part for part in require_list(args, "the argument") if part is not None)
    return [item for part in parts for item in require_list(part, "what is concatenated")]


def list_concat_unique(args: Value) -> list[Value]:
    items = list_concat(args)
    if len(items) < 2:
        return items
    unique: dict[Hashable, Value] = {}
    for item in require_fully_known(items):
        unique.setdefault(_hashable(item), item)
    return list(unique.values())


def filter_list(args: list[Value]) -> Value:
    """Implement `filter`: return a list without the given values."""
    unwanted, items = args
    if not items:
        return items
    items = require_list(items, "what is filtered")
    if not unwanted:
        return items
    unwanted = require_fully_known(require_list(unwanted, "the values to remove"))
    dropped = set(map(_hashable, unwanted))
    return [item for item in require_fully_known(items) if _hashable(item) not in dropped]


def contains(args: list[Value]) -> bool:
    value, items = args
    if isinstance(items, str):
        return require_text(value, "what is sought in a string") in items
    if not require_list(items, "the second argument"):
        return False
    if not has_unknown(value) and value in items:
        return True
    require_fully_known(args)
    return False


def equals(args: list[Value]) -> bool:
    first, second = require_fully_known(args)
    return bool(first == second)


def select(args: list[Value]) -> Value:
    """Implement `Fn::Select`. A missing index or key gives the empty string."""
    index, items = args
    if require_known(items) in ("", None):
        return ""
    if isinstance(items, str):
        try:
            items = json.loads(items)
        except ValueError:
            raise FunctionError("{} is not a list, a map or JSON text", items) from None
    if isinstance(items, dict):
        return items.get(require_text(index, "the key"), "")
    if items is None:
        return ""
    try:
        return require_list(items, "the second argument")[int(require_known(index))]
    except IndexError:
        return ""
    except (ValueError, TypeError, OverflowError):
        raise FunctionError("the index must be an integer, not {}", index) from None


def repeat(args: dict[str, Value], maps: bool = False, may_pair: bool = False) -> list[Value]:
    """Implement `repeat`: return a copy of `template` for each combination of `for_each`.

    In later template versions, `maps` allows looping over a map's keys, and `may_pair` allows
    `permutations: false`.
    """
    permute = args.get("permutations", True) if may_pair else True
    loops = require_map(args["for_each"], "'for_each'")
    if not loops:
        raise FunctionError("'for_each' is empty")
    lists = [
        list(items or ())
        if items is None or (maps and permute and isinstance(items, dict))
        else require_list(items, "each value of 'for_each'")
        for items in loops.values()
    ]
    rounds: Iterable[tuple[Value, ...]]
    if permute:
        count, rounds = math.prod(map(len, lists)), itertools.product(*lists)
    elif len({len(items) for items in loops.values() if items is not None}) > 1:
        raise FunctionError("without permutations, the lists of 'for_each' must be equally long")
    else:
        count, rounds = min(map(len, lists)), zip(*lists, strict=False)
    if count > limits.REPEAT_ITEMS:
        raise FunctionLimitError(f"the result is over the limit of {limits.REPEAT_ITEMS:,} items")
    expander = _RepeatExpander(list(loops))
    return [expander.fill(args["template"], row) for row in rounds]


class _RepeatExpander:
    """Fills in copies of a `repeat` template, and stops as soon as they pass the size limits."""

    def __init__(self, keys: list[str]) -> None:
        self._keys = list(enumerate(keys))
        self._values = 0
        self._characters = 0

    def fill(self, template: Value, row: tuple[Value, ...]) -> Value:
        if isinstance(template, str):
            return self._text(template, row)
        if not isinstance(template, (list, dict)):
            return Unknown(template.origin) if isinstance(template, Unknown) else template
        self._values += len(template)
        check_count(self._values)
        if isinstance(template, list):
            return [self.fill(item, row) for item in template]
        return {require_known(self._text(k, row)): self.fill(v, row) for k, v in template.items()}

    def _text(self, text: str, row: tuple[Value, ...]) -> str | Unknown:
        for place, key in self._keys:
            item = row[place]
            if not isinstance(item, (str, Unknown)):
                require_text(item, "each item of 'for_each'")
            if key not in text:
                continue
            if isinstance(item, Unknown):
                return Unknown(item.origin)
            if self._characters + len(text) * (len(item) + 1) > limits.RESULT_CHARACTERS:
                check_length(self._characters + len(text) + text.count(key) * len(item))
            text = text.replace(key, item)
        self._characters += len(text)
        return text
