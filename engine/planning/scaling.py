"""What a signal to a scaling policy asks for."""

import math
from collections.abc import Sequence

from ..model.clock import seconds_left
from ..model.errors import Refused
from ..model.plan import Scaling
from ..model.records import Record
from ..model.values import reveal
from ..services.heat.scaling_policies import (
    SCALING_GROUP_TYPES,
    AwsScalingPolicy,
    ScalingPolicy,
    adjusted_size,
    describe_adjustment,
    latest_cooldown,
    with_heat_names,
)


def is_policy(record: Record) -> bool:
    return record.type in (ScalingPolicy.name, AwsScalingPolicy.name)


def scaling_of(policy: Record, records: Sequence[Record]) -> Scaling:
    """Raises `Refused` if the group is to stay as it is."""
    if not policy.built or policy.external:
        raise Refused(f"{policy.path} cannot take a signal while it is {policy.status}")
    rule = with_heat_names(reveal(policy.properties))
    groups = (r for r in records if r.type in SCALING_GROUP_TYPES and r.retired_by is None)
    group = next((r for r in groups if r.id == rule["auto_scaling_group_id"]), None)
    if group is None or not group.container:
        raise Refused(f"{policy.path} names no scaling group of this stack")
    if group.failed and not group.status.startswith("CHECK"):
        raise Refused(f"{group.path} is {group.status}; retry the stack before scaling it")
    bounds, size = with_heat_names(reveal(group.properties)), len(group.data["members"])
    wanted = adjusted_size(size, rule)
    new_size = min(max(wanted, bounds["min_size"]), bounds["max_size"])
    bound = "" if new_size == wanted else f", its {'max' if wanted > new_size else 'min'}_size"
    if new_size == size:
        raise Refused(f"there is nothing to do: the size of {group.path} is {size}{bound}")
    if left := seconds_left(latest_cooldown(group.data)):
        raise Refused(f"{group.path} is in its cooldown for {math.ceil(left)} s more")
    reason = f"{describe_adjustment(rule)}: {group.path} goes from {size} to {new_size}{bound}"
    cooldown = (bounds | rule).get("cooldown", 0)
    return Scaling(policy.path, group.path, new_size, cooldown, reason)
