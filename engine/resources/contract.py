"""The contract of a resource type. Built-in types and plugins use the same one."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias

from ..clouds import Cloud, CloudObject
from ..model.changes import Effect
from ..model.errors import ResourceError
from ..model.plan_inputs import Observation
from ..model.remedies import Remedy
from ..model.schema import Schema
from ..model.values import Value
from .demand import Demand
from .interactions import AddressChange, AddressMoves, Claim, IdOf, Turn
from .step import Existing, GuestExpectations, Peer, Step

Properties: TypeAlias = dict[str, Value]
# The keys that lead to a property, and what is wrong there.
PropertyError: TypeAlias = tuple[Sequence[object], str]


@dataclass(frozen=True, slots=True)
class Consequence:
    """The result of changing a property: an update or a replacement, and its effects.

    `certain` is false when the answer depends on a value that is not known yet.
    """

    replace: bool = False
    effects: tuple[Effect, ...] = ()
    certain: bool = True
    # Why the change cannot be made at all. The preview then refuses the plan.
    refusal: str | None = None
    # The operator's word for an update of this sort, such as "rebuild". The plan shows it.
    note: str = ""


@dataclass(frozen=True, slots=True)
class Collateral:
    """A volume or a disk whose data is destroyed when another resource is deleted or rebuilt."""

    # Such as "volume" or "ephemeral disk".
    noun: str
    # None for a local disk, or if the cloud cannot be asked.
    id: str | None = None
    name: str = ""
    # True if it is overwritten, and false if it is deleted.
    wiped: bool = False
    # The resource's own creation made it.
    built_in: bool = False
    # Why `preserve_collateral` cannot save it, or None if it can.
    unavoidable: str | None = None
    # The cloud's kind for the object that `id` names.
    kind: str = "volume"


class Shareable(str):
    """An entry of `ResourceType.holds` that several resources may have at the same time."""


class PlanContext(Protocol):
    """A preview's view of the cloud, together with what the plan will add to it."""

    @property
    def cloud(self) -> Cloud: ...

    def owns(self, id: str) -> bool:
        """Say whether a resource of this stack has this id now."""

    def planned_by_name(self, kind: str, name: Value) -> Properties | None:
        """Return the properties of the resource that will make or change the named object."""

    def find(self, kind: str, name_or_id: Value) -> CloudObject | None:
        """Return the cloud's object of this name or id.

        The result is None if the value is unknown, or names something that does not exist yet.
        """

    def planned_by_id(self, id: Value) -> Properties | None:
        """Return the properties of the stack's resource that has, or will have, this id."""


# Finds another resource of the stack by its reference, even one that is still unknown.
FindPeer: TypeAlias = Callable[[Value], Peer | None]


@dataclass(frozen=True, slots=True, kw_only=True)
class PlannedStep:
    """One step of a plan, as `ResourceType.diagnostics` sees it. Secrets are marked."""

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
    # A type may read from it, which blocks.
    cloud: Cloud
    peer: FindPeer


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """A message about a planned step, with the keys of the property that it concerns.

    An error is a mistake in the template. A refusal leaves a plan that cannot be applied.
    """

    severity: Literal["warning", "refusal", "error"]
    text: str
    keys: Sequence[object] = ()
    # The actions that the text suggests.
    remedies: tuple[Remedy, ...] = ()


class ResourceType:
    """Previews, reads and changes the resources of one type. Every method is optional.

    One instance serves every resource of the type, so it keeps no state of its own.

    The methods up to `is_observable` are for the preview, and must have no effects. They get
    `properties` that have passed the schema, with defaults filled in. Any part of a value may be an
    `Unknown`, and secrets are revealed unless a method says otherwise. `before` and `after` are the
    recorded and the new properties. A `PropertyError` is the keys that lead to a property, and a
    message. If one of these methods of a plugin raises, the preview is refused.

    The methods from `find_external` to `attributes` only read, but may block on the cloud and raise
    `CloudError`.

    The `async` methods act. They raise `ResourceError` or `CloudError` to fail the resource, and
    may be run again after a kill, so they must be idempotent.
    """

    schema: Schema = Schema()
    # The kind of cloud object that it makes or changes, if there is one.
    kind: str | None = None
    # The type that does its work, if it is that type under other property names.
    inner: "ResourceType | None" = None
    # It makes no object of its own, but links others, as a volume attachment does.
    is_link = False
    # The type changes nothing outside the store, so a step need not be recorded before it starts.
    pure = False
    # Suspending it stops something that was running.
    stops_on_suspend = False
    # Its steps only wait, perhaps for another step, so they take no concurrency slot.
    only_waits = False
    # The attribute that `get_resource` gives, where that is not the id.
    reference_attribute: str | None = None
    # Templates may ask for attributes that the schema does not list.
    open_attributes = False
    # Dotted paths of the properties that this implementation would not honour.
    unsupported: Sequence[str] = ()
    # Properties for which an explicit null means the empty value, unlike leaving them out.
    null_is_empty: Sequence[str] = ()
    # By dotted path, the kind of object that a property names, where the schema does not say.
    references: Mapping[str, str] = {}
    # By dotted path: the extension or the microversion of its service that a property needs. An
    # empty path stands for the type. `KIND:FEATURE` names a feature of another service.
    features: Mapping[str, str] = {}
    # The properties that are secrets, even if the template does not hide them.
    secret: Sequence[str] = ()
    # What the service's default policy lets only an admin do: "" for the type, a property's name
    # for turning that on, or `NAME=VALUE` for one value.
    admin_only: Sequence[str] = ()
    # Why the tests cannot run it against the real service, if they cannot.
    untested = ""
    # The property that names an availability zone.
    zone_property: str | None = None
    # Guests signal it over HTTP, with the token in its `data["token"]`.
    takes_guest_signals = False
    # Any change to the stack's files or parameters replaces it.
    replaced_by_every_edit = False
    # Heat makes the same checks as `check` when it validates, so their errors fail a validation.
    heat_validates_check = False
    # Deleting it takes something away from a resource that may be running.
    deletion_is_downtime = False
    # Others draw on it without referring to it, so its `turns` order their deletions.
    supplies_others = False
    # The attributes that follow the addresses of its `address_sources`.
    address_attributes: Collection[str] = ()

    @property
    def has_collateral(self) -> bool:
        """Say whether the type overrides `collateral`, which may cost a call to the cloud."""
        return type(self).collateral is not ResourceType.collateral

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        """Return the errors that involve several properties. Secrets are still marked here."""
        return ()

    def unsupported_values(self, properties: Properties) -> Iterable[PropertyError]:
        """Return the values that Heat accepts and stackview cannot. Secrets are still marked."""
        return ()

    def derived_properties(
        self, properties: Properties, metadata: Value, peer: FindPeer
    ) -> Properties:
        """Return extra properties that are taken from other resources, found through `peer`.

        They are recorded and compared like the written ones, and `consequence` is asked about them.
        Secrets are still marked here.
        """
        return {}

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        """Return the warnings about a planned step, and any reason why it cannot be taken."""
        return ()

    def check_signal(self, data: Value) -> str | None:
        """Return why a signal with this data is rejected, or None to accept it."""
        return None

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        """Return what changing the property `name` does. By default the schema decides."""
        spec = self.schema.properties[name]
        if spec.immutable:
            return Consequence(refusal=f"the property '{name}' cannot be changed")
        return Consequence(replace=not spec.update_allowed)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        """Return the effects of a replacement, apart from the loss of the old resource's data."""
        return Consequence(replace=True)

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        """Return what in the cloud is sure to make the step fail. `before` is None for a creation.

        It is called once `context` holds the whole plan. It is for what a dry run cannot find: the
        types that it leaves out, and the limits of a service's version.
        """
        return ()

    def descriptions(self, properties: Properties) -> Iterable[tuple[list[str | int], str, Value]]:
        """Yield each description that is sent to the cloud, so that its length can be checked.

        An entry is the property's keys, the kind of object that gets it, and the text.
        """
        return ()

    def has_lost_its_id(self, data: Mapping[str, Value]) -> bool:
        """Say whether the object was deleted to make way, and `restore` would give it a new id."""
        return False

    def keeps_data(self, properties: Properties) -> bool:
        """Say whether deleting the resource loses data."""
        return False

    def holds(self, properties: Properties) -> Iterable[str]:
        """Name, in words such as `port 1234`, each thing that only one resource can have at a time.

        The planner refuses a plan in which two resources need the same one.
        """
        return ()

    def claims(self, properties: Properties, id: Value, id_of: IdOf) -> Iterable[Claim]:
        """Return what the resource has that it can `give_up` to another, or must take from one.

        `id` is its own id, if it has one yet. The words are those of `holds`, but with ids.
        """
        return ()

    def cloud_chosen_claims(
        self, existing: Existing, attributes: Properties, successor: Properties | None
    ) -> Iterable[Claim]:
        """Return what the cloud chose for the resource, such as an address, that it can `give_up`.

        `successor` has the properties of an update. Leave out what that update may keep.
        """
        return ()

    def former_claims(
        self, data: Mapping[str, Value], operation: int, id_of: IdOf
    ) -> Iterable[Claim]:
        """Return what the resource had before an operation, and takes back in its rollback."""
        return ()

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        """Return the step's places among the steps that it would otherwise race with."""
        return ()

    def outgoing_in_use(
        self, existing: Existing, attributes: Properties, outgoing: Collection[str]
    ) -> Properties:
        """Return properties that name the `outgoing` suppliers which the cloud chose for it.

        An update from those properties to the recorded ones must move the resource off them.
        """
        return {}

    def address_changes(
        self, properties: Properties, id: Value, changed: Collection[str] | None
    ) -> Iterable[AddressChange]:
        """Return the ports and servers whose addresses an update of `changed` may change.

        If `changed` is None, the resource is created or deleted.
        """
        return ()

    def address_sources(self, properties: Properties, data: Mapping[str, Value]) -> Iterable[Value]:
        """Return the ids of the ports whose addresses the `address_attributes` show."""
        return ()

    def shows_floating_ips(self, name: str, path: Sequence[Value]) -> bool:
        """Say whether the part of an address attribute at `path` may show a floating IP."""
        return False

    def floating_address(self, properties: Properties, id: Value, context: PlanContext) -> Value:
        """Return the address of the floating IP that the resource has bound, or None."""
        return None

    def foresee_addresses(
        self, attributes: Properties, moves: AddressMoves, unknown: Value
    ) -> dict[str, Value]:
        """Return the `address_attributes` after other steps, with `unknown` for what is open."""
        return dict.fromkeys(self.address_attributes if moves.ports else (), unknown)

    def pool_member(self, properties: Properties) -> Sequence[Value]:
        """Return the pool and the address, if the resource is a member of a load balancer."""
        return ()

    def foresee(self, properties: Properties) -> dict[str, Value]:
        """Return the attributes that follow from the properties alone. Secrets are still marked."""
        return {}

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        """Return the attributes that an update of these properties may change.

        No other attribute is read again after the update.
        """
        return self.schema.attributes

    def demand(self, properties: Properties, context: PlanContext) -> Demand | None:
        """Return the capacity and the quotas that the resource needs, or None if it needs none."""
        return None

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        """Return a few words that describe the resource in the tree, such as its address."""
        return ""

    def provided_name(self, properties: Properties) -> tuple[str, Value] | None:
        """Return the kind and the name of the object that the resource creates, or None.

        Other resources of the plan can then refer to the object by that name before it exists.
        """
        return None

    def is_observable(self, name: str) -> bool:
        """Say whether `observe` would notice that the property `name` differs."""
        return False

    # The methods below read from the cloud, and change nothing.

    def find_external(self, cloud: Cloud, external_id: str) -> str | None:
        """Return the id of the object that an `external_id` names, or None if there is none."""
        return external_id

    def observe(self, existing: Existing) -> Observation:
        """Return the resource's health, and the current value of each property that has drifted."""
        return Observation("sound" if existing.id else "absent")

    def collateral(
        self, existing: Existing, changed: Collection[str] | None, after: Properties
    ) -> Sequence[Collateral]:
        """Return what else loses its data when the resource changes.

        The properties in `changed` take their values in `after`. If `changed` is None, the resource
        is deleted.
        """
        return ()

    def check_update(self, existing: Existing, changed: Collection[str]) -> Iterable[PropertyError]:
        """Return what about the resource's object is sure to make an update of `changed` fail.

        `existing.properties` are the new ones.
        """
        return ()

    def attributes(self, existing: Existing) -> dict[str, Value]:
        """Return the attributes that `foresee` does not give.

        Wrap a generated secret in `Secret`.
        """
        return {}

    # The methods below carry out a step.

    async def create(self, step: Step) -> None:
        """Make the resource from `step.properties`, and set `step.id` if it has an id of its own.

        If `step.resumed`, an earlier attempt may have made part of it.
        """

    async def update(self, step: Step) -> None:
        """Bring the resource to `step.properties`, from wherever an earlier attempt left it."""

    async def update_metadata(self, step: Step) -> None:
        """Act on `step.metadata` at the start of each update, even if no property has changed."""

    async def delete(self, step: Step) -> None:
        """Delete the resource. What is already gone counts as deleted.

        It is also called after a creation that failed, so `step.id` may be None.
        """

    async def preserve_collateral(self, step: Step, id: str) -> None:
        """Arrange that deleting the resource leaves this piece of its `collateral` in place."""
        raise ResourceError(f"this type cannot leave {id} in place")

    async def release(self, step: Step, successor: Properties) -> bool:
        """Free what the resource's replacement needs, such as a port, before that is created.

        `successor` has the replacement's properties. Return whether anything was freed.
        """
        return False

    async def give_up(self, step: Step, wanted: Collection[str]) -> None:
        """Free those of the resource's `claims` that are `wanted` by another resource.

        For a claim that is held for life, delete the resource and leave the thing unharmed.
        """

    async def restore(self, step: Step) -> None:
        """Take what `step.properties` ask for again, after `release` or `give_up`."""

    async def snapshot(self, step: Step) -> None:
        """Back up the resource before it is deleted, for `deletion_policy: Snapshot`."""
        raise ResourceError("this type cannot take a snapshot")

    async def suspend(self, step: Step) -> None:
        """Stop the resource without deleting it, for `stackview suspend`."""

    async def resume(self, step: Step) -> None:
        """Undo `suspend`."""

    async def signal(self, step: Step, data: Value) -> str:
        """Handle a signal's `data`, if the schema allows signals.

        Return the reason for its event.
        """
        raise ResourceError("this type takes no signals")
