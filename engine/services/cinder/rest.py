"""REST drivers for Cinder's volumes and backups, and the reader of its quotas."""

import json
from collections.abc import Iterable
from contextlib import suppress

from ...clouds import MARK_KEY, CloudObject
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.driver import RestDriver, without_nulls
from ...clouds.openstack.errors import ApiError
from ...clouds.openstack.quotas import limits_reader
from .volume import user_metadata

_BEING_CREATED = ("creating", "downloading")


class VolumeDriver(RestDriver, kind="cinder.volume"):
    """The REST driver for volumes and their actions, such as extend and retype."""

    # Metadata is set by its own call, since a volume update would ignore an empty map.
    subresources = {"metadata": {}}

    def from_raw(self, raw: CloudObject) -> CloudObject:
        item = super().from_raw(raw)
        metadata = item.get("metadata") or {}
        item["read_only"] = metadata.get("readonly") == "True"
        item["metadata"] = user_metadata(metadata)
        return item

    def read(self, id: str) -> CloudObject | None:
        item = super().read(id)
        if item and item["status"].startswith("error"):
            # Cinder keeps the reason for an error in its messages, not in the volume.
            with suppress(ApiError):
                for message in self.api.get("/messages", resource_uuid=id, limit=1)["messages"]:
                    item["fault"] = {"message": message["user_message"]}
        return item

    def mark_candidates(self, mark: str) -> Iterable[CloudObject]:
        return self.list_raw(metadata=json.dumps({MARK_KEY: mark}))

    def post(self, fields: CloudObject) -> CloudObject:
        plain = without_nulls(fields)
        hints = plain.pop("scheduler_hints", None)
        body = self.wrap(plain) | ({"OS-SCH-HNT:scheduler_hints": hints} if hints else {})
        return self.unwrap(self.api.parse_body(self.api.send("POST", self.path, body)))

    def delete(self, id: str) -> None:
        volume = self.get_raw(id)
        if volume and volume["status"] != "deleting":
            servers = [{"id": entry["server_id"]} for entry in volume["attachments"]]
            self.refuse_if_used(id, "server", servers)
            if volume["status"] in _BEING_CREATED:  # Cinder would refuse to delete it.
                self.wait_until(
                    lambda: (self.get_raw(id) or {}).get("status") not in _BEING_CREATED,
                    f"create volume {id}",
                )
            super().delete(id)

    def do_extend(self, id: str, size: int) -> None:
        self.post_action(id, "os-extend", {"new_size": size})

    def do_retype(self, id: str, volume_type: str) -> None:
        wanted = self.cloud.lookup("volume_type", volume_type) or {"name": volume_type}
        if self.require_raw(id)["volume_type"] not in (volume_type, wanted["name"]):
            arguments = {"new_type": volume_type, "migration_policy": "never"}
            self.post_action(id, "os-retype", arguments)

    def do_set_read_only(self, id: str, read_only: bool) -> None:
        self.post_action(id, "os-update_readonly_flag", {"readonly": read_only})

    def do_restore(self, id: str, backup_id: str) -> None:
        path = f"/backups/{path_segment(backup_id)}/restore"
        self.api.call_once("POST", path, {"restore": {"volume_id": id}})


class BackupDriver(RestDriver, kind="cinder.backup"):
    """The REST driver for backups.

    It forces each create, so that an attached volume can be backed up.
    """

    def from_raw(self, raw: CloudObject) -> CloudObject:
        reason = raw.get("fail_reason")
        return super().from_raw(raw) | ({"fault": {"message": reason}} if reason else {})

    def post(self, fields: CloudObject) -> CloudObject:
        return super().post(fields | {"force": True})

    def from_created(self, raw: CloudObject) -> CloudObject:
        return self.reread(raw["id"])


_LIMITS = {
    "volumes": ("maxTotalVolumes", "totalVolumesUsed"),
    "gigabytes": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
}
QUOTA_READERS = [limits_reader("block-storage", _LIMITS)]
