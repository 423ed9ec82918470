"""RBAC policies, which share an object with other projects."""

from collections.abc import Iterable
from contextlib import suppress

from ...clouds import NO_STATUS, CloudObject, Rest
from ...model.errors import CloudError
from ...model.values import reveal
from ...resources.contract import Consequence, Properties
from ...resources.object_type import ObjectType
from ...resources.spec import ResourceSpec
from ...resources.step import Existing, Step
from .examples import NETWORK
from .keyed_type import KeyedType

# By action: the field of the shared object that Neutron may turn on.
GRANTED_FIELDS = {"access_as_shared": "shared", "access_as_external": "router:external"}
# The key, in a shared resource's data, of that field by the id of each of the stack's policies.
_GRANTS = "rbac_grants"


class ShareableType(ObjectType):
    """An object that has not drifted merely because one of its stack's RBAC policies shares it."""

    def find_drift(self, existing: Existing, item: CloudObject) -> Properties:
        granted = {field for field in existing.data.get(_GRANTS, {}).values() if item.get(field)}
        found = super().find_drift(existing, item)
        return {n: value for n, value in found.items() if self.rename.get(n, n) not in granted}


class RBACPolicy(KeyedType):
    """A policy. Its `object_id` is the name or the id of an object of its `object_type`."""

    key = ("object_id", "action", "target_tenant")
    deletion_is_downtime = True

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        if name == "target_tenant" and after[name] != "*":
            return Consequence(effects=("downtime",))
        return super().consequence(name, before, after)

    def to_fields(self, existing: Existing, names: Iterable[str]) -> CloudObject:
        fields = super().to_fields(existing, names)
        if "object_id" in fields:
            kind = f"neutron.{existing.properties['object_type']}"
            fields["object_id"] = existing.id_of(kind, fields["object_id"])
        return fields

    async def _note_grant(self, step: Step, policy_id: str, granted: bool) -> None:
        """Tell the shared resource, if it is the stack's, that the policy has come or gone."""
        fields = await step.call(self.to_fields, step, ["object_id", "action"])
        if shared := step.runtime.peer(fields["object_id"]):
            earlier = reveal(shared.data.get(_GRANTS, {}))
            grants = {id: field for id, field in earlier.items() if id != policy_id}
            grants |= {policy_id: GRANTED_FIELDS[fields["action"]]} if granted else {}
            step.runtime.set_peer_data(fields["object_id"], shared.data | {_GRANTS: grants})

    async def create(self, step: Step) -> None:
        await super().create(step)
        await self._note_grant(step, str(step.id), granted=True)

    async def delete(self, step: Step) -> None:
        await super().delete(step)
        with suppress(CloudError):  # The shared object may have gone, or have another name.
            await self._note_grant(step, str(step.id), granted=False)


ResourceSpec(
    "OS::Neutron::RBACPolicy",
    kind="neutron.rbac_policy",
    api=Rest("/rbac-policies", needs="rbac-policies", identity=RBACPolicy.key),
    status=NO_STATUS,
    noun="RBAC policy",
    quota="rbac_policies",
    also_uses=["object_id"],
    hooks=RBACPolicy,
    admin_only=["target_tenant=*"],
    example={
        "object_type": "network",
        "object_id": NETWORK,
        "action": "access_as_shared",
        "target_tenant": "0123456789abcdef0123456789abcdef",
    },
    update_example={"target_tenant": "*"},
)
