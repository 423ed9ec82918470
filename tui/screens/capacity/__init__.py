"""The Capacity screen."""

from .page import CapacityPage as CapacityPage
