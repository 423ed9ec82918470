"""Questions about a property's value, any part of which may be absent, unknown or secret."""

from collections.abc import Callable
from typing import TypeGuard

from ..model.values import Unknown, Value, conceal, derived_unknown, has_secret, reveal
from .contract import Properties


def map_entries(value: Value) -> list[Properties]:
    """Return the entries of a list that are maps. Any other value has none."""
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def is_text(value: Value) -> TypeGuard[str]:
    """Say whether a value is a known string that is not empty."""
    return isinstance(value, str) and bool(value)


def is_new_id(value: Value) -> bool:
    """Say whether a value is the id of a resource that the plan will create."""
    return isinstance(value, Unknown) and value.fresh


def may_equal(old: Value, new: Value) -> bool:
    """Say whether `new` equals `old`, or is an unknown value that might."""
    return old == new or (isinstance(new, Unknown) and not new.fresh)


def only_appends(old: Value, new: Value) -> bool:
    """Say whether the list `new` starts with all of the list `old`."""
    return isinstance(old, list) and isinstance(new, list) and new[: len(old)] == old


def compute_from(source: Value, compute: Callable[[Value], Value]) -> Value:
    """Apply `compute` to a value. The result is unknown or secret if a part of `source` is."""
    if unknown := derived_unknown(source):
        return unknown
    result = compute(reveal(source))
    return conceal(result) if has_secret(source) else result
