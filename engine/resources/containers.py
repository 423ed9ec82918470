"""Types that only expand into members: groups and chains."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Protocol

from ..language import NoSuchAttribute, select_path
from ..model import limits
from ..model.errors import ResourceError
from ..model.plan import Scaling
from ..model.records import Record
from ..model.values import Secret, Unknown, Value, conceal, format_value, has_unknown, reveal
from .contract import Properties, PropertyError, ResourceType
from .object_type import BuiltInType


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    type: str
    properties: Value
    metadata: Value = None
    requires: tuple[str, ...] = ()
    # The keys in the container's properties under which its type and its properties were written.
    type_keys: Sequence[object] = ()
    property_keys: Sequence[object] = ()


@dataclass(frozen=True, slots=True)
class Batches:
    """Members that change do so this many at a time, with a pause in between."""

    size: int
    pause: float
    # New members do not wait their turn.
    only_existing: bool = False
    # How many members a rolling update has to keep in service.
    min_in_service: int = 0


@dataclass(frozen=True, slots=True)
class Expansion:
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
    # An attribute is named by this prefix and one of the template's outputs.
    output_prefix: str


class ScalingPolicyType(ResourceType):
    """A policy that resizes a group. A signal to it is planned like any other change."""

    def plan_scaling(self, policy: Record, records: Sequence[Record]) -> Scaling:
        """Return what a signal asks for. Raise `Refused` if the group is to stay as it is."""
        raise NotImplementedError


class ContainerType(ResourceType):
    """Its methods are given properties with secrets still marked."""

    pure = True

    def expand(
        self, properties: Properties, policy: Properties, earlier: PriorExpansion | None
    ) -> Expansion | None:
        """None while an unknown value decides which members there are."""
        raise NotImplementedError

    def expand_for_validation(self, properties: Properties) -> Expansion | None:
        """Members enough to validate the container, whatever is unknown."""
        return self.expand(properties, {}, None)

    def identical_members(self, properties: Properties) -> tuple[int, Value] | None:
        """Return how many copies of one member a group starts with, and that member's definition.

        The properties may be unchecked. Return None if the members differ, or the count is unknown.
        """
        return None

    def data_after_change(self, data: dict[str, Value]) -> dict[str, Value]:
        """Its data once a change of its members is complete."""
        return data

    def member_types(self, written: Properties) -> Mapping[str, Value]:
        """By member, as far as properties that have not been checked can tell."""
        return {}

    def parse_member_attribute(self, name: str, path: Sequence[Value]) -> tuple[str | None, Value]:
        """The member that an attribute reads, or None for all, and which attribute of theirs."""
        if name.startswith("resource."):
            _, member, *named = name.split(".", 2)
            return member, next(iter([*named, *path]), None)
        if name == "attributes":
            return None, next(iter(path), None)
        return None, None if name in self.schema.attributes else name

    def attribute(self, members: MemberValues, name: str, path: Sequence[Value]) -> Value:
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
    """`resource.NAME`, or `resource.NAME.ATTRIBUTE`."""
    _, member, *named = name.split(".", 2)
    rest = [*named, *path]
    if member not in members.names:
        raise NoSuchAttribute(f"there is no member '{member}'")
    return members.attribute(member, rest[0], rest[1:]) if rest else members.reference(member)


def conceal_each_value(value: Value) -> Value:
    """A secret map with the mark on each of its values instead."""
    if isinstance(value, Secret) and isinstance(value.value, dict):
        return {key: conceal(item) for key, item in value.value.items()}
    return value


def _replace_index(value: Value, variable: str, index: str) -> Value:
    if isinstance(value, str):
        return value.replace(variable, index)
    if isinstance(value, dict):
        return {key: _replace_index(item, variable, index) for key, item in value.items()}
    if isinstance(value, list):
        return [_replace_index(item, variable, index) for item in value]
    if isinstance(value, Secret):
        return Secret(_replace_index(value.value, variable, index))
    return value


class ResourceGroup(BuiltInType, ContainerType):
    name = "OS::Heat::ResourceGroup"

    def expand(
        self, properties: Properties, policy: Properties, earlier: PriorExpansion | None
    ) -> Expansion | None:
        plain, definition = reveal(properties), conceal_each_value(properties["resource_def"])
        shape = [
            plain[name]
            for name in ("count", "index_var", "removal_policies", "removal_policies_mode")
        ]
        if has_unknown(shape) or isinstance(definition, Unknown) or has_unknown(definition["type"]):
            return None
        if plain["count"] > limits.TOTAL_RESOURCES:
            raise ResourceError(
                f"the count is over the limit of {limits.TOTAL_RESOURCES:,} resources"
            )
        removed, unmatched = _removed_members(plain, earlier)
        names = list(islice((n for n in map(str, count()) if n not in removed), plain["count"]))
        going = sorted(
            {*(earlier.references if earlier else ())} - {*names} - removed, key=_numeric_order
        )
        instead = f"; member {', '.join(going)} goes instead" if going else ""
        hidden = properties["removal_policies"] != plain["removal_policies"]
        warnings: list[PropertyError] = [
            (
                ["removal_policies"],
                f"{format_value(conceal(entry) if hidden else entry)} matches no member{instead}",
            )
            for entry in unmatched
        ]
        if any(str(entry) in names for entry in unmatched):
            text = "it names a member that is only now created, which the next update will remove"
            warnings.append((["removal_policies"], text))
        batches, caveat = _batches(plain, reveal(policy), earlier)
        members = [self._member(name, definition, plain["index_var"]) for name in names]
        data: dict[str, Value] = {"removed": sorted(removed)}
        if removed and (hidden or (earlier and earlier.data.get("hidden"))):
            data["hidden"] = True
        return Expansion(members, data, batches, warnings + ([([], caveat)] if caveat else []))

    def expand_for_validation(self, properties: Properties) -> Expansion | None:
        size = reveal(properties["count"])
        one: Properties = {
            "count": 1 if isinstance(size, Unknown) else min(size, 1),
            "removal_policies": [],
        }
        if not isinstance(size, Unknown) and size > limits.TOTAL_RESOURCES:
            one["count"] = size
        return self.expand(properties | one, {}, None)

    def identical_members(self, properties: Properties) -> tuple[int, Value] | None:
        size = reveal(properties.get("count"))
        return (size, properties.get("resource_def")) if isinstance(size, int) else None

    def member_types(self, written: Properties) -> Mapping[str, Value]:
        definition, empty = written.get("resource_def"), written.get("count") in (0, "0")
        return {"0": definition.get("type")} if isinstance(definition, dict) and not empty else {}

    def attribute(self, members: MemberValues, name: str, path: Sequence[Value]) -> Value:
        if name == "refs_map":
            return {member: members.reference(member) for member in members.names}
        if name == "removed_rsrc_list":
            removed = list(members.data["removed"])
            return conceal(removed) if members.data.get("hidden") else removed
        return super().attribute(members, name, path)

    def _member(self, name: str, definition: Properties, variable: str) -> Member:
        given = conceal_each_value(definition.get("properties") or {})
        if isinstance(given, dict):
            given = {key: value for key, value in given.items() if value is not None}
        return Member(
            name,
            reveal(definition["type"]),
            _replace_index(given, variable, name),
            definition.get("metadata"),
            type_keys=("resource_def", "type"),
            property_keys=("resource_def", "properties"),
        )


def _numeric_order(name: str) -> tuple[int, str]:
    return len(name), name


def _removed_members(
    properties: Properties, earlier: PriorExpansion | None
) -> tuple[set[str], list[Value]]:
    """The names that the group skips, and the entries of its policies that match no member."""
    entries = [e for policy in properties["removal_policies"] for e in policy["resource_list"]]
    if earlier is None:
        return set(map(str, entries)), []
    remembered = set(earlier.data.get("removed", ()))
    if earlier.original is not None:
        # An entry that matched nothing then may match a member now.
        return remembered, []
    removed = set(remembered) if properties["removal_policies_mode"] == "append" else set()
    by_reference = {str(reveal(value)): name for name, value in earlier.references.items()}
    policies = reveal(earlier.properties).get("removal_policies", [])
    seen = [entry for policy in policies for entry in policy["resource_list"]]
    unmatched = []
    for entry in entries:
        if str(entry) in remembered or str(entry) in earlier.references:
            removed.add(str(entry))
        elif str(entry) in by_reference:
            removed.add(by_reference[str(entry)])
        elif entry not in seen:
            unmatched.append(entry)
    return removed, unmatched


def _batches(
    properties: Properties, policy: Properties, earlier: PriorExpansion | None
) -> tuple[Batches | None, str | None]:
    rule = policy.get("rolling_update" if earlier else "batch_create")
    if not rule or has_unknown(rule):
        return None, None
    if earlier is None:
        return Batches(rule["max_batch_size"], rule["pause_time"]), None
    if reveal(earlier.properties).get("resource_def") == properties["resource_def"]:
        return None, None
    return rolling_update_batches(rule, min(len(earlier.references), properties["count"]))


def rolling_update_batches(rule: Properties, staying: int) -> tuple[Batches, str | None]:
    """The batches of a rolling update of so many members, and where they fall short of the rule."""
    spare = staying - rule["min_in_service"]
    caveat = None
    if spare < 1 and rule["min_in_service"]:
        caveat = (
            f"min_in_service is {rule['min_in_service']} and no member is spare: "
            "members are updated one at a time"
        )
    size = min(rule["max_batch_size"], spare) if rule["min_in_service"] else rule["max_batch_size"]
    return Batches(max(size, 1), rule["pause_time"], False, rule["min_in_service"]), caveat


class ResourceChain(BuiltInType, ContainerType):
    name = "OS::Heat::ResourceChain"

    def member_types(self, written: Properties) -> Mapping[str, Value]:
        types = written.get("resources")
        return {str(n): item for n, item in enumerate(types if isinstance(types, list) else ())}

    def expand(
        self, properties: Properties, policy: Properties, earlier: PriorExpansion | None
    ) -> Expansion | None:
        types, concurrent = reveal([properties["resources"], properties["concurrent"]])
        if has_unknown([types, concurrent]):
            return None
        members = [
            Member(
                str(index),
                str(type_name),
                properties.get("resource_properties") or {},
                requires=() if concurrent or not index else (str(index - 1),),
                type_keys=("resources", index),
                property_keys=("resource_properties",),
            )
            for index, type_name in enumerate(types)
        ]
        return Expansion(members)
