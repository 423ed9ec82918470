"""What each host could offer: room for some guests, at the price of moving others off it.

Only the scarce shapes are counted. Guests of any other shape are taken to find room elsewhere.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import add, ge, sub
from typing import NamedTuple, TypeAlias

from .control import SearchControl, SearchStopped
from .demands import Demand, Source, amount_in, is_shared, taken_from
from .problem import Holding, MoveProblem, Shape

Vector: TypeAlias = tuple[int, ...]
MOVE_PRICE = 1 << 40
"""The price of a move, to which its MiB are added. Prices then compare as costs do."""
_MOST_CASES = 20_000


class Offer(NamedTuple):
    """The cheapest way found to some room: its price, and the holding of each guest that leaves."""

    price: int
    leaving: tuple[Holding, ...]


Offers: TypeAlias = dict[Vector, Offer]
"""Offers by their gain: for each scarce shape, how many more guests arrive than leave."""


@dataclass(frozen=True, eq=False)
class _Item:
    """A guest that may arrive, or with a `holding` leave. `part` is None if it is in several."""

    amounts: Vector
    gain: Vector
    part: int | None
    holding: Holding | None = None
    price: int = 0


_Leavers: TypeAlias = tuple[tuple[_Item, int], ...]


@dataclass(eq=False)
class _SourceLayout:
    """The sources that scarce guests draw on in hosts of one hardware, in independent `parts`.

    The parts are the cells if all those guests have cells. Otherwise the host is one part.
    """

    shapes: list[Shape]
    sources: list[Source]
    parts: list[slice]
    arrivals: list[_Item] = field(default_factory=list)
    leavers: dict[Holding, _Item | None] = field(default_factory=dict)

    def item(self, amounts: Vector, shape: Shape, holding: Holding | None = None) -> _Item:
        parts = [at for at, part in enumerate(self.parts) if any(amounts[part])]
        gain = tuple((-1 if holding else 1) * (other is shape) for other in self.shapes)
        price = MOVE_PRICE + holding.memory if holding else 0
        if len(parts) == 1:
            return _Item(amounts[self.parts[parts[0]]], gain, parts[0], holding, price)
        return _Item(amounts, gain, None, holding, price)

    def leaver(self, holding: Holding) -> _Item | None:
        """Return a guest as one that may leave, or None if that would free nothing of use."""
        if holding not in self.leavers:
            amounts = tuple(amount_in(source, holding.amounts) for source in self.sources)
            item = self.item(amounts, holding.shape, holding) if any(amounts) else None
            self.leavers[holding] = item
        return self.leavers[holding]


class HostOffers:
    """Works out hosts' offers. It raises `SearchStopped` if a host has too many."""

    def __init__(
        self, problem: MoveProblem, scarce: Sequence[Shape], control: SearchControl
    ) -> None:
        self._problem, self._scarce, self._control = problem, scarce, control
        self._layouts: dict[Hashable, _SourceLayout] = {}
        self._offers: dict[Hashable, Offers] = {}
        self._covers: dict[Hashable, Offer | None] = {}

    def of(self, host: str) -> tuple[list[Shape], Offers]:
        """Return the scarce shapes that matter on a host, and its offers in their order."""
        problem = self._problem
        demands = {shape: d for shape in self._scarce if (d := problem.demands(shape, host))}
        if not demands:
            return [], {}
        holdings = Counter(resident.holding for resident in problem.residents(host))
        # A guest that could not come back to its host must still find another.
        here = {holding.shape for holding in holdings}
        shapes = [shape for shape in self._scarce if shape in demands or shape in here]
        if (key := (problem.hardware(host), *demands, None, *shapes)) not in self._layouts:
            self._layouts[key] = _layout(shapes, demands)
        layout, free = self._layouts[key], problem.free(host)
        leavers = [(item, n) for held, n in holdings.items() if (item := layout.leaver(held))]
        leavers.sort(key=lambda pair: (-pair[0].price, pair[0].amounts, pair[0].gain))
        room = tuple(amount_in(source, free) for source in layout.sources)
        return shapes, self._of_host(layout, room, tuple(leavers))

    def _of_host(self, layout: _SourceLayout, room: Vector, leavers: _Leavers) -> Offers:
        if (key := (layout, room, leavers)) in self._offers:
            return self._offers[key]
        within = [
            tuple(pair for pair in leavers if pair[0].part == at) for at in range(len(layout.parts))
        ]
        reach = tuple(
            amount
            for part, own in zip(layout.parts, within, strict=True)
            for amount in _total(own, len(room[part]))
        )
        across = tuple(pair for pair in leavers if pair[0].part is None)
        found: Offers = {}
        for left, gain, offer in _cases(layout, None, room, across, reach):
            self._control.check()
            offers = {gain: offer}
            for at, part in enumerate(layout.parts):
                offers = _combined(offers, self._of_part(layout, at, left[part], within[at]))
            for total, each in offers.items():
                _keep_cheaper(found, total, each)
        self._offers[key] = {gain: offer for gain, offer in found.items() if max(gain) > 0}
        return self._offers[key]

    def _of_part(self, layout: _SourceLayout, part: int, room: Vector, leavers: _Leavers) -> Offers:
        if (key := (layout, part, room, leavers)) in self._offers:
            return self._offers[key]
        scarce = tuple(pair for pair in leavers if any(pair[0].gain))
        plain = tuple(pair for pair in leavers if not any(pair[0].gain))
        found: Offers = {}
        for left, gain, offer in _cases(layout, part, room, scarce, _total(plain, len(room))):
            lack = tuple(-amount if amount < 0 else 0 for amount in left)
            if (cover_key := (plain, lack)) not in self._covers:
                self._control.check()
                self._covers[cover_key] = _cheapest_cover(plain, lack)
            if cover := self._covers[cover_key]:
                both = Offer(offer.price + cover.price, offer.leaving + cover.leaving)
                _keep_cheaper(found, gain, both)
        kept = self._offers[key] = {}
        for gain, offer in sorted(found.items(), key=lambda each: (each[1].price, -sum(each[0]))):
            if not any(all(map(ge, better, gain)) for better in kept):
                kept[gain] = offer
        return kept


def _layout(shapes: list[Shape], demands: dict[Shape, tuple[Demand, ...]]) -> _SourceLayout:
    def cell_of(source: Source) -> int | None:
        cells = {resource.cell for resource in source}
        return cells.pop() if len(cells) == 1 else None

    every = [demand for own in demands.values() for demand in own]
    by_cell = all(any(cell_of(source) is not None for source in demand) for demand in every)
    grouped: dict[int | None, list[Source]] = {}
    for source in dict.fromkeys(source for demand in every for source in demand):
        if not is_shared(source) and not (by_cell and cell_of(source) is None):
            grouped.setdefault(cell_of(source) if by_cell else None, []).append(source)
    layout = _SourceLayout(shapes, [], [])
    for sources in grouped.values():
        layout.parts.append(slice(len(layout.sources), len(layout.sources) + len(sources)))
        layout.sources += sources
    for shape, own in demands.items():
        vectors = (tuple(taken_from(source, demand) for source in layout.sources) for demand in own)
        layout.arrivals += (layout.item(amounts, shape) for amounts in dict.fromkeys(vectors))
    return layout


def _cases(
    layout: _SourceLayout, part: int | None, room: Vector, leavers: _Leavers, reach: Vector
) -> list[tuple[Vector, Vector, Offer]]:
    """Return the room that is left, the gain and the offer, for each mix that leaves and arrives.

    The room may be negative by up to `reach`, which is what other guests could free.
    """
    cases = [(room, (0,) * len(layout.shapes), Offer(0, ()))]
    for item, count in leavers:
        assert item.holding
        for left, gain, offer in list(cases):
            for _ in range(count):
                left, gain = tuple(map(add, left, item.amounts)), tuple(map(add, gain, item.gain))
                offer = Offer(offer.price + item.price, (*offer.leaving, item.holding))
                cases.append((left, gain, offer))
        _require_few(cases)
    for item in (item for item in layout.arrivals if item.part == part):
        for left, gain, offer in list(cases):
            while min(map(add, left := tuple(map(sub, left, item.amounts)), reach), default=0) >= 0:
                gain = tuple(map(add, gain, item.gain))
                cases.append((left, gain, offer))
                _require_few(cases)
    return cases


def _require_few(cases: Sequence[object] | Offers) -> None:
    if len(cases) > _MOST_CASES:
        raise SearchStopped


def _total(leavers: _Leavers, size: int) -> Vector:
    return tuple(sum(item.amounts[at] * n for item, n in leavers) for at in range(size))


def _keep_cheaper(offers: Offers, gain: Vector, offer: Offer) -> None:
    if gain not in offers or offer.price < offers[gain].price:
        offers[gain] = offer


def _combined(first: Offers, second: Offers) -> Offers:
    """Return the cheapest offers that are one of each."""
    found: Offers = {}
    for gain, (price, leaving) in first.items():
        for other_gain, (other_price, others) in second.items():
            total = tuple(map(add, gain, other_gain))
            if total not in found or price + other_price < found[total].price:
                found[total] = Offer(price + other_price, leaving + others)
        _require_few(found)
    return found


def _cheapest_cover(leavers: _Leavers, lack: Vector) -> Offer | None:
    """Return the cheapest guests that free at least `lack` together. The dearest come first."""
    best: Offer | None = None
    pending: list[tuple[int, Vector, Offer]] = [(0, lack, Offer(0, ()))]
    largest = list(_largest_from_each(leavers, len(lack)))[::-1]
    for _ in range(50 * _MOST_CASES):
        if not pending:
            return best
        at, left, offer = pending.pop()
        if max(left, default=0) <= 0:
            best = offer if best is None or offer.price < best.price else best
            continue
        lacking = [(n, most) for n, most in zip(left, largest[at], strict=True) if n > 0]
        if not all(most for _, most in lacking):
            continue
        fewest = max(-(-n // most) for n, most in lacking)
        if best and offer.price + fewest * leavers[-1][0].price >= best.price:
            continue
        item, count = leavers[at]
        assert item.holding
        pending.append((at + 1, left, offer))
        for _ in range(count):
            if not any(n > 0 and own for n, own in zip(left, item.amounts, strict=True)):
                break
            left = tuple(map(sub, left, item.amounts))
            offer = Offer(offer.price + item.price, (*offer.leaving, item.holding))
            pending.append((at + 1, left, offer))
    raise SearchStopped


def _largest_from_each(leavers: _Leavers, size: int) -> Iterator[Vector]:
    """Yield the largest amounts among the last guests: of none, of one, of two and so on."""
    largest = (0,) * size
    yield largest
    for item, _ in reversed(leavers):
        largest = tuple(map(max, largest, item.amounts))
        yield largest
