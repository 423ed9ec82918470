"""Simulates images, which hold no data. Nothing is downloaded."""

from ...clouds import CloudObject, Fields, describe
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import Simulator
from ...model.errors import CloudError


class ImageSimulator(Simulator, kind="glance.image"):
    def choose_id(self, store: ObjectStore, fields: Fields) -> str | None:
        return fields.get("id")

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        if "disk_format" in item:  # It is neither a snapshot nor from the cloud file.
            self.update(store, item, dict(item))
            item |= {"status": "queued", "members": []}

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        item.update(fields)
        for name in [name for name, value in fields.items() if value is None]:
            del item[name]

    def do_download(self, store: ObjectStore, item: CloudObject, location: str) -> None:
        item["status"] = "active"

    def do_set_active(self, store: ObjectStore, item: CloudObject, active: bool) -> None:
        item["status"] = "active" if active else "deactivated"

    def do_add_member(self, store: ObjectStore, item: CloudObject, member: str) -> None:
        item["members"] = [*item.get("members", ()), member]

    def do_remove_member(self, store: ObjectStore, item: CloudObject, member: str) -> None:
        item["members"] = [id for id in item.get("members", ()) if id != member]

    def delete(self, store: ObjectStore, item: CloudObject) -> None:
        if item.get("protected"):
            raise CloudError(f"{describe(item)} is protected; set 'protected' to false first")
