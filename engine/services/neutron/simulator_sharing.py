"""Simulates RBAC policies."""

from ...clouds import ASSUMED, CloudObject, Fields, describe, in_use_error
from ...clouds.kinds import FOREIGN
from ...clouds.simulated.objects import ObjectStore
from ...model.errors import CloudError
from .sharing import GRANTED_FIELDS
from .simulator_shared import RBAC_POLICY, NeutronSimulator

_EVERYBODY = "*"


def _shared_object(store: ObjectStore, policy: CloudObject) -> CloudObject:
    return store.require(f"neutron.{policy['object_type']}", policy["object_id"])


def _other_targets(store: ObjectStore, policy: CloudObject) -> set[str]:
    """Return the projects to which other policies grant the same action on the same object."""
    return {
        other["target_tenant"]
        for other in store.users_of(RBAC_POLICY, policy["object_id"])
        if other["id"] != policy["id"] and other["action"] == policy["action"]
    }


def _set_granted(store: ObjectStore, policy: CloudObject, granted: bool) -> None:
    shared = _shared_object(store, policy)
    if not shared.get(ASSUMED):
        store.save(shared | {GRANTED_FIELDS[policy["action"]]: granted})


class RBACPolicySimulator(NeutronSimulator, kind=RBAC_POLICY):
    def create(self, store: ObjectStore, item: CloudObject) -> None:
        super().create(store, item)
        store.link(item, [item["object_id"]])
        self._grant(store, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        target = fields.get("target_tenant", item["target_tenant"])
        if target != item["target_tenant"]:
            self._revoke(store, item, target)
            item["target_tenant"] = target
            self._grant(store, item)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        self._revoke(store, item)

    def _grant(self, store: ObjectStore, policy: CloudObject) -> None:
        shared, target = _shared_object(store, policy), policy["target_tenant"]
        if shared.get(FOREIGN) and not store.is_admin:
            raise CloudError(f"only an admin can share {describe(shared)} of another project")
        others, is_external = _other_targets(store, policy), policy["action"] != "access_as_shared"
        # Neutron records an object's own `shared` or `router:external` as a policy for everybody.
        is_on = shared.get(GRANTED_FIELDS[policy["action"]]) and not shared.get(ASSUMED)
        if target in others or (target == _EVERYBODY and is_on and not others):
            raise CloudError(f"{describe(shared)} already has this RBAC policy")
        if is_external and is_on and not others:
            policy["was_external"] = True
        if is_external or target == _EVERYBODY:
            _set_granted(store, policy, True)

    def _revoke(self, store: ObjectStore, policy: CloudObject, successor: str = "") -> None:
        """Take a policy's access away, unless a project that would lose it has a port."""
        shared, target = _shared_object(store, policy), policy["target_tenant"]
        others = _other_targets(store, policy)
        if policy["action"] != "access_as_shared":
            if not (others or policy.pop("was_external", False)):
                _set_granted(store, policy, False)
            return
        keeping = {*others, successor, shared.get("tenant_id"), ""}
        if policy["object_type"] == "network" and _EVERYBODY not in keeping:
            ports = (port for port in store.users_of("port", shared["id"]) if port.get(FOREIGN))
            ports = (port for port in ports if port["tenant_id"] not in keeping)
            if holders := [port for port in ports if target in (_EVERYBODY, port["tenant_id"])]:
                raise in_use_error(policy, holders)
        if target == _EVERYBODY:
            _set_granted(store, policy, False)
