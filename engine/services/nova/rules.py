"""Heat's checks across the properties of Nova's types, and the values for starter templates."""

from collections.abc import Iterator

from ...resources.contract import PropertyError
from ...resources.rules import (
    NEEDS_A_QUOTA,
    PLACEHOLDER,
    RuleInput,
    at_most_one,
    each,
    exactly_one,
    needs,
    refuse,
)

_BOOTABLE = ("volume_id", "snapshot_id", "image")


def _one_source(device: RuleInput) -> Iterator[PropertyError]:
    """Refuse a block device that has no source, or several."""
    sources = sum(map(device.has, (*_BOOTABLE, "swap_size")))
    sources += bool(device["ephemeral_size"]) or device.has("ephemeral_format")
    if sources != 1:
        choices = "volume_id, snapshot_id, image, swap_size or an ephemeral disk"
        yield device.keys, f"a block device has exactly one source: {choices}"


def _one_boot_source(p: RuleInput) -> Iterator[PropertyError]:
    """Refuse a server that has nothing to boot from, or more than one thing."""
    old, new = p.each("block_device_mapping"), p.each("block_device_mapping_v2")
    boots = p.has("image") + sum(
        any(map(device.has, _BOOTABLE)) and not device["boot_index"] for device in new
    )
    if not boots and all(device["device_name"] != "vda" for device in old):
        yield (), "a server needs an image or a bootable volume"
    elif boots > 1:
        yield ("block_device_mapping_v2",), "there is more than one thing to boot from"


def _uses_deployments_key(p: RuleInput) -> bool:
    """Say whether a SOFTWARE_CONFIG server's metadata uses the reserved key `deployments`."""
    metadata = p["user_data_format"] == "SOFTWARE_CONFIG" and p.context.metadata()
    return isinstance(metadata, dict) and "deployments" in metadata


def _allocation_is_not_alone(p: RuleInput) -> bool:
    """Say whether `allocate_network` has other keys or other networks beside it."""
    entries = p.each("networks")
    return any(e["allocate_network"] and len(e.values) + len(entries) > 2 for e in entries)


def _floating_without_port(entry: RuleInput) -> bool:
    """Say whether a network entry has a floating IP, but no port that Heat could bind it to."""
    only_network = entry.has("network") and not (entry.has("port") or entry.has("subnet"))
    return entry.has("floating_ip") and only_network and not entry["port_extra_properties"]


RULES = {
    "OS::Nova::Quota": (NEEDS_A_QUOTA,),
    "OS::Nova::Server": (
        refuse(
            None, "'deployments' in metadata is reserved for deployments", _uses_deployments_key
        ),
        at_most_one("block_device_mapping", "block_device_mapping_v2"),
        each("block_device_mapping", exactly_one("volume_id", "snapshot_id", even_blank=True)),
        each("block_device_mapping_v2", _one_source),
        _one_boot_source,
        # Heat reads the flavor here, so that even a nested server must have one.
        refuse(None, "a server needs a flavor", lambda p: not p.has("flavor")),
        refuse("networks", "allocate_network must stand alone", _allocation_is_not_alone),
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

STARTERS = {"OS::Nova::Quota": {"instances": 10}, "OS::Nova::Server": {"image": PLACEHOLDER}}
