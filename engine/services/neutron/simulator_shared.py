"""What the simulators of several of Neutron's kinds have in common."""

from ...clouds import CloudObject, Fields
from ...clouds.kinds import FOREIGN
from ...clouds.simulated.memory_objects import MemoryObjectStore
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import Simulator, own_project

RBAC_POLICY = "neutron.rbac_policy"
# By field: the kinds that a template may name by a bare id in `value_specs`.
_BARE_IDS = {"qos_policy_id": "qos_policy", "subnetpool_id": "subnetpool", "segment_id": "segment"}


def doubt(store: ObjectStore, why: str) -> None:
    """In a dry run for a real cloud, note why the current step may fail there all the same."""
    if store.copies_real_cloud and isinstance(store, MemoryObjectStore):
        store.doubts.setdefault(store.actor(), why)


def is_shared(item: CloudObject) -> bool:
    """Say whether other projects may use an object, which a copy of a real cloud would not show."""
    return bool(item.get(FOREIGN) or item.get("shared"))


def _is_out_of_sight(store: ObjectStore, field: str, id: str | None) -> bool:
    """Say whether an id may be right though the store lacks its object.

    A cloud file cannot declare these kinds, so the local cloud takes such an id for a real
    cloud's. A real cloud shows its segments only to admins.
    """
    if field not in _BARE_IDS or not id:
        return False
    if id == "prefix_delegation" or (field == "segment_id" and not store.is_admin):
        return True
    return not (store.copies_real_cloud or store.get(_BARE_IDS[field], id))


class NeutronSimulator(Simulator):
    """Gives an object to the user's project, unless it is sent with another."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        item.setdefault("tenant_id", own_project(store))
        super().create(store, item)

    def _link_references(self, store: ObjectStore, item: CloudObject, given: Fields) -> None:
        checked = {n: v for n, v in given.items() if not _is_out_of_sight(store, n, v)}
        super()._link_references(store, item, checked)


class ShareableSimulator(NeutronSimulator):
    """Simulates an object that takes its RBAC policies along when it is deleted."""

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        for policy in store.holders_of(item["id"]):
            if policy["kind"] == RBAC_POLICY:
                store.remove(policy)
