"""Capacity as OpenStack Placement models it. Writes nothing."""
