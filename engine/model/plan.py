"""A plan: what an operation will do, shown before it is done."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from .cloud_binding import CloudBinding
from .definition import Definition
from .errors import NoFit, Problem, Refused
from .stack_kinds import HEAT_STACK, MANIFEST_STACK, TEMPLATE_STACK, StackKind

Action: TypeAlias = Literal["create", "update", "replace", "delete", "keep", "run", "skip"]
Effect: TypeAlias = Literal["reboot", "downtime", "data-loss", "address-change"]
Verdict: TypeAlias = Literal["fits", "no-fit", "unknown"]
StackAction: TypeAlias = Literal[
    "create", "update", "delete", "adopt", "suspend", "resume", "check", "rollback", "run"
]
# Provider to resource class to amount.
Allocation: TypeAlias = dict[str, dict[str, int]]
# In place of a cloud's name: a manifest is bound to none.
MANIFEST = "(manifest)"


@dataclass(frozen=True, slots=True)
class Diff:
    """A property's change. A secret is `******` and an unknown is `{"unknown": true}`."""

    property: str
    before: Any
    after: Any


@dataclass(frozen=True, slots=True)
class Cause:
    """The property that forces a change, the resource that it follows, or its own state."""

    kind: Literal["property", "resource", "state"]
    name: str


@dataclass(frozen=True, slots=True)
class Change:
    resource: str
    type: str
    action: Action
    certain: bool = True
    effects: tuple[Effect, ...] = ()
    cause: Cause | None = None
    diff: tuple[Diff, ...] = ()
    # Paths of the siblings that it needs.
    requires: tuple[str, ...] = ()
    container: bool = False
    # Its members cannot be known before the apply.
    deferred: bool = False
    # What happens to the old object, for a delete or a replacement.
    deletion_policy: str | None = None
    # Where it is or will be, or what else is worth knowing, in a few words.
    note: str = ""
    # The volumes and disks, other than the resource itself, whose data it destroys.
    losses: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Usage:
    """One class on one provider. `peak` is reached while old and new coexist."""

    provider: str
    host: str
    resource_class: str
    capacity: int
    before: int
    peak: int
    after: int
    # The provider's number within its host, if it is a NUMA cell.
    cell: int | None = None


@dataclass(frozen=True, slots=True)
class Fit:
    verdict: Verdict = "fits"
    reasons: tuple[str, ...] = ()
    placements: Mapping[str, Allocation] = field(default_factory=dict)
    # Of every provider that the plan touches.
    usage: tuple[Usage, ...] = ()


@dataclass(frozen=True, slots=True)
class Placement:
    """Where the preview placed a server or a volume."""

    allocation: Allocation
    host: str
    cells: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Observation:
    """What the cloud says of a recorded resource. `properties` holds those that differ."""

    health: Literal["sound", "broken", "absent"]
    properties: dict[str, Any] = field(default_factory=dict, repr=False)
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Adoption:
    """An existing object that a stack takes over."""

    id: str
    data: dict[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class Scaling:
    """What a signal to a scaling policy asks of its group. Both are named by path."""

    policy: str
    group: str
    size: int
    # Seconds before the group may be scaled again.
    cooldown: float
    reason: str


@dataclass(frozen=True, slots=True)
class TaskPlanInputs:
    """What a manifest's preview found."""

    # Paths of the tasks whose recorded results stand.
    kept: list[str]
    # What its references read of the host's environment.
    environment: dict[str, str | None] = field(repr=False)
    secrets: list[str] = field(repr=False)
    # By task: the cloud, id and revision of the stack whose changes were shown.
    stacks: dict[str, tuple[str, str, int]]
    # By path: the digest of each template or Python file that a task names, or None if absent.
    files: dict[str, str | None] = field(default_factory=dict)
    # When the files were read, in seconds since the epoch. None if the plan did not record them.
    read_at: float | None = None


@dataclass(frozen=True, slots=True)
class HeatRequest:
    """The call that asks Heat to carry out a plan, and a digest of the stack that was previewed."""

    stamp: str
    method: str
    body: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class PlanInputs:
    """Everything beside the changes that the runner needs to carry out a plan.

    The runner decides each step again just before it takes it, and must decide from the same facts
    as the preview. The caller of the planner sets the request, and the planner adds its findings.
    A record is named by its token, and a resource by its path.

    This holds secrets, so it is never shown. It is stored with a saved plan, so a new field needs a
    default, and a renamed one needs an entry in the key mapping of `store/saved_plans.py`.
    """

    # The request.

    # The id of the stack. A plan to create a stack has already chosen it.
    stack_id: str
    # The number of the stack's latest operation, or 0 if the stack does not exist. The plan is
    # refused as stale once the stack has a later operation.
    revision: int
    # The stack's `CloudBinding` as text, or `MANIFEST`.
    cloud: str
    # The template, files and parameters to apply. None if the plan applies none, as in a delete.
    definition: Definition | None = None
    # Whether the local cloud assumes that missing images, flavors and so on exist (`--rehearse`).
    rehearse: bool = False
    # Whether every resource is read from the cloud, so that drift is repaired (`--refresh`).
    refresh: bool = False
    # By path: why a resource is replaced although its template is unchanged, as in a restart.
    forced_replacements: dict[str, Cause] = field(default_factory=dict)
    # By path: the existing objects that an adoption takes over, instead of creating new ones.
    adopted: dict[str, Adoption] = field(default_factory=dict)
    # The resources that an adoption protects, because they were protected when abandoned.
    protected_paths: tuple[str, ...] = ()
    # For a rollback: the number of the operation that it undoes.
    rollback_of: int | None = None
    # The URL at which guests reach the signal listener, if the operator gave one.
    signal_url: str | None = None
    # For a signal to a scaling policy: the group to resize, and its new size.
    scaling: Scaling | None = None
    # For a stack that the cloud's Heat owns: the call that asks Heat to carry out the plan.
    heat: HeatRequest | None = None

    # The preview's findings.

    # By token: what the cloud said of each record that the preview read.
    observations: dict[str, Observation] = field(default_factory=dict)
    # By path: the token of the record that the resource starts from. A path has several records
    # after a failed replacement.
    starting_records: dict[str, str] = field(default_factory=dict)
    # The tokens of the only records that the operation may delete.
    deletable_records: frozenset[str] = frozenset()
    # The ids of the volumes that the plan shows as destroyed with their servers.
    lost_volumes: frozenset[str] = frozenset()
    # The ids of the volumes that must survive the deletion of their servers.
    spared_volumes: frozenset[str] = frozenset()
    # By path: where the fit placed each server and volume.
    placements: dict[str, Placement] = field(default_factory=dict)
    # By path: the servers whose resizes must finish first, to free the room that it was placed in.
    awaited_resizes: dict[str, list[str]] = field(default_factory=dict)
    # The version of the cloud's capacity that the fit was checked against, or "" if the plan takes
    # none. If the cloud has another version at the apply, the fit is checked again.
    capacity_revision: str = ""
    # For a manifest: what the preview found out about its tasks.
    tasks: TaskPlanInputs | None = None

    @property
    def is_rollback(self) -> bool:
        return self.rollback_of is not None


@dataclass(frozen=True, slots=True)
class Plan:
    """Changes are in the order of the apply, with deletions last.

    A path appears a second time, as a delete, when a failed operation left a spare object there.
    """

    id: str
    stack: str
    action: StackAction
    changes: tuple[Change, ...]
    fit: Fit
    warnings: tuple[Problem, ...]
    # Why it cannot be applied, such as a protected resource.
    refusals: tuple[str, ...]
    inputs: PlanInputs = field(repr=False)
    # What an update stores beside its resources. Each `property` is a parameter or an output.
    parameters: tuple[Diff, ...] = ()
    outputs: tuple[Diff, ...] = ()

    @property
    def kind(self) -> StackKind:
        """The words and the actions that go with this kind of stack."""
        return (
            HEAT_STACK if self.in_heat else MANIFEST_STACK if self.is_manifest else TEMPLATE_STACK
        )

    @property
    def is_manifest(self) -> bool:
        return self.inputs.cloud == MANIFEST

    @property
    def in_heat(self) -> bool:
        """Whether the cloud's Heat, rather than stackview, would carry it out."""
        return self.inputs.heat is not None

    @property
    def cloud_label(self) -> str:
        """Where it would be applied."""
        return CloudBinding.parse(self.inputs.cloud).label

    @property
    def region(self) -> str | None:
        """The region in which it would be applied, if its cloud has regions."""
        return CloudBinding.parse(self.inputs.cloud).region or None

    @property
    def changes_something(self) -> bool:
        return any(change.action not in ("keep", "skip") for change in self.changes)

    @property
    def destructive(self) -> bool:
        """Whether it may delete, replace or lose data."""
        return self.loses_data or any(c.action in ("delete", "replace") for c in self.changes)

    @property
    def loses_data(self) -> bool:
        return any("data-loss" in change.effects for change in self.changes)

    def to_json(self) -> dict[str, Any]:
        """The plan as it is printed and saved, with every secret masked."""
        return {
            "stack": self.stack,
            "cloud": None if self.is_manifest else CloudBinding.parse(self.inputs.cloud).name,
            "region": self.region,
            "action": self.action,
            **({"in_heat": True} if self.in_heat else {}),
            "changes": [_change_json(change) for change in self.changes],
            "parameters": _diff_json(self.parameters),
            "outputs": _diff_json(self.outputs),
            "fit": {
                "verdict": self.fit.verdict,
                "reasons": list(self.fit.reasons),
                "placements": dict(self.fit.placements),
            },
            "warnings": [
                {"message": w.message, "file": w.file, "line": w.line, "path": w.path}
                for w in self.warnings
            ],
            "refusals": list(self.refusals),
        }


def _diff_json(diff: tuple[Diff, ...]) -> list[dict[str, Any]]:
    return [{"property": d.property, "before": d.before, "after": d.after} for d in diff]


def check_applicable(plan: Plan, force: bool) -> None:
    """`force` overrides no-fit, and nothing else."""
    if plan.refusals:
        raise Refused("\n".join(plan.refusals))
    if plan.fit.verdict == "no-fit" and not force:
        raise NoFit("\n".join(("it does not fit:", *plan.fit.reasons)))


def _change_json(change: Change) -> dict[str, Any]:
    return {
        "resource": change.resource,
        "type": change.type,
        "action": change.action,
        "certain": change.certain,
        "effects": list(change.effects),
        "cause": {change.cause.kind: change.cause.name} if change.cause else None,
        "diff": _diff_json(change.diff),
        "deferred": change.deferred,
        "deletion_policy": change.deletion_policy,
        "note": change.note,
        **({"losses": list(change.losses)} if change.losses else {}),
    }
