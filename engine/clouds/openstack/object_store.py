"""Swift's containers. A container's name is its id."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ...model.errors import CloudError
from ..contract import CloudObject
from .api import segment
from .failures import ApiError
from .kind import Kind
from .marks import KEY, InMap

if TYPE_CHECKING:
    from .cloud import OpenStackCloud

_HEADER = f"x-container-meta-{KEY}"
_OF_THE_CONTAINER = ("x-container-", "x-storage-policy", "x-timestamp", "x-versions-", "x-history-")


def _on_the_wire(headers: Mapping[str, Any]) -> dict[str, str]:
    """Swift's headers are UTF-8, which HTTP clients take for Latin-1."""
    for name, value in headers.items():
        if not name.isascii() or any(c in f"{name}{value}" for c in "\r\n") or ":" in name:
            raise CloudError(f"{name!r} or its value cannot be sent as a header")
    return {name: str(value).strip().encode().decode("latin-1") for name, value in headers.items()}


class Container(Kind):
    service = "object-store"
    marking = InMap("headers", _HEADER)
    free_ids = True

    def __init__(self, cloud: "OpenStackCloud", noun: str, path: str) -> None:
        super().__init__(cloud, noun, path)
        # By mark: the name under which it was last seen.
        self._seen: dict[str | None, str] = {}

    def raw(self, id: str) -> CloudObject | None:
        try:
            # Without X-Newest, a replica that has not heard of it yet may answer.
            response = self.api.request("HEAD", self.url(id), headers={"X-Newest": "true"})
        except ApiError as error:
            if error.status == 404:
                return None
            raise
        headers = {
            name.lower(): value.encode("latin-1").decode(errors="replace")
            for name, value in response.headers.items()
            if name.lower().startswith(_OF_THE_CONTAINER)
        }
        self._seen[headers.get(_HEADER)] = id
        return {"id": id, "name": id, "url": response.url, "headers": headers}

    def _names(self, path: str) -> Iterator[str]:
        marker = ""
        while page := self.api.perhaps("GET", path or "/", format="json", marker=marker):
            yield from (entry["name"] for entry in page)
            marker = page[-1]["name"]

    def raws(self, **query: Any) -> Iterator[CloudObject]:
        names = [query["name"]] if "name" in query else self._names("")
        return filter(None, map(self.raw, names))

    def candidates(self, mark: str) -> Iterator[CloudObject]:
        # A search takes a call for each container of the account.
        if mark in self._seen:
            yield from self.raws(name=self._seen[mark])
        yield from super().candidates(mark)

    def named(self, name: str) -> list[CloudObject]:
        return []

    def post(self, fields: dict[str, Any]) -> CloudObject:
        name = fields["name"]
        if "/" in name:
            raise CloudError("a container's name cannot hold a '/'")
        # Swift would take the same call for an update of the one that is there.
        if self.raw(name):
            raise CloudError(f"a container named '{name}' exists already")
        self.api.send("PUT", self.url(name), headers=_on_the_wire(fields["headers"]))
        return {"id": name}

    def made(self, raw: CloudObject) -> CloudObject:
        return self.reread(raw["id"])

    def update(self, id: str, fields: Mapping[str, Any]) -> CloudObject:
        self.api.request("POST", self.url(id), headers=_on_the_wire(fields.get("headers") or {}))
        return self.reread(id)

    def do_purge(self, id: str) -> None:
        for name in self._names(self.url(id)):
            # With its slashes quoted, a name such as `../other` stays inside the container.
            self.api.perhaps("DELETE", f"{self.url(id)}/{segment(name)}")

    def delete(self, id: str) -> None:
        try:
            super().delete(id)
        except ApiError as error:
            if error.status == 409:
                raise CloudError(f"container '{id}' is not empty") from None
            raise
