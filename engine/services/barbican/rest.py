"""The quirks of Barbican's API."""

from collections.abc import Iterable
from typing import Any

from ...clouds import CloudObject
from ...clouds.openstack.api_settings import ApiSettings
from ...clouds.openstack.driver import RestDriver, without_nulls
from ...clouds.openstack.errors import suppress_status
from .secrets import ORDER, PAYLOAD, SECRET, payload_text

ApiSettings("Barbican", "key-manager", "v1")
# A page has 10 objects unless more are asked for. This is Barbican's default maximum.
_PAGE_SIZE = 100


class BarbicanDriver(RestDriver, service="barbican"):
    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return super().list_raw(limit=_PAGE_SIZE, **query)

    def post(self, fields: CloudObject) -> CloudObject:
        return super().post(without_nulls(fields))


class OrderDriver(BarbicanDriver, kind=ORDER):
    """The REST driver for orders, which have all fields but their type under `meta`."""

    def post(self, fields: CloudObject) -> CloudObject:
        meta = without_nulls(fields)
        return super().post({"type": meta.pop("type"), "meta": meta})

    def from_raw(self, raw: CloudObject) -> CloudObject:
        meta = {name: value for name, value in raw["meta"].items() if not name.startswith("pass")}
        fault = {"fault": {"message": raw["error_reason"]}} if raw.get("error_reason") else {}
        return super().from_raw(raw | fault | {"meta": meta, "name": meta.get("name")})


class PayloadDriver(RestDriver, kind=PAYLOAD):
    """Reads the payload of one secret. Payloads are never listed."""

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return ()

    def get_raw(self, id: str) -> CloudObject | None:
        secret = self.cloud.read(SECRET, id) or {}
        if content_type := (secret.get("content_types") or {}).get("default"):
            with suppress_status(403, 404):
                url, accept = f"{self.url(id)}/payload", {"Accept": content_type}
                data = self.api.request("GET", url, headers=accept).content
                return {"id": id, "text": payload_text(data)}
        return None
