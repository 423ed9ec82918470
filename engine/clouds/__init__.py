"""The Cloud contract and its implementations."""

from .contract import ASSUMED, ZONE, CapacitySnapshot, Cloud, CloudObject, Quota

__all__ = ["ASSUMED", "ZONE", "CapacitySnapshot", "Cloud", "CloudObject", "Quota"]
