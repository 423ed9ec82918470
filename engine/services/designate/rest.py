"""The quirks of Designate's API, and its quota."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ...clouds import CloudObject, Quota
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.api_settings import ApiSettings
from ...clouds.openstack.driver_shapes import ChildDriver
from .zones import RECORD_SET, ZONE

if TYPE_CHECKING:
    from ...clouds.openstack.cloud import OpenStackCloud

ApiSettings("Designate", "dns", "v2")


class RecordSetDriver(ChildDriver, kind=RECORD_SET):
    """The REST driver for record sets. Those of all zones take one listing."""

    def list_raw(self, **query: Any) -> Iterator[CloudObject]:
        query.setdefault("limit", "max")  # A page has 20 otherwise.
        if "zone_id" in query:
            yield from super().list_raw(**query)
            return
        for raw in self.list_at("/recordsets", **query):
            self._parent_ids[raw["id"]] = raw["zone_id"]
            yield raw


def _read_quota(cloud: "OpenStackCloud") -> dict[str, Quota]:
    api = cloud.connection.api("dns")
    limit = api.get(f"/quotas/{path_segment(cloud.project_id)}")["zones"]
    own = [zone for zone in cloud.search(ZONE) if zone["project_id"] == cloud.project_id]
    return {"dns_zones": Quota(limit, len(own))}


QUOTA_READERS = [(["dns_zones"], _read_quota)]
