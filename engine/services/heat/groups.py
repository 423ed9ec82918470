"""Resource groups and resource chains."""

from collections.abc import Mapping, Sequence
from itertools import count, islice

from ...model import limits
from ...model.errors import ResourceError
from ...model.values import Secret, Unknown, Value, conceal, format_value, has_unknown, reveal
from ...resources.containers import (
    Batches,
    ContainerType,
    Expansion,
    Member,
    MemberValues,
    PriorExpansion,
    conceal_each_value,
    rolling_update_batches,
)
from ...resources.contract import Properties, PropertyError
from ...resources.object_type import BuiltInType


def _replace_index(value: Value, variable: str, index: str) -> Value:
    """Replace a group's index variable, such as `%index%`, in every string of a value."""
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
    """Expands into `count` copies of one resource, numbered from 0, less the removed numbers."""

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
        batches, warning = _batches(plain, reveal(policy), earlier)
        members = [self._member(name, definition, plain["index_var"]) for name in names]
        data: dict[str, Value] = {"removed": sorted(removed)}
        if removed and (hidden or (earlier and earlier.data.get("hidden"))):
            data["hidden"] = True
        return Expansion(members, data, batches, warnings + ([([], warning)] if warning else []))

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
    """Return the member names that a group skips, and the removal entries that match no member."""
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
    """Return the batches that a group's update policy asks for, if any, and any warning."""
    rule = policy.get("rolling_update" if earlier else "batch_create")
    if not rule or has_unknown(rule):
        return None, None
    if earlier is None:
        return Batches(rule["max_batch_size"], rule["pause_time"]), None
    if reveal(earlier.properties).get("resource_def") == properties["resource_def"]:
        return None, None
    return rolling_update_batches(rule, min(len(earlier.references), properties["count"]))


class ResourceChain(BuiltInType, ContainerType):
    """Expands into one member for each type in a list.

    Unless `concurrent`, they are made in order.
    """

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
