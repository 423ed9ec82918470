"""Simulates a service's quota sets. The limits of the user's own project are enforced."""

from typing import ClassVar

from ...model.errors import CloudError
from ..contract import CloudObject, Fields
from .objects import ObjectStore
from .simulator import Simulator, own_project


class QuotaSetSimulator(Simulator):
    """Holds only the limits that were set. They take the place of the cloud file's."""

    # The service refuses a limit that is below what is in use.
    must_cover_use: ClassVar[bool] = True

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        self.update(store, item, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        item.update(fields)
        if item["project_id"] != own_project(store):
            return
        names = self.kind.limits()
        given = {name: fields[field] for field, name in names.items() if field in fields}
        store.override_limits(given, [name for field, name in names.items() if field not in item])
        for name, quota in store.quotas().items() if self.must_cover_use else ():
            if name in given and quota.used > quota.limit:
                raise CloudError(f"the limit for {name} is below the {quota.used} that are used")
