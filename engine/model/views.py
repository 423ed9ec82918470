"""What screens and commands show. Every value in here is already masked, unless revealed."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime

from .errors import Location, Problem
from .plan import MANIFEST, Diff
from .stack_kinds import HEAT_STACK, MANIFEST_STACK, TEMPLATE_STACK, StackKind
from .values import Value

# Before a name, it means the stack of the cloud's Heat. No name can hold a colon.
HEAT_PREFIX = "heat:"


@dataclass(frozen=True, slots=True)
class Event:
    """One line of the journal. `resource` is None for the stack itself."""

    seq: int
    time: datetime
    stack: str
    operation: int
    resource: str | None
    status: str
    reason: str

    def to_json(self) -> dict[str, Value]:
        return asdict(self) | {"time": self.time.isoformat(timespec="milliseconds")}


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
    # Whether it set a template, to which the stack can go back.
    has_template: bool


@dataclass(frozen=True, slots=True)
class StackSummary:
    name: str
    id: str
    status: str
    reason: str
    interrupted: bool
    # Why it last failed or was rolled back, until it is next applied.
    failure: Failure | None
    cloud: str
    created: datetime
    latest: Revision
    # It belongs to the cloud's own Heat.
    in_heat: bool = field(default=False, kw_only=True)
    # Its operation waits for a worker, and `reason` says why.
    queued: bool = field(default=False, kw_only=True)

    @property
    def address(self) -> str:
        """A name that means this stack even if Heat and stackview each have one so called."""
        return HEAT_PREFIX * self.in_heat + self.name.removeprefix(HEAT_PREFIX)

    @property
    def kind(self) -> StackKind:
        """The words and the actions that go with this kind of stack."""
        return (
            HEAT_STACK if self.in_heat else MANIFEST_STACK if self.is_manifest else TEMPLATE_STACK
        )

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
    # Paths of the siblings that it needs. A member also needs all that its container needs.
    requires: tuple[str, ...]
    container: bool
    # A few words on what it is or where it landed, such as `cn-1 cell 0`.
    summary: str
    # What the running operation has yet to start doing to it.
    pending: str | None
    # The hook at which it is paused.
    hook: str | None
    started: datetime | None
    finished: datetime | None
    protected: bool
    location: Location
    # Ids of what it replaces, while those still exist.
    predecessors: tuple[str, ...]
    drift: tuple[Diff, ...]


@dataclass(frozen=True, slots=True)
class ResourceDetail:
    resource: Resource
    properties: Mapping[str, Value]
    attributes: Mapping[str, Value]
    deletion_policy: str
    # Provider to class to amount.
    allocation: Mapping[str, Mapping[str, int]]


@dataclass(frozen=True, slots=True)
class Stack(StackSummary):
    description: str
    # The template's path or address. None when nothing was ever applied for good.
    template: str | None
    parameters: Mapping[str, Value]
    outputs: Mapping[str, Value]
    output_errors: Mapping[str, str]
    # By path, each after its container and in the order of the plan.
    resources: Mapping[str, Resource]


@dataclass(frozen=True, slots=True)
class HeatReadStatus:
    """What keeps Heat's stacks from being read, if anything, and when they last were."""

    error: str | None = None
    read_at: datetime | None = None
    # The cloud has no Heat, which is no fault.
    absent: bool = False


@dataclass(frozen=True, slots=True)
class Owner:
    stack: str
    resource: str


@dataclass(frozen=True, slots=True)
class Validation:
    errors: list[Problem]
    warnings: list[Problem]

    @property
    def valid(self) -> bool:
        return not self.errors


@dataclass(frozen=True, slots=True)
class Graph:
    """Top-level resources with their types, needed ones first, and `(requirer, required)` edges."""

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
    # What applies if nothing is typed, as it would be typed. None if hidden or required.
    value: str | None
    rules: list[str]
    # From its allowed values, or from the cloud.
    choices: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Form:
    description: str
    fields: list[Field]


@dataclass(frozen=True, slots=True)
class CloudItem:
    kind: str
    id: str
    name: str
    owner: Owner | None
