"""The REST driver for Nova's quota sets."""

from ...clouds import Fields
from ...clouds.openstack.driver_shapes import SingletonDriver
from .quotas import QUOTA_SET


class NovaQuotaDriver(SingletonDriver, kind=QUOTA_SET):
    # Later versions refuse the limits on networking and on injected files.
    at_most = (2, 35)

    def restore(self, id: str, defaults: Fields, others: Fields) -> None:
        self.update(id, {**defaults, "force": True})
