"""The REST calls for Swift's containers. A container's name is its id."""

import uuid
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import quote

from ...clouds import CloudObject, Fields
from ...clouds.openstack.driver import RestDriver
from ...clouds.openstack.errors import ApiError
from ...model.errors import CloudError
from .headers import MADE_FOR_GUESTS, MARK_HEADER, TEMP_URL_KEY, ContainerNotEmpty

_CONTAINER_HEADER_PREFIXES = (
    "x-container-",
    "x-storage-policy",
    "x-timestamp",
    "x-versions-",
    "x-history-",
)
# Settings by which deleting an object would change another container, and how each is turned off.
# With an archive, Swift moves the previous version back, or adds a copy. Sync repeats the delete.
_CROSS_CONTAINER_SETTINGS = {
    "x-versions-location": {"X-Remove-Versions-Location": "true"},
    "x-history-location": {"X-Remove-History-Location": "true"},
    "x-container-sync-to": {"X-Container-Sync-To": ""},
}
# This header is present, as true or false, on a container that may hold older versions of objects.
_VERSIONED = "x-versions-enabled"


def encode_headers(headers: Fields) -> dict[str, str]:
    """Encode header values as the UTF-8 that Swift expects, though HTTP clients write Latin-1.

    Raise `CloudError` for a name or a value that cannot be a header.
    """
    for name, value in headers.items():
        if not name.isascii() or any(c in f"{name}{value}" for c in "\r\n") or ":" in name:
            raise CloudError(f"{name!r} or its value cannot be sent as a header")
    return {name: str(value).strip().encode().decode("latin-1") for name, value in headers.items()}


def decode_headers(headers: Mapping[str, str], prefixes: tuple[str, ...]) -> dict[str, str]:
    """Return the headers whose names have one of these prefixes, with values read as UTF-8."""
    return {
        name.lower(): value.encode("latin-1").decode(errors="replace")
        for name, value in headers.items()
        if name.lower().startswith(prefixes)
    }


class ContainerDriver(RestDriver, kind="swift.container"):
    """The REST driver for containers. Swift keeps their settings in headers, not in JSON bodies."""

    @cached_property
    def _names_by_mark(self) -> dict[str | None, str]:
        """A cache of the container name under which each ownership mark was last seen."""
        return {}

    def get_raw(self, id: str) -> CloudObject | None:
        try:
            # Without X-Newest, a replica that does not have the container yet may answer.
            response = self.api.request("HEAD", self.url(id), headers={"X-Newest": "true"})
        except ApiError as error:
            if error.status == 404:
                return None
            raise
        headers = decode_headers(response.headers, _CONTAINER_HEADER_PREFIXES)
        if headers.get(MADE_FOR_GUESTS) == "private":
            headers.pop(TEMP_URL_KEY, None)  # It is a secret, and the inventory shows headers.
        self._names_by_mark[headers.get(MARK_HEADER)] = id
        return {"id": id, "name": id, "url": response.url, "headers": headers}

    def listing(self, path: str, **query: str) -> Iterator[CloudObject]:
        """Yield every entry in the listing of an account or a container, page by page."""
        while page := self.api.request_or_none("GET", path, format="json", **query):
            yield from page
            query["marker"] = page[-1]["name"]
            if "version_id" in page[-1]:
                query["version_marker"] = page[-1]["version_id"]

    def names(self) -> Iterator[str]:
        """Yield the names of the account's containers."""
        return (entry["name"] for entry in self.listing("/"))

    def list_raw(self, **query: Any) -> Iterator[CloudObject]:
        names = [query["name"]] if "name" in query else self.names()
        return filter(None, map(self.get_raw, names))

    def mark_candidates(self, mark: str) -> Iterator[CloudObject]:
        # Try the remembered name first, since a search takes a call for each container of the
        # account.
        if mark in self._names_by_mark:
            yield from self.list_raw(name=self._names_by_mark[mark])
        yield from super().mark_candidates(mark)

    def find_by_name(self, name: str) -> list[CloudObject]:
        return []

    def post(self, fields: CloudObject) -> CloudObject:
        name = fields["name"]
        if "/" in name:
            raise CloudError("a container's name cannot hold a '/'")
        # Swift would treat this PUT as an update of an existing container.
        if self.get_raw(name):
            raise CloudError(f"a container named '{name}' exists already")
        # Remember the name now: if the answer is lost, the account may not list it for a while.
        self._names_by_mark[fields["headers"].get(MARK_HEADER)] = name
        self.api.send("PUT", self.url(name), headers=encode_headers(fields["headers"]))
        return {"id": name}

    def from_created(self, raw: CloudObject) -> CloudObject:
        return self.reread(raw["id"])

    def update(self, id: str, fields: Fields) -> CloudObject:
        self.api.request("POST", self.url(id), headers=encode_headers(fields.get("headers") or {}))
        return self.reread(id)

    def do_put(self, id: str, headers: Fields) -> None:
        """Make a container with these headers, or set them on the one that exists."""
        self.api.request("PUT", self.url(id), headers=encode_headers(headers))

    def do_purge(self, id: str) -> None:
        """Delete a container's objects and their older versions, and nothing in another container.

        The segments of a large object and the target of a link stay, unless they are in it too.
        """
        item = self.get_raw(id)
        if item is None:
            return
        self._isolate(id, item["headers"])
        if _VERSIONED in item["headers"]:
            for entry in self.listing(self.url(id), versions=""):
                self._delete_object(id, entry["name"], **{"version-id": entry["version_id"]})
        for entry in self.listing(self.url(id)):
            self._delete_object(id, entry["name"])

    def _isolate(self, id: str, headers: Mapping[str, str]) -> None:
        """Turn off versioning and sync, so that deleting an object changes no other container."""
        changes = {_VERSIONED: "false"} if headers.get(_VERSIONED, "").lower() == "true" else {}
        for setting in _CROSS_CONTAINER_SETTINGS.keys() & headers.keys():
            changes |= _CROSS_CONTAINER_SETTINGS[setting]
        if not changes:
            return
        now = self.update(id, {"headers": changes})["headers"]
        if left := [setting for setting in _CROSS_CONTAINER_SETTINGS if now.get(setting)]:
            raise CloudError(
                f"Swift keeps {left[0]} on container '{id}', so emptying it would change another"
            )

    def _delete_object(self, id: str, name: str, **query: str) -> None:
        # HTTP clients resolve `.` and `..` in a path, but not between slashes that are quoted.
        if {".", ".."}.isdisjoint(name.split("/")):
            path = f"{self.url(id)}/{quote(name, safe='')}"
        else:
            self._refuse_if_paths_are_resolved(id)
            path = self.url(f"{id}/{name}")
        self.api.request_or_none("DELETE", path, **query)

    def _refuse_if_paths_are_resolved(self, id: str) -> None:
        """Raise `CloudError` if a proxy in front of Swift resolves `..` even in a quoted path.

        Deleting an object with `..` in its name could then reach outside the container.
        """
        if self.get_raw(f"{id}/{uuid.uuid4().hex}/.."):
            raise CloudError(
                f"container '{id}' holds an object with '.' or '..' in its path, and a proxy in "
                "front of Swift would send the delete elsewhere; remove that object yourself"
            )

    def delete(self, id: str) -> None:
        try:
            super().delete(id)
        except ApiError as error:
            if error.status == 409:
                raise ContainerNotEmpty(
                    f"container '{id}' still lists objects, or older versions"
                ) from None
            raise
