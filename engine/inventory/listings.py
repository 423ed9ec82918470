"""Reads a real cloud's inventory, with one paged listing for each kind, all at the same time."""

import threading
import time
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from sys import intern

from ..clouds import CloudObject
from ..clouds.openstack.cloud import OpenStackCloud
from ..clouds.openstack.errors import ApiError, MissingService, suppress_status
from ..model.errors import CloudError
from ..model.records import Record
from ..store import Store
from .items import InventoryItem, ItemBuilder
from .readers import reader_for
from .snapshot import ProjectInventory

# As many as the HTTP client keeps connections to one host.
_LISTINGS_AT_ONCE = 10
# The kinds inside whose listing another kind is listed.
_HOLDING_OTHERS = ("security_group",)


class Listings:
    """Lists each kind at most once, for any thread. One kind's listing may ask for another's."""

    def __init__(
        self,
        cloud: OpenStackCloud,
        store: Store,
        records: Iterable[Record] = (),
        *,
        with_all_children: bool = False,
        earlier: ProjectInventory | None = None,
    ) -> None:
        """Prepare to read.

        Children that take a call for each parent are read only for these `records`, or else
        `with_all_children`. An unchanged object shares its memory with the `earlier` one.
        """
        self.cloud, self.builder = cloud, ItemBuilder(store)
        self.with_all_children, self._earlier = with_all_children, earlier
        self.records = {record.id: record for record in records if record.id}
        self.began = time.monotonic()
        self.project_id = cloud.connection.binding.project_id
        # By kind: the objects as the service sent them, for a kind that is listed inside another.
        self.raw: dict[str, list[CloudObject]] = {}
        # By kind: the ids of the parents whose children of that kind were not read.
        self.unlisted_below: dict[str, list[str]] = {}
        self._listed: dict[str, list[InventoryItem]] = {}
        self._unread: dict[str, str] = {}
        self._forbidden: set[str] = set()
        self._indexes: dict[str, dict[str, list[InventoryItem]]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def snapshot(self, kinds: Collection[str]) -> ProjectInventory:
        """List the objects of these kinds. A listing that fails is noted, and is no error."""
        began = time.monotonic()

        def read(kind: str) -> None:
            with suppress(CloudError):
                self.items(kind)

        with ThreadPoolExecutor(_LISTINGS_AT_ONCE) as pool:
            list(pool.map(read, kinds))
        items = [item for kind in sorted(self._listed) for item in self._listed[kind]]
        return ProjectInventory(items, dict(sorted(self._unread.items())), began, self._forbidden)

    @property
    def listed_kinds(self) -> set[str]:
        return {*self._listed}

    def items(self, kind: str) -> list[InventoryItem]:
        """Return the project's objects of a kind. Raise `CloudError` if they cannot be listed."""
        with self._locks.setdefault(kind, threading.Lock()):
            if kind not in self._listed and kind not in self._unread:
                try:
                    self._listed[kind] = self._list(kind)
                except CloudError as error:
                    self._unread[kind] = str(error)
                    if isinstance(error, ApiError) and error.status == 403:
                        self._forbidden.add(kind)
                except (AttributeError, LookupError, TypeError, ValueError) as odd:
                    self._unread[kind] = f"an answer has an unexpected form ({type(odd).__name__})"
        if kind in self._unread:
            # The status tells the listing of this kind's children that it is forbidden too.
            raise ApiError(self._unread[kind], 403 if kind in self._forbidden else None)
        return self._listed[kind]

    def find(self, kind: str, name_or_id: str) -> list[InventoryItem]:
        """Return those of `items` that have this name or id."""
        if kind not in self._indexes:
            index: dict[str, list[InventoryItem]] = {}
            for item in self.items(kind):
                for key in {item.fields["id"], item.fields["name"]}:
                    index.setdefault(key, []).append(item)
            self._indexes[kind] = index
        return self._indexes[kind].get(name_or_id, [])

    def _list(self, kind: str) -> list[InventoryItem]:
        first: list[CloudObject] = []
        rest: Iterator[CloudObject] = iter(())
        # A cloud without the service, or without one of its extensions, has no such objects. A 404
        # for a later page is another matter, and must not pass for the end of the list.
        with suppress(MissingService), suppress_status(404, 501):
            rest = iter(reader_for(kind).list_raw(self))
            first += islice(rest, 1)
        listed: Iterable[CloudObject] = chain(first, rest)
        if kind in _HOLDING_OTHERS:
            listed = self.raw[kind] = list(listed)
        items = (self.to_item(kind, raw) for raw in listed)
        return list({item.fields["id"]: item for item in items}.values())

    def to_item(self, kind: str, raw: CloudObject) -> InventoryItem:
        """Convert an object as the service sent it."""
        driver = self.cloud.driver(kind)
        mark = driver.marking.read(raw) if driver.marking else None
        # Thousands of objects repeat the same statuses, projects and zones.
        fields = {k: intern(v) if type(v) is str else v for k, v in driver.from_raw(raw).items()}
        project = fields.get("owner" if kind == "image" else "project_id")
        foreign = bool(self.project_id) and project not in (None, self.project_id)
        item = self.builder.build(kind, fields, foreign, mark)
        same = self._earlier.get(fields["id"], kind) if self._earlier else None
        return same if same is not None and same == item else item
