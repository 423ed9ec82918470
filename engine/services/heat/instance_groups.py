"""Groups of EC2 instances, and the launch configurations that they are made from."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...language.context import NoSuchAttribute
from ...model.errors import ResourceError
from ...model.values import (
    Unknown,
    Value,
    conceal,
    derived_unknown,
    has_secret,
    has_unknown,
    reveal,
)
from ...resources.containers import ContainerType, Expansion, Member, MemberValues, PriorExpansion
from ...resources.contract import Consequence, Diagnostic, FindPeer, PlannedStep, Properties
from ...resources.object_type import BuiltInType
from ...resources.property_values import compute_from, map_entries
from ...resources.step import Step
from .rules import duration_seconds
from .scaling_groups import (
    cooldown_data,
    member_names,
    start_cooldown,
    target_size,
    with_rolling_update,
)
from .scaling_policies import with_heat_names

# Derived properties: a launch configuration's metadata, and a group's copy of that configuration.
_METADATA, _LAUNCHED = "Metadata", "LaunchConfiguration"
# What `InstanceId` takes from a server, by the server's type and then by its own name for it.
_COPIED = ("ImageId", "InstanceType", "KeyName", "SecurityGroups")
_SERVER_PROPERTIES = {
    "AWS::EC2::Instance": _COPIED,
    "OS::Nova::Server": ("image", "flavor", "key_name", "security_groups"),
}
_FOREIGN_SERVER = (
    "stackview supports 'InstanceId' only for a server of this stack that boots from an image; "
    "give a launch configuration its ImageId and InstanceType instead"
)


def _copied_from_server(properties: Properties, peer: FindPeer) -> Properties:
    """Return what new instances take from the stack's server that `InstanceId` names, if any."""
    server = peer(properties["InstanceId"]) if properties.get("InstanceId") else None
    if server is None or server.type not in _SERVER_PROPERTIES:
        return {}
    values = (server.properties.get(name) for name in _SERVER_PROPERTIES[server.type])
    return {name: value for name, value in zip(_COPIED, values, strict=True) if value}


class LaunchConfiguration(BuiltInType):
    """Holds the properties of an instance group's servers. Any change replaces it."""

    name = "AWS::AutoScaling::LaunchConfiguration"
    pure = True

    def derived_properties(
        self, properties: Properties, metadata: Value, peer: FindPeer
    ) -> Properties:
        copied = _copied_from_server(properties, peer)
        missing = {name: value for name, value in copied.items() if not properties.get(name)}
        return missing | ({_METADATA: metadata} if metadata else {})

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        given = planned.properties
        if planned.action != "CREATE" or not given.get("InstanceId"):
            return
        if not (given.get("ImageId") and _copied_from_server(given, planned.peer)):
            yield Diagnostic("error", _FOREIGN_SERVER, ["InstanceId"])

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        return Consequence(replace=True)

    async def create(self, step: Step) -> None:
        step.id = step.default_name


class InstanceGroup(BuiltInType, ContainerType):
    """Expands into `Size` EC2 instances, made from a launch configuration."""

    name = "OS::Heat::InstanceGroup"
    unsupported = ("LoadBalancerNames",)
    rolling_policy = "RollingUpdate"

    def size(self, properties: Properties, earlier: PriorExpansion | None) -> Value:
        """Return how many members the group should have, which may be unknown."""
        return reveal(properties["Size"])

    def derived_properties(
        self, properties: Properties, metadata: Value, peer: FindPeer
    ) -> Properties:
        if "ImageId" in (copied := _copied_from_server(properties, peer)):
            return {_LAUNCHED: copied}
        reference = reveal(properties.get("LaunchConfigurationName"))
        found = peer(reference)
        if found and found.type == LaunchConfiguration.name:
            return {_LAUNCHED: found.properties}
        return {} if found or not has_unknown(reference) else {_LAUNCHED: Unknown(reference.origin)}

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        return Consequence() if name == _LAUNCHED else super().consequence(name, before, after)

    def expand_for_validation(self, properties: Properties) -> Expansion | None:
        return None  # The launch configuration is validated as a resource of its own.

    def expand(
        self, properties: Properties, policy: Properties, earlier: PriorExpansion | None
    ) -> Expansion | None:
        if _LAUNCHED not in properties:
            wrong_name = "'LaunchConfigurationName' is not a launch configuration"
            raise ResourceError(_FOREIGN_SERVER if properties.get("InstanceId") else wrong_name)
        size, launched = self.size(properties, earlier), properties[_LAUNCHED]
        rule = reveal(policy).get(self.rolling_policy)
        if isinstance(launched, Unknown) or has_unknown([size, rule]):
            return None
        if size < 0:
            raise ResourceError("'Size' cannot be negative")
        names, next_number = member_names(size, earlier)
        # Without a rolling update, a member stays as it was launched.
        kept = earlier.data.get("launched", {}) if earlier and rule is None else {}
        sources: Properties = {name: kept.get(name, launched) for name in names}
        members = [_instance_member(name, source, properties) for name, source in sources.items()]
        # The configurations of departing members are remembered too, for a rollback.
        sources |= {name: kept[name] for name in kept if earlier and name in earlier.references}
        # Members from before groups tagged theirs stay as they are.
        tagged_from = earlier.data.get("tagged_from", earlier.data.get("next", 0)) if earlier else 0
        data = {"members": names, "next": next_number, "launched": sources}
        expansion = Expansion(members, data | {"tagged_from": tagged_from})
        if earlier is None or rule is None:
            return expansion
        batching = {
            "max_batch_size": rule["MaxBatchSize"],
            "min_in_service": rule["MinInstancesInService"],
            "pause_time": duration_seconds(rule["PauseTime"]) or 0,
        }
        changed = earlier.properties[_LAUNCHED] != launched
        return with_rolling_update(expansion, batching, earlier, changed)

    def metering_keys(self, tags: Value) -> list[str]:
        """Return the keys of the tags by which alarms find the group's members."""
        keys = (tag["Key"] for tag in map_entries(tags))
        has_own = any(isinstance(key, str) and key.startswith("metering.") for key in keys)
        return [] if has_own else ["metering.groupname"]

    def tag_members(self, expansion: Expansion, reference: Value) -> Sequence[Member]:
        def tagged(member: Member) -> Member:
            own = member.properties.get("Tags", [])
            if int(member.name) < expansion.data["tagged_from"] or isinstance(own, Unknown):
                return member
            added = [{"Key": key, "Value": reference} for key in self.metering_keys(reveal(own))]
            tags = own + added if isinstance(own, list) else conceal(reveal(own) + added)
            return replace(member, properties=member.properties | {"Tags": tags})

        return [*map(tagged, expansion.members)]

    def attribute(self, members: MemberValues, name: str, path: Sequence[Value]) -> Value:
        if name != "InstanceList":
            raise NoSuchAttribute(f"an instance group has no attribute '{name}'")
        addresses = [members.attribute(m, "PublicIp", ()) or "0.0.0.0" for m in members.names]
        return compute_from(addresses, lambda plain: ",".join(plain) or None)


class AwsAutoScalingGroup(InstanceGroup):
    """An instance group whose size has bounds, and which scaling policies can change."""

    name = "AWS::AutoScaling::AutoScalingGroup"
    rolling_policy = "AutoScalingRollingUpdate"

    def size(self, properties: Properties, earlier: PriorExpansion | None) -> Value:
        now = with_heat_names(reveal(properties))
        deciding = ("min_size", "max_size", "desired_capacity", "VPCZoneIdentifier")
        if unknown := derived_unknown([now.get(name) for name in deciding]):
            return unknown
        before = with_heat_names(reveal(earlier.properties)) if earlier else {}
        # Unlike Heat's own group, this one takes a desired capacity of 0 literally.
        if now.get("desired_capacity") == 0 != before.get("desired_capacity"):
            return now["min_size"]
        return target_size(now, before, earlier)[0]

    def expand(
        self, properties: Properties, policy: Properties, earlier: PriorExpansion | None
    ) -> Expansion | None:
        expansion = super().expand(properties, policy, earlier)
        cooling = cooldown_data(with_heat_names(reveal(properties)), earlier)
        return expansion and replace(expansion, data=expansion.data | cooling)

    def metering_keys(self, tags: Value) -> list[str]:
        return [*super().metering_keys(tags), "metering.AutoScalingGroupName"]

    def data_after_change(self, data: dict[str, Value]) -> dict[str, Value]:
        return start_cooldown(data)


def _instance_member(name: str, launched: Properties, group: Properties) -> Member:
    """Return an instance made from a launch configuration, with the group's tags and subnet."""
    given = {key: value for key, value in launched.items() if key not in (_METADATA, "InstanceId")}
    if group.get("Tags"):
        given["Tags"] = group["Tags"]
    subnets = group.get("VPCZoneIdentifier")
    for subnet in reveal(subnets) or ():
        given["SubnetId"] = conceal(subnet) if has_secret(subnets) else subnet
    return Member(name, "AWS::EC2::Instance", given, launched.get(_METADATA))
