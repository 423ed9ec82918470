"""Cinder."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from ..contract import CloudObject
from ..volumes import user_metadata
from .api import segment
from .failures import ApiError
from .kind import Kind, without_nulls
from .marks import KEY, InDescription, InMap


class Cinder(Kind):
    service = "block-storage"
    detail = "/detail"


class Volume(Cinder):
    marking = InMap("metadata", KEY)
    status_field = "status"

    def view(self, raw: CloudObject) -> CloudObject:
        item = super().view(raw)
        metadata = item.get("metadata") or {}
        item["read_only"] = metadata.get("readonly") == "True"
        item["metadata"] = user_metadata(metadata)
        return item

    def read(self, id: str) -> CloudObject | None:
        item = super().read(id)
        if item and item["status"].startswith("error"):
            # The reason is kept apart from the volume.
            with suppress(ApiError):
                for message in self.api.get("/messages", resource_uuid=id, limit=1)["messages"]:
                    item["fault"] = {"message": message["user_message"]}
        return item

    def candidates(self, mark: str) -> Iterable[CloudObject]:
        return self.raws(metadata=json.dumps({KEY: mark}))

    def post(self, fields: dict[str, Any]) -> CloudObject:
        return super().post(without_nulls(fields))

    def update(self, id: str, fields: Mapping[str, Any]) -> CloudObject:
        plain = self.keeping_mark(id, fields)
        if "metadata" in plain:
            # An update of the volume itself would ignore an empty map.
            metadata = plain.pop("metadata") or {}
            self.api.call("PUT", f"{self.url(id)}/metadata", {"metadata": metadata})
        if plain:
            self.api.call("PUT", self.url(id), {"volume": plain})
        return self.reread(id)

    def delete(self, id: str) -> None:
        volume = self.raw(id)
        if volume and volume["status"] != "deleting":
            servers = [{"id": entry["server_id"]} for entry in volume["attachments"]]
            self.refuse_if_used(id, "server", servers)
            # One that is still being made cannot be deleted.
            self.wait_until(
                lambda: (self.raw(id) or {}).get("status") not in ("creating", "downloading"),
                f"create volume {id}",
            )
            super().delete(id)

    def do_extend(self, id: str, size: int) -> None:
        self.post_action(id, "os-extend", {"new_size": size})

    def do_retype(self, id: str, volume_type: str) -> None:
        wanted = self.cloud.lookup("volume_type", volume_type) or {"name": volume_type}
        if self.need(id)["volume_type"] not in (volume_type, wanted["name"]):
            self.post_action(
                id, "os-retype", {"new_type": volume_type, "migration_policy": "never"}
            )

    def do_set_read_only(self, id: str, read_only: bool) -> None:
        self.post_action(id, "os-update_readonly_flag", {"readonly": read_only})

    def do_restore(self, id: str, backup_id: str) -> None:
        path = f"/backups/{segment(backup_id)}/restore"
        self.api.once("POST", path, {"restore": {"volume_id": id}})


class VolumeType(Cinder):
    detail = ""

    def raws(self, **query: Any) -> Iterable[CloudObject]:
        return super().raws(is_public="none")


class Backup(Cinder):
    marking = InDescription()

    def view(self, raw: CloudObject) -> CloudObject:
        reason = raw.get("fail_reason")
        return super().view(raw) | ({"fault": {"message": reason}} if reason else {})

    def post(self, fields: dict[str, Any]) -> CloudObject:
        return super().post(fields | {"force": True})

    def made(self, raw: CloudObject) -> CloudObject:
        return self.reread(raw["id"])
