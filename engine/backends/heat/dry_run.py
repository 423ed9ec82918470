"""The dry run of a plan that Heat will carry out.

It is stackview's runner that tries the plan, and Heat has another order and other habits. So the
plan gets no effects from the dry run, and only a failure that Heat cannot avoid makes it `no-fit`,
or a delete that takes something from another stack.
"""

import re
from collections.abc import Mapping

from ...clouds import Cloud
from ...clouds.simulated.copies import CloudCopy
from ...dryrun.findings import Findings, merge
from ...dryrun.run import FailedStep
from ...dryrun.selection import TypeFilter
from ...dryrun.verdict import try_plan
from ...inventory.copying import copy_cloud
from ...model.errors import CloudError
from ...model.plan import Plan
from ...model.records import is_within_any
from ...planning.context import PriorState
from ...store import Store
from .lenient_cloud import knows_only_heat
from .types import HeatTypes, SchemaOnlyHeatType

# The name of a port that Heat makes for a server, and deletes with it.
_INTERNAL_PORT = re.compile(r".+-port-\d+")
# The kinds of object that a service itself lets block a delete. The other refusals are stackview's.
_BLOCKING_KINDS = ("port", "floatingip", "snapshot")
# The types that stackview does not run for Heat, but that take nothing from any other service.
_WITHIN_HEAT = re.compile(r".*(Deployment(s|Group)|WaitConditionHandle|AccessPolicy)")
_UNTRIED = "the dry run cannot try its type"
_ONLY_HEAT = "only Heat's address is known, so it cannot be tried"


def with_verdict(
    plan: Plan, prior: PriorState, types: HeatTypes, cloud: Cloud, store: Store
) -> Plan:
    """Return the plan with the fit that its dry run finds."""
    steps = [change for change in plan.changes if change.action != "keep"]
    untried = [(c.resource, _UNTRIED) for c in steps if _may_use_cloud_unseen(types, c.type)]
    changed, known = {change.type for change in steps}, TypeFilter(types)
    made, named = known.kinds_made_by(changed), known.kinds_named_by(changed)
    if not (made or named):
        return merge(plan, Findings(doubts=untried))
    if knows_only_heat(cloud):
        unread = [(c.resource, _ONLY_HEAT) for c in steps if known.uses_cloud(c.type)]
        return merge(plan, Findings(doubts=unread + untried))
    paths = {record.id: record.path for record in prior.records if record.id}
    try:
        copy = copy_cloud(cloud, store, made, named, prior.records)
    except CloudError as error:
        return merge(plan, Findings(doubts=[("", f"the cloud could not be read: {error}")]))
    _mark_internal_ports(copy, paths)
    judge = _FailureJudge(plan, types, copy, paths)
    found = try_plan(plan, prior, types, copy, store)
    certain = {failure.path: judge.is_certain(failure) for failure in found.failures}
    failed = [(path, text) for path, text in found.obstacles if path in certain]
    doubts = [(path, f"Heat may fail here: {text}") for path, text in failed if not certain[path]]
    obstacles = [(path, text) for path, text in failed if certain[path]]
    if plan.action == "delete":  # Whatever the order, nothing of the stack is left in the end.
        obstacles += found.harms_to_others
    doubts += found.doubts + untried
    return merge(
        plan, Findings(obstacles=obstacles, doubts=doubts, isolated_doubts=found.isolated_doubts)
    )


def _may_use_cloud_unseen(types: HeatTypes, name: str) -> bool:
    """Say whether a type may make cloud objects, though the dry run cannot run it."""
    is_untried = isinstance(types.get(name), SchemaOnlyHeatType)
    return is_untried and not _WITHIN_HEAT.fullmatch(name)


def _mark_internal_ports(copy: CloudCopy, paths: Mapping[str, str]) -> None:
    """Make the ports that Heat made for the stack's servers go with those servers."""
    for server in copy.store.all("server"):
        for id in server["ports"] if server["id"] in paths else ():
            port = copy.store.require("port", id)
            if id not in paths and _INTERNAL_PORT.fullmatch(port["name"]):
                copy.store.save(port | {"made_for_server": True})


class _FailureJudge:
    """Tells whether a step that failed in the dry run would fail in Heat, in any order."""

    def __init__(
        self, plan: Plan, types: HeatTypes, copy: CloudCopy, paths: Mapping[str, str]
    ) -> None:
        """`paths` has, by id, the resource of each of the stack's objects."""
        self._types, self._objects, self._paths = types, copy.store, paths
        self._changes = {c.resource: c for c in plan.changes if c.action != "keep"}
        steps = [c for c in self._changes.values() if not c.container]
        # The resources that may give up what they hold.
        self._releasing = [c.resource for c in steps if c.action != "create"]
        self._removes = any(c.action in ("delete", "replace") for c in steps)
        # A type that stackview does not implement may make or remove anything.
        self._is_opaque = any(isinstance(types.get(c.type), SchemaOnlyHeatType) for c in steps)

    def _stays(self, id: str) -> bool:
        """Say whether the plan leaves alone an object, and the device that has it."""
        device = (self._objects.find_any(id) or {}).get("device_id") or ""
        paths = (self._paths.get(each) for each in (id, device.removeprefix("lb-")))
        return not any(path and is_within_any(path, self._releasing) for path in paths)

    def is_certain(self, failure: FailedStep) -> bool:
        change = self._changes.get(failure.path)
        if change is None or self._is_opaque:
            return False
        if failure.deleting:
            holders = map(self._objects.find_any, filter(self._stays, failure.holders))
            own = self._types.get(change.type)
            blocking = (
                (*_BLOCKING_KINDS, "server") if own and own.kind == "volume" else _BLOCKING_KINDS
            )
            return any(holder and holder["kind"] in blocking for holder in holders)
        if failure.holders:
            return all(map(self._stays, failure.holders))
        # Heat takes over a link, such as a floating IP's, where stackview refuses to.
        is_link = (kind := self._types.get(change.type)) and kind.is_link
        return change.action == "create" and not (is_link or self._removes)
