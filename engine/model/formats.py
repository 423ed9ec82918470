"""Heat's custom constraints: `FORMATS` are checked here, and `LOOKUPS` name objects in a cloud."""

import ipaddress
import json
import re
from collections.abc import Callable
from datetime import UTC, datetime

_LOOKUP_NAMES = """
    barbican.container barbican.secret blazar.reservation cinder.backup cinder.qos_specs
    cinder.snapshot cinder.volume cinder.vtype designate.zone glance.image ironic.node
    ironic.portgroup keystone.domain keystone.group keystone.project keystone.region
    keystone.role keystone.service keystone.user magnum.cluster_template
    manila.share_network manila.share_snapshot manila.share_type mistral.workflow
    neutron.address_scope neutron.flow_classifier neutron.lbaas.listener
    neutron.lbaas.loadbalancer neutron.lbaas.pool neutron.lbaas.provider neutron.network
    neutron.port neutron.port_pair neutron.port_pair_group neutron.qos_policy neutron.router
    neutron.security_group neutron.segment neutron.subnet neutron.subnetpool
    neutron.taas.tap_flow neutron.taas.tap_service nova.flavor nova.host nova.keypair
    nova.network nova.server octavia.availabilityzone octavia.availabilityzoneprofile
    octavia.flavor octavia.flavorprofile octavia.l7policy octavia.listener
    octavia.loadbalancer octavia.pool trove.flavor zaqar.queue
"""
LOOKUPS = frozenset(_LOOKUP_NAMES.split())

_DNS_LABEL = re.compile(r"(?!-)[a-z0-9-]{1,63}(?<!-)")
_MAC = re.compile(
    r"(?i)(H{1,2}:){5}H{1,2}|(H{1,2}-){5}H{1,2}|H{1,4}([:.-])H{1,4}\3H{1,4}"
    r"|H{5,6}[:-]H{5,6}|H{11,12}".replace("H", "[0-9a-f]")
)


def _is_ip_address(text: str) -> bool:
    ipaddress.ip_address(text)
    return "%" not in text


def _is_cidr(text: str) -> bool:
    address, _, prefix = text.partition("/")
    network = ipaddress.ip_network(text, strict=False)
    return _is_ip_address(address) and prefix == str(network.prefixlen)


def _is_dns_name(text: str) -> bool:
    name = text.removesuffix(".")
    labels = name.split(".")
    numeric_top = text.endswith(".") and len(labels) > 1 and labels[-1].isdigit()
    return len(name) <= 255 and all(map(_DNS_LABEL.fullmatch, labels)) and not numeric_top


def _parse_time(text: str) -> datetime:
    """Parse an ISO 8601 date or time, which may be only a year or a month.

    The default zone is UTC.
    """
    if re.fullmatch(r"\d{4}(-\d\d?)?", text):
        text = (text + "-1-1")[: len(text) + (4 if len(text) == 4 else 2)]
    text = re.sub(r"^(\d{4})-(\d\d?)-(\d\d?)", lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2}", text)
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _is_cron_expression(text: str) -> bool:
    from croniter import croniter

    return bool(croniter.is_valid(text))


def _is_time_zone(text: str) -> bool:
    from zoneinfo import ZoneInfo

    return bool(ZoneInfo(text))


def _is_json(text: str) -> bool:
    json.loads(text)
    return True


# By name: what the text must be in words, the function that tests it, and whether "" passes.
FORMATS: dict[str, tuple[str, Callable[[str], object], bool]] = {
    "ip_addr": ("an IP address", _is_ip_address, False),
    "net_cidr": ("a network such as 10.0.0.0/24", _is_cidr, False),
    "ip_or_cidr": (
        "an IP address or network",
        lambda text: _is_cidr(text) if "/" in text else _is_ip_address(text),
        False,
    ),
    "mac_addr": ("a MAC address", _MAC.fullmatch, False),
    "dns_name": ("a lower-case DNS name", _is_dns_name, True),
    "rel_dns_name": (
        "a lower-case DNS name without a final dot",
        lambda text: _is_dns_name(text) and not text.endswith(".") and len(text) <= 252,
        True,
    ),
    "dns_domain": (
        "a lower-case DNS domain with a final dot",
        lambda text: _is_dns_name(text) and text.endswith("."),
        True,
    ),
    "iso_8601": ("an ISO 8601 date or time", _parse_time, False),
    "expiration": (
        "an ISO 8601 time in the future",
        lambda text: _parse_time(text.strip()) > datetime.now(UTC),
        True,
    ),
    "cron_expression": ("a cron expression", _is_cron_expression, True),
    "timezone": ("a time zone such as Europe/Oslo", _is_time_zone, True),
    "json_string": ("JSON text", _is_json, True),
}


def has_format(name: str, value: object) -> bool:
    """Return whether `value` is a string in the format that `FORMATS` has under `name`."""
    _, test, may_be_empty = FORMATS[name]
    if not value:
        return may_be_empty
    try:
        return isinstance(value, str) and bool(test(value))
    except (ValueError, LookupError, OSError, OverflowError, RecursionError):
        return False
