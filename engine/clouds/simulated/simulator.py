"""How one kind of object behaves in the local cloud."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from ...model.errors import CloudError
from ...model.plan import Placement
from ..contract import CloudObject
from .objects import ObjectStore, describe_object

PROJECT = "local"


class Simulator:
    """Keeps the fields that it is given. Subclasses add their service's rules."""

    defaults: Mapping[str, Any] = {}
    # Kinds whose objects keep one of these from being deleted.
    held_by: tuple[str, ...] = ()
    # Any other action on an object that is only assumed does nothing.
    actions_on_assumed: tuple[str, ...] = ()
    status_field = "status"
    building_status = "BUILD"

    def choose_id(self, store: ObjectStore, kind: str, fields: Mapping[str, Any]) -> str | None:
        """The id of a new object, unless any will do."""
        return None

    def add(
        self,
        store: ObjectStore,
        kind: str,
        fields: Mapping[str, Any],
        token: str | None = None,
        spot: Placement | None = None,
    ) -> CloudObject:
        declared = bool(fields.get("declared"))
        item = store.add(kind, deepcopy({**self.defaults, **fields}), token, declared)
        self.create(store, item, spot)
        store.save(item)
        return item

    def create(self, store: ObjectStore, item: CloudObject, spot: Placement | None) -> None:
        """Complete the new `item` in place, or refuse it."""

    def update(self, store: ObjectStore, item: CloudObject, fields: Mapping[str, Any]) -> None:
        item.update(fields)

    def act(
        self, store: ObjectStore, item: CloudObject, action: str, arguments: Mapping[str, Any]
    ) -> None:
        handler = getattr(self, f"do_{action}", None)
        if handler is None:
            raise CloudError(f"the local cloud cannot {action} {describe_object(item)}")
        handler(store, item, **arguments)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        """Free what `item` holds, or refuse."""
        store.refuse_if_used(item, *self.held_by)

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Mapping[str, Any]:
        """Fields that follow from other objects."""
        return {}


class NameKeyedSimulator(Simulator):
    """Its service knows it by its name alone. The id follows from the name, without showing it."""

    def choose_id(self, store: ObjectStore, kind: str, fields: Mapping[str, Any]) -> str | None:
        return store.id_for_name(kind, str(fields["name"]))

    def create(self, store: ObjectStore, item: CloudObject, spot: Placement | None) -> None:
        store.refuse_duplicate_name(item)
