"""Security groups and their rules, by Neutron's rules."""

from collections.abc import Mapping
from typing import Any

from ...clouds.contract import CloudObject
from ...clouds.simulated.objects import ObjectStore, describe_object, in_use_error
from ...clouds.simulated.simulator import PROJECT, Simulator
from ...model.errors import CloudError
from ...model.plan import Placement
from .security_rules import OPEN_EGRESS, rule_error, rule_key

_RULE = "security_group_rule"


def _rules_of(store: ObjectStore, group: str) -> list[CloudObject]:
    return [rule for rule in store.users_of(_RULE, group) if rule["security_group_id"] == group]


class SecurityGroupRuleSimulator(Simulator, kind="neutron.security_group_rule"):
    defaults: Mapping[str, Any] = {
        "ethertype": "IPv4",
        "description": "",
        **dict.fromkeys(("protocol", "port_range_min", "port_range_max")),
        **dict.fromkeys(("remote_ip_prefix", "remote_group_id")),
    }

    def create(self, store: ObjectStore, item: CloudObject, placement: Placement | None) -> None:
        group = store.require("security_group", item["security_group_id"])
        if fault := rule_error(item):
            raise CloudError(fault)
        if rule_key(item) in map(rule_key, _rules_of(store, group["id"])):
            raise CloudError(f"such a rule already exists in {describe_object(group)}")
        super().create(store, item, placement)


class SecurityGroupSimulator(Simulator, kind="neutron.security_group"):
    defaults: Mapping[str, Any] = {"description": "", "stateful": True, "tenant_id": PROJECT}
    held_by = ("port",)

    def create(self, store: ObjectStore, item: CloudObject, placement: Placement | None) -> None:
        super().create(store, item, placement)
        for rule in () if item.get("declared") else OPEN_EGRESS:
            RULE.add(store, {**rule, "security_group_id": item["id"]})

    def update(self, store: ObjectStore, item: CloudObject, fields: Mapping[str, Any]) -> None:
        if fields.get("stateful", item["stateful"]) != item["stateful"] and (
            ports := store.users_of("port", item["id"])
        ):
            raise in_use_error(item, ports)
        item.update(fields)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Mapping[str, Any]:
        return {"security_group_rules": _rules_of(store, item["id"])}


RULE = SecurityGroupRuleSimulator()
