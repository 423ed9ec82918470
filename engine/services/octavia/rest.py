"""Octavia."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ...clouds.contract import CloudObject
from ...clouds.marks import InTags, Marking
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.driver import RestDriver
from ...clouds.openstack.errors import ApiError

if TYPE_CHECKING:
    from ...clouds.openstack.cloud import OpenStackCloud


class OctaviaDriver(RestDriver):
    service = "load-balancer"
    marking: Marking | None = InTags()

    def from_raw(self, raw: CloudObject) -> CloudObject:
        status = raw.get("provisioning_status")
        return super().from_raw(raw) | ({"status": status} if status else {})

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


class LoadBalancerDriver(OctaviaDriver):
    status_field = "provisioning_status"

    def do_delete_with_children(self, id: str) -> None:
        self.api.request_or_none("DELETE", self.url(id), cascade="true")


class ListenerDriver(OctaviaDriver):
    def check_unused(self, raw: CloudObject) -> None:
        self.refuse_if_used(raw["id"], "L7 policy", raw.get("l7policies") or [])


class PoolDriver(OctaviaDriver):
    def check_unused(self, raw: CloudObject) -> None:
        self.refuse_if_used(raw["id"], "member", raw.get("members") or [])
        if monitor := raw.get("healthmonitor_id"):
            self.refuse_if_used(raw["id"], "health monitor", [{"id": monitor}])

    def do_delete_with_children(self, id: str) -> None:
        self.api.request_or_none("DELETE", self.url(id))


class MemberDriver(OctaviaDriver):
    """Its address is below its pool's."""

    def __init__(self, cloud: "OpenStackCloud", noun: str, path: str) -> None:
        super().__init__(cloud, noun, path)
        self._pools: dict[str, str] = {}

    def _all_pools(self) -> list[CloudObject]:
        pools = [pool for pool in self.api.paginate(self.path, "pools") if pool.get("members")]
        self._pools |= {member["id"]: pool["id"] for pool in pools for member in pool["members"]}
        return pools

    def _below(self, pool_id: str) -> str:
        return f"{self.path}/{path_segment(pool_id)}/members"

    def url(self, id: str) -> str:
        return f"{self._below(self._pools[id])}/{path_segment(id)}"

    def get_raw(self, id: str) -> CloudObject | None:
        if id not in self._pools:
            self._all_pools()
        return super().get_raw(id) if id in self._pools else None

    def list_raw(self, **query: Any) -> Iterator[CloudObject]:
        only = query.pop("pool_id", None)
        for pool in [only] if only else [pool["id"] for pool in self._all_pools()]:
            try:
                for raw in self.api.paginate(self._below(pool), "members", **query):
                    self._pools[raw["id"]] = pool
                    yield raw
            except ApiError as error:
                if error.status != 404:  # The pool has gone since it was listed.
                    raise

    def from_raw(self, raw: CloudObject) -> CloudObject:
        return super().from_raw(raw) | {"pool_id": self._pools[raw["id"]]}

    def post(self, fields: dict[str, Any]) -> CloudObject:
        body = {name: value for name, value in fields.items() if name != "pool_id"}
        response = self.api.send("POST", self._below(fields["pool_id"]), {"member": body})
        raw: CloudObject = self.api.parse_body(response)["member"]
        self._pools[raw["id"]] = fields["pool_id"]
        return raw

    def with_current_mark(self, id: str, fields: Any) -> dict[str, Any]:
        self.require_raw(id)
        return super().with_current_mark(id, fields)


class OperatorObjectDriver(OctaviaDriver):
    """A flavor or an availability zone, which the cloud's operator defines."""

    marking = None

    def from_raw(self, raw: CloudObject) -> CloudObject:
        return super().from_raw({"id": raw["name"]} | raw)
