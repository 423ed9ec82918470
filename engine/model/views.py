"""The read-only values that screens and commands show. Secrets are masked, unless asked for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from .changes import Diff
from .cloud_binding import MANIFEST
from .errors import Location, Problem
from .stack_kinds import StackKind, stack_kind
from .values import Value

# This prefix makes a name mean a stack of the cloud's Heat. No stack's name can hold a colon.
HEAT_PREFIX = "heat:"


@dataclass(frozen=True, slots=True)
class Event:
    """One entry of the journal: a change of status. `resource` is None for the stack itself."""

    seq: int
    time: datetime
    stack: str
    operation: int
    resource: str | None
    status: str
    reason: str

    def to_json(self) -> dict[str, Value]:
        entries = {name: getattr(self, name) for name in self.__match_args__}
        return entries | {"time": self.time.isoformat(timespec="milliseconds")}


@dataclass(frozen=True, slots=True)
class Failure:
    """The root cause of a failed operation, as opposed to the steps cancelled because of it."""

    resource: str | None
    reason: str
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Revision:
    """One operation in a stack's history. `number` counts from 1 within the stack."""

    number: int
    action: str
    status: str
    user: str
    started: datetime
    finished: datetime | None
    done: int
    total: int
    running: bool
    failure: Failure | None
    # Whether the operation applied a template, so that the stack can go back to it.
    has_template: bool
    message: str = ""
    # The git commit of its template, and whether any file differed from it. None if not known.
    commit: str | None = None
    dirty: bool | None = None


@dataclass(frozen=True, slots=True)
class StackSummary:
    """A stack as the list of stacks shows it."""

    name: str
    id: str
    status: str
    reason: str
    interrupted: bool
    # Why the stack last failed or was rolled back. The next apply clears this.
    failure: Failure | None
    cloud: str
    created: datetime
    latest: Revision
    # It belongs to the cloud's own Heat.
    in_heat: bool = field(default=False, kw_only=True)
    # Its operation waits for a worker, and `reason` says why.
    queued: bool = field(default=False, kw_only=True)
    # Its last check found drift that has not been repaired since.
    drifted: bool = field(default=False, kw_only=True)

    @property
    def address(self) -> str:
        """Return the stack's name, with the prefix `heat:` if it is Heat's, so that it is
        unambiguous.
        """
        return HEAT_PREFIX * self.in_heat + self.name.removeprefix(HEAT_PREFIX)

    @property
    def kind(self) -> StackKind:
        """Return the stack's `StackKind`, which has the UI's wording and the available actions."""
        return stack_kind(self.in_heat, self.is_manifest)

    @property
    def is_manifest(self) -> bool:
        return self.cloud == MANIFEST


@dataclass(frozen=True, slots=True)
class Resource:
    """A resource of a stack. Members of nested stacks and groups have paths such as `web/2`."""

    path: str
    type: str
    status: str
    id: str | None
    reason: str
    # The paths of the resources in the same container that it depends on. A member also depends on
    # all that its container depends on.
    requires: tuple[str, ...]
    container: bool
    # A few words on what it is or where it was placed, such as `cn-1 cell 0`.
    summary: str
    # The action that the running operation has yet to start on it.
    pending: str | None
    # The hook at which it is paused.
    hook: str | None
    started: datetime | None
    finished: datetime | None
    protected: bool
    location: Location
    # The ids of the objects that it replaces, while those still exist.
    predecessors: tuple[str, ...]
    # What the last check found: the properties that differ, what others have added to its object,
    # and what is wrong if that is missing or broken.
    drift: tuple[Diff, ...]
    additions: tuple[str, ...] = field(default=(), kw_only=True)
    damage: str = field(default="", kw_only=True)

    @property
    def has_drifted(self) -> bool:
        return bool(self.drift or self.additions or self.damage)


@dataclass(frozen=True, slots=True)
class ResourceDetail:
    """A resource with its properties, attributes and allocation."""

    resource: Resource
    properties: Mapping[str, Value]
    attributes: Mapping[str, Value]
    deletion_policy: str
    # By provider and then by resource class: the amount that the resource takes.
    allocation: Mapping[str, Mapping[str, int]]
    # For a deployment: the `stdout` and `stderr` of its guest's latest run, with secrets masked.
    guest_output: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Stack(StackSummary):
    """A stack with its parameters, outputs and resources."""

    description: str
    # The template's path or URL. None if no template is in force, as after a rolled-back create.
    template: str | None
    parameters: Mapping[str, Value]
    outputs: Mapping[str, Value]
    output_errors: Mapping[str, str]
    # By path, each after its container and in the order of the plan.
    resources: Mapping[str, Resource]


@dataclass(frozen=True, slots=True)
class HeatReadStatus:
    """When Heat's stacks were last read, and the error if they cannot be read now."""

    error: str | None = None
    read_at: datetime | None = None
    # The cloud has no Heat service, which is not an error.
    absent: bool = False


@dataclass(frozen=True, slots=True)
class Owner:
    """The stack and the resource that an object in the cloud belongs to."""

    stack: str
    resource: str


@dataclass(frozen=True, slots=True)
class Validation:
    """The errors and warnings from checking a template or a manifest."""

    errors: list[Problem]
    warnings: list[Problem]

    @property
    def valid(self) -> bool:
        return not self.errors


@dataclass(frozen=True, slots=True)
class Graph:
    """The dependency graph of a template's top-level resources.

    `resources` maps names to types, each after its dependencies. An edge is `(requirer, required)`.
    """

    resources: Mapping[str, str]
    edges: list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Field:
    """A template's parameter, as a form shows it."""

    name: str
    type: str
    label: str
    description: str
    group: str | None
    required: bool
    hidden: bool
    immutable: bool
    # The value that applies if nothing is typed, as text. None if the field is hidden or required.
    value: str | None
    rules: list[str]
    # The values to offer, from the parameter's allowed values or from the cloud.
    choices: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Form:
    """The form that asks for a template's parameters."""

    description: str
    fields: list[Field]


@dataclass(frozen=True, slots=True)
class CloudItem:
    """One object in the local cloud, with the resource that owns it."""

    kind: str
    id: str
    name: str
    owner: Owner | None
