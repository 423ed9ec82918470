"""Reads the inventory of the local cloud."""

import time

from ..clouds.simulated.cloud import LocalCloud
from ..clouds.simulated.sealing import OUTLINE
from ..store import Store
from .items import ItemBuilder
from .snapshot import ProjectInventory

_ENCRYPTED = "some of them are encrypted, and the state's key is not given"


def read_local_inventory(cloud: LocalCloud, store: Store) -> ProjectInventory:
    """Read all that the local cloud holds, in the order in which it was made."""
    began, objects, builder = time.monotonic(), cloud.objects(), ItemBuilder(store)
    items = [builder.build(fields["kind"], fields) for fields in objects]
    unread = {fields["kind"]: _ENCRYPTED for fields in objects if fields.get(OUTLINE)}
    return ProjectInventory(items, unread, began)
