"""Lists Swift's containers for the inventory, and copies them for a dry run."""

from collections.abc import Iterable
from typing import cast

from ...clouds import CloudObject
from ...inventory.copying import CopyFiller
from ...inventory.items import InventoryItem
from ...inventory.listings import Listings
from ...inventory.readers import KindReader
from .rest import ContainerDriver


class ContainerReader(KindReader, kind="swift.container"):
    """Lists only names: the account's listing has no headers, and its counts can be minutes old."""

    is_abridged = True

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        names = cast(ContainerDriver, listings.cloud.driver(self.kind.key)).names()
        return ({"id": name, "name": name, "headers": {}} for name in names)

    def copy(self, item: InventoryItem, filler: CopyFiller) -> None:
        count = int(item.fields["headers"].get("x-container-object-count", 0))
        filler.put(item, {"count": count})
