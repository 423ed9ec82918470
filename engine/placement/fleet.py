"""A fleet in memory: its resource providers, and what each consumer holds on them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

from ..model.errors import NoFit, NotFound, Refused, did_you_mean
from . import host_usage
from .cells import CellState, HostClaim
from .hosts import SchedulerConfig
from .layout import Layout
from .names import DEFAULT_ZONE
from .providers import Allocation, FreeAmounts, Provider, describe_amount


class Fleet:
    """A set of resource providers, and the allocations and claims that consumers hold on them.

    The constructor trusts its input, and accepts a fleet that is over capacity. Entries are
    replaced and never changed in place, which makes `copy` cheap.
    """

    def __init__(
        self,
        providers: Iterable[Provider] = (),
        allocations: Mapping[str, Allocation] | None = None,
        claims: Mapping[str, HostClaim] | None = None,
        config: SchedulerConfig | None = None,
    ) -> None:
        self.version = 0
        """A counter of changes, so that an index can tell that it is stale."""
        self._claims: dict[str, HostClaim] = {}
        self.config = SchedulerConfig()
        self.reset(providers, allocations or {}, claims, config)

    def reset(
        self,
        providers: Iterable[Provider],
        allocations: Mapping[str, Allocation],
        claims: Mapping[str, HostClaim] | None = None,
        config: SchedulerConfig | None = None,
    ) -> None:
        """Replace all providers and allocations, without checking them.

        The claims and the settings stay unless they are given. A claim goes with its allocation.
        """
        self._providers = {provider.name: provider for provider in providers}
        self._allocations = {name: held for name, held in allocations.items() if held}
        self._free = _free_amounts(self._providers, self._allocations.values())
        self._claims = {
            consumer: claim
            for consumer, claim in (self._claims if claims is None else claims).items()
            if consumer in self._allocations and claim.host in self._providers
        }
        self._claims_by_host: dict[str, dict[str, HostClaim]] = {}
        for consumer, claim in self._claims.items():
            self._claims_by_host.setdefault(claim.host, {})[consumer] = claim
        self.config = config or self.config
        self._cell_states: dict[str, tuple[CellState, ...]] = {}
        self._layout: Layout | None = None
        self.version += 1

    @property
    def providers(self) -> Mapping[str, Provider]:
        return self._providers

    @property
    def allocations(self) -> Mapping[str, Allocation]:
        return self._allocations

    @property
    def claims(self) -> Mapping[str, HostClaim]:
        """The cells, pins, pages and devices that consumers hold, where those are known."""
        return self._claims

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

    def claims_on(self, host: str) -> Mapping[str, HostClaim]:
        return self._claims_by_host.get(host, {})

    def cells(self, host: str) -> tuple[CellState, ...]:
        """Return a host's NUMA cells, with all that is taken of each."""
        if (states := self._cell_states.get(host)) is None:
            tree, claims = self.layout.trees[host], self.claims_on(host).values()
            states = self._cell_states[host] = host_usage.cell_states(tree, claims, self._free)
        return states

    def free_devices(self, host: str) -> tuple[int, ...]:
        """Return how many devices are free in each of a host's pools."""
        pools = self.layout.trees[host].facts.devices
        return host_usage.free_devices(pools, self.claims_on(host).values()) if pools else ()

    def location(self, consumer: str) -> tuple[str | None, tuple[int, ...]]:
        """Return the host that a consumer is on, if any, and the numbers of its cells."""
        if (claim := self._claims.get(consumer)) and claim.cells:
            return claim.host, tuple(part.cell for part in claim.cells)
        return host_and_cells(self, self._allocations.get(consumer, {}))

    def with_config(self, config: SchedulerConfig) -> "Fleet":
        """Return a copy of the fleet that has other settings."""
        clone = self.copy()
        clone.config = config
        return clone

    def copy(self) -> "Fleet":
        """Return a copy on which claims can be made without changing this fleet."""
        clone = copy(self)
        clone._layout = self.layout
        clone._providers = self._providers.copy()
        clone._allocations = self._allocations.copy()
        clone._free = self._free.copy()
        clone._claims = self._claims.copy()
        clone._claims_by_host = self._claims_by_host.copy()
        clone._cell_states = self._cell_states.copy()
        return clone

    def part(self, host: str, consumers: Iterable[str]) -> "Fleet":
        """Return a copy in which only one host can be asked about, and only `consumers` released.

        Unlike the whole fleet, it costs next to nothing to copy again.
        """
        clone, names = copy(self), [provider.name for provider in self.layout.trees[host].pool]
        clone._layout = self.layout
        clone._providers = {name: self._providers[name] for name in names}
        clone._allocations = {consumer: self._allocations[consumer] for consumer in consumers}
        clone._free = {name: self._free[name] for name in names}
        clone._claims = dict(self.claims_on(host))
        clone._claims_by_host = {host: dict(clone._claims)}
        clone._cell_states = {}
        return clone

    def emptied_part(self, host: str) -> "Fleet":
        """Return a `part` in which nothing is allocated or claimed."""
        clone = self.part(host, ())
        clone.reset(clone._providers.values(), {}, {})
        clone._layout = self.layout
        return clone

    def claim(
        self,
        allocations: Mapping[str, Allocation],
        claims: Mapping[str, HostClaim | None] | None = None,
    ) -> None:
        """Replace all that these consumers hold, all or nothing. An empty allocation releases.

        A consumer that has no entry in `claims` is left with no claim. Raises `NoFit` if a pin, a
        page or a device is taken, or if usage would rise beyond a capacity. Usage that is already
        beyond it may stay or fall.
        """
        growth: Counter[tuple[str, str]] = Counter()
        written: set[str] = set()
        kept = {
            consumer: {name: dict(amounts) for name, amounts in allocation.items() if amounts}
            for consumer, allocation in allocations.items()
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
        self._replace_claims(
            {c: (claims or {}).get(c) if held else None for c, held in kept.items()}
        )
        for (name, cls), more in growth.items():
            self._free[name] = {**self._free[name], cls: self._free[name][cls] - more}
            self._cell_states.pop(self._providers[name].root, None)
        for consumer, allocation in kept.items():
            if allocation:
                self._allocations[consumer] = allocation
            else:
                self._allocations.pop(consumer, None)
        for name in written:
            provider = self._providers[name]
            self._providers[name] = provider._replace(generation=provider.generation + 1)
        self.version += 1

    def _replace_claims(self, claims: Mapping[str, HostClaim | None]) -> None:
        """Replace or remove these consumers' claims, or raise `NoFit` and change nothing."""
        changed = {c: claim for c, claim in claims.items() if claim != self._claims.get(c)}
        touched = (*changed.values(), *map(self._claims.get, changed))
        by_host = {
            host: {c: claim for c, claim in self.claims_on(host).items() if c not in changed}
            for host in {claim.host for claim in touched if claim}
        }
        for consumer, claim in changed.items():
            if claim:
                tree, others = (
                    self.layout.trees[self.provider(claim.host).root],
                    by_host[claim.host],
                )
                for conflict in host_usage.claim_conflicts(claim, tree, list(others.values())):
                    raise NoFit(conflict)
                others[consumer] = claim
        for consumer, claim in changed.items():
            if claim:
                self._claims[consumer] = claim
            else:
                del self._claims[consumer]
        self._claims_by_host.update(by_host)
        for host in by_host:
            self._cell_states.pop(host, None)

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
        from . import topology_file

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
                    "host": provider.host and topology_file.host_document(provider.host),
                    "cell": provider.cell and topology_file.cell_document(provider.cell),
                }
                entry = entries[provider.name] = {key: part for key, part in parts.items() if part}
                if provider.parent is not None:
                    entries[provider.parent].setdefault("children", []).append(entry)
        document = {
            "providers": [entries[name] for name in self.layout.trees],
            "allocations": {
                consumer: {name: dict(amounts) for name, amounts in allocation.items()}
                for consumer, allocation in self._allocations.items()
            },
        }
        optional = {
            "claims": {c: topology_file.claim_document(held) for c, held in self._claims.items()},
            "scheduler": topology_file.config_document(self.config),
        }
        return document | {key: part for key, part in optional.items() if part}


def _free_amounts(
    providers: Mapping[str, Provider], allocations: Iterable[Allocation]
) -> dict[str, dict[str, int]]:
    """Return what is free, by provider and class.

    Providers that share a map of inventories share their entry too, unless something is allocated.
    """
    capacities: dict[int, dict[str, int]] = {}
    free = {}
    for name, provider in providers.items():
        if (key := id(provider.inventories)) not in capacities:
            capacities[key] = {cls: item.capacity for cls, item in provider.inventories.items()}
        free[name] = capacities[key]
    for allocation in allocations:
        for name, amounts in allocation.items():
            left = free[name] = free[name].copy()
            for cls, amount in amounts.items():
                left[cls] -= amount
    return free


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
