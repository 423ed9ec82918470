"""`@modules/stack`: a template, planned and applied as any stack is."""

from collections.abc import Iterable
from typing import Protocol

from ...model.errors import Refused, listed
from ...model.inputs import Inputs
from ...model.plan import Change, Plan
from ...model.values import has_unknown
from ...planning.tasks import Outlook, subject_of
from ..operation import Operation
from .call import POLL_SECONDS, Call, CutShort, TaskFailed

_UNSEEN = "it may create and update, but will stop before it destroys anything"


class Stacks(Protocol):
    def preview(self, name: str, inputs: Inputs) -> Plan: ...

    def apply(self, plan: Plan, *, force: bool, rollback: bool, timeout: float) -> Operation: ...


def _preview(call: Call, stacks: Stacks) -> Plan:
    spec = call.spec
    inputs = Inputs(
        call.source(spec["template"]),
        [call.source(str(name)) for name in spec.get("environments") or ()],
        spec.get("parameters") or {},
        rehearse=bool(spec.get("rehearse")),
    )
    plan = stacks.preview(spec["name"], inputs)
    if plan.in_heat:
        raise Refused(f"'{plan.stack}' is Heat's, and a manifest applies only stackview's stacks")
    return plan


def foresee(call: Call, stacks: Stacks, first: bool, seen: set[str]) -> Outlook:
    """`seen` has the stacks that earlier tasks apply."""
    name = call.spec["name"]
    again = name in seen
    seen.add(name)
    if again or has_unknown(call.spec):
        return Outlook(f"planned when its turn comes: {_UNSEEN}", deferred=True)
    try:
        plan = _preview(call, stacks)
    except Refused as error:
        if first and call.turn.certain:
            raise
        # An earlier task may yet write the template.
        return Outlook(_UNSEEN, [f"the stack cannot be planned yet: {error}"], deferred=True)
    return Outlook(f"{plan.action} the stack '{name}'", plan=plan)


def _harms(changes: Iterable[Change], prefix: str = "") -> set[tuple[str, str]]:
    harms: set[tuple[str, str]] = set()
    for change in changes:
        done = [change.action] * (change.action in ("delete", "replace"))
        harms |= {(change.resource.removeprefix(prefix), harm) for harm in [*done, *change.effects]}
    return harms


def apply(call: Call, stacks: Stacks, shown: Plan, force: bool, minutes: float) -> Plan:
    """Nobody sees the plan that is made here, so it may harm only what `shown` said it would."""
    plan, path = _preview(call, stacks), call.turn.path
    assert shown._basis.tasks
    previewed, allowed = shown._basis.tasks.stacks.get(path), set()
    if previewed and previewed[0] != plan._basis.cloud:
        raise TaskFailed(f"stack '{plan.stack}' was previewed on another cloud")
    if previewed == subject_of(plan):
        members = (change for change in shown.changes if change.resource.startswith(path + "/"))
        allowed = _harms(members, path + "/")
    if unseen := sorted(_harms(plan.changes) - allowed):
        raise TaskFailed(
            f"the preview did not show what this would do to stack '{plan.stack}': "
            f"{listed([f'{resource} ({harm})' for resource, harm in unseen])}. "
            "Nothing was changed; `retry` shows that plan and asks"
        )
    rollback = bool(call.spec.get("rollback"))
    operation = stacks.apply(plan, force=force, rollback=rollback, timeout=minutes)
    changing = sum(change.action != "keep" for change in plan.changes)
    call.say(f"stack '{plan.stack}': {plan.action}, {changing} to change")
    cancelled = False
    while not operation.wait(POLL_SECONDS):
        if call.stopped() and not cancelled:
            operation.cancel()
            cancelled = True
    if failure := operation.failure:
        cause = f"{failure.resource}: {failure.reason}" if failure.resource else failure.reason
        reason = f"stack '{plan.stack}' is {operation.status}: {cause}"
        raise CutShort(reason) if cancelled else TaskFailed(reason)
    return plan
