"""What a preview can tell about the addresses that a plan asks for."""

from ipaddress import ip_address, ip_network

from ..clouds import ASSUMED
from ..model.formats import has_format
from ..model.values import Unknown, Value
from .contract import Outlook


def _is_new(id: Value) -> bool:
    return isinstance(id, Unknown) and id.fresh


def address_fault(network: Value, subnet: Value, address: Value, outlook: Outlook) -> str | None:
    """Why a port on the network cannot have this subnet or this address. Each may be left out."""
    on = outlook.find("network", network)
    if on and on.get(ASSUMED):
        return None
    if subnet:
        found = outlook.planned(subnet) or outlook.find("subnet", subnet)
        if not found or found.get(ASSUMED):
            return None
        if on and found.get("network_id", on["id"]) != on["id"]:
            return "the subnet is not on this network"
        subnets = [found]
    elif on or _is_new(network):
        planned = outlook.all_planned("OS::Neutron::Subnet")
        if planned is None:
            return None
        subnets = [s for s in planned if not (_is_new(s["network"]) and s["network"] != network)]
        subnets += outlook.cloud.search("subnet", network_id=on["id"]) if on else ()
    else:
        return None
    ranges = [each.get("cidr") for each in subnets]
    if not (isinstance(address, str) and has_format("ip_addr", address) and ranges):
        return None
    if not all(cidr and isinstance(cidr, str) for cidr in ranges):
        return None
    if any(ip_address(address) in ip_network(str(cidr), strict=False) for cidr in ranges):
        return None
    return f"the address is not within the {'subnet' if subnet else 'subnets of its network'}"


def is_unrouted(port: Value, outlook: Outlook) -> bool:
    """Whether the port will be on a new network that nothing in the plan joins to a router."""
    network = (outlook.planned(port) or {}).get("network")
    interfaces = outlook.all_planned("OS::Neutron::RouterInterface")
    if interfaces is None or not _is_new(network):
        return False
    for interface in interfaces:
        given = interface.get("subnet") or interface.get("port")
        joined = (outlook.planned(given) or {}).get("network", given)
        if joined == network or (isinstance(joined, Unknown) and not joined.fresh):
            return False
    return True
