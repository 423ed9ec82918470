"""The manifest language: load files into a Definition, and render its tasks one at a time."""
