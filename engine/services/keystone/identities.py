"""Projects, users, groups and roles."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from ...clouds import CloudObject, InDescription, ObjectKind, Rest
from ...model.errors import CloudError
from ...model.values import Value
from ...resources.contract import Consequence, PlanContext, Properties
from ...resources.references import resolve_references
from ...resources.step import Existing, Step
from ...resources.unique_types import RenameFirstType


def _declare_kind(name: str) -> str:
    # The default domain's id is `default`, and a directory's users have ids longer than a UUID.
    return ObjectKind(
        f"keystone.{name}", Rest(f"/{name}s", mark=InDescription(), free_ids=True)
    ).key


_declare_kind("domain")


class _KeystoneType(RenameFirstType):
    rename: Mapping[str, str] = {
        "domain": "domain_id",
        "parent": "parent_id",
        "default_project": "default_project_id",
    }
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


class Project(_KeystoneType):
    name = "OS::Keystone::Project"
    kind = _declare_kind("project")
    sent = ("name", "description", "domain", "enabled", "parent", "tags")

    async def delete(self, step: Step) -> None:
        if item := await step.call(self.read_own, step):
            # Neutron, if there is one, makes this for each project and never clears it away.
            with suppress(CloudError):
                own = {"project_id": item["id"], "name": "default"}
                for group in await step.call(step.cloud.search, "security_group", **own):
                    await step.delete_and_wait("security_group", group["id"])
            await step.delete_and_wait(self.kind, item["id"])


class Role(_KeystoneType):
    name = "OS::Keystone::Role"
    kind = _declare_kind("role")
    sent = ("name", "domain")


class _RoleHolder(_KeystoneType):
    """Its data lists the roles and groups that it took. Any others are left alone."""

    # Each list of memberships, with the actions that begin and end one.
    memberships: Mapping[str, tuple[str, str]] = {"roles": ("grant", "revoke")}

    def _wanted(self, existing: Existing, name: str, given: Value) -> list[CloudObject]:
        """The arguments of the action for each entry."""
        listed = resolve_references(self, {name: given or []}, existing.id_of)[name]
        if name == "groups":
            return [{"group_id": id} for id in listed]
        return [{f"{key}_id": id for key, id in entry.items() if id} for entry in listed]

    def _held(self, item: CloudObject, name: str) -> list[CloudObject]:
        return [{"group_id": id} for id in item[name]] if name == "groups" else list(item[name])

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        found = super().find_drift(existing, item)
        for name in self.memberships:
            given, held = existing.properties.get(name, []), self._held(item, name)
            with suppress(CloudError):  # What it named has gone, so there is nothing to compare.
                pairs = zip(given, self._wanted(existing, name, given), strict=True)
                if (left := [entry for entry, wish in pairs if wish in held]) != given:
                    found[name] = left
        return found

    async def create(self, step: Step) -> None:
        await super().create(step)
        await self._converge(step)

    async def update(self, step: Step) -> None:
        await super().update(step)
        await self._converge(step)

    async def _converge(self, step: Step) -> None:
        id = str(step.id)
        item = await step.wait_ready(self.kind, id)
        for name, (begin, end) in self.memberships.items():
            wanted = await step.call(self._wanted, step, name, step.properties.get(name))
            if name not in step.data:  # It is new, or was adopted.
                step.data[name] = await step.call(self._wanted, step, name, step.before.get(name))
            held = self._held(item, name)
            stale = [entry for entry in step.data[name] if entry not in wanted]
            step.data[name] = stale + wanted
            await step.save()
            for action, entries in (
                (begin, [entry for entry in wanted if entry not in held]),
                (end, [entry for entry in stale if entry in held]),
            ):
                for entry in entries:
                    await step.call(step.cloud.act, self.kind, id, action, entry)
            step.data[name] = wanted


class KeystoneGroup(_RoleHolder):
    name = "OS::Keystone::Group"
    kind = _declare_kind("group")
    sent = ("name", "description", "domain")


class User(_RoleHolder):
    name = "OS::Keystone::User"
    kind = _declare_kind("user")
    sent = ("name", "description", "domain", "enabled", "email", "password", "default_project")
    write_only = ("password",)
    when_removed = {"email": None, "default_project": None}
    memberships = {**_RoleHolder.memberships, "groups": ("join_group", "leave_group")}
