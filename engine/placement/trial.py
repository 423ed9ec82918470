"""Working out whether a given number of servers or candidates would fit, and where."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from .candidates import successive_candidates
from .cells import HostClaim
from .fleet import Fleet
from .guests import Guest
from .headroom import count_headroom
from .packing import could_pack
from .provider_fit import Policy
from .providers import Allocation
from .query import Query
from .scheduler import Scheduler

MAX_TRIAL_COUNT = 10_000


@dataclass(frozen=True, slots=True)
class Trial:
    """The answer to whether `wanted` more of something fit together.

    `verdict` is `fits`, `no-fit`, or `unknown` if another packing might do better or `unknown` has
    reasons. `fitting` is how many are certain to fit, and is a lower bound unless `exact`.
    `planned` adds up the allocations of those that found a place, and `claims` has their cells
    and devices. `quota` names a quota that allows fewer than are wanted.
    """

    wanted: int
    verdict: str
    fitting: int
    exact: bool
    planned: Allocation
    quota: str | None = None
    quota_allows: int | None = None
    claims: tuple[HostClaim, ...] = ()
    unknown: tuple[str, ...] = ()


def try_flavor(
    fleet: Fleet, guest: Guest, wanted: int, quota_left: Mapping[str, int], policy: Policy
) -> Trial:
    """Work out whether `wanted` more such guests fit together and are within the quotas."""
    counted = count_headroom(fleet, guest, quota_left, policy)
    if counted.invalid:
        return Trial(wanted, "no-fit", 0, True, {})
    allowed = wanted if counted.quota_allows is None else min(counted.quota_allows, wanted)
    places = iter(partial(Scheduler(fleet.copy(), policy).find_and_claim, guest), None)
    placed = list(islice(places, allowed))
    fitting = max(counted.fits, sum(not place.unknown for place in placed))
    trial = replace(
        _trial(wanted, fitting, counted.exact, (place.allocation for place in placed)),
        claims=tuple(place.claim for place in placed if place.claim),
    )
    if allowed < wanted:
        return replace(trial, verdict="no-fit", quota=counted.quota, quota_allows=allowed)
    if fitting >= wanted or not counted.unknown:
        return trial
    if counted.at_most < wanted and could_pack(fleet, [guest] * wanted) is False:
        return replace(trial, verdict="no-fit")
    return replace(trial, unknown=counted.unknown)


def try_query(fleet: Fleet, query: Query, wanted: int, max_steps: int) -> Trial:
    """Work out whether `wanted` candidates of a query fit together."""
    placed = list(islice(successive_candidates(fleet, query, max_steps), wanted))
    # With one group on one provider each time, no choice can stand in the way of a later one.
    (first, *others) = query.groups
    simple = not others and (bool(first.suffix) or len(first.amounts) == 1)
    return _trial(wanted, len(placed), len(placed) < wanted and (simple or not placed), placed)


def _trial(wanted: int, fitting: int, exact: bool, placed: Iterable[Allocation]) -> Trial:
    verdict = "fits" if fitting >= wanted else "no-fit" if exact else "unknown"
    return Trial(wanted, verdict, fitting, exact, _sum_allocations(placed))


def _sum_allocations(allocations: Iterable[Allocation]) -> Allocation:
    summed: dict[str, Counter[str]] = defaultdict(Counter)
    for allocation in allocations:
        for provider, amounts in allocation.items():
            summed[provider].update(amounts)
    return {provider: dict(amounts) for provider, amounts in summed.items()}
