"""The Cloud contract and its implementations."""
