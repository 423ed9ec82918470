"""Key pairs, flavors and host aggregates, by Nova's rules."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...model.errors import CloudError
from ...model.plan import Spot
from ...placement import Fleet
from ...placement.providers import ZONE_PREFIX
from ..assumptions import assumed_object
from ..contract import CloudObject
from .books import Books, title
from .kind import PROJECT, Kind, KnownByName

_ZONE = "availability_zone"


class KeyPair(KnownByName):
    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        super().create(books, item, spot)
        books.charge(item, key_pairs=1)


class Flavor(Kind):
    defaults: Mapping[str, Any] = {"is_public": True, "extra_specs": {}, "tenants": []}

    def id_for(self, books: Books, kind: str, fields: Mapping[str, Any]) -> str | None:
        return fields.get("id")

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        books.refuse_namesake(item)

    def do_add_tenant_access(self, books: Books, item: CloudObject, tenant: str | None) -> None:
        item["tenants"] = sorted({*item["tenants"], tenant or PROJECT})

    def do_remove_tenant_access(self, books: Books, item: CloudObject, tenant: str) -> None:
        item["tenants"] = [id for id in item["tenants"] if id != tenant]


def _set_zone(books: Books, hosts: Iterable[str], zone: str | None) -> None:
    def change(fleet: Fleet) -> None:
        providers = dict(fleet.providers)
        for host in hosts:
            others = {
                name for name in providers[host].aggregates if not name.startswith(ZONE_PREFIX)
            }
            named = frozenset(others | ({ZONE_PREFIX + zone} if zone else set()))
            providers[host] = replace(providers[host], aggregates=named)
        fleet.reset(providers.values(), dict(fleet.allocations))

    books.ledger.edit(books.connection, change)


class Aggregate(Kind):
    """`zoned` lists the hosts that have their zone from it, and not from the cloud file."""

    defaults: Mapping[str, Any] = {_ZONE: None, "hosts": [], "metadata": {}, "zoned": []}

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        books.refuse_namesake(item)

    def update(self, books: Books, item: CloudObject, fields: Mapping[str, Any]) -> None:
        item.update(fields)
        books.refuse_namesake(item)
        self.give_zone(books, item)

    def give_zone(self, books: Books, item: CloudObject) -> None:
        zone = item[_ZONE]
        if item["zoned"]:
            _set_zone(books, item["zoned"], None)
        fleet = books.ledger.fleet(books.connection)
        item["zoned"] = []
        for host in item["hosts"]:
            if assumed_object("host", host):
                continue
            if host not in fleet.layout.hosts:
                raise CloudError(f"{title(item)} needs the host '{host}', which does not exist")
            now = fleet.providers[host].zone
            if zone and now not in (None, zone):
                raise CloudError(f"the host '{host}' is already in the zone '{now}'")
            if zone and not now:
                item["zoned"].append(host)
        if item["zoned"]:
            _set_zone(books, item["zoned"], zone)

    def do_add_host(self, books: Books, item: CloudObject, host: str) -> None:
        if host in item["hosts"]:
            raise CloudError(f"{title(item)} already has the host '{host}'")
        self.update(books, item, {"hosts": [*item["hosts"], host]})

    def do_remove_host(self, books: Books, item: CloudObject, host: str) -> None:
        self.update(books, item, {"hosts": [name for name in item["hosts"] if name != host]})

    def do_set_metadata(self, books: Books, item: CloudObject, metadata: Mapping[str, Any]) -> None:
        merged = {**item["metadata"], **metadata}
        item["metadata"] = {key: value for key, value in merged.items() if value is not None}

    def delete(self, books: Books, item: CloudObject) -> None:
        if item["hosts"]:
            raise CloudError(f"{title(item)} still has hosts")

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        return {"metadata": item["metadata"] | ({_ZONE: item[_ZONE]} if item[_ZONE] else {})}


AGGREGATE = Aggregate()
