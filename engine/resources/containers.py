"""The contracts of types that only expand into members, such as groups and nested stacks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from ..language.context import NoSuchAttribute
from ..language.function_arguments import select_path
from ..model.plan_inputs import Scaling
from ..model.records import Record
from ..model.values import Secret, Value, conceal
from .contract import Properties, PropertyError, ResourceType

# The derived property of a remote stack that names the region or cloud of its members.
LOCATION = "location"


@dataclass(frozen=True, slots=True)
class Member:
    """One resource that a container expands into."""

    name: str
    type: str
    properties: Value
    metadata: Value = None
    requires: tuple[str, ...] = ()
    # Where the member's type and properties are written, as keys into the container's properties.
    type_keys: Sequence[object] = ()
    property_keys: Sequence[object] = ()
    deletion_policy: str = "Delete"
    update_policy: Value = None


@dataclass(frozen=True, slots=True)
class Batches:
    """How a container's members are changed: `size` at a time, with a pause in between."""

    size: int
    pause: float
    # If true, only existing members are batched, and new ones are created at once.
    only_existing: bool = False
    # How many members a rolling update has to keep in service.
    min_in_service: int = 0


@dataclass(frozen=True, slots=True)
class Expansion:
    """The members that a container has, and how they are changed."""

    members: Sequence[Member]
    # Kept with the container for its next expansion.
    data: dict[str, Value] = field(default_factory=dict)
    batches: Batches | None = None
    warnings: Sequence[PropertyError] = ()


@dataclass(frozen=True, slots=True)
class PriorExpansion:
    """A container as it was last applied."""

    properties: Properties
    data: Mapping[str, Value]
    # Each member's name, and what `get_resource` gave for it.
    references: Mapping[str, Value]
    failed: Collection[str] = ()
    # What a signal asks of it now.
    scaling: Scaling | None = None
    # In a rollback: the members that it had before the operation that is undone.
    original: Collection[str] | None = None


class MemberValues(Protocol):
    """Gives a container its members' references and attributes."""

    @property
    def names(self) -> Sequence[str]: ...

    @property
    def data(self) -> Mapping[str, Value]: ...

    def reference(self, resource: str) -> Value: ...

    def attribute(self, resource: str, name: str, path: Sequence[Value]) -> Value: ...


class NamedTemplateType(ResourceType):
    """A nested stack whose template is named by a property, and not by the resource's type."""

    pure = True
    # The properties that hold the template's address and its parameters.
    template_property: str
    parameters_property: str
    # An attribute's name is this prefix, followed by the name of one of the template's outputs.
    output_prefix: str


class RemoteStackType(NamedTemplateType):
    """A nested stack whose template is given as text, and whose `context` says where it lives."""

    template_property, parameters_property = "template", "parameters"


class ScalingPolicyType(ResourceType):
    """A policy that resizes a group. A signal to it is planned like any other change.

    Its `data` has the `token` of its URL, and as `listener` the signal URL that it was made for.
    """

    def plan_scaling(self, policy: Record, records: Sequence[Record]) -> Scaling:
        """Return what a signal asks for. Raise `Refused` if the group is to stay as it is."""
        raise NotImplementedError


class ContainerType(ResourceType):
    """A type that only expands into members. Its methods get secrets still marked."""

    pure = True

    def expand(
        self, properties: Properties, policy: Properties, earlier: PriorExpansion | None
    ) -> Expansion | None:
        """Return the members, or None while an unknown value decides which there are.

        `policy` is the update policy, and `earlier` is None for a new container.
        """
        raise NotImplementedError

    def expand_for_validation(self, properties: Properties) -> Expansion | None:
        """Return enough members to validate the container, whatever is unknown."""
        return self.expand(properties, {}, None)

    def identical_members(self, properties: Properties) -> tuple[int, Value] | None:
        """Return how many copies of one member a group starts with, and that member's definition.

        The properties may be unchecked. Return None if the members differ, or the count is unknown.
        """
        return None

    def tag_members(self, expansion: Expansion, reference: Value) -> Sequence[Member]:
        """Return the members, with whatever they take from the container's own reference."""
        return expansion.members

    def data_after_change(self, data: dict[str, Value]) -> dict[str, Value]:
        """Return the data to record once a change of the members is complete."""
        return data

    def member_types(self, written: Properties) -> Mapping[str, Value]:
        """Return each member's type, as far as unchecked properties can tell."""
        return {}

    def parse_member_attribute(self, name: str, path: Sequence[Value]) -> tuple[str | None, Value]:
        """Split a container's attribute into a member's name and that member's attribute.

        `resource.db.name` gives `("db", "name")`. The member is None if all members are read, and
        the attribute is None if no attribute of a member is named.
        """
        if name.startswith("resource."):
            _, member, *named = name.split(".", 2)
            return member, next(iter([*named, *path]), None)
        if name == "attributes":
            return None, next(iter(path), None)
        return None, None if name in self.schema.attributes else name

    def attribute(self, members: MemberValues, name: str, path: Sequence[Value]) -> Value:
        """Return the container's attribute `name`, followed along `path`."""
        if name.startswith("resource."):
            return member_attribute(members, name, path)
        if name == "refs":
            return select_path([members.reference(member) for member in members.names], path)
        if name == "attributes":
            if not path:
                raise NoSuchAttribute("'attributes' must be followed by a member's attribute")
            return {m: members.attribute(m, path[0], path[1:]) for m in members.names}
        return [members.attribute(member, name, path) for member in members.names]


def member_attribute(members: MemberValues, name: str, path: Sequence[Value]) -> Value:
    """Return the attribute `resource.NAME`, or `resource.NAME.ATTRIBUTE`, of a container."""
    _, member, *named = name.split(".", 2)
    rest = [*named, *path]
    if member not in members.names:
        raise NoSuchAttribute(f"there is no member '{member}'")
    return members.attribute(member, rest[0], rest[1:]) if rest else members.reference(member)


def conceal_each_value(value: Value) -> Value:
    """Turn a secret map into a map of secrets. Return any other value as it is."""
    if isinstance(value, Secret) and isinstance(value.value, dict):
        return {key: conceal(item) for key, item in value.value.items()}
    return value


def rolling_update_batches(rule: Properties, staying: int) -> tuple[Batches, str | None]:
    """Return the batches for a rolling update of `staying` members, and any warning.

    The warning says where the batches fall short of the rule.
    """
    spare = staying - rule["min_in_service"]
    warning = None
    if spare < 1 and rule["min_in_service"]:
        warning = (
            f"min_in_service is {rule['min_in_service']} and no member is spare: "
            "members are updated one at a time"
        )
    size = min(rule["max_batch_size"], spare) if rule["min_in_service"] else rule["max_batch_size"]
    return Batches(max(size, 1), rule["pause_time"], False, rule["min_in_service"]), warning
