"""Heat's checks across the properties of its own types, and values for starter templates."""

import re
from collections.abc import Iterator

from ...resources.contract import PropertyError
from ...resources.rules import (
    NEEDS_EBS_SNAPSHOT,
    PLACEHOLDER,
    Rule,
    RuleInput,
    exactly_one,
    has_duplicates,
    needs,
    ordered,
    refuse,
)


def _too_short(p: RuleInput) -> bool:
    """Say whether a random string's length is less than the sum of its minimums."""
    entries = [*p.each("character_classes"), *p.each("character_sequences")]
    return bool(sum(entry["min"] for entry in entries) > p["length"])


def _cannot_deploy(p: RuleInput) -> bool:
    """Say whether a deployment's server is known to have the wrong `user_data_format`."""
    form = p["server"] and p.context.property_of(p["server"], "user_data_format")
    return bool(form) and isinstance(form, str) and form != "SOFTWARE_CONFIG"


def duration_seconds(text: str) -> int | None:
    """Return the seconds in a duration such as `PT1M30S`, or None if the text is no duration."""
    parts = re.fullmatch(r"PT(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?", text)
    return parts and int(parts[1] or 0) * 3600 + int(parts[2] or 0) * 60 + int(parts[3] or 0)


def _pause_time(policy: str) -> Rule:
    """Return a rule that an update policy's `PauseTime` is a duration of at most an hour."""

    def rule(p: RuleInput) -> Iterator[PropertyError]:
        pause = RuleInput(p.context.update_policy(), p.context).part(policy)["PauseTime"] or "PT0S"
        if (seconds := duration_seconds(pause)) is None:
            yield (), "the update policy's PauseTime must be a duration such as PT1M30S"
        elif seconds > 3600:
            yield (), "the update policy's PauseTime must be at most an hour"

    return rule


def _sizes(least: str, desired: str, most: str) -> tuple[Rule, ...]:
    """Return rules that require `least` <= `desired` <= `most`. Each argument names a property."""
    return ordered(least, most), ordered(least, desired), ordered(desired, most)


def _step_needs(name: str, kind: str, percent: str) -> Rule:
    """Return a rule that allows the property `name` only if the property `kind` is `percent`."""
    message = f"'{name}' is allowed only when '{kind}' is {percent}"
    return refuse(name, message, lambda p: p.has(name) and p[kind] != percent)


_LAUNCH_CONFIGURATION = refuse(
    "LaunchConfigurationName",
    "it must be a reference to a launch configuration in this template",
    lambda p: p.has(name := "LaunchConfigurationName") and p[name] not in ("", *p.context.requires),
)


_DEPLOYMENT = (
    refuse("server", "the server's user_data_format must be SOFTWARE_CONFIG", _cannot_deploy),
)


RULES = {
    "AWS::AutoScaling::AutoScalingGroup": (
        *_sizes("MinSize", "DesiredCapacity", "MaxSize"),
        refuse("MinSize", "a size cannot be negative", lambda p: (p["MinSize"] or 0) < 0),
        refuse(
            "VPCZoneIdentifier",
            "only one subnet is allowed",
            lambda p: len(p["VPCZoneIdentifier"] or ()) > 1,
        ),
        exactly_one("InstanceId", "LaunchConfigurationName"),
        _pause_time("AutoScalingRollingUpdate"),
        _LAUNCH_CONFIGURATION,
    ),
    "AWS::AutoScaling::LaunchConfiguration": (
        NEEDS_EBS_SNAPSHOT,
        needs("ImageId", "InstanceId"),
        needs("InstanceType", "InstanceId"),
    ),
    "AWS::AutoScaling::ScalingPolicy": (
        _step_needs("MinAdjustmentStep", "AdjustmentType", "PercentChangeInCapacity"),
    ),
    "AWS::ElasticLoadBalancing::LoadBalancer": (
        lambda p: ordered("Timeout", "Interval")(p.part("HealthCheck")),
    ),
    "OS::Heat::AccessPolicy": (
        refuse(
            "AllowedResources",
            "each entry must be the name of a resource in this template",
            lambda p: any(
                isinstance(name, str) and not p.context.exists(name)
                for name in p["AllowedResources"] or ()
            ),
        ),
    ),
    "OS::Heat::AutoScalingGroup": _sizes("min_size", "desired_capacity", "max_size"),
    "OS::Heat::InstanceGroup": (
        needs("LaunchConfigurationName"),
        _LAUNCH_CONFIGURATION,
        _pause_time("RollingUpdate"),
    ),
    "OS::Heat::RandomString": (
        refuse("length", "the length is less than the sum of the classes' minimums", _too_short),
    ),
    "OS::Heat::ScalingPolicy": (
        _step_needs("min_adjustment_step", "adjustment_type", "percent_change_in_capacity"),
    ),
    "OS::Heat::SoftwareComponent": (
        refuse(
            "configs",
            "an action can have only one configuration",
            lambda p: has_duplicates(
                [a for c in p.each("configs") for a in {*map(str, c["actions"])}]
            ),
        ),
    ),
    "OS::Heat::SoftwareDeployment": _DEPLOYMENT,
    "OS::Heat::StructuredDeployment": _DEPLOYMENT,
}

STARTERS = {
    "AWS::AutoScaling::AutoScalingGroup": {"LaunchConfigurationName": PLACEHOLDER},
    "AWS::AutoScaling::LaunchConfiguration": {"ImageId": PLACEHOLDER, "InstanceType": PLACEHOLDER},
    "AWS::CloudFormation::Stack": {"TemplateURL": ""},
    "OS::Heat::AccessPolicy": {"AllowedResources": []},
    "OS::Heat::AutoScalingGroup": {"resource": {"type": "OS::Heat::None"}},
    "OS::Heat::ResourceChain": {"resources": ["OS::Heat::None"]},
    "OS::Heat::ResourceGroup": {"resource_def": {"type": "OS::Heat::None"}},
    "OS::Heat::Stack": {"template": "heat_template_version: 2021-04-16"},
}
