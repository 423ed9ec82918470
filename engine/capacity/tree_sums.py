"""Adds up the inventories and the usage of each provider tree, in one pass over a fleet."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from ..model.gc_pause import gc_paused
from ..placement import Fleet

# The total, and how much of it is reserved; the capacity, and how much of it is allocated and free.
_Sums = tuple[int, int, int, int, int]


class TreeSums:
    """The sums of each tree by resource class, which are worked out on first use.

    A provider that is over capacity counts as having nothing free.
    """

    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet

    def of_fleet(self, resource_class: str) -> _Sums:
        """Return the sums of all trees, for a class that the fleet has."""
        columns = zip(*self._by_class[resource_class].values(), strict=True)
        total, reserved, capacity, allocated, free = map(sum, columns)
        return total, reserved, capacity, allocated, free

    def shares(self, resource_class: str | None) -> dict[str, float]:
        """Return, by root, the allocated fraction of a class, or with None of the fullest class."""
        shares: dict[str, float] = {}
        for cls in self._by_class if resource_class is None else [resource_class]:
            for root, (_, _, capacity, allocated, _) in self._by_class.get(cls, {}).items():
                if (share := allocated / (capacity or 1)) > shares.get(root, -1):
                    shares[root] = share
        return shares

    def free(self, resource_class: str) -> dict[str, int]:
        """Return, by root, how much of a class is free."""
        return {root: sums[4] for root, sums in self._by_class[resource_class].items()}

    def ratios(self, resource_class: str) -> set[float]:
        """Return the allocation ratios of a class, of single providers and of whole trees."""
        sizes = {sums[:3] for sums in self._by_class[resource_class].values()}
        for inventories in self._sizes.values():
            sizes.update(own[1:] for own in inventories if own[0] == resource_class)
        return {capacity / (total - reserved) for total, reserved, capacity in sizes if capacity}

    @cached_property
    def _sizes(self) -> Mapping[int, list[tuple[str, int, int, int]]]:
        """The class, total, reserve and capacity of each inventory, by the id of the map it is in.

        Providers that are alike often share one map.
        """
        distinct = {id(one.inventories): one.inventories for one in self._fleet.providers.values()}
        return {
            key: [(cls, item.total, item.reserved, item.capacity) for cls, item in held.items()]
            for key, held in distinct.items()
        }

    @cached_property
    @gc_paused()
    def _by_class(self) -> Mapping[str, Mapping[str, _Sums]]:
        found: dict[str, dict[str, _Sums]] = defaultdict(dict)
        available, sizes = self._fleet.available, self._sizes
        for root, tree in self._fleet.layout.trees.items():
            for provider in tree.members:
                room = available[provider.name]
                for cls, total, reserved, capacity in sizes[id(provider.inventories)]:
                    trees, free = found[cls], room[cls]
                    was = trees.get(root, (0, 0, 0, 0, 0))
                    trees[root] = (
                        was[0] + total,
                        was[1] + reserved,
                        was[2] + capacity,
                        was[3] + capacity - free,
                        was[4] + free if free > 0 else was[4],
                    )
        return dict(found)
