"""Images, which templates name or download, and which the Snapshot deletion policy makes."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...clouds import ASSUMED, MARK_KEY, CloudObject, Rest, Status
from ...clouds.marks import Marking
from ...model.errors import CloudError
from ...model.values import Value
from ...resources.contract import Consequence, PlanContext, Properties, PropertyError
from ...resources.object_type import ObjectType
from ...resources.spec import ResourceSpec
from ...resources.step import Existing, Step

WEB_DOWNLOAD = "web-download"
# Glance sets this property for as long as an import runs.
_IMPORT_TASK = "os_glance_import_task"
# How long to wait for an import to begin, and to end once its image is active: at least half a
# minute. An older Glance has no such property, and leaves the image queued until it begins.
_MAX_IDLE_POLLS = 32
_STATUS = Status(["saving", "queued", "uploading", "importing"], ["killed"], deleting=["deleted"])
_REMOVABLE = ("architecture", "kernel_id", "os_distro", "os_version", "ramdisk_id")


class _InProperty(Marking):
    """Stores stackview's ownership mark in a custom property of the image."""

    field = MARK_KEY

    def read(self, item: CloudObject) -> str | None:
        return item.get(MARK_KEY)

    def add(self, value: Any, mark: str) -> str:
        return mark

    def remove(self, value: Any) -> None:
        return None


def _extra_fields(properties: Properties) -> dict[str, str]:
    return {name: str(value) for name, value in properties.get("extra_properties", {}).items()}


class WebImage(ObjectType):
    """An image whose data Glance downloads from a URL."""

    def keeps_data(self, properties: Properties) -> bool:
        return True

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == "active" and after[name] is not True:
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def replacement(self, before: Properties, after: Properties) -> Consequence:
        if before.get("id") and before["id"] == after.get("id"):
            return Consequence(refusal="Glance never gives an image's id to another; change 'id'")
        return super().replacement(before, after)

    def check_in_cloud(
        self, properties: Properties, before: Properties | None, context: PlanContext
    ) -> Iterable[PropertyError]:
        item = context.find(self.kind, properties.get("id"))
        if item and not item.get(ASSUMED) and not context.owns(item["id"]):
            yield ["id"], "the cloud already has an image with this id"

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return str(properties["disk_format"])

    def is_observable(self, name: str) -> bool:
        return name in ("active", "extra_properties", "members") or super().is_observable(name)

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        found, given = super().find_drift(existing, item), existing.properties
        extra, members = _extra_fields(given), given.get("members") or []
        if (held := {name: item[name] for name in extra if name in item}) != extra:
            found["extra_properties"] = held
        if (kept := [id for id in members if id in item.get("members", members)]) != members:
            found["members"] = kept
        if "active" in given and given["active"] != (item["status"] == "active"):
            found["active"] = item["status"] == "active"
        return found

    def creation_fields(self, existing: Existing) -> CloudObject:
        return _extra_fields(existing.properties) | super().creation_fields(existing)

    async def create(self, step: Step) -> None:
        await self._download(step, await self.create_object(step))
        await self._share_and_activate(step)

    async def _download(self, step: Step, item: CloudObject | None) -> None:
        """Have Glance download the data, and wait for it.

        A download that fails leaves the image queued, as it was before.
        """
        id, pauses, idle_polls = str(step.id), step.pauses(), None
        while item and _STATUS.is_pending(item):
            if item["status"] != "queued" or item.get(_IMPORT_TASK):
                idle_polls = idle_polls if idle_polls is None else _MAX_IDLE_POLLS
            elif idle_polls is None:
                arguments = {"location": step.properties["location"]}
                await step.call(step.cloud.act, self.kind, id, "download", arguments)
                idle_polls = 0
            elif idle_polls >= _MAX_IDLE_POLLS or "fault" in item:
                reason = item.get("fault", {}).get("message", "Glance gives no reason")
                raise CloudError(f"image {id} could not be downloaded: {reason}")
            else:
                idle_polls += 1
            await step.sleep(next(pauses))
            item = await step.call(step.cloud.read, self.kind, id)
        item = await step.wait_ready(self.kind, item or id)
        # The image is active a moment before the import ends. If Glance's worker dies in that
        # moment, the import never ends, but the image is still good.
        for _ in range(_MAX_IDLE_POLLS):
            if not item.get(_IMPORT_TASK):
                break
            await step.sleep(next(pauses))
            item = await step.wait_ready(self.kind, id)

    async def update(self, step: Step) -> None:
        id, given = str(step.id), step.properties
        # Members can be removed only while the image is still shared.
        for member in {*step.before.get("members", ())} - {*given.get("members", ())}:
            await step.call(step.cloud.act, self.kind, id, "remove_member", {"member": member})
        fields = await step.call(self.to_fields, step, step.changed)
        if "extra_properties" in step.changed:
            fields = dict.fromkeys(_extra_fields(step.before)) | _extra_fields(given) | fields
        if fields:
            await step.call(step.cloud.update, self.kind, id, fields)
        await self._share_and_activate(step)

    async def _share_and_activate(self, step: Step) -> None:
        id, given = str(step.id), step.properties
        item = await step.wait_ready(self.kind, id)
        for member in given.get("members", ()):
            if member not in item.get("members", ()):
                await step.call(step.cloud.act, self.kind, id, "add_member", {"member": member})
        if given["active"] == (item["status"] == "deactivated"):
            await step.run_action(self.kind, id, "set_active", active=given["active"])


ResourceSpec(
    "OS::Glance::WebImage",
    kind="glance.image",
    api=Rest("/images", wrapped=False, update="JSON_PATCH", mark=_InProperty()),
    status=_STATUS,
    defaults={"status": "active", "min_ram": 0, "min_disk": 0},
    features={"": WEB_DOWNLOAD},
    not_sent=["active", "extra_properties", "location", "members"],
    when_removed={"tags": [], **dict.fromkeys(_REMOVABLE)},
    hooks=WebImage,
    admin_only=["visibility=public"],
    example={
        "location": "https://images.invalid/tiny.raw",
        "container_format": "bare",
        "disk_format": "raw",
        "extra_properties": {"hw_disk_bus": "scsi", "note": "old"},
        "tags": ["a"],
    },
    update_example={
        "extra_properties": {"hw_disk_bus": "virtio"},
        "tags": ["b"],
        "visibility": "shared",
        "members": ["0" * 32],
        "active": False,
    },
)
