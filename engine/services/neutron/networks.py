"""Networks and subnets."""

from collections.abc import Iterable, Mapping
from ipaddress import ip_network

from ...clouds import NO_STATUS, CloudObject, InDescription, ObjectKind, Rest, Status
from ...model.errors import CloudError
from ...model.values import Value, has_unknown, reveal
from ...resources.contract import Consequence, PlanContext, Properties, PropertyError
from ...resources.interactions import Rank, Turn
from ...resources.object_type import ObjectType, refuse_replacement
from ...resources.property_values import is_text
from ...resources.spec import ResourceSpec
from ...resources.step import Existing
from . import subnet_ranges
from .assumed_networks import assumed_network, assumed_subnet
from .claims import network_queue
from .examples import NETWORK

_SEGMENT = ("network_type", "physical_network", "segmentation_id")
_NETWORK_RESETS = {"tags": [], "dns_domain": "", "port_security_enabled": True}

ObjectKind("neutron.qos_policy", Rest("/qos/policies", key="policy"), simulated=False)
ObjectKind("neutron.segment", Rest("/segments"), simulated=False)
ObjectKind("neutron.subnetpool", Rest("/subnetpools"), simulated=False)


def interface_id(router: str, key: str, id: str) -> str:
    """Return Heat's id for a router's interface. `key` is `subnet_id` or `port_id`."""
    return f"{router}:{key}={id}"


class Net(ObjectType):
    """A network. It reports the ports that would keep it from being deleted."""


ResourceSpec(
    "OS::Neutron::Net",
    kind="neutron.network",
    api=Rest("/networks", mark=InDescription()),
    status=Status(pending=["BUILD"], failed=["ERROR"]),
    quota="networks",
    assumed=assumed_network,
    rename={"qos_policy": "qos_policy_id"},
    unsupported=["dhcp_agent_ids"],
    when_removed={**_NETWORK_RESETS, "qos_policy": None},
    hooks=Net,
    example={"name": "first", "tags": ["a"]},
    update_example={"name": "second", "tags": ["b"], "port_security_enabled": False},
)


class ProviderNet(Net):
    """A provider network.

    It refuses a replacement that needs its segment, which cannot be shared.
    """

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name in _SEGMENT:
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if self.conflicts(before, after):
            return refuse_replacement("its replacement needs its segment")
        return Consequence(True)

    def holds(self, properties: Properties) -> Iterable[str]:
        parts = [properties.get(name) for name in _SEGMENT]
        if not has_unknown(parts) and (parts[0] == "flat" or parts[2]):
            yield f"the segment {' '.join(str(part) for part in parts if part)}"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return " ".join(str(properties[name]) for name in _SEGMENT if properties.get(name))

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        # Heat takes the segmentation id as text, and Neutron gives a number.
        return str(wanted) == str(actual) or super().values_match(name, wanted, actual)


ResourceSpec(
    "OS::Neutron::ProviderNet",
    kind="neutron.network",
    rename={name: f"provider:{name}" for name in _SEGMENT} | {"router_external": "router:external"},
    unchangeable=["availability_zone_hints"],
    when_removed=_NETWORK_RESETS,
    hooks=ProviderNet,
    example={"network_type": "flat", "physical_network": "example"},
    update_example={"name": "second", "shared": False},
)


class Subnet(ObjectType):
    """Checks a subnet's ranges at preview, and maps Heat's special values of `gateway_ip`."""

    supplies_others = True

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        queue = network_queue(properties.get("network"), None, context)
        yield Turn(queue, Rank.SUPPLIES, repr(properties.get("allocation_pools")))

    def check(self, properties: Properties) -> Iterable[PropertyError]:
        plain = reveal(properties)
        if not plain.get("subnetpool") and not plain.get("cidr"):
            yield [], "a subnet needs a cidr or a subnetpool"
        given = {n: plain[n] for n in ("cidr", "ip_version", "allocation_pools") if n in plain}
        if (gateway := plain.get("gateway_ip", "auto")) != "auto":
            given["gateway_ip"] = None if gateway in ("", "~") else gateway
        if given.get("cidr") and not has_unknown(given) and not plain["value_specs"]:
            try:
                subnet_ranges.complete_subnet(given)
            except CloudError as error:
                yield [], str(error)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        ranges = [before.get("cidr"), after.get("cidr")]
        if before["network"] == after["network"] and all(isinstance(r, str) for r in ranges):
            old, new = (ip_network(str(cidr), strict=False) for cidr in ranges)
            if old.overlaps(new):
                return refuse_replacement(
                    "the new subnet would overlap the one that it replaces, on the same network",
                    "the old one",
                )
        return Consequence(True, ("address-change",))

    def holds(self, properties: Properties) -> Iterable[str]:
        if isinstance(properties["network"], str) and is_text(properties.get("cidr")):
            yield f"the range {properties['cidr']} on network {properties['network']}"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(reveal(attributes.get("cidr")) or "")

    def to_fields(self, existing: Existing, names: Iterable[str]) -> CloudObject:
        fields = super().to_fields(existing, names)
        if fields.get("gateway_ip") in ("", "~"):
            fields["gateway_ip"] = None
        elif fields.get("gateway_ip") == "auto":
            del fields["gateway_ip"]
        return fields


ResourceSpec(
    "OS::Neutron::Subnet",
    kind="neutron.subnet",
    api=Rest("/subnets", mark=InDescription()),
    status=NO_STATUS,
    quota="subnets",
    addresses=["cidr"],
    assumed=assumed_subnet,
    rename={"network": "network_id", "subnetpool": "subnetpool_id", "segment": "segment_id"},
    when_removed={"tags": [], "host_routes": []},
    null_is_empty=["gateway_ip"],
    hooks=Subnet,
    example={"network": NETWORK, "cidr": "10.8.0.0/24", "dns_nameservers": ["10.8.0.1"]},
    update_example={"dns_nameservers": ["10.8.0.2"], "enable_dhcp": False},
)
