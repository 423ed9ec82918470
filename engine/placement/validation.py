"""Checks of names and inventories, by Placement's rules. Each returns what is wrong, or None."""

import re
from collections.abc import Callable, Collection
from functools import cache

from ..model.errors import did_you_mean
from .names import ZONE_PREFIX
from .providers import MAX_AMOUNT, Inventory

MAX_NAME = 200
MAX_DEPTH = 64
_MAX_RATIO = 3.40282e38
_CUSTOM = re.compile(r"CUSTOM_[A-Z0-9_]{1,248}")


@cache
def _standard_classes() -> frozenset[str]:
    import os_resource_classes

    return frozenset(os_resource_classes.STANDARDS)


@cache
def _standard_traits() -> frozenset[str]:
    import os_traits

    return frozenset(os_traits.get_traits())


def check_class(name: str, known: Collection[str] | None = None) -> str | None:
    """Return what is wrong with the name of a resource class, or None.

    With `known`, a custom class must be one of those. Without, it need only be well formed.
    """
    return _check_symbol("resource class", name, _standard_classes, known)


def check_trait(name: str, known: Collection[str] | None = None) -> str | None:
    """Return what is wrong with the name of a trait, or None. `known` is as for `check_class`."""
    return _check_symbol("trait", name, _standard_traits, known)


def _check_symbol(
    kind: str, name: str, standard: Callable[[], frozenset[str]], known: Collection[str] | None
) -> str | None:
    if (_CUSTOM.fullmatch(name) if known is None else name in known) or name in standard():
        return None
    hint = did_you_mean(name, [*standard(), *(known or ())])
    if _CUSTOM.fullmatch(name):
        return f"no provider has the {kind} '{name}'{hint}"
    return f"unknown {kind} '{name}'{hint or '; a custom one is CUSTOM_ and then A-Z, 0-9 or _'}"


def check_name(kind: str, name: str) -> str | None:
    """Return what is wrong with the name of a provider, aggregate or consumer, or None."""
    if not name.strip():
        return f"the {kind}'s name is empty"
    if len(name) > MAX_NAME:
        return f"the {kind}'s name has {len(name)} characters; the limit is {MAX_NAME}"
    if not name.isprintable():
        return f"the {kind}'s name {name!r} holds a character that cannot be printed"
    return None


def check_aggregates(names: Collection[str]) -> str | None:
    """Return what is wrong with one provider's aggregates, such as being in two zones, or None."""
    for name in names:
        if wrong := check_name("aggregate", name):
            return wrong
        if "," in name or name.startswith(("!", "in:")):
            return f"no query could name the aggregate '{name}': drop the comma, '!' or 'in:'"
    zones = sorted({name for name in names if name.startswith(ZONE_PREFIX)})
    if ZONE_PREFIX in zones:
        return f"the aggregate '{ZONE_PREFIX}' lacks the zone's name"
    return f"a provider is in one zone, not in {' and '.join(zones)}" if len(zones) > 1 else None


def check_inventory(inventory: Inventory) -> str | None:
    for name in ("total", "reserved", "min_unit", "max_unit", "step_size"):
        least = 0 if name == "reserved" else 1
        if not least <= (value := getattr(inventory, name)) <= MAX_AMOUNT:
            return f"{name} must be between {least} and {MAX_AMOUNT}, not {value}"
    if not 0 <= inventory.allocation_ratio <= _MAX_RATIO:
        return f"allocation_ratio must be finite and at least 0, not {inventory.allocation_ratio}"
    if inventory.capacity < 0:
        return f"reserved ({inventory.reserved}) is more than total ({inventory.total})"
    return None
