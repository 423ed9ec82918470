"""Networks, subnets and ports."""

from collections.abc import Iterable, Mapping, Sequence
from ipaddress import ip_network
from typing import Any

from ...clouds import CloudObject, subnets
from ...model.errors import CloudError
from ...model.values import Unknown, Value, has_unknown, reveal
from ..contract import Consequence, Fault, Outlook, Properties
from ..shapes.cloud_type import CloudType
from ..step import Existing, Step
from . import floating
from .reachability import address_fault


def entries(value: Value) -> list[Properties]:
    """The known maps of a list that may be absent or unknown."""
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def is_internal(network: Value, outlook: Outlook) -> bool:
    """Whether a network is known not to be an external one."""
    if planned := outlook.planned(network):
        specs = planned.get("value_specs", {})
        if "admin_state_up" not in planned or has_unknown(specs):
            return False
        return not (planned.get("router_external") or specs.get("router:external"))
    item = outlook.find("network", network)
    return bool(item and not item.get("router:external"))


def interface_id(router: str, key: str, id: str) -> str:
    """Heat's id for a router's interface, which is given by a `subnet_id` or a `port_id`."""
    return f"{router}:{key}={id}"


def _occupants(ports: Iterable[CloudObject]) -> Iterable[tuple[str, Sequence[str]]]:
    for port in ports:
        # Neutron clears its own away.
        if port["device_owner"] in ("network:dhcp", "network:distributed"):
            continue
        device = port["device_id"]
        ids = [port["id"], device.removeprefix("lb-"), f"{device}:{port['network_id']}"]
        ids += (interface_id(device, "subnet_id", ip["subnet_id"]) for ip in port["fixed_ips"])
        owner = f" ({port['device_owner']} {device})" if device else ""
        yield f"port {port['id']}{owner}", ids


class Net(CloudType):
    name = "OS::Neutron::Net"
    kind = "network"
    quota = "networks"
    unsupported: Sequence[str] = ("dhcp_agent_ids",)
    sent: Sequence[str] = (
        *("name", "admin_state_up", "availability_zone_hints", "dns_domain"),
        *("port_security_enabled", "qos_policy", "shared", "tags", "tenant_id"),
    )
    renamed = {"qos_policy": "qos_policy_id"}
    blanks = {"tags": [], "dns_domain": "", "qos_policy": None, "port_security_enabled": True}
    attribute_sources = {"qos_policy_id": ["qos_policy"]}

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == "admin_state_up" and after[name] is not True:
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def occupants(self, existing: Existing) -> Iterable[tuple[str, Sequence[str]]]:
        return _occupants(existing.cloud.search("port", network_id=str(existing.id)))


class ProviderNet(Net):
    name = "OS::Neutron::ProviderNet"
    segment = ("network_type", "physical_network", "segmentation_id")
    unsupported = ()
    sent = (*(name for name in Net.sent if name != "qos_policy"), *segment, "router_external")
    renamed = {name: f"provider:{name}" for name in segment} | {
        "router_external": "router:external"
    }

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == "availability_zone_hints":
            return Consequence(refusal="Neutron cannot change the zone hints of a network")
        if name in self.segment:
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if {*self.holds(before)} & {*self.holds(after)}:
            return Consequence(
                refusal="its replacement needs its segment; remove it in an update of its own first"
            )
        return Consequence(True)

    def holds(self, properties: Properties) -> Iterable[str]:
        parts = [properties.get(name) for name in self.segment]
        if not has_unknown(parts) and (parts[0] == "flat" or parts[2]):
            yield f"the segment {' '.join(str(part) for part in parts if part)}"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return " ".join(str(properties[name]) for name in self.segment if properties.get(name))

    def agrees(self, name: str, wanted: Value, actual: Value) -> bool:
        # Heat takes the segmentation id as text, and Neutron gives a number.
        return str(wanted) == str(actual) or super().agrees(name, wanted, actual)


class Subnet(CloudType):
    name = "OS::Neutron::Subnet"
    kind = "subnet"
    quota = "subnets"
    null_is_empty = ("gateway_ip",)
    sent = (
        *("name", "network", "cidr", "ip_version", "gateway_ip", "allocation_pools", "tags"),
        *("dns_nameservers", "enable_dhcp", "host_routes", "ipv6_address_mode", "ipv6_ra_mode"),
        *("prefixlen", "subnetpool", "segment", "tenant_id"),
    )
    renamed = {"network": "network_id", "subnetpool": "subnetpool_id", "segment": "segment_id"}
    blanks = {"tags": [], "host_routes": []}

    def check(self, properties: Properties) -> Iterable[Fault]:
        plain = reveal(properties)
        if not plain.get("subnetpool") and not plain.get("cidr"):
            yield [], "a subnet needs a cidr or a subnetpool"
        given = {n: plain[n] for n in ("cidr", "ip_version", "allocation_pools") if n in plain}
        if (gateway := plain.get("gateway_ip", "auto")) != "auto":
            given["gateway_ip"] = None if gateway in ("", "~") else gateway
        if given.get("cidr") and not has_unknown(given) and not plain["value_specs"]:
            try:
                subnets.complete(given)
            except CloudError as error:
                yield [], str(error)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        ranges = [before.get("cidr"), after.get("cidr")]
        if before["network"] == after["network"] and all(isinstance(r, str) for r in ranges):
            old, new = (ip_network(str(cidr), strict=False) for cidr in ranges)
            if old.overlaps(new):
                return Consequence(
                    refusal="the new subnet would overlap the one that it replaces, on the same "
                    "network; remove the old one in an update of its own first"
                )
        return Consequence(True, ("address-change",))

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(properties["network"], str) and isinstance(
            properties.get("cidr") or None, str
        ):
            yield f"the range {properties['cidr']} on network {properties['network']}"

    def obstacles(
        self, properties: Properties, before: Properties | None, outlook: Outlook
    ) -> Iterable[Fault]:
        network, cidr = outlook.find("network", properties["network"]), properties.get("cidr")
        if before is None and network and cidr and isinstance(cidr, str):
            block = ip_network(cidr, strict=False)
            for other in outlook.cloud.search("subnet", network_id=network["id"]):
                taken = ip_network(other["cidr"])
                overlaps = taken.version == block.version and taken.overlaps(block)
                if overlaps and not outlook.owns(other["id"]):
                    yield ["cidr"], f"it overlaps subnet {other['id']} on the same network"

    def occupants(self, existing: Existing) -> Iterable[tuple[str, Sequence[str]]]:
        item = self.own(existing)
        # Neutron takes back the addresses that hosts work out for themselves.
        if not item or item.get("ipv6_address_mode") in ("slaac", "dhcpv6-stateless"):
            return ()
        return _occupants(
            port
            for port in existing.cloud.search("port", network_id=item["network_id"])
            if any(entry["subnet_id"] == item["id"] for entry in port["fixed_ips"])
        )

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(reveal(attributes.get("cidr")) or "")

    def fields(self, existing: Existing, names: Iterable[str]) -> dict[str, Any]:
        fields = super().fields(existing, names)
        if fields.get("gateway_ip") in ("", "~"):
            fields["gateway_ip"] = None
        elif fields.get("gateway_ip") == "auto":
            del fields["gateway_ip"]
        return fields


class Port(CloudType):
    name = "OS::Neutron::Port"
    kind = "port"
    quota = "ports"
    null_is_empty = ("security_groups",)
    names = {"security_groups": "security_group"}
    sent = (
        *("name", "network", "admin_state_up", "allowed_address_pairs", "binding:vnic_type"),
        *("device_id", "device_owner", "dns_name", "fixed_ips", "mac_address", "qos_policy"),
        *("port_security_enabled", "propagate_uplink_status", "security_groups", "tags"),
    )
    renamed = {"network": "network_id", "qos_policy": "qos_policy_id"}
    blanks = {
        "tags": [],
        "allowed_address_pairs": [],
        "dns_name": "",
        "qos_policy": None,
        "port_security_enabled": True,
    }
    attribute_sources = {
        "fixed_ips": ["no_fixed_ips"],
        "subnets": ["fixed_ips", "no_fixed_ips"],
        "dns_assignment": ["dns_name", "fixed_ips", "no_fixed_ips"],
        "qos_policy_id": ["qos_policy"],
        "security_groups": ["port_security_enabled"],
        "status": ["admin_state_up", "device_id"],
    }

    def check(self, properties: Properties) -> Iterable[Fault]:
        if reveal(properties["replacement_policy"]) == "REPLACE_ALWAYS":
            yield ["replacement_policy"], "stackview does not replace a port that has not changed"
        if reveal(properties.get("port_security_enabled")) is False:
            for name in ("security_groups", "allowed_address_pairs"):
                if isinstance(listed := reveal(properties.get(name)), list) and listed:
                    yield [name], f"'{name}' needs port security"

    def obstacles(
        self, properties: Properties, before: Properties | None, outlook: Outlook
    ) -> Iterable[Fault]:
        for index, entry in enumerate(entries(properties.get("fixed_ips"))):
            wish = entry.get("subnet"), entry.get("ip_address")
            if fault := address_fault(properties["network"], *wish, outlook):
                yield ["fixed_ips", index], fault

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name in ("fixed_ips", "no_fixed_ips"):
            return Consequence(effects=("address-change",))
        if name == "admin_state_up" and after[name] is not True:
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        old, new = _addresses(before), _addresses(after)
        maybe_same = old and has_unknown(after.get("fixed_ips"))
        if old and old == new and len(old) == len(before["fixed_ips"]) and not maybe_same:
            return Consequence(True, ("downtime",))
        return Consequence(
            True, ("downtime", "address-change") if old & new or maybe_same else ("address-change",)
        )

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(properties["network"], str):
            yield from (
                f"the address {a} on network {properties['network']}"
                for a in _addresses(properties)
            )

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return ", ".join(entry["ip_address"] for entry in reveal(attributes.get("fixed_ips")) or ())

    def fields(self, existing: Existing, names: Iterable[str]) -> dict[str, Any]:
        names, given = set(names), existing.properties
        fields = super().fields(existing, names)
        if "fixed_ips" in fields:
            wishes = [address_wish(entry) for entry in fields.pop("fixed_ips")]
            # As in Heat, an empty list leaves the choice to Neutron.
            fields |= {"fixed_ips": wishes} if wishes else {}
        if "no_fixed_ips" in names and given["no_fixed_ips"]:
            fields["fixed_ips"] = []
        elif "no_fixed_ips" in names and existing.id:
            fields["fixed_ips"] = self._wishes(existing)
        if "security_groups" in names and "security_groups" not in given:
            secured = given.get("port_security_enabled", True)
            fields["security_groups"] = (
                [existing.id_of("security_group", "default")] if secured else []
            )
        return fields

    def drifted(self, existing: Existing, item: CloudObject) -> Properties:
        found = super().drifted(existing, item)
        # Nova sets these on the ports that it is given.
        for name in ("device_id", "device_owner"):
            if not existing.properties[name]:
                found.pop(name, None)
        if "fixed_ips" in found:
            found["fixed_ips"] = [
                {"subnet": entry["subnet_id"], "ip_address": entry["ip_address"]}
                for entry in item["fixed_ips"]
            ]
        return found

    def agrees(self, name: str, wanted: Value, actual: Value) -> bool:
        if name in ("fixed_ips", "allowed_address_pairs"):
            # The cloud fills in what an entry leaves open.
            met = all(any(wish.items() <= has.items() for has in actual) for wish in wanted)
            return met and len(wanted) == len(actual)
        return super().agrees(name, wanted, actual)

    def computed(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        read = existing.cloud.read
        return {
            "network": read("network", item["network_id"]),
            "subnets": [read("subnet", entry["subnet_id"]) for entry in item["fixed_ips"]],
        }

    async def release(self, step: Step, successor: Properties) -> bool:
        if not step.id or not _addresses(step.properties) & _addresses(successor):
            return False
        if await step.call(step.own_object, "port"):
            await floating.lift(step, [step.id])
            await step.call(step.cloud.update, "port", step.id, {"fixed_ips": []})
        return True

    async def restore(self, step: Step) -> None:
        assert step.id
        wishes = await step.call(self._wishes, step)
        await step.call(step.cloud.update, "port", step.id, {"fixed_ips": wishes})
        await floating.put_back(step)

    async def update(self, step: Step) -> None:
        # Neutron does not change the addresses of a port that a floating IP leads to.
        if step.changed & {"fixed_ips", "no_fixed_ips"}:
            await floating.lift(step, [str(step.id)])
        try:
            await super().update(step)
        except CloudError:
            await floating.put_back(step)
            raise
        await floating.put_back(step)

    def _wishes(self, existing: Existing) -> list[dict[str, str]]:
        """What it asks for or, if it leaves that open, an address on the network's first subnet."""
        if wishes := self.fields(existing, ["fixed_ips"]).get("fixed_ips"):
            return list(wishes)
        network = existing.id_of("network", existing.properties["network"])
        found = existing.cloud.search("subnet", network_id=network)
        return [{"subnet_id": subnet["id"]} for subnet in found[:1]]


def address_wish(entry: Properties) -> dict[str, str]:
    named = {"subnet_id": entry.get("subnet"), "ip_address": entry.get("ip_address")}
    return {key: value for key, value in named.items() if value}


def _addresses(properties: Properties) -> set[str]:
    given = (entry.get("ip_address") for entry in entries(properties.get("fixed_ips")))
    return {address for address in given if address and not isinstance(address, Unknown)}
