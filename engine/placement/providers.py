"""Resource providers and their inventories, and how amounts of them are formatted."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ..model.fit import Allocation as Allocation
from .cells import Cell
from .hosts import HostFacts
from .names import DISK, MEMORY, ZONE_PREFIX

FreeAmounts: TypeAlias = Mapping[str, Mapping[str, int]]
"""What is free, by provider and resource class. An amount is negative when over capacity."""

MAX_AMOUNT = 2147483647


@dataclass(frozen=True, slots=True)
class Inventory:
    """How much of one resource class a provider has, with the fields of a Placement inventory."""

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
        """Say whether `min_unit`, `max_unit` and `step_size` let one consumer hold `amount`."""
        return self.min_unit <= amount <= self.max_unit and amount % self.step_size == 0

    def largest_within(self, amount: int) -> int:
        """Return the largest amount up to `amount` that the unit rules allow, or 0."""
        most = min(amount, self.max_unit) // self.step_size * self.step_size
        return most if most >= self.min_unit else 0

    def broken_rule(self, amount: int) -> str | None:
        """Describe the unit rule that `amount` breaks, such as `max_unit is 4`, or return None."""
        if amount < self.min_unit:
            return f"min_unit is {self.min_unit}"
        if amount > self.max_unit:
            return f"max_unit is {self.max_unit}"
        return f"step_size is {self.step_size}" if amount % self.step_size else None

    def to_document(self) -> int | dict[str, float]:
        """Return the inventory as a fleet file has it: its total, or the non-default fields."""
        changed = {
            name: getattr(self, name)
            for name in self.__dataclass_fields__
            if getattr(self, name) != getattr(_DEFAULTS, name)
        }
        return changed if len(changed) > 1 else self.total


_DEFAULTS = Inventory(0)


class Provider(NamedTuple):
    """A resource provider, such as a host, a NUMA cell or a storage pool. It is known by name.

    A large fleet has tens of thousands, and a tuple is much quicker to make than a dataclass.
    """

    name: str
    parent: str | None
    root: str
    traits: frozenset[str] = frozenset()
    aggregates: frozenset[str] = frozenset()
    inventories: Mapping[str, Inventory] = {}
    generation: int = 0
    cell: Cell | None = None
    """The CPUs and pages of a provider that is a NUMA cell, if they are known."""
    host: HostFacts | None = None
    """What Nova knows of a root provider's host."""

    @property
    def zone(self) -> str | None:
        """The availability zone that the provider's own `zone:NAME` aggregate names, if any."""
        names = (name for name in self.aggregates if name.startswith(ZONE_PREFIX))
        return min(names, default="").removeprefix(ZONE_PREFIX) or None


def describe_amount(resource_class: str, amount: int, *, named: bool = True) -> str:
    """Format an amount for people, such as `16 GiB` or `4 PCPU`. Memory is rounded down.

    Unless `named`, the resource class is left out, as for a row that already names it.
    """
    if resource_class == DISK:
        return f"{amount} GB disk" if named else f"{amount} GB"
    if resource_class != MEMORY:
        return f"{amount} {resource_class}" if named else str(amount)
    if amount and abs(amount) < 1024:
        return f"{amount} MiB"
    hundredths = int(amount * 100 / 1024)
    return f"{hundredths / 100:.2f}".rstrip("0").rstrip(".") + " GiB"


def describe_amounts(amounts: Mapping[str, int]) -> str:
    """Format amounts by resource class for people, such as `4 VCPU, 8 GiB`."""
    return ", ".join(describe_amount(name, amount) for name, amount in amounts.items())
