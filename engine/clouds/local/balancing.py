"""Load balancers and their parts, by Octavia's rules."""

from collections.abc import Mapping
from typing import Any

from ...model.clock import is_within
from ...model.errors import CloudError
from ...model.plan import Spot
from ..balancers import ObjectBusy
from ..contract import ASSUMED, CloudObject
from ..protocols import protocol_fault
from .books import Books, title
from .kind import PROJECT, Kind
from .networking import drop_service_port, service_port

_COMMON = {"provisioning_status": "ACTIVE", "admin_state_up": True, "project_id": PROJECT}


def _listed(books: Books, kind: str, target: str) -> list[dict[str, str]]:
    return [{"id": item["id"]} for item in books.using(kind, target)]


def _refuse_in_error(parent: CloudObject) -> None:
    if parent.get("provisioning_status") == "ERROR":
        raise CloudError(f"{title(parent)} is in ERROR, and can only be deleted")


def _remove_pool_children(books: Books, pool: CloudObject) -> None:
    for kind in ("member", "healthmonitor"):
        for child in books.using(kind, pool["id"]):
            books.remove(child)


def _take_turn(books: Books, balancer_id: str | None, deleting: bool = False) -> None:
    """A load balancer is busy for the cloud's latency after each change."""
    balancer = books.need("loadbalancer", balancer_id) if balancer_id else {ASSUMED: True}
    if is_within(balancer.get("ready_at", 0), books.settings["latency"]):
        raise ObjectBusy(f"{title(balancer)} is immutable while another change is pending")
    if not deleting:
        _refuse_in_error(balancer)
    if not balancer.get(ASSUMED):
        books.start_building(balancer)
        books.save(balancer)


def _check_protocols(listener: CloudObject, pool: CloudObject) -> None:
    if listener.get(ASSUMED) or pool.get(ASSUMED):
        return
    if why := protocol_fault(listener["protocol"], pool["protocol"]):
        raise CloudError(why)


class _Octavia(Kind):
    status_field = "provisioning_status"
    building_status = "PENDING_CREATE"


class LoadBalancer(_Octavia):
    defaults: Mapping[str, Any] = {**_COMMON, "flavor_id": None, "provider": "amphora"}
    held_by = ("listener", "pool")

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        books.charge(item, load_balancers=1)
        subnet = books.need("subnet", item["vip_subnet_id"])
        wishes = [{"subnet_id": subnet["id"], "ip_address": item.get("vip_address")}]
        port = service_port(books, f"lb-{item['id']}", "Octavia", subnet["network_id"], wishes)
        item |= {
            "vip_address": port["fixed_ips"][0]["ip_address"],
            "vip_port_id": port["id"],
            "vip_network_id": subnet["network_id"],
        }

    def update(self, books: Books, item: CloudObject, fields: Mapping[str, Any]) -> None:
        _take_turn(books, item["id"])
        books.start_building(item)
        item.update(fields)

    def delete(self, books: Books, item: CloudObject) -> None:
        _take_turn(books, item["id"], deleting=True)
        super().delete(books, item)
        if port := books.get("port", item["vip_port_id"]):
            drop_service_port(books, port)

    def do_delete_with_children(self, books: Books, item: CloudObject) -> None:
        for kind in self.held_by:
            for child in books.using(kind, item["id"]):
                _remove_pool_children(books, child)
                books.remove(child)
        self.delete(books, item)
        books.remove(item)

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        return {f"{kind}s": _listed(books, kind, item["id"]) for kind in self.held_by}


class _Part(_Octavia):
    def update(self, books: Books, item: CloudObject, fields: Mapping[str, Any]) -> None:
        _take_turn(books, item["loadbalancer_id"])
        item.update(fields)

    def delete(self, books: Books, item: CloudObject) -> None:
        _take_turn(books, item["loadbalancer_id"])

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        id = item["loadbalancer_id"]
        return {"loadbalancers": [{"id": id}] if id else []}


class Listener(_Part):
    defaults: Mapping[str, Any] = {**_COMMON, "default_pool_id": None}

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        for other in books.using("listener", item["loadbalancer_id"]):
            same_transport = (other["protocol"] == "UDP") == (item["protocol"] == "UDP")
            if same_transport and other["protocol_port"] == item["protocol_port"]:
                raise CloudError(f"{title(other)} already uses port {item['protocol_port']}")
        self.update(books, item, {})

    def update(self, books: Books, item: CloudObject, fields: Mapping[str, Any]) -> None:
        super().update(books, item, fields)
        if item["default_pool_id"]:
            _check_protocols(item, books.need("pool", item["default_pool_id"]))
        books.link(item, [item["loadbalancer_id"], item["default_pool_id"]])


def _serve(books: Books, listener: CloudObject, pool: str | None) -> None:
    listener["default_pool_id"] = pool
    books.link(listener, [listener["loadbalancer_id"], pool])
    books.save(listener)


class Pool(_Part):
    defaults: Mapping[str, Any] = {**_COMMON, "loadbalancer_id": None, "session_persistence": None}

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        listener = item.get("listener_id") and books.need("listener", item["listener_id"])
        if listener and not listener.get(ASSUMED):
            if listener["default_pool_id"]:
                raise CloudError(f"{title(listener)} already has a default pool")
            _check_protocols(listener, item)
            item["loadbalancer_id"] = listener["loadbalancer_id"]
            _serve(books, listener, item["id"])
        _take_turn(books, item["loadbalancer_id"])
        books.link(item, [item["loadbalancer_id"]])

    def delete(self, books: Books, item: CloudObject) -> None:
        books.refuse_if_used(item, "member", "healthmonitor")
        super().delete(books, item)
        for listener in books.using("listener", item["id"]):
            _serve(books, listener, None)

    def do_delete_with_children(self, books: Books, item: CloudObject) -> None:
        _remove_pool_children(books, item)
        self.delete(books, item)
        books.remove(item)

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        monitors = _listed(books, "healthmonitor", item["id"])
        return {
            **super().derived(books, item),
            "listeners": _listed(books, "listener", item["id"]),
            "members": _listed(books, "member", item["id"]),
            "healthmonitor_id": monitors[0]["id"] if monitors else None,
        }


class _OfPool(_Part):
    defaults: Mapping[str, Any] = _COMMON
    # The fields by which two of one pool must differ, and what it is if they do not.
    identity: tuple[str, ...]
    duplicate: str

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        pool = books.need("pool", item["pool_id"])
        _refuse_in_error(pool)
        item["loadbalancer_id"] = pool.get("loadbalancer_id")
        _take_turn(books, item["loadbalancer_id"])
        for other in books.using(item["kind"], pool["id"]):
            if all(other[field] == item[field] for field in self.identity):
                raise CloudError(f"{title(pool)} already has {self.duplicate}")
        books.link(item, [pool["id"]])

    def update(self, books: Books, item: CloudObject, fields: Mapping[str, Any]) -> None:
        _refuse_in_error(books.get("pool", item["pool_id"]) or {})
        super().update(books, item, fields)

    def delete(self, books: Books, item: CloudObject) -> None:
        _refuse_in_error(books.get("pool", item["pool_id"]) or {})
        super().delete(books, item)

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        return {"pools": [{"id": item["pool_id"]}]}


class Member(_OfPool):
    identity = ("address", "protocol_port")
    duplicate = "a member with this address and port"


class HealthMonitor(_OfPool):
    identity = ()
    duplicate = "a health monitor"
