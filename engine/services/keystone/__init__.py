"""Keystone, the identity service."""
