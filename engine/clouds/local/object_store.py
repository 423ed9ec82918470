"""Containers, by Swift's rules. They hold a count of objects, and no data."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from ...model.errors import CloudError
from ...model.plan import Spot
from ..containers import ACCESS_HEADERS, NotEmpty, access_fault, stored_headers
from ..contract import CloudObject
from .books import Books, title
from .kind import PROJECT, KnownByName

# A name that is reserved never to resolve.
_ACCOUNT = f"https://object-store.invalid/v1/AUTH_{PROJECT}"


class Container(KnownByName):
    defaults: Mapping[str, Any] = {"headers": {}, "count": 0}

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        super().create(books, item, spot)
        given, item["headers"] = item["headers"], {}
        self.update(books, item, {"headers": given})

    def update(self, books: Books, item: CloudObject, fields: Mapping[str, Any]) -> None:
        given = stored_headers(fields.get("headers", {}))
        for name in ACCESS_HEADERS:
            if why := access_fault(name, given.get(name, "")):
                raise CloudError(why)
        headers = stored_headers(item["headers"]) | given
        item.update(fields, headers={name: value for name, value in headers.items() if value})

    def do_purge(self, books: Books, item: CloudObject) -> None:
        item["count"] = 0

    def delete(self, books: Books, item: CloudObject) -> None:
        if item["count"]:
            raise NotEmpty(f"{title(item)} is not empty")

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        usage = {"x-container-object-count": str(item["count"]), "x-container-bytes-used": "0"}
        return {
            "url": f"{_ACCOUNT}/{quote(item['name'], safe='')}",
            "headers": item["headers"] | usage,
        }
