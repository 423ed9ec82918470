"""Policies that change a group's size."""

import math
from collections.abc import Iterable, Mapping

from ...model.values import (
    Value,
    has_unknown,
    reveal,
)
from ..contract import Caveat, Properties, Prospect
from ..shapes.cloud_type import BuiltIn
from .waiting import signal_command

SCALED_GROUPS = ("OS::Heat::AutoScalingGroup", "AWS::AutoScaling::AutoScalingGroup")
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


def in_heat_terms(properties: Properties) -> Properties:
    """The sizes and rules of a group or a policy, under the names of Heat's own types."""
    found = {_AWS_NAMES.get(name, name): value for name, value in properties.items()}
    if isinstance(kind := found.get("adjustment_type"), str):
        found["adjustment_type"] = _AWS_NAMES.get(kind, kind)
    return found


def running_cooldown(data: Mapping[str, Value]) -> Mapping[str, Value] | None:
    """A group's latest cooldown, as a period. Older states hold only its end, as `calm_at`."""
    if "calm_at" in data and "cooling" not in data:
        return {"seconds": data["cooldown"], "time": data["calm_at"] - data["cooldown"]}
    return data.get("cooling")


class ScalingPolicy(BuiltIn):
    """A signal to it is planned like any other change."""

    name = "OS::Heat::ScalingPolicy"
    pure = True
    group_property, no_address = "auto_scaling_group_id", "alarm_url and signal_url are null"

    def caveats(self, prospect: Prospect) -> Iterable[Caveat]:
        if prospect.action != "CREATE":
            return
        reference = reveal(prospect.properties[self.group_property])
        group = prospect.peer(reference)
        if group.type not in SCALED_GROUPS if group else not has_unknown(reference):
            text = "this is not a scaling group of the stack, so a signal will scale nothing"
            yield Caveat("warning", text, [self.group_property])
        else:
            command = signal_command(prospect.stack, prospect.path)
            yield Caveat("warning", f"{self.no_address}; {command} scales")

    def foresee(self, properties: Properties) -> dict[str, Value]:
        return dict.fromkeys(self.schema.attributes)

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return adjustment_words(in_heat_terms(properties))


class AwsScalingPolicy(ScalingPolicy):
    name = "AWS::AutoScaling::ScalingPolicy"
    group_property, no_address = "AutoScalingGroupName", "AlarmUrl is null"


def adjustment_words(policy: Properties) -> str:
    amount, kind = policy["scaling_adjustment"], policy["adjustment_type"]
    if kind == "exact_capacity":
        return f"to {amount:g}"
    return f"{amount:+g}%" if kind.startswith("percent") else f"{amount:+g}"


def adjusted(size: int, policy: Properties) -> int:
    """The size that a policy asks for, before the group's bounds."""
    amount, kind = policy["scaling_adjustment"], policy["adjustment_type"]
    if kind == "exact_capacity":
        return int(amount)
    if kind == "change_in_capacity":
        return size + int(amount)
    share = abs(size * amount) / 100
    # A share of less than one member is one member; a larger one is rounded down.
    step = max(math.ceil(share) if share < 1 else int(share), policy.get("min_adjustment_step", 0))
    return size + (int(math.copysign(step, amount)) if amount else 0)
