"""The REST driver for Neutron's quota sets."""

from ...clouds.openstack.driver_shapes import SingletonDriver
from .quotas import QUOTA_SET


class NeutronQuotaDriver(SingletonDriver, kind=QUOTA_SET):
    defaults_path = "/default"
