"""QoS policies and their rules."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from ...clouds import NO_STATUS, InDescription, Rest
from ...model.values import Value
from ...resources.association_type import retry_on_conflict
from ...resources.contract import PlanContext, Properties
from ...resources.interactions import Rank, Turn
from ...resources.property_values import is_new_id, is_text
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Step
from .keyed_type import KeyedType
from .sharing import ShareableType

# By a rule's kind: the `type` under which its policy lists it.
RULE_TYPES = {
    f"neutron.{name}_rule": name
    for name in ("bandwidth_limit", "dscp_marking", "minimum_bandwidth", "minimum_packet_rate")
}

ResourceSpec(
    "OS::Neutron::QoSPolicy",
    kind="neutron.qos_policy",
    api=Rest("/qos/policies", key="policy", needs="qos", mark=InDescription()),
    status=NO_STATUS,
    noun="QoS policy",
    defaults={"description": "", "shared": False, "is_default": False, "tags": []},
    when_removed={"description": ""},
    hooks=ShareableType,
    admin_only=[""],
    example={"name": "first", "description": "slow"},
    update_example={"name": "second", "shared": True},
)


def policy_turns(policy: Value, rank: Rank = Rank.TAKES_ANY) -> Iterator[Turn]:
    """Yield the turn of a network or a port that uses a policy, or of one of the policy's rules."""
    if is_text(policy) or is_new_id(policy):
        yield Turn(("QoS policy", policy), rank)


class QoSRule(KeyedType):
    """A rule. A policy has at most one of each kind for each direction."""

    key = ("policy", "direction")

    async def create(self, step: Step) -> None:
        await retry_on_conflict(step, partial(super().create, step))

    async def update(self, step: Step) -> None:
        # A minimum cannot rise above the limit until the limit's own step has raised that.
        await retry_on_conflict(step, partial(super().update, step))


class MinimumRule(QoSRule):
    """A guarantee, which is made before the policy's ports and deleted after them.

    Neutron does not change a guarantee while a server's port has its policy.
    """

    supplies_others = True

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        return policy_turns(properties.get("policy"), Rank.SUPPLIES)


def _rule(name: str, needs: str = "qos") -> dict[str, Any]:
    """Return the fields that the specs of all rules share."""
    api = Rest(
        f"/qos/policies/{{qos_policy_id}}/{name}_rules",
        parent=("neutron.qos_policy", "rules"),
        needs=needs,
        identity=["qos_policy_id", "direction"],
    )
    return {
        "kind": f"neutron.{name}_rule",
        "api": api,
        "status": NO_STATUS,
        "rename": {"policy": "qos_policy_id"},
        "deleted_with": ["policy"],
        "admin_only": [""],
        "hooks": MinimumRule if name.startswith("minimum") else QoSRule,
    }


_POLICY = Example("OS::Neutron::QoSPolicy")

ResourceSpec(
    "OS::Neutron::QoSBandwidthLimitRule",
    **_rule("bandwidth_limit"),
    example={"policy": _POLICY, "max_kbps": 1000},
    update_example={"max_kbps": 2000, "max_burst_kbps": 200, "direction": "ingress"},
)
ResourceSpec(
    "OS::Neutron::QoSDscpMarkingRule",
    **_rule("dscp_marking"),
    noun="DSCP marking rule",
    example={"policy": _POLICY, "dscp_mark": 16},
    update_example={"dscp_mark": 0},
)
ResourceSpec(
    "OS::Neutron::QoSMinimumBandwidthRule",
    **_rule("minimum_bandwidth"),
    features={"direction": "qos-bw-minimum-ingress"},
    example={"policy": _POLICY, "min_kbps": 1000},
    update_example={"min_kbps": 2000, "direction": "ingress"},
)
ResourceSpec(
    "OS::Neutron::QoSMinimumPacketRateRule",
    **_rule("minimum_packet_rate", needs="qos-pps-minimum"),
    example={"policy": _POLICY, "min_kpps": 10},
    update_example={"min_kpps": 20, "direction": "any"},
)
