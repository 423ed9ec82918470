"""Lists Keystone's objects for the inventory."""

from collections.abc import Iterable

from ...clouds import CloudObject
from ...inventory.listings import Listings
from ...inventory.readers import KindReader
from ...model.errors import CloudError


class KeystoneReader(KindReader, service="keystone"):
    """Refuses a listing that Keystone has cut short with no way to the rest."""

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        driver = listings.cloud.driver(self.kind.key)
        first = driver.api.get(driver.path)
        if (first.get("links") or {}).get("next"):
            return driver.list_raw()
        if first.get("truncated"):
            raise CloudError("Keystone shows only the first of them")
        return list(first[driver.plural])
