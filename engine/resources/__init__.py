"""The resource type contract, `ResourceSpec`, the generic types and the registry."""
