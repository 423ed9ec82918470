"""The Capacity page."""

from .page import CapacityPage as CapacityPage
