"""What Heat refuses in Neutron's types beyond their schemas."""

from collections.abc import Iterator

from ...model.formats import has_format
from ...model.values import Unknown
from ...resources import catalog
from ...resources.contract import PropertyError
from ...resources.rules import (
    NEEDS_A_QUOTA,
    PLACEHOLDER,
    Rule,
    RuleInput,
    at_most_one,
    each,
    exactly_one,
    forbids,
    needs,
    refuse,
    where,
)

_TUNNELS = ("vxlan", "gre", "geneve")


def _value_specs(type_name: str) -> Rule:
    """Return a rule that forbids a type's own properties in its `value_specs`.

    Heat makes this check for other Neutron types too, but ignores the result.
    """

    def rule(p: RuleInput) -> Iterator[PropertyError]:
        schema = catalog.schema_of(type_name)
        assert schema
        for name in p["value_specs"] or ():
            if name in ("shared", "tenant_id", *schema.properties):
                yield ("value_specs", name), f"'{name}' is not allowed in value_specs"

    return rule


def _bad_gateway(p: RuleInput) -> bool:
    gateway = p["gateway_ip"] or "auto"
    return gateway not in ("~", "auto") and not has_format("ip_addr", gateway.partition("%")[0])


def _reversed_ports(p: RuleInput) -> bool:
    low, high = p["port_range_min"], p["port_range_max"]
    is_icmp = p["protocol"] in ("icmp", "icmpv6", "ipv6-icmp")
    return None not in (low, high) and not is_icmp and high < low


def _prefix_lengths(p: RuleInput) -> bool:
    lengths = [p[f"{which}_prefixlen"] for which in ("min", "default", "max")]
    given = [length for length in lengths if length]
    return given != sorted(given)


def _agents(p: RuleInput) -> int:
    return sum(not isinstance(agent, Unknown) for agent in p["l3_agent_ids"] or ())


RULES = {
    "OS::Neutron::Firewall": (_value_specs("OS::Neutron::Firewall"),),
    "OS::Neutron::FloatingIP": (
        refuse(
            "fixed_ip_address",
            "'fixed_ip_address' needs 'port_id'",
            lambda p: p.has("fixed_ip_address") and not p.has("port_id"),
        ),
    ),
    "OS::Neutron::Net": (_value_specs("OS::Neutron::Net"),),
    "OS::Neutron::NetworkGateway": (
        each(
            "connections",
            where("segmentation_type", ("vlan",), needs("segmentation_id", even_blank=True)),
            where("segmentation_type", ("flat",), forbids("segmentation_id")),
        ),
    ),
    "OS::Neutron::Port": (at_most_one("fixed_ips", "no_fixed_ips"),),
    "OS::Neutron::ProviderNet": (
        where("network_type", ("local", "flat"), forbids("segmentation_id")),
        where("network_type", ("local", *_TUNNELS), forbids("physical_network")),
    ),
    "OS::Neutron::Quota": (NEEDS_A_QUOTA,),
    "OS::Neutron::RBACPolicy": (
        refuse(
            "action",
            "only a network can be made external",
            lambda p: p["action"] == "access_as_external" and p["object_type"] != "network",
        ),
    ),
    "OS::Neutron::Router": (
        at_most_one("distributed", "ha"),
        at_most_one("distributed", "l3_agent_ids"),
        refuse(
            "l3_agent_ids",
            "only a router with 'ha' can have several agents",
            lambda p: _agents(p) > 1 and not p["ha"],
        ),
    ),
    "OS::Neutron::RouterInterface": (exactly_one("subnet", "port", even_blank=True),),
    "OS::Neutron::SecurityGroup": (
        refuse("name", "the name 'default' is reserved", lambda p: p["name"] == "default"),
    ),
    "OS::Neutron::SecurityGroupRule": (
        at_most_one("remote_group", "remote_ip_prefix", even_blank=True),
        refuse("port_range_max", "the range of ports ends before it begins", _reversed_ports),
    ),
    "OS::Neutron::Segment": (
        where("network_type", ("flat", "vlan"), needs("physical_network", even_blank=True)),
        where("network_type", _TUNNELS, forbids("physical_network", even_blank=True)),
        where("network_type", ("local", "flat"), forbids("segmentation_id", even_blank=True)),
        where(
            "network_type",
            ("vlan",),
            needs("segmentation_id", even_blank=True),
            refuse(
                "segmentation_id",
                "the id must be at most 4094",
                lambda p: (p["segmentation_id"] or 0) > 4094,
            ),
        ),
    ),
    "OS::Neutron::Subnet": (
        refuse(
            "cidr",
            "give only one of 'subnetpool' and 'cidr'",
            lambda p: p.has("subnetpool") and p["cidr"],
        ),
        lambda p: iter(()) if p.has("subnetpool") else needs("cidr", "subnetpool")(p),
        at_most_one("cidr", "prefixlen"),
        where("ip_version", (4,), forbids("ipv6_ra_mode"), forbids("ipv6_address_mode")),
        refuse(
            "ipv6_ra_mode",
            "ipv6_ra_mode and ipv6_address_mode must be equal",
            lambda p: len({p["ipv6_ra_mode"], p["ipv6_address_mode"]} - {None, ""}) > 1,
        ),
        refuse("gateway_ip", "the gateway is not an IP address", _bad_gateway),
    ),
    "OS::Neutron::SubnetPool": (
        refuse(None, "the prefix lengths must be in the order min, default, max", _prefix_lengths),
    ),
}

STARTERS = {
    "OS::Neutron::ExtraRoute": {"destination": "198.51.100.0/24", "nexthop": "192.0.2.1"},
    "OS::Neutron::Quota": {"network": 10},
    "OS::Neutron::FloatingIPPortForward": {"internal_port_number": 22},
    "OS::Neutron::IPsecSiteConnection": {"peer_cidrs": ["198.51.100.0/24"]},
    "OS::Neutron::MeteringRule": {"remote_ip_prefix": "192.0.2.0/24"},
    "OS::Neutron::RouterGateway": {"network": PLACEHOLDER},
    "OS::Neutron::RouterInterface": {"subnet": PLACEHOLDER},
    "OS::Neutron::Subnet": {"cidr": "192.0.2.0/24"},
    "OS::Neutron::SubnetPool": {"prefixes": ["192.0.2.0/24"], "default_prefixlen": 28},
}
