"""Load balancers and their parts, by Octavia's rules."""

from ...clouds import ASSUMED, CloudObject, Fields, ObjectBusy, describe
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import PROJECT, Simulator
from ...model.clock import is_due_within
from ...model.errors import CloudError
from ..neutron.simulator import create_service_port, delete_service_port
from .protocols import protocol_error

_COMMON = {"provisioning_status": "ACTIVE", "admin_state_up": True, "project_id": PROJECT}


def _child_ids(store: ObjectStore, kind: str, target: str) -> list[dict[str, str]]:
    return [{"id": item["id"]} for item in store.users_of(kind, target)]


def _refuse_in_error(parent: CloudObject) -> None:
    if parent.get("provisioning_status") == "ERROR":
        raise CloudError(f"{describe(parent)} is in ERROR, and can only be deleted")


def _remove_pool_children(store: ObjectStore, pool: CloudObject) -> None:
    for kind in ("member", "healthmonitor"):
        for child in store.users_of(kind, pool["id"]):
            store.remove(child)


def _start_change(store: ObjectStore, balancer_id: str | None, deleting: bool = False) -> None:
    """A load balancer is busy for the cloud's latency after each change."""
    balancer = store.require("loadbalancer", balancer_id) if balancer_id else {ASSUMED: True}
    if is_due_within(balancer.get("ready_at", 0), store.settings["latency"]):
        raise ObjectBusy(f"{describe(balancer)} is immutable while another change is pending")
    if not deleting:
        _refuse_in_error(balancer)
    if not balancer.get(ASSUMED):
        store.start_building(balancer)
        store.save(balancer)


def _check_protocols(listener: CloudObject, pool: CloudObject) -> None:
    if listener.get(ASSUMED) or pool.get(ASSUMED):
        return
    if why := protocol_error(listener["protocol"], pool["protocol"]):
        raise CloudError(why)


class LoadBalancerSimulator(Simulator, kind="octavia.loadbalancer"):
    defaults = {**_COMMON, "flavor_id": None, "provider": "amphora"}
    held_by = ("listener", "pool")

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        store.charge(item, load_balancers=1)
        subnet = store.require("subnet", item["vip_subnet_id"])
        wishes = [{"subnet_id": subnet["id"], "ip_address": item.get("vip_address")}]
        port = create_service_port(
            store, f"lb-{item['id']}", "Octavia", subnet["network_id"], wishes
        )
        item |= {
            "vip_address": port["fixed_ips"][0]["ip_address"],
            "vip_port_id": port["id"],
            "vip_network_id": subnet["network_id"],
        }

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        _start_change(store, item["id"])
        store.start_building(item)
        item.update(fields)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        _start_change(store, item["id"], deleting=True)
        if port := store.get("port", item["vip_port_id"]):
            delete_service_port(store, port)

    def do_delete_with_children(self, store: ObjectStore, item: CloudObject) -> None:
        for kind in self.held_by:
            for child in store.users_of(kind, item["id"]):
                _remove_pool_children(store, child)
                store.remove(child)
        self.remove(store, item)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {f"{kind}s": _child_ids(store, kind, item["id"]) for kind in self.held_by}


class _BalancerChildSimulator(Simulator):
    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        _start_change(store, item["loadbalancer_id"])
        item.update(fields)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        _start_change(store, item["loadbalancer_id"])

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        id = item["loadbalancer_id"]
        return {"loadbalancers": [{"id": id}] if id else []}


class ListenerSimulator(_BalancerChildSimulator, kind="octavia.listener"):
    defaults = {**_COMMON, "default_pool_id": None}

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        for other in store.users_of("listener", item["loadbalancer_id"]):
            same_transport = (other["protocol"] == "UDP") == (item["protocol"] == "UDP")
            if same_transport and other["protocol_port"] == item["protocol_port"]:
                raise CloudError(f"{describe(other)} already uses port {item['protocol_port']}")
        self.update(store, item, {})

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, fields)
        if item["default_pool_id"]:
            _check_protocols(item, store.require("pool", item["default_pool_id"]))
        store.link(item, [item["loadbalancer_id"], item["default_pool_id"]])


def _set_default_pool(store: ObjectStore, listener: CloudObject, pool: str | None) -> None:
    listener["default_pool_id"] = pool
    store.link(listener, [listener["loadbalancer_id"], pool])
    store.save(listener)


class PoolSimulator(_BalancerChildSimulator, kind="octavia.pool"):
    defaults = {**_COMMON, "loadbalancer_id": None, "session_persistence": None}
    held_by = ("member", "healthmonitor")

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        listener = item.get("listener_id") and store.require("listener", item["listener_id"])
        if listener and not listener.get(ASSUMED):
            if listener["default_pool_id"]:
                raise CloudError(f"{describe(listener)} already has a default pool")
            _check_protocols(listener, item)
            item["loadbalancer_id"] = listener["loadbalancer_id"]
            _set_default_pool(store, listener, item["id"])
        _start_change(store, item["loadbalancer_id"])
        store.link(item, [item["loadbalancer_id"]])

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        super().delete(store, item)
        for listener in store.users_of("listener", item["id"]):
            _set_default_pool(store, listener, None)

    def do_delete_with_children(self, store: ObjectStore, item: CloudObject) -> None:
        _remove_pool_children(store, item)
        self.remove(store, item)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        monitors = _child_ids(store, "healthmonitor", item["id"])
        return {
            **super().derived_fields(store, item),
            "listeners": _child_ids(store, "listener", item["id"]),
            "members": _child_ids(store, "member", item["id"]),
            "healthmonitor_id": monitors[0]["id"] if monitors else None,
        }


class _PoolChildSimulator(_BalancerChildSimulator):
    defaults = _COMMON
    # The fields by which two of one pool must differ, and what it is if they do not.
    identity: tuple[str, ...]
    duplicate: str

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        pool = store.require("pool", item["pool_id"])
        _refuse_in_error(pool)
        item["loadbalancer_id"] = pool.get("loadbalancer_id")
        _start_change(store, item["loadbalancer_id"])
        for other in store.users_of(item["kind"], pool["id"]):
            if all(other[field] == item[field] for field in self.identity):
                raise CloudError(f"{describe(pool)} already has {self.duplicate}")
        store.link(item, [pool["id"]])

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        _refuse_in_error(store.get("pool", item["pool_id"]) or {})
        super().update(store, item, fields)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        _refuse_in_error(store.get("pool", item["pool_id"]) or {})
        super().delete(store, item)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {"pools": [{"id": item["pool_id"]}]}


class MemberSimulator(_PoolChildSimulator, kind="octavia.member"):
    identity = ("address", "protocol_port")
    duplicate = "a member with this address and port"


class HealthMonitorSimulator(_PoolChildSimulator, kind="octavia.healthmonitor"):
    identity = ()
    duplicate = "a health monitor"
