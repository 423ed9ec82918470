"""The image properties and ports that a simulated server keeps for the scheduler."""

from collections.abc import Mapping
from dataclasses import asdict, replace

from ...clouds import CloudObject
from ...placement import Guest, GuestPort
from ...placement.server_requests import build_guest, parse_flavor

# The properties that its image had when its disk was written, and by id what each port asks for.
IMAGE, PORTS = "image_properties", "port_needs"


def stored_ports(server: CloudObject) -> dict[str, GuestPort]:
    """Return, by port id, what a simulated server's ports ask of its host."""
    return {id: GuestPort(**port) for id, port in server.get(PORTS, {}).items()}


def store_ports(server: CloudObject, ports: Mapping[str, GuestPort]) -> None:
    server[PORTS] = {id: asdict(port) for id, port in ports.items()}


def with_stored_needs(guest: Guest, server: CloudObject) -> Guest:
    """Return a guest with the image and the ports of a simulated server."""
    hidden = server.get("has_hidden_needs")
    return replace(
        guest,
        image=server.get(IMAGE, {}),
        ports=tuple(stored_ports(server).values()),
        unknown=("its needs cannot be read without the state's key",) if hidden else (),
    )


def simulated_guest(server: CloudObject) -> Guest:
    """Return what a simulated server needs of a host, without regard to where others are."""
    zone = None if server.get("zone_assumed") else server["requested_zone"]
    guest = build_guest(parse_flavor(server["flavor"]), zone, server["block_device_mapping_v2"])
    return with_stored_needs(guest, server)
