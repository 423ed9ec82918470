"""Simulates zones and record sets, with the rules that Designate enforces."""

from ipaddress import ip_address

from ...clouds import ASSUMED, CloudObject, Fields, describe, in_use_error
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import Simulator
from ...model.errors import CloudError
from .zones import RECORD_SET, ZONE

_ADDRESS_VERSIONS = {"A": 4, "AAAA": 6}


class ZoneSimulator(Simulator, kind=ZONE):
    """Keeps the names of zones unique, and deletes no zone that has another below it."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        if not item["name"].endswith(".") or item["name"].count(".") < 2:
            raise CloudError("a zone's name needs two labels and a final dot, as in 'example.org.'")
        if item["type"] == "PRIMARY" and item["masters"]:
            raise CloudError("only a SECONDARY zone has primaries")
        store.refuse_duplicate_name(item)
        super().create(store, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, {**fields, "serial": item["serial"] + 1})

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        if below := [zone for zone in store.all(ZONE) if zone["name"].endswith(f".{item['name']}")]:
            raise in_use_error(item, below)


def _is_address(text: str, version: int) -> bool:
    try:
        return ip_address(text).version == version
    except ValueError:
        return False


class RecordSetSimulator(Simulator, kind=RECORD_SET):
    """Refuses a name outside the zone, a duplicate, and a CNAME beside any other record."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        zone, name, record_type = store.require(ZONE, item["zone_id"]), item["name"], item["type"]
        if not zone.get(ASSUMED) and not f".{name}".endswith(f".{zone['name']}"):
            raise CloudError(f"the name '{name}' is not in {describe(zone)}")
        if record_type == "SOA" or (name == zone["name"] and record_type in ("NS", "CNAME")):
            raise CloudError(f"a zone can be given no {record_type} record of this name")
        for other in store.find_by_name(RECORD_SET, name):
            clashes = other["type"] == record_type or "CNAME" in (other["type"], record_type)
            if clashes and other["zone_id"] == zone["id"] and other["id"] != item["id"]:
                message = f"{describe(other)} already exists, with the type {other['type']}"
                raise CloudError(message, holders=[other["id"]])
        self.update(store, item, dict(item))

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, fields)
        if item["type"] == "CNAME" and len(item["records"]) > 1:
            raise CloudError("a CNAME has only one record")
        version = _ADDRESS_VERSIONS.get(item["type"])
        if version and not all(_is_address(record, version) for record in item["records"]):
            raise CloudError(f"each {item['type']} record must be an IPv{version} address")
