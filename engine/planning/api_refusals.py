"""Finds the servers of a plan that Nova's API would refuse before it looks for a host."""

from collections.abc import Iterable
from functools import cache

from ..clouds.server_needs import IMAGE_UNKNOWN
from ..placement import Fleet, Guest, SchedulerConfig, check_guest, same_topology
from .packing import CapacityClaim

_CHANGES_TOPOLOGY = (
    "Nova refuses to rebuild it from an image that changes its NUMA topology; "
    "set image_update_policy to REPLACE"
)


def check_with_api(
    claims: Iterable[CapacityClaim], fleet: Fleet | None
) -> tuple[dict[str, str], dict[str, str]]:
    """Return, by path, why a server is refused, and why that cannot be told of another.

    Without a fleet, PCI aliases are not checked.
    """
    refused, unsure = {}, {}
    without_aliases, problems = SchedulerConfig(), cache(check_guest)
    config = fleet.config if fleet else without_aliases
    for claim in claims:
        asked, rebuilt = claim.host_needs, claim.host_needs.rebuilt or ()
        for guest in filter(None, (asked.placed, *rebuilt, asked.attaching)):
            if wrong := "; ".join(problems(guest, config)):
                # Nova looks at aliases only to place a server, and at nothing to attach a port.
                is_checked = guest is asked.placed or (
                    guest is not asked.attaching and bool(problems(guest, without_aliases))
                )
                if is_checked and _has_image(guest):
                    refused[claim.path] = f"Nova refuses its flavor '{guest.flavor.name}': {wrong}"
                else:
                    unsure[claim.path] = f"its flavor '{guest.flavor.name}' may be invalid: {wrong}"
                break
        else:
            if rebuilt and all(map(_has_image, rebuilt)) and not same_topology(*rebuilt):
                refused[claim.path] = _CHANGES_TOPOLOGY
    return refused, unsure


def _has_image(guest: Guest) -> bool:
    """Say whether a guest's image is known. What a flavor may ask for depends on that."""
    return IMAGE_UNKNOWN not in guest.unknown
