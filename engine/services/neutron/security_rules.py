"""Compares and checks security group rules as Neutron does, for the preview and the simulator."""

import socket
from ipaddress import ip_network

from ...clouds import Fields

_NUMBERS = {
    "icmp": socket.IPPROTO_ICMP,
    "tcp": socket.IPPROTO_TCP,
    "udp": socket.IPPROTO_UDP,
    "dccp": 33,
    "icmpv6": 58,
    "ipv6-icmp": 58,
    "sctp": 132,
    "udplite": 136,
}
_ICMP = ("1", "58")
_WITH_PORTS = ("6", "17", "33", "132", "136")

# What every new group starts with.
OPEN_EGRESS = [{"direction": "egress", "ethertype": version} for version in ("IPv4", "IPv6")]


def _protocol(rule: Fields) -> str:
    given = str(rule.get("protocol") or "").lower()
    number = str(_NUMBERS.get(given, given))
    return "58" if number == "1" and rule["ethertype"] == "IPv6" else number


def rule_key(rule: Fields) -> str:
    """Return a text that is equal for two rules that Neutron takes for duplicates."""
    protocol, ports = _protocol(rule), (rule.get("port_range_min"), rule.get("port_range_max"))
    if ports == (1, 65535):
        ports = (None, None)
    block = ip_network(rule.get("remote_ip_prefix") or "::/0", strict=False)
    remote = rule.get("remote_group_id") or (block if block.prefixlen else "anywhere")
    return " ".join(map(str, (rule["direction"], rule["ethertype"], protocol, *ports, remote)))


def rule_error(rule: Fields) -> str | None:
    """Return why Neutron would refuse a rule, or None."""
    if prefix := rule.get("remote_ip_prefix"):
        try:
            version = ip_network(prefix, strict=False).version
        except ValueError:
            return f"'{prefix}' is not a CIDR"
        if rule["ethertype"] != f"IPv{version}":
            return f"{prefix} is not an {rule['ethertype']} range"
    protocol, low, high = _protocol(rule), rule.get("port_range_min"), rule.get("port_range_max")
    if low is None and high is None:
        return None
    if protocol in _ICMP:
        if low is None:
            return "an ICMP code needs an ICMP type"
        return "an ICMP type or code is at most 255" if max(low, high or 0) > 255 else None
    if protocol not in _WITH_PORTS:
        return "a range of ports needs a protocol that has ports, such as tcp"
    if low is None or high is None or not 1 <= low <= high <= 65535:
        return "a range of ports needs both ends, in order, from 1 to 65535"
    return None
