"""Making room for new servers: where they fit, what to move first, or else what to add."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ..capacity.view import FleetView
from ..model.errors import NotFound, Refused, did_you_mean
from ..model.plan import Plan
from ..placement.rejections import NoHost
from ..placement.scheduler import Scheduler
from ..placement.trial import MAX_TRIAL_COUNT
from .control import SearchControl
from .evacuator import unlisted_guests
from .goal import Goal, NewServer
from .moves import MovePlan
from .places import host_sets
from .preview_needs import PreviewNeeds
from .purchases import hosts_to_add
from .search import find_moves

_OWN_GROUP = "\0planned"


def plan_room(
    view: FleetView,
    wanted: Sequence[tuple[int, str]],
    control: SearchControl | None = None,
    *,
    within: str | None = None,
    anti_affinity: bool = False,
    image: str | None = None,
    ports: Sequence[str] = (),
    keep: Collection[str] = (),
    moves: bool = True,
    leave_aggregates: bool = False,
) -> MovePlan:
    """Plan for a count of each of some flavors. Nothing is changed.

    `within` is a zone or an aggregate. With `anti_affinity`, no two of the new servers share a
    host. `keep` names guests or stacks that may not move. Raises `Refused` for a wrong name.
    """
    view.require("consumers")
    counts = [count for count, _ in wanted]
    if min(counts, default=0) < 1 or sum(counts) > MAX_TRIAL_COUNT:
        raise Refused(
            f"each count must be at least 1, and all together {MAX_TRIAL_COUNT:,} at most"
        )
    zone, aggregate = _zone_or_aggregate(view, within)
    guests = view.guests([flavor for _, flavor in wanted], zone, image, ports)
    group = _OWN_GROUP if anti_affinity else None
    servers, numbers = [], Counter[str]()
    for (count, flavor), guest in zip(wanted, guests, strict=True):
        for _ in range(count):
            numbers[flavor] += 1
            name = f"{flavor} #{numbers[flavor]}"
            servers.append(NewServer(name, guest, group, group and "anti-affinity", 1, aggregate))
    goal = Goal(
        tuple(servers),
        keep=kept_consumers(view, keep),
        others_may_move=moves,
        keep_aggregates=not leave_aggregates,
    )
    found = _plan(view, goal, control or SearchControl())
    notes = (*found.notes, *_quota_notes(view, goal))
    if found.verdict != "no-fit":
        return replace(found, notes=notes)
    if moves and not leave_aggregates and _has_aggregates(view):
        notes += ("no guest was allowed to leave an aggregate that its host is in",)
    if moves and any(unlisted_guests(view.fleet, view.fleet.layout.hosts)):
        notes += ("guests that the fleet does not list hold cells or devices, and stay put",)
    refusals = (Scheduler(view.fleet, view.policy).place(guest) for guest in dict.fromkeys(guests))
    misses = (refusal.summary for refusal in refusals if isinstance(refusal, NoHost))
    return replace(found, reasons=(*found.reasons, *misses), notes=notes)


def plan_room_for(view: FleetView, plan: Plan, control: SearchControl | None = None) -> MovePlan:
    """Plan for the servers of a preview that `needs_room`, given a view of the same cloud.

    The verdict stays `no-fit` if something stands in the way that no move helps with.
    """
    if not plan.needs_room:
        raise Refused(f"the plan for '{plan.stack}' needs no more room for servers")
    view.require("consumers")
    needs = PreviewNeeds.from_text(plan.inputs.room_needs)
    goal = Goal(needs.servers, keep=frozenset(needs.changed))
    found = _plan(view_for_room(view, plan), goal, control or SearchControl())
    if found.boots:
        note = "the scheduler may choose other hosts, so preview again after migrating"
        found = replace(found, notes=(*found.notes, note))
    if needs.obstacles:
        return replace(found, verdict="no-fit", reasons=(*needs.obstacles, *found.reasons))
    return found


def view_for_room(view: FleetView, plan: Plan) -> FleetView:
    """Return the view that `plan_room_for` starts from, without what the plan deletes first."""
    fleet = view.fleet.copy()
    fleet.claim({id: {} for id in PreviewNeeds.from_text(plan.inputs.room_needs).deleted_first})
    return replace(view, fleet=fleet)


def kept_consumers(view: FleetView, names: Collection[str]) -> frozenset[str]:
    """Return the ids of the guests that these names stand for, or raise `NotFound`."""
    return frozenset(found.consumer for name in names for found in view.locate(name))


def _plan(view: FleetView, goal: Goal, control: SearchControl) -> MovePlan:
    found = find_moves(view, goal, control)
    if found.boots or control.cancelled:
        return found
    return replace(found, add_hosts=hosts_to_add(view, goal, control))


def _zone_or_aggregate(view: FleetView, name: str | None) -> tuple[str | None, str | None]:
    """Return a name as a zone, or else as an aggregate, unless its prefix says which it is."""
    if name is None:
        return None, None
    places = [place for place in reversed(host_sets(view.fleet)) if place.kind != "host"]
    for place in places:
        if name in (place.name, f"{place.kind}:{place.name}"):
            return (place.name, None) if place.kind == "zone" else (None, place.name)
    hint = did_you_mean(name, [place.name for place in places])
    raise NotFound(f"no host is in a zone or an aggregate named '{name}'{hint}")


def _has_aggregates(view: FleetView) -> bool:
    return any(place.kind == "aggregate" for place in host_sets(view.fleet))


def _quota_notes(view: FleetView, goal: Goal) -> Iterator[str]:
    """Yield a note for each of the project's quotas that is too small for the new servers."""
    costs: Counter[str] = Counter()
    for server in goal.new:
        costs.update(server.guest.flavor.quota_costs)
    for name, cost in costs.items():
        if (left := view.quota_left.get(name, cost)) < cost:
            yield f"this project's quota of {name} has {max(left, 0)} left, and they need {cost}"
