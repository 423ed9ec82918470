"""Fills a dry run's copy of a real cloud from the inventory."""

from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import cast

from ..clouds import Cloud, CloudObject, Fields, Quota
from ..clouds.kinds import FOREIGN, find_kind, in_words, require_kind
from ..clouds.openstack.cloud import OpenStackCloud
from ..clouds.openstack.errors import MissingService
from ..clouds.simulated.copies import CloudCopy
from ..clouds.simulated.simulator import simulator_for
from ..model.errors import CloudError
from ..model.records import Record
from ..store import Store
from .items import InventoryItem
from .listings import Listings
from .lookups import MissingObjects
from .owners import HeatOwners
from .readers import KindReader, reader_for
from .snapshot import ProjectInventory


def _stored_form(kind: str, fields: Fields) -> CloudObject:
    """Return an object with the simulator's defaults for the fields that it lacks.

    A pending object is taken to become ready, since nothing in the copy would ever finish it.
    """
    simulator = simulator_for(kind)
    defaults, status = {**simulator.kind.defaults, **simulator.defaults}, simulator.kind.status
    item = {**defaults, **fields, "kind": kind}
    if status.is_pending(item):
        item[status.field] = defaults.get(status.field, "ACTIVE")
    return item


class CopyFiller:
    """What a `KindReader` needs to put its objects into a copy."""

    inventory: ProjectInventory

    def __init__(self, listings: Listings) -> None:
        self.listings, self.cloud = listings, listings.cloud
        self.copy = CloudCopy.of_real(self.cloud)
        self.store = self.copy.store
        # The ids of the objects of the stack that is being previewed.
        self.ids = listings.records.keys()
        self.quotas: dict[str, Quota] = {}

    def put(
        self,
        item: InventoryItem,
        changes: Fields | None = None,
        links: Iterable[str] | None = None,
        charges: Mapping[str, int] | None = None,
    ) -> None:
        """Store an object with some fields changed. Its `links` are by default its references."""
        stored = _stored_form(item.kind, {**item.fields, **(changes or {})})
        if item.foreign:
            stored[FOREIGN] = True
        self.store.put(stored, item.links if links is None else links, charges, item.mark)

    def add(self, kind: str, fields: Fields, links: Iterable[str]) -> None:
        """Store an object that must exist, though the user cannot see it."""
        self.store.put(_stored_form(kind, fields), links)

    def add_quotas(self, quotas: Mapping[str, Quota]) -> None:
        """Note some quotas for the copy to enforce. A negative limit means that there is none."""
        self.quotas.update({name: quota for name, quota in quotas.items() if quota.limit >= 0})

    def is_being_deleted(self, id: str) -> bool:
        """Say whether the cloud is deleting an object, which is then left out of the copy."""
        if item := self.inventory.get(id):
            status = require_kind(item.kind).status
            return item.fields.get(status.field) in status.deleting
        return False

    def prepare(self, reader: KindReader) -> None:
        try:
            with suppress(MissingService):
                reader.prepare(self)
        except CloudError as error:
            self.copy.doubts.append(f"a quota is not known: {error}")

    def fill(self, inventory: ProjectInventory) -> None:
        self.inventory = inventory
        self.store.set("admin", self.cloud.connection.is_admin)
        self._copy_all(item for item in inventory.items if not reader_for(item.kind).is_abridged)
        for kind in self.listings.listed_kinds:
            reader_for(kind).finish(self)
        self.store.set_quotas(self.quotas)
        for kind, why in inventory.unread.items():
            self.store.unread[kind] = f"the {in_words(kind)}s cannot be listed: {why}"
            self.copy.doubts.append(self.store.unread[kind])
        missing = MissingObjects(self.listings, self.store)
        self.store.fetch = lambda kind, key: self._copy_new(missing.find(kind, key))
        for kind, parent_ids in self.listings.unlisted_below.items():
            for id in parent_ids:
                self.store.fetch_users.setdefault(id, []).append(
                    partial(self._copy_below, kind, id)
                )
        self.copy.owners = HeatOwners(self.cloud).in_words

    def _copy_all(self, items: Iterable[InventoryItem]) -> None:
        for item in items:
            if not self.is_being_deleted(item.id):
                reader_for(item.kind).copy(item, self)

    def _copy_new(self, items: Iterable[InventoryItem]) -> None:
        """Copy objects that were read during the dry run, but none that it has had already."""
        self._copy_all(i for i in items if not self.store.has_held(i.kind, i.fields["id"]))

    def _copy_below(self, kind: str, parent_id: str) -> None:
        found = reader_for(kind).list_below(self.listings, parent_id)
        self._copy_new([self.listings.to_item(kind, raw) for raw in found])


def copy_cloud(
    cloud: Cloud,
    store: Store,
    made: Collection[str],
    named: Collection[str],
    records: Iterable[Record],
) -> CloudCopy:
    """Copy the part of a real cloud that a plan for the stack with these records can touch.

    `made` has the kinds that the plan's types make or change, and `named` all that they refer to.
    An object of a plain kind that is only named, such as an image, is read when the dry run first
    needs it. Raises `CloudError` if no copy can be made.
    """
    listings = Listings(cast(OpenStackCloud, cloud), store, records)
    readers = (reader_for(kind) for kind in {*made, *named} if find_kind(kind))
    touched = [reader for reader in readers if reader.has_quirks or reader.kind.key in made]
    needed = {kind for reader in touched for kind in (reader.kind.key, *reader.needs)}
    needed |= {holder for kind in made for holder in reader_for(kind).holder_kinds()}
    filler = CopyFiller(listings)
    try:
        with ThreadPoolExecutor() as pool:
            prepared = pool.map(filler.prepare, touched)
            inventory = listings.snapshot(needed)
            list(prepared)
        filler.fill(inventory)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        # One odd object in the project must not keep anybody from applying a plan.
        raise CloudError(f"an answer has an unexpected form ({type(error).__name__})") from error
    return filler.copy
