"""How a real cloud's objects of one kind are listed for the inventory, and copied for a dry run."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from ..clouds import CloudObject, ObjectKind
from ..clouds.discovery import load_service
from ..clouds.kinds import kind_key, kinds_of, require_kind
from ..model.records import Record
from .items import InventoryItem, texts_at

if TYPE_CHECKING:
    from .copying import CopyFiller
    from .listings import Listings

# By the name of a kind, or of a service.
_readers: dict[str, type["KindReader"]] = {}


class KindReader:
    """Lists the project's objects of one kind, and converts them to the simulator's form.

    It works from the kind's declaration alone. A subclass in a service's `rest_inventory.py` holds
    quirks, and names what it is for: `class X(KindReader, kind=...)` or, for all of the service's
    other kinds, `service=...`.
    """

    # The other kinds that the simulator reads when it changes an object of this one, beside those
    # that `holder_kinds` finds.
    needs: tuple[str, ...] = ()
    # Whether an admin's listing leaves out objects that a look-up by name would find.
    is_filtered = False
    # Whether the listing lacks fields, so that a dry run reads each object that it touches.
    is_abridged = False

    def __init_subclass__(cls, kind: str = "", service: str = "") -> None:
        if kind or service:
            _readers[service or require_kind(kind).name] = cls

    def __init__(self, kind: ObjectKind) -> None:
        self.kind = kind
        # An object with quirks can be copied only together with the objects around it.
        self.has_quirks = kind.name in _readers

    def holder_kinds(self) -> Iterator[str]:
        """Yield the kinds whose objects block the delete of one of this kind, or go with it."""
        for other in kinds_of(self.kind.service):
            strong = (kind for path, kind in other.references.items() if path not in other.weak)
            if self.kind.key in map(kind_key, strong):
                yield other.key

    def list_raw(self, listings: "Listings") -> Iterable[CloudObject]:
        """List what the project has and what is shared with it, as the service sends it."""
        if self.kind.api.parent:
            return self._list_children(listings, *self.kind.api.parent)
        return listings.cloud.driver(self.kind.key).list_raw()

    def _list_children(self, listings: "Listings", kind: str, field: str) -> Iterator[CloudObject]:
        """List the children of the parents that the stack's objects are, or are below.

        Each parent takes a call, so none is made where the stack's records tell enough.
        """
        for parent in listings.items(kind_key(kind)):
            has_some = listings.with_all_children and parent.fields.get(field)
            if has_some or not field:  # Without a field, the parent does not list its children.
                yield from self.list_below(listings, parent.id)
                continue
            ids = texts_at(parent.fields, [f"{field}.id"])
            records = [listings.records[id] for id in ids if id in listings.records]
            recorded = [*filter(None, (self.from_record(r, parent.id, listings) for r in records))]
            if len(recorded) == len(ids):
                yield from recorded
            elif records or parent.id in listings.records:
                yield from self.list_below(listings, parent.id)
            else:
                listings.unlisted_below.setdefault(self.kind.key, []).append(parent.id)

    def list_below(self, listings: "Listings", parent_id: str) -> Iterable[CloudObject]:
        """List the children of one parent, as the service sends them."""
        return listings.cloud.driver(self.kind.key).list_raw(
            **{self.kind.api.parent_field: parent_id}
        )

    def from_record(
        self, record: Record, parent_id: str, listings: "Listings"
    ) -> CloudObject | None:
        """Return a child as the service would send it, or None if its record does not tell."""
        return None

    def copy(self, item: InventoryItem, filler: "CopyFiller") -> None:
        """Put an object into the copy, with the fields and links that its simulator would store."""
        filler.put(item)

    def prepare(self, filler: "CopyFiller") -> None:
        """Read what else a dry run that changes this kind needs, such as quotas.

        This runs beside the listings, so the filler has no inventory yet.
        """

    def finish(self, filler: "CopyFiller") -> None:
        """Complete the copy once the objects of all kinds are in it."""


@cache
def reader_for(kind: str) -> KindReader:
    """Return the kind's own reader, or else its service's, or the generic one."""
    declared = require_kind(kind)
    load_service(declared.service, "rest")
    return (_readers.get(declared.name) or _readers.get(declared.service, KindReader))(declared)
