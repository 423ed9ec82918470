"""Choosing among all hosts' offers, for a bound on the whole fleet and a few hosts to use."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from heapq import nsmallest
from typing import NamedTuple, TypeAlias

from .control import SearchControl
from .host_offers import MOVE_PRICE, HostOffers, Offer, Vector
from .problem import Cost, Kind, MovableGuest, MoveProblem, Shape
from .program import Program

_Gain: TypeAlias = tuple[tuple[int, int], ...]
"""By the position of a scarce shape: how many more guests a host takes than it gives up."""


class Shortlist(NamedTuple):
    """The `hosts` on which room is cheapest, and the guests `leaving` them to make it.

    No plan costs less than `bound`, which is None if there is no plan at all.
    """

    bound: Cost | None
    hosts: list[str]
    leaving: list[MovableGuest]


def shortlists(
    problem: MoveProblem, known: Cost | None, control: SearchControl
) -> Iterator[Shortlist]:
    """Yield shortlists, each of which counts more shapes as scarce than the one before.

    `known` is the cost of a plan that works, if there is one.
    """
    wanted: Counter[Shape] = Counter()
    for kind, count in problem.wanted.items():
        wanted[kind.shape] += count
    # Guests that float would join the cells of a host, which are otherwise looked at one by one.
    by_cell = any(shape.fitter.request.cells for shape in wanted)

    def is_short(shape: Shape, needed: int) -> bool:
        control.check()
        counted = bool(shape.fitter.request.cells) or not by_cell or shape in wanted
        return counted and len(problem.room(shape, needed)) < needed

    scarce = [shape for shape in wanted if is_short(shape, wanted.total())]
    present: dict[Shape, None] = {}
    for host in problem.hosts:
        control.check()
        present |= {each.kind.shape: None for each in problem.residents(host)}
    more = [shape for shape in present if shape not in scarce and is_short(shape, 1)]
    while True:
        scarce += more
        yield (found := _choose(problem, scarce, wanted, known, control))
        needed = wanted + Counter(each.kind.shape for each in found.leaving)
        if not (more := [s for s in needed if s not in scarce and is_short(s, needed.total())]):
            return


def _choose(
    problem: MoveProblem,
    scarce: list[Shape],
    wanted: Counter[Shape],
    known: Cost | None,
    control: SearchControl,
) -> Shortlist:
    program, moves, memory = Program(), {}, {}
    gains: list[dict[int, int]] = [{} for _ in scarce]
    choices = []
    for prices, hosts in _alike_hosts(problem, scarce, known, control).items():
        variables = [program.variable(len(hosts)) for _ in prices]
        program.at_most(dict.fromkeys(variables, 1), len(hosts))
        choices.append((hosts, variables))
        for variable, (gain, price) in zip(variables, prices, strict=True):
            moves[variable], memory[variable] = divmod(price, MOVE_PRICE)
            for at, count in gain:
                gains[at][variable] = count
    for shape, terms in zip(scarce, gains, strict=True):
        program.at_least(terms, wanted[shape])
    outcome = program.minimise([moves, memory], control)
    least = Cost(*map(sum, zip(outcome.bound, problem.least_cost, strict=True)))
    if (values := outcome.values) is None:
        return Shortlist(None if outcome.finished else least, [], [])
    found = Shortlist(least, [], [])
    for hosts, variables in choices:
        taken = (at for at, variable in enumerate(variables) for _ in range(values[variable]))
        for (host, offers), at in zip(hosts, taken, strict=False):
            found.hosts.append(host)
            left = Counter(offers[at].leaving)
            for resident in problem.residents(host):
                left[resident.holding] -= 1
                if left[resident.holding] >= 0:
                    found.leaving.append(resident)
    return found


def _alike_hosts(
    problem: MoveProblem, scarce: list[Shape], known: Cost | None, control: SearchControl
) -> dict[tuple[tuple[_Gain, int], ...], list[tuple[str, list[Offer]]]]:
    """Return the hosts with the offers that could be among the best, by their gains and prices."""
    source, positions = HostOffers(problem, scarce, control), {s: n for n, s in enumerate(scarce)}
    grouped = {kind.shape: kind for kind in problem.new if kind.group}
    by_gain: dict[tuple[Shape, ...], dict[Vector, list[tuple[int, int, Offer]]]] = {}
    for number, host in enumerate(problem.hosts):
        control.check()
        shapes, offers = source.of(host)
        own = by_gain.setdefault(tuple(shapes), defaultdict(list))
        for vector, offer in offers.items():
            own[vector].append((offer.price, number, offer))
    # A plan uses a host only for a guest that arrives there, so of any gain it needs only the
    # cheapest few hosts: a dearer one could be swapped for one of those that it leaves unused.
    most = len(problem.goal.new) + known.moves if known else len(problem.hosts)
    kept: dict[int, dict[_Gain, Offer]] = defaultdict(dict)
    for own_shapes, own in by_gain.items():
        for vector, entries in own.items():
            gain = tuple(
                (positions[shape], _within_group(problem, grouped.get(shape), count))
                for shape, count in zip(own_shapes, vector, strict=True)
                if count
            )
            for price, number, offer in nsmallest(most, entries):
                if gain not in kept[number] or price < kept[number][gain].price:
                    kept[number][gain] = offer
    alike = defaultdict(list)
    for number in sorted(kept):
        in_order = sorted(kept[number].items())
        prices = tuple((gain, offer.price) for gain, offer in in_order)
        alike[prices].append((problem.hosts[number], [offer for _, offer in in_order]))
    return alike


def _within_group(problem: MoveProblem, kind: Kind | None, count: int) -> int:
    """Return how many of `count` new servers their group lets one host take."""
    if kind and kind.group and kind.group.policy == "anti-affinity":
        return min(count, kind.group.most_per_host)
    return 0 if kind and problem.must_gather(kind) and count < problem.wanted[kind] else count
