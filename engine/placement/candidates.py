"""Finding a query's allocation candidates tree by tree, and explaining why a tree has none."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from ..model import limits
from ..model.errors import Refused
from .fleet import Fleet
from .layout import HostTree
from .provider_fit import total_free
from .providers import Allocation, Provider
from .query import Query
from .rejections import (
    DEFAULT_NEAREST,
    Explanation,
    Rejection,
    merge_rejections,
    provider_rejection,
    total_rejection,
)
from .search import (
    MAX_SEARCH_STEPS,
    RequestGroup,
    Search,
    Slot,
    build_allocation,
    matches_each_set,
    providers_that_fit,
)

_FEW_COMBINATIONS = 4096


def find_candidates(
    fleet: Fleet, query: Query, max_steps: int = MAX_SEARCH_STEPS
) -> Iterator[Allocation]:
    """Yield a query's distinct allocation candidates lazily, up to the query's limit.

    Raises `Refused` on the way if a tree takes more than `max_steps` or has too many candidates.
    """
    return islice(_CandidateSearch(fleet, query, max_steps).all_candidates(), query.limit)


def successive_candidates(fleet: Fleet, query: Query, max_steps: int) -> Iterator[Allocation]:
    """Yield candidates that all fit together, by claiming each on a copy of the fleet."""
    fleet = fleet.copy()
    search = _CandidateSearch(fleet, query, max_steps)
    for tree in search.trees_to_search():
        while found := next(search.candidates_in(tree), None):
            fleet.claim({f"\0{len(fleet.allocations)}": found})
            yield found


def explain_query(
    fleet: Fleet, query: Query, nearest: int = DEFAULT_NEAREST, max_steps: int = MAX_SEARCH_STEPS
) -> Explanation:
    """Count the hosts that fit a query, and say which rule rejects each of the others."""
    search = _CandidateSearch(fleet, query, max_steps)
    classes = {cls for group in query.groups for cls, _ in group.amounts}
    trees = [
        tree
        for name, tree in fleet.layout.trees.items()
        if name in fleet.layout.hosts or not classes.difference(*(p.inventories for p in tree.pool))
    ]
    misses = [search.rejection(tree) for tree in trees if not search.fits(tree)]
    return Explanation.of(misses, len(trees), nearest)


class _CandidateSearch:
    """The search for one query's allocation candidates in one fleet."""

    def __init__(self, fleet: Fleet, query: Query, max_steps: int) -> None:
        self._fleet, self._query, self._max_steps = fleet, query, max_steps
        self._room, self._layout = fleet.available, fleet.layout
        self._parts = [
            (slot, group) for group in query.groups for slot in _slots_for_group(group, query)
        ]
        self._slots = [slot for slot, _ in self._parts]
        self._filters = [
            (slot.amounts, None if group == RequestGroup(group.suffix, group.amounts) else group)
            for slot, group in self._parts
        ]
        self._required = next((group.required for group in query.groups if not group.suffix), ())
        classes = [cls for slot in self._slots for cls, _ in slot.amounts]
        # If the slots are independent, every combination of their options is valid and distinct.
        self._independent = (
            len(classes) == len(set(classes))
            and not query.same_subtree
            and sum(bool(slot.distinct_label) for slot in self._slots) < 2
        )

    def all_candidates(self) -> Iterator[Allocation]:
        sharing = self._layout.sharing
        seen: set[object] = set()
        for tree in self.trees_to_search():
            for count, allocation in enumerate(self.candidates_in(tree)):
                if count == limits.HOST_CANDIDATES and self._query.limit is None:
                    raise Refused(
                        f"{tree.root.name} alone is over the limit of {count:,} candidates; "
                        "ask for some of them with limit=N"
                    )
                # Only a candidate made wholly of sharing providers can be found from two trees.
                if sharing and sharing.issuperset(allocation):
                    if (key := _allocation_key(allocation)) in seen:
                        continue
                    seen.add(key)
                yield allocation

    def fits(self, tree: HostTree) -> bool:
        return next(self.candidates_in(tree), None) is not None

    def trees_to_search(self) -> Iterable[HostTree]:
        """Return the trees that can have a candidate. An `in_tree` may narrow them to one."""
        for group in self._query.groups:
            if group.in_tree is not None:
                if (root := self._required_root(group)) is None:
                    return ()
                tree = self._layout.trees[root]
                if self._layout.sharing.isdisjoint(member.name for member in tree.members):
                    return (tree,)
        return self._layout.trees.values()

    def _required_root(self, group: RequestGroup) -> str | None:
        named = self._fleet.providers.get(group.in_tree or "")
        return named.root if named else None

    def candidates_in(self, tree: HostTree) -> Iterator[Allocation]:
        """Yield the distinct candidates on one tree and on the providers shared with it."""
        query, traits = self._query, tree.root.traits
        if not (query.root_required <= traits and traits.isdisjoint(query.root_forbidden)):
            return
        options = []
        for amounts, group in self._filters:
            found = providers_that_fit(tree.pool, amounts, self._room)
            if group is not None:
                found = [provider for provider in found if not self._broken_rule(group, provider)]
            if not found:
                return
            options.append(found)
        slots, required = self._slots, self._required
        if required and not self._has_required_traits(options):
            return
        if self._independent and (
            not required or len(tree.pool) ** len(slots) <= _FEW_COMBINATIONS
        ):
            for combination in product(*options):
                if not required or self._has_required_traits(zip(combination)):
                    yield build_allocation(slots, combination)
            return
        seen = set()
        for picks in Search(slots, options, self._room, self._layout, required, self._max_steps):
            allocation = build_allocation(slots, picks)
            if (key := _allocation_key(allocation)) not in seen:
                seen.add(key)
                yield allocation

    def _has_required_traits(self, options: Iterable[Sequence[Provider]]) -> bool:
        """Say whether the providers together have the traits that the unsuffixed group requires.

        `options` has the providers for each slot. Only slots with `provides_traits` count.
        """
        traits: frozenset[str] = frozenset()
        for slot, providers in zip(self._slots, options, strict=True):
            for provider in providers if slot.provides_traits else ():
                traits |= provider.traits
        return matches_each_set(self._required, traits)

    def _broken_rule(self, group: RequestGroup, provider: Provider) -> str | None:
        """Return the name of the group's query parameter that rules a provider out, or None."""
        if group.in_tree is not None and provider.root != self._required_root(group):
            return "in_tree"
        if group.member_of or group.not_member_of:
            names = provider.aggregates
            if not group.suffix:
                names |= self._fleet.providers[provider.root].aggregates
            if names & group.not_member_of or not matches_each_set(group.member_of, names):
                return "member_of"
        # The unsuffixed group's required traits may be spread over its providers.
        traits = provider.traits
        suits = group.accepts(traits) if group.suffix else traits.isdisjoint(group.forbidden)
        return None if suits else "required"

    def rejection(self, tree: HostTree) -> Rejection:
        """Explain why a tree has no candidate. Call this only for a tree that has none."""
        host, query = tree.root.name, self._query
        if absent := sorted(query.root_required - tree.root.traits):
            return Rejection(host, "root_required", f"it lacks {', '.join(absent)}")
        if present := sorted(query.root_forbidden & tree.root.traits):
            reason = f"it has {', '.join(present)}, which is forbidden"
            return Rejection(host, "root_required", reason)
        misses, eligible = [], []
        for slot, group in self._parts:
            offering = [
                p for p in tree.pool if all(cls in p.inventories for cls, _ in slot.amounts)
            ]
            broken = [self._broken_rule(group, provider) for provider in offering]
            allowed = [p for p, rule in zip(offering, broken, strict=True) if not rule]
            eligible.append(allowed)
            if offering and not allowed:
                return _filter_rejection(host, group, max(filter(None, broken)))
            if not providers_that_fit(allowed, slot.amounts, self._room):
                miss = provider_rejection(self._room, tree, allowed or tree.pool, slot.amounts)
                label = f"resources{group.suffix}: " if len(query.groups) > 1 else ""
                misses.append(replace(miss, reason=label + miss.reason))
        unsuffixed = RequestGroup("", required=self._required)
        if not self._has_required_traits(eligible) and all(eligible):
            return _filter_rejection(host, unsuffixed, "required")
        return merge_rejections(misses) if misses else self._combination_rejection(tree, unsuffixed)

    def _combination_rejection(self, tree: HostTree, unsuffixed: RequestGroup) -> Rejection:
        """Name the rule that keeps groups from fitting together on a tree where each fits alone."""
        host, query = tree.root.name, self._query

        def fits_with(looser: Query) -> bool:
            return _CandidateSearch(self._fleet, looser, self._max_steps).fits(tree)

        if query.same_subtree and fits_with(replace(query, same_subtree=())):
            reason = "the providers with room are not in the same subtree"
            return Rejection(host, "same_subtree", reason, distance=1.0)
        if query.isolate and fits_with(replace(query, isolate=False, same_subtree=())):
            count = sum(bool(group.suffix) for group in query.groups)
            reason = f"it has the room, but not on {count} different providers"
            return Rejection(host, "group_policy=isolate", reason, distance=1.0)
        groups = tuple(g if g.suffix else replace(g, required=()) for g in query.groups)
        if self._required and fits_with(Query(groups)):
            return replace(_filter_rejection(host, unsuffixed, "required"), distance=1.0)
        totals = build_allocation(self._slots, [tree.root] * len(self._slots))[host]
        for cls, needed in totals.items():
            if (free := total_free(self._room, tree.pool, cls)) < needed:
                return total_rejection(host, cls, needed, free)
        reason = "each group fits alone, but its providers cannot serve them all together"
        return Rejection(host, "not all at once", reason, distance=1.0)


def _slots_for_group(group: RequestGroup, query: Query) -> list[Slot]:
    """Split a request group into slots: one for a suffixed group, and otherwise one per class."""
    if not group.suffix:
        return [Slot((part,), provides_traits=True) for part in group.amounts]
    lists = (number for number, listed in enumerate(query.same_subtree) if group.suffix in listed)
    return [Slot(tuple(sorted(group.amounts)), "group" if query.isolate else "", tuple(lists))]


def _allocation_key(allocation: Allocation) -> object:
    return frozenset((name, *part) for name, held in allocation.items() for part in held.items())


def _filter_rejection(host: str, group: RequestGroup, parameter: str) -> Rejection:
    """Build the rejection of a host that fails a group's `in_tree`, `required` or `member_of`."""
    rule = parameter + group.suffix
    if parameter == "in_tree":
        return Rejection(host, rule, f"it is not in the tree of {group.in_tree}")
    kind, wanted, unwanted = (
        ("traits", group.required, group.forbidden)
        if parameter == "required"
        else ("aggregates", group.member_of, group.not_member_of)
    )
    terms = [" or ".join(sorted(names)) for names in wanted]
    terms += [f"not {name}" for name in sorted(unwanted)]
    return Rejection(host, rule, f"no provider that could serve has the {kind}: {', '.join(terms)}")
