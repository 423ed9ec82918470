"""What Nova has besides servers, and Glance's images."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ...model.errors import CloudError
from ..contract import CloudObject
from ..features import KEYPAIR_PUNCTUATION, NOVA_VERSIONS, has_keypair_punctuation
from .api import Api, segment
from .failures import ApiError
from .kind import Kind, without_nulls
from .marks import KEY, InDescription, Marking
from .sharing import Shared

if TYPE_CHECKING:
    from .cloud import OpenStackCloud

_FLAVOR_SECONDS = 60
_GROUP_PAGE = 1000


class Nova(Kind):
    service = "compute"


class Flavor(Nova):
    marking = InDescription()
    free_ids = True
    detail = "/detail"

    def __init__(self, cloud: "OpenStackCloud", noun: str, path: str) -> None:
        super().__init__(cloud, noun, path)
        self._all = Shared(lambda: list(self.raws()))

    def raws(self, **query: Any) -> Iterable[CloudObject]:
        return super().raws(is_public="none")

    def recent(self, name: str | None) -> list[CloudObject]:
        """Those of this name. Every look at a server asks, so a recent listing will do."""
        for age in (_FLAVOR_SECONDS, self.cloud.poll_seconds):
            if found := [raw for raw in self._all.get(age) if raw["name"] == name]:
                return found
        return []

    def named(self, name: str) -> list[CloudObject]:
        return [self._complete(raw) for raw in self._all.get() if raw["name"] == name]

    def read(self, id: str) -> CloudObject | None:
        raw = self.raw(id)
        return raw and self._complete(raw)

    def view(self, raw: CloudObject) -> CloudObject:
        return super().view(raw) | {
            "is_public": raw.get("os-flavor-access:is_public", True),
            "ephemeral": raw.get("OS-FLV-EXT-DATA:ephemeral") or 0,
            "swap": raw.get("swap") or 0,
        }

    def _complete(self, raw: CloudObject) -> CloudObject:
        item, url = self.view(raw), self.url(raw["id"])
        try:
            if "extra_specs" not in item:
                item["extra_specs"] = self.api.get(f"{url}/os-extra_specs")["extra_specs"]
            if not item["is_public"]:
                access = self.api.get(f"{url}/os-flavor-access")["flavor_access"]
                item["tenants"] = [entry["tenant_id"] for entry in access]
        except ApiError as error:
            if error.status != 403:
                raise
        return item

    def post(self, fields: dict[str, Any]) -> CloudObject:
        renamed = {
            "is_public": "os-flavor-access:is_public",
            "ephemeral": "OS-FLV-EXT-DATA:ephemeral",
        }
        self._all.forget()
        return super().post({renamed.get(name, name): value for name, value in fields.items()})

    def made(self, raw: CloudObject) -> CloudObject:
        return self._complete(raw)

    def update(self, id: str, fields: Mapping[str, Any]) -> CloudObject:
        plain, url = dict(fields), f"{self.url(id)}/os-extra_specs"
        if "extra_specs" in plain:
            specs = {name: str(value) for name, value in (plain.pop("extra_specs") or {}).items()}
            for name in self.api.get(url)["extra_specs"].keys() - specs.keys():
                self.api.perhaps("DELETE", f"{url}/{segment(name)}")
            if specs:
                self.api.call("POST", url, {"extra_specs": specs})
        if plain:
            super().update(id, plain)
        return self._complete(self.need(id))

    def do_add_tenant_access(self, id: str, tenant: str | None = None) -> None:
        self.post_action(id, "addTenantAccess", {"tenant": tenant or self.project_id})

    def do_remove_tenant_access(self, id: str, tenant: str | None = None) -> None:
        self.post_action(id, "removeTenantAccess", {"tenant": tenant or self.project_id})


class KeyPair(Nova):
    """They belong to a user. A stack's are those of the user who made it, whoever runs it now."""

    free_ids = True

    def _owner(self) -> dict[str, str]:
        maker = self.cloud.maker
        return {"user_id": maker} if maker != self.cloud.connection.binding.user_id else {}

    def raw(self, id: str) -> CloudObject | None:
        body = self.api.perhaps("GET", self.url(id), **self._owner())
        return body["keypair"] if body else None

    def raws(self, **query: Any) -> Iterable[CloudObject]:
        return (entry["keypair"] for entry in super().raws(**self._owner()))

    def view(self, raw: CloudObject) -> CloudObject:
        return super().view(raw | {"id": raw["name"]})

    def lookup(self, name_or_id: str) -> CloudObject | None:
        """Among the present user's, which are the ones that a new server can be given."""
        listing = (entry["keypair"] for entry in super().raws())
        return next((self.view(raw) for raw in listing if raw["name"] == name_or_id), None)

    def post(self, fields: dict[str, Any]) -> CloudObject:
        newer = has_keypair_punctuation(fields["name"])
        version = NOVA_VERSIONS[KEYPAIR_PUNCTUATION] if newer else None
        body = {"keypair": self._owner() | without_nulls(fields)}
        response = self.api.send("POST", self.path, body, exactly=version)
        raw: CloudObject = self.api.body_of(response)["keypair"]
        return raw

    def delete(self, id: str) -> None:
        self.api.perhaps("DELETE", self.url(id), **self._owner())


def server_groups(nova: Api, **query: str) -> list[CloudObject]:
    """They are paged by offset, with no link, and a cloud may cap a page lower than was asked."""
    found: dict[str, CloudObject] = {}
    while True:
        answer = nova.get("/os-server-groups", **query, limit=_GROUP_PAGE, offset=len(found))
        if all(group["id"] in found for group in answer["server_groups"]):
            return list(found.values())
        found |= {group["id"]: group for group in answer["server_groups"]}


def policy_of(group: CloudObject) -> str:
    return str(group.get("policy") or group["policies"][0])


class ServerGroup(Nova):
    def raws(self, **query: Any) -> Iterable[CloudObject]:
        return server_groups(self.api)

    def view(self, raw: CloudObject) -> CloudObject:
        return super().view(raw) | {"policy": policy_of(raw)}

    def post(self, fields: dict[str, Any]) -> CloudObject:
        given = {name: value for name, value in fields.items() if value}
        if (self.api.open()[1] or ()) < (2, 64):
            given["policies"] = [given.pop("policy")]
        return super().post(given)


class Aggregate(Nova):
    def lookup(self, name_or_id: str) -> CloudObject | None:
        return (name_or_id.isdecimal() and self.read(name_or_id)) or next(
            iter(self.named(name_or_id)), None
        )

    def raws(self, **query: Any) -> Iterable[CloudObject]:
        return super().raws()

    def do_add_host(self, id: str, host: str) -> None:
        self.post_action(id, "add_host", {"host": host})

    def do_remove_host(self, id: str, host: str) -> None:
        self.post_action(id, "remove_host", {"host": host})

    def do_set_metadata(self, id: str, metadata: Mapping[str, Any]) -> None:
        self.post_action(id, "set_metadata", {"metadata": metadata})


class Listed(Nova):
    """Things that have a name and nothing else."""

    def raw(self, id: str) -> CloudObject | None:
        return next((raw for raw in self.raws() if raw["id"] == id), None)


class Host(Listed):
    def raws(self, **query: Any) -> Iterable[CloudObject]:
        services = self.api.get(self.path, binary="nova-compute")["services"]
        return [{"id": service["host"], "name": service["host"]} for service in services]


class Zone(Listed):
    def raws(self, **query: Any) -> Iterable[CloudObject]:
        zones = self.api.get(self.path)["availabilityZoneInfo"]
        names = (zone["zoneName"] for zone in zones if zone["zoneState"]["available"])
        return [{"id": name, "name": name} for name in names]


class _InProperty(Marking):
    field = KEY

    def on(self, item: CloudObject) -> str | None:
        return item.get(KEY)

    def added(self, value: Any, mark: str) -> str:
        return mark

    def removed(self, value: Any) -> None:
        return None


class Image(Kind):
    """The only ones that are made are servers' snapshots."""

    service = "image"
    marking = _InProperty()

    def raw(self, id: str) -> CloudObject | None:
        raw: CloudObject | None = self.api.perhaps("GET", self.url(id))
        return raw

    def view(self, raw: CloudObject) -> CloudObject:
        item = {name: value for name, value in super().view(raw).items() if name != KEY}
        statuses = {"queued": "saving", "uploading": "saving", "killed": "error"}
        return item | {"status": statuses.get(raw["status"], raw["status"])}

    def named(self, name: str) -> list[CloudObject]:
        # Quoted, since Glance reads a name such as `in:a` as an operator.
        quoted = name.replace("\\", "\\\\").replace('"', '\\"')
        listing = self.raws(name=f'in:"{quoted}"' if ":" in name else name)
        return [self.view(raw) for raw in listing if raw["name"] == name]

    def candidates(self, mark: str) -> Iterable[CloudObject]:
        return self.raws(**{KEY: mark})

    def post(self, fields: dict[str, Any]) -> CloudObject:
        if "instance_uuid" not in fields:
            raise CloudError("an image can only be made from a server")
        nova = self.cloud.connection.api("compute")
        wish = {"createImage": {"name": fields["name"], "metadata": {KEY: fields[KEY]}}}
        response = nova.send("POST", f"/servers/{segment(fields['instance_uuid'])}/action", wish)
        return {
            "id": nova.body_of(response)["image_id"],
            "status": "queued",
            "name": fields["name"],
        }
