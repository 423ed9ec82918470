"""Reads Swift's containers for an import."""

from ...clouds import CloudObject
from ...importing.drafts import Draft
from ...importing.importers import ObjectImporter
from .containers import ACCESS, META
from .headers import MARK_HEADER, header_name, stored_headers


class ContainerImporter(ObjectImporter, kind="swift.container"):
    """Reads a container's access lists and metadata from its headers."""

    is_project_scoped = True

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        headers, prefix = stored_headers(fields["headers"]), header_name(f"{META}-")
        for name in ACCESS:
            draft.write(name, headers.get(header_name(name)) or None)
        own = (name for name in headers if name.startswith(prefix) and name != MARK_HEADER)
        draft.write(META, {name.removeprefix(prefix): headers[name] for name in own}, {})
