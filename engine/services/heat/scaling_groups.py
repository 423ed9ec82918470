"""Heat's autoscaling group, and what all groups share that remember their members."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...language.context import NoSuchAttribute
from ...model import limits
from ...model.clock import seconds_left, start_period
from ...model.errors import ResourceError
from ...model.values import (
    Unknown,
    Value,
    has_unknown,
    reveal,
)
from ...resources.containers import (
    ContainerType,
    Expansion,
    Member,
    MemberValues,
    PriorExpansion,
    conceal_each_value,
    rolling_update_batches,
)
from ...resources.contract import (
    Diagnostic,
    PlannedStep,
    Properties,
    PropertyError,
)
from ...resources.object_type import BuiltInType
from .scaling_policies import latest_cooldown

_DELETION_POLICIES = ("Delete", "Retain", "Snapshot")


def member_names(size: int, earlier: PriorExpansion | None) -> tuple[list[str], int]:
    """Return the names of a group's members at this size, oldest first, and the next free number.

    Failed members are dropped first, and then the oldest. A name is never used a second time.
    """
    if size > limits.TOTAL_RESOURCES:
        raise ResourceError(f"the size is over the limit of {limits.TOTAL_RESOURCES:,} resources")
    names, next_number = [], 0
    if earlier:
        names, next_number = list(earlier.data.get("members", ())), earlier.data.get("next", 0)
        if earlier.original is not None:
            return sorted(earlier.original, key=lambda name: (len(name), name)), next_number
        in_service = earlier.references.keys() - {*earlier.failed}
        failed_first = sorted(names, key=in_service.__contains__)
        going = {*failed_first[: max(len(names) - size, 0)]}
        names = [name for name in names if name not in going]
    new = range(next_number, next_number + size - len(names))
    return [*names, *map(str, new)], next_number + len(new)


def target_size(
    now: Properties, before: Properties, earlier: PriorExpansion | None
) -> tuple[int, list[PropertyError]]:
    """Return the size that a group should have, within its bounds, and any warnings.

    A group keeps its size unless a policy scales it or its `desired_capacity` changes.
    """
    least, desired = now["min_size"], now.get("desired_capacity")
    warnings: list[PropertyError] = []
    size = desired or least
    if earlier and earlier.scaling:
        size = earlier.scaling.size
    elif earlier and (not desired or desired == before.get("desired_capacity")):
        size = len(earlier.data.get("members", ()))
        if desired == 0 != before.get("desired_capacity") and size > least:
            text = "0 leaves the group's size as it is; lower max_size to empty it"
            warnings.append((["desired_capacity"], text))
    return min(max(size, least), now["max_size"]), warnings


def cooldown_data(now: Properties, earlier: PriorExpansion | None) -> dict[str, Value]:
    """Return the cooldown entries for a group's data.

    `cooling` is the latest cooldown, which may still be running. `cooldown` is the next one's
    length in seconds.
    """
    data = {"cooldown": now.get("cooldown", 0)}
    if earlier:
        data["cooling"] = latest_cooldown(earlier.data)
        if earlier.scaling or earlier.original is not None:
            data["cooldown"] = earlier.scaling.cooldown if earlier.scaling else 0
    return data


def start_cooldown(data: dict[str, Value]) -> dict[str, Value]:
    """Return a group's data with a cooldown that starts now. A running one is never shortened."""
    seconds = max(seconds_left(latest_cooldown(data)), data["cooldown"])
    return data | {"cooling": start_period(seconds) if seconds else None}


def with_rolling_update(
    expansion: Expansion, rule: Properties, earlier: PriorExpansion, changed: bool
) -> Expansion:
    """Return an expansion whose existing members are updated in the batches that `rule` asks for.

    If the batches cannot meet the rule, add a warning, but only if `changed` says that the members'
    definition has changed.
    """
    in_service = earlier.references.keys() - {*earlier.failed}
    staying = sum(member.name in in_service for member in expansion.members)
    batches, warning = rolling_update_batches(rule, staying)
    warnings: list[PropertyError] = [([], warning)] if warning and changed else []
    return replace(
        expansion,
        batches=replace(batches, only_existing=True),
        warnings=[*expansion.warnings, *warnings],
    )


def _group_member(name: str, properties: Properties) -> Member:
    """Return a member as an autoscaling group's `resource` property describes it."""
    definition = conceal_each_value(properties["resource"])
    given, metadata = definition.get("properties") or {}, definition.get("metadata")
    keys = ("resource", "type"), ("resource", "properties")
    member = Member(name, reveal(definition["type"]), given, metadata, (), *keys)
    deletion = reveal(definition.get("deletion_policy")) or member.deletion_policy
    if deletion not in _DELETION_POLICIES:
        raise ResourceError("the 'deletion_policy' of 'resource' is Delete, Retain or Snapshot")
    return replace(member, deletion_policy=deletion, update_policy=definition.get("update_policy"))


class AutoScalingGroup(BuiltInType, ContainerType):
    """Expands into copies of one resource. Scaling policies change how many there are."""

    name = "OS::Heat::AutoScalingGroup"

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        definition = reveal(planned.properties["resource"])
        if isinstance(definition, dict) and (planned.action == "CREATE" or planned.changed):
            for key in ("depends_on", "condition", "external_id"):
                if definition.get(key) is not None:
                    text = f"a member's '{key}' has no effect, as in Heat"
                    yield Diagnostic("warning", text, ["resource", key])

    def expand_for_validation(self, properties: Properties) -> Expansion | None:
        plain = reveal(properties)
        definition = plain["resource"]
        if isinstance(definition, Unknown):
            return None
        if any(isinstance(definition.get(key), Unknown) for key in ("type", "deletion_policy")):
            return None
        if not isinstance(definition.get("type"), str):
            raise ResourceError("'resource' needs a 'type'")
        if not (plain.get("desired_capacity") or plain["min_size"]):
            return Expansion([])
        # All members have the same definition, so one is enough.
        return Expansion([replace(_group_member("member", properties), metadata=None)])

    def identical_members(self, properties: Properties) -> tuple[int, Value] | None:
        sizes = (reveal(properties.get(name)) for name in ("desired_capacity", "min_size"))
        size = next((size for size in sizes if size and isinstance(size, int)), None)
        return (size, properties.get("resource")) if size else None

    def expand(
        self, properties: Properties, policy: Properties, earlier: PriorExpansion | None
    ) -> Expansion | None:
        plain = reveal(properties)
        sizes = [plain.get(name) for name in ("min_size", "max_size", "desired_capacity")]
        if has_unknown(sizes) or self.expand_for_validation(properties) is None:
            return None
        before = reveal(earlier.properties) if earlier else {}
        size, warnings = target_size(plain, before, earlier)
        names, next_number = member_names(size, earlier)
        members = [_group_member(name, properties) for name in names]
        data = {"members": names, "next": next_number} | cooldown_data(plain, earlier)
        if earlier is None:
            return Expansion(members, data)
        expansion, rule = Expansion(members, data, warnings=warnings), plain["rolling_updates"]
        if has_unknown(rule):
            return expansion
        changed = before["resource"] != plain["resource"]
        return with_rolling_update(expansion, rule, earlier, changed)

    def data_after_change(self, data: dict[str, Value]) -> dict[str, Value]:
        return start_cooldown(data)

    def attribute(self, members: MemberValues, name: str, path: Sequence[Value]) -> Value:
        if name == "current_size":
            return len(members.names)
        if name in ("refs", "refs_map"):
            references = {member: members.reference(member) for member in members.names}
            # Heat ignores an attribute path after `refs` or `refs_map`.
            return [*references.values()] if name == "refs" else references
        if name in ("outputs", "outputs_list"):
            if not path:
                raise NoSuchAttribute(f"'{name}' must be followed by a member's attribute")
            values = {m: members.attribute(m, path[0], path[1:]) for m in members.names}
            return values if name == "outputs" else [*values.values()]
        found = re.fullmatch(r"resource\.(\d{1,9})(?:\.(.+))?", name)
        if not found:
            raise NoSuchAttribute(f"a scaling group has no attribute '{name}'")
        if int(found[1]) >= len(members.names):
            raise NoSuchAttribute(f"there is no member at position {found[1]}")
        member, rest = members.names[int(found[1])], [*filter(None, [found[2]]), *path]
        return members.attribute(member, rest[0], rest[1:]) if rest else members.reference(member)
