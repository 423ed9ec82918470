"""Asks a real cloud for the objects that a dry run needs and its copy lacks."""

from collections import Counter
from contextlib import suppress

from ..clouds.kinds import in_words
from ..clouds.openstack.driver import looks_like_id
from ..clouds.simulated.memory_objects import MemoryObjectStore
from ..model.errors import CloudError
from .items import InventoryItem
from .listings import Listings
from .readers import reader_for

# Most plans name only a few images, and a cloud may have thousands. A plan that names more objects
# of one kind than this gets one listing, and no call for each.
_LOOKUPS_BEFORE_LISTING = 3


class MissingObjects:
    """Finds the objects of kinds that were not listed, and those that a listing left out."""

    def __init__(self, listings: Listings, store: MemoryObjectStore) -> None:
        self._listings, self._cloud, self._store = listings, listings.cloud, store
        self._copied_kinds = listings.listed_kinds
        self._lookups: Counter[str] = Counter()

    def find(self, kind: str, name_or_id: str) -> list[InventoryItem]:
        """Return the objects with this name or id.

        Raise `CloudError` if one may exist that cannot be copied.
        """
        reader = reader_for(kind)
        if kind in self._copied_kinds and reader.is_abridged:
            return self._read_in_full(kind, name_or_id)
        if kind in self._copied_kinds:
            return self._find_left_out(kind, name_or_id)
        if why := self._store.unread.get(kind):
            raise CloudError(why)
        if reader.has_quirks:
            raise CloudError(f"the {in_words(kind)}s were not listed")
        found = self._find_named(kind, name_or_id)
        if not found and not looks_like_id(name_or_id):
            # The planner has found every name but those that the plan itself gives.
            raise CloudError(f"it uses a new {in_words(kind)}, which the dry run does not make")
        return found

    def _look_up(self, kind: str, name_or_id: str) -> list[InventoryItem]:
        fields = self._cloud.lookup(kind, name_or_id)
        return [self._listings.builder.build(kind, fields)] if fields else []

    def _find_named(self, kind: str, name_or_id: str) -> list[InventoryItem]:
        """Find an object of a kind that the plan only names, such as an image."""
        self._lookups[kind] += 1
        if self._lookups[kind] > _LOOKUPS_BEFORE_LISTING:
            with suppress(CloudError):  # A user may be allowed to read what they cannot list.
                if items := self._listings.find(kind, name_or_id):
                    return items
        return self._look_up(kind, name_or_id)

    def _read_in_full(self, kind: str, id: str) -> list[InventoryItem]:
        may_exist = id in self._listings.records or self._listings.find(kind, id)
        raw = self._cloud.driver(kind).get_raw(id) if may_exist else None
        return [self._listings.to_item(kind, raw)] if raw else []

    def _find_left_out(self, kind: str, name_or_id: str) -> list[InventoryItem]:
        """Find an object that its kind's listing did not show, such as another project's."""
        reader, is_admin = reader_for(kind), self._cloud.connection.is_admin
        if looks_like_id(name_or_id) or name_or_id in self._listings.records:
            may_exist = is_admin or not reader.has_quirks
        else:
            may_exist = is_admin and reader.is_filtered
        if not may_exist or self._listings.find(kind, name_or_id) or self._was_made(name_or_id):
            return []
        found = self._look_up(kind, name_or_id)
        if found and reader.has_quirks:
            raise CloudError(f"it uses a {in_words(kind)} of another project, which is not read")
        return found

    def _was_made(self, name: str) -> bool:
        return any(made == name for _, made in self._store.made.values())
