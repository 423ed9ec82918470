"""The backtracking search that assigns a provider to each slot of a request.

It is lazy, prunes as it assigns, and never tries two orders of identical slots.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ..model.errors import Refused
from .layout import Layout
from .providers import Allocation, FreeAmounts, Provider

Amounts: TypeAlias = tuple[tuple[str, int], ...]
AnyOf: TypeAlias = tuple[frozenset[str], ...]
"""Sets of traits or aggregates. A provider must have at least one name from each set."""

MAX_GROUPS = 128
MAX_SEARCH_STEPS = 500_000
# Matching costs more than a step, so it starts only once a search has proved to be hard.
_STEPS_BEFORE_MATCHING = 200


class SearchCutShort(Refused):
    """Raised when a search reaches its limit of steps without an answer."""

    def __init__(self) -> None:
        super().__init__(
            "the search was cut short: the groups can be combined in too many ways to tell "
            "whether any more of them fit"
        )


@dataclass(frozen=True, slots=True)
class RequestGroup:
    """A request group of a Placement query. The unsuffixed group has an empty `suffix`."""

    suffix: str
    amounts: Amounts = ()
    required: AnyOf = ()
    forbidden: frozenset[str] = frozenset()
    member_of: AnyOf = ()
    not_member_of: frozenset[str] = frozenset()
    in_tree: str | None = None

    def accepts(self, traits: frozenset[str]) -> bool:
        """Say whether these traits include all that the group requires, and none it forbids."""
        return traits.isdisjoint(self.forbidden) and matches_each_set(self.required, traits)


class Slot(NamedTuple):
    """A part of a request whose amounts must all come from one provider."""

    amounts: Amounts
    distinct_label: str = ""
    """Slots with the same label take different providers."""
    subtrees: tuple[int, ...] = ()
    """The numbers of the `same_subtree` lists that the slot is in."""
    provides_traits: bool = False
    """Whether its provider's traits count toward those that the whole request requires."""


def matches_each_set(wanted: AnyOf, names: frozenset[str]) -> bool:
    """Say whether `names` has at least one name from each of the `wanted` sets."""
    return not any(map(names.isdisjoint, wanted))


def providers_that_fit(
    providers: Sequence[Provider], amounts: Amounts, room: FreeAmounts
) -> list[Provider]:
    """Return the providers that could each give all the amounts, from what is free in `room`."""
    found = []
    for provider in providers:
        free = room[provider.name]
        for cls, amount in amounts:
            if cls not in free or free[cls] < amount:
                break
            if not provider.inventories[cls].allows(amount):
                break
        else:
            found.append(provider)
    return found


def build_allocation(slots: Sequence[Slot], picks: Sequence[Provider]) -> Allocation:
    """Add up the slots' amounts by the provider that was picked for each."""
    allocation: Allocation = {}
    for slot, provider in zip(slots, picks, strict=True):
        if provider.name in allocation:
            held = allocation[provider.name]
            for cls, amount in slot.amounts:
                held[cls] = held.get(cls, 0) + amount
        elif slot.amounts:
            allocation[provider.name] = dict(slot.amounts)
    return allocation


class Search:
    """An iterable of the ways to give each slot a provider, as lists in the order of the slots.

    Each slot's options are tried in their order, and every option must be able to serve its slot
    alone. Raises `SearchCutShort` after `max_steps` steps without an answer.
    """

    def __init__(
        self,
        slots: Sequence[Slot],
        options: Sequence[Sequence[Provider]],
        room: FreeAmounts,
        layout: Layout,
        required: AnyOf = (),
        max_steps: int = MAX_SEARCH_STEPS,
    ) -> None:
        kinds = [
            (not (required and slot.provides_traits), len(choice), slot, [p.name for p in choice])
            for slot, choice in zip(slots, options, strict=True)
        ]
        order = sorted(range(len(slots)), key=kinds.__getitem__)
        self._depth_of = sorted(range(len(order)), key=order.__getitem__)
        self._slots = [slots[index] for index in order]
        self._options = [options[index] for index in order]
        self._alike = [1] * len(order)
        for depth in range(len(order) - 2, -1, -1):
            if kinds[order[depth]] == kinds[order[depth + 1]]:
                self._alike[depth] += self._alike[depth + 1]
        self._room, self._layout, self._required = room, layout, required
        self._trait_slots = sum(slot.provides_traits for slot in slots) if required else -1
        self._has_subtrees = any(slot.subtrees for slot in slots)
        self._max_steps = max_steps
        self._idle_steps = 0
        self._picks: list[Provider] = []
        self._taken: dict[tuple[str, str], int] = defaultdict(int)
        self._visited: set[object] = set()

    def __iter__(self) -> Iterator[list[Provider]]:
        if all(self._options) and (len(self._slots) < 5 or self._can_match(0)):
            yield from self._assign(0, 0)

    def _assign(self, depth: int, first: int) -> Iterator[list[Provider]]:
        """Yield the assignments of the slots from `depth` on, trying options from index `first`."""
        picks = self._picks
        if depth == self._trait_slots:
            traits = frozenset[str]().union(*(provider.traits for provider in picks))
            if not matches_each_set(self._required, traits):
                return
        if depth == len(self._slots):
            self._idle_steps = 0
            yield [picks[at] for at in self._depth_of]
            return
        slot, options, alike = self._slots[depth], self._options[depth], self._alike[depth]
        self._idle_steps += 1
        if self._idle_steps > self._max_steps:
            raise SearchCutShort
        if depth > 1 and self._alike[depth - 1] == 1 and not self._is_promising(depth):
            return
        copies = [self._count_copies(slot, provider) for provider in options[first:]]
        left = sum(copies)
        for index, fitting in enumerate(copies, first):
            if left < alike:
                return
            left -= fitting
            if fitting:
                picks.append(options[index])
                if not slot.subtrees or all(map(self._can_share_subtree, slot.subtrees)):
                    self._take(slot, options[index], 1)
                    yield from self._assign(depth + 1, index if alike > 1 else 0)
                    self._take(slot, options[index], -1)
                picks.pop()

    def _take(self, slot: Slot, provider: Provider, times: int) -> None:
        """Count a slot's amounts as taken from a provider, or give them back if `times` is -1."""
        for cls, amount in slot.amounts:
            self._taken[provider.name, cls] += amount * times
        if slot.distinct_label:
            # Labels are lower case, so they cannot be mistaken for classes.
            self._taken[provider.name, slot.distinct_label] += times

    def _remaining(self, provider: Provider, cls: str) -> int:
        most = min(self._room[provider.name][cls], provider.inventories[cls].max_unit)
        return most - self._taken[provider.name, cls]

    def _count_copies(self, slot: Slot, provider: Provider) -> int:
        """Return how many more slots like this one the provider could serve."""
        label = slot.distinct_label
        copies = 1 - self._taken[provider.name, label] if label else len(self._slots)
        for cls, amount in slot.amounts:
            copies = min(copies, self._remaining(provider, cls) // amount)
        return copies

    def _is_promising(self, depth: int) -> bool:
        """Say whether to search on from the current picks.

        The answer is no if other picks have led to the same state, or if the remaining slots cannot
        be served.
        """
        if depth >= self._trait_slots:
            open_lists = self._has_subtrees and frozenset(
                (number, provider.name)
                for slot, provider in zip(self._slots, self._picks, strict=False)
                for number in slot.subtrees
            )
            state = (depth, frozenset(item for item in self._taken.items() if item[1]), open_lists)
            if state in self._visited:
                return False
            self._visited.add(state)
        if self._idle_steps < _STEPS_BEFORE_MATCHING:
            return True
        self._idle_steps += len(self._slots)
        return self._can_match(depth)

    def _can_share_subtree(self, number: int) -> bool:
        """Say whether the `same_subtree` list `number` can still be satisfied.

        That needs one of its providers, picked already or later, to be an ancestor of all the
        others.
        """
        picked: list[str] = []
        to_come: set[str] = set()
        for depth, slot in enumerate(self._slots):
            if number in slot.subtrees:
                if depth < len(self._picks):
                    picked.append(self._picks[depth].name)
                else:
                    to_come.update(provider.name for provider in self._options[depth])
        above_all = set.intersection(*(set(self._layout.lineage(name)) for name in picked))
        return not above_all.isdisjoint(to_come.union(picked))

    def _can_match(self, depth: int) -> bool:
        """Return False if a quick count proves that the slots from `depth` on do not all fit."""
        competing: dict[str, list[tuple[int, list[Provider]]]] = defaultdict(list)
        labels = {slot.distinct_label for slot in self._slots}
        for slot, options in zip(self._slots[depth:], self._options[depth:], strict=True):
            usable = [provider for provider in options if self._count_copies(slot, provider)]
            for cls, amount in slot.amounts:
                competing[cls].append((amount, usable))
            if slot.distinct_label:
                competing[slot.distinct_label].append((1, usable))
        for key, requests in competing.items():
            left = {
                provider.name: 1 if key in labels else self._remaining(provider, key)
                for _, usable in requests
                for provider in usable
            }
            if sum(amount for amount, _ in requests) > sum(left.values()):
                return False
            for least in {amount for amount, _ in requests}:
                choices = [
                    [p.name for p in usable] for amount, usable in requests if amount >= least
                ]
                seats = {name: free // least for name, free in left.items()}
                if not _has_full_matching(choices, seats):
                    return False
        return True


def _has_full_matching(choices: Sequence[Sequence[str]], seats: Mapping[str, int]) -> bool:
    """Say whether one name can be picked from each list in `choices`.

    No name may be picked more than `seats[name]` times. This is bipartite matching by augmenting
    paths.
    """
    seated: dict[str, list[int]] = defaultdict(list)
    filled: Counter[str] = Counter()

    def seat(index: int, tried: set[str]) -> bool:
        for name in choices[index]:
            if filled[name] < seats[name]:
                filled[name] += 1
                seated[name].append(index)
                return True
        for name in choices[index]:
            if name not in tried:
                tried.add(name)
                for place, other in enumerate(seated[name]):
                    if seat(other, tried):
                        seated[name][place] = index
                        return True
        return False

    return all(seat(index, set()) for index in range(len(choices)))
