"""Calls that the cloud file says must fail."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from ..contract import Fields
from ..kinds import display_name, require_kind
from .objects import ObjectStore


def take_fault(store: ObjectStore, call: str, kind: str, name: str) -> str | None:
    """Return the message of the first fault that matches a call, and use up one of its times."""
    faults: Sequence[Fields] = store.settings["faults"]
    for index, fault in enumerate(faults):
        spelt = require_kind(kind).name if "." in fault["kind"] else display_name(kind)
        asked = ((call, fault["call"]), (spelt, fault["kind"]), (name, fault["name"]))
        if fault["times"] == 0 or not all(fnmatchcase(*pair) for pair in asked):
            continue
        if fault["times"] is not None:
            spent = {**fault, "times": fault["times"] - 1}
            store.set("faults", [*faults[:index], spent, *faults[index + 1 :]])
        return str(fault["message"] or f"the cloud file makes '{call} {spelt}' fail")
    return None
