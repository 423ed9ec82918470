"""Foresees a server's address attributes when other steps change its ports or floating IPs."""

from collections.abc import Collection, Sequence

from ...model.values import Value, reveal
from ...resources.contract import Properties

_LISTS = ("addresses", "networks")
ATTRIBUTES = (*_LISTS, "first_address")


def shows_floating_ips(name: str, path: Sequence[Value]) -> bool:
    """Say whether a part of an attribute may be a floating IP. A network's first address is not."""
    return name in _LISTS and not (len(path) > 1 and path[1] in (0, "0"))


def foresee(
    attributes: Properties, ports: Collection[str], floating: int, unknown: Value
) -> dict[str, Value]:
    """Return the address attributes, with `unknown` for each part that may change.

    The fixed addresses of `ports` change, and `floating` steps bind or unbind floating IPs.
    """
    if not all(isinstance(attributes.get(name), dict) for name in _LISTS):
        return dict.fromkeys(ATTRIBUTES if ports else _LISTS, unknown)
    entries = reveal(attributes["addresses"])
    # A port that had no address adds a network, which may become the first.
    if not {entry["port"] for listed in entries.values() for entry in listed}.issuperset(ports):
        return dict.fromkeys(ATTRIBUTES, unknown)
    found: dict[str, Value] = {name: {} for name in _LISTS}
    for position, (network, listed) in enumerate(entries.items()):
        moves = any(entry["port"] in ports for entry in listed)
        if moves and not position:
            found["first_address"] = unknown
        # A port's floating IPs follow its fixed addresses, and so shift those of the next port.
        first = listed[0]["port"]
        fixed = sum(e["port"] == first and e["OS-EXT-IPS:type"] == "fixed" for e in listed)
        for name in _LISTS:
            value = attributes[name].get(network)
            if moves or not isinstance(value, list):
                value = unknown
            elif floating:
                value = value[:fixed] + [unknown] * (len(value) - fixed + floating)
            found[name][network] = value
    return found
