"""Lists Designate's objects for the inventory."""

from collections.abc import Iterable

from ...clouds import CloudObject
from ...inventory.listings import Listings
from ...inventory.readers import KindReader
from .zones import RECORD_SET, ZONE


class RecordSetReader(KindReader, kind=RECORD_SET):
    """Leaves out the SOA and NS records with which Designate starts every zone."""

    needs = (ZONE,)

    def list_raw(self, listings: Listings) -> Iterable[CloudObject]:
        for raw in listings.cloud.driver(RECORD_SET).list_raw():
            if raw["type"] not in ("SOA", "NS") or raw["name"] != raw["zone_name"]:
                yield raw
