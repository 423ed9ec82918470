"""The eight types of alarm."""

import re
from collections.abc import Iterable
from typing import Any

from ...model.values import Value
from ...resources.contract import Diagnostic, PlannedStep
from ...resources.spec import Example, ResourceSpec
from .alarm_type import ACTIONS, ALARM, Alarm, CompositeAlarm, ResourceQueryAlarm

STARTERS = {"OS::Aodh::CompositeAlarm": {"composite_rule": {"operator": "or", "rules": [{}, {}]}}}

_SHARED: dict[str, Any] = {
    "kind": ALARM,
    "secret": ACTIONS,
    # These name Zaqar's queues.
    "unsupported": ["alarm_queues", "ok_queues", "insufficient_data_queues"],
}
# The meters of Nova, which keeps a server's metadata under another prefix than other services.
_NOVA_METER = re.compile(
    r"instance|memory(\.usage|\.resident)?|cpu(_util)?|vcpus"
    r"|disk\.(read|write)\.(requests|bytes)(\.rate)?|disk\.(root|ephemeral)\.size"
    r"|disk\.device\.(read|write)\.(requests|bytes)(\.rate)?"
    r"|network\.(incoming|outgoing)\.(bytes|packets)(\.rate)?"
)
_METADATA_PREFIX = re.compile(r"\A(metadata\.)?(metering\.|user_metadata\.)?")


class MeterAlarm(Alarm):
    """An alarm on one of Ceilometer's meters, which newer versions of Aodh no longer have."""

    alarm_type = "threshold"

    def rule(self, fields: dict[str, Any]) -> Value:
        prefix = "user_metadata" if _NOVA_METER.fullmatch(fields["meter_name"]) else "metering"
        query = [*fields.pop("query", ())] + [
            {
                "field": f"metadata.{prefix}.{_METADATA_PREFIX.sub('', key)}",
                "op": "eq",
                "value": str(value),
            }
            for key, value in fields.pop("matching_metadata", {}).items()
        ]
        return fields | ({"query": query} if query else {})

    def rule_fields(self, rule: Value) -> dict[str, Any]:
        return {name: value for name, value in rule.items() if name != "query"}

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        if planned_step.action == "CREATE":
            yield Diagnostic(
                "warning",
                "Aodh 2025.1 and later refuse this type of alarm; "
                "use OS::Aodh::GnocchiAggregationByResourcesAlarm there",
            )


def _of_type(alarm_type: str) -> type[Alarm]:
    return type("Alarm", (Alarm,), {"alarm_type": alarm_type})


_CALLS = {"alarm_actions": ["http://127.0.0.1:9/scale?token=example"]}
_LIMIT = {"threshold": 80, "comparison_operator": "gt"}
_MEAN = {"aggregation_method": "mean", "granularity": 300, "evaluation_periods": 2, **_LIMIT}
_CHANGE = {"description": "changed", "severity": "critical", "ok_actions": _CALLS["alarm_actions"]}
_NIGHTLY = {"name": "nightly", "start": "0 23 * * *", "duration": 3600}
_ID = "5f0c1f0e-0000-4000-8000-000000000001"

ResourceSpec(
    "OS::Aodh::Alarm",
    **_SHARED,
    hooks=MeterAlarm,
    write_only=["query", "matching_metadata"],
    untested="Aodh 2025.1 no longer has this type of alarm",
    example={"meter_name": "cpu_util", "matching_metadata": {"group": "web"}, **_LIMIT, **_CALLS},
    update_example={"threshold": 90, **_CHANGE},
)
ResourceSpec(
    "OS::Aodh::GnocchiResourcesAlarm",
    **_SHARED,
    hooks=_of_type("gnocchi_resources_threshold"),
    example={"metric": "cpu", "resource_type": "instance", "resource_id": _ID, **_MEAN, **_CALLS},
    update_example={"threshold": 90, **_CHANGE},
)
ResourceSpec(
    "OS::Aodh::GnocchiAggregationByMetricsAlarm",
    **_SHARED,
    hooks=_of_type("gnocchi_aggregation_by_metrics_threshold"),
    example={"metrics": [_ID], "time_constraints": [_NIGHTLY], **_MEAN},
    update_example={"aggregation_method": "max", **_CALLS},
)
ResourceSpec(
    "OS::Aodh::GnocchiAggregationByResourcesAlarm",
    **_SHARED,
    hooks=ResourceQueryAlarm,
    example={
        "metric": "cpu",
        "resource_type": "instance",
        **_MEAN,
        **_CALLS,
        "query": '{"=": {"server_group": "web"}}',
    },
    update_example={"query": '{"=": {"server_group": "db"}}', **_CHANGE},
)
ResourceSpec(
    "OS::Aodh::PrometheusAlarm",
    **_SHARED,
    hooks=_of_type("prometheus"),
    example={"query": "rate(ceilometer_cpu[5m])", **_LIMIT, **_CALLS},
    update_example={"threshold": 90.5, "enabled": False},
)
ResourceSpec(
    "OS::Aodh::EventAlarm",
    **_SHARED,
    hooks=_of_type("event"),
    example={
        "event_type": "compute.instance.update",
        "query": [{"field": "traits.state", "op": "eq", "value": "error"}],
    },
    update_example={"query": [{"field": "traits.state", "op": "ne", "value": "active"}], **_CALLS},
)

_RULES = [
    {"type": "gnocchi_aggregation_by_metrics_threshold", "metrics": [_ID], **_MEAN},
    {"type": "prometheus", "query": "up", "threshold": 1},
]
ResourceSpec(
    "OS::Aodh::CompositeAlarm",
    **_SHARED,
    hooks=CompositeAlarm,
    example={"composite_rule": {"operator": "or", "rules": _RULES}, **_CALLS},
    update_example={"composite_rule": {"operator": "and", "rules": _RULES}},
)

_POOL = Example(
    "OS::Octavia::Pool",
    loadbalancer=Example("OS::Octavia::LoadBalancer", vip_subnet="private-subnet"),
    protocol="HTTP",
    lb_algorithm="ROUND_ROBIN",
)
ResourceSpec(
    "OS::Aodh::LBMemberHealthAlarm",
    **_SHARED,
    hooks=_of_type("loadbalancer_member_health"),
    rename={"pool": "pool_id", "stack": "stack_id"},
    references={"pool": "octavia.pool"},
    example={"pool": _POOL, "stack": _ID, "autoscaling_group_id": "web"},
    update_example={"autoscaling_group_id": "db", **_CHANGE},
)
