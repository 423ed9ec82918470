"""Providers and their inventories: the values that a fleet is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from ..model.plan import Allocation as Allocation

FreeAmounts: TypeAlias = Mapping[str, Mapping[str, int]]
"""Provider to resource class to what is free, which is negative when over capacity."""

MAX_AMOUNT = 2147483647

VCPU = "VCPU"
PCPU = "PCPU"
MEMORY = "MEMORY_MB"
DISK = "DISK_GB"
CELL_CLASSES = (VCPU, PCPU, MEMORY)

HUGE_PAGES = "CUSTOM_HUGE_PAGES_{}K"
"""The class of a pool of huge pages, by their size in KiB. It counts pages."""

CELL_TRAIT = "HW_NUMA_ROOT"
SHARING_TRAIT = "MISC_SHARES_VIA_AGGREGATE"
DISABLED_TRAIT = "COMPUTE_STATUS_DISABLED"
VOLUME_TRAIT = "CUSTOM_VOLUME_STORAGE"

ZONE_PREFIX = "zone:"
DEFAULT_ZONE = "nova"


@dataclass(frozen=True, slots=True)
class Inventory:
    total: int
    reserved: int = 0
    allocation_ratio: float = 1.0
    min_unit: int = 1
    max_unit: int = MAX_AMOUNT
    step_size: int = 1

    @property
    def capacity(self) -> int:
        return int((self.total - self.reserved) * self.allocation_ratio)

    def allows(self, amount: int) -> bool:
        """Whether the unit rules let one consumer hold `amount`."""
        return self.min_unit <= amount <= self.max_unit and amount % self.step_size == 0

    def largest_within(self, amount: int) -> int:
        """The most of `amount` that the unit rules allow, or 0."""
        most = min(amount, self.max_unit) // self.step_size * self.step_size
        return most if most >= self.min_unit else 0

    def broken_rule(self, amount: int) -> str | None:
        if amount < self.min_unit:
            return f"min_unit is {self.min_unit}"
        if amount > self.max_unit:
            return f"max_unit is {self.max_unit}"
        return f"step_size is {self.step_size}" if amount % self.step_size else None

    def to_document(self) -> int | dict[str, float]:
        """The shortest spelling in the fleet format."""
        changed = {
            name: getattr(self, name)
            for name in self.__dataclass_fields__
            if getattr(self, name) != getattr(_DEFAULTS, name)
        }
        return changed if len(changed) > 1 else self.total


_DEFAULTS = Inventory(0)


@dataclass(frozen=True, slots=True)
class Provider:
    name: str
    parent: str | None
    root: str
    traits: frozenset[str] = frozenset()
    aggregates: frozenset[str] = frozenset()
    inventories: Mapping[str, Inventory] = field(default_factory=dict)
    generation: int = 0

    @property
    def zone(self) -> str | None:
        """The availability zone that one of its own aggregates names."""
        names = (name for name in self.aggregates if name.startswith(ZONE_PREFIX))
        return min(names, default="").removeprefix(ZONE_PREFIX) or None


def describe_amount(resource_class: str, amount: int) -> str:
    """An amount for people, such as `16 GiB` or `4 PCPU`. Memory is rounded down."""
    if resource_class == DISK:
        return f"{amount} GB disk"
    if resource_class != MEMORY:
        return f"{amount} {resource_class}"
    if amount and abs(amount) < 1024:
        return f"{amount} MiB"
    hundredths = int(amount * 100 / 1024)
    return f"{hundredths / 100:.2f}".rstrip("0").rstrip(".") + " GiB"


def describe_amounts(amounts: Mapping[str, int]) -> str:
    return " and ".join(describe_amount(name, amount) for name, amount in amounts.items())
