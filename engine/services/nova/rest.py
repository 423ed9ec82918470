"""REST drivers for Nova's objects other than servers, and the readers of Nova's quotas."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ...clouds import CloudObject, Fields, ObjectKind, Quota
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.driver import RestDriver, without_nulls
from ...clouds.openstack.errors import suppress_status
from ...clouds.openstack.quotas import absolute_limits, limits_reader
from ...clouds.openstack.shared_call import SharedCall
from .features import KEYPAIR_PUNCTUATION, NOVA_VERSIONS, has_keypair_punctuation

if TYPE_CHECKING:
    from ...clouds.openstack.cloud import OpenStackCloud

_FLAVOR_CACHE_SECONDS = 60
# Nova's names for two fields of a flavor.
_FLAVOR_FIELDS = {
    "is_public": "os-flavor-access:is_public",
    "ephemeral": "OS-FLV-EXT-DATA:ephemeral",
}


class FlavorDriver(RestDriver, kind="nova.flavor"):
    """The REST driver for flavors.

    Nova cannot filter them by name, so lookups share a full listing.
    """

    def __init__(self, cloud: "OpenStackCloud", kind: ObjectKind) -> None:
        super().__init__(cloud, kind)
        self._all = SharedCall(lambda: list(self.list_raw()))

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return super().list_raw(is_public="none")

    def list_recent(self, max_age: float) -> list[CloudObject]:
        """Return the flavors as Nova sent them, from a listing at most `max_age` seconds old."""
        return self._all.get(max_age)

    def find_cached(self, name: str | None) -> list[CloudObject]:
        """Return the flavors of this name from a recent listing, as Nova sent them.

        Every read of a server needs this, so the listing is renewed early only if the name is
        missing.
        """
        for age in (_FLAVOR_CACHE_SECONDS, self.cloud.poll_seconds):
            if found := [raw for raw in self._all.get(age) if raw["name"] == name]:
                return found
        return []

    def find_by_name(self, name: str) -> list[CloudObject]:
        return [self._with_details(raw) for raw in self._all.get() if raw["name"] == name]

    def read(self, id: str) -> CloudObject | None:
        raw = self.get_raw(id)
        return raw and self._with_details(raw)

    def from_raw(self, raw: CloudObject) -> CloudObject:
        return super().from_raw(raw) | {
            "is_public": raw.get(_FLAVOR_FIELDS["is_public"], True),
            "ephemeral": raw.get(_FLAVOR_FIELDS["ephemeral"]) or 0,
            "swap": raw.get("swap") or 0,
        }

    def _with_details(self, raw: CloudObject) -> CloudObject:
        """Convert a raw flavor, and add its extra specs and tenants if the user may read them."""
        item, url = self.from_raw(raw), self.url(raw["id"])
        with suppress_status(403):
            if "extra_specs" not in item:
                item["extra_specs"] = self.api.get(f"{url}/os-extra_specs")["extra_specs"]
            if not item["is_public"]:
                access = self.api.get(f"{url}/os-flavor-access")["flavor_access"]
                item["tenants"] = [entry["tenant_id"] for entry in access]
        return item

    def post(self, fields: CloudObject) -> CloudObject:
        self._all.invalidate()
        return super().post({_FLAVOR_FIELDS.get(name, name): v for name, v in fields.items()})

    def from_created(self, raw: CloudObject) -> CloudObject:
        return self._with_details(raw)

    def update(self, id: str, fields: Fields) -> CloudObject:
        plain, url = dict(fields), f"{self.url(id)}/os-extra_specs"
        if "extra_specs" in plain:
            specs = {name: str(value) for name, value in (plain.pop("extra_specs") or {}).items()}
            for name in self.api.get(url)["extra_specs"].keys() - specs.keys():
                self.api.request_or_none("DELETE", f"{url}/{path_segment(name)}")
            if specs:
                self.api.call("POST", url, {"extra_specs": specs})
        if plain:
            super().update(id, plain)
        return self._with_details(self.require_raw(id))

    def do_add_tenant_access(self, id: str, tenant: str | None = None) -> None:
        self.post_action(id, "addTenantAccess", {"tenant": tenant or self.project_id})

    def do_remove_tenant_access(self, id: str, tenant: str) -> None:
        self.post_action(id, "removeTenantAccess", {"tenant": tenant})


class KeyPairDriver(RestDriver, kind="nova.keypair"):
    """The REST driver for key pairs, each of which belongs to a user.

    A stack's key pairs are those of the user who created the stack, whoever runs it now. The id
    and the name of any other user's are `USER_ID:NAME`. Nova allows no colon in a name.
    """

    def _owner_filter(self, id: str = "") -> dict[str, str]:
        """Return the query that names a key pair's user, if that is not the present one."""
        owner = id.rpartition(":")[0] or self.cloud.creator_id
        return {"user_id": owner} if owner != self.cloud.connection.binding.user_id else {}

    def url(self, id: str) -> str:
        return super().url(id.rpartition(":")[2])

    def get_raw(self, id: str) -> CloudObject | None:
        body = self.api.request_or_none("GET", self.url(id), **self._owner_filter(id))
        return body["keypair"] if body else None

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return (entry["keypair"] for entry in super().list_raw(**self._owner_filter()))

    def from_raw(self, raw: CloudObject) -> CloudObject:
        is_creators = raw.get("user_id") in (None, self.cloud.creator_id)
        name = raw["name"] if is_creators else f"{raw['user_id']}:{raw['name']}"
        return super().from_raw(raw | {"id": name, "name": name})

    def lookup(self, name_or_id: str) -> CloudObject | None:
        """Find a key pair among the present user's, since a new server can use only those."""
        if ":" in name_or_id:
            return self.read(name_or_id)
        listing = (entry["keypair"] for entry in super().list_raw())
        return next((self.from_raw(raw) for raw in listing if raw["name"] == name_or_id), None)

    def post(self, fields: CloudObject) -> CloudObject:
        if fields.get("user_id"):
            fields = fields | {"name": fields["name"].removeprefix(f"{fields['user_id']}:")}
        newer = has_keypair_punctuation(fields["name"])
        version = NOVA_VERSIONS[KEYPAIR_PUNCTUATION] if newer else None
        body = {"keypair": self._owner_filter() | without_nulls(fields)}
        response = self.api.send("POST", self.path, body, exactly=version)
        raw: CloudObject = self.api.parse_body(response)["keypair"]
        return raw

    def delete(self, id: str) -> None:
        self.api.request_or_none("DELETE", self.url(id), **self._owner_filter(id))


class ServerGroupDriver(RestDriver, kind="nova.server_group"):
    """The REST driver for server groups, which have a list of `policies` before API 2.64."""

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return self.api.list_by_offset(self.path, self.plural)

    def from_raw(self, raw: CloudObject) -> CloudObject:
        return super().from_raw(raw) | {"policy": raw.get("policy") or raw["policies"][0]}

    def post(self, fields: CloudObject) -> CloudObject:
        given = {name: value for name, value in fields.items() if value}
        if (self.api.open()[1] or ()) < (2, 64):
            given["policies"] = [given.pop("policy")]
        return super().post(given)


class AggregateDriver(RestDriver, kind="nova.aggregate"):
    """The REST driver for host aggregates. Their ids are numbers, and listings take no filter."""

    def lookup(self, name_or_id: str) -> CloudObject | None:
        by_id = self.read(name_or_id) if name_or_id.isdecimal() else None
        return by_id or next(iter(self.find_by_name(name_or_id)), None)

    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        return super().list_raw()

    def act(self, id: str, action: str, arguments: Fields) -> None:
        """Post `add_host`, `remove_host` or `set_metadata`, which Nova knows by the same names."""
        self.post_action(id, action, arguments)


class NameListDriver(RestDriver):
    """A REST driver for objects with only a name, which Nova can list but not show singly."""

    def get_raw(self, id: str) -> CloudObject | None:
        return next((raw for raw in self.list_raw() if raw["id"] == id), None)


class HostDriver(NameListDriver, kind="nova.host"):
    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        services = self.api.get(self.path, binary="nova-compute")["services"]
        return [{"id": service["host"], "name": service["host"]} for service in services]


class ZoneDriver(NameListDriver, kind="nova.availability_zone"):
    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        zones = self.api.get(self.path)["availabilityZoneInfo"]
        names = (zone["zoneName"] for zone in zones if zone["zoneState"]["available"])
        return [{"id": name, "name": name} for name in names]


def _read_key_pair_quota(cloud: "OpenStackCloud") -> dict[str, Quota]:
    limit = absolute_limits(cloud.connection.api("compute"))["maxTotalKeypairs"]
    return {"key_pairs": Quota(limit, len(cloud.search("keypair")))}


_LIMITS = {
    "instances": ("maxTotalInstances", "totalInstancesUsed"),
    "cores": ("maxTotalCores", "totalCoresUsed"),
    "ram": ("maxTotalRAMSize", "totalRAMUsed"),
    "server_groups": ("maxServerGroups", "totalServerGroupsUsed"),
}
QUOTA_READERS = [limits_reader("compute", _LIMITS), (["key_pairs"], _read_key_pair_quota)]
