"""Stacks that the cloud's own Heat owns: read through its API, and changed only by it."""
