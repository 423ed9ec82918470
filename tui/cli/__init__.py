"""The stackview command."""
