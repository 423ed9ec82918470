"""Images, which templates name and the Snapshot deletion policy makes."""

from typing import Any

from ...clouds import MARK_KEY, CloudObject, ObjectKind, Rest, Status
from ...clouds.marks import Marking


class _InProperty(Marking):
    """Stores stackview's ownership mark in a custom property of the image."""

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
