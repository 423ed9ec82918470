"""What Heat refuses in a resource beyond its schema, by type, implemented here or not.

Left out are the checks that ask a cloud, or that depend on how Heat is configured.
"""

import base64
import re
from collections.abc import Iterator

from ...model.values import Unknown
from ..contract import PropertyError
from ..rules import (
    NEEDS_A_QUOTA,
    Rule,
    RuleInput,
    at_most_one,
    each,
    exactly_one,
    forbids,
    needs,
    ordered,
    refuse,
    where,
)
from .infrastructure_rules import RULES as _INFRASTRUCTURE

_ORDER_PROPERTIES = {
    "key": "algorithm bit_length mode payload_content_type expiration",
    "asymmetric": "algorithm bit_length mode payload_content_type expiration pass_phrase",
    "certificate": "request_type subject_dn source_container_ref ca_id profile request_data",
}
_SUBSCRIBERS = ("http", "https", "mailto", "trust+http", "trust+https")
_RESTART_POLICY = re.compile(r"always|unless-stopped|no|on-failure(:[^:]*)?")


def _repeats(values: list[object]) -> bool:
    known = [str(value) for value in values if not isinstance(value, Unknown)]
    return len({*known}) < len(known)


def _too_short(p: RuleInput) -> bool:
    entries = [*p.each("character_classes"), *p.each("character_sequences")]
    return bool(sum(entry["min"] for entry in entries) > p["length"])


def _cannot_deploy(p: RuleInput) -> bool:
    form = p["server"] and p.context.property_of(p["server"], "user_data_format")
    return bool(form) and isinstance(form, str) and form != "SOFTWARE_CONFIG"


def _pause_time(policy: str) -> Rule:
    def rule(p: RuleInput) -> Iterator[PropertyError]:
        pause = RuleInput(p.context.update_policy(), p.context).part(policy)["PauseTime"] or "PT0S"
        parts = re.fullmatch(r"PT(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?", pause)
        if not parts:
            yield (), "the update policy's PauseTime must be a duration such as PT1M30S"
        elif int(parts[1] or 0) * 3600 + int(parts[2] or 0) * 60 + int(parts[3] or 0) > 3600:
            yield (), "the update policy's PauseTime must be at most an hour"

    return rule


def _sizes(least: str, wanted: str, most: str) -> tuple[Rule, ...]:
    return ordered(least, most), ordered(least, wanted), ordered(wanted, most)


def _step_needs(name: str, kind: str, percent: str) -> Rule:
    message = f"'{name}' is allowed only when '{kind}' is {percent}"
    return refuse(name, message, lambda p: p.has(name) and p[kind] != percent)


def _volume_driver(only: str) -> Rule:
    name = "volume_driver"
    return refuse(name, f"the driver must be {only}", lambda p: p[name] not in (None, only))


def _order(p: RuleInput) -> Iterator[PropertyError]:
    allowed = _ORDER_PROPERTIES.get(p["type"])
    for name in p.values if allowed else ():
        if name not in f"type name {allowed}".split():
            yield (name,), f"'{name}' is not allowed in this type of order"


def _not_base64(p: RuleInput) -> bool:
    try:
        base64.b64decode(p["payload"] or "")
    except ValueError:
        return True
    return False


def _unlisted_database(p: RuleInput) -> bool:
    used = [name for user in p.each("users") for name in user["databases"] or ()]
    listed = [database["name"] for database in p.each("databases")]
    return any(name not in listed for name in used if not isinstance(name, Unknown))


_LAUNCH_CONFIGURATION = refuse(
    "LaunchConfigurationName",
    "it must be a reference to a launch configuration in this template",
    lambda p: p.has(name := "LaunchConfigurationName") and p[name] not in ("", *p.context.requires),
)
_DEPLOYMENT = (
    refuse("server", "the server's user_data_format must be SOFTWARE_CONFIG", _cannot_deploy),
)
_EBS = each(
    "BlockDeviceMappings",
    refuse(None, "'Ebs' with a 'SnapshotId' is needed", lambda m: not m.part("Ebs")["SnapshotId"]),
)
_ROLES = (each("roles", exactly_one("project", "domain", even_blank=True)),)
_DISTINCT_SECRETS = (
    refuse(
        None,
        "the same secret is given twice",
        lambda p: _repeats([value for name, value in p.values.items() if name != "name"]),
    ),
)
_CLUSTER_TEMPLATE = (
    where("coe", ("kubernetes",), _volume_driver("cinder")),
    where("coe", ("swarm", "mesos"), _volume_driver("rexray")),
)
_DATABASE_NETWORKS = each("networks", exactly_one("network", "port", even_blank=True))

RULES: dict[str, tuple[Rule, ...]] = _INFRASTRUCTURE | {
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
        _EBS,
        needs("ImageId", "InstanceId"),
        needs("InstanceType", "InstanceId"),
    ),
    "AWS::AutoScaling::ScalingPolicy": (
        _step_needs("MinAdjustmentStep", "AdjustmentType", "PercentChangeInCapacity"),
    ),
    "AWS::EC2::EIPAssociation": (
        exactly_one("EIP", "AllocationId"),
        needs("InstanceId", "NetworkInterfaceId"),
        refuse("EIP", "'EIP' needs 'InstanceId'", lambda p: p["EIP"] and not p["InstanceId"]),
    ),
    "AWS::EC2::Instance": (
        _EBS,
        at_most_one("NetworkInterfaces", "SecurityGroups"),
        at_most_one("NetworkInterfaces", "SecurityGroupIds"),
    ),
    "AWS::ElasticLoadBalancing::LoadBalancer": (
        lambda p: ordered("Timeout", "Interval")(p.part("HealthCheck")),
    ),
    "OS::Barbican::CertificateContainer": _DISTINCT_SECRETS,
    "OS::Barbican::GenericContainer": (
        refuse(
            "secrets",
            "the same secret is given twice",
            lambda p: _repeats([secret["ref"] for secret in p.each("secrets")]),
        ),
    ),
    "OS::Barbican::Order": (
        _order,
        where(
            "type",
            ("key", "asymmetric"),
            needs("algorithm", even_blank=True),
            needs("bit_length", even_blank=True),
        ),
        refuse("profile", "'profile' needs 'ca_id'", lambda p: p["profile"] and not p["ca_id"]),
    ),
    "OS::Barbican::RSAContainer": _DISTINCT_SECRETS,
    "OS::Barbican::Secret": (
        refuse(
            "payload_content_type",
            "'payload_content_type' needs 'payload'",
            lambda p: p["payload_content_type"] and not p["payload"],
        ),
        where(
            "payload_content_type",
            ("application/octet-stream",),
            needs("payload_content_encoding"),
            refuse("payload", "the payload must be base64", _not_base64),
        ),
        refuse(
            "payload_content_encoding",
            "only a payload of the type application/octet-stream has an encoding",
            lambda p: (
                p["payload_content_encoding"]
                and (p["payload_content_type"] or "text/plain") == "text/plain"
            ),
        ),
    ),
    "OS::Designate::Zone": (
        where("type", ("PRIMARY",), needs("email")),
        where("type", ("SECONDARY",), needs("masters")),
    ),
    "OS::Glance::WebImage": (
        where(
            "container_format",
            ("ami", "ari", "aki"),
            refuse(
                "disk_format",
                "the two formats must be the same",
                lambda p: p["disk_format"] != p["container_format"],
            ),
        ),
        refuse(
            "members",
            "only a shared image has members",
            lambda p: p["members"] and p["visibility"] != "shared",
        ),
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
            lambda p: _repeats([a for c in p.each("configs") for a in {*map(str, c["actions"])}]),
        ),
    ),
    "OS::Heat::SoftwareDeployment": _DEPLOYMENT,
    "OS::Heat::StructuredDeployment": _DEPLOYMENT,
    "OS::Keystone::Group": _ROLES,
    "OS::Keystone::GroupRoleAssignment": _ROLES,
    "OS::Keystone::User": _ROLES,
    "OS::Keystone::UserRoleAssignment": _ROLES,
    "OS::Magnum::BayModel": _CLUSTER_TEMPLATE,
    "OS::Magnum::ClusterTemplate": _CLUSTER_TEMPLATE,
    "OS::Manila::ShareNetwork": (
        forbids("nova_network"),
        refuse(
            "neutron_network",
            "'neutron_network' needs 'neutron_subnet'",
            lambda p: p["neutron_network"] and not p["neutron_subnet"],
        ),
    ),
    "OS::Mistral::CronTrigger": (needs("pattern", "first_time"),),
    "OS::Mistral::Workflow": (
        where("type", ("reverse",), lambda p: needs("task_name")(p.part("params"))),
        where("type", ("direct",), each("tasks", forbids("requires", even_blank=True))),
        each(
            "tasks",
            exactly_one("action", "workflow"),
            refuse(
                "concurrency",
                "'concurrency' needs 'with_items'",
                lambda task: task.has("concurrency") and not task.has("with_items"),
            ),
        ),
    ),
    "OS::Octavia::L7Policy": (
        where("action", ("REJECT", "REDIRECT_TO_URL"), forbids("redirect_pool", even_blank=True)),
        where("action", ("REJECT", "REDIRECT_TO_POOL"), forbids("redirect_url", even_blank=True)),
        where("action", ("REDIRECT_TO_POOL",), needs("redirect_pool", even_blank=True)),
        where("action", ("REDIRECT_TO_URL",), needs("redirect_url", even_blank=True)),
    ),
    "OS::Octavia::L7Rule": (where("type", ("HEADER", "COOKIE"), needs("key", even_blank=True)),),
    "OS::Octavia::Listener": (
        where(
            "protocol", ("TERMINATED_HTTPS",), needs("default_tls_container_ref", even_blank=True)
        ),
    ),
    "OS::Octavia::Pool": (
        needs("listener", "loadbalancer", even_blank=True),
        lambda p: where("type", ("APP_COOKIE",), needs("cookie_name"))(
            p.part("session_persistence")
        ),
        lambda p: where("type", ("SOURCE_IP",), forbids("cookie_name"))(
            p.part("session_persistence")
        ),
    ),
    "OS::Octavia::Quota": (NEEDS_A_QUOTA,),
    "OS::Trove::Cluster": (each("instances", _DATABASE_NETWORKS),),
    "OS::Trove::Instance": (
        _DATABASE_NETWORKS,
        refuse("users", "a user's databases must be listed in 'databases'", _unlisted_database),
    ),
    "OS::Zaqar::Subscription": (
        refuse(
            "subscriber",
            f"a subscriber's scheme is one of {', '.join(_SUBSCRIBERS)}",
            lambda p: (p["subscriber"] or "").partition(":")[0] not in _SUBSCRIBERS,
        ),
    ),
    "OS::Zun::Container": (
        refuse(
            "restart_policy",
            "the policy is always, unless-stopped, no, on-failure or on-failure:COUNT",
            lambda p: p["restart_policy"] and not _RESTART_POLICY.fullmatch(p["restart_policy"]),
        ),
        each(
            "mounts",
            needs("volume_id", "volume_size", even_blank=True),
            at_most_one("volume_id", "volume_size"),
        ),
        each(
            "networks",
            needs("network", "port", even_blank=True),
            refuse(
                "fixed_ip",
                "give only one of 'port' and 'fixed_ip'",
                lambda entry: entry.has("port") and entry["fixed_ip"],
            ),
        ),
    ),
}
