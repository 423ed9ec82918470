"""A manifest's preview: its tasks are walked with every output unknown, and none is run."""

import os
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from ..language.manifest.loading import Manifest, manifest_of
from ..language.manifest.scope import Scope
from ..language.manifest.secrets import Secrets
from ..language.manifest.walk import Turn, Walk
from ..model.definition import Definition
from ..model.errors import InvalidInput, Problem
from ..model.plan import Basis, Cause, Change, Diff, Fit, Plan, TaskBasis
from ..model.records import Record, parent_path
from ..model.values import Unknown, Value, mask
from ..model.views import Field, Form, Validation

RAN = "RUN_COMPLETE"
# Stands for the revision of a stack that the preview could not plan yet.
UNPLANNED = -1
_NOTE_LENGTH = 70


@dataclass(frozen=True, slots=True)
class Outlook:
    """What reading, and nothing else, tells of a task."""

    note: str = ""
    warnings: list[str] = field(default_factory=list)
    # For `@modules/stack`.
    plan: Plan | None = None
    deferred: bool = False
    # For a stack whose plan is deferred: the binding of the cloud that was shown.
    cloud: str = ""


class Foresight(Protocol):
    def read_files(self, turn: Turn, secrets: Secrets) -> None:
        """Record the files that the task names, and learn the secrets that they declare."""

    def foresee(self, turn: Turn, secrets: Secrets, first: bool) -> Outlook:
        """`first` says that no task runs before it, so that what is read now will still hold."""


def begin_walk(definition: Definition, host: Mapping[str, str]) -> tuple[Manifest, Walk]:
    manifest, secrets = manifest_of(definition), Secrets()
    secrets.notice_host(host)
    return manifest, Walk(manifest, host, secrets)


def whole_result(record: Record) -> tuple[dict[str, Value], Value]:
    """A task's spec and output, unmasked."""
    spec = record.data.get("spec", record.properties)
    return spec, record.data.get("output", record.attributes.get("output"))


def recall(turn: Turn, record: Record, secrets: Secrets) -> None:
    """Give a turn the result that it had in an earlier run."""
    turn.spec, turn.output = whole_result(record)
    secrets.notice([turn.spec, turn.output, record.data])


def _scrubbed(problems: list[Problem], secrets: Secrets) -> list[Problem]:
    return list(dict.fromkeys(replace(p, message=secrets.scrub(p.message)) for p in problems))


def _ambiguities(
    manifest: Manifest, secrets: Secrets, stored: Definition | None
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


def examine(
    definition: Definition, foresight: Foresight | None = None
) -> tuple[Validation, Manifest, Scope]:
    """Asks no service. A name that the command line could still give is only a warning."""
    manifest, walk = begin_walk(definition, os.environ)
    scope = walk.scope
    scope.foreseeing = scope.lenient = True
    errors: list[Problem] = []
    for turn in walk:
        errors += turn.problems
        if foresight:
            for call in turn.calls_within():
                foresight.read_files(call, scope.secrets)
    errors += _ambiguities(manifest, scope.secrets, None)[0]
    found = (errors, manifest.warnings + scope.warnings)
    return Validation(*(_scrubbed(problems, scope.secrets) for problems in found)), manifest, scope


def manifest_form(definition: Definition, foresight: Foresight | None = None) -> Form:
    """The variables that text can give, as `-v` does."""
    _, manifest, scope = examine(definition, foresight)
    fields = []
    for name, value in (scope.absent | manifest.written_variables()).items():
        if isinstance(value, dict | list):
            continue
        hidden = scope.secrets.shown({name: value or "x"}) != {name: value or "x"}
        required = f"var.{name}" in scope.required
        text = None if hidden or value is None else str(value)
        fields.append(Field(name, "text", name, "", "Variables", required, hidden, False, text, []))
    return Form("", fields)


def plan_tasks(
    name: str,
    basis: Basis,
    records: list[Record],
    resume: bool,
    foresight: Foresight,
    stored: Definition | None,
) -> Plan:
    """With `resume`, what the last run completed is kept. Raises InvalidInput.

    `stored` is a definition that this manifest was applied with before.
    """
    assert basis.definition
    manifest, walk = begin_walk(basis.definition, os.environ)
    scope, secrets = walk.scope, walk.scope.secrets
    scope.foreseeing = True
    recorded = {record.path: record for record in records}
    kept = {r.path for r in records if resume and r.status == RAN and not r.container}
    turns = []
    for turn in walk:
        if turn.kind == "call" and turn.path in kept:
            recall(turn, recorded[turn.path], secrets)
        turns += [turn] * (turn.kind != "close")
    for turn in turns:
        for call in () if turn.path in kept else turn.calls_within():
            foresight.read_files(call, secrets)
    errors, held = _ambiguities(manifest, secrets, stored)
    if errors := errors + [problem for turn in turns for problem in turn.problems]:
        raise InvalidInput(_scrubbed(errors, secrets))

    # Only now is every secret known, and so only now is anything put into words.
    changes, warnings, first = [], manifest.warnings + held + scope.warnings, True
    stacks: dict[str, Plan] = {}
    unplanned: dict[str, tuple[str, str, int]] = {}
    for turn in turns:
        change = _change(turn, secrets)
        if turn.kind == "call" and turn.path in kept:
            change = replace(change, action="keep", certain=True, diff=(), note="already done")
        elif turn.kind == "call":
            outlook, first = foresight.foresee(turn, secrets, first), False
            warnings += map(turn.at.problem, outlook.warnings)
            note = "; ".join(filter(None, (change.note, secrets.scrub(outlook.note))))
            change = replace(change, note=note, deferred=outlook.deferred)
            if outlook.plan:
                stacks[turn.path], change = outlook.plan, replace(change, container=True)
            elif outlook.cloud:
                unplanned[turn.path] = outlook.cloud, "", UNPLANNED
            before = recorded.get(turn.path)
            if before and before.failed:
                change = replace(change, cause=Cause("state", before.status))
            if before and before.failed and before.cut_short:
                warnings.append(turn.at.problem(_cut_short(before)))
        first &= turn.kind != "defer"
        changes.append(change)
        if turn.path in stacks:
            changes += _members(turn, stacks[turn.path], secrets)
            warnings += stacks[turn.path].warnings
    tasks = TaskBasis(
        kept=sorted(kept),
        environment=scope.asked,
        secrets=sorted(secrets.known - {value.strip() for value in os.environ.values()}),
        stacks=unplanned | {path: subject_of(plan) for path, plan in stacks.items()},
    )
    return Plan(
        str(uuid.uuid4()),
        name,
        "run",
        tuple(changes),
        _fit(stacks),
        tuple(_scrubbed(warnings, secrets)),
        tuple(secrets.scrub(f"{path}: {r}") for path, p in stacks.items() for r in p.refusals),
        replace(
            basis,
            tasks=tasks,
            lost=frozenset(id for plan in stacks.values() for id in plan._basis.lost),
            spared=frozenset(id for plan in stacks.values() for id in plan._basis.spared),
        ),
    )


def subject_of(plan: Plan) -> tuple[str, str, int]:
    return plan._basis.cloud, plan._basis.stack_id, plan._basis.revision


def _cut_short(record: Record) -> str:
    return (
        f"{record.path} did not end last time ({record.reason}), and may have done part of its "
        "work; applying this plan runs it again from its start"
    )


def summary_of(turn: Turn, secrets: Secrets) -> str:
    """The task in a few words."""
    spec = turn.spec if isinstance(turn.spec, dict) else {}
    telling = (spec.get(key) for key in ("run", "resource_type", "file_path", "file", "path"))
    text = turn.name or next((value for value in telling if isinstance(value, str)), "")
    line, more, _ = secrets.scrub(text).strip().partition("\n")
    return line[:_NOTE_LENGTH] + "…" * bool(more or len(line) > _NOTE_LENGTH)


def _change(turn: Turn, secrets: Secrets) -> Change:
    note, diff = summary_of(turn, secrets), tuple[Diff, ...]()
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
        diff = tuple(Diff(key, None, mask(value)) for key, value in secrets.shown(spec).items())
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


def _members(turn: Turn, plan: Plan, secrets: Secrets) -> list[Change]:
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
                Diff(d.property, secrets.shown(d.before), secrets.shown(d.after))
                for d in change.diff
            ),
        )
        for change in plan.changes
    ]


def _fit(stacks: dict[str, Plan]) -> Fit:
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


def plan_forgetting(name: str, basis: Basis, records: list[Record]) -> Plan:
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
    return Plan(str(uuid.uuid4()), name, "delete", changes, Fit(), (warning,), (), basis)
