"""Decides what a definition needs, and whether it fits. Writes nothing."""
