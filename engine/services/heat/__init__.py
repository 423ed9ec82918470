"""Heat's own resource types, which create no cloud object."""
