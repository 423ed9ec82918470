"""Simulates L7 policies and their rules."""

from ...clouds import CloudObject, Fields
from ...clouds.simulated.objects import ObjectStore
from ...model.errors import CloudError
from .life_cycle import L7_POLICY, L7_RULE
from .simulator import OctaviaSimulator, check_protocols, start_balancer_change

# The field that each action uses. Octavia clears the others.
_TARGETS = {"REDIRECT_TO_POOL": "redirect_pool_id", "REDIRECT_TO_URL": "redirect_url"}


def _start_change_below(store: ObjectStore, listener_id: str | None) -> None:
    listener = store.require("listener", listener_id) if listener_id else {}
    start_balancer_change(store, listener.get("loadbalancer_id"))


def _renumber(store: ObjectStore, policy: CloudObject, position: int | None) -> None:
    """Put a policy at a position among those of its listener, or with None take it out."""
    others = [
        p for p in store.users_of(L7_POLICY, policy["listener_id"]) if p["id"] != policy["id"]
    ]
    others.sort(key=lambda other: other["position"])
    if position:
        others.insert(min(position, len(others) + 1) - 1, policy)
    for number, each in enumerate(others, 1):
        each["position"] = number
        store.save(each)


class L7PolicySimulator(OctaviaSimulator, kind=L7_POLICY):
    """Numbers a listener's policies without gaps, and checks the pool that one redirects to."""

    def start_change(self, store: ObjectStore, item: CloudObject) -> None:
        _start_change_below(store, item["listener_id"])

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        last = len(store.user_ids(L7_POLICY, item["listener_id"])) + 1
        self.update(store, item, {"position": item.get("position") or last})

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, fields)
        item |= {field: None for action, field in _TARGETS.items() if action != item["action"]}
        if pool := item["redirect_pool_id"]:
            check_protocols(
                store.require("listener", item["listener_id"]), store.require("pool", pool)
            )
        store.link(item, [item["listener_id"], pool])
        _renumber(store, item, item["position"])

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        super().delete(store, item)
        _renumber(store, item, None)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {"rules": [{"id": id} for id in store.user_ids(L7_RULE, item["id"])]}


class L7RuleSimulator(OctaviaSimulator, kind=L7_RULE):
    def start_change(self, store: ObjectStore, item: CloudObject) -> None:
        _start_change_below(store, store.require(L7_POLICY, item["l7policy_id"]).get("listener_id"))

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        self.update(store, item, {})
        super().create(store, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, fields)
        if item["type"] == "FILE_TYPE" and item["compare_type"] not in ("REGEX", "EQUAL_TO"):
            raise CloudError("a FILE_TYPE rule can compare only by REGEX or EQUAL_TO")

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {}
