"""Role assignments that are resources of their own, for a user or a group made elsewhere."""

from ...clouds import ASSUMED, Cloud
from ...resources.association_type import Ends
from ...resources.link_set_type import LinkSetType
from ...resources.references import resolve_references
from ...resources.spec import Example, ResourceSpec
from ...resources.step import Existing, Step
from . import identities  # noqa: F401  (It declares the kinds.)


class RoleAssignment(LinkSetType):
    """Grants roles on projects and domains. Its kind is also the name of the holder's property."""

    kind: str
    absent_reason = "a role is no longer assigned"

    def resolve_links(self, existing: Existing) -> list[Ends]:
        given = resolve_references(self, existing.properties, existing.id_of)
        return [
            {"holder": given[self.kind], "role": {f"{k}_id": id for k, id in entry.items() if id}}
            for entry in given.get("roles") or ()
        ]

    def is_joined(self, cloud: Cloud, ends: Ends) -> bool | None:
        holder = cloud.read(self.kind, ends["holder"]) or {}
        return None if holder.get(ASSUMED) else ends["role"] in holder.get("roles", ())

    async def join(self, step: Step, ends: Ends) -> None:
        await step.call(step.cloud.act, self.kind, ends["holder"], "grant", ends["role"])

    async def separate(self, step: Step, ends: Ends) -> None:
        await step.call(step.cloud.act, self.kind, ends["holder"], "revoke", ends["role"])


_ROLE = Example("OS::Keystone::Role")
_ON_PROJECT = [{"role": _ROLE, "project": Example("OS::Keystone::Project")}]
_ON_DOMAIN = [{"role": _ROLE, "domain": "default"}]

ResourceSpec(
    "OS::Keystone::UserRoleAssignment",
    kind="keystone.user",
    hooks=RoleAssignment,
    admin_only=[""],
    example={"user": Example("OS::Keystone::User"), "roles": _ON_PROJECT},
    update_example={"roles": _ON_DOMAIN},
)
ResourceSpec(
    "OS::Keystone::GroupRoleAssignment",
    kind="keystone.group",
    hooks=RoleAssignment,
    admin_only=[""],
    example={"group": Example("OS::Keystone::Group"), "roles": _ON_PROJECT},
    update_example={"roles": _ON_DOMAIN},
)
