"""Questions about a property's value, any part of which may be absent, unknown or secret."""

from collections.abc import Callable
from typing import TypeGuard

from ..model.values import Unknown, Value, conceal, derived_unknown, has_secret, reveal
from .contract import Properties


def map_entries(value: Value) -> list[Properties]:
    """The known maps of a list."""
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def is_text(value: Value) -> TypeGuard[str]:
    """Known, and not empty."""
    return isinstance(value, str) and bool(value)


def is_new_id(value: Value) -> bool:
    return isinstance(value, Unknown) and value.fresh


def may_equal(old: Value, new: Value) -> bool:
    return old == new or (isinstance(new, Unknown) and not new.fresh)


def only_appends(old: Value, new: Value) -> bool:
    return isinstance(old, list) and isinstance(new, list) and new[: len(old)] == old


def compute_from(source: Value, compute: Callable[[Value], Value]) -> Value:
    """The result is unknown or secret if a part of `source` is."""
    if unknown := derived_unknown(source):
        return unknown
    result = compute(reveal(source))
    return conceal(result) if has_secret(source) else result
