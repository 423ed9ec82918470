"""Tells, from an object as it was and as it is, what a change has taken from whom."""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from ...model.changes import Effect
from ..contract import CloudObject
from ..kinds import describe
from .memory_objects import MemoryObjectStore

# These kinds mostly come and go as parts of a server, a router, a group or a network.
_PARTS = ("port", "security_group_rule", "segment", "neutron.rbac_policy")


@dataclass(frozen=True, slots=True)
class Harm:
    """Something that the object with the id `victim` has lost, in words that say what would be."""

    victim: str
    text: str
    effect: Effect | None = None
    # The victim itself no longer exists.
    vanished: bool = False
    # It is normal for an object of this kind to go with what it belongs to.
    is_part: bool = False
    # The victim could use what it has lost, but nothing shows whether it did.
    maybe_unused: bool = False
    # The victim is a rule of a security group, which holds no data and is easily made again.
    is_rule: bool = False


def harms_between(
    store: MemoryObjectStore, before: CloudObject, after: CloudObject | None
) -> Iterator[Harm]:
    """Yield the harm done by one object's change. `store` holds the state after all changes."""
    kind = before["kind"]
    if after is None:
        effect: Effect | None = "data-loss" if kind == "volume" else None
        text = f"{describe(before)} would be deleted"
        is_part, is_rule = kind in _PARTS, kind == "security_group_rule"
        yield Harm(before["id"], text, effect, vanished=True, is_part=is_part, is_rule=is_rule)
    if kind == "volume":
        kept = {entry["server_id"] for entry in (after or {}).get("attachments", ())}
        for entry in before.get("attachments", ()):
            if entry["server_id"] not in kept and (
                server := store.get("server", entry["server_id"])
            ):
                text = f"{describe(server)} would lose {describe(before)}"
                yield Harm(server["id"], text, "downtime")
    elif kind == "floatingip" and after and before.get("port_id") not in (None, after["port_id"]):
        yield Harm(before["id"], f"{describe(before)} would lose its port", "downtime")
    elif kind == "port":
        yield from _harms_of_port(store, before, after or {})


def _addresses(port: CloudObject, but: Container[tuple[str, str]] = ()) -> set[str]:
    entries = port.get("fixed_ips") or ()
    return {e["ip_address"] for e in entries if (e["subnet_id"], e["ip_address"]) not in but}


def _harms_of_port(
    store: MemoryObjectStore, before: CloudObject, after: CloudObject
) -> Iterator[Harm]:
    server = store.get("server", before["device_id"]) if before.get("device_id") else None
    user, lost = server or after, _addresses(before)
    if user:
        others = store.users_of("port", server["id"]) if server else []
        kept = _addresses(after) if not server or after.get("device_id") == server["id"] else set()
        # Another port of the server counts only if it asked for the address.
        lost -= kept.union(*(_addresses(port, but=store.chosen) for port in others))
    if user and lost:
        text = f"{describe(user)} would lose the address {min(lost)}"
        yield Harm(user["id"], text, "address-change")
    elif server and after.get("device_id") != server["id"]:
        yield Harm(server["id"], f"{describe(server)} would lose {describe(before)}", "downtime")
    if _is_router_port(before) and not _is_router_port(after):
        for entry in before["fixed_ips"]:
            ports = store.users_of("port", entry["subnet_id"])
            for port in () if any(map(_is_router_port, ports)) else ports:
                if cut_off := port["device_id"] and store.get("server", port["device_id"]):
                    text = f"{describe(cut_off)} would lose its router"
                    yield Harm(cut_off["id"], text, "downtime", maybe_unused=True)


def _is_router_port(port: CloudObject) -> bool:
    owner = port.get("device_owner") or ""
    return owner.startswith(("network:router_interface", "network:ha_router_replicated_interface"))
