"""Finding an order for a proposal's moves in which each fits, on the cells that Nova picks."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import NamedTuple, TypeAlias

from .assignment import Proposal
from .control import SearchControl
from .greedy import largest_first
from .host_states import HostState, HostStates
from .problem import Kind, MovableGuest
from .replay import Schedule

_Move: TypeAlias = tuple[MovableGuest, str]
_PAIRINGS_TRIED = 4
_SPARE_STEPS = 300


class _Progress(NamedTuple):
    """The hosts' states after the moves that are `done`."""

    states: dict[str, HostState]
    done: tuple[_Move, ...]
    pending: tuple[_Move, ...]


class Ordering:
    """The search for one proposal's order. If there is none, `blamed` has the hosts in the way."""

    def __init__(self, states: HostStates, proposal: Proposal, control: SearchControl) -> None:
        self._states, self._proposal, self._control = states, proposal, control
        self._boots: dict[str, Counter[Kind]] = defaultdict(Counter)
        for kind, host in sorted(proposal.arriving, key=lambda pair: largest_first(pair[0])):
            if kind.is_new:
                self._boots[host][kind] = proposal.arriving[kind, host]
        self._targets = {host: None for _, host in proposal.arriving}
        self._failures: Counter[str] = Counter()
        self.blamed: list[str] = []

    def find(self) -> Schedule | None:
        random = Random(0)
        for attempt in range(_PAIRINGS_TRIED):
            self.blamed = []
            moves = self._pair(random if attempt else None)
            if self.blamed:
                continue
            whole = Schedule([], [])
            for hosts, own in self._independent_parts(moves):
                self._failures.clear()
                if found := self._order(hosts, own):
                    whole.moves.extend(found.moves)
                    whole.boots.extend(found.boots)
                else:
                    self.blamed.append(max(hosts, key=self._failures.__getitem__))
            if not self.blamed:
                return whole
        return None

    def _pair(self, random: Random | None) -> list[_Move]:
        """Give each leaving guest one of the hosts that take its kind, other than its own."""
        sources = {each.host for each in self._proposal.leaving}
        places: dict[Kind, list[str]] = defaultdict(list)
        for kind, host in self._proposal.arriving.elements():
            places[kind].append(host)
        guests: dict[Kind, list[MovableGuest]] = defaultdict(list)
        for each in self._proposal.leaving:
            guests[each.kind].append(each)
        moves: list[_Move] = []
        for kind, leaving in guests.items():
            # Those whose room is awaited go where no room has to be made first.
            leaving.sort(key=lambda each: each.host not in self._targets)
            hosts = sorted(places[kind], key=sources.__contains__)
            if random:
                random.shuffle(hosts)
            for at, each in enumerate(leaving):
                if hosts[at] == each.host:
                    others = range(len(hosts))
                    swaps = (n for n in others if each.host not in (hosts[n], leaving[n].host))
                    if (other := next(swaps, None)) is None:
                        self.blamed = [each.host]
                        return []
                    hosts[at], hosts[other] = hosts[other], hosts[at]
            moves += zip(leaving, hosts, strict=True)
        return sorted(moves, key=lambda move: largest_first(move[0].kind))

    def _independent_parts(self, moves: list[_Move]) -> Iterator[tuple[list[str], list[_Move]]]:
        """Yield the sets of receiving hosts that moves link, each with the moves to them."""
        part_of = {host: [host] for host in self._targets}
        for resident, target in moves:
            if (other := part_of.get(resident.host)) and other is not part_of[target]:
                part_of[target].extend(other)
                part_of |= dict.fromkeys(other, part_of[target])
        incoming: dict[str, list[_Move]] = defaultdict(list)
        for move in moves:
            incoming[part_of[move[1]][0]].append(move)
        for host, part in part_of.items():
            if part[0] == host:
                yield part, incoming[host]

    def _order(self, hosts: list[str], moves: list[_Move]) -> Schedule | None:
        first = _Progress({host: self._states.first(host) for host in hosts}, (), tuple(moves))
        branches, seen = [iter([first])], set[object]()
        while branches and len(seen) < _SPARE_STEPS + 4 * len(moves):
            self._control.check()
            if (now := next(branches[-1], None)) is None:
                branches.pop()
            elif not now.pending:
                orders = {host: self._boot_order(now.states[host]) for host in hosts}
                if None not in orders.values():
                    boots = [(kind, host) for host in hosts for kind in orders[host] or ()]
                    return Schedule(list(now.done), boots)
            elif (key := tuple(now.states.values())) not in seen:
                seen.add(key)
                branches.append(self._next_moves(now))
        return None

    def _next_moves(self, now: _Progress) -> Iterator[_Progress]:
        """Yield each move that fits now. Those to a host that nobody is to leave come first."""
        sources = {resident.host for resident, _ in now.pending}
        for move in sorted(now.pending, key=lambda move: move[1] in sources):
            (resident, target), states = move, dict(now.states)
            if not (after := self._states.with_guest(states[target], resident.kind, resident.id)):
                self._failures[target] += 1
                continue
            states[target] = after
            if resident.host in states:
                states[resident.host] = self._states.without(states[resident.host], resident)
            pending = tuple(other for other in now.pending if other is not move)
            busy = {host for other, there in pending for host in (other.host, there)}
            settled = (host for host in (target, resident.host) if host not in busy)
            if all(self._boot_order(states[h]) is not None for h in settled if h in states):
                yield _Progress(states, (*now.done, move), pending)

    def _boot_order(self, state: HostState) -> tuple[Kind, ...] | None:
        """Return an order in which all of a host's new servers boot, if one is found."""
        wanted = self._boots[state.host]
        for order in islice(self._states.boot_orders(state, wanted), _SPARE_STEPS + wanted.total()):
            if len(order) == wanted.total():
                return order
        self._failures[state.host] += 1
        return None
