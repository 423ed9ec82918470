"""Simulates VPN services, their connections and their policies."""

from ipaddress import ip_address, ip_network

from ...clouds import ASSUMED, CloudObject, Fields, describe, in_use_error
from ...clouds.simulated.objects import ObjectStore
from ...model.errors import CloudError, NotYetPossible
from ...model.formats import has_format
from .simulator_shared import NeutronSimulator

_SERVICE, _CONNECTION = "neutron.vpnservice", "neutron.ipsec_site_connection"
_SMALLEST_MTU = {4: 68, 6: 1280}


class _PolicySimulator(NeutronSimulator):
    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        if connections := store.users_of(_CONNECTION, item["id"]):
            error = in_use_error(item, connections)
            raise CloudError(f"{error}, so it cannot change", holders=error.holders)
        super().update(store, item, fields)


class IKEPolicySimulator(_PolicySimulator, kind="neutron.ikepolicy"):
    """An IKE policy, which cannot change while a connection uses it."""


class IPsecPolicySimulator(_PolicySimulator, kind="neutron.ipsecpolicy"):
    """An IPsec policy, which cannot change while a connection uses it."""


class VpnServiceSimulator(NeutronSimulator, kind=_SERVICE):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        router = store.require("router", item["router_id"])
        subnet = store.require("subnet", item["subnet_id"])
        item |= dict.fromkeys(("external_v4_ip", "external_v6_ip"))
        if router.get(ASSUMED):
            return
        if not (gateway := router["external_gateway_info"]):
            raise NotYetPossible(f"{describe(router)} has no external gateway")
        ports = store.users_of("port", router["id"])
        joined = {entry["subnet_id"] for port in ports for entry in port["fixed_ips"]}
        if subnet["id"] not in joined:
            raise NotYetPossible(f"{describe(router)} has no interface on {describe(subnet)}")
        for entry in reversed(gateway.get("external_fixed_ips", ())):
            item[f"external_v{ip_address(entry['ip_address']).version}_ip"] = entry["ip_address"]

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        if item["status"] == "PENDING_CREATE":
            raise CloudError(f"{describe(item)} cannot change until it has had a connection")
        super().update(store, item, fields)


class SiteConnectionSimulator(NeutronSimulator, kind=_CONNECTION):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        if item["dpd"]["timeout"] <= item["dpd"]["interval"]:
            raise CloudError("the timeout of dpd must be longer than its interval")
        versions = {ip_network(cidr, strict=False).version for cidr in item["peer_cidrs"]}
        if len(versions) != 1:
            raise CloudError("peer_cidrs needs at least one range, and all of one IP version")
        [version] = versions
        if item["mtu"] < _SMALLEST_MTU[version]:
            raise CloudError(f"the mtu for IPv{version} is at least {_SMALLEST_MTU[version]}")
        service = store.require(_SERVICE, item["vpnservice_id"])
        if service.get(ASSUMED):
            return
        subnet = store.get("subnet", service["subnet_id"] or "")
        if not service["subnet_id"]:
            raise CloudError(f"{describe(service)} has no subnet, so it takes no peer_cidrs")
        if subnet and not subnet.get(ASSUMED) and subnet["ip_version"] != version:
            raise CloudError(f"peer_cidrs must have the IP version of {describe(subnet)}")
        _check_peer_address(service, item["peer_address"])
        if service["status"] == "PENDING_CREATE":
            store.save(service | {"status": "ACTIVE"})


def _check_peer_address(service: CloudObject, address: str) -> None:
    """Refuse a peer that the router's gateway cannot reach. A host's name is not resolved."""
    versions = [version for version in (4, 6) if service.get(f"external_v{version}_ip")]
    if versions and has_format("ip_addr", address) and ip_address(address).version not in versions:
        raise CloudError(f"{describe(service)} has no external address of the peer's IP version")
