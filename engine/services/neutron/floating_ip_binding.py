"""Binds floating IPs to ports, for all the types that do so."""

from collections.abc import Iterable
from functools import partial
from ipaddress import ip_address

from ...clouds import ASSUMED, Cloud, CloudObject
from ...model.errors import CloudError, NotYetPossible
from ...resources.association_type import is_claimed, retry_on_conflict
from ...resources.step import Existing, Step

KIND = "floatingip"


def is_bound(cloud: Cloud, floating: str, port: str) -> bool | None:
    """Say whether a floating IP is bound to a port.

    Return None if a rehearsal only assumes that the floating IP exists.
    """
    item = cloud.read(KIND, floating) or {}
    return None if item.get(ASSUMED) else item.get("port_id") == port


def first_port(existing: Existing, server: str) -> str:
    """Return the id of a server's first port that has an IPv4 address. Raise if there is none."""
    id = existing.id_of("server", server)
    for port in existing.cloud.search("port", device_id=id):
        if any(ip_address(entry["ip_address"]).version == 4 for entry in port["fixed_ips"]):
            return str(port["id"])
    if (existing.cloud.read("server", id) or {}).get(ASSUMED):
        return existing.id_of("port", server)
    raise CloudError(f"server {id} has no IPv4 address for a floating IP to lead to")


def target_fields(port: str | None, address: str | None) -> CloudObject:
    """Return the fields that bind a floating IP to a port, or to none."""
    return {"port_id": port} | ({"fixed_ip_address": address} if port and address else {})


async def set_target(
    step: Step, floating: str, port: str | None, address: str | None = None
) -> None:
    """Bind a floating IP to a port, or to none, wherever it was bound before."""
    await step.call(step.cloud.update, KIND, floating, target_fields(port, address))


async def bind(step: Step, floating: str, port: str, address: str | None = None) -> None:
    """Bind a floating IP to a port. Unlike Neutron, refuse to take it from another port."""
    holder = (await step.call(step.cloud.read, KIND, floating) or {}).get("port_id")
    if holder not in (None, port):
        raise NotYetPossible(f"floating IP {floating} is bound to another port, {holder}")
    await set_target(step, floating, port, address)


async def unbind(step: Step, floating: str, port: str) -> None:
    """Unbind a floating IP, but only if it is bound to this port."""
    if await step.call(is_bound, step.cloud, floating, port):
        await set_target(step, floating, None)


def _is_wanted_bound(step: Step, floating: str) -> bool:
    """Say whether a resource that stays in the stack asks for this floating IP to be bound."""
    own = step.runtime.peer(floating)
    if own and (own.properties.get("port_id") or own.properties.get("InstanceId")):
        return True
    by_server = any(
        floating in peer.data.get("floating", ()) for peer in step.runtime.remaining_peers()
    )
    return by_server or is_claimed(step, floating=floating)


async def unbind_temporarily(step: Step, ports: Iterable[str]) -> None:
    """Unbind the stack's floating IPs from these ports, and record them for `rebind`."""
    for port in ports:
        for item in await step.call(step.cloud.search, KIND, port_id=port):
            if any(map(step.runtime.peer, (item["id"], item["floating_ip_address"]))):
                step.data.setdefault("lifted", {})[item["id"]] = [port, item["fixed_ip_address"]]
                if _is_wanted_bound(step, item["id"]):
                    step.data.setdefault("claimed", []).append(item["id"])
                await step.save()
                await set_target(step, item["id"], None)


async def rebind(step: Step) -> None:
    """Bind the floating IPs that `unbind_temporarily` recorded again.

    Those that have since been bound elsewhere, or that the stack no longer wants bound, are
    skipped.
    """
    for floating, (port, address) in step.data.get("lifted", {}).items():
        if floating in step.data.get("claimed", ()) and not _is_wanted_bound(step, floating):
            continue
        item = await step.call(step.cloud.read, KIND, floating)
        target = await step.call(step.cloud.read, "port", port) or {"fixed_ips": ()}
        held = [entry["ip_address"] for entry in target["fixed_ips"]]
        if item and not item["port_id"] and held:
            wanted = address if address in held else None
            await retry_on_conflict(step, partial(set_target, step, floating, port, wanted))
    step.data.pop("lifted", None)
