"""`@modules/stack`: a task that plans and applies a template, like any other stack."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from ...model.changes import Change
from ...model.cloud_binding import LOCAL, CloudBinding
from ...model.errors import InvalidInput, NoFit, Refused, join_names
from ...model.inputs import Inputs
from ...model.plan import Plan
from ...model.records import is_within
from ...model.values import MASK, Unknown, Value, conceal, has_unknown, mask
from ...running.operation import Operation
from ...settings import global_environments
from ..errors import TaskFailed, TaskInterrupted
from ..previewed_files import SHARED_ENVIRONMENTS, FileRecorder
from .context import POLL_SECONDS, TaskContext, TaskPreview

# Stands for the revision of a stack that the preview could not plan yet.
UNPLANNED = -1
_DEFERRED_NOTE = "it may create and update, but will stop before it destroys anything"


class StackEngine(Protocol):
    """The part of the engine that a stack task uses."""

    @property
    def config(self) -> Path: ...

    def binding_for(self, name: str | None) -> str: ...

    def preview(self, name: str, inputs: Inputs, *, wait: bool) -> Plan: ...

    def verdict(self, plan: Plan) -> Plan: ...

    def apply(self, plan: Plan, *, force: bool, rollback: bool, timeout: float) -> Operation: ...


def plan_target(plan: Plan) -> tuple[str, str, int]:
    """Return the cloud, the id and the revision of the stack that a plan was made for."""
    return plan.inputs.cloud, plan.inputs.stack_id, plan.inputs.revision


def spec_digest(spec: Value) -> str:
    """Return a digest that tells whether a task's spec is still the one that was previewed."""
    return hashlib.sha256(json.dumps(spec, sort_keys=True, default=str).encode()).hexdigest()


def record_files(call: TaskContext, stacks: StackEngine, recorder: FileRecorder) -> None:
    """Record the task's template, its environments and all that they name.

    It needs no plan, so it also works while some parameters are unknown. The values of the
    template's hidden parameters become secrets of the manifest.
    """
    from ...language.file_keys import file_key
    from ...language.loading import load_definition

    template, listing, given = map(call.spec.get, ("template", "environments", "parameters"))
    names = [str(n) for n in listing if not has_unknown(n)] if isinstance(listing, list) else []
    shared, environments = global_environments(stacks.config), [*map(call.source_path, names)]
    recorder.record([stacks.config / SHARED_ENVIRONMENTS])
    for name in [template, *names] if isinstance(template, str) else names:
        paths = call.source_candidates(name)[0], call.source_path(name)
        recorder.record(file_key(str(path)) for path in paths)
    if not isinstance(template, str):
        return
    entries = given.items() if isinstance(given, dict) else ()
    known = {name: value for name, value in entries if not has_unknown(value)}
    # Planning reports any error, and an earlier task may yet write what is missing.
    with suppress(InvalidInput):
        definition = load_definition(call.source_path(template), [*shared, *environments], known)
        recorder.record(definition.files)
        for name in known.keys() & (definition.secrets or {}).keys():
            call.secrets.collect(conceal(known[name]))


def _plan_stack(call: TaskContext, stacks: StackEngine) -> Plan:
    """Return the plan of a task's stack, with its verdict still pending."""
    spec = call.spec
    inputs = Inputs(
        call.source_path(spec["template"]),
        [call.source_path(str(name)) for name in spec.get("environments") or ()],
        call.secrets.mark_entries(spec.get("parameters") or {}),
        rehearse=bool(spec.get("rehearse")),
    )
    plan = stacks.preview(spec["name"], inputs, wait=False)
    if plan.in_heat:
        raise Refused(f"'{plan.stack}' is Heat's, and a manifest applies only stackview's stacks")
    return plan


def _cloud_suffix(cloud: str) -> str:
    return "" if cloud in ("", LOCAL) else f" on {CloudBinding.parse(cloud).label}"


def deferred_preview(stacks: StackEngine, name: object, why: str = "") -> TaskPreview:
    """Return the preview of a stack that cannot be planned yet. Only its cloud is chosen now."""
    try:
        cloud = stacks.binding_for(name if isinstance(name, str) else None)
    except Refused as error:
        cloud, why = "", why or str(error)  # An earlier task may yet set the cloud up.
    warnings = [f"the stack cannot be planned yet: {why}"] if why else []
    note = f"planned{_cloud_suffix(cloud)} when its turn comes: {_DEFERRED_NOTE}"
    return TaskPreview(note, warnings, deferred=True, cloud=cloud)


def preview_stack(
    call: TaskContext, stacks: StackEngine, first: bool, seen: set[str]
) -> TaskPreview:
    """Plan a task's stack, or defer that if it depends on earlier tasks.

    `first` says that no task runs before it. `seen` has the stacks that earlier tasks apply.
    """
    name = call.spec["name"]
    again = name in seen
    seen.add(name)
    if again or has_unknown(call.spec):
        return deferred_preview(stacks, name)
    try:
        untried = _plan_stack(call, stacks)
        plan = stacks.verdict(untried)
    except Refused as error:
        if first and call.step.certain:
            raise
        # An earlier task may yet write the template.
        return deferred_preview(stacks, name, str(error))
    note = f"{plan.action} the stack '{name}'{_cloud_suffix(plan.inputs.cloud)}"
    return TaskPreview(note, plan=plan, before_dry_run=untried)


def _harms(changes: Iterable[Change]) -> set[tuple[str, str]]:
    """Return a (resource, what) pair for each delete, replacement and side effect."""
    harms: set[tuple[str, str]] = set()
    for change in changes:
        done = [change.action] * (change.action in ("delete", "replace"))
        harms |= {(change.resource, harm) for harm in [*done, *change.effects]}
    return harms


def _is_comparable(value: Value) -> bool:
    """Return whether a value of a diff is free of masked secrets and unknowns."""
    text = json.dumps(value)
    return MASK not in text and json.dumps(mask(Unknown())) not in text


def _unpreviewed_writes(
    plan: Plan, shown: list[Change], by_value: bool
) -> Iterator[tuple[str, str]]:
    """Yield a (resource, what) pair for each create or update in `plan` that `shown` lacks.

    With `by_value`, a property that gets another value than was shown counts too.
    """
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
                if value != diff.after and _is_comparable([value, diff.after]):
                    yield path, diff.property


def _unpreviewed_changes(plan: Plan, shown: Plan, path: str) -> set[tuple[str, str]]:
    """Return what `plan` would do beyond what the preview `shown` listed for the task at `path`."""
    tasks = shown.inputs.tasks
    assert tasks
    if not (previewed := tasks.stacks.get(path)):
        return _harms(plan.changes)
    unplanned = previewed[2] == UNPLANNED
    # A stack whose name was not known may turn out to exist, and then has a cloud of its own.
    if previewed[0] != plan.inputs.cloud and not (unplanned and plan.inputs.revision):
        raise TaskFailed(
            f"stack '{plan.stack}' was previewed on another cloud or region: "
            f"{CloudBinding.parse(previewed[0]).label}"
        )
    if unplanned:
        return _harms(plan.changes)
    members = [
        replace(change, resource=change.resource.removeprefix(f"{path}/"))
        for change in shown.changes
        if change.resource.startswith(f"{path}/")
    ]
    # A stack that does not exist gets a new id in each plan.
    is_new = previewed[2] == plan.inputs.revision == 0
    if not (is_new or previewed == plan_target(plan)):
        members = []  # The preview was of another stack or revision.
    # Without digests of the files, only the values can tell of an edit.
    by_value = tasks.read_at is None and not is_new
    return (_harms(plan.changes) - _harms(members)) | set(
        _unpreviewed_writes(plan, members, by_value)
    )


def apply(call: TaskContext, stacks: StackEngine, shown: Plan, force: bool, minutes: float) -> Plan:
    """Plan a task's stack again, apply that plan, wait for the end, and return the plan.

    Raises TaskFailed, before any change, if the plan goes beyond the preview `shown`.
    """
    assumed = shown.inputs.tasks and shown.inputs.tasks.assumed_specs.get(call.step.path)
    if assumed and assumed != spec_digest(call.spec):
        raise TaskFailed(
            f"stack '{call.spec['name']}' was previewed with outputs of an earlier stack that have "
            "changed since. Nothing was changed; a retry shows the new plan and asks"
        )
    plan = stacks.verdict(_plan_stack(call, stacks))
    inputs, seen = plan.inputs, shown.inputs
    assert inputs.definition
    call.check_files([*inputs.definition.files, stacks.config / SHARED_ENVIRONMENTS])
    if unseen := sorted(_unpreviewed_changes(plan, shown, call.step.path)):
        raise TaskFailed(
            f"the preview did not show what this would do to stack '{plan.stack}': "
            f"{join_names([f'{resource} ({what})' for resource, what in unseen])}. "
            "Nothing was changed; a retry shows that plan and asks"
        )
    # The runner stops before it destroys a volume that was not shown as lost.
    lost, spared = seen.lost_volumes, inputs.spared_volumes | seen.spared_volumes
    inputs = replace(inputs, lost_volumes=lost, spared_volumes=spared, message=seen.message)
    plan = replace(plan, inputs=inputs)
    rollback = bool(call.spec.get("rollback"))
    try:
        operation = stacks.apply(plan, force=force, rollback=rollback, timeout=minutes)
    except NoFit as error:
        raise TaskFailed(f"{error}\na retry shows that plan, which can then be forced") from None
    changing = sum(change.action != "keep" for change in plan.changes)
    call.log(f"stack '{plan.stack}': {plan.action}, {changing} to change")
    cancelled = False
    while not operation.wait(POLL_SECONDS):
        if call.stopped() and not cancelled:
            operation.cancel()
            cancelled = True
    if failure := operation.failure:
        cause = f"{failure.resource}: {failure.reason}" if failure.resource else failure.reason
        reason = f"stack '{plan.stack}' is {operation.status}: {cause}"
        raise TaskInterrupted(reason) if cancelled else TaskFailed(reason)
    return plan
