"""The plan, which shows what an operation will do before it is done."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from .changes import Change, Diff
from .cloud_binding import MANIFEST, CloudBinding
from .errors import Location, NoFit, Problem, Refused
from .fit import Fit, FitReason
from .git_commit import GitCommit
from .plan_inputs import PlanInputs
from .plan_json import plan_json
from .remedies import Remedy
from .stack_kinds import StackKind, stack_kind

StackAction: TypeAlias = Literal[
    "create", "update", "delete", "adopt", "suspend", "resume", "check", "rollback", "run"
]


@dataclass(frozen=True, slots=True)
class Plan:
    """What an operation will do to a stack: its changes, their fit, and any warnings and refusals.

    Changes are in the order of the apply, with deletions last. A path appears a second time, as a
    delete, if a failed operation left a spare object there.
    """

    id: str
    stack: str
    action: StackAction
    changes: tuple[Change, ...]
    fit: Fit
    warnings: tuple[Problem, ...]
    # The reasons why the plan cannot be applied, such as a protected resource.
    refusals: tuple[str, ...]
    inputs: PlanInputs = field(repr=False)
    # How an update changes the stack's parameters and outputs. `Diff.property` is the name.
    parameters: tuple[Diff, ...] = ()
    outputs: tuple[Diff, ...] = ()
    # The actions that `refusals` suggest. Each warning has its own.
    remedies: tuple[Remedy, ...] = ()

    @property
    def kind(self) -> StackKind:
        """Return the stack's `StackKind`, which has the UI's wording and the available actions."""
        return stack_kind(self.in_heat, self.is_manifest)

    @property
    def is_manifest(self) -> bool:
        return self.inputs.cloud == MANIFEST

    @property
    def in_heat(self) -> bool:
        """Return whether the cloud's Heat, rather than stackview, would carry the plan out."""
        return self.inputs.heat is not None

    @property
    def message(self) -> str:
        """Return the message that the history will keep with the plan's operation."""
        return self.inputs.message

    @property
    def commit(self) -> GitCommit | None:
        """Return the git commit of the files that the preview read, if it is known."""
        return self.inputs.commit

    @property
    def rollback_by_default(self) -> bool:
        """Return whether a failure is rolled back unless the apply says otherwise."""
        return self.inputs.rollback_by_default

    @property
    def verdict_pending(self) -> bool:
        """Return whether the plan has yet to be completed by `Engine.verdict`."""
        return self.inputs.dry_run_pending

    @property
    def needs_room(self) -> bool:
        """Return whether a server of the plan has no host, so that moving others might help."""
        return bool(self.inputs.room_needs)

    @property
    def cloud_label(self) -> str:
        """Return, in words, the cloud on which the plan would be applied."""
        return CloudBinding.parse(self.inputs.cloud).label

    @property
    def region(self) -> str | None:
        """Return the region in which the plan would be applied, if its cloud has regions."""
        return CloudBinding.parse(self.inputs.cloud).region or None

    @property
    def changes_something(self) -> bool:
        return any(change.action not in ("keep", "skip") for change in self.changes)

    @property
    def destructive(self) -> bool:
        """Return whether the plan may delete or replace a resource, or lose data."""
        return self.loses_data or any(c.action in ("delete", "replace") for c in self.changes)

    @property
    def loses_data(self) -> bool:
        return any("data-loss" in change.effects for change in self.changes)

    def require_verdict(self) -> None:
        """Raise `Refused` if the plan has not had its dry run."""
        if self.verdict_pending:
            raise Refused("the plan's verdict has not arrived yet")

    def location_of(self, reason: FitReason) -> Location:
        """Return the file and line of the first resource that a reason of the fit is about."""
        found = (change.location for change in self.changes if change.resource in reason.paths[:1])
        return next(found, Location())

    def located_reasons(self) -> list[str]:
        """Return the fit's reasons, each followed by its file and line if it has them."""
        places = ((reason, str(self.location_of(reason))) for reason in self.fit.reason_parts)
        return [f"{reason} ({place})" if place else str(reason) for reason, place in places]

    def warnings_for(self, rollback: bool) -> tuple[Problem, ...]:
        """Return the warnings that bear on an apply with, or without, a rollback."""
        return tuple(w for w in self.warnings if rollback or w.code != "only-with-rollback")

    def to_json(self) -> dict[str, Any]:
        """Return the plan as it is printed and saved, with every secret masked."""
        return plan_json(self)


def check_applicable(plan: Plan, force: bool) -> None:
    """Raise `Refused` if the plan has refusals or, without `force`, if it does not fit."""
    if plan.refusals:
        raise Refused("\n".join(plan.refusals))
    if plan.fit.verdict == "no-fit" and not force:
        raise NoFit("\n".join(("it does not fit:", *plan.located_reasons())))
