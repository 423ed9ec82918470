"""The images, networks and ports in a snapshot, as the scheduler needs them."""

from collections.abc import Mapping
from dataclasses import replace

from ..clouds.server_needs import NeedsReader
from ..placement import Guest, GuestPort
from .snapshot import Snapshot
from .sources import NovaConsumer


class GuestNeeds:
    """Describes a snapshot's images and networks, and adds them to its servers' guests."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._value = snapshot.value
        self._images = snapshot.value("images") or {}
        self._networks = snapshot.value("networks") or {}
        self._listed = set(snapshot.value("servers") or ())
        self._reader = NeedsReader(lambda _, id: self._networks.get(id), simulated=False)

    def images(self) -> dict[str, Mapping[str, str]]:
        """Return each image's properties, by its name. One whose name is taken goes by its id."""
        found: dict[str, Mapping[str, str]] = {}
        for id, (name, properties) in self._images.items():
            found[id if name in found else name] = properties
        return found

    def networks(self) -> dict[str, GuestPort]:
        """Return an ordinary port on each network, by the network's name, or else its id."""
        found: dict[str, GuestPort] = {}
        for id, network in self._networks.items():
            name = network.get("name") or id
            found[id if name in found else name] = self._reader.on_network(network)
        return found

    def guest(self, id: str, server: NovaConsumer) -> Guest | None:
        """Return a server's guest with its image and ports, or with why those are not known."""
        if server.guest is None:
            return None
        # The ports were listed after the servers, so a newer server's may be missing.
        ports = self._value("ports") if id in self._listed else None
        guest = self._reader.complete(
            server.guest, self._image(id, server), (ports or {}).get(id, ())
        )
        if ports is None:
            return replace(guest, unknown=(*guest.unknown, "its ports are not known"))
        return guest

    def _image(self, id: str, server: NovaConsumer) -> Mapping[str, str] | None:
        if not server.image:
            found = (self._value("boot volumes") or {}).get(id)
        elif server.image in self._images:
            found = self._images[server.image][1]
        else:
            found = self._value("image", server.image)
        return found if isinstance(found, dict) else None
