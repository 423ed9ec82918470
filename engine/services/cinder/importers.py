"""Reads volumes and their attachments for an import."""

from collections.abc import Iterable

from ...clouds import CloudObject
from ...importing.drafts import Draft, ObjectRef
from ...importing.importers import Link, LinkImporter, ObjectImporter
from ...inventory.items import InventoryItem
from ..nova.importers import mapped_volumes
from ..nova.server_volumes import boot_volume
from .volume import SOURCES, user_metadata


class VolumeImporter(ObjectImporter, kind="cinder.volume"):
    """Reads a volume. It names its image, but no snapshot or volume that it was copied from."""

    type_name = "OS::Cinder::Volume"

    def refusal(self, item: InventoryItem) -> str | None:
        return None  # A volume that Nova made for a server is like any other.

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        image = fields.get("imageRef") or (fields.get("volume_image_metadata") or {}).get(
            "image_id"
        )
        draft.write("image", ObjectRef("image", image, True) if image else None)
        if any(map(fields.get, SOURCES)):
            draft.omit("image")
        draft.omit(*SOURCES)
        draft.omitted.pop("backup_id", None)
        draft.write("metadata", user_metadata(fields.get("metadata")), {})
        draft.write("read_only", bool(fields.get("read_only")), False)
        draft.write("availability_zone", fields.get("availability_zone"), "nova")
        if fields.get("volume_type") == "__DEFAULT__":
            draft.omit("volume_type")
        draft.named_after = [ObjectRef("server", e["server_id"]) for e in fields["attachments"][:1]]


class VolumeAttachmentImporter(LinkImporter, type_name="OS::Cinder::VolumeAttachment"):
    """Finds the attachments, but not of a boot volume, or of one that an imported server maps."""

    def links_in(self, holder: InventoryItem) -> Iterable[Link]:
        view, id = self.view, holder.fields["id"]
        for entry in holder.fields.get("attachments", ()):
            server = view.get("server", entry["server_id"])
            is_imported = view.is_chosen("server", entry["server_id"])
            if server is None or not (is_imported or view.is_chosen("volume", id)):
                continue
            fields = server.fields
            boot = None if fields["image"] else boot_volume(view.existing(None, {}), fields)
            boot_id = boot["id"] if boot else None
            if id != boot_id and not (is_imported and id in mapped_volumes(fields, boot_id)):
                ends = {"instance_uuid": ObjectRef("server", fields["id"])}
                yield Link(ends | {"volume_id": ObjectRef("volume", id)})
