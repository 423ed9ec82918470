"""Projects, users, groups and roles, by Keystone's rules."""

from collections.abc import Mapping

from ...clouds import CloudObject, Fields
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import Simulator
from ...model.errors import CloudError


class _KeystoneSimulator(Simulator):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        self.update(store, item, {})

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        item.update(fields)
        # Nobody will ever log in with it.
        item.pop("password", None)
        if item["domain_id"]:
            store.require("domain", item["domain_id"])
        store.refuse_duplicate_name(item, "domain_id")
        store.link(item, [item["domain_id"], item.get("parent_id")])


class DomainSimulator(Simulator, kind="keystone.domain"):
    held_by = ("project", "user", "group", "role")


class RoleSimulator(_KeystoneSimulator, kind="keystone.role"):
    defaults = {"domain_id": None}


class ProjectSimulator(_KeystoneSimulator, kind="keystone.project"):
    defaults = {"domain_id": "default", "enabled": True, "is_domain": False}
    held_by = ("project",)

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        if item.get("parent_id"):
            store.require("project", item["parent_id"])
        else:
            item["parent_id"] = item["domain_id"]
        super().create(store, item)


def _all_exist(store: ObjectStore, ids: Mapping[str, str]) -> bool:
    return all(store.get(key.removesuffix("_id"), id) for key, id in ids.items())


class GroupSimulator(_KeystoneSimulator, kind="keystone.group"):
    defaults = {"domain_id": "default", "roles": []}

    def do_grant(self, store: ObjectStore, item: CloudObject, **ids: str) -> None:
        if not _all_exist(store, ids):
            raise CloudError("the role, or the project or domain for it, does not exist")
        item["roles"] = [*(entry for entry in item["roles"] if entry != ids), ids]

    def do_revoke(self, store: ObjectStore, item: CloudObject, **ids: str) -> None:
        item["roles"] = [entry for entry in item["roles"] if entry != ids]

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        # An assignment goes with its role or its project.
        return {"roles": [entry for entry in item["roles"] if _all_exist(store, entry)]}


class UserSimulator(GroupSimulator, kind="keystone.user"):
    defaults = {**GroupSimulator.defaults, "enabled": True, "groups": []}

    def do_join_group(self, store: ObjectStore, item: CloudObject, group_id: str) -> None:
        item["groups"] = sorted({*item["groups"], store.require("group", group_id)["id"]})

    def do_leave_group(self, store: ObjectStore, item: CloudObject, group_id: str) -> None:
        item["groups"] = [id for id in item["groups"] if id != group_id]

    def derived_fields(self, store: ObjectStore, item: CloudObject) -> Fields:
        groups = [id for id in item["groups"] if store.get("group", id)]
        return {**super().derived_fields(store, item), "groups": groups}
