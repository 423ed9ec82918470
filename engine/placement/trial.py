"""Would so many more of one thing fit, and where would they go?"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice

from .candidates import successive_candidates
from .fitting import Guest, Policy
from .fleet import Fleet
from .headroom import count_headroom
from .providers import Allocation
from .query import Query
from .scheduler import Scheduler

MAX_TRIAL_COUNT = 10_000


@dataclass(frozen=True, slots=True)
class Trial:
    """`verdict` is `fits`, `no-fit`, or `unknown` when another packing might do better.

    `room` is how many fit, and a lower bound unless `exact`. `planned` adds up what those of the
    wanted that found a place would take. `quota` names one that allows fewer than are wanted.
    """

    wanted: int
    verdict: str
    fitting: int
    exact: bool
    planned: Allocation
    quota: str | None = None
    quota_allows: int | None = None


def try_flavor(
    fleet: Fleet, guest: Guest, wanted: int, quota_left: Mapping[str, int], policy: Policy
) -> Trial:
    counted = count_headroom(fleet, guest.flavor, quota_left, guest.zone)
    allowed = counted.fits if counted.quota_allows is None else counted.quota_allows
    places = iter(partial(Scheduler(fleet.copy(), policy).find_and_claim, guest), None)
    placed = [place.allocation for place in islice(places, wanted)]
    room = max(counted.fits, len(placed))
    if counted.quota and allowed < wanted:
        planned = _sum_allocations(placed[:allowed])
        return Trial(wanted, "no-fit", room, counted.exact, planned, counted.quota, allowed)
    return Trial(
        wanted, _verdict(wanted, room, counted.exact), room, counted.exact, _sum_allocations(placed)
    )


def try_query(fleet: Fleet, query: Query, wanted: int, patience: int) -> Trial:
    placed = list(islice(successive_candidates(fleet, query, patience), wanted))
    # With one group on one provider each time, no choice can stand in the way of a later one.
    (first, *others) = query.groups
    plain = not others and (bool(first.suffix) or len(first.amounts) == 1)
    exact = len(placed) < wanted and (plain or not placed)
    return Trial(
        wanted, _verdict(wanted, len(placed), exact), len(placed), exact, _sum_allocations(placed)
    )


def _verdict(wanted: int, room: int, exact: bool) -> str:
    return "fits" if room >= wanted else "no-fit" if exact else "unknown"


def _sum_allocations(allocations: Iterable[Allocation]) -> Allocation:
    summed: dict[str, Counter[str]] = defaultdict(Counter)
    for allocation in allocations:
        for provider, amounts in allocation.items():
            summed[provider].update(amounts)
    return {provider: dict(amounts) for provider, amounts in summed.items()}
