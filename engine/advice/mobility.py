"""Finding the guests that no order of moves ever gives another place.

The solver looks only at where all are in the end, so it would let two such guests swap places.
"""

from collections import Counter, defaultdict

from .control import SearchControl
from .demands import Amounts, amount_in, is_shared
from .problem import Kind, MovableGuest, MoveProblem


def locked_in_guests(problem: MoveProblem, control: SearchControl) -> set[MovableGuest]:
    """Return the guests that fit on no other host, even once all that can leave it have left."""
    waiting: dict[Kind, list[MovableGuest]] = defaultdict(list)
    for host in problem.hosts:
        control.check()
        for guest in problem.residents(host):
            waiting[guest.kind].append(guest)
    leaving: dict[str, list[MovableGuest]] = defaultdict(list)
    unchecked = dict.fromkeys(problem.hosts)
    while waiting and unchecked:
        control.check()
        host, _ = unchecked.popitem()
        room = Counter(problem.free(host))
        for guest in leaving[host]:
            room.update(guest.holding.amounts)
        for kind in [k for k in waiting if _might_take(problem, host, room, leaving[host], k)]:
            for guest in waiting.pop(kind):
                if guest.host == host:
                    waiting[kind].append(guest)
                else:
                    leaving[guest.host].append(guest)
                    unchecked[guest.host] = None
    return {guest for guests in waiting.values() for guest in guests}


def _might_take(
    problem: MoveProblem, host: str, room: Amounts, leaving: list[MovableGuest], kind: Kind
) -> bool:
    """Say whether a guest fits by its sums in a host's `room` without those `leaving`."""
    if (group := kind.group) and group.policy == "anti-affinity":
        gone = sum(bool(each.kind.group and each.kind.group.id == group.id) for each in leaving)
        if problem.members[group.id][host] - gone >= group.most_per_host:
            return False
    return any(
        all(is_shared(source) or n <= amount_in(source, room) for source, n in demand.items())
        for demand in problem.demands(kind.shape, host)
    )
