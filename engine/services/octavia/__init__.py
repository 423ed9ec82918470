"""Octavia, the load balancing service."""
