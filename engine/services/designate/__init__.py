"""Designate, the DNS service."""
