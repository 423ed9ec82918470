"""The quirks of Magnum's API."""

from collections.abc import Iterable
from typing import Any

from ...clouds import CloudObject, Fields
from ...clouds.openstack.api_settings import ApiSettings
from ...clouds.openstack.driver import RestDriver, json_patch
from ...clouds.openstack.errors import suppress_status
from .clusters import CLUSTER

ApiSettings("Magnum", "container-infrastructure-management", "v1")

# In multiples of the first pause: how long to wait for a resize to show in the status, and for a
# half-deleted cluster to go.
_PATIENCE_FOR_STATUS = 60
_PATIENCE_FOR_DELETE = 8


class MagnumDriver(RestDriver, service="magnum"):
    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        """List every object, since Magnum refuses any filter."""
        return super().list_raw()


class ClusterDriver(MagnumDriver, kind=CLUSTER):
    """Waits until a change shows. Magnum answers before its conductor has heard of one."""

    def get_raw(self, id: str) -> CloudObject | None:
        # Magnum deletes a cluster's node groups first, and cannot show it until it has gone too.
        for _ in self.api.backoff(_PATIENCE_FOR_DELETE):
            with suppress_status(400):
                return super().get_raw(id)
        return super().get_raw(id)

    def from_raw(self, raw: CloudObject) -> CloudObject:
        failed = self.kind.status.is_failed(raw) and raw.get("status_reason")
        return super().from_raw(raw | {"fault": {"message": failed}} if failed else raw)

    def from_created(self, raw: CloudObject) -> CloudObject:
        self.wait_until(lambda: bool(self.get_raw(raw["id"])), "list the new cluster")
        return self.reread(raw["id"])

    def update(self, id: str, fields: Fields) -> CloudObject:
        def progress(raw: CloudObject) -> tuple[str, str]:
            return raw["status"], raw["updated_at"]

        before = self.require_raw(id)
        if patch := json_patch(before, fields):
            self.api.call("PATCH", self.url(id), patch)
            for _ in self.api.backoff(_PATIENCE_FOR_STATUS):
                if progress(self.require_raw(id)) != progress(before):
                    break
        return self.reread(id)

    def delete(self, id: str) -> None:
        raw = self.get_raw(id)
        if raw and raw["status"] not in self.kind.status.deleting:
            super().delete(id)
