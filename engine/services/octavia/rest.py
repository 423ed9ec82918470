"""The quirks of Octavia's API, and its quota."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...clouds import CloudObject, InTags, Quota
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.driver import RestDriver
from .life_cycle import BALANCER, L7_POLICY, L7_RULE, STATUS, children_of

if TYPE_CHECKING:
    from ...clouds.openstack.cloud import OpenStackCloud

_CHILD_NOUNS = {
    L7_POLICY: "L7 policy",
    L7_RULE: "L7 rule",
    "member": "member",
    "healthmonitor": "health monitor",
}


class OctaviaDriver(RestDriver, service="octavia"):
    """The REST driver for all of Octavia's kinds.

    `delete` refuses an object that has children. Only `delete_with_children` deletes them too.
    """

    def get_raw(self, id: str) -> CloudObject | None:
        raw = super().get_raw(id)
        return None if raw and raw.get(STATUS.field) == "DELETED" else raw

    def mark_candidates(self, mark: str) -> Iterable[CloudObject]:
        by_tag = isinstance(self.marking, InTags)
        return self.list_raw(tags=mark) if by_tag else super().mark_candidates(mark)

    def delete(self, id: str) -> None:
        raw = self.get_raw(id)
        if raw and raw.get(STATUS.field) not in STATUS.deleting:
            # Octavia refuses to delete a load balancer that has children. For any other kind it
            # would delete the children too, so refuse here.
            if self.kind.key != BALANCER:
                for kind, children in children_of(self.kind.key, raw).items():
                    self.refuse_if_used(id, _CHILD_NOUNS[kind], children)
            super().delete(id)

    def do_delete_with_children(self, id: str) -> None:
        query = {"cascade": "true"} if self.kind.key == BALANCER else {}
        self.api.request_or_none("DELETE", self.url(id), **query)


def _read_quota(cloud: "OpenStackCloud") -> dict[str, Quota]:
    """Read the project's limit on load balancers, and count those that it has."""
    api, project = cloud.connection.api("load-balancer"), cloud.connection.binding.project_id
    for owner in (path_segment(project), "defaults"):
        # A null limit means that the default applies.
        limit = api.get(f"/lbaas/quotas/{owner}")["quota"].get("load_balancer")
        if limit is not None:
            used = len(cloud.search("loadbalancer", project_id=project))
            return {"load_balancers": Quota(limit, used)}
    return {}


QUOTA_READERS = [(["load_balancers"], _read_quota)]
