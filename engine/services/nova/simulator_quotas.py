"""Simulates Nova's quota sets."""

from ...clouds.simulated.quota_sets import QuotaSetSimulator
from .quotas import QUOTA_SET


class NovaQuotaSimulator(QuotaSetSimulator, kind=QUOTA_SET):
    """Enforces the limits that a stack sets in Nova."""
