"""Sample templates and fleets."""
