"""The local cloud: a simulator that boots nothing, but tracks every object and allocation."""
