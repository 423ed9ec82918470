"""`PlanInputs`: what the runner needs, beside the changes, to carry out a plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from .changes import Cause
from .definition import Definition
from .fit import Fit, Placement
from .git_commit import GitCommit
from .sites import Site
from .skipped_changes import SkippedChanges
from .values import conceal, has_secret

# By a resource's path and then by attribute: the paths of the steps that change it.
IndirectChanges: TypeAlias = dict[str, dict[str, list[str]]]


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
    # For a retry: whether the failed operation had rollback on, and can be rolled back again.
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
