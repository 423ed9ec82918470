"""Networks, subnets and ports, by Neutron's rules."""

from collections.abc import Mapping, Sequence
from ipaddress import ip_network
from typing import Any

from ...model.errors import CloudError
from ...model.plan import Spot
from ..contract import ASSUMED, CloudObject
from ..subnets import check_pools, complete
from . import addressing
from .books import Books, title
from .kind import PROJECT, Kind


def subnets_of(books: Books, network: CloudObject) -> list[CloudObject]:
    subnets = books.using("subnet", network["id"])
    if network.get(ASSUMED) and not subnets:
        return [books.need("subnet", id) for id in network["subnets"]]
    return subnets


def _from_assumed_pool(books: Books, subnet: CloudObject) -> str | None:
    """A free range, from those that are set aside for benchmarks."""
    books.need("subnetpool", subnet["subnetpool_id"])
    pool, usual = ("198.19.0.0/16", 24) if subnet["ip_version"] == 4 else ("2001:2::/48", 64)
    taken = [ip_network(other["cidr"]) for other in books.all("subnet") if other.get("cidr")]
    try:
        blocks = ip_network(pool).subnets(new_prefix=subnet.get("prefixlen") or usual)
        return next(str(block) for block in blocks if not any(map(block.overlaps, taken)))
    except (ValueError, StopIteration):
        raise CloudError(f"the assumed subnet pool, {pool}, has no such range left") from None


class Network(Kind):
    defaults: Mapping[str, Any] = {
        "status": "ACTIVE",
        "admin_state_up": True,
        "shared": False,
        "router:external": False,
        "port_security_enabled": True,
        "mtu": 1500,
        "tenant_id": PROJECT,
        "tags": [],
    }
    # Neutron would take the subnets along. They may be another stack's, so they hold it too.
    held_by = ("port", "subnet")

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        books.charge(item, networks=1)

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        return {"subnets": [subnet["id"] for subnet in subnets_of(books, item)]}


class Subnet(Kind):
    defaults: Mapping[str, Any] = {
        "ip_version": 4,
        "enable_dhcp": True,
        "dns_nameservers": [],
        "host_routes": [],
        "tenant_id": PROJECT,
        "tags": [],
    }
    held_by = ("port",)

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        network = books.need("network", item["network_id"])
        if not item.get("cidr") and item.get("subnetpool_id"):
            item["cidr"] = _from_assumed_pool(books, item)
        complete(item)
        block = ip_network(item["cidr"])
        for other in books.using("subnet", network["id"]):
            if other["ip_version"] == block.version and block.overlaps(ip_network(other["cidr"])):
                raise CloudError(f"{block} overlaps {title(other)}, {other['cidr']}")
        books.link(item, [network["id"]])
        books.charge(item, subnets=1)

    def update(self, books: Books, item: CloudObject, fields: Mapping[str, Any]) -> None:
        item.update(fields)
        check_pools(item)


class Port(Kind):
    defaults: Mapping[str, Any] = {
        "admin_state_up": True,
        "device_id": "",
        "device_owner": "",
        "allowed_address_pairs": [],
        "binding:vnic_type": "normal",
        "tenant_id": PROJECT,
        "tags": [],
    }

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        network = books.need("network", item["network_id"])
        digits = item["id"].replace("-", "")
        item.setdefault("mac_address", f"fa:16:3e:{digits[0:2]}:{digits[2:4]}:{digits[4:6]}")
        item.setdefault("port_security_enabled", network.get("port_security_enabled", True))
        if "security_groups" not in item:
            secured = item["port_security_enabled"]
            default = books.named("security_group", "default") if secured else []
            item["security_groups"] = [group["id"] for group in default]
        self.update(books, item, {"fixed_ips": item.pop("fixed_ips", None)})
        # These belong to the cloud, not to the project.
        if item["device_owner"] not in ("network:floatingip", "network:router_gateway"):
            books.charge(item, ports=1)

    def update(self, books: Books, item: CloudObject, fields: Mapping[str, Any]) -> None:
        changes = dict(fields)
        if "fixed_ips" in changes:
            subnets = subnets_of(books, books.need("network", item["network_id"]))
            changes["fixed_ips"] = addressing.assign(books, item, subnets, changes["fixed_ips"])
            kept = {entry["ip_address"] for entry in changes["fixed_ips"]}
            for floating in books.using("floatingip", item["id"]):
                if floating["fixed_ip_address"] not in kept:
                    raise CloudError(f"an address of {title(item)} is in use by {title(floating)}")
        item.update(changes)
        if not item["port_security_enabled"] and (
            item["security_groups"] or item["allowed_address_pairs"]
        ):
            raise CloudError("security groups and allowed address pairs need port security")
        for group in item["security_groups"]:
            books.need("security_group", group)
        subnet_ids = [entry["subnet_id"] for entry in item["fixed_ips"]]
        used = [item["network_id"], item["device_id"], *subnet_ids, *item["security_groups"]]
        books.link(item, used)

    def delete(self, books: Books, item: CloudObject) -> None:
        for kind in ("server", "router", "floatingip"):
            holder = books.get(kind, item["device_id"])
            # A port can name a server without being plugged into it.
            if holder and item["id"] in holder.get("ports", [item["id"]]):
                raise CloudError(f"{title(item)} is in use by {title(holder)}")
        self.free(books, item)

    def free(self, books: Books, item: CloudObject) -> None:
        addressing.release(books, item)
        for floating in books.using("floatingip", item["id"]):
            books.link(floating, ())
            books.save(floating | dict.fromkeys(("port_id", "fixed_ip_address", "router_id")))

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        return {"status": "ACTIVE" if item["device_id"] and item["admin_state_up"] else "DOWN"}


PORT = Port()


def service_port(
    books: Books, device: str, owner: str, network: str, wishes: Sequence[Mapping[str, Any]] | None
) -> CloudObject:
    """A port that holds the address of a router, a floating IP or a load balancer."""
    fields = {"device_id": device, "device_owner": owner, "network_id": network}
    return PORT.add(books, "port", fields | {"fixed_ips": wishes, "security_groups": []})


def drop_service_port(books: Books, port: CloudObject) -> None:
    PORT.free(books, port)
    books.remove(port)
