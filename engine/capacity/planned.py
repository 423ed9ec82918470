"""A change to a fleet that is only planned: by a preview, or by a question such as a drain."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..placement import Fleet, HostClaim
from ..placement.names import MEMORY, PCPU, VCPU

if TYPE_CHECKING:
    from ..model.plan import Plan


@dataclass(frozen=True, slots=True)
class PlannedChange:
    """What would be allocated and freed, down to the CPUs, pages and devices."""

    amounts: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """The change of each inventory's usage, by provider and resource class."""
    arriving: Mapping[str, HostClaim] = field(default_factory=dict)
    """What each new guest would take, by its name."""
    leaving: frozenset[str] = frozenset()
    """The consumers that would give up what they have claimed."""

    def __bool__(self) -> bool:
        return bool(self.amounts or self.arriving)

    def on_host(self, fleet: Fleet, host: str) -> PlannedChange:
        """Return the part of the change that is on one host."""
        members = (member.name for member in fleet.layout.trees[host].members)
        return PlannedChange(
            {name: self.amounts[name] for name in members if name in self.amounts},
            {name: claim for name, claim in self.arriving.items() if claim.host == host},
            self.leaving,
        )

    def with_cells(self, fleet: Fleet) -> Mapping[str, Mapping[str, int]]:
        """Return `amounts` with the change in each cell that has no inventories to count it."""
        claims = [(claim, 1) for claim in self.arriving.values()]
        claims += [(fleet.claims[id], -1) for id in self.leaving if id in fleet.claims]
        in_cells: dict[str, Counter[str]] = defaultdict(Counter)
        for claim, sign in claims:
            if not (tree := fleet.layout.hosts.get(claim.host)):
                continue
            providers = {tree.cell_numbers[c.name]: c.name for c in tree.cells if not c.inventories}
            for part in claim.cells:
                if part.cell in providers:
                    amounts = {VCPU: part.cpus, PCPU: part.held.bit_count(), MEMORY: part.memory}
                    in_cells[providers[part.cell]].update(
                        {c: sign * n for c, n in amounts.items() if n}
                    )
        return {**in_cells, **self.amounts}


def planned_by(plan: Plan, fleet: Fleet) -> PlannedChange | None:
    """Return how a plan changes a fleet.

    Return None if it changes nothing, or if the allocations differ from those that it started from.
    """
    amounts: dict[str, dict[str, int]] = {}
    for use in plan.fit.usage:
        provider = fleet.providers.get(use.provider)
        if provider is None or use.resource_class not in provider.inventories:
            return None
        if fleet.used(use.provider, use.resource_class) != use.before:
            return None
        if use.after != use.before:
            amounts.setdefault(use.provider, {})[use.resource_class] = use.after - use.before
    return PlannedChange(amounts, plan.fit.claims, frozenset(plan.fit.released)) or None
