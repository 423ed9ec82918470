"""Leaving out of a fleet the traits that a fleet file cannot name."""

from ..placement import Fleet
from ..placement.validation import check_trait


def without_newer_traits(fleet: Fleet, warnings: list[str]) -> Fleet:
    """Return the fleet without the traits that stackview does not know, and warn of them."""
    if not (unknown := set(filter(check_trait, fleet.layout.traits))):
        return fleet
    names = ", ".join(sorted(unknown))
    warnings.append(f"these traits are newer than stackview, and left out: {names}")
    providers = (p._replace(traits=p.traits - unknown) for p in fleet.providers.values())
    return Fleet(providers, fleet.allocations, fleet.claims, fleet.config)
