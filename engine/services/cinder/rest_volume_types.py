"""REST drivers for volume types, their encryption and QoS specs."""

from collections.abc import Iterable
from typing import Any

from ...clouds import CloudObject, Fields
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.driver import RestDriver, without_nulls
from ...clouds.openstack.driver_shapes import ChildDriver
from ...clouds.openstack.errors import suppress_status
from .volume_types import DEFAULT_CONSUMER, ENCRYPTION, QOS_SPECS


class VolumeTypeDriver(RestDriver, kind="cinder.volume_type"):
    """The REST driver for volume types, whose extra specs and projects have calls of their own.

    Its listing includes the private ones that the user can see.
    """

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return super().list_raw(is_public="none")

    def _projects(self, id: str) -> set[str]:
        listed = self.api.get(f"{self.url(id)}/os-volume-type-access")["volume_type_access"]
        return {entry["project_id"] for entry in listed}

    def read(self, id: str) -> CloudObject | None:
        item = super().read(id)
        if item and item.get("is_public") is False:
            with suppress_status(403):
                item["projects"] = sorted(self._projects(id))
        return item

    def post(self, fields: CloudObject) -> CloudObject:
        plain = dict(fields)
        plain["os-volume-type-access:is_public"] = plain.pop("is_public", True)
        return super().post(plain)

    def update(self, id: str, fields: Fields) -> CloudObject:
        plain, before = dict(fields), self.require_raw(id)
        specs, projects = plain.pop("extra_specs", None), plain.pop("projects", None)
        if specs is not None:
            self._set_extra_specs(id, before.get("extra_specs") or {}, specs)
        # Only a private type's projects can be changed.
        if projects is not None and not before["is_public"]:
            for project in self._projects(id) - {*projects}:
                self.post_action(id, "removeProjectAccess", {"project": project})
        if plain:
            super().update(id, plain)
        for project in {*projects} - self._projects(id) if projects else ():
            self.post_action(id, "addProjectAccess", {"project": project})
        return self.reread(id)

    def _set_extra_specs(self, id: str, old: Fields, new: Fields) -> None:
        url = f"{self.url(id)}/extra_specs"
        if changed := {name: value for name, value in new.items() if old.get(name) != value}:
            self.api.call("POST", url, {"extra_specs": changed})
        for name in old.keys() - new.keys():
            self.api.request_or_none("DELETE", f"{url}/{path_segment(name)}")

    def do_associate(self, id: str, to: str) -> None:
        self.api.get(f"/qos-specs/{path_segment(to)}/associate", vol_type_id=id)

    def do_disassociate(self, id: str, to: str) -> None:
        self.api.get(f"/qos-specs/{path_segment(to)}/disassociate", vol_type_id=id)


class EncryptionDriver(ChildDriver, kind=ENCRYPTION):
    """The REST driver for encryption. Where a listing would be, a type shows its one or none."""

    def list_at(self, path: str, /, **query: Any) -> Iterable[CloudObject]:
        raw = self.api.get(path)
        return [raw | {"id": raw["encryption_id"]}] if raw else []

    def get_raw(self, id: str) -> CloudObject | None:
        found = self.list_raw(volume_type_id=self._parent_ids.get(id))
        return next((raw for raw in found if raw["id"] == id), None)

    def post(self, fields: CloudObject) -> CloudObject:
        plain = without_nulls(fields)
        parent = plain.pop("volume_type_id")
        self.api.send("POST", self._below(parent), self.wrap(plain))
        return {"volume_type_id": parent}

    def from_created(self, raw: CloudObject) -> CloudObject:
        return self.search(**raw)[0]

    def update(self, id: str, fields: Fields) -> CloudObject:
        self.api.call("PUT", self.url(id), self.wrap(fields))
        return self.reread(id)


class QoSSpecsDriver(RestDriver, kind=QOS_SPECS):
    """The REST driver for QoS specs, which are sent beside the name but shown under `specs`."""

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return super().list_raw()  # Cinder's filter by name finds nothing.

    def from_raw(self, raw: CloudObject) -> CloudObject:
        return super().from_raw(raw) | {"specs": raw["specs"] | {"consumer": raw["consumer"]}}

    def post(self, fields: CloudObject) -> CloudObject:
        return super().post(fields["specs"] | {"name": fields["name"]})

    def update(self, id: str, fields: Fields) -> CloudObject:
        wanted = DEFAULT_CONSUMER | fields["specs"]
        self.api.call("PUT", self.url(id), self.wrap(wanted))
        if stale := sorted(self.require_raw(id)["specs"].keys() - wanted.keys()):
            self.api.call("PUT", f"{self.url(id)}/delete_keys", {"keys": stale})
        return self.reread(id)
