"""Network types."""
