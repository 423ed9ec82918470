"""Reads images for an import."""

from ...clouds import CloudObject
from ...importing.drafts import Draft
from ...importing.importers import ObjectImporter
from ...inventory.items import InventoryItem


class ImageImporter(ObjectImporter, kind="glance.image"):
    def is_in_project(self, item: InventoryItem) -> bool:
        """Leave out a public image, which serves the whole cloud whoever made it."""
        return item.fields.get("visibility") != "public" and super().is_in_project(item)

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        draft.omit("id", "owner")
        draft.write("active", fields["status"] != "deactivated", True)
