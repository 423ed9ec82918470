"""The drivers for children and singletons, and the choice of a kind's driver."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ..contract import CloudObject, Fields
from ..discovery import load_service
from ..kinds import ObjectKind
from .api import path_segment
from .api_settings import Version
from .driver import DRIVERS, RestDriver
from .errors import suppress_status

if TYPE_CHECKING:
    from .cloud import OpenStackCloud


class ChildDriver(RestDriver):
    """The driver for objects whose URL is below a parent's, such as a pool's members.

    It caches the parent id of each object.
    """

    def __init__(self, cloud: "OpenStackCloud", kind: ObjectKind) -> None:
        super().__init__(cloud, kind)
        self._parent_field = kind.api.parent_field
        self._parent_ids: dict[str, str] = {}

    def _read_parents(self) -> list[str]:
        """Return the parents that may have children, and learn those that they list."""
        assert self.kind.api.parent
        kind, listed_in = self.kind.api.parent
        if not listed_in:
            return [parent["id"] for parent in self.cloud.driver(kind).list_raw()]
        parents = [parent for parent in self.cloud.driver(kind).list_raw() if parent.get(listed_in)]
        self._parent_ids |= {child["id"]: p["id"] for p in parents for child in p[listed_in]}
        return [parent["id"] for parent in parents]

    def _below(self, parent_id: str) -> str:
        return self.path.format_map({self._parent_field: path_segment(parent_id)})

    def url(self, id: str) -> str:
        if id not in self._parent_ids:
            self.require_raw(id)
        return f"{self._below(self._parent_ids[id])}/{path_segment(id)}"

    def get_raw(self, id: str) -> CloudObject | None:
        assert self.kind.api.parent
        if id not in self._parent_ids and self.kind.api.parent[1]:
            self._read_parents()
        elif id not in self._parent_ids:
            # The whole listing is read, so that the next child's parent is known.
            return {raw["id"]: raw for raw in self.list_raw()}.get(id)
        return super().get_raw(id) if id in self._parent_ids else None

    def list_raw(self, **query: Any) -> Iterator[CloudObject]:
        only = query.pop(self._parent_field, None)
        for parent in [only] if only else self._read_parents():
            with suppress_status(404):  # The parent has gone since it was listed.
                for raw in self.list_at(self._below(parent), **query):
                    self._parent_ids[raw["id"]] = parent
                    yield raw

    def from_raw(self, raw: CloudObject) -> CloudObject:
        parent = raw.get(self._parent_field) or self._parent_ids[raw["id"]]
        return super().from_raw(raw) | {self._parent_field: parent}

    def post(self, fields: dict[str, Any]) -> CloudObject:
        body = dict(fields)
        parent = body.pop(self._parent_field)
        response = self.api.send("POST", self._below(parent), self.wrap(body))
        raw = self.unwrap(self.api.parse_body(response))
        self._parent_ids[raw["id"]] = parent
        return raw

    def delete(self, id: str) -> None:
        if id in self._parent_ids or self.get_raw(id):
            super().delete(id)


class SingletonDriver(RestDriver):
    """The driver for objects of which each owner always has one, such as a project's quotas."""

    # What follows a singleton's address in that of its defaults.
    defaults_path = "/defaults"
    # The microversion that its calls may not exceed.
    at_most: Version | None = None

    def _owner_id(self, id: str) -> str:
        return id.removeprefix(self.kind.singleton_id(""))

    def url(self, id: str) -> str:
        return super().url(self._owner_id(id))

    def _get(self, url: str) -> CloudObject:
        return self.unwrap(self.api.call("GET", url, at_most=self.at_most))

    def get_raw(self, id: str) -> CloudObject | None:
        owner = self._owner_id(id)
        identity = {"id": self.kind.singleton_id(owner), self.kind.api.owner_field: owner}
        with suppress_status(400, 404):  # Nova answers 400 for a project that has been deleted.
            return self._get(self.url(id)) | identity
        return None

    def lookup(self, name_or_id: str) -> CloudObject | None:
        return self.read(name_or_id)

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        """List the singleton of the owner that the query names, or else the project's."""
        owner = query.get(self.kind.api.owner_field, self.project_id)
        return [*filter(None, [self.get_raw(self.kind.singleton_id(owner))])]

    def create(self, fields: Fields, mark: str) -> CloudObject:
        plain = dict(fields)
        return self.update(self.kind.singleton_id(plain.pop(self.kind.api.owner_field)), plain)

    def update(self, id: str, fields: Fields) -> CloudObject:
        self.api.call("PUT", self.url(id), self.wrap(fields), at_most=self.at_most)
        return self.reread(id)

    def do_reset(self, id: str, names: list[str]) -> None:
        """Give the named fields their defaults again, and leave the others as they are."""
        current = self.require_raw(id)
        defaults = self._get(self.url(id) + self.defaults_path)
        defaults.pop("id", None)
        others = {
            name: current[name]
            for name, default in defaults.items()
            if name not in names and current.get(name) not in (None, default)
        }
        if others:
            self.restore(id, {name: defaults[name] for name in names if name in defaults}, others)
        else:
            self.delete(id)

    def restore(self, id: str, defaults: Fields, others: Fields) -> None:
        """Set some fields to their `defaults`, where a delete would reset the `others` too."""
        with suppress_status(400):
            self.update(id, defaults)
            return
        # The service refuses to set a limit below what is in use, but not to reset it.
        self.delete(id)
        self.update(id, others)


def make_driver(cloud: "OpenStackCloud", kind: ObjectKind) -> RestDriver:
    """Return a new driver of the kind's own class, or else its service's, or the generic one."""
    load_service(kind.service, "rest")
    driver = DRIVERS.get(kind.name) or DRIVERS.get(kind.service, RestDriver)
    shape = ChildDriver if kind.api.parent else SingletonDriver if kind.api.owner_field else None
    if shape and not issubclass(driver, shape):
        driver = type(kind.name, (shape, driver), {})
    return driver(cloud, kind)
