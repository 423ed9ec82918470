"""Simulates identities and regions, with the rules that Keystone enforces."""

from collections.abc import Mapping

from ...clouds import CloudObject, Fields
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import Simulator
from ...model.errors import CloudError
from .credentials import CREDENTIAL
from .scoped_names import split_domain


class DomainSimulator(Simulator, kind="keystone.domain"):
    """Keeps the names of domains unique."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        self.update(store, item, {})

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        item.update(fields)
        store.refuse_duplicate_name(item)


class CredentialSimulator(Simulator, kind=CREDENTIAL):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        item.pop("secret", None)  # Nobody logs in to the simulator.
        super().create(store, item)


class RegionSimulator(Simulator, kind="keystone.region"):
    def choose_id(self, store: ObjectStore, fields: Fields) -> str | None:
        return fields.get("id")


class RoleSimulator(Simulator, kind="keystone.role"):
    """Simulates roles, and keeps their names unique within a domain.

    Keystone's other simulators build on this one.
    """

    def find_by_other_name(self, store: ObjectStore, text: str) -> list[CloudObject]:
        if not (scoped := split_domain(text)):
            return []
        name, domain = scoped
        ids = {domain, *(item["id"] for item in store.find_by_name("domain", domain))}
        return [
            item for item in store.find_by_name(self.kind.key, name) if item["domain_id"] in ids
        ]

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        self.update(store, item, {})

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        item.update(fields)
        # Nobody logs in to the simulator, so the password is not stored.
        item.pop("password", None)
        if item["domain_id"]:
            store.require("domain", item["domain_id"])
        store.refuse_duplicate_name(item, "domain_id")
        # The generic check of references does not fit, since `parent_id` may be a domain's id.
        store.link(item, [item["domain_id"], item.get("parent_id")])


class ProjectSimulator(RoleSimulator, kind="keystone.project"):
    """Makes the domain the parent of a project that names none, as Keystone does."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        if item.get("parent_id"):
            store.require("project", item["parent_id"])
        else:
            item["parent_id"] = item["domain_id"]
        super().create(store, item)


def _all_exist(store: ObjectStore, ids: Mapping[str, str]) -> bool:
    """Say whether every object in a map such as `{"role_id": ...}` exists."""
    return all(store.get(key.removesuffix("_id"), id) for key, id in ids.items())


class GroupSimulator(RoleSimulator, kind="keystone.group"):
    """Stores role assignments on their holder."""

    def do_grant(self, store: ObjectStore, item: CloudObject, **ids: str) -> None:
        if not _all_exist(store, ids):
            raise CloudError("the role, or the project or domain for it, does not exist")
        item["roles"] = [*(entry for entry in item["roles"] if entry != ids), ids]

    def do_revoke(self, store: ObjectStore, item: CloudObject, **ids: str) -> None:
        item["roles"] = [entry for entry in item["roles"] if entry != ids]

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        # An assignment disappears when its role or its project is deleted.
        return {"roles": [entry for entry in item["roles"] if _all_exist(store, entry)]}


class UserSimulator(GroupSimulator, kind="keystone.user"):
    """Stores a user's groups, as well as the role assignments."""

    def do_join_group(self, store: ObjectStore, item: CloudObject, group_id: str) -> None:
        item["groups"] = sorted({*item["groups"], store.require("group", group_id)["id"]})

    def do_leave_group(self, store: ObjectStore, item: CloudObject, group_id: str) -> None:
        item["groups"] = [id for id in item["groups"] if id != group_id]

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        groups = [id for id in item["groups"] if store.get("group", id)]
        return {**super().derived_fields(store, item), "groups": groups}
