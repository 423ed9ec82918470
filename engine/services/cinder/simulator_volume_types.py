"""Simulates volume types, their encryption and QoS specs."""

from ...clouds import CloudObject, Fields, describe, in_use_error
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import Simulator
from ...model.errors import CloudError
from .volume_types import DEFAULT_CONSUMER, ENCRYPTION, QOS_SPECS


def _volumes_of(store: ObjectStore, volume_type: CloudObject) -> list[CloudObject]:
    names = volume_type["id"], volume_type["name"]
    return [volume for volume in store.all("volume") if volume.get("volume_type") in names]


def _refuse_if_used(store: ObjectStore, volume_type: CloudObject) -> None:
    """Raise `CloudError` if there are volumes of a type. Cinder then freezes its settings."""
    if volumes := _volumes_of(store, volume_type):
        raise in_use_error(volume_type, volumes)


class VolumeTypeSimulator(Simulator, kind="cinder.volume_type"):
    """Keeps the names of types unique, and a type as it is while it has volumes."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        item.setdefault("projects", [])
        self._complete(store, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        if fields.get("extra_specs", item.get("extra_specs")) != item.get("extra_specs"):
            _refuse_if_used(store, item)
        for volume in _volumes_of(store, item) if "name" in fields else ():
            store.save(volume | {"volume_type": item["id"]})
        item.update(fields)
        self._complete(store, item)

    def _complete(self, store: ObjectStore, item: CloudObject) -> None:
        store.refuse_duplicate_name(item)
        if "extra_specs" in item:
            item["multiattach"] = item["extra_specs"].get("multiattach") == "<is> True"

    def do_associate(self, store: ObjectStore, item: CloudObject, to: str) -> None:
        if (other := item.get("qos_specs_id")) not in (None, to):
            raise CloudError(f"{describe(item)} already has other QoS specs", holders=[other])
        item["qos_specs_id"] = store.require(QOS_SPECS, to)["id"]
        store.link(item, [to])

    def do_disassociate(self, store: ObjectStore, item: CloudObject, to: str) -> None:
        if item.get("qos_specs_id") == to:
            item["qos_specs_id"] = None
            store.link(item, [])

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        if item.get("default"):
            raise CloudError(f"{describe(item)} is the default type, and cannot be deleted")
        if not item.get("declared"):  # A cloud file may drop a type that volumes have.
            _refuse_if_used(store, item)


class EncryptionSimulator(Simulator, kind=ENCRYPTION):
    """Refuses any change of the encryption of a type that has volumes."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        self._refuse_if_type_is_used(store, item)
        super().create(store, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        self._refuse_if_type_is_used(store, item)
        super().update(store, item, fields)

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        self._refuse_if_type_is_used(store, item)

    def _refuse_if_type_is_used(self, store: ObjectStore, item: CloudObject) -> None:
        _refuse_if_used(store, store.require("volume_type", item["volume_type_id"]))


class QoSSpecsSimulator(Simulator, kind=QOS_SPECS):
    held_by = ("volume_type",)

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        store.refuse_duplicate_name(item)
        self.update(store, item, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        item["specs"] = DEFAULT_CONSUMER | fields["specs"]
        if item["specs"]["consumer"] not in ("front-end", "back-end", "both"):
            raise CloudError("the consumer of QoS specs must be front-end, back-end or both")
