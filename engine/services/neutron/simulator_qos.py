"""Simulates QoS policies and their rules."""

from ...clouds import CloudObject, Fields, describe
from ...clouds.simulated.objects import ObjectStore
from ...model.errors import CloudError, NotYetPossible
from .qos import RULE_TYPES
from .simulator_shared import NeutronSimulator, ShareableSimulator, doubt, is_shared

_SHOWN = ("id", "qos_policy_id", "direction", "dscp_mark", "max_kbps", "max_burst_kbps")
_GUARANTEES = ("min_kbps", "min_kpps")


def _rules_of(store: ObjectStore, policy_id: str) -> list[CloudObject]:
    return [rule for kind in RULE_TYPES for rule in store.users_of(kind, policy_id)]


class QoSPolicySimulator(ShareableSimulator, kind="neutron.qos_policy"):
    held_by = ("floatingip",)

    def remove(self, store: ObjectStore, item: CloudObject) -> None:
        if is_shared(item):
            doubt(store, f"other projects may be using {describe(item)}")
        super().remove(store, item)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        rules = [
            {name: rule[name] for name in (*_SHOWN, *_GUARANTEES) if name in rule}
            | {"type": RULE_TYPES[rule["kind"]]}
            for rule in _rules_of(store, item["id"])
        ]
        return {"rules": rules}


def _check_conflicts(store: ObjectStore, rule: CloudObject) -> None:
    """Refuse a second rule of one kind and direction, or a minimum above the limit."""
    policy = describe(store.require("qos_policy", rule["qos_policy_id"]))
    for other in _rules_of(store, rule["qos_policy_id"]):
        directions = {rule.get("direction"), other.get("direction")}
        if other["id"] == rule["id"] or (len(directions) > 1 and "any" not in directions):
            continue
        if other["kind"] == rule["kind"]:
            raise CloudError(f"{policy} already has such a rule", holders=[other["id"]])
        both = other | rule
        if both.keys() >= {"min_kbps", "max_kbps"} and both["min_kbps"] > both["max_kbps"]:
            raise NotYetPossible(
                f"{policy} would guarantee more bandwidth than its limit allows",
                holders=[other["id"]],
            )


def _check_unbound(store: ObjectStore, rule: CloudObject) -> None:
    """Refuse to change a guarantee that Placement may have reserved for a server."""
    if rule.keys().isdisjoint(_GUARANTEES):
        return
    id = rule["qos_policy_id"]
    ports = store.users_of("port", id)
    for network in store.user_ids("network", id):
        ports += [port for port in store.users_of("port", network) if not port.get("qos_policy_id")]
    if bound := [port["id"] for port in ports if port["device_owner"].startswith("compute:")]:
        policy = describe(store.require("qos_policy", id))
        raise CloudError(
            f"a minimum of {policy} cannot change while a server's port has that policy",
            holders=bound,
        )


class _RuleSimulator(NeutronSimulator):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        _check_conflicts(store, item)
        _check_unbound(store, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, fields)
        _check_conflicts(store, item)
        _check_unbound(store, item)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        _check_unbound(store, item)


for _kind in RULE_TYPES:
    type(_kind, (_RuleSimulator,), {}, kind=_kind)  # A subclass registers itself.
