"""Simulates networks, subnets and ports."""

from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_network

from ...clouds import ASSUMED, CloudObject, Fields, describe, in_use_error
from ...clouds.kinds import FOREIGN
from ...clouds.simulated.checks import refuse_if_real
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import PROJECT, Simulator, simulator_for
from ...model.errors import CloudError
from . import simulator_addresses
from .simulator_pools import check_same_pool, take_from_pool
from .simulator_segments import check_segment, sync_first_segment
from .simulator_shared import NeutronSimulator, ShareableSimulator
from .subnet_ranges import check_pools, complete_subnet

INTERFACE_OWNER = "network:router_interface"
FORWARDING = "neutron.port_forwarding"


def subnets_of(store: ObjectStore, network: CloudObject) -> list[CloudObject]:
    """Return a network's subnets. Those that stacks made come before an assumed one's own."""
    stand_ins = network["subnets"] if network.get(ASSUMED) else ()
    made = store.users_of("subnet", network["id"])
    return [*made, *(store.require("subnet", id) for id in stand_ins)]


class NetworkSimulator(ShareableSimulator, kind="neutron.network"):
    defaults = {
        "status": "ACTIVE",
        "admin_state_up": True,
        "shared": False,
        "router:external": False,
        "port_security_enabled": True,
        "mtu": 1500,
        "tenant_id": PROJECT,
        "tags": [],
    }

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        sync_first_segment(store, item, is_new=True)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, fields)
        if any(name.startswith("provider:") for name in fields):
            sync_first_segment(store, item, is_new=False)

    def do_set_agents(self, store: ObjectStore, item: CloudObject, ids: list[str]) -> None:
        item["agent_ids"] = ids

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {"subnets": [subnet["id"] for subnet in subnets_of(store, item)]}


class SubnetSimulator(NeutronSimulator, kind="neutron.subnet"):
    defaults = {
        "ip_version": 4,
        "enable_dhcp": True,
        "dns_nameservers": [],
        "host_routes": [],
        "tags": [],
    }

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        network = store.require("network", item["network_id"])
        if pool := store.get("subnetpool", item.get("subnetpool_id") or ""):
            take_from_pool(store, item, pool)
        complete_subnet(item)
        block = ip_network(item["cidr"])
        for other in store.users_of("subnet", network["id"]):
            if other["ip_version"] == block.version and block.overlaps(ip_network(other["cidr"])):
                raise CloudError(f"{block} overlaps {describe(other)}")
            if other["ip_version"] == block.version:
                check_same_pool(store, item, other)
        check_segment(store, item, is_new=True)
        super().create(store, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        gateway = item["gateway_ip"]
        if gateway and fields.get("gateway_ip", gateway) != gateway:
            port = store.get("port", store.address_holder(item["id"], gateway) or "")
            if port and port["device_owner"] == INTERFACE_OWNER:
                where = f"the gateway {gateway} of {describe(item)}"
                refuse_if_real(store, f"{where} cannot change while {describe(port)} has it")
        segment = item.get("segment_id")
        super().update(store, item, fields)
        if item.get("segment_id") != segment:
            if segment and store.get("segment", segment):
                raise CloudError(f"{describe(item)} cannot move to another segment")
            check_segment(store, item, is_new=False)
        if fields.keys() & {"gateway_ip", "allocation_pools"}:
            check_pools(item)

    def remove(self, store: ObjectStore, item: CloudObject) -> None:
        # Neutron takes back the addresses that hosts work out for themselves.
        if item.get("ipv6_address_mode") in ("slaac", "dhcpv6-stateless"):
            for port in store.users_of("port", item["id"]):
                if port["device_owner"] != INTERFACE_OWNER:
                    leave_subnet(store, port, item["id"])
        super().remove(store, item)


def _check_security(store: ObjectStore, port: CloudObject) -> None:
    """Refuse security groups and allowed address pairs that a port cannot have."""
    groups = [store.require("security_group", id) for id in port["security_groups"]]
    if not port.get("port_security_enabled", True) and (groups or port["allowed_address_pairs"]):
        network = store.require("network", port["network_id"])
        is_off = not network.get("port_security_enabled", True)
        what = " and ".join(map(describe, groups)) or "allowed address pairs"
        where = describe(network) if is_off else "the port"
        raise CloudError(f"a port needs port security for {what}, and it is off on {where}")
    by_state = {group.get("stateful", True): group for group in groups if not group.get(ASSUMED)}
    if by_state.keys() >= {True, False}:
        both = (
            f"the stateful {describe(by_state[True])} and the stateless {describe(by_state[False])}"
        )
        refuse_if_real(store, f"a port cannot have both {both}")


def _check_mac_address(store: ObjectStore, port: CloudObject, address: str) -> None:
    for other in store.users_of("port", port["network_id"]):
        if other["id"] != port["id"] and str(other.get("mac_address")).lower() == address.lower():
            refuse_if_real(store, f"the MAC address {address} is in use by {describe(other)}")


class PortSimulator(Simulator, kind="neutron.port"):
    defaults = {
        "admin_state_up": True,
        "device_id": "",
        "device_owner": "",
        "allowed_address_pairs": [],
        "binding:vnic_type": "normal",
        "tenant_id": PROJECT,
        "tags": [],
    }

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        network = store.require("network", item["network_id"])
        if item.get("mac_address"):
            _check_mac_address(store, item, item["mac_address"])
        digits = item["id"].replace("-", "")
        item.setdefault("mac_address", f"fa:16:3e:{digits[0:2]}:{digits[2:4]}:{digits[4:6]}")
        item.setdefault("port_security_enabled", network.get("port_security_enabled", True))
        if "security_groups" not in item:
            secured = item["port_security_enabled"]
            default = store.find_by_name("security_group", "default") if secured else []
            own = [group["id"] for group in default if not group.get(FOREIGN)]
            item["security_groups"] = own
        requested = item.pop("fixed_ips", None)
        item["ip_allocation"] = "none" if requested == [] else "immediate"
        self.update(
            store, item, {"fixed_ips": requested, "security_groups": item["security_groups"]}
        )
        if item["device_owner"] == INTERFACE_OWNER:
            # Neutron counts the port that it makes for a router, but never refuses it.
            with suppress(CloudError):
                store.charge(item, ports=1)
        # Floating IP and gateway ports belong to the cloud, so they use none of the project's
        # quota.
        elif item["device_owner"] not in ("network:floatingip", "network:router_gateway"):
            store.charge(item, ports=1)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        changes = dict(fields)
        if "fixed_ips" in changes:
            subnets = subnets_of(store, store.require("network", item["network_id"]))
            changes["fixed_ips"] = simulator_addresses.assign_addresses(
                store, item, subnets, changes["fixed_ips"]
            )
            kept = {entry["ip_address"] for entry in changes["fixed_ips"]}
            for floating in store.users_of("floatingip", item["id"]):
                if floating["fixed_ip_address"] not in kept:
                    raise CloudError(
                        f"the address {floating['fixed_ip_address']} of {describe(item)} is in use "
                        f"by {describe(floating)}"
                    )
            for forwarding in store.users_of(FORWARDING, item["id"]):
                if forwarding["internal_ip_address"] not in kept:
                    simulator_for(FORWARDING).remove(store, forwarding)
        item.update(changes)
        if changes.keys() & {"port_security_enabled", "security_groups", "allowed_address_pairs"}:
            _check_security(store, item)
        subnet_ids = [entry["subnet_id"] for entry in item["fixed_ips"]]
        used = [item["network_id"], item["device_id"], *subnet_ids, *item["security_groups"]]
        store.link(item, [*used, item.get("qos_policy_id")])

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        owner = item["device_owner"]
        kinds = ("router", "floatingip") if owner.startswith("network:") else ("server",)
        for kind in kinds if item["device_id"] else ():
            holder = store.get(kind, item["device_id"])
            # A port can name a server without being plugged into it.
            if holder and item["id"] in holder.get("ports", [item["id"]]):
                raise in_use_error(item, [holder])
        self.free(store, item)

    def free(self, store: ObjectStore, item: CloudObject) -> None:
        """Release a port's addresses, and unbind its floating IPs."""
        store.release_addresses(item["id"])
        for floating in store.users_of("floatingip", item["id"]):
            store.link(floating, [floating.get("qos_policy_id")])
            store.save(floating | dict.fromkeys(("port_id", "fixed_ip_address", "router_id")))

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {"status": "ACTIVE" if item["device_id"] and item["admin_state_up"] else "DOWN"}


PORT = PortSimulator()


def leave_subnet(store: ObjectStore, port: CloudObject, subnet_id: str) -> None:
    """Take from a port its addresses on one subnet."""
    kept = [entry for entry in port["fixed_ips"] if entry["subnet_id"] != subnet_id]
    PORT.update(store, port, {"fixed_ips": kept})
    store.save(port)


def create_service_port(
    store: ObjectStore, device: str, owner: str, network: str, requested: Sequence[Fields] | None
) -> CloudObject:
    """Create the port that holds the address of a router, a floating IP or a load balancer."""
    fields = {"device_id": device, "device_owner": owner, "network_id": network}
    return PORT.add(store, fields | {"fixed_ips": requested, "security_groups": []})


def delete_service_port(store: ObjectStore, port: CloudObject) -> None:
    """Delete a port that `create_service_port` made, though its device still exists."""
    PORT.free(store, port)
    store.remove(port)
