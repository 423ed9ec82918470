"""Simulates Octavia's quota sets."""

from ...clouds.simulated.quota_sets import QuotaSetSimulator
from .quotas import QUOTA_SET


class OctaviaQuotaSimulator(QuotaSetSimulator, kind=QUOTA_SET):
    must_cover_use = False
