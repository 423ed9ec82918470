"""Reads templates, environments and parameters. Writes nothing."""
