"""How the objects of one kind are listed for the inventory, and copied for a dry run."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, ClassVar

from ..clouds import CloudObject, ObjectKind
from ..clouds.discovery import load_service
from ..clouds.kinds import find_kind, kind_key, require_kind
from ..resources.references import values_at
from .snapshot import InventoryItem

if TYPE_CHECKING:
    from .copying import CopyFiller
    from .listings import Listings

_readers: dict[str, "KindReader"] = {}


def texts_at(fields: CloudObject, paths: Iterable[str]) -> tuple[str, ...]:
    """Return the distinct, non-empty values at some dotted paths of an object."""
    found = (value for path in paths for _, value in values_at(fields, path.split(".")))
    return tuple(dict.fromkeys(str(value) for value in found if value))


class KindReader:
    """Lists the project's objects of one kind, and converts them to the simulator's form.

    A kind is part of the inventory if its service's `rest_inventory.py` has a subclass that names
    it: `class X(KindReader, kind=...)`.
    """

    kind: ClassVar[ObjectKind]
    # The other kinds that the simulator reads when it changes an object of this one.
    needs: tuple[str, ...] = ()
    # The dotted paths of its addresses, and of the references that the kind does not declare.
    address_paths: tuple[str, ...] = ()
    reference_paths: tuple[str, ...] = ()

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls.kind = require_kind(kind)
            _readers[cls.kind.key] = cls()

    def list_raw(self, listings: "Listings") -> Iterable[CloudObject]:
        """List what the project has and what is shared with it, as the service sends it."""
        return listings.cloud.driver(self.kind.key).list_raw()

    def references(self, fields: CloudObject) -> tuple[str, ...]:
        """Return the ids of the objects that this one uses."""
        return texts_at(fields, [*self.kind.references, *self.reference_paths])

    def copy(self, item: InventoryItem, filler: "CopyFiller") -> None:
        """Put an object into the copy, with the fields and links that its simulator would store."""
        filler.put(item)

    def prepare(self, filler: "CopyFiller") -> None:
        """Read what else a dry run that changes this kind needs, such as quotas.

        This runs beside the listings, so the filler has no inventory yet.
        """


@cache
def reader_for(kind: str) -> KindReader | None:
    """Return the reader of a kind, or None if the kind is not part of the inventory."""
    if declared := find_kind(kind):
        load_service(declared.service, "rest")
    return _readers.get(kind_key(kind))
