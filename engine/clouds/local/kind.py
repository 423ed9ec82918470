"""How one kind of object behaves in the local cloud."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from ...model.errors import CloudError
from ...model.plan import Spot
from ..contract import CloudObject
from .books import Books, title

PROJECT = "local"


class Kind:
    """Keeps the fields that it is given. Subclasses add their service's rules."""

    defaults: Mapping[str, Any] = {}
    # Kinds whose objects keep one of these from being deleted.
    held_by: tuple[str, ...] = ()
    # Any other action on an object that is only assumed does nothing.
    actions_on_assumed: tuple[str, ...] = ()
    status_field = "status"
    building_status = "BUILD"

    def id_for(self, books: Books, kind: str, fields: Mapping[str, Any]) -> str | None:
        """The id of a new object, unless any will do."""
        return None

    def add(
        self,
        books: Books,
        kind: str,
        fields: Mapping[str, Any],
        token: str | None = None,
        spot: Spot | None = None,
    ) -> CloudObject:
        declared = bool(fields.get("declared"))
        item = books.add(kind, deepcopy({**self.defaults, **fields}), token, declared)
        self.create(books, item, spot)
        books.save(item)
        return item

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        """Complete the new `item` in place, or refuse it."""

    def update(self, books: Books, item: CloudObject, fields: Mapping[str, Any]) -> None:
        item.update(fields)

    def act(
        self, books: Books, item: CloudObject, action: str, arguments: Mapping[str, Any]
    ) -> None:
        handler = getattr(self, f"do_{action}", None)
        if handler is None:
            raise CloudError(f"the local cloud cannot {action} {title(item)}")
        handler(books, item, **arguments)

    def delete(self, books: Books, item: CloudObject) -> None:
        """Free what `item` holds, or refuse."""
        books.refuse_if_used(item, *self.held_by)

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        """Fields that follow from other objects."""
        return {}


class KnownByName(Kind):
    """Its service knows it by its name alone. The id follows from the name, without showing it."""

    def id_for(self, books: Books, kind: str, fields: Mapping[str, Any]) -> str | None:
        return books.id_for_name(kind, str(fields["name"]))

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        books.refuse_namesake(item)
