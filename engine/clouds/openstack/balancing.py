"""Octavia."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ..contract import CloudObject
from .api import segment
from .failures import ApiError
from .kind import Kind
from .marks import InTags, Marking

if TYPE_CHECKING:
    from .cloud import OpenStackCloud


class Octavia(Kind):
    service = "load-balancer"
    marking: Marking | None = InTags()

    def view(self, raw: CloudObject) -> CloudObject:
        status = raw.get("provisioning_status")
        return super().view(raw) | ({"status": status} if status else {})

    def raw(self, id: str) -> CloudObject | None:
        raw = super().raw(id)
        return None if raw and raw.get("provisioning_status") == "DELETED" else raw

    def candidates(self, mark: str) -> Iterable[CloudObject]:
        return self.raws(tags=mark)

    def delete(self, id: str) -> None:
        raw = self.raw(id)
        if raw and raw["provisioning_status"] != "PENDING_DELETE":
            self.check_unused(raw)
            super().delete(id)

    def check_unused(self, raw: CloudObject) -> None:
        """Octavia itself refuses to delete a load balancer that has listeners or pools."""


class LoadBalancer(Octavia):
    status_field = "provisioning_status"

    def do_delete_with_children(self, id: str) -> None:
        self.api.perhaps("DELETE", self.url(id), cascade="true")


class Listener(Octavia):
    def check_unused(self, raw: CloudObject) -> None:
        self.refuse_if_used(raw["id"], "L7 policy", raw.get("l7policies") or [])


class Pool(Octavia):
    def check_unused(self, raw: CloudObject) -> None:
        self.refuse_if_used(raw["id"], "member", raw.get("members") or [])
        if monitor := raw.get("healthmonitor_id"):
            self.refuse_if_used(raw["id"], "health monitor", [{"id": monitor}])

    def do_delete_with_children(self, id: str) -> None:
        self.api.perhaps("DELETE", self.url(id))


class Member(Octavia):
    """Its address is below its pool's."""

    def __init__(self, cloud: "OpenStackCloud", noun: str, path: str) -> None:
        super().__init__(cloud, noun, path)
        self._pools: dict[str, str] = {}

    def _all_pools(self) -> list[CloudObject]:
        pools = [pool for pool in self.api.pages(self.path, "pools") if pool.get("members")]
        self._pools |= {member["id"]: pool["id"] for pool in pools for member in pool["members"]}
        return pools

    def _below(self, pool_id: str) -> str:
        return f"{self.path}/{segment(pool_id)}/members"

    def url(self, id: str) -> str:
        return f"{self._below(self._pools[id])}/{segment(id)}"

    def raw(self, id: str) -> CloudObject | None:
        if id not in self._pools:
            self._all_pools()
        return super().raw(id) if id in self._pools else None

    def raws(self, **query: Any) -> Iterator[CloudObject]:
        only = query.pop("pool_id", None)
        for pool in [only] if only else [pool["id"] for pool in self._all_pools()]:
            try:
                for raw in self.api.pages(self._below(pool), "members", **query):
                    self._pools[raw["id"]] = pool
                    yield raw
            except ApiError as error:
                if error.status != 404:  # The pool has gone since it was listed.
                    raise

    def view(self, raw: CloudObject) -> CloudObject:
        return super().view(raw) | {"pool_id": self._pools[raw["id"]]}

    def post(self, fields: dict[str, Any]) -> CloudObject:
        body = {name: value for name, value in fields.items() if name != "pool_id"}
        response = self.api.send("POST", self._below(fields["pool_id"]), {"member": body})
        raw: CloudObject = self.api.body_of(response)["member"]
        self._pools[raw["id"]] = fields["pool_id"]
        return raw

    def keeping_mark(self, id: str, fields: Any) -> dict[str, Any]:
        self.need(id)
        return super().keeping_mark(id, fields)


class Offer(Octavia):
    """A flavor or an availability zone, which the cloud's operator defines."""

    marking = None

    def view(self, raw: CloudObject) -> CloudObject:
        return super().view({"id": raw["name"]} | raw)
