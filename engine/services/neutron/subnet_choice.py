"""Keeps ports, and new floating IPs and gateways, off the subnets that the same update deletes."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from ipaddress import ip_address
from itertools import product

from ...clouds import CloudObject
from ...model.errors import CloudError, OutcomeUnknown
from ...resources.step import Step

_Create = Callable[[CloudObject], Awaitable[CloudObject]]
# On these subnets every port has an address, which Neutron takes back by itself.
_SELF_ASSIGNED = ("slaac", "dhcpv6-stateless")


def _choices(step: Step, network_id: str, owner: str, versions: Sequence[int]) -> list[list[str]]:
    """List the sets of subnets that Neutron could choose, and that stay. It blocks.

    The list is empty if the choice can or must be left to Neutron.
    """
    usable = [
        subnet
        for subnet in step.cloud.search("subnet", network_id=network_id)
        if subnet["ip_version"] in versions and owner in (subnet.get("service_types") or [owner])
    ]
    outgoing = step.outgoing.intersection(subnet["id"] for subnet in usable)
    staying = [subnet for subnet in usable if subnet["id"] not in outgoing]
    if not (outgoing and staying):
        return []
    if len({subnet.get("segment_id") for subnet in usable}) > 1:
        # The segment follows from the host, which is not known until the port is bound.
        step.runtime.leave_to_cloud(step, outgoing)
        return []
    alternatives: dict[object, list[str]] = {}
    staying.sort(key=lambda subnet: subnet["cidr"])  # A dry run and its apply must choose alike.
    # Neutron tries a subnet that is meant for the port's owner before a general one.
    for subnet in sorted(staying, key=lambda s: (s["ip_version"], not s.get("service_types"))):
        always = subnet.get("ipv6_address_mode") in _SELF_ASSIGNED
        key = subnet["id"] if always else subnet["ip_version"]
        alternatives.setdefault(key, []).append(subnet["id"])
    return [list(choice) for choice in product(*alternatives.values())]


async def _first_accepted(create: _Create, attempts: Sequence[CloudObject]) -> CloudObject:
    """Create an object with each set of fields in turn, since a subnet may be full."""
    for fields in attempts[:-1]:
        try:
            return await create(fields)
        except CloudError as error:
            if isinstance(error, OutcomeUnknown):
                raise
    return await create(attempts[-1])


async def create_port(
    step: Step, fields: CloudObject, create: _Create, preferred: Sequence[CloudObject] = ()
) -> CloudObject:
    """Call `create` with a port's fields, and with subnets that stay if these name none.

    The `preferred` addresses are tried first.
    """
    attempts = []
    if step.outgoing and "fixed_ips" not in fields:
        network, owner = fields["network_id"], fields.get("device_owner") or ""
        choices = await step.call(_choices, step, network, owner, (4, 6))
        attempts = [fields | {"fixed_ips": [{"subnet_id": id} for id in ids]} for ids in choices]
    first = [fields | {"fixed_ips": preferred}] if preferred else []
    return await _first_accepted(create, first + (attempts or [fields]))


def outgoing_subnet(subnets: Iterable[CloudObject | None], outgoing: Collection[str]) -> str | None:
    """Return the id of one of a port's subnets that is to go, and that the port must leave."""
    blocked = (s["id"] for s in subnets if s and s.get("ipv6_address_mode") not in _SELF_ASSIGNED)
    return next((id for id in blocked if id in outgoing), None)


def is_on_outgoing(step: Step, port: CloudObject) -> bool:
    return any(entry["subnet_id"] in step.outgoing for entry in port["fixed_ips"])


async def move_port(step: Step, id: str) -> None:
    """Exchange any addresses that a port has on subnets that go for some on subnets that stay."""
    port = await step.call(step.cloud.read, "port", id) if step.outgoing else None
    if not (port and is_on_outgoing(step, port)):
        return
    kept = [entry for entry in port["fixed_ips"] if entry["subnet_id"] not in step.outgoing]
    lost = [ip_address(ip["ip_address"]).version for ip in port["fixed_ips"] if ip not in kept]
    choices = await step.call(_choices, step, port["network_id"], port["device_owner"], lost)
    held = {entry["subnet_id"] for entry in kept}
    added = ([{"subnet_id": new} for new in ids if new not in held] for ids in choices)
    if attempts := [{"fixed_ips": kept + entries} for entries in added]:
        await _first_accepted(lambda new: step.call(step.cloud.update, "port", id, new), attempts)


async def create_floating_ip(step: Step, fields: CloudObject, create: _Create) -> CloudObject:
    """Call `create` with a floating IP's fields, and a subnet that stays if they name none."""
    attempts = []
    if step.outgoing and not (fields.get("subnet_id") or fields.get("floating_ip_address")):
        network = fields["floating_network_id"]
        choices = await step.call(_choices, step, network, "network:floatingip", (4,))
        attempts = [fields | {"subnet_id": ids[0]} for ids in choices]
    return await _first_accepted(create, attempts or [fields])


async def create_router(step: Step, fields: CloudObject, create: _Create) -> CloudObject:
    """Call `create` with a router's fields, and subnets that stay if its gateway names none."""
    attempts, gateway = [], fields.get("external_gateway_info")
    if step.outgoing and gateway and "external_fixed_ips" not in gateway:
        network = gateway["network_id"]
        for ids in await step.call(_choices, step, network, "network:router_gateway", (4, 6)):
            placed = gateway | {"external_fixed_ips": [{"subnet_id": id} for id in ids]}
            attempts.append(fields | {"external_gateway_info": placed})
    # The last attempt names no subnet, since Neutron's default policy lets only an admin do that.
    return await _first_accepted(create, [*attempts, fields])
