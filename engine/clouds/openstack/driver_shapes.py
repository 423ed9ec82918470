"""The drivers for children and singletons, and the choice of a kind's driver."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ..contract import CloudObject, Fields
from ..discovery import load_service
from ..kinds import ObjectKind
from .api import path_segment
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
            return next((raw for raw in self.list_raw() if raw["id"] == id), None)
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

    def _owner_id(self, id: str) -> str:
        return id.removeprefix(self.kind.singleton_id(""))

    def url(self, id: str) -> str:
        return super().url(self._owner_id(id))

    def get_raw(self, id: str) -> CloudObject | None:
        raw, owner = super().get_raw(id), self._owner_id(id)
        return raw and raw | {"id": self.kind.singleton_id(owner), self.kind.api.owner_field: owner}

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        """List the singleton of the owner that the query names, or else the project's."""
        owner = query.get(self.kind.api.owner_field, self.project_id)
        return [*filter(None, [self.get_raw(self.kind.singleton_id(owner))])]

    def create(self, fields: Fields, mark: str) -> CloudObject:
        plain = dict(fields)
        return self.update(self.kind.singleton_id(plain.pop(self.kind.api.owner_field)), plain)

    def update(self, id: str, fields: Fields) -> CloudObject:
        self.api.call("PUT", self.url(id), self.wrap(fields))
        return self.reread(id)

    def defaults(self, id: str) -> CloudObject:
        """Return the fields that a delete would leave."""
        return self.unwrap(self.api.get(f"{self.url(id)}/defaults"))

    def do_reset(self, id: str, names: list[str]) -> None:
        """Give the named fields their defaults again, and leave the others as they are."""
        if current := self.get_raw(id):
            defaults = {n: value for n, value in self.defaults(id).items() if n != "id"}
            others = defaults.keys() - {*names}
            if all(current.get(name) in (None, defaults[name]) for name in others):
                self.delete(id)
            elif fields := {name: defaults[name] for name in names if name in defaults}:
                self.restore(id, fields)

    def restore(self, id: str, defaults: Fields) -> None:
        """Set some fields to their defaults, where a delete would reset others too."""
        self.update(id, defaults)


def make_driver(cloud: "OpenStackCloud", kind: ObjectKind) -> RestDriver:
    """Return a new driver of the kind's own class, or else its service's, or the generic one."""
    load_service(kind.service, "rest")
    driver = DRIVERS.get(kind.name) or DRIVERS.get(kind.service, RestDriver)
    shape = ChildDriver if kind.api.parent else SingletonDriver if kind.api.owner_field else None
    if shape and not issubclass(driver, shape):
        driver = type(kind.name, (shape, driver), {})
    return driver(cloud, kind)
