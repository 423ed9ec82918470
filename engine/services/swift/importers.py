"""Reads Swift's containers for an import."""

import re

from ...clouds import CloudObject
from ...clouds.openstack.driver import looks_like_id
from ...importing.drafts import Draft
from ...importing.importers import ObjectImporter
from ...inventory.items import InventoryItem
from .containers import ACCESS, META
from .headers import MADE_FOR_GUESTS, MARK_HEADER, header_name, stored_headers

# A name that Heat has generated ends with its resource's name and twelve random characters.
_HEATS_NAME = re.compile(r"(.+)-[a-z2-7]{12}")


class ContainerImporter(ObjectImporter, kind="swift.container"):
    """Reads a container's access lists and metadata from its headers."""

    is_project_scoped = True

    def refusal(self, item: InventoryItem) -> str | None:
        is_for_guests = MADE_FOR_GUESTS in item.fields.get("headers", ())
        return "stackview made it for a stack's guests" if is_for_guests else None

    def is_in_project(self, item: InventoryItem) -> bool:
        return super().is_in_project(item) and not self._may_be_heats(item.fields["name"])

    def _may_be_heats(self, name: str) -> bool:
        """Say whether a container is named like those that Heat makes, and lists nowhere.

        The one for signals has a stack's id, and the one that a guest polls is named for a server.
        """
        generated = _HEATS_NAME.fullmatch(name)
        owners = (one.owner for one in self.view.snapshot.resources if one.owner.in_heat)
        if generated and not looks_like_id(name):
            return any(generated[1].endswith(f"-{o.resource.rpartition('/')[2]}") for o in owners)
        return looks_like_id(name) and any(owners)

    def adjust(self, draft: Draft, fields: CloudObject) -> None:
        headers, prefix = stored_headers(fields["headers"]), header_name(f"{META}-")
        for name in ACCESS:
            draft.write(name, headers.get(header_name(name)) or None)
        own = (name for name in headers if name.startswith(prefix) and name != MARK_HEADER)
        draft.write(META, {name.removeprefix(prefix): headers[name] for name in own}, {})
