"""Carrying out moves and boots one by one on a copy of the fleet, through the scheduler."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ..placement.fitting import HostFit
from ..placement.scheduler import Scheduler
from .cold import cold_reason
from .moves import Boot, Move
from .problem import Cost, Kind, MovableGuest, MoveProblem


class Schedule(NamedTuple):
    """Moves and then boots in their order, each with its host, that have yet to be replayed."""

    moves: list[tuple[MovableGuest, str]]
    boots: list[tuple[Kind, str]]


class Replay:
    """The steps so far, and the fleet after them. Only a step that the scheduler accepts is made.

    As in Nova, a guest keeps what it holds until it has its new place, even on shared storage.
    """

    def __init__(self, problem: MoveProblem) -> None:
        self._problem = problem
        self.fleet = problem.fleet.copy()
        self._scheduler = Scheduler(self.fleet, problem.view.policy)
        self._members = defaultdict(Counter[str], {g: c.copy() for g, c in problem.members.items()})
        self._hosts: dict[str, str] = {}
        self.moves: list[Move] = []
        self.boots: list[Boot] = []
        self.booted: Counter[Kind] = Counter()

    @property
    def cost(self) -> Cost:
        return Cost(len(self.moves), sum(move.memory for move in self.moves))

    @property
    def doubts(self) -> tuple[str, ...]:
        steps: Iterable[Move | Boot] = (*self.moves, *self.boots)
        return tuple(dict.fromkeys(why for step in steps for why in step.after.unknown))

    def host_of(self, resident: MovableGuest) -> str:
        return self._hosts.get(resident.id, resident.host)

    def find(self, kind: Kind, target: str | None = None, source: str = "") -> HostFit | None:
        """Return a guest's place on `target`, or else on the scheduler's choice but `source`."""
        guest = kind.shape.guest
        if group := kind.group:
            members = self._members[group.id].items()
            full = group.most_per_host if group.policy == "anti-affinity" else 1
            guest = guest.with_group_policy(group.policy, [h for h, n in members if n >= full])
        if source:
            guest = replace(guest, excluded_hosts=guest.excluded_hosts | {source})
        found = self._scheduler.fit_on(guest, target) if target else self._scheduler.find(guest)
        return self._problem.usable(found)

    def move(self, resident: MovableGuest, target: str | None = None) -> bool:
        """Move a guest to `target`, or else to the scheduler's choice. Say whether it fits."""
        source, fleet, id = self.host_of(resident), self.fleet, resident.id
        if not (after := self.find(resident.kind, target, source)):
            return False
        info, view = self._problem.info(id), self._problem.view
        before = HostFit(fleet.allocations[id], source, fleet.location(id)[1], fleet.claims.get(id))
        cold, service = cold_reason(fleet, info, after.host), view.service_hosts.get(after.host, "")
        if cold and info.status == "PAUSED":
            after = replace(after, unknown=(*after.unknown, "it must first be unpaused"))
            if not self._problem.usable(after):
                return False
        self._scheduler.claim(id, after.allocation, after.claim)
        self._hosts[id] = after.host
        if info.group:
            self._members[info.group].update({source: -1, after.host: 1})
        memory = resident.holding.memory
        self.moves.append(Move(id, info.label, before, after, memory, cold, service))
        return True

    def boot(self, kind: Kind, target: str | None = None) -> bool:
        """Place the next new server of a kind, as `move` places a running one."""
        if not (after := self.find(kind, target)):
            return False
        server = self._problem.new[kind][self.booted[kind]]
        self._scheduler.claim(f"\0{len(self.boots)}", after.allocation, after.claim)
        self.booted[kind] += 1
        if kind.group:
            self._members[kind.group.id][after.host] += 1
        self.boots.append(Boot(server.name, server.guest.flavor.name, after))
        return True


def replay(problem: MoveProblem, schedule: Schedule) -> Replay | None:
    """Make all the steps of a schedule, or return None if one fails or the goal is not reached."""
    run = Replay(problem)
    if not all(run.move(resident, target) for resident, target in schedule.moves):
        return None
    if not all(run.boot(kind, target) for kind, target in schedule.boots):
        return None
    emptied = all(run.host_of(evacuee) != evacuee.host for evacuee in problem.evacuees)
    return run if emptied and len(run.boots) == len(problem.goal.new) else None
