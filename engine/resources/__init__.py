"""The resource type contract, the registry, and the built-in types."""
