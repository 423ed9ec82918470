"""The part of Heat's rules that is about Nova, Cinder and Neutron."""

from collections.abc import Iterator

from ...model.formats import has_format
from ...model.values import Unknown
from .. import catalog
from ..contract import PropertyError
from ..rules import (
    NEEDS_A_QUOTA,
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

_BOOTABLE = ("volume_id", "snapshot_id", "image")
_TUNNELS = ("vxlan", "gre", "geneve")


def _one_source(device: RuleInput) -> Iterator[PropertyError]:
    sources = sum(map(device.has, (*_BOOTABLE, "swap_size")))
    sources += bool(device["ephemeral_size"]) or device.has("ephemeral_format")
    if sources != 1:
        choices = "volume_id, snapshot_id, image, swap_size or an ephemeral disk"
        yield device.keys, f"a block device has exactly one source: {choices}"


def _boot(p: RuleInput) -> Iterator[PropertyError]:
    old, new = p.each("block_device_mapping"), p.each("block_device_mapping_v2")
    boots = p.has("image") + sum(
        any(map(device.has, _BOOTABLE)) and not device["boot_index"] for device in new
    )
    if not boots and all(device["device_name"] != "vda" for device in old):
        yield (), "a server needs an image or a bootable volume"
    elif boots > 1:
        yield ("block_device_mapping_v2",), "there is more than one thing to boot from"


def _takes_deployments(p: RuleInput) -> bool:
    metadata = p["user_data_format"] == "SOFTWARE_CONFIG" and p.context.metadata()
    return isinstance(metadata, dict) and "deployments" in metadata


def _allocation_with_more(p: RuleInput) -> bool:
    entries = p.each("networks")
    return any(e["allocate_network"] and len(e.values) + len(entries) > 2 for e in entries)


def _floating_without_port(entry: RuleInput) -> bool:
    only_network = entry.has("network") and not (entry.has("port") or entry.has("subnet"))
    return entry.has("floating_ip") and only_network and not entry["port_extra_properties"]


def _volume_sources(p: RuleInput) -> Iterator[PropertyError]:
    if p["backup_id"]:
        return
    if not p.has("size") and not p["snapshot_id"] and not p["source_volid"]:
        yield (), "a volume needs a size, unless it is made from a volume, snapshot or backup"
    elif not p.has("size") or p["size"]:
        yield from at_most_one("snapshot_id", "source_volid", "image")(p)


def _value_specs(type_name: str) -> Rule:
    """Heat makes this check for other Neutron types too, but drops its result."""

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


RULES: dict[str, tuple[Rule, ...]] = {
    "OS::Cinder::Quota": (NEEDS_A_QUOTA,),
    "OS::Cinder::Volume": (_volume_sources,),
    "OS::Cinder::VolumeType": (where("is_public", (True,), forbids("projects")),),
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
    "OS::Nova::Quota": (NEEDS_A_QUOTA,),
    "OS::Nova::Server": (
        refuse(None, "'deployments' in metadata is reserved for deployments", _takes_deployments),
        at_most_one("block_device_mapping", "block_device_mapping_v2"),
        each("block_device_mapping", exactly_one("volume_id", "snapshot_id", even_blank=True)),
        each("block_device_mapping_v2", _one_source),
        _boot,
        # Heat reads the flavor here, so that even a nested server must have one.
        refuse(None, "a server needs a flavor", lambda p: not p.has("flavor")),
        refuse("networks", "allocate_network must stand alone", _allocation_with_more),
        each(
            "networks",
            needs("network", "port", "subnet", "allocate_network", even_blank=True),
            refuse(
                "fixed_ip",
                "give only one of 'port' and 'fixed_ip'",
                lambda entry: entry.has("port") and entry["fixed_ip"],
            ),
            refuse(
                "floating_ip",
                "'floating_ip' needs a 'port', a 'subnet' or 'port_extra_properties'",
                _floating_without_port,
            ),
        ),
        refuse(
            "security_groups",
            "with a port, security groups belong on the port",
            lambda p: any(e.has("port") for e in p.each("networks")) and p["security_groups"],
        ),
    ),
}
