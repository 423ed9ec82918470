"""Adds up the inventories and the usage of each provider tree of a fleet."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from ..model.gc_pause import gc_paused
from ..placement import Fleet, Provider

# The total of one resource class, how much of it is reserved, and the capacity.
_Size = tuple[int, int, int]
# Amounts by resource class and root. A tree that has none is left out.
_Amounts = Mapping[str, Mapping[str, int]]


class TreeSums:
    """The sums of each tree by resource class, which are worked out on first use.

    A provider that is over capacity counts as having nothing free.
    """

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet

    def of_fleet(self, resource_class: str) -> tuple[int, int, int, int, int]:
        """Return a class's total, reserve and capacity, and how much is allocated and free."""
        sizes = self._sizes[resource_class].values()
        total, reserved, capacity = map(sum, zip(*sizes, strict=True))
        allocated, excess = (sum(amounts[resource_class].values()) for amounts in self._usage)
        return total, reserved, capacity, allocated, capacity - allocated + excess

    def shares(self, resource_class: str | None) -> dict[str, float]:
        """Return, by root, the allocated fraction of a class, or with None of the fullest class."""
        shares: dict[str, float] = {}
        for cls in self._sizes if resource_class is None else [resource_class]:
            allocated = self._usage[0].get(cls, {})
            for root, (_, _, capacity) in self._sizes.get(cls, {}).items():
                if (share := allocated.get(root, 0) / (capacity or 1)) > shares.get(root, -1):
                    shares[root] = share
        return shares

    def free(self, resource_class: str) -> dict[str, int]:
        """Return, by root, how much of a class is free."""
        allocated, excess = (amounts[resource_class] for amounts in self._usage)
        return {
            root: capacity - allocated.get(root, 0) + excess.get(root, 0)
            for root, (_, _, capacity) in self._sizes[resource_class].items()
        }

    def ratios(self, resource_class: str) -> set[float]:
        """Return the allocation ratios of a class, of single providers and of whole trees."""
        sizes = set(self._sizes[resource_class].values())
        for members, _ in self._alike_trees:
            for member in members:
                if item := member.inventories.get(resource_class):
                    sizes.add((item.total, item.reserved, item.capacity))
        return {capacity / (total - reserved) for total, reserved, capacity in sizes if capacity}

    @cached_property
    def _alike_trees(self) -> list[tuple[Sequence[Provider], list[str]]]:
        """The groups of trees that share their maps of inventories, and so are added up once.

        Each group is given as the members of one tree and the roots of all.
        """
        trees, groups = self._fleet.layout.trees, defaultdict(list)
        for root, tree in trees.items():
            groups[tuple([id(member.inventories) for member in tree.members])].append(root)
        return [(trees[roots[0]].members, roots) for roots in groups.values()]

    @cached_property
    @gc_paused()
    def _sizes(self) -> Mapping[str, Mapping[str, _Size]]:
        """The size of each tree, by class and root."""
        sizes: dict[str, dict[str, _Size]] = defaultdict(dict)
        for members, roots in self._alike_trees:
            for cls, size in _add_up(members).items():
                sizes[cls].update(dict.fromkeys(roots, size))
        return dict(sizes)

    @cached_property
    def _usage(self) -> tuple[_Amounts, _Amounts]:
        """What is allocated, and how much of that is beyond its provider's capacity."""
        fleet = self._fleet
        allocated: dict[str, dict[str, int]] = {cls: {} for cls in fleet.layout.classes}
        excess: dict[str, dict[str, int]] = {cls: {} for cls in fleet.layout.classes}
        providers, available = fleet.providers, fleet.available
        overfull = set()
        for held in fleet.allocations.values():
            for name, amounts in held.items():
                root, free = providers[name].root, available[name]
                for cls, amount in amounts.items():
                    by_root = allocated[cls]
                    by_root[root] = by_root.get(root, 0) + amount
                    if free[cls] < 0:
                        overfull.add((root, name, cls))
        for root, name, cls in overfull:
            excess[cls][root] = excess[cls].get(root, 0) - available[name][cls]
        return allocated, excess


def _add_up(providers: Iterable[Provider]) -> dict[str, _Size]:
    """Return the sum of some providers' inventories, by resource class."""
    sums: dict[str, _Size] = {}
    for provider in providers:
        for cls, item in provider.inventories.items():
            total, reserved, capacity = sums.get(cls, (0, 0, 0))
            sums[cls] = total + item.total, reserved + item.reserved, capacity + item.capacity
    return sums
