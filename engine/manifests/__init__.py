"""Task manifests: their language, their preview and their runner."""
