"""What a dry run found, and how that is added to the plan."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace

from ..model.changes import Change, Diff, Effect
from ..model.errors import Problem, join_names
from ..model.fit import Fit, FitReason, combined_fit, group_reasons
from ..model.plan import Plan
from ..model.remedies import Remedy
from .attribute_changes import AttributeChange
from .run import FailedStep

_EFFECTS: tuple[Effect, ...] = ("data-loss", "downtime", "reboot", "address-change")
_MOST_REASONS = 5


@dataclass(slots=True)
class Findings:
    """The outcome of a dry run. Every text but those of `failures` is ready to be shown."""

    failures: list[FailedStep] = field(default_factory=list)
    # Each is a resource's path and a reason: for no-fit, for `unknown`, and for a mere warning.
    obstacles: list[tuple[str, str]] = field(default_factory=list)
    doubts: list[tuple[str, str]] = field(default_factory=list)
    warnings: list[tuple[str, str]] = field(default_factory=list)
    refusals: list[tuple[str, str]] = field(default_factory=list)
    # The actions that the refusals suggest.
    remedies: list[Remedy] = field(default_factory=list)
    # Those of the obstacles and refusals that take something from another stack, without advice.
    harms_to_others: list[tuple[str, str]] = field(default_factory=list)
    # Further reasons for `unknown`, each about one thing that leaves the rest of the run sound.
    isolated_doubts: list[tuple[str, str]] = field(default_factory=list)
    # The paths of the resources whose deletion on the side is among the refusals.
    refused_deletions: set[str] = field(default_factory=set)
    # By the path of the change that causes them.
    effects: dict[str, set[Effect]] = field(default_factory=dict)
    losses: dict[str, list[str]] = field(default_factory=dict)
    also_deleted: dict[str, list[str]] = field(default_factory=dict)
    outputs: list[Diff] = field(default_factory=list)
    attribute_changes: list[AttributeChange] = field(default_factory=list)

    def add(self, other: "Findings") -> None:
        """Add the findings of the same plan's dry run in another site."""
        for name in (each.name for each in fields(self)):
            ours, theirs = getattr(self, name), getattr(other, name)
            if isinstance(ours, list):
                ours += [item for item in theirs if item not in ours] if ours else theirs
            else:
                ours |= theirs


def _grouped(reasons: Iterable[tuple[str, str]]) -> list[FitReason]:
    """Return each of the first few reasons, with the resources that have it."""
    messages = group_reasons(reasons)
    more = len(messages) - _MOST_REASONS
    return [*messages[:_MOST_REASONS], FitReason(f"and {more} more")] if more > 1 else messages


def _with_effects(change: Change, found: Findings) -> Change:
    path = change.resource
    if change.action == "keep" or not (path in found.effects or path in found.also_deleted):
        return change
    effects = {*change.effects, *found.effects.get(path, ())}
    others = join_names([*dict.fromkeys(found.also_deleted.get(path, ()))])
    return replace(
        change,
        effects=tuple(effect for effect in _EFFECTS if effect in effects),
        losses=(*change.losses, *found.losses.get(path, ())),
        note="; ".join(filter(None, (change.note, others and f"deletes {others} too"))),
    )


def _fit_of(found: Findings, all_else: str) -> Fit:
    """Return the dry run's verdict. `all_else` ends the reasons if there are only lone doubts."""
    if found.obstacles:
        return Fit("no-fit").with_reasons(_grouped(found.obstacles))
    reasons = _grouped(found.doubts + found.isolated_doubts)
    if reasons and not (found.doubts or found.refusals):
        reasons[-1] = replace(reasons[-1], cause=f"{reasons[-1].cause}; {all_else}")
    return Fit("unknown" if reasons else "fits").with_reasons(reasons)


def merge(plan: Plan, found: Findings) -> Plan:
    """Return the plan with a dry run's findings added."""
    # The capacity is checked again before the apply, so the stored fit says nothing about it.
    stored = _fit_of(found, "the dry run found nothing else")
    fit = _fit_of(found, "all else fits") if plan.fit.verdict == "fits" else stored
    return replace(
        plan,
        changes=tuple(_with_effects(change, found) for change in plan.changes),
        fit=combined_fit(plan.fit, fit),
        warnings=(*plan.warnings, *(Problem(str(each)) for each in _grouped(found.warnings))),
        refusals=(*plan.refusals, *map(str, _grouped(found.refusals))),
        remedies=(*plan.remedies, *found.remedies),
        outputs=tuple({diff.property: diff for diff in (*plan.outputs, *found.outputs)}.values()),
        inputs=replace(plan.inputs, dry_run_fit=stored),
    )
