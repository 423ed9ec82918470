"""`@modules/stack`: a template, planned and applied as any stack is."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from ...model.binding import LOCAL, Binding
from ...model.errors import InvalidInput, Refused, listed
from ...model.inputs import Inputs
from ...model.plan import Change, Plan
from ...model.records import is_within
from ...model.values import MASK, Unknown, Value, conceal, has_unknown, mask
from ...planning.tasks import UNPLANNED, Outlook, subject_of
from ...settings import global_environments
from ..operation import Operation
from .call import POLL_SECONDS, Call, CutShort, TaskFailed
from .previewed_files import SHARED_ENVIRONMENTS, FileRecorder

_UNSEEN = "it may create and update, but will stop before it destroys anything"


class Stacks(Protocol):
    @property
    def config(self) -> Path: ...

    def binding_for(self, name: str | None) -> str: ...

    def preview(self, name: str, inputs: Inputs) -> Plan: ...

    def apply(self, plan: Plan, *, force: bool, rollback: bool, timeout: float) -> Operation: ...


def record_files(call: Call, stacks: Stacks, recorder: FileRecorder) -> None:
    """Record the task's template, its environments and all that they name.

    It needs no plan, so it also works while some parameters are unknown. The values of the
    template's hidden parameters become secrets of the manifest.
    """
    from ...language import file_key, load_definition

    template, listing, given = map(call.spec.get, ("template", "environments", "parameters"))
    names = [str(n) for n in listing if not has_unknown(n)] if isinstance(listing, list) else []
    shared, environments = global_environments(stacks.config), [*map(call.source, names)]
    recorder.record([stacks.config / SHARED_ENVIRONMENTS])
    for name in [template, *names] if isinstance(template, str) else names:
        recorder.record(file_key(str(path)) for path in (call.places(name)[0], call.source(name)))
    if not isinstance(template, str):
        return
    entries = given.items() if isinstance(given, dict) else ()
    known = {name: value for name, value in entries if not has_unknown(value)}
    # The plan reports a fault, and an earlier task may yet write what is missing.
    with suppress(InvalidInput):
        definition = load_definition(call.source(template), [*shared, *environments], known)
        recorder.record(definition.files)
        for name in known.keys() & (definition.secrets or {}).keys():
            call.secrets.notice(conceal(known[name]))


def _preview(call: Call, stacks: Stacks) -> Plan:
    spec = call.spec
    inputs = Inputs(
        call.source(spec["template"]),
        [call.source(str(name)) for name in spec.get("environments") or ()],
        call.secrets.marked(spec.get("parameters") or {}),
        rehearse=bool(spec.get("rehearse")),
    )
    plan = stacks.preview(spec["name"], inputs)
    if plan.in_heat:
        raise Refused(f"'{plan.stack}' is Heat's, and a manifest applies only stackview's stacks")
    return plan


def _on(cloud: str) -> str:
    return "" if cloud in ("", LOCAL) else f" on {Binding.parse(cloud).label}"


def deferred(stacks: Stacks, name: object, why: str = "") -> Outlook:
    """Describe a stack that cannot be planned yet. Its cloud and region are settled now."""
    try:
        cloud = stacks.binding_for(name if isinstance(name, str) else None)
    except Refused as error:
        cloud, why = "", why or str(error)  # An earlier task may yet set the cloud up.
    warnings = [f"the stack cannot be planned yet: {why}"] if why else []
    note = f"planned{_on(cloud)} when its turn comes: {_UNSEEN}"
    return Outlook(note, warnings, deferred=True, cloud=cloud)


def foresee(call: Call, stacks: Stacks, first: bool, seen: set[str]) -> Outlook:
    """`seen` has the stacks that earlier tasks apply."""
    name = call.spec["name"]
    again = name in seen
    seen.add(name)
    if again or has_unknown(call.spec):
        return deferred(stacks, name)
    try:
        plan = _preview(call, stacks)
    except Refused as error:
        if first and call.turn.certain:
            raise
        # An earlier task may yet write the template.
        return deferred(stacks, name, str(error))
    return Outlook(f"{plan.action} the stack '{name}'{_on(plan._basis.cloud)}", plan=plan)


def _harms(changes: Iterable[Change]) -> set[tuple[str, str]]:
    harms: set[tuple[str, str]] = set()
    for change in changes:
        done = [change.action] * (change.action in ("delete", "replace"))
        harms |= {(change.resource, harm) for harm in [*done, *change.effects]}
    return harms


def _is_plain(value: Value) -> bool:
    text = json.dumps(value)
    return MASK not in text and json.dumps(mask(Unknown())) not in text


def _additions(plan: Plan, shown: list[Change], by_value: bool) -> Iterator[tuple[str, str]]:
    """What `plan` would create or update that `shown` does not list."""
    planned = {change.resource: change for change in shown if change.action != "delete"}
    deferred = [change.resource for change in shown if change.deferred]
    for change in plan.changes:
        path, seen = change.resource, planned.get(change.resource)
        if change.action in ("keep", "delete") or any(is_within(path, p) for p in deferred):
            continue
        if seen is None or seen.action == "keep":
            yield path, change.action
        elif by_value:
            values = {diff.property: diff.after for diff in seen.diff}
            for diff in change.diff:
                value = values.get(diff.property, diff.before)
                if value != diff.after and _is_plain([value, diff.after]):
                    yield path, diff.property


def _unseen(plan: Plan, shown: Plan, path: str) -> set[tuple[str, str]]:
    """What `plan` would do to each resource beyond what `shown` showed for the task at `path`."""
    tasks = shown._basis.tasks
    assert tasks
    if not (previewed := tasks.stacks.get(path)):
        return _harms(plan.changes)
    unplanned = previewed[2] == UNPLANNED
    # A stack whose name was not known may turn out to exist, and then has a cloud of its own.
    if previewed[0] != plan._basis.cloud and not (unplanned and plan._basis.revision):
        raise TaskFailed(
            f"stack '{plan.stack}' was previewed on another cloud or region: "
            f"{Binding.parse(previewed[0]).label}"
        )
    if unplanned:
        return _harms(plan.changes)
    members = [
        replace(change, resource=change.resource.removeprefix(f"{path}/"))
        for change in shown.changes
        if change.resource.startswith(f"{path}/")
    ]
    # A stack that does not exist gets a new id in each plan.
    is_new = previewed[2] == plan._basis.revision == 0
    if not (is_new or previewed == subject_of(plan)):
        members = []  # They were changes to the stack as it was then.
    # Without digests of the files, only the values can tell of an edit.
    by_value = tasks.read_at is None and not is_new
    return (_harms(plan.changes) - _harms(members)) | set(_additions(plan, members, by_value))


def apply(call: Call, stacks: Stacks, shown: Plan, force: bool, minutes: float) -> Plan:
    """Plan the stack again and apply that, unless it goes beyond what `shown` showed."""
    plan = _preview(call, stacks)
    basis, seen = plan._basis, shown._basis
    assert basis.definition
    call.check_files([*basis.definition.files, stacks.config / SHARED_ENVIRONMENTS])
    if unseen := sorted(_unseen(plan, shown, call.turn.path)):
        raise TaskFailed(
            f"the preview did not show what this would do to stack '{plan.stack}': "
            f"{listed([f'{resource} ({what})' for resource, what in unseen])}. "
            "Nothing was changed; `retry` shows that plan and asks"
        )
    # The runner stops before it destroys a volume that was not shown as lost.
    plan = replace(plan, _basis=replace(basis, lost=seen.lost, spared=basis.spared | seen.spared))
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
