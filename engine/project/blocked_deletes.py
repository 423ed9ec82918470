"""Names the stacks that stand in the way of a delete, beyond the first that its dry run meets.

A dry run goes no further than a step that fails, so it may never reach the network behind a router.
"""

from collections.abc import Callable
from dataclasses import replace

from ..dryrun.findings import Findings, merge
from ..model.errors import join_names
from ..model.fit import combined_fit
from ..model.plan import Plan
from ..model.views import HEAT_PREFIX
from ..resources.registry import TypeRegistry
from .snapshot import ProjectSnapshot
from .stack_resources import kind_of
from .uses import Use

# By the kind of an object: the kinds of user that keep the cloud from deleting it.
_BLOCKED_BY = {
    "network": ("port", "server", "loadbalancer"),
    "subnet": ("port", "server", "loadbalancer"),
    "security_group": ("port", "server"),
    "router": (
        "OS::Neutron::ExtraRoute",
        "OS::Neutron::ExtraRouteSet",
        "OS::Neutron::RouterInterface",
    ),
}


def with_blocking_stacks(
    plan: Plan, read_users: Callable[[set[str]], ProjectSnapshot | None], types: TypeRegistry
) -> Plan:
    """Return a delete's plan, as `no-fit` if another stack uses what it deletes."""
    kinds = {
        change.resource: kind
        for change in plan.changes
        if change.action == "delete" and change.deletion_policy != "Retain"
        if (found := types.get(change.type)) and not found.is_link
        if (kind := kind_of(found)) in _BLOCKED_BY
    }
    snapshot = read_users({*kinds.values()}) if kinds else None
    if snapshot is None:
        return plan
    address = HEAT_PREFIX * plan.in_heat + plan.stack
    said = " ".join((*plan.refusals, *plan.fit.reasons))

    def is_news(use: Use) -> bool:
        blocking = _BLOCKED_BY.get(kinds.get(use.used.resource, ""), ())
        return bool(use.by and use.kind in blocking and str(use.by) not in said)

    users: dict[str, list[str]] = {}
    for use in filter(is_news, snapshot.used_by(address)):
        users.setdefault(use.used.resource, []).append(str(use.by))
    obstacles = [(path, f"it is used by {join_names(names, 8)}") for path, names in users.items()]
    if not obstacles:
        return plan
    blocked = merge(plan, Findings(obstacles=obstacles))
    stored = combined_fit(plan.inputs.dry_run_fit, blocked.inputs.dry_run_fit)
    return replace(blocked, inputs=replace(blocked.inputs, dry_run_fit=stored))
