"""Reads the inventory, with one paged listing for each kind, all at the same time."""

import threading
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from ..clouds import CloudObject
from ..clouds.openstack.cloud import OpenStackCloud
from ..clouds.openstack.errors import MissingService, suppress_status
from ..model.errors import CloudError
from ..model.values import MASK
from ..store import Store
from .owners import OwnerFinder
from .readers import reader_for, texts_at
from .snapshot import InventoryItem, ProjectInventory


class Listings:
    """Lists each kind at most once, for any thread. One kind's listing may ask for another's."""

    def __init__(self, cloud: OpenStackCloud, focus: Collection[str], hidden: set[str]) -> None:
        """`hidden` has the ids of the objects whose names are secret."""
        self.cloud, self.focus, self._hidden = cloud, focus, hidden
        self.project_id = cloud.connection.binding.project_id
        self.listed: dict[str, list[InventoryItem]] = {}
        self.unread: dict[str, str] = {}
        # By kind: the objects as the service sent them, for a kind that is listed inside another.
        self.raw: dict[str, list[CloudObject]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def items(self, kind: str) -> list[InventoryItem]:
        """Return the project's objects of a kind. Raise `CloudError` if they cannot be listed."""
        with self._locks.setdefault(kind, threading.Lock()):
            if kind not in self.listed and kind not in self.unread:
                try:
                    self.listed[kind] = self._list(kind)
                except CloudError as error:
                    self.unread[kind] = str(error)
        if kind in self.unread:
            raise CloudError(self.unread[kind])
        return self.listed[kind]

    def _list(self, kind: str) -> list[InventoryItem]:
        reader = reader_for(kind)
        assert reader, kind
        found: dict[str, InventoryItem] = {}
        self.raw[kind] = []
        # A cloud without the service, or without one of its extensions, has no such objects.
        with suppress(MissingService), suppress_status(404):
            driver = self.cloud.driver(kind)
            self.raw[kind] += reader.list_raw(self)
            for raw in self.raw[kind]:
                fields = driver.from_raw(raw)
                id = fields["id"]
                found[id] = InventoryItem(
                    kind,
                    id,
                    MASK if id in self._hidden else fields["name"],
                    texts_at(fields, reader.address_paths),
                    reader.references(fields),
                    self.is_foreign(fields),
                    driver.marking.read(raw) if driver.marking else None,
                    fields,
                )
        return list(found.values())

    def is_foreign(self, fields: CloudObject) -> bool:
        """Say whether an object belongs to another project."""
        return bool(self.project_id) and fields.get("project_id") not in (None, self.project_id)


def read_inventory(
    cloud: OpenStackCloud, store: Store, kinds: Collection[str], focus: Collection[str]
) -> ProjectInventory:
    """List the project's objects of these kinds. A listing that fails is noted, and is no error.

    What takes a call for each object, such as the members of a pool, is read only where it
    concerns an id in `focus`.
    """
    began, listings = time.monotonic(), Listings(cloud, focus, store.ids_with_secret_names())

    def read(kind: str) -> None:
        with suppress(CloudError):
            listings.items(kind)

    with ThreadPoolExecutor(len(kinds) or 1) as pool:
        list(pool.map(read, kinds))
    by_kind = dict(sorted(listings.listed.items()))
    return ProjectInventory(by_kind, listings.unread, began, OwnerFinder(cloud, store).find)
