"""Octavia."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...clouds import CloudObject, Quota
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.driver import RestDriver

if TYPE_CHECKING:
    from ...clouds.openstack.cloud import OpenStackCloud


class OctaviaDriver(RestDriver, service="octavia"):
    def from_raw(self, raw: CloudObject) -> CloudObject:
        status = raw.get("provisioning_status")
        # An availability zone has only a name.
        return super().from_raw({"id": raw.get("name")} | raw) | (
            {"status": status} if status else {}
        )

    def get_raw(self, id: str) -> CloudObject | None:
        raw = super().get_raw(id)
        return None if raw and raw.get("provisioning_status") == "DELETED" else raw

    def mark_candidates(self, mark: str) -> Iterable[CloudObject]:
        return self.list_raw(tags=mark)

    def delete(self, id: str) -> None:
        raw = self.get_raw(id)
        if raw and raw["provisioning_status"] != "PENDING_DELETE":
            self.check_unused(raw)
            super().delete(id)

    def check_unused(self, raw: CloudObject) -> None:
        """Octavia itself refuses to delete a load balancer that has listeners or pools."""


class LoadBalancerDriver(OctaviaDriver, kind="octavia.loadbalancer"):
    def do_delete_with_children(self, id: str) -> None:
        self.api.request_or_none("DELETE", self.url(id), cascade="true")


class ListenerDriver(OctaviaDriver, kind="octavia.listener"):
    def check_unused(self, raw: CloudObject) -> None:
        self.refuse_if_used(raw["id"], "L7 policy", raw.get("l7policies") or [])


class PoolDriver(OctaviaDriver, kind="octavia.pool"):
    def check_unused(self, raw: CloudObject) -> None:
        self.refuse_if_used(raw["id"], "member", raw.get("members") or [])
        if monitor := raw.get("healthmonitor_id"):
            self.refuse_if_used(raw["id"], "health monitor", [{"id": monitor}])

    def do_delete_with_children(self, id: str) -> None:
        self.api.request_or_none("DELETE", self.url(id))


def _read_quota(cloud: "OpenStackCloud") -> dict[str, Quota]:
    api, project = cloud.connection.api("load-balancer"), cloud.connection.binding.project_id
    for whose in (path_segment(project), "defaults"):
        # Null stands for the default.
        limit = api.get(f"/lbaas/quotas/{whose}")["quota"].get("load_balancer")
        if limit is not None:
            used = len(cloud.search("loadbalancer", project_id=project))
            return {"load_balancers": Quota(limit, used)}
    return {}


QUOTA_READERS = [(["load_balancers"], _read_quota)]
