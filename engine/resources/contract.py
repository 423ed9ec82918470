"""The contract of a resource type. Built-in types and plugins use the same one.

The first half of `ResourceType` is for the preview and must be free of effects. There, secrets
are revealed unless a method says otherwise, and any part of a value may be an `Unknown`.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

from ..clouds import Cloud, CloudObject
from ..model.errors import ResourceError
from ..model.plan import Effect, Observation
from ..model.schema import Schema
from ..model.values import Value
from ..placement import Guest
from .step import Existing, GuestExpectations, Peer, Step

Properties: TypeAlias = dict[str, Value]
# The keys that lead to a property, and what is wrong there.
PropertyError: TypeAlias = tuple[Sequence[object], str]


@dataclass(frozen=True, slots=True)
class Consequence:
    """What a change does. `certain` is false when the answer hangs on an unknown value."""

    replace: bool = False
    effects: tuple[Effect, ...] = ()
    certain: bool = True
    # Why it cannot be done at all.
    refusal: str | None = None


@dataclass(frozen=True, slots=True)
class Collateral:
    """A volume or a disk whose data is destroyed when another resource is deleted or rebuilt."""

    # Such as "volume" or "ephemeral disk".
    noun: str
    # None for a local disk, or if the cloud cannot be asked.
    id: str | None = None
    name: str = ""
    # It is overwritten, where otherwise it is deleted.
    wiped: bool = False
    # The resource's own creation made it.
    built_in: bool = False
    # Why `spare` cannot save it, or None if it can.
    unavoidable: str | None = None
    # The cloud's kind for the object that `id` names.
    kind: str = "volume"


class Shareable(str):
    """An entry of `ResourceType.holds` that several resources may have at the same time."""


@dataclass(frozen=True, slots=True)
class Demand:
    """What a resource takes from the cloud's capacity and quotas."""

    quotas: Mapping[str, int] = field(default_factory=dict)
    guest: Guest | None = None
    # Its scheduler hints, with ids in place of names.
    hints: Mapping[str, Value] = field(default_factory=dict)
    # Size in GB and zone. The first is the resource itself, unless it has a guest.
    volumes: Sequence[tuple[int, str | None]] = ()
    # Why a part of it cannot be known.
    unknown: str | None = None


class PlanContext(Protocol):
    """The cloud as a preview sees it."""

    @property
    def cloud(self) -> Cloud: ...

    def owns(self, id: str) -> bool:
        """Whether a resource of this stack has this id now."""

    def planned_of_type(self, type_name: str) -> Sequence[Properties] | None:
        """The properties of each resource of a type. None if a part of the plan is deferred."""

    def planned_by_name(self, kind: str, name: Value) -> Properties | None:
        """The properties of the resource of this plan that makes or changes the named object."""

    def find(self, kind: str, name_or_id: Value) -> CloudObject | None:
        """None if the value is unknown, or names what does not exist yet."""

    def planned_by_id(self, id: Value) -> Properties | None:
        """The properties of the resource of this stack that has, or will have, this id."""


# It also finds a resource whose reference is not known yet.
FindPeer: TypeAlias = Callable[[Value], Peer | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class PlannedStep:
    """A step that a plan holds. Secrets are marked."""

    stack: str
    path: str
    # CREATE, UPDATE, DELETE, SUSPEND or RESUME. A replacement is a creation and a deletion.
    action: str
    properties: Properties = field(repr=False)
    metadata: Value = field(repr=False)
    # For an update: the properties that change, and whether the metadata does.
    changed: Collection[str] = ()
    metadata_changed: bool = False
    data: Mapping[str, Value] = field(repr=False)
    guests: GuestExpectations
    peer: FindPeer


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """An error is a fault of the template. A refusal leaves a plan that cannot be applied."""

    severity: Literal["warning", "refusal", "error"]
    text: str
    keys: Sequence[object] = ()


class ResourceType:
    """One instance serves every resource of the type, so it keeps no state of its own."""

    schema: Schema = Schema()
    # It changes nothing outside the store, so a step needs no recorded intent.
    pure = False
    # Suspending it stops something that was running.
    stops_on_suspend = False
    # Its steps only wait, perhaps for another step, so they take no concurrency slot.
    only_waits = False
    # The attribute that `get_resource` gives, where that is not the id.
    reference_attribute: str | None = None
    # It answers to attributes that its schema does not list.
    open_attributes = False
    # Dotted paths of the properties that this implementation would not honour.
    unsupported: Sequence[str] = ()
    # Properties whose explicit null means their empty value, which is not what leaving out means.
    null_is_empty: Sequence[str] = ()
    # Dotted paths of properties that name a cloud's object, where the schema does not say so.
    references: Mapping[str, str] = {}
    # The property that names an availability zone.
    zone_property: str | None = None
    # Guests signal it over HTTP, with the token in its `data["token"]`.
    takes_guest_signals = False
    # Heat makes the same checks as `check` when it validates, so their errors fail a validation.
    heat_validates_check = False

    @property
    def has_collateral(self) -> bool:
        """Whether `collateral` is worth asking, which may take a call to the cloud."""
        return type(self).collateral is not ResourceType.collateral

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        """Rules that span several properties. Secrets are still marked here."""
        return ()

    def unsupported_values(self, properties: Properties) -> Iterable[PropertyError]:
        """Return the values that Heat accepts and stackview cannot. Secrets are still marked."""
        return ()

    def derived_properties(
        self, properties: Properties, metadata: Value, peer: FindPeer
    ) -> Properties:
        """Further properties, taken from other resources. They are recorded and compared like the
        written ones, and `consequence` is asked about them. Secrets are still marked here."""
        return {}

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        """What the operator must know about a step, or why it cannot be taken."""
        return ()

    def check_signal(self, data: Value) -> str | None:
        """Why a signal that carries this is turned away."""
        return None

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        """What a change of one property does."""
        spec = self.schema.properties[name]
        if spec.immutable:
            return Consequence(refusal=f"the property '{name}' cannot be changed")
        return Consequence(replace=not spec.update_allowed)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        """The effects of a replacement, apart from the loss of the predecessor's data."""
        return Consequence(replace=True)

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        """What in the cloud is sure to make a creation fail or, given `before`, an update.
        It is asked once the outlook holds the whole plan."""
        return ()

    def descriptions(self, properties: Properties) -> Iterable[tuple[list[str | int], str, Value]]:
        """Each that is sent to the cloud: its keys, the kind of object that gets it, its text."""
        return ()

    def keeps_data(self, properties: Properties) -> bool:
        """Whether deleting the resource loses data."""
        return False

    def holds(self, properties: Properties) -> Iterable[str]:
        """What only one resource can have at a time, in words, such as `port 1234`."""
        return ()

    def foresee(self, properties: Properties) -> dict[str, Value]:
        """The attributes that follow from the properties alone. Secrets are still marked here."""
        return {}

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        """The attributes that an update of these properties may change. No other is read again."""
        return self.schema.attributes

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        return None

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        """A few words for the tree."""
        return ""

    def provided_name(self, properties: Properties) -> tuple[str, Value] | None:
        """The kind and the name of the object that it makes, by which others may name it."""
        return None

    def is_observable(self, name: str) -> bool:
        """Whether `observe` would notice that this property differs."""
        return False

    # The next six may block on the cloud, and only read.

    def find_external(self, cloud: Cloud, external_id: str) -> str | None:
        """The id of the object that an `external_id` names, if it exists."""
        return external_id

    def observe(self, existing: Existing) -> Observation:
        """Its health, and the properties in which the cloud differs from the record."""
        return Observation("sound" if existing.id else "absent")

    def delete_blockers(self, existing: Existing) -> Iterable[tuple[str, Sequence[str]]]:
        """What keeps it from being deleted: each in words, with its id and those of its owners."""
        return ()

    def collateral(
        self, existing: Existing, changed: Collection[str] | None, after: Properties
    ) -> Sequence[Collateral]:
        """Return what else loses its data if the properties in `changed` take their values in
        `after` or, when `changed` is None, if the resource is deleted."""
        return ()

    def check_update(self, existing: Existing, changed: Collection[str]) -> Iterable[PropertyError]:
        """Return what about its object is sure to make an update of these properties fail.
        `existing.properties` are the new ones."""
        return ()

    def attributes(self, existing: Existing) -> dict[str, Value]:
        """Those that `foresee` does not give. Wrap a generated secret in `Secret`."""
        return {}

    # Each of the rest raises `ResourceError` to fail.

    async def create(self, step: Step) -> None:
        pass

    async def update(self, step: Step) -> None:
        """Bring the resource to `step.properties`, from wherever an earlier attempt left it."""

    async def delete(self, step: Step) -> None:
        """Also called after a creation that failed. What is already gone counts as deleted."""

    async def preserve_collateral(self, step: Step, id: str) -> None:
        """Arrange that deleting the resource leaves this piece of its `collateral` in place."""
        raise ResourceError(f"this type cannot leave {id} in place")

    async def release(self, step: Step, successor: Properties) -> bool:
        """Give up what the successor needs. Returns whether there was anything."""
        return False

    async def restore(self, step: Step) -> None:
        """Take back what `release` gave up."""

    async def snapshot(self, step: Step) -> None:
        """Keep a copy before a delete, under the Snapshot policy."""
        raise ResourceError("this type cannot take a snapshot")

    async def suspend(self, step: Step) -> None:
        pass

    async def resume(self, step: Step) -> None:
        pass

    async def signal(self, step: Step, data: Value) -> str:
        """Handle a signal, if the schema allows any. Returns the reason for its event."""
        raise ResourceError("this type takes no signals")
