"""Carries servers' cells, pins, pages and devices over to the fleet of a new cloud file."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from ...model.errors import NoFit
from ...placement import Fleet, Guest, HostClaim, check_guest, host_and_cells, wants_cells
from ...placement.scheduler import Scheduler


def carry_claims(
    old: Fleet, new: Fleet, servers: Mapping[str, Guest | None]
) -> tuple[Fleet, list[str]]:
    """Return `new` with claims for the `servers`, and the ids of those that can have none.

    `new` has their allocations already. A server keeps its claim if that is still free. Otherwise,
    or if its host's cells or devices are described for the first time, it is fitted there afresh.
    """
    scheduler, claims, unsettled = Scheduler(new.copy()), dict(new.claims), []
    for id in servers:
        host, claim = old.location(id)[0], old.claims.get(id)
        if host is None or host not in new.providers or not any(now := _described(new, host)):
            continue
        if now == _described(old, host) and (claim is None or _hold(scheduler, new, id, claim)):
            claims |= {id: claim} if claim else {}
        else:
            unsettled.append(id)
    homeless = []
    for id in unsettled:
        guest, (host, cells) = servers[id], old.location(id)
        if guest is None or host is None:
            continue
        guest = replace(guest, zone=None, only_hosts=None)
        has_cells, has_devices = _described(new, host)
        is_valid = not check_guest(guest, new.config)
        needs_cells = has_cells and is_valid and wants_cells(guest)
        needs_devices = has_devices and id in old.claims and bool(old.claims[id].devices)
        scheduler.release(id)
        fit = scheduler.fit_on(guest, host, cells if needs_cells else ()) if is_valid else None
        if fit is None and is_valid and not host_and_cells(new, new.allocations[id])[1]:
            fit = scheduler.fit_on(guest, host)  # No allocation ties it to its cells.
        claim = fit.claim if fit else None
        if _hold(scheduler, new, id, claim) and claim:
            claims[id] = claim
        elif needs_cells or needs_devices:
            homeless.append(id)
    return Fleet(new.providers.values(), new.allocations, claims, new.config), homeless


def _described(fleet: Fleet, host: str) -> tuple[bool, bool]:
    """Say whether a fleet describes a host's cells, and whether it lists its devices."""
    tree = fleet.layout.trees[fleet.providers[host].root]
    return any(provider.cell for provider in tree.cells), tree.facts.devices is not None


def _hold(scheduler: Scheduler, fleet: Fleet, id: str, claim: HostClaim | None) -> bool:
    """Give a server its allocation in `fleet`, and a claim. Say whether those were free."""
    with suppress(NoFit):
        scheduler.claim(id, fleet.allocations[id], claim)
        return True
    return False
