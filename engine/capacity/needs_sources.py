"""The calls that find out what servers need of a host beside their flavors: images and ports."""

from collections import defaultdict
from typing import Any

from ..clouds.openstack.api import path_segment
from ..clouds.openstack.connection import CloudConnection
from ..clouds.openstack.errors import suppress_status
from ..model.errors import CloudError
from ..placement import scheduling_properties

# From this version on, Nova tells what properties a server's image had when it was built.
_SHOWS_IMAGE_PROPERTIES = (2, 98)
_NETWORK_FIELDS = "id name segments provider:physical_network provider:network_type qos_policy_id"
_PORT_FIELDS = (
    "id device_id network_id binding:vnic_type binding:profile numa_affinity_policy "
    "device_profile qos_policy_id resource_request"
)


class NeedsSources:
    """Reads from Glance, Neutron, Cinder and Nova. Every call blocks."""

    def __init__(self, connection: CloudConnection, *, patient: bool) -> None:
        self._nova, self._glance, self._neutron, self._cinder = (
            connection.api(service, patient=patient)
            for service in ("compute", "image", "network", "block-storage")
        )

    def images(self) -> dict[str, tuple[str, dict[str, str]]]:
        """Return each listed image's name and the properties that decide a fit, by its id."""
        return {
            raw["id"]: (raw.get("name") or raw["id"], scheduling_properties(raw))
            for raw in self._glance.paginate("/images", "images", limit=1000)
        }

    def unlisted_image(self, id: str, server: str) -> dict[str, str] | bool:
        """Return the properties of a server's image that Glance did not list, or else False.

        The image may be hidden, or may have been deleted since.
        """
        try:
            self._nova.require(_SHOWS_IMAGE_PROPERTIES)
        except CloudError:
            image = self._glance.request_or_none("GET", f"/images/{path_segment(id)}")
            return scheduling_properties(image) if image else False
        with suppress_status(404):
            path = f"/servers/{path_segment(server)}"
            found = self._nova.call("GET", path, exactly=_SHOWS_IMAGE_PROPERTIES)
            return scheduling_properties(found["server"]["image"])
        return False

    def boot_volumes(self) -> dict[str, dict[str, str]]:
        """Return the image properties of each server's boot volume, by the server's id.

        A server is left out if it has several bootable volumes whose properties differ.
        """
        found: dict[str, list[dict[str, str]]] = defaultdict(list)
        for raw in self._cinder.paginate("/volumes/detail", "volumes", all_tenants="1"):
            for attachment in raw["attachments"] if raw.get("bootable") == "true" else ():
                properties = scheduling_properties(raw.get("volume_image_metadata") or {})
                found[attachment["server_id"]].append(properties)
        return {id: first for id, (first, *rest) in found.items() if all(r == first for r in rest)}

    def networks(self) -> dict[str, dict[str, Any]]:
        """Return every network's name and segments, by its id."""
        listed = self._neutron.paginate("/networks", "networks", fields=_NETWORK_FIELDS.split())
        return {raw["id"]: raw for raw in listed}

    def ports(self) -> dict[str, list[dict[str, Any]]]:
        """Return the ports of each server, or other device, by its id."""
        found: dict[str, list[dict[str, Any]]] = {}
        for raw in self._neutron.paginate("/ports", "ports", fields=_PORT_FIELDS.split()):
            found.setdefault(raw.get("device_id") or "", []).append(raw)
        return found
