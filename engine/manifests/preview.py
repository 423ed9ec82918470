"""A manifest's preview: its tasks are walked with every output unknown, and none is run."""

import os
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from ..model.definition import Definition
from ..model.errors import InvalidInput, Problem
from ..model.plan import Cause, Change, Diff, Fit, Plan, PlanInputs, TaskPlanInputs
from ..model.records import Record, parent_path
from ..model.values import Unknown, Value, mask
from ..model.views import Field, Form, Validation
from .language.loading import Manifest, parse_manifest
from .language.scope import ManifestScope
from .language.secrets import ManifestSecrets
from .language.steps import TaskStep, TaskWalker

RUN_COMPLETE = "RUN_COMPLETE"
# Stands for the revision of a stack that the preview could not plan yet.
UNPLANNED = -1
_NOTE_LENGTH = 70


@dataclass(frozen=True, slots=True)
class TaskPreview:
    """What reading, and nothing else, tells of a task."""

    note: str = ""
    warnings: list[str] = field(default_factory=list)
    # For `@modules/stack`.
    plan: Plan | None = None
    deferred: bool = False
    # For a stack whose plan is deferred: the binding of the cloud that was shown.
    cloud: str = ""


class TaskPreviewer(Protocol):
    def read_files(self, turn: TaskStep, secrets: ManifestSecrets) -> None:
        """Record the files that the task names, and learn the secrets that they declare."""

    def preview_task(self, turn: TaskStep, secrets: ManifestSecrets, first: bool) -> TaskPreview:
        """`first` says that no task runs before it, so that what is read now will still hold."""


def start_walk(definition: Definition, host: Mapping[str, str]) -> tuple[Manifest, TaskWalker]:
    manifest, secrets = parse_manifest(definition), ManifestSecrets()
    secrets.collect_from_host(host)
    return manifest, TaskWalker(manifest, host, secrets)


def unmasked_result(record: Record) -> tuple[dict[str, Value], Value]:
    """A task's spec and output, unmasked."""
    spec = record.data.get("spec", record.properties)
    return spec, record.data.get("output", record.attributes.get("output"))


def restore_result(turn: TaskStep, record: Record, secrets: ManifestSecrets) -> None:
    """Give a turn the result that it had in an earlier run."""
    turn.spec, turn.output = unmasked_result(record)
    secrets.collect([turn.spec, turn.output, record.data])


def _scrub_problems(problems: list[Problem], secrets: ManifestSecrets) -> list[Problem]:
    return list(dict.fromkeys(replace(p, message=secrets.scrub(p.message)) for p in problems))


def _unquoted_problems(
    manifest: Manifest, secrets: ManifestSecrets, stored: Definition | None
) -> tuple[list[Problem], list[Problem]]:
    """Errors for unquoted values that YAML changes, and warnings for those that `stored` holds."""
    errors, warnings = list[Problem](), list[Problem]()
    earlier = Manifest(stored).unquoted if stored and manifest.unquoted else []
    held = {(entry.names, entry.written) for entry in earlier}
    for entry in manifest.unquoted:
        problem = entry.problem(secret=str(entry.value) in secrets.known)
        if (entry.names, entry.written) in held:
            kept = "YAML's reading is kept, since the manifest was applied with it"
            warnings.append(replace(problem, message=f"{problem.message}; {kept}"))
        else:
            errors.append(problem)
    return errors, warnings


def check_manifest(
    definition: Definition, foresight: TaskPreviewer | None = None
) -> tuple[Validation, Manifest, ManifestScope]:
    """Asks no service. A name that the command line could still give is only a warning."""
    manifest, walk = start_walk(definition, os.environ)
    scope = walk.scope
    scope.previewing = scope.allow_missing_inputs = True
    errors: list[Problem] = []
    for turn in walk:
        errors += turn.problems
        if foresight:
            for call in turn.module_calls():
                foresight.read_files(call, scope.secrets)
    errors += _unquoted_problems(manifest, scope.secrets, None)[0]
    found = (errors, manifest.warnings + scope.warnings)
    return (
        Validation(*(_scrub_problems(problems, scope.secrets) for problems in found)),
        manifest,
        scope,
    )


def manifest_form(definition: Definition, foresight: TaskPreviewer | None = None) -> Form:
    """The variables that text can give, as `-v` does."""
    _, manifest, scope = check_manifest(definition, foresight)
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
    plan_inputs: PlanInputs,
    records: list[Record],
    resume: bool,
    foresight: TaskPreviewer,
    stored: Definition | None,
) -> Plan:
    """With `resume`, what the last run completed is kept. Raises InvalidInput.

    `stored` is a definition that this manifest was applied with before.
    """
    assert plan_inputs.definition
    manifest, walk = start_walk(plan_inputs.definition, os.environ)
    scope, secrets = walk.scope, walk.scope.secrets
    scope.previewing = True
    recorded = {record.path: record for record in records}
    kept = {r.path for r in records if resume and r.status == RUN_COMPLETE and not r.container}
    turns = []
    for turn in walk:
        if turn.kind == "call" and turn.path in kept:
            restore_result(turn, recorded[turn.path], secrets)
        turns += [turn] * (turn.kind != "close")
    for turn in turns:
        for call in () if turn.path in kept else turn.module_calls():
            foresight.read_files(call, secrets)
    errors, held = _unquoted_problems(manifest, secrets, stored)
    if errors := errors + [problem for turn in turns for problem in turn.problems]:
        raise InvalidInput(_scrub_problems(errors, secrets))

    # Only now is every secret known, and so only now is anything put into words.
    changes, warnings, first = [], manifest.warnings + held + scope.warnings, True
    stacks: dict[str, Plan] = {}
    unplanned: dict[str, tuple[str, str, int]] = {}
    for turn in turns:
        change = _step_change(turn, secrets)
        if turn.kind == "call" and turn.path in kept:
            change = replace(change, action="keep", certain=True, diff=(), note="already done")
        elif turn.kind == "call":
            context, first = foresight.preview_task(turn, secrets, first), False
            warnings += map(turn.location.problem, context.warnings)
            note = "; ".join(filter(None, (change.note, secrets.scrub(context.note))))
            change = replace(change, note=note, deferred=context.deferred)
            if context.plan:
                stacks[turn.path], change = context.plan, replace(change, container=True)
            elif context.cloud:
                unplanned[turn.path] = context.cloud, "", UNPLANNED
            before = recorded.get(turn.path)
            if before and before.failed:
                change = replace(change, cause=Cause("state", before.status))
            if before and before.failed and before.cut_short:
                warnings.append(turn.location.problem(_interrupted_warning(before)))
        first &= turn.kind != "defer"
        changes.append(change)
        if turn.path in stacks:
            changes += _stack_changes(turn, stacks[turn.path], secrets)
            warnings += stacks[turn.path].warnings
    tasks = TaskPlanInputs(
        kept=sorted(kept),
        environment=scope.host_variables_read,
        secrets=sorted(secrets.known - {value.strip() for value in os.environ.values()}),
        stacks=unplanned | {path: plan_target(plan) for path, plan in stacks.items()},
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
            plan_inputs,
            tasks=tasks,
            lost_volumes=frozenset(
                id for plan in stacks.values() for id in plan.inputs.lost_volumes
            ),
            spared_volumes=frozenset(
                id for plan in stacks.values() for id in plan.inputs.spared_volumes
            ),
        ),
    )


def plan_target(plan: Plan) -> tuple[str, str, int]:
    return plan.inputs.cloud, plan.inputs.stack_id, plan.inputs.revision


def _interrupted_warning(record: Record) -> str:
    return (
        f"{record.path} did not end last time ({record.reason}), and may have done part of its "
        "work; applying this plan runs it again from its start"
    )


def summarize_step(turn: TaskStep, secrets: ManifestSecrets) -> str:
    """The task in a few words."""
    spec = turn.spec if isinstance(turn.spec, dict) else {}
    telling = (spec.get(key) for key in ("run", "resource_type", "file_path", "file", "path"))
    text = turn.name or next((value for value in telling if isinstance(value, str)), "")
    line, more, _ = secrets.scrub(text).strip().partition("\n")
    return line[:_NOTE_LENGTH] + "…" * bool(more or len(line) > _NOTE_LENGTH)


def _step_change(turn: TaskStep, secrets: ManifestSecrets) -> Change:
    note, diff = summarize_step(turn, secrets), tuple[Diff, ...]()
    condition = secrets.scrub(turn.condition)
    if turn.kind == "skip":
        note = f"not true: {condition}"
    elif turn.kind == "defer":
        note = "its items come from an earlier task"
    elif not turn.certain and condition:
        note = "; ".join(filter(None, (note, f"only if {condition}")))
    if turn.kind == "call":
        spec: Value = {"spec": turn.spec} if isinstance(turn.spec, Unknown) else turn.spec
        if turn.source and isinstance(spec["run"], Unknown):
            spec = spec | {"run, as written": turn.source}
        diff = tuple(
            Diff(key, None, mask(value)) for key, value in secrets.mask_value(spec).items()
        )
    return Change(
        turn.path,
        secrets.scrub(turn.label),
        "skip" if turn.kind == "skip" else "run",
        certain=turn.certain or turn.kind == "skip",
        diff=diff,
        requires=(turn.after,) if turn.after else (),
        container=turn.kind in ("open", "defer"),
        deferred=turn.kind == "defer",
        note=note,
    )


def _stack_changes(turn: TaskStep, plan: Plan, secrets: ManifestSecrets) -> list[Change]:
    """A stack's changes, as members of the task that applies it."""

    def within(path: str) -> str:
        return f"{turn.path}/{path}"

    return [
        replace(
            change,
            resource=within(change.resource),
            certain=change.certain and (turn.certain or change.action == "keep"),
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
    fits = {path: plan.fit for path, plan in stacks.items()}
    placing = [fit for fit in fits.values() if fit.placements]
    verdicts = {fit.verdict for fit in fits.values()}
    reasons = [f"{path}: {reason}" for path, fit in fits.items() for reason in fit.reasons]
    if len(placing) > 1:
        verdicts.add("unknown")
        reasons.append("each stack was fitted alone, without those before it")
    return Fit(
        "no-fit" if "no-fit" in verdicts else "unknown" if "unknown" in verdicts else "fits",
        tuple(reasons),
        {f"{p}/{inner}": held for p, fit in fits.items() for inner, held in fit.placements.items()},
        placing[0].usage if len(placing) == 1 else (),
    )


def plan_delete(name: str, plan_inputs: PlanInputs, records: list[Record]) -> Plan:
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
    return Plan(str(uuid.uuid4()), name, "delete", changes, Fit(), (warning,), (), plan_inputs)
