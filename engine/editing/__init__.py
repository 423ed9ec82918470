"""Edits of a template's text that leave every other line exactly as it was."""
