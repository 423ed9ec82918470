"""Projects, users, groups and roles, by Keystone's rules."""

from collections.abc import Mapping
from typing import Any

from ...model.errors import CloudError
from ...model.plan import Spot
from ..contract import CloudObject
from .books import Books
from .kind import Kind


class _InDomain(Kind):
    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        self.update(books, item, {})

    def update(self, books: Books, item: CloudObject, fields: Mapping[str, Any]) -> None:
        item.update(fields)
        # Nobody will ever log in with it.
        item.pop("password", None)
        if item["domain_id"]:
            books.need("domain", item["domain_id"])
        books.refuse_namesake(item, "domain_id")
        books.link(item, [item["domain_id"], item.get("parent_id")])


class Domain(Kind):
    held_by = ("project", "user", "group", "role")


class Role(_InDomain):
    defaults: Mapping[str, Any] = {"domain_id": None}


class Project(_InDomain):
    defaults: Mapping[str, Any] = {"domain_id": "default", "enabled": True, "is_domain": False}
    held_by = ("project",)

    def create(self, books: Books, item: CloudObject, spot: Spot | None) -> None:
        if item.get("parent_id"):
            books.need("project", item["parent_id"])
        else:
            item["parent_id"] = item["domain_id"]
        super().create(books, item, spot)


def _all_exist(books: Books, ids: Mapping[str, str]) -> bool:
    return all(books.get(key.removesuffix("_id"), id) for key, id in ids.items())


class Group(_InDomain):
    defaults: Mapping[str, Any] = {"domain_id": "default", "roles": []}

    def do_grant(self, books: Books, item: CloudObject, **ids: str) -> None:
        if not _all_exist(books, ids):
            raise CloudError("the role, or the project or domain for it, does not exist")
        item["roles"] = [*(entry for entry in item["roles"] if entry != ids), ids]

    def do_revoke(self, books: Books, item: CloudObject, **ids: str) -> None:
        item["roles"] = [entry for entry in item["roles"] if entry != ids]

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        # An assignment goes with its role or its project.
        return {"roles": [entry for entry in item["roles"] if _all_exist(books, entry)]}


class User(Group):
    defaults: Mapping[str, Any] = {**Group.defaults, "enabled": True, "groups": []}

    def do_join_group(self, books: Books, item: CloudObject, group_id: str) -> None:
        item["groups"] = sorted({*item["groups"], books.need("group", group_id)["id"]})

    def do_leave_group(self, books: Books, item: CloudObject, group_id: str) -> None:
        item["groups"] = [id for id in item["groups"] if id != group_id]

    def derived(self, books: Books, item: CloudObject) -> Mapping[str, Any]:
        groups = [id for id in item["groups"] if books.get("group", id)]
        return {**super().derived(books, item), "groups": groups}
