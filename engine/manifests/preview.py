"""Validates and plans a manifest, by walking its tasks with every output unknown. None is run."""

import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from ..model.changes import Cause, Change, Diff
from ..model.definition import Definition
from ..model.errors import InvalidInput, Problem
from ..model.fit import Fit, FitReason
from ..model.plan import Plan
from ..model.plan_inputs import PlanInputs, TaskPlanInputs
from ..model.records import Record, parent_path
from ..model.values import Unknown, Value, leaves, mask, reveal
from ..model.views import Field, Form, Validation
from .host_environment import host_environment
from .language.loading import Manifest, parse_manifest
from .language.scope import ManifestScope
from .language.secrets import ManifestSecrets
from .language.steps import TaskStep, TaskWalker
from .modules.context import TaskContext
from .modules.dispatch import ModuleDispatcher
from .modules.stack import UNPLANNED, StackEngine, plan_target
from .stack_outputs import StoredOutputs, TaskPreviewer

RUN_COMPLETE = "RUN_COMPLETE"
_NOTE_LENGTH = 70


def start_walk(definition: Definition, host: Mapping[str, str]) -> tuple[Manifest, TaskWalker]:
    """Parse a manifest, and return it with a walker that knows the secrets of the `host`."""
    manifest, secrets = parse_manifest(definition), ManifestSecrets()
    secrets.collect_from_host(host)
    return manifest, TaskWalker(manifest, host, secrets)


def completed_tasks(records: Iterable[Record]) -> set[str]:
    """Return the paths of the tasks that ran to completion, without loops and groups."""
    return {r.path for r in records if r.status == RUN_COMPLETE and not r.container}


def unmasked_result(record: Record) -> tuple[dict[str, Value], Value]:
    """Return the spec and the output that were recorded for a task, with their secrets."""
    spec = record.data.get("spec", record.properties)
    return spec, record.data.get("output", record.attributes.get("output"))


def restore_result(step: TaskStep, record: Record, secrets: ManifestSecrets) -> None:
    """Give a step the spec and the output that its task had in an earlier run."""
    step.spec, step.output = unmasked_result(record)
    secrets.collect([step.spec, step.output, record.data])


def _scrub_problems(problems: list[Problem], secrets: ManifestSecrets) -> list[Problem]:
    return list(dict.fromkeys(replace(p, message=secrets.scrub(p.message)) for p in problems))


def _unquoted_problems(
    manifest: Manifest, secrets: ManifestSecrets, stored: Definition | None
) -> tuple[list[Problem], list[Problem]]:
    """Return the errors and the warnings for unquoted values that YAML changes.

    A value is only a warning if the `stored` definition was already applied with it.
    """
    errors, warnings = list[Problem](), list[Problem]()
    earlier = Manifest(stored).unquoted if stored and manifest.unquoted else []
    accepted = {(entry.names, entry.written) for entry in earlier}
    for entry in manifest.unquoted:
        problem = entry.problem(secret=str(entry.value) in secrets.known)
        if (entry.names, entry.written) in accepted:
            kept = "YAML's reading is kept, since the manifest was applied with it"
            warnings.append(replace(problem, message=f"{problem.message}; {kept}"))
        else:
            errors.append(problem)
    return errors, warnings


def validate_manifest(
    definition: Definition, stacks: StackEngine
) -> tuple[Validation, Manifest, ManifestScope]:
    """Validate a manifest, without using the store or any service.

    Returns the result, the parsed manifest, and the scope in which its tasks were rendered. A
    missing variable that the command line could still give is only a warning. The templates of
    stack tasks are read, to learn which parameters are hidden.
    """
    manifest, walk = start_walk(definition, host_environment())
    scope, modules = walk.scope, ModuleDispatcher(stacks)
    scope.previewing = scope.allow_missing_inputs = True
    errors: list[Problem] = []
    for step in walk:
        errors += step.problems
        for call in step.module_calls():
            modules.record_files(TaskContext(call, manifest.folder, {}, scope.secrets))
    errors += _unquoted_problems(manifest, scope.secrets, None)[0]
    found = (errors, manifest.warnings + scope.warnings)
    return Validation(*(_scrub_problems(each, scope.secrets) for each in found)), manifest, scope


def manifest_form(definition: Definition, stacks: StackEngine) -> Form:
    """Return a form with a field for each variable that can be given as text, as with `-v`."""
    _, manifest, scope = validate_manifest(definition, stacks)
    fields = []
    for name, value in (scope.missing_variables | manifest.written_variables()).items():
        if isinstance(value, dict | list):
            continue
        hidden = scope.secrets.mask_value({name: value or "x"}) != {name: value or "x"}
        required = f"var.{name}" in scope.required_inputs
        text = None if hidden or value is None else str(value)
        fields.append(Field(name, "text", name, "", "Variables", required, hidden, False, text, []))
    return Form("", fields)


def plan_tasks(
    name: str,
    inputs: PlanInputs,
    records: list[Record],
    resume: bool,
    modules: ModuleDispatcher,
    stored: Definition | None,
    stack_outputs: StoredOutputs,
) -> Plan:
    """Return the plan for running a manifest. Raises InvalidInput.

    With `resume`, the tasks that `records` show as completed are kept. `stored` is a definition
    that this manifest was applied with before.
    """
    assert inputs.definition
    manifest, walk = start_walk(inputs.definition, host_environment())
    scope, secrets = walk.scope, walk.scope.secrets
    recorded = {record.path: record for record in records}
    kept = completed_tasks(records) if resume else set()
    context = partial(
        TaskContext, folder=manifest.folder, environment=host_environment(), secrets=secrets
    )

    def preview_steps(walker: TaskWalker) -> Iterator[TaskStep]:
        walker.scope.previewing = True
        for step in walker:
            if step.kind == "call" and step.path in kept:
                restore_result(step, recorded[step.path], secrets)
            if step.kind != "close":
                yield step

    steps = list(preview_steps(walk))
    for step in steps:
        for call in () if step.path in kept else step.module_calls():
            modules.record_files(context(call))
    errors, accepted = _unquoted_problems(manifest, secrets, stored)
    if errors := errors + [problem for step in steps for problem in step.problems]:
        raise InvalidInput(_scrub_problems(errors, secrets))
    second_walk = preview_steps(TaskWalker(manifest, host_environment(), secrets))
    previewer = TaskPreviewer(modules, context, stack_outputs, second_walk)
    previews = previewer.preview(steps, kept)

    # Every secret is known only now, so no text for the plan is built before this point.
    changes, warnings = [], manifest.warnings + accepted + scope.warnings
    stacks: dict[str, Plan] = {}
    unplanned: dict[str, tuple[str, str, int]] = {}
    for step in steps:
        change = _step_change(step, secrets)
        if step.kind == "call" and step.path in kept:
            change = replace(change, action="keep", certain=True, diff=(), note="already done")
        elif step.kind == "call":
            found = previews[step.path]
            warnings += map(step.location.problem, found.warnings)
            note = "; ".join(filter(None, (change.note, secrets.scrub(found.note))))
            change = replace(change, note=note, deferred=found.deferred)
            if found.plan:
                stacks[step.path], change = found.plan, replace(change, container=True)
            elif found.cloud:
                unplanned[step.path] = found.cloud, "", UNPLANNED
            before = recorded.get(step.path)
            if before and before.failed:
                change = replace(change, cause=Cause("state", before.status))
            if before and before.failed and before.cut_short:
                warnings.append(step.location.problem(_interrupted_warning(before)))
        changes.append(change)
        if step.path in stacks:
            changes += _stack_changes(step, stacks[step.path], secrets)
            warnings += stacks[step.path].warnings
    tasks = TaskPlanInputs(
        kept=sorted(kept),
        environment=scope.host_variables_read,
        secrets=_secrets_to_store(secrets, inputs.definition),
        stacks=unplanned | {path: plan_target(plan) for path, plan in stacks.items()},
        files=modules.recorder.digests,
        read_at=modules.recorder.started,
        assumed_specs=previewer.assumed_specs,
    )
    return Plan(
        str(uuid.uuid4()),
        name,
        "run",
        tuple(changes),
        _combined_fit(stacks),
        tuple(_scrub_problems(warnings, secrets)),
        tuple(secrets.scrub(f"{path}: {r}") for path, p in stacks.items() for r in p.refusals),
        replace(
            inputs,
            tasks=tasks,
            lost_volumes=frozenset(
                id for plan in stacks.values() for id in plan.inputs.lost_volumes
            ),
            spared_volumes=frozenset(
                id for plan in stacks.values() for id in plan.inputs.spared_volumes
            ),
        ),
        remedies=tuple(remedy for plan in stacks.values() for remedy in plan.remedies),
    )


def _interrupted_warning(record: Record) -> str:
    return (
        f"{record.path} did not end last time ({record.reason}), and may have done part of its "
        "work; applying this plan runs it again from its start"
    )


def _secrets_to_store(secrets: ManifestSecrets, definition: Definition) -> list[str]:
    """Return the secrets that a plan keeps for its run.

    Those of the environment, such as the password in a URL, are left out: the run finds them there.
    """
    of_host = ManifestSecrets()
    of_host.collect_from_host(host_environment())
    given = of_host.find_in([definition.files, *map(str, leaves(reveal(definition.parameters)))])
    whole_values = {value.strip() for value in os.environ.values()}
    return sorted(secrets.known - whole_values - (of_host.known - {*given.value}))


def summarize_step(step: TaskStep, secrets: ManifestSecrets) -> str:
    """Return a one-line, masked summary of a task: its name, or else what it acts on."""
    spec = step.spec if isinstance(step.spec, dict) else {}
    descriptions = (spec.get(key) for key in ("run", "resource_type", "file_path", "file", "path"))
    text = step.name or next((value for value in descriptions if isinstance(value, str)), "")
    line, more, _ = secrets.scrub(text).strip().partition("\n")
    return line[:_NOTE_LENGTH] + "…" * bool(more or len(line) > _NOTE_LENGTH)


def _step_change(step: TaskStep, secrets: ManifestSecrets) -> Change:
    note, diff = summarize_step(step, secrets), tuple[Diff, ...]()
    condition = secrets.scrub(step.condition)
    if step.kind == "skip":
        note = f"not true: {condition}"
    elif step.kind == "defer":
        note = "its items come from an earlier task"
    elif not step.certain and condition:
        note = "; ".join(filter(None, (note, f"only if {condition}")))
    if step.kind == "call":
        spec: Value = {"spec": step.spec} if isinstance(step.spec, Unknown) else step.spec
        if step.source and isinstance(spec["run"], Unknown):
            spec = spec | {"run, as written": step.source}
        diff = tuple(
            Diff(key, None, mask(value)) for key, value in secrets.mask_value(spec).items()
        )
    return Change(
        step.path,
        secrets.scrub(step.label),
        "skip" if step.kind == "skip" else "run",
        certain=step.certain or step.kind == "skip",
        diff=diff,
        requires=(step.after,) if step.after else (),
        container=step.kind in ("open", "defer"),
        deferred=step.kind == "defer",
        note=note,
    )


def _stack_changes(step: TaskStep, plan: Plan, secrets: ManifestSecrets) -> list[Change]:
    """Return the changes of a stack's plan, as members of the task that applies it."""

    def within(path: str) -> str:
        return f"{step.path}/{path}"

    return [
        replace(
            change,
            resource=within(change.resource),
            certain=change.certain and (step.certain or change.action == "keep"),
            requires=tuple(map(within, change.requires)),
            cause=Cause("resource", within(change.cause.name))
            if change.cause and change.cause.kind == "resource"
            else change.cause,
            diff=tuple(
                Diff(d.property, secrets.mask_value(d.before), secrets.mask_value(d.after))
                for d in change.diff
            ),
        )
        for change in plan.changes
    ]


def _combined_fit(stacks: dict[str, Plan]) -> Fit:
    """Return one capacity verdict for all the stacks of a manifest."""
    fits = {path: plan.fit for path, plan in stacks.items()}
    placing = [fit for fit in fits.values() if fit.placements]
    verdicts = {fit.verdict for fit in fits.values()}
    reasons = [FitReason(reason, (path,)) for path, fit in fits.items() for reason in fit.reasons]
    if len(placing) > 1:
        verdicts.add("unknown")
        reasons.append(FitReason("each stack was fitted alone, without those before it"))
    return Fit(
        "no-fit" if "no-fit" in verdicts else "unknown" if "unknown" in verdicts else "fits",
        placements={
            f"{p}/{name}": where
            for p, fit in fits.items()
            for name, where in fit.placements.items()
        },
        usage=placing[0].usage if len(placing) == 1 else (),
        claims={
            f"{p}/{name}": held for p, fit in fits.items() for name, held in fit.claims.items()
        },
        released=tuple(id for fit in fits.values() for id in fit.released),
    ).with_reasons(reasons)


def plan_delete(name: str, inputs: PlanInputs, records: list[Record]) -> Plan:
    """Return the plan for deleting a manifest, which only forgets its tasks."""
    changes = tuple(
        Change(
            record.path,
            record.label,
            "delete",
            requires=tuple(record.requires),
            container=record.container,
            note="" if parent_path(record.path) else "only forgotten",
        )
        for record in reversed(records)
    )
    warning = Problem("deleting a manifest undoes nothing: all that its tasks made stays")
    return Plan(str(uuid.uuid4()), name, "delete", changes, Fit(), (warning,), (), inputs)
