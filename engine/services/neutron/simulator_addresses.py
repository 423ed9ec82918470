"""Allocates the addresses of the local cloud's subnets to ports.

No error quotes a subnet's range or pools, since they may come from another stack's secret.
"""

import re
from collections.abc import Sequence

from ...clouds import ASSUMED, CloudObject, Fields, describe
from ...clouds.simulated.checks import refuse_if_real
from ...clouds.simulated.objects import ObjectStore
from ...model.errors import CloudError
from .subnet_ranges import contains, parse_address, pool_size

# In a copy of a real cloud, a new port's field for the IPv4 subnets among which Neutron chooses.
POSSIBLE_SUBNETS = "possible_subnets"


def _may_have(subnet: CloudObject, address: str) -> bool:
    """Say whether a port on the subnet may ask for this address."""
    if subnet.get(ASSUMED) or contains(subnet, address):
        return True
    # The first address of an IPv6 range is for routers, and is often the gateway.
    return bool(subnet["ip_version"] == 6 and address == subnet["gateway_ip"])


def _exhausted_error(store: ObjectStore, subnets: Sequence[CloudObject]) -> CloudError:
    """Return the error for subnets that have no free address, with the ports that hold them."""
    size = sum(map(pool_size, subnets))
    why = f"all {size} are taken" if size else "there is no allocation pool"
    where = " or ".join(map(describe, subnets))
    if any(subnet.get(ASSUMED) for subnet in subnets):  # The user cannot see its pools.
        where, why = describe(store.require("network", subnets[0]["network_id"])), "all are taken"
    return CloudError(
        f"no address is left in {where}: {why}",
        holders=[port for subnet in subnets for port in store.address_holders(subnet["id"])],
    )


def _check_self_assigned(
    store: ObjectStore, port: CloudObject, subnet: CloudObject, address: str
) -> None:
    """Refuse an address on a SLAAC subnet, unless it is the one that the port's MAC gives."""
    modes = {subnet.get("ipv6_address_mode"), subnet.get("ipv6_ra_mode")}
    if modes & {"slaac", "dhcpv6-stateless"} and not port["device_owner"].startswith("network:"):
        mac = re.sub("[^0-9a-f]", "", (port["mac_address"] or "").lower())
        interface = int(f"{mac[:6]}fffe{mac[6:]}", 16) ^ (1 << 57)
        if int(parse_address(address)) % (1 << 64) != interface:
            why = f"{describe(subnet)} derives addresses from MAC addresses"
            refuse_if_real(store, f"{address} cannot be asked for, since {why}")


def _allocate(
    store: ObjectStore, port: CloudObject, subnet: CloudObject, wanted: str | None
) -> str | None:
    """Give a port the wanted address, or else the first free one. Return None if none is left."""
    if wanted is None:
        if not store.may_allocate(subnet["id"], port, None):
            return None
        address = store.first_free_address(subnet["id"], subnet["allocation_pools"])
    else:
        address = str(parse_address(wanted))
        if not _may_have(subnet, address):
            raise CloudError(f"{address} is not an address of {describe(subnet)}")
        holder = store.address_holder(subnet["id"], address)
        if holder or not store.may_allocate(subnet["id"], port, address):
            raise CloudError(
                f"{address} is already allocated in {describe(subnet)}",
                holders=[holder] if holder else [],
            )
    if address:
        store.take_address(subnet["id"], address, port["id"])
    return address


def assign_addresses(
    store: ObjectStore,
    port: CloudObject,
    subnets: Sequence[CloudObject],
    requested: Sequence[Fields] | None,
) -> list[dict[str, str]]:
    """Give a port the requested addresses or, with no request, one of each IP version."""
    held = list(port.get("fixed_ips") or ())
    store.release_addresses(port["id"])
    requests: list[tuple[list[CloudObject], str | None]] = []
    if requested is None:
        owner = port.get("device_owner") or ""
        usable = [s for s in subnets if owner in (s.get("service_types") or [owner])] or subnets
        for version in sorted({subnet["ip_version"] for subnet in usable}):
            requests.append(([s for s in usable if s["ip_version"] == version], None))
        if store.copies_real_cloud:
            port[POSSIBLE_SUBNETS] = [s["id"] for s in usable if s["ip_version"] == 4]
    else:
        port.pop(POSSIBLE_SUBNETS, None)
    named = {request.get("ip_address") for request in requested or ()}
    for request in requested or ():
        subnet_id, address = request.get("subnet_id"), request.get("ip_address")
        candidates = _candidates(store, port, subnets, subnet_id, address)
        if address and all(h["ip_address"] != str(parse_address(address)) for h in held):
            _check_self_assigned(store, port, candidates[0], address)
        if subnet_id and not address:
            # As in Neutron, a port that stays on a subnet keeps its address there.
            kept = next(
                (h for h in held if h["subnet_id"] == subnet_id and h["ip_address"] not in named),
                None,
            )
            if kept:
                held.remove(kept)
                address = kept["ip_address"]
        requests.append((candidates, address))

    given: dict[int, dict[str, str]] = {}
    # Named addresses first, so that an automatic choice cannot take one of them.
    for index in sorted(range(len(requests)), key=lambda n: requests[n][1] is None):
        candidates, wanted = requests[index]
        for subnet in candidates:
            if address := _allocate(store, port, subnet, wanted):
                given[index] = {"subnet_id": subnet["id"], "ip_address": address}
                break
        else:
            raise _exhausted_error(store, candidates)
    return [given[index] for index in sorted(given)]


def _candidates(
    store: ObjectStore,
    port: CloudObject,
    subnets: Sequence[CloudObject],
    subnet_id: str | None,
    address: str | None,
) -> list[CloudObject]:
    """Return the subnets from which a request for this subnet or address can be met."""
    network = store.require("network", port["network_id"])
    if subnet_id:
        subnet = store.require("subnet", subnet_id)
        assumed = subnet.get(ASSUMED) or network.get(ASSUMED)
        if subnet["network_id"] != network["id"] and not assumed:
            raise CloudError(f"{describe(subnet)} is not on {describe(network)}")
        return [subnet]
    found = [each for each in subnets if not address or _may_have(each, address)]
    if address:  # An assumed subnet takes any address, but one of the same IP version comes first.
        found.sort(key=lambda each: each["ip_version"] != parse_address(address).version)
    if not found:
        names = " and ".join(map(describe, subnets)) or "no subnet"
        raise CloudError(
            f"{address or 'an address'} is not within {describe(network)}, which has {names}"
        )
    return found
