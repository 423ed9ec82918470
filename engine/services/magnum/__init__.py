"""Magnum, the service that builds container clusters."""
