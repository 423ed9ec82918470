"""Builds a template by edits that know the types and the cloud: text in, text and notes out."""
