"""A plan of migrations, and what the fleet looks like after each of its steps."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal, TypeAlias

from ..capacity.planned import PlannedChange
from ..model.plurals import counted
from ..placement import Fleet, describe_amount
from ..placement.fitting import HostFit
from ..placement.names import MEMORY

PlanVerdict: TypeAlias = Literal["fits", "after-moves", "no-fit", "unknown"]


@dataclass(frozen=True, slots=True)
class Move:
    """One migration: what a consumer holds `before` it, and what Nova would give it `after`.

    `memory` is in MiB. `after.unknown` says what could not be checked.
    """

    consumer: str
    name: str
    before: HostFit
    after: HostFit
    memory: int
    cold: str = ""
    """Why the guest cannot be migrated live, or nothing if it can."""
    service_host: str = ""
    """The name of the target's compute service, if known. It may differ from the host's."""

    @property
    def source(self) -> str:
        return self.before.host

    @property
    def target(self) -> str:
        return self.after.host


@dataclass(frozen=True, slots=True)
class Batch:
    """Hosts that are maintained together, and the moves that empty them first."""

    hosts: tuple[str, ...]
    moves: tuple[Move, ...]


@dataclass(frozen=True, slots=True)
class Boot:
    """The host on which to boot a new server, and what Nova would give it there."""

    name: str
    flavor: str
    after: HostFit


@dataclass(frozen=True, slots=True)
class HostsToAdd:
    """How many more hosts of one kind would make room, with no moves.

    The kind is that of the host `like`, and the fleet has `in_fleet` of it. `count` is None if no
    number would do, and `note` then says why. Otherwise `note` has what could not be checked.
    """

    like: str
    hardware: str
    in_fleet: int
    count: int | None
    runs_out: str | None = None
    """The resource that runs out first on such a host."""
    count_with_moves: int | None = None
    """A smaller number that will do if guests are moved too, if one was found."""
    optimal: bool = True
    """Whether it is proved that fewer than `count` will not do."""
    note: str = ""


@dataclass(frozen=True, slots=True)
class MovePlan:
    """The moves that reach a goal, in order, and then the new servers, in the order to boot them.

    `optimal` is True if it is proved that no plan has fewer moves, or as many and less memory. For
    `no-fit` it is True, since that verdict is proved too. No plan has fewer moves than `bound`. An
    `unknown` plan may have steps, which rest on what its `reasons` say is not known.
    """

    verdict: PlanVerdict
    moves: tuple[Move, ...] = ()
    boots: tuple[Boot, ...] = ()
    optimal: bool = False
    bound: int = 0
    reasons: tuple[str, ...] = ()
    """Why the verdict is `no-fit` or `unknown`."""
    notes: tuple[str, ...] = ()
    """What else the operator should know, such as that the search was stopped."""
    add_hosts: tuple[HostsToAdd, ...] = ()

    @property
    def works(self) -> bool:
        """Whether the goal is certain to be reached."""
        return self.verdict in ("fits", "after-moves")

    @property
    def memory(self) -> int:
        """The MiB of memory that the moves carry in all."""
        return sum(move.memory for move in self.moves)

    @property
    def summary(self) -> str:
        """A sentence to follow the verdict: what the moves cost, or else the reasons."""
        if not self.works:
            return "; ".join(self.reasons)
        if not self.moves:
            return "no migration is needed"
        count, memory = len(self.moves), describe_amount(MEMORY, self.memory)
        cost = f"{counted(count, 'migration')}, copying {memory} of memory"
        if self.optimal:
            return f"{cost}, which is the least possible"
        if self.bound == count:
            return f"{cost}; no plan has fewer, but one might copy less"
        return f"{cost}; fewer might do, but not fewer than {self.bound}"

    @property
    def steps(self) -> tuple[Move | Boot, ...]:
        return (*self.moves, *self.boots)

    def fleet_after(self, fleet: Fleet, steps: int | None = None) -> Fleet:
        """Return a copy of the fleet that the plan was made for, after its first `steps` or all."""
        after = fleet.copy()
        for step in self.steps[:steps]:
            holder = _holder(step)
            after.claim({holder: step.after.allocation}, {holder: step.after.claim})
        return after

    def change(self, start: int = 0, stop: int | None = None) -> PlannedChange:
        """Return what `steps[start:stop]` change, to draw on `fleet_after(fleet, start)`."""
        amounts: dict[str, Counter[str]] = defaultdict(Counter)
        last: dict[str, Move | Boot] = {}
        for step in self.steps[start:stop]:
            last[_holder(step)] = step
            for provider, held in step.after.allocation.items():
                amounts[provider].update(held)
            for provider, held in step.before.allocation.items() if isinstance(step, Move) else ():
                amounts[provider].subtract(held)
        arriving = {}
        for holder, step in last.items():
            if step.after.claim:
                arriving[holder if step.name in arriving else step.name] = step.after.claim
        return PlannedChange(
            {name: {c: n for c, n in held.items() if n} for name, held in amounts.items()},
            arriving,
            frozenset(step.consumer for step in last.values() if isinstance(step, Move)),
        )


def _holder(step: Move | Boot) -> str:
    return step.consumer if isinstance(step, Move) else f"planned {step.name}"
