"""Finds the steps that a cloud's default policy would let only an admin take."""

from collections.abc import Iterator

from ..clouds import Cloud
from ..resources.contract import Properties
from .resource_plan import ResourcePlan


def doubt_about_rights(planned: ResourcePlan, properties: Properties, cloud: Cloud) -> str | None:
    """Return why the user may be forbidden a step, or None if nothing suggests that.

    It is no refusal, since a cloud's policy can differ from the default and cannot be read.
    """
    what = next(_admin_only_parts(planned, properties), None)
    if what is None or cloud.is_admin:
        return None
    return f"{what} needs an admin, unless the cloud's policy allows it to this user"


def _admin_only_parts(planned: ResourcePlan, properties: Properties) -> Iterator[str]:
    """Yield the type, and each property that the step sets, if it is for admins only."""
    label, decision = planned.node.label, planned.decision
    for entry in planned.desired.kind.admin_only:
        name, _, value = entry.partition("=")
        if not name:
            yield label
        elif decision.action != "update" or name in decision.changed:
            if value and properties.get(name) == value:
                yield f"'{name}: {value}' of {label}"
            elif not value and properties.get(name) not in (None, False, []):
                yield f"'{name}' of {label}"
