"""Aodh, the alarm service."""
