"""Simulates load balancers and their parts, with the rules that Octavia enforces."""

from ...clouds import ASSUMED, CloudObject, Fields, ObjectBusy, describe
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import PROJECT, Simulator
from ...model.errors import CloudError
from ..neutron.simulator import create_service_port, delete_service_port
from .flavors import FLAVOR, ZONE
from .life_cycle import L7_POLICY, L7_RULE
from .protocols import monitor_error, protocol_error

_CHILD_KINDS = {
    "loadbalancer": ("listener", "pool"),
    "listener": (L7_POLICY,),
    L7_POLICY: (L7_RULE,),
    "pool": ("member", "healthmonitor"),
}


def _user_ids(store: ObjectStore, kind: str, item: CloudObject) -> list[CloudObject]:
    """Return `{"id": ...}` for each object of a kind that uses `item`, as Octavia lists them."""
    return [{"id": user["id"]} for user in store.users_of(kind, item["id"])]


def _refuse_if_in_error(parent: CloudObject | None) -> None:
    if parent and parent.get("provisioning_status") == "ERROR":
        raise CloudError(f"{describe(parent)} is in ERROR, and can only be deleted")


def _remove_children(store: ObjectStore, parent: CloudObject) -> None:
    for kind in _CHILD_KINDS.get(parent["kind"], ()):
        for child in store.users_of(kind, parent["id"]):
            _remove_children(store, child)
            store.remove(child)


def start_balancer_change(
    store: ObjectStore, balancer_id: str | None, deleting: bool = False
) -> None:
    """Make a load balancer busy for the cloud's latency. Raise `ObjectBusy` if it still is."""
    balancer = store.require("loadbalancer", balancer_id) if balancer_id else {ASSUMED: True}
    if store.is_building(balancer):
        raise ObjectBusy(f"{describe(balancer)} is immutable while another change is pending")
    if not deleting:
        _refuse_if_in_error(balancer)
    if not balancer.get(ASSUMED):
        store.start_building(balancer)
        store.save(balancer)


def check_protocols(listener: CloudObject, pool: CloudObject) -> None:
    """Raise `CloudError` if a listener cannot pass its traffic to a pool."""
    # An object that is only assumed has no protocol.
    if why := protocol_error(listener.get("protocol"), pool.get("protocol")):
        raise CloudError(why)


def _transport(listener: CloudObject) -> str:
    return str(listener["protocol"]) if listener["protocol"] in ("UDP", "SCTP") else "TCP"


def _set_default_pool(store: ObjectStore, listener: CloudObject, pool: str | None) -> None:
    listener["default_pool_id"] = pool
    store.link(listener, [listener["loadbalancer_id"], pool])
    store.save(listener)


class OctaviaSimulator(Simulator):
    """The base of Octavia's simulators. Each change makes the object's load balancer busy."""

    defaults = {"provisioning_status": "ACTIVE", "admin_state_up": True, "project_id": PROJECT}

    def start_change(self, store: ObjectStore, item: CloudObject) -> None:
        """Make the load balancer of `item` busy, or refuse if `item` cannot be changed now."""
        start_balancer_change(store, item["loadbalancer_id"])

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        self.start_change(store, item)
        # The references are not checked again, since a pool may outlive its listener.
        item.update(fields)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        self.start_change(store, item)

    def do_delete_with_children(self, store: ObjectStore, item: CloudObject) -> None:
        _remove_children(store, item)
        self.remove(store, item)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        id = item["loadbalancer_id"]
        return {"loadbalancers": [{"id": id}] if id else []}


class LoadBalancerSimulator(OctaviaSimulator, kind="octavia.loadbalancer"):
    """Gives each load balancer a Neutron port for its address."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        # The generic check of references does not fit, since the default `project_id` is a name.
        store.charge(item, load_balancers=1)
        chosen = {FLAVOR: item["flavor_id"], ZONE: item.get("availability_zone")}
        for found in (store.require(kind, id) for kind, id in chosen.items() if id):
            if found.get("enabled") is False:
                raise CloudError(f"{describe(found)} is disabled")
        store.link(item, chosen.values())
        network = store.require("subnet", item["vip_subnet_id"])["network_id"]
        fixed_ips = [{"subnet_id": item["vip_subnet_id"], "ip_address": item.get("vip_address")}]
        port = create_service_port(store, f"lb-{item['id']}", "Octavia", network, fixed_ips)
        address = port["fixed_ips"][0]["ip_address"]
        item.update(vip_address=address, vip_port_id=port["id"], vip_network_id=network)

    def start_change(self, store: ObjectStore, item: CloudObject) -> None:
        start_balancer_change(store, item["id"])
        store.start_building(item)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        start_balancer_change(store, item["id"], deleting=True)
        if port := store.get("port", item["vip_port_id"]):
            delete_service_port(store, port)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {f"{kind}s": _user_ids(store, kind, item) for kind in _CHILD_KINDS["loadbalancer"]}


class ListenerSimulator(OctaviaSimulator, kind="octavia.listener"):
    """Refuses a second listener on one port, and a default pool of the wrong protocol."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        for other in store.users_of("listener", item["loadbalancer_id"]):
            same_transport = _transport(other) == _transport(item)
            if same_transport and other["protocol_port"] == item["protocol_port"]:
                raise CloudError(f"{describe(other)} already uses port {item['protocol_port']}")
        self.update(store, item, {})

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, fields)
        if item["default_pool_id"]:
            check_protocols(item, store.require("pool", item["default_pool_id"]))
        store.link(item, [item["loadbalancer_id"], item["default_pool_id"]])

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        policies = _user_ids(store, L7_POLICY, item)
        return {**super().derived_fields(store, item), "l7policies": policies}


class PoolSimulator(OctaviaSimulator, kind="octavia.pool"):
    """Makes a pool the default of the listener that it names, until the pool is deleted."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        listener = item.get("listener_id") and store.require("listener", item["listener_id"])
        if listener and not listener.get(ASSUMED):
            if listener["default_pool_id"]:
                raise CloudError(
                    f"{describe(listener)} already has a default pool",
                    holders=[listener["default_pool_id"]],
                )
            check_protocols(listener, item)
            item["loadbalancer_id"] = listener["loadbalancer_id"]
            _set_default_pool(store, listener, item["id"])
        self.start_change(store, item)
        super().create(store, item)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        super().delete(store, item)
        for listener in store.users_of("listener", item["id"]):
            _set_default_pool(store, listener, None)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        monitors = _user_ids(store, "healthmonitor", item)
        return {
            **super().derived_fields(store, item),
            "listeners": _user_ids(store, "listener", item),
            "members": _user_ids(store, "member", item),
            "healthmonitor_id": monitors[0]["id"] if monitors else None,
        }


class MemberSimulator(OctaviaSimulator, kind="octavia.member"):
    """Refuses a duplicate within a pool, and any change while the pool is in ERROR."""

    # The fields that make two objects of one pool duplicates, and what the error calls the first.
    unique_fields: tuple[str, ...] = ("address", "protocol_port")
    duplicate_noun = "a member with the address {address} and the port {protocol_port}"

    def start_change(self, store: ObjectStore, item: CloudObject) -> None:
        _refuse_if_in_error(store.get("pool", item["pool_id"]))
        super().start_change(store, item)

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        pool = store.require("pool", item["pool_id"])
        item["loadbalancer_id"] = pool.get("loadbalancer_id")
        self.start_change(store, item)
        for other in store.users_of(item["kind"], pool["id"]):
            if all(other[field] == item[field] for field in self.unique_fields):
                duplicate = self.duplicate_noun.format_map(item)
                raise CloudError(f"{describe(pool)} already has {duplicate}", holders=[other["id"]])
        super().create(store, item)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {"pools": [{"id": item["pool_id"]}]}


class HealthMonitorSimulator(MemberSimulator, kind="octavia.healthmonitor"):
    """Simulates health monitors with the same checks as members, but allows one per pool."""

    unique_fields, duplicate_noun = (), "a health monitor"

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        pool = store.require("pool", item["pool_id"])
        if why := monitor_error(item.get("type"), pool.get("protocol")):
            raise CloudError(why)
        super().create(store, item)
