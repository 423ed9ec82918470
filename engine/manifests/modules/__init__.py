"""The modules that a manifest's tasks name in `uses`."""
