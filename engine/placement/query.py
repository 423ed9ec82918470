"""Placement's query string for allocation candidates, with names in place of UUIDs."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl

from ..model.errors import InvalidInput, Problem, did_you_mean
from ..model.values import shown
from .fleet import Fleet
from .names import check_class, check_trait
from .search import MAX_GROUPS, Amounts, AnyOf, Group

_GROUP_KEYS = ("resources", "required", "member_of", "in_tree")
_WIDE_KEYS = ("limit", "group_policy", "root_required", "same_subtree")
_GROUP_KEY = re.compile(f"({'|'.join(_GROUP_KEYS)})([A-Za-z0-9_-]{{0,64}})")
_LIMIT = re.compile(r"[1-9][0-9]{0,17}")
_LONGEST = 65536


@dataclass(frozen=True, slots=True)
class Query:
    groups: tuple[Group, ...]
    isolate: bool = False
    same_subtree: tuple[frozenset[str], ...] = ()
    root_required: frozenset[str] = frozenset()
    root_forbidden: frozenset[str] = frozenset()
    limit: int | None = None


def _wrong(message: str) -> InvalidInput:
    return InvalidInput(Problem(message))


def parse_query(text: str, fleet: Fleet) -> Query:
    """Raises `InvalidInput` where Placement answers 400. Custom names must be in the fleet."""
    if len(text) > _LONGEST:
        raise _wrong(f"a query may be {_LONGEST} characters long at most")
    wide: dict[str, list[str]] = defaultdict(list)
    grouped: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, value in parse_qsl(text.strip().removeprefix("?"), keep_blank_values=True):
        if key in _WIDE_KEYS:
            wide[key].append(value)
        elif match := _GROUP_KEY.fullmatch(key):
            grouped[match[2]][match[1]].append(value)
        elif key.startswith(_GROUP_KEYS):
            raise _wrong(f"the suffix of {shown(key)} must be 1 to 64 of A-Z, a-z, 0-9, _ and -")
        else:
            hint = did_you_mean(key, _GROUP_KEYS + _WIDE_KEYS)
            raise _wrong(f"unknown parameter {shown(key)}{hint}")
    if len(grouped) > MAX_GROUPS:
        raise _wrong(f"a query may have {MAX_GROUPS} groups at most")
    groups = tuple(_group(suffix, given, fleet) for suffix, given in grouped.items())
    if not any(group.amounts for group in groups):
        raise _wrong("a query needs resources, as in resources=VCPU:2,MEMORY_MB:4096")
    if sum(len(group.amounts) for group in groups if not group.suffix) > MAX_GROUPS:
        raise _wrong(f"resources may list {MAX_GROUPS} classes at most")
    for limit in wide["limit"]:
        if not _LIMIT.fullmatch(limit):
            raise _wrong(f"limit must be a whole number of at least 1, not {shown(limit)}")
    return Query(
        groups,
        _isolates(wide["group_policy"], groups),
        _subtrees(wide["same_subtree"], groups),
        *_root_traits(wide["root_required"], fleet),
        int(wide["limit"][0]) if wide["limit"] else None,
    )


def _group(suffix: str, given: dict[str, list[str]], fleet: Fleet) -> Group:
    amounts = [_amounts(f"resources{suffix}", value, fleet) for value in given["resources"]]
    trees = [name.strip() for name in given["in_tree"]]
    for name in trees:
        if not name or ("," in name and name not in fleet.providers):
            raise _wrong(f"in_tree{suffix} takes one provider, not {shown(name)}")
    return Group(
        suffix,
        amounts[-1] if amounts else (),
        *_traits(f"required{suffix}", given["required"], fleet),
        *_aggregates(f"member_of{suffix}", given["member_of"]),
        trees[-1] if trees else None,
    )


def _amounts(key: str, value: str, fleet: Fleet) -> Amounts:
    amounts = {}
    for item in value.split(","):
        cls, _, number = item.partition(":")
        try:
            amounts[cls] = int(number)
        except ValueError:
            raise _wrong(f"{key} takes CLASS:AMOUNT, as in VCPU:2, not {shown(item)}") from None
        if amounts[cls] < 1:
            raise _wrong(f"{key}: the amount in {shown(item)} must be at least 1")
    _check_names(key, amounts, check_class, fleet.layout.classes)
    return tuple(amounts.items())


def _check_names(
    key: str,
    names: Iterable[str],
    check: Callable[[str, Collection[str]], str | None],
    known: Collection[str],
) -> None:
    for name in sorted(names):
        if name not in known and (wrong := check(name, known)):
            raise _wrong(f"{key}: {wrong}")


def _plain_names(key: str, names: Iterable[str]) -> frozenset[str]:
    found = frozenset(name.strip() for name in names)
    if "" in found:
        raise _wrong(f"{key} has an empty name")
    if any(name.startswith("!") for name in found):
        raise _wrong(f"{key}: '!' cannot stand inside an in: list")
    return found


def _traits(key: str, values: Sequence[str], fleet: Fleet) -> tuple[AnyOf, frozenset[str]]:
    required: list[frozenset[str]] = []
    forbidden: set[str] = set()
    for value in values:
        if value.startswith("!in:"):
            raise _wrong(f"{key} does not take !in:; forbid each trait, as in !A,!B")
        if value.startswith("in:"):
            required.append(_plain_names(key, value.removeprefix("in:").split(",")))
            continue
        for item in map(str.strip, value.split(",")):
            if item.startswith("!"):
                forbidden |= _plain_names(key, [item.lstrip("!")])
            else:
                required.append(_plain_names(key, [item]))
    _check_names(key, forbidden.union(*required), check_trait, fleet.layout.traits)
    for choice in required:
        if choice <= forbidden:
            raise _wrong(f"{key} both requires and forbids {', '.join(sorted(choice))}")
    return tuple(required), frozenset(forbidden)


def _aggregates(key: str, values: Sequence[str]) -> tuple[AnyOf, frozenset[str]]:
    required: list[frozenset[str]] = []
    forbidden: set[str] = set()
    for value in values:
        listed = value.removeprefix("!")
        if "," in listed and not listed.startswith("in:"):
            raise _wrong(f"{key} needs in: before several aggregates, as in in:a,b")
        names = _plain_names(key, listed.removeprefix("in:").split(","))
        if value.startswith("!"):
            forbidden |= names
        else:
            required.append(names)
    return tuple(required), frozenset(forbidden)


def _isolates(policies: Sequence[str], groups: Sequence[Group]) -> bool:
    for policy in policies:
        if policy not in ("none", "isolate"):
            raise _wrong(f"group_policy must be none or isolate, not {shown(policy)}")
    if not policies and sum(bool(group.suffix) for group in groups) > 1:
        raise _wrong("several suffixed groups need group_policy=none or group_policy=isolate")
    return policies[:1] == ["isolate"]


def _subtrees(values: Sequence[str], groups: Sequence[Group]) -> tuple[frozenset[str], ...]:
    lists = tuple(frozenset(map(str.strip, value.split(","))) for value in values)
    listed = frozenset[str]().union(*lists)
    suffixes = {group.suffix for group in groups} - {""}
    for suffix in sorted(listed - suffixes):
        hint = did_you_mean(suffix, suffixes)
        raise _wrong(f"same_subtree names {shown(suffix)}, which is no group's suffix{hint}")
    for group in groups:
        if not group.amounts and not group.suffix:
            raise _wrong("required, member_of and in_tree without a suffix need resources too")
        if not group.amounts and group.suffix not in listed:
            raise _wrong(f"group {group.suffix} needs resources{group.suffix} or a same_subtree")
    return lists


def _root_traits(values: Sequence[str], fleet: Fleet) -> tuple[frozenset[str], frozenset[str]]:
    if len(values) > 1:
        raise _wrong("root_required may be given only once")
    if values and values[0].startswith("in:"):
        raise _wrong("root_required does not take in:")
    required, forbidden = _traits("root_required", values, fleet)
    return frozenset[str]().union(*required), forbidden
