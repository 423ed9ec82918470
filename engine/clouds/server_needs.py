"""Reads what Nova's scheduler sees of a server beside its flavor: its image and its ports."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from ..model.values import Value, has_unknown
from ..placement import Guest, GuestPort, scheduling_properties
from .contract import ASSUMED, CloudObject, Fields

# A volume that is only planned has, in this field, the kind and the id of what it will copy.
PLANNED_SOURCE = "planned_source"
IMAGE_UNKNOWN = "the properties of its image are not known"
_TUNNELS = ("vxlan", "gre", "geneve")
_TRUE = ("1", "t", "true", "on", "y", "yes")


@dataclass(frozen=True, slots=True)
class NeedsReader:
    """Reads images, volumes, ports and networks through `find`, which takes a kind and an id.

    `find` returns None for an object that is not known.
    """

    find: Callable[[str, Value], CloudObject | None]
    simulated: bool

    def boot_image(self, image: Value, mappings: Iterable[Fields]) -> Mapping[str, str] | None:
        """Return the properties of the image that a server boots, or None if they are not known.

        Without an `image`, they are those of the image behind its boot volume.
        """
        if image:
            return self.image_of("image", image)
        boot = next((mapping for mapping in mappings if mapping.get("boot_index") == 0), {})
        return self.image_of(boot["source_type"], boot["uuid"]) if boot.get("uuid") else None

    def image_of(self, kind: str, id: Value) -> Mapping[str, str] | None:
        """Return the image properties that an image, a volume or a snapshot gives a server."""
        item = self.find(kind, id)
        if item is None or item.get(ASSUMED):
            return {} if item and self.simulated else None
        if kind == "image":
            return scheduling_properties(item)
        if kind == "snapshot":
            return self.image_of("volume", item.get("volume_id"))
        if kind == "backup":  # Cinder restores the properties, but does not show them.
            return {} if self.simulated else None
        if source := item.get(PLANNED_SOURCE):
            return self.image_of(*source)
        copied = item.get("volume_image_metadata") or {}
        if self.simulated and copied:  # A simulated volume has only its image's id.
            return self.image_of("image", copied["image_id"]) or {}
        return scheduling_properties(copied)

    def port(self, port: Fields | None) -> tuple[GuestPort | None, str | None]:
        """Return what a port asks of a host, and the reason if that is not fully known."""
        if port and port.get(ASSUMED) and self.simulated:
            return None, None
        if port is None or port.get(ASSUMED):
            return None, "one of its ports is not known yet"
        profile = port.get("binding:profile") or {}
        vnic_type, policy = port.get("binding:vnic_type"), port.get("numa_affinity_policy")
        if has_unknown([vnic_type, policy, profile]) or not isinstance(profile, dict):
            return None, "the type of one of its ports is not known yet"
        network = self.find("network", port.get("network_id"))
        needs = replace(
            self.on_network(network),
            vnic_type=str(vnic_type or "normal"),
            numa_policy=str(policy) if policy else None,
            trusted=str(profile.get("trusted")).lower() in _TRUE,
        )
        if port.get("device_profile"):
            return needs, "a port's device profile is not modelled"
        # Neutron tells an admin what an existing port reserves. A new one has only its policy.
        policies = (port.get("qos_policy_id"), (network or {}).get("qos_policy_id"))
        if not self.simulated and port.get("resource_request", any(policies)):
            return needs, "the bandwidth that a port's QoS policy may reserve is not modelled"
        return needs, None

    def on_network(self, network: CloudObject | None) -> GuestPort:
        """Return an ordinary port on a network. Only admins are told a real network's segments."""
        segments = network and (network.get("segments") or [network])
        if not isinstance(segments, list) or not all(isinstance(s, dict) for s in segments):
            return GuestPort(physnet_known=False)
        names = [segment.get("provider:physical_network") for segment in segments]
        network_type = segments[0].get("provider:network_type")
        if has_unknown([names, network_type]):
            return GuestPort(physnet_known=False)
        if name := next(filter(None, names), None):
            return GuestPort(str(name))
        if network_type:
            return GuestPort(tunneled=network_type in _TUNNELS)
        return GuestPort(tunneled=self.simulated, physnet_known=self.simulated)

    def complete(
        self, guest: Guest, image: Mapping[str, str] | None, ports: Iterable[Fields | None]
    ) -> Guest:
        """Return a guest with this image's properties and these ports. None is one not known."""
        found = [self.port(port) for port in ports]
        unknown = [IMAGE_UNKNOWN if image is None else None, *(why for _, why in found)]
        return replace(
            guest,
            image=image or {},
            ports=tuple(needs for needs, _ in found if needs),
            unknown=tuple(dict.fromkeys(filter(None, unknown))),
        )
