"""Heat's own types, which make no cloud object themselves."""
