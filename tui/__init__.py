"""The terminal user interface and the `stackview` command."""
