"""A fleet in memory: its resource providers, and what each consumer holds on them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from ..model.errors import NoFit, NotFound, Refused, did_you_mean
from .layout import Layout
from .names import DEFAULT_ZONE
from .providers import Allocation, FreeAmounts, Provider, describe_amount


class Fleet:
    """A set of resource providers, and the allocations that consumers hold on them.

    The constructor trusts its input, and accepts a fleet that is over capacity. Entries are
    replaced and never changed in place, which makes `copy` cheap.
    """

    def __init__(
        self,
        providers: Iterable[Provider] = (),
        allocations: Mapping[str, Allocation] | None = None,
    ) -> None:
        self.version = 0
        """A counter of changes, so that an index can tell that it is stale."""
        self.reset(providers, allocations or {})

    def reset(self, providers: Iterable[Provider], allocations: Mapping[str, Allocation]) -> None:
        """Replace all providers and allocations, without checking them."""
        self._providers = {provider.name: provider for provider in providers}
        self._allocations = {name: held for name, held in allocations.items() if held}
        self._free = {
            name: {cls: inventory.capacity for cls, inventory in provider.inventories.items()}
            for name, provider in self._providers.items()
        }
        for allocation in self._allocations.values():
            for name, amounts in allocation.items():
                for cls, amount in amounts.items():
                    self._free[name][cls] -= amount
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
        """How much of each class is free on each provider. It is negative when over capacity."""
        return self._free

    @property
    def layout(self) -> Layout:
        """The indexes of the provider trees, which are built on first use."""
        if self._layout is None:
            self._layout = Layout(self._providers)
        return self._layout

    def provider(self, name: str) -> Provider:
        """Return the provider with this name, or raise `NotFound`."""
        if name not in self._providers:
            raise NotFound(f"no provider is named '{name}'{did_you_mean(name, self._providers)}")
        return self._providers[name]

    def capacity(self, provider: str, resource_class: str) -> int:
        inventory = self._providers[provider].inventories.get(resource_class)
        return inventory.capacity if inventory else 0

    def free(self, provider: str, resource_class: str) -> int:
        """Return how much of a class is free on a provider, which is 0 when it is over capacity."""
        return max(self._free[provider].get(resource_class, 0), 0)

    def used(self, provider: str, resource_class: str) -> int:
        return self.capacity(provider, resource_class) - self._free[provider].get(resource_class, 0)

    def describe_usage(self, provider: str, cls: str) -> str:
        """Format a provider's usage of one class, such as `10 VCPU allocated of 16 VCPU`."""
        used, capacity = self.used(provider, cls), self.capacity(provider, cls)
        return f"{describe_amount(cls, used)} allocated of {describe_amount(cls, capacity)}"

    def zone_of(self, provider: Provider) -> str | None:
        """Return a provider's own availability zone, or else that of its root."""
        return provider.zone or self._providers[provider.root].zone

    def copy(self) -> "Fleet":
        """Return a copy on which claims can be made without changing this fleet."""
        clone = copy(self)
        clone._layout = self.layout
        clone._providers = self._providers.copy()
        clone._allocations = self._allocations.copy()
        clone._free = self._free.copy()
        return clone

    def claim(self, claims: Mapping[str, Allocation]) -> None:
        """Replace the allocations of these consumers, all or nothing. An empty allocation releases.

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
            self._free[name] = {**self._free[name], cls: self._free[name][cls] - more}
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
        """Return the fleet and its allocations as the content of a fleet file."""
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
    """Return the availability zones that have a host, or the default zone if there are no hosts."""
    return sorted({tree.zone for tree in fleet.layout.hosts.values()}) or [DEFAULT_ZONE]


def host_and_cells(fleet: Fleet, allocation: Allocation) -> tuple[str | None, tuple[int, ...]]:
    """Return the host that an allocation is on, if any, and the numbers of its cells."""
    layout = fleet.layout
    for name in sorted(allocation, key=layout.sharing.__contains__):
        provider = fleet.providers.get(name)
        if provider and (tree := layout.hosts.get(provider.root)):
            cells = (number for cell, number in tree.cell_numbers.items() if cell in allocation)
            return provider.root, tuple(cells)
    return None, ()
