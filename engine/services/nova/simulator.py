"""Simulates key pairs, flavors and host aggregates."""

from collections.abc import Iterable

from ...clouds import ZONE, CloudObject, Fields, describe
from ...clouds.assumptions import assumed_object
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import PROJECT, NameKeyedSimulator, Simulator
from ...model.errors import CloudError
from ...placement import Fleet
from ...placement.names import ZONE_PREFIX


class KeyPairSimulator(NameKeyedSimulator, kind="nova.keypair"):
    """Simulates key pairs, which Nova knows by name."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        if item.get("user_id"):
            store.refuse_duplicate_name(item)  # It counts against that user's own quota.
        else:
            super().create(store, item)


class FlavorSimulator(Simulator, kind="nova.flavor"):
    """Simulates flavors, which have unique names and may be given their ids."""

    def choose_id(self, store: ObjectStore, fields: Fields) -> str | None:
        return fields.get("id")

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        store.refuse_duplicate_name(item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        item.update(fields)  # As in Nova, the projects that have access need not exist any more.

    def do_add_tenant_access(
        self, store: ObjectStore, item: CloudObject, tenant: str | None
    ) -> None:
        item["tenants"] = sorted({*item["tenants"], tenant or PROJECT})

    def do_remove_tenant_access(self, store: ObjectStore, item: CloudObject, tenant: str) -> None:
        item["tenants"] = [id for id in item["tenants"] if id != tenant]


def _set_zone(store: ObjectStore, hosts: Iterable[str], zone: str | None) -> None:
    """Put these hosts of the simulated fleet in an availability zone or, given None, in no zone."""

    def change(fleet: Fleet) -> None:
        providers = dict(fleet.providers)
        for host in hosts:
            names = {n for n in providers[host].aggregates if not n.startswith(ZONE_PREFIX)}
            names |= {ZONE_PREFIX + zone} if zone else set()
            providers[host] = providers[host]._replace(aggregates=frozenset(names))
        fleet.reset(providers.values(), dict(fleet.allocations))

    store.edit_fleet(change)


def _refuse_other_zones(store: ObjectStore, aggregate: CloudObject) -> None:
    """Raise `CloudError` if another aggregate puts one of this one's hosts in another zone."""
    for other in store.all("aggregate"):
        shared = sorted({*other["hosts"]} & {*aggregate["hosts"]})
        if shared and other["id"] != aggregate["id"] and other[ZONE] not in (None, aggregate[ZONE]):
            raise CloudError(
                f"the host '{shared[0]}' is already in the zone '{other[ZONE]}'",
                holders=[other["id"]],
            )


class AggregateSimulator(Simulator, kind="nova.aggregate"):
    """Simulates host aggregates, which put their hosts in their availability zone.

    The field `zoned` lists the hosts whose zone comes from the aggregate, not from the cloud file.
    """

    defaults = {ZONE: None, "hosts": [], "metadata": {}, "zoned": []}

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        store.refuse_duplicate_name(item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        item.update(fields)
        store.refuse_duplicate_name(item)
        self._apply_zone(store, item)

    def after_fleet_change(self, store: ObjectStore) -> None:
        for aggregate in store.all("aggregate"):
            aggregate["zoned"] = []
            self._apply_zone(store, aggregate)
            store.save(aggregate)

    def _apply_zone(self, store: ObjectStore, item: CloudObject) -> None:
        """Put the aggregate's hosts in its zone.

        Refuse a host that is unknown or in another zone.
        """
        zone = item[ZONE]
        if item["zoned"]:
            _set_zone(store, item["zoned"], None)
        fleet = store.fleet()
        item["zoned"] = []
        if fleet is None and zone:
            _refuse_other_zones(store, item)
        for host in item["hosts"]:
            if fleet is None or assumed_object("host", host):
                continue
            if host not in fleet.layout.hosts:
                raise CloudError(f"{describe(item)} needs the host '{host}', which does not exist")
            now = fleet.providers[host].zone
            if zone and now not in (None, zone):
                raise CloudError(f"the host '{host}' is already in the zone '{now}'")
            if zone and not now:
                item["zoned"].append(host)
        if item["zoned"]:
            _set_zone(store, item["zoned"], zone)

    def do_add_host(self, store: ObjectStore, item: CloudObject, host: str) -> None:
        if host in item["hosts"]:
            raise CloudError(f"{describe(item)} already has the host '{host}'")
        self.update(store, item, {"hosts": [*item["hosts"], host]})

    def do_remove_host(self, store: ObjectStore, item: CloudObject, host: str) -> None:
        self.update(store, item, {"hosts": [name for name in item["hosts"] if name != host]})

    def do_set_metadata(self, store: ObjectStore, item: CloudObject, metadata: Fields) -> None:
        merged = {**item["metadata"], **metadata}
        item["metadata"] = {key: value for key, value in merged.items() if value is not None}

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        if item["hosts"]:
            raise CloudError(f"{describe(item)} still has hosts")

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        return {"metadata": item["metadata"] | ({ZONE: item[ZONE]} if item[ZONE] else {})}
