"""Warns of the scaling policies whose signals nobody will receive."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from shlex import join

from ..model.changes import Change
from ..model.errors import join_names
from ..model.plan import Plan
from ..model.records import Record
from ..resources.containers import ScalingPolicyType
from ..resources.registry import TypeRegistry


def warn_of_unheard_policies(
    plan: Plan,
    records: Sequence[Record],
    types: TypeRegistry,
    listened_urls: Callable[[], Collection[str]],
) -> Plan:
    """Return the plan with a warning for each reason why alarms could not scale its groups."""
    staying = [change for change in plan.changes if change.action != "delete"]
    policy_types = {
        name for name in {c.type for c in staying} if isinstance(types.get(name), ScalingPolicyType)
    }
    if not policy_types or plan.inputs.scaling:
        return plan
    recorded = {r.path: r.data for r in records if r.built and r.retired_by is None}
    recorded |= {path: adoption.data for path, adoption in plan.inputs.adopted.items()}
    needed = {path for change in staying for path in change.requires}
    listened = cache(listened_urls)
    # By the signal URL that they were made for, and by whether this plan makes them.
    unheard: dict[tuple[str | None, bool], list[Change]] = {}
    for change in (change for change in staying if change.type in policy_types):
        is_new = change.action == "replace" or change.resource not in recorded
        url = plan.inputs.signal_url if is_new else recorded[change.resource].get("listener")
        # An old policy without an address matters only if something uses it.
        if url not in listened() if url else is_new or change.resource in needed:
            unheard.setdefault((url, is_new and not url), []).append(change)
    warnings = (
        policies[0].location.problem(
            f"nobody will listen for alarms to {join_names([c.resource for c in policies])}"
            + _advice(plan.stack, policies[0].resource, url, is_new)
        )
        for (url, is_new), policies in unheard.items()
    )
    return replace(plan, warnings=(*plan.warnings, *warnings))


def _advice(stack: str, policy: str, url: str | None, is_new: bool) -> str:
    if url:
        command = join(["stackview", "listen", "--signal-url", url])
        return f" until the shell command `{command}` runs, or a worker"
    if is_new:
        command = join(["stackview", "signal", stack, policy])
        return f", since there is no --signal-url; the shell command `{command}` scales by hand"
    command = join(["stackview", "replace", stack, policy, "--signal-url", "URL"])
    return f", for want of an address; the shell command `{command}` gives a policy one"
