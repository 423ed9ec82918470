"""Simulates networks, subnets and ports."""

from collections.abc import Sequence
from ipaddress import ip_network

from ...clouds import ASSUMED, CloudObject, Fields, describe, in_use_error
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import PROJECT, Simulator
from ...model.errors import CloudError
from . import simulator_addresses
from .subnet_ranges import check_pools, complete_subnet


def subnets_of(store: ObjectStore, network: CloudObject) -> list[CloudObject]:
    """Return a network's subnets, or the stand-in subnet of an assumed network that has none."""
    subnets = store.users_of("subnet", network["id"])
    if network.get(ASSUMED) and not subnets:
        return [store.require("subnet", id) for id in network["subnets"]]
    return subnets


def _from_assumed_pool(store: ObjectStore, subnet: CloudObject) -> str | None:
    """Return a free CIDR for a subnet whose subnet pool is only assumed to exist.

    It is taken from the address ranges that are reserved for benchmarks.
    """
    store.require("subnetpool", subnet["subnetpool_id"])
    pool, usual = ("198.19.0.0/16", 24) if subnet["ip_version"] == 4 else ("2001:2::/48", 64)
    taken = [ip_network(other["cidr"]) for other in store.all("subnet") if other.get("cidr")]
    try:
        blocks = ip_network(pool).subnets(new_prefix=subnet.get("prefixlen") or usual)
        return next(str(block) for block in blocks if not any(map(block.overlaps, taken)))
    except (ValueError, StopIteration):
        raise CloudError(f"the assumed subnet pool, {pool}, has no such range left") from None


class NetworkSimulator(Simulator, kind="neutron.network"):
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

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {"subnets": [subnet["id"] for subnet in subnets_of(store, item)]}


class SubnetSimulator(Simulator, kind="neutron.subnet"):
    defaults = {
        "ip_version": 4,
        "enable_dhcp": True,
        "dns_nameservers": [],
        "host_routes": [],
        "tenant_id": PROJECT,
        "tags": [],
    }

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        network = store.require("network", item["network_id"])
        if not item.get("cidr") and item.get("subnetpool_id"):
            item["cidr"] = _from_assumed_pool(store, item)
        complete_subnet(item)
        block = ip_network(item["cidr"])
        for other in store.users_of("subnet", network["id"]):
            if other["ip_version"] == block.version and block.overlaps(ip_network(other["cidr"])):
                raise CloudError(f"{block} overlaps {describe(other)}, {other['cidr']}")
        super().create(store, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, fields)
        check_pools(item)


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
        digits = item["id"].replace("-", "")
        item.setdefault("mac_address", f"fa:16:3e:{digits[0:2]}:{digits[2:4]}:{digits[4:6]}")
        item.setdefault("port_security_enabled", network.get("port_security_enabled", True))
        if "security_groups" not in item:
            secured = item["port_security_enabled"]
            default = store.find_by_name("security_group", "default") if secured else []
            item["security_groups"] = [group["id"] for group in default]
        self.update(store, item, {"fixed_ips": item.pop("fixed_ips", None)})
        # Floating IP and gateway ports belong to the cloud, so they use none of the project's
        # quota.
        if item["device_owner"] not in ("network:floatingip", "network:router_gateway"):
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
                        f"an address of {describe(item)} is in use by {describe(floating)}"
                    )
        item.update(changes)
        if not item["port_security_enabled"] and (
            item["security_groups"] or item["allowed_address_pairs"]
        ):
            raise CloudError("security groups and allowed address pairs need port security")
        for group in item["security_groups"]:
            store.require("security_group", group)
        subnet_ids = [entry["subnet_id"] for entry in item["fixed_ips"]]
        used = [item["network_id"], item["device_id"], *subnet_ids, *item["security_groups"]]
        store.link(item, used)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        for kind in ("server", "router", "floatingip"):
            holder = store.get(kind, item["device_id"])
            # A port can name a server without being plugged into it.
            if holder and item["id"] in holder.get("ports", [item["id"]]):
                raise in_use_error(item, [holder])
        self.free(store, item)

    def free(self, store: ObjectStore, item: CloudObject) -> None:
        """Release a port's addresses, and unbind its floating IPs."""
        store.release_addresses(item["id"])
        for floating in store.users_of("floatingip", item["id"]):
            store.link(floating, ())
            store.save(floating | dict.fromkeys(("port_id", "fixed_ip_address", "router_id")))

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {"status": "ACTIVE" if item["device_id"] and item["admin_state_up"] else "DOWN"}


PORT = PortSimulator()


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
