"""A real cloud's capacity: read piece by piece, kept fresh, and saved as a cloud file."""
