"""Simulates Swift's containers. Each holds a count of objects, and no data."""

from urllib.parse import quote

from ...clouds import CloudObject, Fields, describe
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import PROJECT, NameKeyedSimulator
from ...model.errors import CloudError
from .headers import ACCESS_HEADERS, ContainerNotEmpty, access_list_error, stored_headers

# The `.invalid` domain is reserved, and never resolves.
_ACCOUNT = f"https://object-store.invalid/v1/AUTH_{PROJECT}"


class ContainerSimulator(NameKeyedSimulator, kind="swift.container"):
    """Merges and normalises headers as Swift does, and deletes only an empty container."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        self.update(store, item, {"headers": item["headers"]})

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        given = stored_headers(fields.get("headers", {}))
        for name in ACCESS_HEADERS:
            if why := access_list_error(name, given.get(name, "")):
                raise CloudError(why)
        headers = stored_headers(item["headers"]) | given
        item.update(fields, headers={name: value for name, value in headers.items() if value})

    def do_purge(self, store: ObjectStore, item: CloudObject) -> None:
        item["count"] = 0

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        if item["count"]:
            raise ContainerNotEmpty(f"{describe(item)} is not empty")

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        usage = {"x-container-object-count": str(item["count"]), "x-container-bytes-used": "0"}
        return {
            "url": f"{_ACCOUNT}/{quote(item['name'], safe='')}",
            "headers": item["headers"] | usage,
        }
