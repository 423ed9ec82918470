"""Working out where the servers and volumes of some hosts could go if those hosts were emptied."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..capacity.view import FleetView
from ..placement import Allocation, HostClaim
from .control import SearchControl
from .emptying import empty_hosts, hides_requested_zones, without_zone
from .evacuator import MoveRules, StuckGuest, doubts_of, server_moves
from .moves import Move, MovePlan
from .places import HostSet, named_hosts
from .room import kept_consumers
from .staying_near import held_to_zones, leaving_notes, places_left


@dataclass(frozen=True, slots=True)
class DrainMove:
    """Where one consumer would go in a drain. If `target` is None, `reason` says why it cannot.

    `shape_assumed` means that its flavor is not known, so it keeps its zone and its present split
    over cells. `unknown` says what could not be checked. The cells that a guest gets depend on
    the moves before it, so `step` numbers the moves in the order in which to make them.
    """

    consumer: str
    name: str
    source: str
    target: str | None
    cells: tuple[int, ...]
    allocation: Allocation
    reason: str | None
    shape_assumed: bool
    claim: HostClaim | None = None
    unknown: tuple[str, ...] = ()
    step: int = 0
    cold: str = ""
    """Why the guest cannot be migrated live, or nothing if it can."""
    makes_room: bool = False
    """Whether it leaves a host that is not drained, to make room for another guest."""


@dataclass(frozen=True, slots=True)
class DrainResult:
    """The moves that would empty some hosts, in the order in which to make them.

    `verdict` is `fits`, `no-fit` for the `reasons` given, or `unknown` for those in `unknown`.
    `optimal` and `bound` are as in a `MovePlan`. `plan` has the moves that found a place.
    """

    hosts: tuple[str, ...]
    verdict: str
    moves: tuple[DrainMove, ...]
    unknown: tuple[str, ...]
    reasons: tuple[str, ...]
    optimal: bool
    bound: int
    notes: tuple[str, ...]
    plan: MovePlan = field(repr=False)

    @property
    def room_moves(self) -> int:
        """How many of the moves only make room."""
        return sum(move.makes_room for move in self.moves)


def plan_drain(
    view: FleetView,
    places: Iterable[str],
    control: SearchControl | None = None,
    keep: Iterable[str] = (),
) -> DrainResult:
    """Work out the fewest moves that empty some hosts, aggregates or zones. Nothing is changed.

    `keep` names the guests and stacks that may not move.
    """
    view.require("consumers")
    hosts, rules = named_hosts(view.fleet, places), MoveRules(kept_consumers(view, list(keep)))
    if hides_requested_zones(view):
        view = _leaving_their_zones(view, frozenset(hosts))
    control = control or SearchControl()
    plan, partial = empty_hosts(view, hosts, rules, control, explain=True)
    if plan.works:
        plan = _staying_near(view, hosts, rules, plan, control)
    if partial:
        doubts = doubts_of(partial.moves) if plan.verdict == "unknown" else ()
        reasons = tuple(dict.fromkeys((*doubts, *plan.reasons)))
        plan = replace(plan, moves=tuple(partial.moves), reasons=reasons)
    listed = (
        *_placed(view, plan.moves, set(hosts)),
        *map(_stuck, partial.stuck if partial else ()),
    )
    numbered = (replace(move, step=step) for step, move in enumerate(listed, 1))
    return DrainResult(
        hosts,
        "fits" if plan.works else plan.verdict,
        tuple(numbered),
        plan.reasons if plan.verdict == "unknown" else (),
        plan.reasons if plan.verdict == "no-fit" else (),
        plan.optimal,
        plan.bound,
        plan.notes,
        plan,
    )


def _staying_near(
    view: FleetView, hosts: Sequence[str], rules: MoveRules, plan: MovePlan, control: SearchControl
) -> MovePlan:
    """Return a plan as short as this one in which guests keep their zones and aggregates.

    Failing that, they keep only their zones, or else the plan stays. A note says what they leave.
    """
    drained = frozenset(hosts)

    def avoidable(places: Iterable[HostSet]) -> list[HostSet]:
        return [place for place in places if not drained.issuperset(place.hosts)]

    left, stricter = places_left(view.fleet, plan.moves), []
    if left and avoidable(left) == left:
        stricter.append((view, replace(rules, nearby=True)))
    if any(place.kind == "zone" for place in avoidable(left)):
        stricter.append((held_to_zones(view, drained), rules))
    for held_view, held_rules in stricter:
        with control.share(0.2):
            near, _ = empty_hosts(held_view, hosts, held_rules, control)
            if near.works and (len(near.moves), near.memory) <= (len(plan.moves), plan.memory):
                plan, left = replace(plan, moves=near.moves), places_left(view.fleet, near.moves)
                break
    return replace(plan, notes=(*plan.notes, *leaving_notes(avoidable(left))))


def _leaving_their_zones(view: FleetView, drained: frozenset[str]) -> FleetView:
    """Return the view in which the guests of wholly drained zones may leave, though in doubt."""
    remaining = {tree.zone for host, tree in view.fleet.layout.hosts.items() if host not in drained}
    leaving = {
        id: without_zone(info, "it can leave its zone only if it did not ask for it")
        for id, info in view.consumers.items()
        if info.guest and info.guest.zone and info.guest.zone not in remaining
    }
    return replace(view, consumers={**view.consumers, **leaving})


def _placed(view: FleetView, moves: Iterable[Move], hosts: set[str]) -> Iterator[DrainMove]:
    for move in moves:
        info, after = view.consumers.get(move.consumer), move.after
        assumed = bool(server_moves([move])) and not (info and info.guest)
        start = (move.consumer, move.name, move.source, move.target, after.cells, after.allocation)
        makes_room = move.source not in hosts
        yield DrainMove(*start, None, assumed, after.claim, after.unknown, 0, move.cold, makes_room)


def _stuck(stuck: StuckGuest) -> DrainMove:
    info, guest = stuck.evacuee.info, stuck.evacuee.guest
    assumed = guest is not None and info.guest is None
    doubts = guest.unknown if guest and assumed else ()
    start = (info.id, info.label, stuck.source, None)
    return DrainMove(*start, (), {}, stuck.reason, assumed, None, doubts)
