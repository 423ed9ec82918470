"""The quirks of Keystone's API, and its calls for role assignments and group membership."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ...clouds import CloudObject
from ...clouds.openstack.api import path_segment
from ...clouds.openstack.driver import RestDriver, without_nulls
from .credentials import CREDENTIAL
from .scoped_names import split_domain


class KeystoneDriver(RestDriver, service="keystone"):
    """Leaves null fields out of a create, and finds a name in a given domain."""

    def post(self, fields: CloudObject) -> CloudObject:
        return super().post(without_nulls(fields))

    def find_by_name(self, name: str) -> list[CloudObject]:
        found = super().find_by_name(name)
        if not found and (scoped := split_domain(name)):
            domain = self.cloud.lookup("domain", scoped[1])
            return self.search(name=scoped[0], domain_id=domain["id"]) if domain else []
        return found


class DomainDriver(KeystoneDriver, kind="keystone.domain"):
    """Deletes only an empty domain, since Keystone would delete all that is in it."""

    def delete(self, id: str) -> None:
        if self.get_raw(id):
            for kind in ("project", "user", "group", "role"):
                self.refuse_if_used(id, kind, self.cloud.search(kind, domain_id=id))
            self.update(id, {"enabled": False})  # Keystone deletes no domain that is enabled.
            super().delete(id)


class CredentialDriver(KeystoneDriver, kind=CREDENTIAL):
    """Packs an EC2 credential's two keys into its `blob`, and reads back only the access key."""

    def post(self, fields: CloudObject) -> CloudObject:
        blob = json.dumps({name: fields[name] for name in ("access", "secret")})
        owner = {"user_id": fields["user_id"], "project_id": self.project_id}
        return super().post({"type": "ec2", "blob": blob} | owner)

    def from_raw(self, raw: CloudObject) -> CloudObject:
        item = super().from_raw(raw)
        blob = item.pop("blob", "")
        with suppress(ValueError, TypeError, KeyError):
            item["access"] = json.loads(blob)["access"]
        return item


class RegionDriver(KeystoneDriver, kind="keystone.region"):
    """Refuses to delete a region that has others below it, which Keystone would delete too."""

    def find_by_name(self, name: str) -> list[CloudObject]:
        return []  # A region has only an id.

    def delete(self, id: str) -> None:
        self.refuse_if_used(id, "region", self.search(parent_region_id=id))
        super().delete(id)


class ServiceDriver(KeystoneDriver, kind="keystone.service"):
    """Refuses to delete a service that has endpoints, which Keystone would delete too."""

    def delete(self, id: str) -> None:
        self.refuse_if_used(id, "endpoint", self.cloud.search("keystone.endpoint", service_id=id))
        super().delete(id)


class EndpointDriver(KeystoneDriver, kind="keystone.endpoint"):
    def list_raw(self, **query: Any) -> Iterable[CloudObject]:
        # Keystone refuses a filter by name or URL.
        return super().list_raw(**{k: v for k, v in query.items() if k not in ("name", "url")})


class ProjectDriver(KeystoneDriver, kind="keystone.project"):
    def lookup(self, name_or_id: str) -> CloudObject | None:
        """Find a project by name or id.

        The user's own project is always fetched by id, since a non-admin may be unable to list
        projects.
        """
        own = self.cloud.connection.binding
        return super().lookup(own.project_id if name_or_id == own.project else name_or_id)


class RoleHolderDriver(KeystoneDriver, kind="keystone.group"):
    """The REST driver for groups, and the base of that for users.

    It reads role assignments into the field `roles`.
    """

    def read(self, id: str) -> CloudObject | None:
        item = super().read(id)
        return item and item | self.memberships(id)

    def find_by_name(self, name: str) -> list[CloudObject]:
        return [item | self.memberships(item["id"]) for item in super().find_by_name(name)]

    def from_created(self, raw: CloudObject) -> CloudObject:
        return self.from_raw(raw) | self.memberships(raw["id"])

    def memberships(self, id: str) -> CloudObject:
        """Fetch the role assignments, as the field `roles`. Inherited ones are left out."""
        query = {f"{self.key}.id": id}
        roles = [
            {"role_id": entry["role"]["id"], f"{scope}_id": entry["scope"][scope]["id"]}
            for entry in self.api.paginate("/role_assignments", "role_assignments", **query)
            for scope in ("project", "domain")
            if scope in entry["scope"] and "OS-INHERIT:inherited_to" not in entry["scope"]
        ]
        return {"roles": roles}

    def _grant_url(self, id: str, role_id: str, project_id: str = "", domain_id: str = "") -> str:
        scope = f"{'projects' if project_id else 'domains'}/{path_segment(project_id or domain_id)}"
        return f"/{scope}{self.url(id)}/roles/{path_segment(role_id)}"

    def do_grant(self, id: str, **role: str) -> None:
        self.api.call("PUT", self._grant_url(id, **role))

    def do_revoke(self, id: str, **role: str) -> None:
        self.api.request_or_none("DELETE", self._grant_url(id, **role))


class UserDriver(RoleHolderDriver, kind="keystone.user"):
    """The REST driver for users.

    It also reads the ids of a user's groups into the field `groups`.
    """

    def memberships(self, id: str) -> CloudObject:
        groups = self.api.paginate(f"{self.url(id)}/groups", "groups")
        return super().memberships(id) | {"groups": [group["id"] for group in groups]}

    def do_join_group(self, id: str, group_id: str) -> None:
        self.api.call("PUT", f"/groups/{path_segment(group_id)}{self.url(id)}")

    def do_leave_group(self, id: str, group_id: str) -> None:
        self.api.request_or_none("DELETE", f"/groups/{path_segment(group_id)}{self.url(id)}")
