"""Images, which templates name and the Snapshot deletion policy makes."""

from typing import Any

from ...clouds.contract import CloudObject
from ...clouds.kinds import ObjectKind, Rest, Status
from ...clouds.marks import MARK_KEY, Marking


class _InProperty(Marking):
    field = MARK_KEY

    def read(self, item: CloudObject) -> str | None:
        return item.get(MARK_KEY)

    def add(self, value: Any, mark: str) -> str:
        return mark

    def remove(self, value: Any) -> None:
        return None


ObjectKind(
    "glance.image",
    Rest("/images", mark=_InProperty()),
    Status(["saving", "queued", "uploading", "importing"], ["killed"], deleting=["deleted"]),
    defaults={"status": "active", "min_ram": 0, "min_disk": 0},
)
