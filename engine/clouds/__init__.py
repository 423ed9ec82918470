"""The Cloud contract and its implementations."""

from .contract import ASSUMED, CapacitySnapshot, Cloud, CloudObject, Quota

__all__ = ["ASSUMED", "CapacitySnapshot", "Cloud", "CloudObject", "Quota"]
