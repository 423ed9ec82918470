"""Barbican, the key manager."""
