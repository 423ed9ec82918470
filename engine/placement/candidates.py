"""Allocation candidates, tree by tree, and the reason why a tree has none."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from ..model import limits
from ..model.errors import Refused
from .fitting import free_on
from .fleet import Fleet
from .layout import Tree
from .misses import (
    NEAREST,
    Explanation,
    Miss,
    explanation_of,
    merged,
    miss_for_one,
    not_enough,
)
from .providers import Allocation, Provider
from .query import Query
from .search import PATIENCE, Group, Search, Slot, allocation_of, meets, serving

_FEW_COMBINATIONS = 4096


def candidates(fleet: Fleet, query: Query, patience: int = PATIENCE) -> Iterator[Allocation]:
    """Distinct candidates, found as they are asked for, up to the query's limit."""
    return islice(_Request(fleet, query, patience).everywhere(), query.limit)


def one_after_another(fleet: Fleet, query: Query, patience: int) -> Iterator[Allocation]:
    """Candidates that fit together: each is claimed, on a copy, before the next is sought."""
    fleet = fleet.copy()
    request = _Request(fleet, query, patience)
    for tree in request.anchors():
        while found := next(request.within(tree), None):
            fleet.claim({f"\0{len(fleet.allocations)}": found})
            yield found


def explain_query(
    fleet: Fleet, query: Query, nearest: int = NEAREST, patience: int = PATIENCE
) -> Explanation:
    request = _Request(fleet, query, patience)
    classes = {cls for group in query.groups for cls, _ in group.amounts}
    trees = [
        tree
        for name, tree in fleet.layout.trees.items()
        if name in fleet.layout.hosts or not classes.difference(*(p.inventories for p in tree.pool))
    ]
    misses = [request.miss(tree) for tree in trees if not request.fits(tree)]
    return explanation_of(misses, len(trees), nearest)


class _Request:
    def __init__(self, fleet: Fleet, query: Query, patience: int) -> None:
        self._fleet, self._query, self._patience = fleet, query, patience
        self._room, self._layout = fleet.room, fleet.layout
        self._parts = [(slot, group) for group in query.groups for slot in _slots(group, query)]
        self._slots = [slot for slot, _ in self._parts]
        self._filters = [
            (slot.amounts, None if group == Group(group.suffix, group.amounts) else group)
            for slot, group in self._parts
        ]
        self._required = next((group.required for group in query.groups if not group.suffix), ())
        classes = [cls for slot in self._slots for cls, _ in slot.amounts]
        # Then every combination of options is valid, and differs from every other.
        self._independent = (
            len(classes) == len(set(classes))
            and not query.same_subtree
            and sum(bool(slot.apart) for slot in self._slots) < 2
        )

    def everywhere(self) -> Iterator[Allocation]:
        sharing = self._layout.sharing
        seen: set[object] = set()
        for tree in self.anchors():
            for count, allocation in enumerate(self.within(tree)):
                if count == limits.HOST_CANDIDATES and self._query.limit is None:
                    raise Refused(
                        f"{tree.root.name} alone is over the limit of {count:,} candidates; "
                        "ask for some of them with limit=N"
                    )
                # Only a candidate made wholly of shared providers can come from two anchors.
                if sharing and sharing.issuperset(allocation):
                    if (key := _identity(allocation)) in seen:
                        continue
                    seen.add(key)
                yield allocation

    def fits(self, tree: Tree) -> bool:
        return next(self.within(tree), None) is not None

    def anchors(self) -> Iterable[Tree]:
        for group in self._query.groups:
            if group.in_tree is not None:
                if (root := self._root_named(group)) is None:
                    return ()
                tree = self._layout.trees[root]
                if self._layout.sharing.isdisjoint(member.name for member in tree.members):
                    return (tree,)
        return self._layout.trees.values()

    def _root_named(self, group: Group) -> str | None:
        named = self._fleet.providers.get(group.in_tree or "")
        return named.root if named else None

    def within(self, tree: Tree) -> Iterator[Allocation]:
        query, traits = self._query, tree.root.traits
        if not (query.root_required <= traits and traits.isdisjoint(query.root_forbidden)):
            return
        options = []
        for amounts, group in self._filters:
            found = serving(tree.pool, amounts, self._room)
            if group is not None:
                found = [provider for provider in found if not self._broken_rule(group, provider)]
            if not found:
                return
            options.append(found)
        slots, required = self._slots, self._required
        if required and not self._lend_traits(options):
            return
        if self._independent and (
            not required or len(tree.pool) ** len(slots) <= _FEW_COMBINATIONS
        ):
            for combination in product(*options):
                if not required or self._lend_traits(zip(combination)):
                    yield allocation_of(slots, combination)
            return
        seen = set()
        for picks in Search(slots, options, self._room, self._layout, required, self._patience):
            allocation = allocation_of(slots, picks)
            if (key := _identity(allocation)) not in seen:
                seen.add(key)
                yield allocation

    def _lend_traits(self, options: Iterable[Sequence[Provider]]) -> bool:
        lent: frozenset[str] = frozenset()
        for slot, providers in zip(self._slots, options, strict=True):
            for provider in providers if slot.lends_traits else ():
                lent |= provider.traits
        return meets(self._required, lent)

    def _broken_rule(self, group: Group, provider: Provider) -> str | None:
        """The parameter of a group that rules a provider out."""
        if group.in_tree is not None and provider.root != self._root_named(group):
            return "in_tree"
        if group.member_of or group.not_member_of:
            aggregates = provider.aggregates
            if not group.suffix:
                aggregates |= self._fleet.providers[provider.root].aggregates
            if aggregates & group.not_member_of or not meets(group.member_of, aggregates):
                return "member_of"
        if not provider.traits.isdisjoint(group.forbidden):
            return "required"
        return "required" if group.suffix and not meets(group.required, provider.traits) else None

    def miss(self, tree: Tree) -> Miss:
        """Why a tree has no candidate, given that it has none."""
        host, query = tree.root.name, self._query
        if absent := sorted(query.root_required - tree.root.traits):
            return Miss(host, "root_required", f"it lacks {', '.join(absent)}")
        if present := sorted(query.root_forbidden & tree.root.traits):
            return Miss(host, "root_required", f"it has {', '.join(present)}, which is forbidden")
        misses, eligible = [], []
        for slot, group in self._parts:
            holders = [p for p in tree.pool if all(cls in p.inventories for cls, _ in slot.amounts)]
            broken = [self._broken_rule(group, provider) for provider in holders]
            allowed = [p for p, rule in zip(holders, broken, strict=True) if not rule]
            eligible.append(allowed)
            if holders and not allowed:
                return _filtered_out(host, group, max(filter(None, broken)))
            if not serving(allowed, slot.amounts, self._room):
                miss = miss_for_one(self._room, tree, allowed or tree.pool, slot.amounts)
                label = f"resources{group.suffix}: " if len(query.groups) > 1 else ""
                misses.append(replace(miss, reason=label + miss.reason))
        unsuffixed = Group("", required=self._required)
        if not self._lend_traits(eligible) and all(eligible):
            return _filtered_out(host, unsuffixed, "required")
        return merged(misses) if misses else self._combination_miss(tree, unsuffixed)

    def _combination_miss(self, tree: Tree, unsuffixed: Group) -> Miss:
        """Each group fits alone: name the rule without which they would fit together."""
        host, query = tree.root.name, self._query

        def fits_with(looser: Query) -> bool:
            return _Request(self._fleet, looser, self._patience).fits(tree)

        if query.same_subtree and fits_with(replace(query, same_subtree=())):
            reason = "the providers with room are not in the same subtree"
            return Miss(host, "same_subtree", reason, distance=1.0)
        if query.isolate and fits_with(replace(query, isolate=False, same_subtree=())):
            count = sum(bool(group.suffix) for group in query.groups)
            reason = f"it has the room, but not on {count} different providers"
            return Miss(host, "group_policy=isolate", reason, distance=1.0)
        groups = tuple(g if g.suffix else replace(g, required=()) for g in query.groups)
        if self._required and fits_with(Query(groups)):
            return replace(_filtered_out(host, unsuffixed, "required"), distance=1.0)
        totals = allocation_of(self._slots, [tree.root] * len(self._slots))[host]
        for cls, needed in totals.items():
            if (free := free_on(self._room, tree.pool, cls)) < needed:
                return not_enough(host, cls, needed, free)
        reason = "each group fits alone, but its providers cannot serve them all together"
        return Miss(host, "not all at once", reason, distance=1.0)


def _slots(group: Group, query: Query) -> list[Slot]:
    if not group.suffix:
        return [Slot((part,), lends_traits=True) for part in group.amounts]
    lists = (number for number, listed in enumerate(query.same_subtree) if group.suffix in listed)
    return [Slot(tuple(sorted(group.amounts)), "group" if query.isolate else "", tuple(lists))]


def _identity(allocation: Allocation) -> object:
    return frozenset((name, *part) for name, held in allocation.items() for part in held.items())


def _filtered_out(host: str, group: Group, parameter: str) -> Miss:
    rule = parameter + group.suffix
    if parameter == "in_tree":
        return Miss(host, rule, f"it is not in the tree of {group.in_tree}")
    kind, wanted, unwanted = (
        ("traits", group.required, group.forbidden)
        if parameter == "required"
        else ("aggregates", group.member_of, group.not_member_of)
    )
    wishes = [" or ".join(sorted(names)) for names in wanted]
    wishes += [f"not {name}" for name in sorted(unwanted)]
    return Miss(host, rule, f"no provider that could serve has the {kind}: {', '.join(wishes)}")
