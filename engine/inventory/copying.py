"""Fills a dry run's copy of a real cloud from the inventory."""

from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import cast

from ..clouds import Cloud, CloudObject, Fields, Quota
from ..clouds.kinds import FOREIGN, in_words, require_kind
from ..clouds.openstack.cloud import OpenStackCloud
from ..clouds.openstack.driver import looks_like_id
from ..clouds.openstack.errors import MissingService
from ..clouds.simulated.copies import CloudCopy
from ..clouds.simulated.simulator import simulator_for
from ..model.errors import CloudError
from ..store import Store
from .listings import read_inventory
from .readers import KindReader, reader_for
from .snapshot import InventoryItem, ProjectInventory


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

    def __init__(self, cloud: OpenStackCloud, ids: Collection[str]) -> None:
        self.cloud, self.copy = cloud, CloudCopy.of_real(cloud)
        self.store = self.copy.store
        # The ids of the objects of the stack that is being previewed.
        self.ids = ids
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
        self.store.put(stored, item.references if links is None else links, charges, item.mark)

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
        for kind, items in inventory.by_kind.items():
            reader = reader_for(kind)
            for item in items:
                if reader and not self.is_being_deleted(item.id):
                    reader.copy(item, self)
        self.store.set_quotas(self.quotas)
        for kind, why in inventory.unread.items():
            self.store.unread[kind] = f"the {in_words(kind)}s cannot be listed: {why}"
            self.copy.doubts.append(self.store.unread[kind])
        self.store.fetch = self._fetch
        self.copy.owners = lambda id: str(owner) if (owner := inventory.owner(id)) else None

    def _fetch(self, kind: str, name_or_id: str) -> list[CloudObject]:
        """Look up what the copy lacks. Raise `CloudError` if it exists but cannot be copied."""
        if reader_for(kind) is None:
            item = self.cloud.lookup(kind, name_or_id)
            if not item and not looks_like_id(name_or_id):
                # The planner has found every name but those that the plan itself gives.
                raise CloudError(f"it uses a new {in_words(kind)}, which the dry run does not make")
            return [_stored_form(kind, item)] if item else []
        if kind not in self.inventory.by_kind:
            raise CloudError(self.store.unread.get(kind, f"the {in_words(kind)}s were not listed"))
        # Only an admin can use what the project's listings leave out.
        may_be_elsewhere = self.cloud.connection.is_admin and not self._is_known(kind, name_or_id)
        if may_be_elsewhere and self.cloud.lookup(kind, name_or_id):
            raise CloudError(f"it uses a {in_words(kind)} of another project, which is not read")
        return []

    def _is_known(self, kind: str, name_or_id: str) -> bool:
        """Say whether the inventory or the dry run has had an object with this name or id."""
        return bool(
            self.inventory.get(name_or_id)
            or any(item.fields["name"] == name_or_id for item in self.inventory.all(kind))
            or any(name == name_or_id for _, name in self.store.made.values())
        )


def copy_cloud(
    cloud: Cloud, store: Store, kinds: Collection[str], ids: Collection[str]
) -> CloudCopy:
    """Copy the part of a real cloud that a change to objects of these kinds can touch.

    `ids` has the ids of the stack's objects. Kinds that are not part of the inventory, such as
    images, are looked up when the dry run first names one, and the types that make them are left
    out. Raises `CloudError` if no copy can be made.
    """
    filler = CopyFiller(cast(OpenStackCloud, cloud), {*ids})
    filler.copy.left_out = {kind for kind in kinds if not reader_for(kind)}
    changed = [*filter(None, map(reader_for, kinds))]
    needed = {kind for reader in changed for kind in (reader.kind.key, *reader.needs)}
    try:
        with ThreadPoolExecutor() as pool:
            prepared = pool.map(filler.prepare, changed)
            inventory = read_inventory(filler.cloud, store, needed, filler.ids)
            list(prepared)
        filler.fill(inventory)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        # One odd object in the project must not keep anybody from applying a plan.
        raise CloudError(f"an answer has an unexpected form ({type(error).__name__})") from error
    return filler.copy
