"""The Cloud contract and its implementations."""

from .contract import ASSUMED, Cloud, CloudObject, Quota, Survey

__all__ = ["ASSUMED", "Cloud", "CloudObject", "Quota", "Survey"]
