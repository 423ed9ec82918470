"""Texts about the whole project, which the screen and the command share."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stackview.engine import DriftFinding, ProjectObject, ProjectSnapshot, Use

HIDDEN_HOSTS = "this cloud shows a server's host only to administrators"


def unread_notes(snapshot: "ProjectSnapshot") -> list[str]:
    """Return a sentence for each reason why something could not be read."""
    by_reason: dict[str, list[str]] = {}
    for what, why in snapshot.unread.items():
        by_reason.setdefault(why, []).append(what)
    return [f"{', '.join(names)} could not be read: {why}" for why, names in by_reason.items()]


def owner_in_words(item: "ProjectObject") -> str:
    return f"{item.owner.address}/{item.owner.resource}" if item.owner else "no stack"


def stack_graph(uses: Mapping[str, Iterable["Use"]]) -> dict[str, list[str]]:
    """Return the stacks that each stack uses, each stack after those where there is no loop."""
    needs: dict[str, list[str]] = {stack: [] for stack in uses}
    for stack, found in uses.items():
        for user in dict.fromkeys(use.by.address for use in found if use.by):
            needs.setdefault(user, []).append(stack)
    ordered: dict[str, list[str]] = {}
    while waiting := sorted(needs.keys() - ordered.keys()):
        ready = [stack for stack in waiting if all(used in ordered for used in needs[stack])]
        ordered |= {stack: needs[stack] for stack in ready or waiting[:1]}
    return ordered


def users_by_resource(uses: Iterable["Use"]) -> dict[str, list[str]]:
    """Return, by the path of each resource that is used, its users in words."""
    found: dict[str, dict[str, None]] = {}
    for use in uses:
        words = use.user_in_words + ("" if use.by else " (no stack)")
        found.setdefault(use.used.resource, {})[words] = None
    return {path: list(users) for path, users in found.items()}


def count_unowned_users(uses: Iterable["Use"]) -> int:
    return len({(use.kind, use.id) for use in uses if not use.by})


def repair_in_words(finding: "DriftFinding") -> str:
    verdicts = {
        True: "A refresh repairs this",
        False: "A refresh does not repair this",
        None: "It is not known whether a refresh repairs this",
    }
    return f"{verdicts[finding.is_repaired]}: {finding.repair}"
