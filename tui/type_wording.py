"""What the command and the screen both say of a resource type."""

import json
from collections.abc import Iterator

from stackview.engine import Outcome, TypeDetail, TypeProperty, TypeSummary

INERT_NOTE = "It takes any properties, creates nothing, and gives null for any attribute."
UNSUPPORTED = "not supported"
_ACTIONS = {"update": "in place", "replace": "replaces", "refuse": "immutable"}


def describe_origin(row: TypeSummary) -> str:
    notes = {"plugin": "from a plugin", "unknown": "no such type"}
    parts = (row.mapped_to and f"stands for {row.mapped_to}", notes.get(row.source))
    return ", ".join(filter(None, parts))


def describe_support(detail: TypeDetail) -> str:
    use = "can be created" if detail.creatable else "validates and graphs, but cannot be created"
    successor = detail.substitute and f"superseded by {detail.substitute}"
    return "; ".join(filter(None, (detail.status, use, describe_origin(detail), successor)))


def property_sections(detail: TypeDetail) -> list[tuple[str, list[TypeProperty]]]:
    both = (("Properties", detail.properties), ("Update policy", detail.update_policy))
    return [(title, properties) for title, properties in both if properties]


def describe_attributes(detail: TypeDetail) -> str:
    names = [f"{name} ({kind})" if kind else name for name, kind in detail.attributes.items()]
    return ", ".join(names + ["others that depend on its contents"] * detail.open_attributes)


def describe_property(item: TypeProperty) -> str:
    found = [item.type, *["required"] * item.required]
    found += [f"default {_spelled(item.default)}"] * (item.default is not None)
    found += [item.status] * (item.status != "supported" and not item.successor)
    found += [f"an old name for {item.successor}"] * bool(item.successor)
    return ", ".join(found)


def describe_changes(item: TypeProperty) -> Iterator[tuple[Outcome, str]]:
    for outcome in item.changes if item.supported else ():
        when = f" if {item.policy} is {outcome.when}" if outcome.when else ""
        effects = f" ({', '.join(outcome.effects)})" if outcome.effects else ""
        yield outcome, f"{_ACTIONS[outcome.action]}{effects}{when}"


def _spelled(value: object) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
