"""Floating IPs and their associations, under Neutron's, Nova's and AWS's names."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from ...clouds import Cloud, CloudObject
from ...model.errors import CloudError
from ...model.values import Value, reveal
from ..contract import Consequence, Fault, FindPeer, Outlook, Properties
from ..given import is_text, only_adds
from ..shapes.cloud_type import CloudType, irreplaceable
from ..shapes.link import Ends, Link, patiently
from ..step import Existing, Step
from . import floating
from .networks import is_internal
from .reachability import routing_fault

# Derived: what leads to a server must follow when the server's ports are exchanged.
_INTERFACES = "server's interfaces"


def _interfaces_of(server: Value, peer: FindPeer) -> Properties:
    found = peer(server) if server else None
    given = found.properties if found else {}
    names = [name for name in ("networks", "NetworkInterfaces", "SubnetId") if given.get(name)]
    return {_INTERFACES: given[names[0]]} if names else {}


def _following(before: Properties, after: Properties) -> Consequence:
    kept = only_adds(before.get(_INTERFACES), after.get(_INTERFACES))
    return Consequence(effects=() if kept else ("downtime",))


class _Address(CloudType):
    kind = floating.KIND
    quota = "floating_ips"
    # The property that names its network, and those that say where it leads.
    network_property = ""
    leads_by: tuple[str, ...] = ()

    def target(self, existing: Existing) -> tuple[str | None, str | None]:
        """The port and the fixed address that it should lead to. It blocks."""
        return None, None

    def _is_bound(self, properties: Properties) -> bool:
        return any(properties.get(name) for name in self.leads_by)

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name in self.leads_by:
            return Consequence(effects=("downtime",) if self._is_bound(before) else ())
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if self._is_bound(before):
            return Consequence(True, ("downtime", "address-change"))
        return Consequence(True, ("address-change",))

    def obstacles(
        self, properties: Properties, before: Properties | None, outlook: Outlook
    ) -> Iterable[Fault]:
        network = properties.get(self.network_property)
        if is_internal(network, outlook):
            yield [self.network_property], "a floating IP must come from an external network"
        elif why := routing_fault(properties.get("port_id"), network, outlook):
            yield ["port_id"], why
        elif not network and before is None and len(_external(outlook.cloud)) > 1:
            yield (
                [],
                "the cloud has several external networks; OS::Neutron::FloatingIP can name one",
            )

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(reveal(attributes["show"]).get("floating_ip_address", ""))

    def creation_fields(self, existing: Existing) -> dict[str, Any]:
        fields = super().creation_fields(existing)
        if not fields.get("floating_network_id"):
            found = _external(existing.cloud)
            if len(found) != 1:
                raise CloudError(f"it needs one external network, and the cloud has {len(found)}")
            fields["floating_network_id"] = found[0]["id"]
        return fields

    async def create(self, step: Step) -> None:
        await super().create(step)
        if self._is_bound(step.properties):
            await self.restore(step)

    async def update(self, step: Step) -> None:
        if step.changed.intersection(self.leads_by):
            await self.restore(step)

    async def release(self, step: Step, successor: Properties) -> bool:
        """A fixed address can have only one floating IP from each network."""
        if not (self._is_bound(step.properties) and self._is_bound(successor)):
            return False
        if item := await step.call(self.own, step):
            await floating.point(step, item["id"], None)
        return True

    async def restore(self, step: Step) -> None:
        port, address = await step.call(self.target, step)
        await patiently(step, partial(floating.point, step, str(step.id), port, address))


def _external(cloud: Cloud) -> list[CloudObject]:
    return [network for network in cloud.search("network") if network.get("router:external")]


class FloatingIP(_Address):
    name = "OS::Neutron::FloatingIP"
    sent = ("floating_network", "floating_subnet", "floating_ip_address", "dns_name", "dns_domain")
    renamed = {"floating_network": "floating_network_id", "floating_subnet": "subnet_id"}
    network_property = "floating_network"
    leads_by = ("port_id", "fixed_ip_address")
    attribute_sources = dict.fromkeys(("router_id", *leads_by), leads_by)

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name in ("dns_name", "dns_domain"):
            return Consequence(refusal=f"Neutron cannot change the {name} of a floating IP")
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        address = before.get("floating_ip_address")
        if address and address == after.get("floating_ip_address"):
            return irreplaceable("its replacement needs the address that it has")
        return super().replacement(before, after)

    def holds(self, properties: Properties) -> Iterable[str]:
        if is_text(properties.get("floating_ip_address")):
            yield f"the external address {properties['floating_ip_address']}"
        port, network = properties.get("port_id"), properties["floating_network"]
        if is_text(port) and isinstance(network, str):
            address = properties.get("fixed_ip_address", "the address")
            yield f"the binding of {address} of port {port} to network {network}"

    def target(self, existing: Existing) -> tuple[str | None, str | None]:
        given = existing.properties
        port = existing.id_of("port", given["port_id"]) if given.get("port_id") else None
        return port, given.get("fixed_ip_address")

    def drifted(self, existing: Existing, item: CloudObject) -> Properties:
        given = existing.properties
        port = existing.cloud.read("port", item["port_id"]) if item["port_id"] else None
        known_as = {
            "port_id": (item["port_id"], port and port["name"]),
            "fixed_ip_address": (item["fixed_ip_address"],),
        }
        return {n: item[n] for n in self.leads_by if given.get(n) and given[n] not in known_as[n]}


class NovaFloatingIP(_Address):
    name = "OS::Nova::FloatingIP"
    names = {"pool": "network"}
    sent = ("pool",)
    renamed = attribute_fields = {"pool": "floating_network_id", "ip": "floating_ip_address"}
    network_property = "pool"


class ElasticIP(_Address):
    name = "AWS::EC2::EIP"
    reference_attribute = "address"
    leads_by = ("InstanceId", _INTERFACES)

    def derive(self, properties: Properties, metadata: Value, peer: FindPeer) -> Properties:
        return _interfaces_of(properties.get("InstanceId"), peer)

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == _INTERFACES:
            return _following(before, after)
        return super().consequence(name, before, after)

    def target(self, existing: Existing) -> tuple[str | None, str | None]:
        server = existing.properties.get("InstanceId")
        return floating.first_port(existing, server) if server else None, None

    def drifted(self, existing: Existing, item: CloudObject) -> Properties:
        unbound = existing.properties.get("InstanceId") and not item["port_id"]
        return {"InstanceId": None} if unbound else {}

    def computed(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        return {"AllocationId": item["id"], "address": item.get("floating_ip_address")}


class _Association(Link):
    when_absent = "the floating IP is not bound to the port"
    # The properties that may name each end.
    floating_by: tuple[str, ...]
    port_by = ""
    server_by = ""

    def _floating(self, properties: Properties) -> Value:
        return next((properties[name] for name in self.floating_by if properties.get(name)), "")

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(given := self._floating(properties), str):
            yield f"floating IP {given}"

    def obstacles(
        self, properties: Properties, before: Properties | None, outlook: Outlook
    ) -> Iterable[Fault]:
        network = (outlook.planned(self._floating(properties)) or {}).get("floating_network")
        if why := routing_fault(properties.get(self.port_by), network, outlook):
            yield [self.port_by], why

    def derive(self, properties: Properties, metadata: Value, peer: FindPeer) -> Properties:
        if properties.get(self.port_by):
            return {}
        return _interfaces_of(properties.get(self.server_by), peer)

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == _INTERFACES:
            return _following(before, after)
        return super().consequence(name, before, after)

    def ends(self, existing: Existing) -> Ends:
        given = existing.properties
        port = given.get(self.port_by)
        return {
            "floating": existing.id_of(floating.KIND, self._floating(given)),
            "port": existing.id_of("port", port)
            if port
            else floating.first_port(existing, given.get(self.server_by, "")),
            "address": given.get("fixed_ip_address") or None,
        }

    def is_joined(self, cloud: Cloud, ends: Ends) -> bool | None:
        return floating.is_bound(cloud, ends["floating"], ends["port"])

    def collides(self, cloud: Cloud, ends: Ends, other: Ends) -> bool:
        return any(ends[end] == other[end] for end in ("floating", "port"))

    async def join(self, step: Step, ends: Ends) -> None:
        await floating.bind(step, ends["floating"], ends["port"], ends["address"])

    async def part(self, step: Step, ends: Ends) -> None:
        await floating.unbind(step, ends["floating"], ends["port"])


class FloatingIPAssociation(_Association):
    name = "OS::Neutron::FloatingIPAssociation"
    names = {"floatingip_id": floating.KIND}
    floating_by = ("floatingip_id",)
    port_by = "port_id"


class NovaFloatingIPAssociation(_Association):
    name = "OS::Nova::FloatingIPAssociation"
    names = {"floating_ip": floating.KIND}
    floating_by = ("floating_ip",)
    server_by = "server_id"


class ElasticIPAssociation(_Association):
    name = "AWS::EC2::EIPAssociation"
    names = {"EIP": floating.KIND, "AllocationId": floating.KIND, "NetworkInterfaceId": "port"}
    floating_by = ("EIP", "AllocationId")
    port_by = "NetworkInterfaceId"
    server_by = "InstanceId"

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        # As in Heat, it is replaced when both of its ends change.
        sides = (self.floating_by, (self.port_by, self.server_by))
        moves = [[after.get(n) for n in side if before.get(n) != after.get(n)] for side in sides]
        if all(moves):
            sure = all(getattr(value, "fresh", True) for side in moves for value in side)
            return Consequence(True, ("downtime",), certain=sure)
        return super().consequence(name, before, after)
