"""Parsing Placement's query string for allocation candidates, with names in place of UUIDs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from urllib.parse import parse_qsl

from ..model.errors import InvalidInput, Problem, did_you_mean
from ..model.values import format_value
from .fleet import Fleet
from .search import MAX_GROUPS, Amounts, AnyOf, RequestGroup
from .validation import check_class, check_trait

_GROUP_KEYS = ("resources", "required", "member_of", "in_tree")
_QUERY_KEYS = ("limit", "group_policy", "root_required", "same_subtree")
_GROUP_KEY = re.compile(f"({'|'.join(_GROUP_KEYS)})([A-Za-z0-9_-]{{0,64}})")
_LIMIT = re.compile(r"[1-9][0-9]{0,17}")
_MAX_LENGTH = 65536


@dataclass(frozen=True, slots=True)
class Query:
    """A parsed query for allocation candidates. `isolate` stands for `group_policy=isolate`."""

    groups: tuple[RequestGroup, ...]
    isolate: bool = False
    same_subtree: tuple[frozenset[str], ...] = ()
    root_required: frozenset[str] = frozenset()
    root_forbidden: frozenset[str] = frozenset()
    limit: int | None = None


def _invalid(message: str) -> InvalidInput:
    return InvalidInput(Problem(message))


def parse_query(text: str, fleet: Fleet) -> Query:
    """Parse a query string, and raise `InvalidInput` wherever Placement would answer HTTP 400.

    Custom classes and traits must exist in the fleet.
    """
    if len(text) > _MAX_LENGTH:
        raise _invalid(f"a query may be {_MAX_LENGTH} characters long at most")
    overall: dict[str, list[str]] = defaultdict(list)
    grouped: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for key, value in parse_qsl(text.strip().removeprefix("?"), keep_blank_values=True):
        if key in _QUERY_KEYS:
            overall[key].append(value)
        elif match := _GROUP_KEY.fullmatch(key):
            grouped[match[2]][match[1]].append(value)
        elif key.startswith(_GROUP_KEYS):
            rule = "must be 1 to 64 of A-Z, a-z, 0-9, _ and -"
            raise _invalid(f"the suffix of {format_value(key)} {rule}")
        else:
            hint = did_you_mean(key, _GROUP_KEYS + _QUERY_KEYS)
            raise _invalid(f"unknown parameter {format_value(key)}{hint}")
    if len(grouped) > MAX_GROUPS:
        raise _invalid(f"a query may have {MAX_GROUPS} groups at most")
    groups = tuple(_parse_group(suffix, given, fleet) for suffix, given in grouped.items())
    if not any(group.amounts for group in groups):
        raise _invalid("a query needs resources, as in resources=VCPU:2,MEMORY_MB:4096")
    if sum(len(group.amounts) for group in groups if not group.suffix) > MAX_GROUPS:
        raise _invalid(f"resources may list {MAX_GROUPS} classes at most")
    for limit in overall["limit"]:
        if not _LIMIT.fullmatch(limit):
            raise _invalid(f"limit must be a whole number of at least 1, not {format_value(limit)}")
    return Query(
        groups,
        _parse_group_policy(overall["group_policy"], groups),
        _parse_subtrees(overall["same_subtree"], groups),
        *_parse_root_traits(overall["root_required"], fleet),
        int(overall["limit"][0]) if overall["limit"] else None,
    )


def _parse_group(suffix: str, given: dict[str, list[str]], fleet: Fleet) -> RequestGroup:
    amounts = [_parse_amounts(f"resources{suffix}", value, fleet) for value in given["resources"]]
    trees = [name.strip() for name in given["in_tree"]]
    for name in trees:
        if not name or ("," in name and name not in fleet.providers):
            raise _invalid(f"in_tree{suffix} takes one provider, not {format_value(name)}")
    return RequestGroup(
        suffix,
        amounts[-1] if amounts else (),
        *_parse_traits(f"required{suffix}", given["required"], fleet),
        *_parse_aggregates(f"member_of{suffix}", given["member_of"]),
        trees[-1] if trees else None,
    )


def _parse_amounts(key: str, value: str, fleet: Fleet) -> Amounts:
    amounts = {}
    for item in value.split(","):
        cls, _, number = item.partition(":")
        try:
            amounts[cls] = int(number)
        except ValueError:
            message = f"{key} takes CLASS:AMOUNT, as in VCPU:2, not {format_value(item)}"
            raise _invalid(message) from None
        if amounts[cls] < 1:
            raise _invalid(f"{key}: the amount in {format_value(item)} must be at least 1")
    _raise_first(key, (check_class(cls, fleet.layout.classes) for cls in sorted(amounts)))
    return tuple(amounts.items())


def _raise_first(key: str, problems: Iterable[str | None]) -> None:
    for problem in filter(None, problems):
        raise _invalid(f"{key}: {problem}")


def _parse_names(key: str, names: Iterable[str]) -> frozenset[str]:
    found = frozenset(name.strip() for name in names)
    if "" in found:
        raise _invalid(f"{key} has an empty name")
    if any(name.startswith("!") for name in found):
        raise _invalid(f"{key}: '!' cannot stand inside an in: list")
    return found


def _parse_traits(key: str, values: Sequence[str], fleet: Fleet) -> tuple[AnyOf, frozenset[str]]:
    required: list[frozenset[str]] = []
    forbidden: set[str] = set()
    for value in values:
        if value.startswith("!in:"):
            raise _invalid(f"{key} does not take !in:; forbid each trait, as in !A,!B")
        if value.startswith("in:"):
            required.append(_parse_names(key, value.removeprefix("in:").split(",")))
            continue
        for item in map(str.strip, value.split(",")):
            if item.startswith("!"):
                forbidden |= _parse_names(key, [item.lstrip("!")])
            else:
                required.append(_parse_names(key, [item]))
    names = sorted(forbidden.union(*required))
    _raise_first(key, (check_trait(name, fleet.layout.traits) for name in names))
    for choice in required:
        if choice <= forbidden:
            raise _invalid(f"{key} both requires and forbids {', '.join(sorted(choice))}")
    return tuple(required), frozenset(forbidden)


def _parse_aggregates(key: str, values: Sequence[str]) -> tuple[AnyOf, frozenset[str]]:
    required: list[frozenset[str]] = []
    forbidden: set[str] = set()
    for value in values:
        listed = value.removeprefix("!")
        if "," in listed and not listed.startswith("in:"):
            raise _invalid(f"{key} needs in: before several aggregates, as in in:a,b")
        names = _parse_names(key, listed.removeprefix("in:").split(","))
        if value.startswith("!"):
            forbidden |= names
        else:
            required.append(names)
    return tuple(required), frozenset(forbidden)


def _parse_group_policy(policies: Sequence[str], groups: Sequence[RequestGroup]) -> bool:
    for policy in policies:
        if policy not in ("none", "isolate"):
            raise _invalid(f"group_policy must be none or isolate, not {format_value(policy)}")
    if not policies and sum(bool(group.suffix) for group in groups) > 1:
        raise _invalid("several suffixed groups need group_policy=none or group_policy=isolate")
    return policies[:1] == ["isolate"]


def _parse_subtrees(
    values: Sequence[str], groups: Sequence[RequestGroup]
) -> tuple[frozenset[str], ...]:
    lists = tuple(frozenset(map(str.strip, value.split(","))) for value in values)
    listed = frozenset[str]().union(*lists)
    suffixes = {group.suffix for group in groups} - {""}
    for suffix in sorted(listed - suffixes):
        hint = did_you_mean(suffix, suffixes)
        raise _invalid(
            f"same_subtree names {format_value(suffix)}, which is no group's suffix{hint}"
        )
    for group in groups:
        if not group.amounts and not group.suffix:
            raise _invalid("required, member_of and in_tree without a suffix need resources too")
        if not group.amounts and group.suffix not in listed:
            raise _invalid(f"group {group.suffix} needs resources{group.suffix} or a same_subtree")
    return lists


def _parse_root_traits(
    values: Sequence[str], fleet: Fleet
) -> tuple[frozenset[str], frozenset[str]]:
    if len(values) > 1:
        raise _invalid("root_required may be given only once")
    if values and values[0].startswith("in:"):
        raise _invalid("root_required does not take in:")
    required, forbidden = _parse_traits("root_required", values, fleet)
    return frozenset[str]().union(*required), forbidden
