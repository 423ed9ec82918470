"""Glance, the image service."""
