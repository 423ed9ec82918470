"""Task manifests: files to a Definition, and a Definition to its tasks, one turn at a time."""
