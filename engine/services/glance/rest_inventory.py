"""Lists Glance's images for the inventory."""

from collections.abc import Iterable

from ...clouds import CloudObject
from ...inventory.listings import Listings
from ...inventory.readers import KindReader

# Glance sends 25 images to a page unless it is asked for more, and lowers this to its own limit.
_PAGE_SIZE = 1000


class GlanceReader(KindReader, service="glance"):
    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        return listings.cloud.driver(self.kind.key).list_raw(limit=_PAGE_SIZE)
