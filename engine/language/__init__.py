"""The template language: load files into a Definition, and evaluate its resources and outputs."""
