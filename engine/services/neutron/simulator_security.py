"""Simulates security groups and their rules."""

from ...clouds import CloudObject, Fields, describe, in_use_error
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import PROJECT, Simulator
from ...model.errors import CloudError
from .security_rules import OPEN_EGRESS, rule_error, rule_key

_RULE = "security_group_rule"


def _rules_of(store: ObjectStore, group: str) -> list[CloudObject]:
    return [rule for rule in store.users_of(_RULE, group) if rule["security_group_id"] == group]


class SecurityGroupRuleSimulator(Simulator, kind="neutron.security_group_rule"):
    defaults = {
        "ethertype": "IPv4",
        "description": "",
        **dict.fromkeys(("protocol", "port_range_min", "port_range_max")),
        **dict.fromkeys(("remote_ip_prefix", "remote_group_id")),
    }

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        group = store.require("security_group", item["security_group_id"])
        if error := rule_error(item):
            raise CloudError(error)
        if rule_key(item) in map(rule_key, _rules_of(store, group["id"])):
            raise CloudError(f"such a rule already exists in {describe(group)}")
        super().create(store, item)


class SecurityGroupSimulator(Simulator, kind="neutron.security_group"):
    defaults = {"description": "", "stateful": True, "tenant_id": PROJECT}

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        for rule in () if item.get("declared") else OPEN_EGRESS:
            RULE.add(store, {**rule, "security_group_id": item["id"]})

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        if fields.get("stateful", item["stateful"]) != item["stateful"] and (
            ports := store.users_of("port", item["id"])
        ):
            raise in_use_error(item, ports)
        item.update(fields)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {"security_group_rules": _rules_of(store, item["id"])}


RULE = SecurityGroupRuleSimulator()
