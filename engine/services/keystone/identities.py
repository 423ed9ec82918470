"""Keystone's domains, projects, users, groups and roles."""

from collections.abc import Iterable
from contextlib import suppress

from ...clouds import NO_STATUS, CloudObject, InDescription, Rest
from ...model.errors import CloudError
from ...model.values import Value
from ...resources.contract import Consequence, PlanContext, Properties
from ...resources.references import resolve_references
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step
from ...resources.unique_types import RenameFirstType


def keystone_api(path: str) -> Rest:
    """Return the API of a kind whose objects have a description."""
    # The default domain's id is `default`, and a directory's users have ids longer than a UUID.
    return Rest(path, update="PATCH", mark=InDescription(), free_ids=True)


# List properties that are changed by actions, not by an update: the action that adds an entry, and
# the one that removes it.
_MEMBERSHIP_ACTIONS = {"roles": ("grant", "revoke"), "groups": ("join_group", "leave_group")}
_GRANTS = [{"role": Example("OS::Keystone::Role"), "project": Example("OS::Keystone::Project")}]


class KeystoneType(RenameFirstType):
    """The base of Keystone's types, whose names are unique within a domain."""

    enabled_property = "enabled"

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == "domain" and self.schema.properties[name].update_allowed:
            return Consequence(refusal=f"Keystone cannot move a {self.kind} to another domain")
        return super().consequence(name, before, after)

    def holds(self, properties: Properties) -> Iterable[str]:
        domain = properties.get("domain")
        return (f"{held} in {domain}" if domain else held for held in super().holds(properties))

    def find_by_name(self, existing: Existing) -> CloudObject | None:
        scope = self.to_fields(existing, ["domain"])
        found = existing.cloud.search(self.kind, name=self.name_of(existing), **scope)
        return next((i for i in found if i.get("domain_id") == scope.get("domain_id")), None)

    def in_scope(self, item: CloudObject, properties: Properties, context: PlanContext) -> bool:
        domain = context.find("domain", properties.get("domain"))
        return bool(item.get("domain_id") == (domain["id"] if domain else properties.get("domain")))


ResourceSpec(
    "OS::Keystone::Domain",
    kind="keystone.domain",
    api=keystone_api("/domains"),
    status=NO_STATUS,
    defaults={"enabled": True},
    when_removed={"description": ""},
    hooks=KeystoneType,
    admin_only=[""],
    example={},
    update_example={"description": "changed", "enabled": False},
)


class KeystoneProject(KeystoneType):
    """A project. Its default security group is deleted with it."""

    async def delete(self, step: Step) -> None:
        if item := await step.call(self.read_own, step):
            # Neutron makes this group for each project and never deletes it. A cloud may have no
            # Neutron, so errors are ignored.
            with suppress(CloudError):
                own = {"project_id": item["id"], "name": "default"}
                for group in await step.call(step.cloud.search, "security_group", **own):
                    await step.delete_and_wait("security_group", group["id"])
            await step.delete_and_wait(self.kind, item["id"])


ResourceSpec(
    "OS::Keystone::Project",
    kind="keystone.project",
    api=keystone_api("/projects"),
    status=NO_STATUS,
    defaults={"domain_id": "default", "enabled": True, "is_domain": False},
    rename={"domain": "domain_id", "parent": "parent_id"},
    hooks=KeystoneProject,
    admin_only=[""],
    example={"tags": ["a"]},
    update_example={"description": "changed", "tags": ["b"], "enabled": False},
)
ResourceSpec(
    "OS::Keystone::Role",
    kind="keystone.role",
    api=keystone_api("/roles"),
    status=NO_STATUS,
    defaults={"domain_id": None},
    rename={"domain": "domain_id"},
    hooks=KeystoneType,
    admin_only=[""],
    example={"name": "auditor"},
    update_example={"name": "inspector"},
)


class RoleHolder(KeystoneType):
    """A user or a group, with its role assignments and, for a user, its groups.

    `step.data` lists the ones that the stack has added. Any others are left alone.
    """

    @property
    def _memberships(self) -> list[str]:
        return [name for name in _MEMBERSHIP_ACTIONS if name in self.schema.properties]

    def _entries(self, existing: Existing, name: str, given: Value) -> list[CloudObject]:
        """Return the arguments of the action that adds or removes each entry of `given`.

        `given` is a value of the property `name`, which is `roles` or `groups`.
        """
        listed = resolve_references(self, {name: given or []}, existing.id_of)[name]
        if name == "groups":
            return [{"group_id": id} for id in listed]
        return [{f"{key}_id": id for key, id in entry.items() if id} for entry in listed]

    def _held(self, item: CloudObject, name: str) -> list[CloudObject]:
        """Return the `roles` or `groups` that an object has now, in the form of `_entries`."""
        return [{"group_id": id} for id in item[name]] if name == "groups" else list(item[name])

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        found = super().find_drift(existing, item)
        for name in self._memberships:
            given, held = existing.properties.get(name, []), self._held(item, name)
            with suppress(CloudError):  # An entry names a deleted object, so nothing is compared.
                pairs = zip(given, self._entries(existing, name, given), strict=True)
                if (left := [entry for entry, resolved in pairs if resolved in held]) != given:
                    found[name] = left
        return found

    async def create(self, step: Step) -> None:
        await super().create(step)
        await self._sync_memberships(step)

    async def update(self, step: Step) -> None:
        await super().update(step)
        await self._sync_memberships(step)

    async def _sync_memberships(self, step: Step) -> None:
        """Add the given roles and groups, and remove those that the stack no longer gives."""
        id = str(step.id)
        item = await step.wait_ready(self.kind, id)
        for name in self._memberships:
            add, remove = _MEMBERSHIP_ACTIONS[name]
            wanted = await step.call(self._entries, step, name, step.properties.get(name))
            if name not in step.data:  # The resource is new, or was adopted.
                step.data[name] = await step.call(self._entries, step, name, step.before.get(name))
            held = self._held(item, name)
            stale = [entry for entry in step.data[name] if entry not in wanted]
            step.data[name] = stale + wanted
            await step.save()
            for action, entries in (
                (add, [entry for entry in wanted if entry not in held]),
                (remove, [entry for entry in stale if entry in held]),
            ):
                for entry in entries:
                    await step.call(step.cloud.act, self.kind, id, action, entry)
            step.data[name] = wanted


ResourceSpec(
    "OS::Keystone::Group",
    kind="keystone.group",
    api=keystone_api("/groups"),
    status=NO_STATUS,
    defaults={"domain_id": "default", "roles": []},
    rename={"domain": "domain_id"},
    not_sent=["roles"],
    hooks=RoleHolder,
    admin_only=[""],
    example={},
    update_example={"description": "changed", "roles": _GRANTS},
)
ResourceSpec(
    "OS::Keystone::User",
    kind="keystone.user",
    api=keystone_api("/users"),
    status=NO_STATUS,
    defaults={"domain_id": "default", "enabled": True, "roles": [], "groups": []},
    rename={"domain": "domain_id", "default_project": "default_project_id"},
    weak=["default_project"],
    write_only=["password"],
    when_removed={"email": None, "default_project": None},
    not_sent=["roles", "groups"],
    hooks=RoleHolder,
    admin_only=[""],
    example={"password": "first", "roles": _GRANTS},
    update_example={"password": "second", "groups": [Example("OS::Keystone::Group")]},
)
