"""Foresees a server's address attributes when other steps change its ports or floating IPs."""

from collections.abc import Sequence

from ...model.values import Value, reveal
from ...resources.contract import Properties
from ...resources.interactions import AddressMoves

_LISTS = ("addresses", "networks")
ATTRIBUTES = (*_LISTS, "first_address")


def shows_floating_ips(name: str, path: Sequence[Value]) -> bool:
    """Say whether a part of an attribute may be a floating IP. A network's first address is not."""
    return name in _LISTS and not (len(path) > 1 and path[1] in (0, "0"))


def foresee(attributes: Properties, moves: AddressMoves, unknown: Value) -> dict[str, Value]:
    """Return the address attributes after these moves, with `unknown` for what is open."""
    ports = moves.ports
    if not all(isinstance(attributes.get(name), dict) for name in _LISTS):
        return dict.fromkeys(ATTRIBUTES if ports else _LISTS, unknown)
    entries = reveal(attributes["addresses"])
    # A port that had no address adds a network, which may become the first.
    if not {entry["port"] for listed in entries.values() for entry in listed}.issuperset(ports):
        return dict.fromkeys(ATTRIBUTES, unknown)
    found: dict[str, Value] = {name: {} for name in _LISTS}
    for position, (network, listed) in enumerate(entries.items()):
        is_moved = any(entry["port"] in ports for entry in listed)
        if is_moved and not position:
            found["first_address"] = unknown
        # A port's floating IPs follow its fixed addresses, and so shift those of the next port.
        first = listed[0]["port"]
        fixed = sum(e["port"] == first and e["OS-EXT-IPS:type"] == "fixed" for e in listed)
        for name in _LISTS:
            value = attributes[name].get(network)
            if is_moved or not isinstance(value, list) or len(value) != len(listed):
                value = unknown
            else:
                pairs = zip(value, listed, strict=True)
                value = [part for part, entry in pairs if entry["addr"] not in moves.unbound]
                if moves.bound or None in moves.unbound:
                    value = value[:fixed] + [unknown] * (len(value) - fixed + moves.bound)
            found[name][network] = value
    return found
