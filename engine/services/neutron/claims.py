"""Describes ports, addresses and floating IPs in the same words for all types that use them."""

from collections.abc import Hashable, Iterator, Mapping

from ...clouds import CloudObject
from ...model.errors import CloudError
from ...model.values import Value, reveal
from ...resources.contract import PlanContext
from ...resources.interactions import Claim, IdOf, Rank, Turn, as_given
from ...resources.normalising import canonical_address
from ...resources.property_values import is_new_id, is_text
from ...resources.step import Step

# The key, in a resource's data, of the addresses that it had before the latest operation.
_FORMER = "former_addresses"


def on_port(id: str) -> Claim:
    return Claim(f"port {id}")


def on_floating_ip(id: str) -> Claim:
    return Claim(f"floating IP {id}")


def on_binding(kind: str, id: str) -> Claim:
    """Return the claim to bind a floating IP to a port or a server, which seldom takes two."""
    return Claim(f"the floating IP of {kind} {id}")


def on_address(network: Value, subnet: Value, address: Value, id_of: IdOf) -> Iterator[Claim]:
    """Yield the claims on a fixed address, by its network and by its subnet, as far as known."""
    if is_text(address) and is_text(subnet) and not network:
        network = id_of("subnet", subnet, "network_id")
    for kind, given in (("network", network), ("subnet", subnet)):
        if is_text(address) and is_text(given):
            yield Claim(f"the address {canonical_address(address)} on {kind} {id_of(kind, given)}")


def on_address_for_life(
    network: Value, subnet: Value, address: Value, id_of: IdOf
) -> Iterator[Claim]:
    """Yield the claims on an address that an object keeps as long as it exists."""
    for claim in on_address(network, subnet, address, id_of):
        yield Claim(claim.what, for_life=True, rollback_only=True)


def on_former_addresses(data: Mapping[str, Value], operation: int, id_of: IdOf) -> Iterator[Claim]:
    """Yield the claims on the addresses that `remember_addresses` noted during an operation."""
    former = reveal(data.get(_FORMER, {}))
    for held in former["ports"].values() if former.get("operation") == operation else ():
        for entry in held:
            yield from on_address(None, entry["subnet_id"], entry["ip_address"], id_of)


def is_wanted(port: CloudObject, entry: CloudObject, wanted: set[str]) -> bool:
    """Say whether one of the `fixed_ips` of the cloud's `port` is among the `wanted` claims."""
    named = port["network_id"], entry["subnet_id"], entry["ip_address"]
    return any(claim.what in wanted for claim in on_address(*named, as_given))


def network_queue(network: Value, subnet: Value, context: PlanContext) -> Hashable:
    """Return what identifies a network, given it or one of its subnets, or None if not known."""
    if not network and subnet:
        planned = context.planned_by_id(subnet) or context.planned_by_name("subnet", subnet) or {}
        network = planned.get("network") or (context.find("subnet", subnet) or {}).get("network_id")
    if is_new_id(network):
        # Others may name a new network, where this one refers to it.
        name = (context.planned_by_id(network) or {}).get("name")
        return str(name) if is_text(name) and not context.find("network", name) else network
    if is_text(network):
        return str((context.find("network", network) or {"id": network})["id"])
    return None


def address_turn(network: Value, subnet: Value, address: Value, context: PlanContext) -> Turn:
    """Return the turn of a step that takes an address. The more it names, the earlier it goes."""
    rank = Rank.NAMES if address else Rank.TAKES_ANY
    queue = network_queue(network, subnet, context)
    if not subnet or address:
        return Turn(queue, rank, repr((subnet, address)))
    existing = (context.find("network", queue) or {}).get("subnets", ())
    return Turn(queue, Rank.NAMES_SUPPLY, repr((subnet, address)), supplies=frozenset(existing))


def has_former(step: Step) -> bool:
    """Say whether this operation has changed, or begun to change, the resource's addresses."""
    return bool(step.data.get(_FORMER, {}).get("operation") == step.runtime.number)


def remember_addresses(step: Step, part: str, port: CloudObject) -> None:
    """Note a port's addresses before the operation first changes them, for its rollback.

    `part` tells the resource's ports apart.
    """
    if step.undoing:
        return
    if not has_former(step):
        step.data[_FORMER] = {"operation": step.runtime.number, "ports": {}}
    held = [{key: ip[key] for key in ("subnet_id", "ip_address")} for ip in port["fixed_ips"]]
    step.data[_FORMER]["ports"].setdefault(part, held)


def former_addresses(step: Step, part: str) -> list[CloudObject]:
    """In a rollback, return the addresses that `remember_addresses` noted for a port, if any."""
    if not step.undoing:
        return []
    # A server that is made again finds the note in its predecessor's data.
    peers = () if has_former(step) else step.runtime.remaining_peers()
    for data in (step.data, *(peer.data for peer in peers if peer.path == step.path)):
        former = data.get(_FORMER, {})
        if former.get("operation") == step.runtime.number and former["ports"].get(part):
            return list(former["ports"][part])
    return []


async def restore_addresses(step: Step, part: str, port_id: str) -> bool:
    """In a rollback, give a port its former addresses if they are free. Return whether it did.

    Call it before asking for any other address, since that may be another port's former one.
    """
    if former := former_addresses(step, part):
        try:
            await step.call(step.cloud.update, "port", port_id, {"fixed_ips": former})
        except CloudError as error:
            step.report(f"it cannot have its former address back: {error}")
            return False
    return bool(former)
