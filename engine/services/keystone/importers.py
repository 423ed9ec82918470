"""Reads Keystone's projects for an import."""

from ...clouds import CloudObject
from ...importing.drafts import Draft
from ...importing.importers import ObjectImporter


class ProjectImporter(ObjectImporter, kind="keystone.project"):
    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        # Keystone shows a domain as the parent of the projects at its top.
        if fields.get("parent_id") == fields.get("domain_id"):
            draft.omit("parent")
