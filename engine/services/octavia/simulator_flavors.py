"""Simulates the flavors and zones of load balancers, and their profiles."""

from ...clouds import CloudObject, Fields, in_use_error
from ...clouds.simulated.objects import ObjectStore
from ...clouds.simulated.simulator import NameKeyedSimulator, Simulator
from ...model.errors import CloudError
from .flavors import FLAVOR, FLAVOR_PROFILE, ZONE, ZONE_PROFILE


class BalancerFlavorSimulator(Simulator, kind=FLAVOR):
    """Keeps the names of flavors unique."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        store.refuse_duplicate_name(item)
        super().create(store, item)

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        super().update(store, item, fields)
        store.refuse_duplicate_name(item)


class BalancerZoneSimulator(NameKeyedSimulator, kind=ZONE):
    """Simulates availability zones, which are known by their names."""


class FlavorProfileSimulator(Simulator, kind=FLAVOR_PROFILE):
    """Changes nothing but the name of a profile that is in use."""

    def create(self, store: ObjectStore, item: CloudObject) -> None:
        if not item.get("provider_name"):
            raise CloudError("Octavia needs the provider_name of a profile")

    def update(self, store: ObjectStore, item: CloudObject, fields: Fields) -> None:
        if fields.keys() - {"name"} and (users := store.holders_of(item["id"])):
            raise in_use_error(item, users)
        super().update(store, item, fields)


class ZoneProfileSimulator(FlavorProfileSimulator, kind=ZONE_PROFILE):
    """Simulates the profiles of zones, which have the same rules as those of flavors."""
