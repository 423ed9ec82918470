"""The REST driver for Octavia's quota sets."""

from typing import Any

from ...clouds import CloudObject, Fields
from ...clouds.openstack.driver_shapes import SingletonDriver
from .quotas import QUOTA_SET

# Octavia shows two limits a second time, under these names.
_DUPLICATES = ("loadbalancer", "healthmonitor")


class OctaviaQuotaDriver(SingletonDriver, kind=QUOTA_SET):
    defaults_path = "/default"

    def unwrap(self, body: Any) -> CloudObject:
        return {name: v for name, v in super().unwrap(body).items() if name not in _DUPLICATES}

    def restore(self, id: str, defaults: Fields, others: Fields) -> None:
        self.update(id, dict.fromkeys(defaults))  # Null stands for the default.
