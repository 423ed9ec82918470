"""Scaling policies, which change an autoscaling group's size when they are signalled."""

import math
import secrets
import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence

from ...model.clock import seconds_left
from ...model.errors import Refused
from ...model.plan_inputs import Scaling
from ...model.records import Record
from ...model.signal_address import NO_LISTENER_URL, SCALING_ROUTE
from ...model.values import Secret, Value, has_unknown, reveal
from ...resources.containers import ScalingPolicyType
from ...resources.contract import Diagnostic, PlannedStep, Properties
from ...resources.object_type import BuiltInType
from ...resources.step import Existing, Step

SCALING_GROUP_TYPES = ("OS::Heat::AutoScalingGroup", "AWS::AutoScaling::AutoScalingGroup")
_AWS_NAMES = {
    "MinSize": "min_size",
    "MaxSize": "max_size",
    "DesiredCapacity": "desired_capacity",
    "Cooldown": "cooldown",
    "AutoScalingGroupName": "auto_scaling_group_id",
    "AdjustmentType": "adjustment_type",
    "ScalingAdjustment": "scaling_adjustment",
    "MinAdjustmentStep": "min_adjustment_step",
    "ChangeInCapacity": "change_in_capacity",
    "ExactCapacity": "exact_capacity",
    "PercentChangeInCapacity": "percent_change_in_capacity",
}


def with_heat_names(properties: Properties) -> Properties:
    """Translate the properties of an AWS group or policy to the names that Heat's own types use."""
    found = {_AWS_NAMES.get(name, name): value for name, value in properties.items()}
    if isinstance(kind := found.get("adjustment_type"), str):
        found["adjustment_type"] = _AWS_NAMES.get(kind, kind)
    return found


def latest_cooldown(data: Mapping[str, Value]) -> Mapping[str, Value] | None:
    """Return the start `time` and the `seconds` of a group's latest cooldown, or None.

    Older states hold only its end, as `calm_at`.
    """
    if "calm_at" in data and "cooling" not in data:
        return {"seconds": data["cooldown"], "time": data["calm_at"] - data["cooldown"]}
    return data.get("cooling")


class ScalingPolicy(BuiltInType, ScalingPolicyType):
    """Turns a signal into a new size for its group, within the group's bounds and cooldown.

    Its URLs hold a token of its own, and never change.
    """

    name = "OS::Heat::ScalingPolicy"
    pure = True
    group_property = "auto_scaling_group_id"

    def diagnostics(self, planned: PlannedStep) -> Iterable[Diagnostic]:
        if planned.action != "CREATE":
            return
        reference = reveal(planned.properties[self.group_property])
        group = planned.peer(reference)
        if group.type not in SCALING_GROUP_TYPES if group else not has_unknown(reference):
            text = "this is not a scaling group of the stack, so a signal will scale nothing"
            yield Diagnostic("warning", text, [self.group_property])

    def plan_scaling(self, policy: Record, records: Sequence[Record]) -> Scaling:
        if not policy.built or policy.external:
            raise Refused(f"{policy.path} cannot take a signal while it is {policy.status}")
        rule = with_heat_names(reveal(policy.properties))
        groups = (r for r in records if r.type in SCALING_GROUP_TYPES and r.retired_by is None)
        group = next((r for r in groups if r.id == rule["auto_scaling_group_id"]), None)
        if group is None or not group.container:
            raise Refused(f"{policy.path} names no scaling group of this stack")
        if group.failed and not group.status.startswith("CHECK"):
            raise Refused(f"{group.path} is {group.status}; retry the stack before scaling it")
        if group.in_progress and not group.status.startswith("CHECK"):
            raise Refused(f"{group.path} is being changed")
        bounds, size = with_heat_names(reveal(group.properties)), len(group.data["members"])
        asked = adjusted_size(size, rule)
        new_size = min(max(asked, bounds["min_size"]), bounds["max_size"])
        bound = "" if new_size == asked else f", its {'max' if asked > new_size else 'min'}_size"
        if new_size == size:
            raise Refused(f"there is nothing to do: the size of {group.path} is {size}{bound}")
        if left := seconds_left(latest_cooldown(group.data)):
            raise Refused(f"{group.path} is in its cooldown for {math.ceil(left)} s more")
        reason = f"{describe_adjustment(rule)}: {group.path} goes from {size} to {new_size}{bound}"
        cooldown = (bounds | rule).get("cooldown", 0)
        return Scaling(policy.path, group.path, new_size, cooldown, reason)

    async def create(self, step: Step) -> None:
        step.id = str(uuid.uuid4())
        step.data["token"] = Secret(secrets.token_hex(24))
        step.data["listener"] = step.runtime.guests.signal_url

    def attributes(self, existing: Existing) -> dict[str, Value]:
        names = [name for name in self.schema.attributes if name != "show"]
        listener, token = existing.data.get("listener"), reveal(existing.data.get("token"))
        if not token:
            return dict.fromkeys(names)  # It was made before policies had URLs, or by Heat.
        url = f"{listener or NO_LISTENER_URL}/{SCALING_ROUTE}/{existing.id}/{token}"
        # The token is an attribute too, so that it is masked wherever it turns up alone.
        return dict.fromkeys(names, Secret(url)) | {"listener": listener, "token": Secret(token)}

    def affected_attributes(self, changed: Collection[str]) -> Collection[str]:
        return ()

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return describe_adjustment(with_heat_names(properties))


class AwsScalingPolicy(ScalingPolicy):
    """A scaling policy under AWS's property names. Its reference is its URL."""

    name = "AWS::AutoScaling::ScalingPolicy"
    group_property = "AutoScalingGroupName"
    reference_attribute = "AlarmUrl"


def describe_adjustment(policy: Properties) -> str:
    """Return what a policy does in short, such as `+1`, `-50%` or `to 3`."""
    amount, kind = policy["scaling_adjustment"], policy["adjustment_type"]
    if kind == "exact_capacity":
        return f"to {amount:g}"
    return f"{amount:+g}%" if kind.startswith("percent") else f"{amount:+g}"


def adjusted_size(size: int, policy: Properties) -> int:
    """Return the size that a policy asks of a group of `size`, before the group's bounds apply."""
    amount, kind = policy["scaling_adjustment"], policy["adjustment_type"]
    if kind == "exact_capacity":
        return int(amount)
    if kind == "change_in_capacity":
        return size + int(amount)
    share = abs(size * amount) / 100
    # A share of less than one member is one member; a larger one is rounded down.
    step = max(math.ceil(share) if share < 1 else int(share), policy.get("min_adjustment_step", 0))
    return size + (int(math.copysign(step, amount)) if amount else 0)
