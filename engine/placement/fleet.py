"""The ledger in memory: providers, and who holds how much of them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from ..model.errors import NoFit, NotFound, Refused, did_you_mean
from .layout import Layout
from .providers import DEFAULT_ZONE, Allocation, FreeAmounts, Provider, describe_amount


class Fleet:
    """Rows are replaced and never changed in place, which is what makes `copy` cheap.

    The constructor trusts its input, and takes a fleet that is over capacity.
    """

    def __init__(
        self,
        providers: Iterable[Provider] = (),
        allocations: Mapping[str, Allocation] | None = None,
    ) -> None:
        self.version = 0
        """Goes up with every change, so that an index can tell that it is stale."""
        self.reset(providers, allocations or {})

    def reset(self, providers: Iterable[Provider], allocations: Mapping[str, Allocation]) -> None:
        """Replace everything, unchecked."""
        self._providers = {provider.name: provider for provider in providers}
        self._allocations = {name: held for name, held in allocations.items() if held}
        self._room = {
            name: {cls: inventory.capacity for cls, inventory in provider.inventories.items()}
            for name, provider in self._providers.items()
        }
        for allocation in self._allocations.values():
            for name, amounts in allocation.items():
                for cls, amount in amounts.items():
                    self._room[name][cls] -= amount
        self._layout: Layout | None = None
        self.version += 1

    @property
    def providers(self) -> Mapping[str, Provider]:
        return self._providers

    @property
    def allocations(self) -> Mapping[str, Allocation]:
        return self._allocations

    @property
    def available(self) -> FreeAmounts:
        return self._room

    @property
    def layout(self) -> Layout:
        if self._layout is None:
            self._layout = Layout(self._providers)
        return self._layout

    def provider(self, name: str) -> Provider:
        if name not in self._providers:
            raise NotFound(f"no provider is named '{name}'{did_you_mean(name, self._providers)}")
        return self._providers[name]

    def capacity(self, provider: str, resource_class: str) -> int:
        inventory = self._providers[provider].inventories.get(resource_class)
        return inventory.capacity if inventory else 0

    def free(self, provider: str, resource_class: str) -> int:
        return max(self._room[provider].get(resource_class, 0), 0)

    def used(self, provider: str, resource_class: str) -> int:
        return self.capacity(provider, resource_class) - self._room[provider].get(resource_class, 0)

    def zone_of(self, provider: Provider) -> str | None:
        """The one that it names, or else its root."""
        return provider.zone or self._providers[provider.root].zone

    def copy(self) -> "Fleet":
        twin = copy(self)
        twin._layout = self.layout
        twin._providers = self._providers.copy()
        twin._allocations = self._allocations.copy()
        twin._room = self._room.copy()
        return twin

    def claim(self, claims: Mapping[str, Allocation]) -> None:
        """Replace each consumer's allocations, all or nothing. An empty one releases them.

        Raises `NoFit` if usage would rise beyond a capacity. Usage that is already beyond it may
        stay or fall.
        """
        growth: Counter[tuple[str, str]] = Counter()
        written: set[str] = set()
        kept = {
            consumer: {name: dict(amounts) for name, amounts in allocation.items() if amounts}
            for consumer, allocation in claims.items()
        }
        for consumer, allocation in kept.items():
            before = self._allocations.get(consumer, {})
            written.update(allocation or before)
            for name, amounts in before.items():
                growth.subtract({(name, cls): amount for cls, amount in amounts.items()})
            for name, amounts in allocation.items():
                for cls, amount in amounts.items():
                    self._check_amount(name, cls, amount)
                    growth[name, cls] += amount
        for (name, cls), more in growth.items():
            if more > (free := self.free(name, cls)):
                raise NoFit(
                    f"{name} has {describe_amount(cls, free)} free, "
                    f"and {describe_amount(cls, more)} more is asked for"
                )
        for (name, cls), more in growth.items():
            self._room[name] = {**self._room[name], cls: self._room[name][cls] - more}
        for consumer, allocation in kept.items():
            if allocation:
                self._allocations[consumer] = allocation
            else:
                self._allocations.pop(consumer, None)
        for name in written:
            provider = self._providers[name]
            self._providers[name] = replace(provider, generation=provider.generation + 1)
        self.version += 1

    def _check_amount(self, name: str, cls: str, amount: int) -> None:
        inventories = self.provider(name).inventories
        if amount < 1:
            raise Refused(f"an allocation of {cls} on {name} must be at least 1, not {amount}")
        if cls not in inventories:
            raise NoFit(f"{name} has no inventory of {cls}{did_you_mean(cls, inventories)}")
        if rule := inventories[cls].broken_rule(amount):
            raise NoFit(f"{name} cannot give {amount} {cls}: its {rule}")

    def to_document(self) -> dict[str, Any]:
        """The fleet format, allocations included."""
        entries: dict[str, dict[str, Any]] = {}
        for tree in self.layout.trees.values():
            for provider in tree.members:
                parts = {
                    "name": provider.name,
                    "traits": sorted(provider.traits),
                    "aggregates": sorted(provider.aggregates),
                    "inventories": {
                        cls: inventory.to_document()
                        for cls, inventory in provider.inventories.items()
                    },
                }
                entry = entries[provider.name] = {key: part for key, part in parts.items() if part}
                if provider.parent is not None:
                    entries[provider.parent].setdefault("children", []).append(entry)
        return {
            "providers": [entries[name] for name in self.layout.trees],
            "allocations": {
                consumer: {name: dict(amounts) for name, amounts in allocation.items()}
                for consumer, allocation in self._allocations.items()
            },
        }


def zones(fleet: Fleet) -> list[str]:
    """The availability zones that have a host."""
    return sorted({tree.zone for tree in fleet.layout.hosts.values()}) or [DEFAULT_ZONE]


def host_and_cells(fleet: Fleet, allocation: Allocation) -> tuple[str | None, tuple[int, ...]]:
    """The host that an allocation is on, if any, and the numbers of the cells that it draws on."""
    layout = fleet.layout
    for name in sorted(allocation, key=layout.sharing.__contains__):
        provider = fleet.providers.get(name)
        if provider and (tree := layout.hosts.get(provider.root)):
            cells = (number for cell, number in tree.cell_numbers.items() if cell in allocation)
            return provider.root, tuple(cells)
    return None, ()
