"""Networks and subnets."""

from collections.abc import Iterable, Mapping
from ipaddress import ip_network

from ...clouds import NO_STATUS, CloudObject, InDescription, Rest, Status
from ...model.errors import CloudError
from ...model.values import Value, has_unknown, reveal
from ...resources.contract import Consequence, PlanContext, Properties, PropertyError
from ...resources.interactions import Rank, Turn
from ...resources.object_type import ObjectType, refuse_replacement
from ...resources.property_values import is_new_id, is_text
from ...resources.spec import ResourceSpec
from ...resources.step import Existing
from . import subnet_ranges
from .agents import HostedType
from .assumed_networks import assumed_network, assumed_subnet
from .claims import network_queue
from .examples import NETWORK
from .qos import policy_turns
from .segments import SEGMENT_FIELDS
from .sharing import ShareableType

_NETWORK_RESETS = {"tags": [], "dns_domain": "", "port_security_enabled": True}
_NETWORK_FEATURES = {
    "availability_zone_hints": "network_availability_zone",
    "dns_domain": "dns-integration",
    "port_security_enabled": "port-security",
    "tags": "standard-attr-tag",
}
# The fields of each entry of a network's attribute `segments`.
_SEGMENT_ENTRY = ("id", "name", "description", "network_id", *SEGMENT_FIELDS)


def interface_id(router: str, key: str, id: str) -> str:
    """Return Heat's id for a router's interface. `key` is `subnet_id` or `port_id`."""
    return f"{router}:{key}={id}"


class Net(HostedType, ShareableType):
    """A network. Its attribute `segments` starts with the segment that it was created with."""

    agents_property, agent_type = "dhcp_agent_ids", "DHCP agent"
    deletes_by_id = True

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        return policy_turns(properties.get("qos_policy"))

    def extra_attributes(self, existing: Existing, item: CloudObject) -> dict[str, Value]:
        if "segments" not in self.schema.attributes or existing.cloud.unavailable_reason("segment"):
            return {}
        try:
            segments = existing.cloud.search("segment", network_id=item["id"])
        except CloudError:
            return {}  # By default, only an admin may read them.
        entries = [{name: each.get(name) for name in _SEGMENT_ENTRY} for each in segments]
        entries.sort(key=lambda entry: bool(entry["name"]))
        return {"segments": [entry | {"name": entry["name"] or None} for entry in entries]}


ResourceSpec(
    "OS::Neutron::Net",
    kind="neutron.network",
    api=Rest("/networks", mark=InDescription(), deletes_at_once=True),
    status=Status(pending=["BUILD"], failed=["ERROR"]),
    quota="networks",
    assumed=assumed_network,
    rename={"qos_policy": "qos_policy_id"},
    not_sent=["dhcp_agent_ids"],
    features={**_NETWORK_FEATURES, "qos_policy": "qos", "dhcp_agent_ids": "dhcp_agent_scheduler"},
    when_removed={**_NETWORK_RESETS, "qos_policy": None},
    hooks=Net,
    admin_only=["shared", "dhcp_agent_ids"],
    example={"name": "first", "tags": ["a"]},
    update_example={"name": "second", "tags": ["b"], "port_security_enabled": False},
)


class ProviderNet(Net):
    """A provider network.

    It refuses a replacement that needs its segment, which cannot be shared.
    """

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name in SEGMENT_FIELDS:
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if self.conflicts(before, after):
            return refuse_replacement("its replacement needs its segment")
        return Consequence(True)

    def holds(self, properties: Properties) -> Iterable[str]:
        parts = [properties.get(name) for name in SEGMENT_FIELDS]
        if not has_unknown(parts) and (parts[0] == "flat" or parts[2]):
            yield f"the segment {' '.join(str(part) for part in parts if part)}"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return " ".join(str(properties[name]) for name in SEGMENT_FIELDS if properties.get(name))

    def values_match(self, name: str, wanted: Value, actual: Value) -> bool:
        # Heat takes the segmentation id as text, and Neutron gives a number.
        return str(wanted) == str(actual) or super().values_match(name, wanted, actual)


ResourceSpec(
    "OS::Neutron::ProviderNet",
    kind="neutron.network",
    rename={name: f"provider:{name}" for name in SEGMENT_FIELDS}
    | {"router_external": "router:external"},
    unchangeable=["availability_zone_hints"],
    when_removed=_NETWORK_RESETS,
    features={**_NETWORK_FEATURES, "": "provider"},
    hooks=ProviderNet,
    admin_only=[""],
    example={"network_type": "flat", "physical_network": "example"},
    update_example={"name": "second", "shared": False},
)


def subnet_replacement(old: tuple[Value, Value], new: tuple[Value, Value]) -> Consequence:
    """Return what it does to replace a subnet. Each of the two is its network and its range."""
    known = [ip_network(cidr, strict=False) for _, cidr in (old, new) if isinstance(cidr, str)]
    if old[0] == new[0] and len(known) == 2 and known[0].overlaps(known[1]):
        why = "the new subnet would overlap the one that it replaces, on the same network"
        return refuse_replacement(why, "the old one")
    return Consequence(True, ("address-change",))


class Subnet(ObjectType):
    """Checks a subnet's ranges at preview, and maps Heat's special values of `gateway_ip`."""

    supplies_others = True
    deletes_by_id = True

    def turns(self, properties: Properties, context: PlanContext) -> Iterable[Turn]:
        queue = network_queue(properties.get("network"), None, context)
        yield Turn(queue, Rank.SUPPLIES, repr(properties.get("allocation_pools")))
        if is_text(pool := properties.get("subnetpool")) or is_new_id(pool):
            # A gateway's address chooses the range.
            is_chosen = properties.get("gateway_ip", "") not in ("", "~", "auto")
            yield Turn(("subnet pool", pool), Rank.NAMES if is_chosen else Rank.TAKES_ANY)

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
        return subnet_replacement(*((p["network"], p.get("cidr")) for p in (before, after)))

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

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        found, given = super().find_drift(existing, item), existing.properties
        # Neutron gives a subnet from a pool its first address as a gateway, even if asked for none.
        wants_none = given.get("subnetpool") and given.get("gateway_ip") in ("", "~")
        if wants_none and found.get("gateway_ip") == str(ip_network(item["cidr"])[0] + 1):
            del found["gateway_ip"]
        return found


ResourceSpec(
    "OS::Neutron::Subnet",
    kind="neutron.subnet",
    api=Rest("/subnets", mark=InDescription(), deletes_at_once=True),
    status=NO_STATUS,
    quota="subnets",
    addresses=["cidr"],
    assumed=assumed_subnet,
    rename={"network": "network_id", "subnetpool": "subnetpool_id", "segment": "segment_id"},
    when_removed={"tags": [], "host_routes": []},
    null_is_empty=["gateway_ip"],
    features={"segment": "segment", "subnetpool": "subnet_allocation", "tags": "standard-attr-tag"},
    hooks=Subnet,
    example={"network": NETWORK, "cidr": "10.8.0.0/24", "dns_nameservers": ["10.8.0.1"]},
    update_example={"dns_nameservers": ["10.8.0.2"], "enable_dhcp": False},
)
