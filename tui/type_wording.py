"""Texts about a resource type that the command line and the screen share."""

import json
from collections.abc import Iterator

from stackview.engine import Outcome, TypeDetail, TypeProperty, TypeSummary

INERT_NOTE = "It takes any properties, creates nothing, and gives null for any attribute."
UNSUPPORTED = "not supported"
TESTED_ON = {"real": "real service", "simulator": "simulator only", None: ""}
_ACTIONS = {"update": "in place", "replace": "replaces", "refuse": "immutable"}


def describe_origin(row: TypeSummary) -> str:
    """Return what a type is an alias for and whether it is from a plugin, or an empty text."""
    notes = {"plugin": "from a plugin", "unknown": "no such type"}
    parts = (row.mapped_to and f"stands for {row.mapped_to}", notes.get(row.source))
    return ", ".join(filter(None, parts))


def describe_support(detail: TypeDetail) -> str:
    """Return a line on the type's support status, and whether stackview can create it."""
    use = "can be created" if detail.creatable else "validates and graphs, but cannot be created"
    successor = detail.substitute and f"superseded by {detail.substitute}"
    return "; ".join(filter(None, (detail.status, use, describe_origin(detail), successor)))


def describe_testing(row: TypeSummary) -> str:
    """Return a sentence on what the type has been tested against, or an empty text."""
    if row.tested_on == "simulator":
        return f"Tested only on the simulator: {row.untested_reason}."
    return "Tested against the real service." if row.tested_on else ""


def property_sections(detail: TypeDetail) -> list[tuple[str, list[TypeProperty]]]:
    both = (("Properties", detail.properties), ("Update policy", detail.update_policy))
    return [(title, properties) for title, properties in both if properties]


def describe_attributes(detail: TypeDetail) -> str:
    names = [f"{name} ({kind})" if kind else name for name, kind in detail.attributes.items()]
    return ", ".join(names + ["others that depend on its contents"] * detail.open_attributes)


def describe_property(item: TypeProperty) -> str:
    """Return a property's type, whether it is required, its default and its status on one line."""
    found = [item.type, *["required"] * item.required]
    found += [f"default {_format_default(item.default)}"] * (item.default is not None)
    found += [item.status] * (item.status != "supported" and not item.successor)
    found += [f"an old name for {item.successor}"] * bool(item.successor)
    return ", ".join(found)


def describe_changes(item: TypeProperty) -> Iterator[tuple[Outcome, str]]:
    """Yield each outcome of changing a property, with a text such as `in place (reboot)`."""
    for outcome in item.changes if item.supported else ():
        when = f" if {item.policy} is {outcome.when}" if outcome.when else ""
        yield outcome, describe_outcome(outcome) + when


def describe_outcome(outcome: Outcome) -> str:
    effects = f" ({', '.join(outcome.effects)})" if outcome.effects else ""
    return _ACTIONS[outcome.action] + effects


def _format_default(value: object) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
