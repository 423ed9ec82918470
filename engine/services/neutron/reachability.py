"""Checks at preview that the addresses in a plan can be had, and reached by floating IPs."""

from ipaddress import ip_address, ip_network

from ...clouds import ASSUMED
from ...model.formats import has_format
from ...model.values import Unknown, Value
from ...resources.contract import PlanContext
from ...resources.property_values import is_new_id, is_text


def address_error(
    network: Value, subnet: Value, address: Value, context: PlanContext
) -> str | None:
    """Return why a port on the network cannot have this subnet or address, if that is certain.

    Each of the three may be None.
    """
    on = context.find("network", network)
    if on and on.get(ASSUMED):
        return None
    if subnet:
        found = context.planned_by_id(subnet) or context.find("subnet", subnet)
        if not found or found.get(ASSUMED):
            return None
        if on and found.get("network_id", on["id"]) != on["id"]:
            return "the subnet is not on this network"
        subnets = [found]
    elif on or is_new_id(network):
        planned = context.planned_of_type("OS::Neutron::Subnet")
        if planned is None:
            return None
        subnets = [s for s in planned if not (is_new_id(s["network"]) and s["network"] != network)]
        subnets += context.cloud.search("subnet", network_id=on["id"]) if on else ()
    else:
        return None
    ranges = [each.get("cidr") for each in subnets]
    if not (isinstance(address, str) and has_format("ip_addr", address) and ranges):
        return None
    if not all(is_text(cidr) for cidr in ranges):
        return None
    if any(ip_address(address) in ip_network(str(cidr), strict=False) for cidr in ranges):
        return None
    where = "the subnet" if subnet else "the subnets of its network"
    if any("id" in each and context.is_another_stacks(each["id"]) for each in subnets):
        return f"{address} is not within {where}"  # The range may be that stack's secret.
    return f"{address} is not within {where}, {' or '.join(map(str, ranges))}"


def routing_error(port: Value, external: Value, context: PlanContext) -> str | None:
    """Return why no floating IP from `external` could reach a port on a new network, or None."""
    network = (context.planned_by_id(port) or {}).get("network")
    interfaces = context.planned_of_type("OS::Neutron::RouterInterface")
    if interfaces is None or not is_new_id(network):
        return None
    why = "no router has an interface on its network"
    for interface in interfaces:
        given = interface.get("subnet") or interface.get("port")
        joined = (context.planned_by_id(given) or {}).get("network", given)
        if joined == network or (isinstance(joined, Unknown) and not joined.fresh):
            if _may_route_to(interface["router"], external, context):
                return None
            why = "its router has no gateway on the floating IP's network"
    return f"a floating IP cannot reach this port: {why}"


def _may_route_to(router: Value, external: Value, context: PlanContext) -> bool:
    """Say whether a router may have its gateway on the network `external`."""
    # A router that exists may have been given its gateway by somebody else.
    planned = context.planned_by_id(router) if is_new_id(router) else None
    if planned is None or planned.get("value_specs"):
        return True
    gateways = [planned.get("external_gateway_info")] + [
        gateway
        for gateway in context.planned_of_type("OS::Neutron::RouterGateway") or ()
        if gateway["router_id"] == router or not is_new_id(gateway["router_id"])
    ]
    for gateway in filter(None, gateways):
        name = gateway.get("network") if isinstance(gateway, dict) else gateway
        ours, theirs = (context.find("network", each) for each in (name, external))
        if not (ours and theirs) or ours.get(ASSUMED) or theirs.get(ASSUMED):
            return True
        if ours["id"] == theirs["id"]:
            return True
    return False
