"""Simulates security groups and their rules."""

from ipaddress import ip_interface

from ...clouds import ASSUMED, CloudObject, Fields, describe, in_use_error
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import PROJECT, Simulator
from ...model.errors import CloudError
from .security_rules import OPEN_EGRESS, rule_error, rule_key
from .simulator_shared import ShareableSimulator

_RULE = "security_group_rule"


def _rules_of(store: ObjectStore, group: str) -> list[CloudObject]:
    return [rule for rule in store.users_of(_RULE, group) if rule["security_group_id"] == group]


def _in_words(rule: CloudObject) -> str:
    ports = dict.fromkeys(rule[f"port_range_{end}"] for end in ("min", "max"))
    span = "-".join(str(port) for port in ports if port is not None)
    remote = rule["remote_ip_prefix"] or rule["remote_group_id"]
    words = (rule["direction"], rule["ethertype"], rule["protocol"], span, remote)
    return " ".join(str(word) for word in words if word)


def _identity(store: ObjectStore, rule: CloudObject) -> str:
    """Return an id that two rules share exactly if Neutron takes them for duplicates."""
    # Neutron compares prefixes with their host bits, so 10.0.0.1/24 is not 10.0.0.0/24.
    prefix = ip_interface(rule.get("remote_ip_prefix") or "::/0")
    return store.id_for_name(
        _RULE, f"{rule['security_group_id']} {rule_key(rule)} {int(prefix.ip)}"
    )


def _index(store: ObjectStore, rule: CloudObject, identity: str) -> None:
    store.link(rule, [rule["security_group_id"], rule.get("remote_group_id"), identity])


def _index_existing_rules(store: ObjectStore, group: CloudObject) -> None:
    """Link each of a group's rules to its identity, unless that has been done.

    Rules that were copied from a real cloud, or stored by an older release, lack that link.
    """
    done = store.id_for_name("indexed rules", group["id"])
    if group.get(ASSUMED) or not store.user_ids("security_group", done):
        for rule in _rules_of(store, group["id"]):
            _index(store, rule, _identity(store, rule))
        if not group.get(ASSUMED):
            store.link(group, [done])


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
        _index_existing_rules(store, group)
        identity = _identity(store, item)
        if same := store.user_ids(_RULE, identity):
            raise CloudError(
                f"the rule '{_in_words(item)}' already exists in {describe(group)}", holders=same
            )
        super().create(store, item)
        _index(store, item, identity)


class SecurityGroupSimulator(ShareableSimulator, kind="neutron.security_group"):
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
