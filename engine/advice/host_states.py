"""Single hosts as guests come and go, by the scheduler's rules, for trying out orders of moves."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field

from ..placement import Fleet
from ..placement.scheduler import Scheduler
from .problem import Kind, MovableGuest, MoveProblem


@dataclass(eq=False)
class HostState:
    """A host at one moment. `joined` has how many members each group has gained or lost here."""

    host: str
    fleet: Fleet
    joined: Mapping[str, int]
    after: dict[Hashable, "HostState | None"] = field(default_factory=dict)


class HostStates:
    """Makes the states of hosts. Equal states are one object, and each step is worked out once.

    A host sees only its own use of shared storage, and nothing of affinity groups.
    """

    def __init__(self, problem: MoveProblem) -> None:
        self._problem = problem
        self._known: dict[Hashable, HostState] = {}
        self._first: dict[str, HostState] = {}
        self.gave_up = False
        """Whether a guest was turned away because the scheduler's search was cut short."""

    def __len__(self) -> int:
        return len(self._known)

    def first(self, host: str) -> HostState:
        if host not in self._first:
            movable = (resident.id for resident in self._problem.residents(host))
            self._first[host] = self._state(host, self._problem.fleet.part(host, movable), {})
        return self._first[host]

    def without(self, state: HostState, resident: MovableGuest) -> HostState:
        if not (found := state.after.get(key := ("leaves", resident.id))):
            fleet = state.fleet.copy()
            fleet.claim({resident.id: {}})
            found = state.after[key] = self._changed(state, fleet, resident.kind, -1)
        return found

    def with_guest(self, state: HostState, kind: Kind, id: str = "") -> HostState | None:
        """Return a host with one more guest, or None if it does not fit. A new one has no id."""
        if (key := id or kind) not in state.after:
            state.after[key] = self._arrive(state, kind, id or f"\0{len(state.fleet.allocations)}")
        return state.after[key]

    def boot_orders(self, state: HostState, most: Counter[Kind]) -> Iterator[tuple[Kind, ...]]:
        """Yield orders in which up to `most` new servers of each kind can boot on a host.

        Every mix that can boot is yielded, and the longest come early.
        """
        pending, seen = [(state, tuple[Kind, ...]())], set[Hashable]()
        while pending:
            state, order = pending.pop()
            yield order
            left = most - Counter(order)
            for kind in reversed(left):
                after = self.with_guest(state, kind)
                if after and (key := (after, kind, *left.items())) not in seen:
                    seen.add(key)
                    pending.append((after, (*order, kind)))

    def _arrive(self, state: HostState, kind: Kind, id: str) -> HostState | None:
        problem, host, group = self._problem, state.host, kind.group
        if group and group.policy == "anti-affinity":
            members = problem.members[group.id][host] + state.joined.get(group.id, 0)
            if members >= group.most_per_host:
                return None
        scheduler = Scheduler(state.fleet, problem.view.policy)
        fit = problem.usable(scheduler.fit_on(kind.shape.guest, host))
        self.gave_up |= scheduler.gave_up
        if fit is None:
            return None
        fleet = state.fleet.copy()
        fleet.claim({id: fit.allocation}, {id: fit.claim})
        return self._changed(state, fleet, kind, 1)

    def _changed(self, state: HostState, fleet: Fleet, kind: Kind, change: int) -> HostState:
        joined = Counter(state.joined)
        if kind.group:
            joined[kind.group.id] += change
        return self._state(state.host, fleet, {group: n for group, n in joined.items() if n})

    def _state(self, host: str, fleet: Fleet, joined: Mapping[str, int]) -> HostState:
        held = frozenset(
            (id, fleet.claims.get(id), *((name, *each.items()) for name, each in on.items()))
            for id, on in fleet.allocations.items()
        )
        key = (host, held, frozenset(joined.items()))
        return self._known.setdefault(key, HostState(host, fleet, joined))
