"""Simulates routers and floating IPs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from ipaddress import ip_address, ip_network

from ...clouds import ASSUMED, CloudObject, Fields, describe
from ...clouds.assumptions import assumed_object
from ...clouds.simulated.checks import refuse_if_real
from ...clouds.simulated.memory_objects import MemoryObjectStore
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import PROJECT, Simulator
from ...model.errors import CloudError, NotYetPossible, join_names
from .simulator import (
    FORWARDING,
    INTERFACE_OWNER,
    PORT,
    create_service_port,
    delete_service_port,
    leave_subnet,
    subnets_of,
)
from .simulator_addresses import POSSIBLE_SUBNETS
from .subnet_ranges import contains

_GATEWAY = "external_gateway_info"
_VPN = "neutron.vpnservice"
_GATEWAY_OWNER = "network:router_gateway"


def _require_external(store: ObjectStore, id: str) -> CloudObject:
    network = store.require("network", id)
    if not network["router:external"]:
        raise CloudError(f"{describe(network)} is not an external network")
    return network


def _ports(store: ObjectStore, router: CloudObject, *owners: str) -> list[CloudObject]:
    return [port for port in store.users_of("port", router["id"]) if port["device_owner"] in owners]


def _subnets(store: ObjectStore, ports: Sequence[CloudObject]) -> list[CloudObject]:
    """Return the subnets of these ports, with a stand-in for each that the project cannot see."""
    ids = (entry["subnet_id"] for port in ports for entry in port["fixed_ips"])
    return [store.get("subnet", id) or {"kind": "subnet", "id": id, ASSUMED: True} for id in ids]


def _needed_error(what: str, floating_ips: Sequence[CloudObject]) -> NotYetPossible:
    """Return the error for a router's gateway or interface that floating IPs still go through."""
    return NotYetPossible(
        f"{what} is required by one or more floating IPs: "
        f"{join_names([floating['floating_ip_address'] for floating in floating_ips])}",
        holders=[floating["id"] for floating in floating_ips],
    )


def _refuse_for_vpn(what: str, services: Sequence[CloudObject]) -> None:
    """Refuse to remove a router's gateway or interface while these VPN services need it."""
    if services:
        names = join_names([*map(describe, services)])
        raise NotYetPossible(f"{what} is in use by {names}", holders=[s["id"] for s in services])


def _subnets_behind(store: ObjectStore, floating: CloudObject) -> Iterator[str | None]:
    """Yield the ids of the subnets that a floating IP leads to, or forwards to."""
    yield floating["subnet_behind"]
    for forwarding in store.users_of(FORWARDING, floating["id"]):
        port = store.get("port", forwarding["internal_port_id"]) or {"fixed_ips": ()}
        for entry in port["fixed_ips"]:
            if entry["ip_address"] == forwarding["internal_ip_address"]:
                yield entry["subnet_id"]


def _reaches(subnets: Sequence[CloudObject], address: str) -> bool:
    return any(subnet.get(ASSUMED) or contains(subnet, address) for subnet in subnets)


class RouterSimulator(Simulator, kind="neutron.router"):
    defaults = {
        "status": "ACTIVE",
        "admin_state_up": True,
        "routes": [],
        "tags": [],
        "tenant_id": PROJECT,
        _GATEWAY: None,
    }
    # These run even on an assumed router, since its ports show which subnets floating IPs can
    # reach.
    actions_on_assumed = ("add_router_interface", "remove_router_interface")

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        wanted, item[_GATEWAY] = item[_GATEWAY], None
        self._set_gateway(store, item, wanted or {})

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        item.update({name: value for name, value in fields.items() if name != _GATEWAY})
        if _GATEWAY in fields:
            self._set_gateway(store, item, fields[_GATEWAY] or {})

    def _set_gateway(self, store: ObjectStore, item: CloudObject, wanted: Fields) -> None:
        port = next(iter(_ports(store, item, _GATEWAY_OWNER)), None)
        if port and port["network_id"] != wanted.get("network_id"):
            if floating_ips := store.users_of("floatingip", item["id"]):
                raise _needed_error(f"the gateway of {describe(item)}", floating_ips)
            _refuse_for_vpn(f"the gateway of {describe(item)}", store.users_of(_VPN, item["id"]))
            delete_service_port(store, port)
            port = None
        item[_GATEWAY] = None
        if not wanted:
            return
        network = _require_external(store, wanted["network_id"])
        requested = wanted.get("external_fixed_ips")
        if port is None:
            port = create_service_port(store, item["id"], _GATEWAY_OWNER, network["id"], requested)
        elif requested:
            PORT.update(store, port, {"fixed_ips": requested})
            store.save(port)
        item[_GATEWAY] = {
            "network_id": network["id"],
            "enable_snat": wanted.get("enable_snat", True),
            "external_fixed_ips": port["fixed_ips"],
        }

    def do_add_router_interface(
        self, store: ObjectStore, item: CloudObject, subnet_id: str = "", port_id: str = ""
    ) -> None:
        port = store.require("port", port_id) if port_id else None
        if port and port.get(ASSUMED):
            return
        if port and port["device_id"]:
            raise CloudError(f"{describe(port)} is in use by the device {port['device_id']}")
        if port and not port["fixed_ips"]:
            raise CloudError(f"{describe(port)} has no address")
        joining = _subnets(store, [port]) if port else [store.require("subnet", subnet_id)]
        for other in _subnets(store, _ports(store, item, INTERFACE_OWNER, _GATEWAY_OWNER)):
            for subnet in joining:
                if subnet["id"] == other["id"]:
                    raise CloudError(f"{describe(item)} already has a port on {describe(subnet)}")
                assumed = subnet.get(ASSUMED) or other.get(ASSUMED)
                if not assumed and ip_network(subnet["cidr"]).overlaps(ip_network(other["cidr"])):
                    raise CloudError(
                        f"{describe(subnet)} overlaps {describe(other)} on {describe(item)}"
                    )
        if port:
            PORT.update(store, port, {"device_id": item["id"], "device_owner": INTERFACE_OWNER})
            store.save(port)
            return
        subnet = joining[0]
        if not subnet["gateway_ip"]:
            raise CloudError(f"{describe(subnet)} needs a gateway address to join a router")
        requested = [{"subnet_id": subnet_id, "ip_address": subnet["gateway_ip"]}]
        create_service_port(store, item["id"], INTERFACE_OWNER, subnet["network_id"], requested)

    def do_remove_router_interface(
        self, store: ObjectStore, item: CloudObject, subnet_id: str = "", port_id: str = ""
    ) -> None:
        for port in _ports(store, item, INTERFACE_OWNER):
            subnets = _subnets(store, [port])
            if port["id"] == port_id or any(subnet["id"] == subnet_id for subnet in subnets):
                break
        else:
            raise CloudError(f"{describe(item)} has no such interface")
        served = [subnet for subnet in subnets if port_id or subnet["id"] == subnet_id]
        what = f"the interface of {describe(item)} on {describe(served[0])}"
        ids, routed = {subnet["id"] for subnet in served}, store.users_of("floatingip", item["id"])
        if floating_ips := [
            each for each in routed if ids.intersection(_subnets_behind(store, each))
        ]:
            raise _needed_error(what, floating_ips)
        _refuse_for_vpn(
            what, [s for s in store.users_of(_VPN, item["id"]) if s["subnet_id"] in ids]
        )
        real = [subnet for subnet in served if not subnet.get(ASSUMED)]
        if any(_reaches(real, route["nexthop"]) for route in item["routes"]):
            # A route is not quoted, since it may hold a secret of a stack that cannot be traced.
            raise NotYetPossible(f"{what} is required by one or more routes")
        if len(served) < len(subnets):
            leave_subnet(store, port, subnet_id)
        else:
            delete_service_port(store, port)

    def do_add_extraroutes(
        self, store: ObjectStore, item: CloudObject, routes: Sequence[Mapping[str, str]]
    ) -> None:
        ports = _ports(store, item, INTERFACE_OWNER, _GATEWAY_OWNER)
        subnets = _subnets(store, ports)
        # The router's other addresses may be the cloud's choice, which a dry run only makes up.
        own = {entry["ip_address"] for port in ports for entry in port["fixed_ips"]}
        own &= {subnet.get("gateway_ip") for subnet in subnets if not subnet.get(ASSUMED)}
        for route in routes:
            if route["nexthop"] in own:
                why = f"the next hop {route['nexthop']} is an address of {describe(item)} itself"
                refuse_if_real(store, why)
            if not _reaches(subnets, route["nexthop"]):
                raise CloudError(
                    f"the next hop {route['nexthop']} is on no subnet of {describe(item)}"
                )
            if route not in item["routes"]:
                item["routes"] = [*item["routes"], route]

    def do_set_agents(self, store: ObjectStore, item: CloudObject, ids: list[str]) -> None:
        item["agent_ids"] = ids

    def do_remove_extraroutes(
        self, store: ObjectStore, item: CloudObject, routes: Sequence[Mapping[str, str]]
    ) -> None:
        item["routes"] = [route for route in item["routes"] if route not in routes]

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        if ports := _ports(store, item, INTERFACE_OWNER):
            subnets = join_names([*map(describe, _subnets(store, ports))])
            raise CloudError(
                f"{describe(item)} still has an interface on {subnets}",
                holders=[port["id"] for port in ports],
            )
        self._set_gateway(store, item, {})


def _ports_from_gateway(store: ObjectStore, subnet: CloudObject) -> Iterator[CloudObject]:
    """Yield the port that has a subnet's gateway address, and only then read all its ports."""
    holder = subnet["gateway_ip"] and store.address_holder(subnet["id"], subnet["gateway_ip"])
    if holder and (port := store.get("port", holder)):
        yield port
    if not subnet.get("routed"):
        yield from store.users_of("port", subnet["id"])


def router_between(store: ObjectStore, subnet: CloudObject, network: CloudObject) -> str | None:
    """Return the id of the router that joins a subnet to an external network.

    Return None if no router is needed, because the subnet is declared `routed` or is only assumed,
    or if a router's gateway may be on a network that is assumed. Otherwise raise `CloudError`.
    """
    may_reach = bool(subnet.get("routed") or subnet.get(ASSUMED))
    for port in _ports_from_gateway(store, subnet):
        router = port["device_owner"] == INTERFACE_OWNER and store.get("router", port["device_id"])
        gateway = router and ((router[_GATEWAY] or {}).get("network_id") or "")
        assumed = router and (router.get(ASSUMED) or assumed_object("network", gateway or ""))
        if router and (assumed or gateway == network["id"]):
            return str(router["id"])
        may_reach |= bool(gateway and network.get(ASSUMED))
    if may_reach:
        return None
    raise NotYetPossible(
        f"{describe(network)} is not reachable from {describe(subnet)}: a floating IP needs a "
        "router with a gateway on the one and an interface on the other"
    )


def _doubt_choice_of_subnet(store: ObjectStore, port: CloudObject, network: CloudObject) -> None:
    """Tell a dry run if only some of the subnets that a new port may get reach `network`."""
    possible = port.get(POSSIBLE_SUBNETS, ())
    if len(possible) < 2 or not isinstance(store, MemoryObjectStore):
        return
    routed = 0
    for subnet in filter(None, (store.get("subnet", id) for id in possible)):
        with suppress(NotYetPossible):
            router_between(store, subnet, network)
            routed += 1
    if 0 < routed < len(possible):
        why = f"{describe(port)} names no subnet, and the cloud may choose one without a router"
        store.blind_spots.setdefault(store.actor(), why)


class FloatingIPSimulator(Simulator, kind="neutron.floatingip"):
    defaults = {"tenant_id": PROJECT}

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        network = _require_external(store, item["floating_network_id"])
        store.charge(item, floating_ips=1)
        named = {"subnet_id": item.get("subnet_id"), "ip_address": item.get("floating_ip_address")}
        request = {key: value for key, value in named.items() if value}
        if not any(subnet["ip_version"] == 4 for subnet in subnets_of(store, network)):
            raise CloudError(f"{describe(network)} has no IPv4 subnet")
        requested = [request] if request else None
        port = create_service_port(
            store, item["id"], "network:floatingip", network["id"], requested
        )
        item["name"] = item["floating_ip_address"] = port["fixed_ips"][0]["ip_address"]
        self.update(store, item, {"port_id": item.get("port_id"), **item})

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        wanted = fields.get("fixed_ip_address")
        item.update(fields)
        if "port_id" not in fields:
            return
        if forwardings := store.user_ids(FORWARDING, item["id"]):
            if item["port_id"]:
                why = f"{describe(item)} forwards ports, so it cannot be bound"
                raise CloudError(why, holders=forwardings)
            return
        item |= dict.fromkeys(("fixed_ip_address", "router_id", "subnet_behind"))
        port = item["port_id"] and store.require("port", item["port_id"])
        if port and port.get(ASSUMED):
            item["fixed_ip_address"] = wanted
        elif port:
            self._bind(store, item, port, wanted)
        store.link(item, [item["port_id"], item["router_id"], item.get("qos_policy_id")])

    def _bind(
        self, store: ObjectStore, item: CloudObject, port: CloudObject, wanted: str | None
    ) -> None:
        held = [ip for ip in port["fixed_ips"] if ip_address(ip["ip_address"]).version == 4]
        chosen = [ip for ip in held if not wanted or ip["ip_address"] == wanted]
        if not chosen:
            raise CloudError(f"{describe(port)} has no IPv4 address {wanted or ''}".strip())
        # A subnet that is only assumed may really be an IPv6 one.
        certain = [ip for ip in chosen if not assumed_object("subnet", ip["subnet_id"])]
        chosen = certain or chosen[:1]
        if len(chosen) > 1:
            raise CloudError(
                f"{describe(port)} has several IPv4 addresses; give a fixed_ip_address"
            )
        address, subnet = chosen[0]["ip_address"], store.require("subnet", chosen[0]["subnet_id"])
        network = store.require("network", item["floating_network_id"])
        for other in store.users_of("floatingip", port["id"]):
            same = (other["fixed_ip_address"], other["floating_network_id"])
            if other["id"] != item["id"] and same == (address, network["id"]):
                raise NotYetPossible(
                    f"{address} of {describe(port)} already has a floating IP, "
                    f"{other['floating_ip_address']}",
                    holders=[other["id"]],
                )
        _doubt_choice_of_subnet(store, port, network)
        router = router_between(store, subnet, network)
        item |= {"fixed_ip_address": address, "router_id": router, "subnet_behind": subnet["id"]}

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        for port in store.users_of("port", item["id"]):
            delete_service_port(store, port)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {"status": "ACTIVE" if item["port_id"] else "DOWN"}
