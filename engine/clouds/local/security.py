"""Security groups and their rules, by Neutron's rules."""

from collections.abc import Mapping
from typing import Any

from ...model.errors import CloudError
from ...model.plan import Spot
from ..contract import CloudObject
from ..firewall import OPEN_EGRESS, rule_fault, rule_key
from .books import Books, title
from .kind import PROJECT, Kind

_RULE = "security_group_rule"


def _rules_of(books: Books, group: str) -> list[CloudObject]:
    return [rule for rule in books.using(_RULE, group) if rule["security_group_id"] == group]


class SecurityGroupRule(Kind):
    defaults: Mapping[str, Any] = {
        "ethertype": "IPv4",
        "description": "",
        **dict.fromkeys(("protocol", "port_range_min", "port_range_max")),
        **dict.fromkeys(("remote_ip_prefix", "remote_group_id")),
    }

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        group = books.need("security_group", item["security_group_id"])
        if item["remote_group_id"]:
            books.need("security_group", item["remote_group_id"])
        if fault := rule_fault(item):
            raise CloudError(fault)
        if rule_key(item) in map(rule_key, _rules_of(books, group["id"])):
            raise CloudError(f"such a rule already exists in {title(group)}")
        books.link(item, [group["id"], item["remote_group_id"]])
        books.charge(item, security_group_rules=1)


class SecurityGroup(Kind):
    defaults: Mapping[str, Any] = {"description": "", "stateful": True, "tenant_id": PROJECT}
    held_by = ("port",)

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        books.charge(item, security_groups=1)
        for rule in () if item.get("declared") else OPEN_EGRESS:
            RULE.add(books, _RULE, {**rule, "security_group_id": item["id"]})

    def update(self, books: Books, item: CloudObject, fields: Mapping[str, Any]) -> None:
        if fields.get("stateful", item["stateful"]) != item["stateful"]:
            books.refuse_if_used(item, "port")
        item.update(fields)

    def delete(self, books: Books, item: CloudObject) -> None:
        super().delete(books, item)
        # Its own rules go with it, and so do other groups' rules that name it.
        for rule in books.using(_RULE, item["id"]):
            books.remove(rule)

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        return {"security_group_rules": _rules_of(books, item["id"])}


RULE = SecurityGroupRule()
