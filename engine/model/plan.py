"""The plan, which shows what an operation will do before it is done, and the values in it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from .cloud_binding import CloudBinding
from .definition import Definition
from .errors import Location, NoFit, Problem, Refused, join_names
from .git_commit import GitCommit
from .host_claims import HostClaim
from .plan_json import plan_json
from .remedies import Remedy
from .sites import Site
from .skipped_changes import SkippedChanges
from .stack_kinds import StackKind, stack_kind
from .values import conceal, has_secret

Action: TypeAlias = Literal["create", "update", "replace", "delete", "keep", "run", "skip"]
Effect: TypeAlias = Literal["reboot", "downtime", "data-loss", "address-change"]
Verdict: TypeAlias = Literal["fits", "no-fit", "unknown"]
StackAction: TypeAlias = Literal[
    "create", "update", "delete", "adopt", "suspend", "resume", "check", "rollback", "run"
]
# By provider and then by resource class: the amount that is taken.
Allocation: TypeAlias = dict[str, dict[str, int]]
# By a resource's path and then by attribute: the paths of the steps that change it.
IndirectChanges: TypeAlias = dict[str, dict[str, list[str]]]
# Used instead of a cloud's name for a manifest, which is bound to no cloud.
MANIFEST = "(manifest)"


@dataclass(frozen=True, slots=True)
class Diff:
    """The change of one property.

    A secret is shown as `******`, and an unknown as `{"unknown": true}`.
    """

    property: str
    before: Any
    after: Any


@dataclass(frozen=True, slots=True)
class Cause:
    """Why a resource changes: one of its properties, another resource, or its own state."""

    kind: Literal["property", "resource", "state"]
    name: str


@dataclass(frozen=True, slots=True)
class Change:
    """What a plan does to one resource."""

    # The resource's path, such as `site/web/2`.
    resource: str
    type: str
    action: Action
    # False if the action depends on a value that is not known yet. It is then the worst case.
    certain: bool = True
    effects: tuple[Effect, ...] = ()
    cause: Cause | None = None
    diff: tuple[Diff, ...] = ()
    # The paths of the resources in the same container that it depends on.
    requires: tuple[str, ...] = ()
    # It is a nested stack or a group, whose members have changes of their own.
    container: bool = False
    # It is a container whose members cannot be known before the apply.
    deferred: bool = False
    # What happens to the old object, for a delete or a replacement.
    deletion_policy: str | None = None
    # A few words on where the resource is or will be placed, or on anything else worth knowing.
    note: str = ""
    # The volumes and disks, other than the resource itself, whose data it destroys.
    losses: tuple[str, ...] = ()
    # Where its template defines it.
    location: Location = field(default=Location(), compare=False)


@dataclass(frozen=True, slots=True)
class Usage:
    """How much of one resource class is used on one provider before, during and after a plan.

    `peak` is reached while replaced resources and their replacements exist together.
    """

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
class QuotaUse:
    """How much of one quota a plan takes, or frees if `change` is negative."""

    name: str
    change: int
    # Both are None if the quota has no limit, or could not be read.
    used: int | None = None
    limit: int | None = None


@dataclass(frozen=True, slots=True)
class FitReason:
    """One reason for a verdict, and the paths of the resources that it is about, if any."""

    cause: str
    paths: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        """Return the words with which the reason starts, such as `web/0, web/1:`."""
        return f"{join_names(self.paths)}:" if self.paths else ""

    def __str__(self) -> str:
        return f"{self.subject} {self.cause}" if self.paths else self.cause


def group_reasons(causes: Iterable[tuple[str, str]]) -> list[FitReason]:
    """Turn pairs of a path, which may be empty, and a cause into one reason for each cause."""
    paths: dict[str, dict[str, None]] = {}
    for path, cause in causes:
        paths.setdefault(cause, {})[path] = None
    return [FitReason(cause, tuple(filter(None, named))) for cause, named in paths.items()]


@dataclass(frozen=True, slots=True)
class Fit:
    """Whether the cloud has the capacity and the quota for a plan and, if not, why."""

    verdict: Verdict = "fits"
    reasons: tuple[str, ...] = ()
    # By path: what each server and volume would take from which provider.
    placements: Mapping[str, Allocation] = field(default_factory=dict)
    # The usage of every provider on the hosts that the plan touches.
    usage: tuple[Usage, ...] = ()
    # The parts of those `reasons` that are about resources. Read them through `reason_parts`.
    details: tuple[FitReason, ...] = ()
    # By path: the cells, pins, pages and devices that each server would take, where known.
    claims: Mapping[str, HostClaim] = field(default_factory=dict)
    # The ids of the servers and volumes that give up their present allocations and claims.
    released: tuple[str, ...] = ()
    # The quotas whose use is different once the plan has ended.
    quotas: tuple[QuotaUse, ...] = ()

    @property
    def reason_parts(self) -> list[FitReason]:
        """Return each of `reasons` with its cause and its resources apart."""
        known = {str(detail): detail for detail in self.details}
        return [known.get(text) or FitReason(text) for text in self.reasons]

    def with_reasons(self, reasons: Iterable[FitReason]) -> "Fit":
        """Return this fit with other reasons, each of them once."""
        unique = dict.fromkeys(reasons)
        details = tuple(reason for reason in unique if reason.paths)
        return replace(self, reasons=tuple(map(str, unique)), details=details)


def combined_fit(capacity: Fit, dry_run: Fit) -> Fit:
    """Return the fit of the capacity check with the dry run's added. The worse verdict wins."""
    order = ("fits", "unknown", "no-fit")
    worse = order.index(dry_run.verdict) > order.index(capacity.verdict)
    first, second = (dry_run, capacity) if worse else (capacity, dry_run)
    reasons = first.reason_parts + second.reason_parts
    return replace(capacity, verdict=first.verdict).with_reasons(reasons)


@dataclass(frozen=True, slots=True)
class Placement:
    """Where the preview placed a server or a volume."""

    allocation: Allocation
    host: str
    cells: tuple[int, ...] = ()
    claim: HostClaim | None = None


@dataclass(frozen=True, slots=True)
class Observation:
    """The state of a recorded resource as read from the cloud.

    `properties` holds the cloud's values of only the properties that differ from the record.
    """

    health: Literal["sound", "broken", "absent"]
    properties: dict[str, Any] = field(default_factory=dict, repr=False)
    reason: str = ""

    def corrected(self, recorded: Mapping[str, Any]) -> dict[str, Any]:
        """Return the recorded properties with the cloud's values. What was secret stays secret."""
        return dict(recorded) | {
            name: conceal(value) if has_secret(recorded.get(name)) else value
            for name, value in self.properties.items()
        }


@dataclass(frozen=True, slots=True)
class Adoption:
    """An existing object that a stack takes over, with the data that its type had recorded."""

    id: str
    data: dict[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class Scaling:
    """The new size that a signal to a scaling policy asks for.

    The policy and the group are paths.
    """

    policy: str
    group: str
    size: int
    # Seconds before the group may be scaled again.
    cooldown: float
    reason: str


@dataclass(frozen=True, slots=True)
class TaskPlanInputs:
    """The facts that a manifest's preview found. Its run must keep to them."""

    # The paths of the tasks that do not run again, because their recorded results still hold.
    kept: list[str]
    # The environment variables that the manifest's references read, with their values.
    environment: dict[str, str | None] = field(repr=False)
    secrets: list[str] = field(repr=False)
    # By task: the cloud, id and revision of the stack whose changes were shown.
    stacks: dict[str, tuple[str, str, int]]
    # By path: the digest of each template or Python file that a task names, or None if absent.
    files: dict[str, str | None] = field(default_factory=dict)
    # When the files were read, in seconds since the epoch. None if the plan did not record them.
    read_at: float | None = None
    # By task: the digest of the spec, if its stack was planned from an earlier stack's outputs.
    assumed_specs: dict[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class HeatRequest:
    """The HTTP method and body of the call that asks Heat to carry out a plan."""

    # A digest of the stack as it was previewed. The plan is stale once the stack has another.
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
    # For a retry: whether the operation that failed was applied with rollback on.
    rollback_by_default: bool = False
    # For a rollback: the number of the operation that it undoes.
    rollback_of: int | None = None
    # The URL at which guests reach the signal listener, if the operator gave one.
    signal_url: str | None = None
    # For a signal to a scaling policy: the group to resize, and its new size.
    scaling: Scaling | None = None
    # For a plan that nobody confirms: whom the history names in place of the operator, and the
    # `seq` of the signal that leaves the queue when the operation begins.
    sender: str = ""
    queued_signal: int | None = None
    # For a signal that adds members: the stack's pending changes, which the plan leaves alone.
    skipped: SkippedChanges | None = None
    # For a stack that the cloud's Heat owns: the call that asks Heat to carry out the plan.
    heat: HeatRequest | None = None
    # For the history: the operator's message, which holds no secret, and the template's commit.
    message: str = ""
    commit: GitCommit | None = None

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
    # By a remote stack's path: where its members live, unless only the apply can tell.
    sites: dict[str, Site] = field(default_factory=dict, repr=False)
    # By path: where the fit placed each server and volume.
    placements: dict[str, Placement] = field(default_factory=dict)
    # By path: the resources, beyond its dependencies, whose steps must finish first.
    awaited_steps: dict[str, list[str]] = field(default_factory=dict)
    # By the path that takes it: each holder's token and claim, for the handovers that the
    # properties do not tell, such as that of an address which the cloud chose.
    implied_handovers: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    # By a kept server's path: the steps that the plan shows as changing its addresses.
    address_sources: dict[str, list[str]] = field(default_factory=dict)
    # The version of the cloud's capacity that the fit was checked against, or "" if the plan takes
    # none. If the cloud has another version at the apply, the fit is checked again.
    capacity_revision: str = ""
    # Whether the plan still lacks its dry run, without which it cannot be applied.
    dry_run_pending: bool = False
    # The dry run's part of the plan's fit, which still holds when the capacity is checked again.
    dry_run_fit: Fit = field(default_factory=Fit)
    # By path and attribute: the keys of each part of it that a resource reads. Addresses, which the
    # planner follows by itself, are left out.
    read_attributes: dict[str, dict[str, list[list[str | int]]]] = field(default_factory=dict)
    # The attributes that the dry run saw change on the side, and whose readers wait for that.
    indirect_changes: IndirectChanges = field(default_factory=dict)
    # If some server has no host: all the plan's servers, as the text of a `PreviewNeeds`.
    room_needs: str = field(default="", repr=False)
    # For a manifest: what the preview found out about its tasks.
    tasks: TaskPlanInputs | None = None

    @property
    def is_rollback(self) -> bool:
        return self.rollback_of is not None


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


def require_verdict(plan: Plan) -> None:
    """Raise `Refused` if the plan has not had its dry run."""
    if plan.verdict_pending:
        raise Refused("the plan's verdict has not arrived yet")


def check_applicable(plan: Plan, force: bool) -> None:
    """Raise `Refused` if the plan has refusals or, without `force`, if it does not fit."""
    if plan.refusals:
        raise Refused("\n".join(plan.refusals))
    if plan.fit.verdict == "no-fit" and not force:
        raise NoFit("\n".join(("it does not fit:", *plan.located_reasons())))
