"""Normalises a field's value, so that a service's own spelling of it is not taken for drift."""

import json
from contextlib import suppress
from ipaddress import ip_network

from ..model.values import Value

_ADDRESSES = (
    *("ip_address", "gateway_ip", "dns_nameservers", "start", "end", "nexthop"),
    *("monitor_address", "destination", "allowed_cidrs"),
)
_CASELESS = ("mac_address", "dns_name", "dns_domain")
_TRIMMED = ("name", "description")
# Lists of maps that Neutron returns in an order of its own.
_UNORDERED = ("allocation_pools", "host_routes")
# Maps whose keys are the user's, and so say nothing about their values.
_FREE_FORM = ("metadata", "extra_specs")
# Once these are cleared, the service gives them a value again: Octavia a monitor's defaults, and
# Nova the zone in an aggregate's metadata.
GIVEN_A_DEFAULT = ("expected_codes", "http_method", "url_path", "availability_zone")


def normalise(field: str, value: Value) -> Value:
    """Return the value of a cloud object's field in a canonical form, for comparing only."""
    if isinstance(value, dict) and field not in _FREE_FORM:
        return {key: normalise(key, part) for key, part in value.items()}
    if isinstance(value, list):
        parts = [normalise(field, part) for part in value]
        if field in _UNORDERED:
            parts.sort(key=lambda part: json.dumps(part, sort_keys=True))
        return parts
    if not isinstance(value, str):
        return value
    if field in _ADDRESSES:
        return canonical_address(value)
    if field == "mac_address":
        value = value.replace("-", ":")
    if field in _CASELESS:
        return value.lower()
    return value.strip() if field in _TRIMMED else value


def canonical_address(text: str) -> str:
    """Return an address or a range in canonical form. A range of one address is that address."""
    with suppress(ValueError):
        block = ip_network(text.strip(), strict=False)
        return str(block[0] if block.num_addresses == 1 else block)
    return text


def satisfies(actual: Value, wanted: Value) -> bool:
    """Say whether a field of unknown type has the wanted value.

    The service may have converted the value, or added to it.
    """
    if not (wanted or actual):
        return True
    if isinstance(wanted, dict):
        return isinstance(actual, dict) and all(
            satisfies(actual[key], part) for key, part in wanted.items() if key in actual
        )
    if isinstance(wanted, list):
        return isinstance(actual, list) and all(
            any(satisfies(has, part) for has in actual) for part in wanted
        )
    if isinstance(actual, bool):
        return str(wanted).lower() in (("true", "1") if actual else ("false", "0"))
    return str(wanted).lower() == str(actual).lower()
