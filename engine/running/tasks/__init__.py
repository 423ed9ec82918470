"""Running a manifest: one task after another, and the modules that do their work."""
