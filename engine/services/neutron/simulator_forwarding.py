"""Simulates the port forwardings of floating IPs."""

from ...clouds import ASSUMED, CloudObject, Fields, describe
from ...clouds.simulated.objects import ObjectStore
from ...model.errors import CloudError
from .simulator import FORWARDING
from .simulator_routing import router_between
from .simulator_shared import NeutronSimulator

# Beside the protocol, the fields that tell each end of a forwarding from those of others.
_OUTSIDE = ("floatingip_id", "external_port")
_INSIDE = ("internal_port_id", "internal_ip_address", "internal_port")


def _check_free(store: ObjectStore, item: CloudObject) -> None:
    for end in (_OUTSIDE, _INSIDE):
        for other in store.users_of(FORWARDING, item[end[0]]):
            if other["id"] != item["id"] and all(other[n] == item[n] for n in (*end, "protocol")):
                side = "external" if end is _OUTSIDE else "internal"
                raise CloudError(
                    f"the {side} {item['protocol']} port {item[end[-1]]} is forwarded already",
                    holders=[other["id"]],
                )


def _route(store: ObjectStore, item: CloudObject) -> None:
    """Check both ends of a forwarding, and put its floating IP on the router between them."""
    floating = store.require("floatingip", item["floatingip_id"])
    port = store.require("port", item["internal_port_id"])
    if floating["port_id"]:
        raise CloudError(f"{describe(floating)} is bound to a port, so it cannot forward")
    if bound := store.user_ids("floatingip", port["id"]):
        raise CloudError(f"{describe(port)} has a floating IP of its own", holders=bound)
    _check_free(store, item)
    if port.get(ASSUMED):
        return
    address = item["internal_ip_address"]
    entry = next((ip for ip in port["fixed_ips"] if ip["ip_address"] == address), None)
    if not entry or ":" in address:
        raise CloudError(f"{describe(port)} has no IPv4 address {address}")
    if floating.get(ASSUMED):
        return
    network = store.require("network", floating["floating_network_id"])
    router = router_between(store, store.require("subnet", entry["subnet_id"]), network)
    is_alone = store.user_ids(FORWARDING, floating["id"]) == [item["id"]]
    if router and floating.get("router_id") not in (None, router) and not is_alone:
        raise CloudError(f"{describe(floating)} forwards through another router already")
    store.link(floating, [router, floating.get("qos_policy_id")])
    store.save(floating | {"router_id": router})


class PortForwardingSimulator(NeutronSimulator, kind=FORWARDING):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        _route(store, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, fields)
        _route(store, item)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        floating = store.get("floatingip", item["floatingip_id"])
        is_last = store.user_ids(FORWARDING, item["floatingip_id"]) == [item["id"]]
        if floating and is_last and not floating.get(ASSUMED):
            store.link(floating, [floating.get("qos_policy_id")])
            store.save(floating | {"router_id": None})
