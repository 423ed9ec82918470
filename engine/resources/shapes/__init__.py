"""Shapes that many types have in common."""
