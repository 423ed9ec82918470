"""Emptying some hosts: one guest after another if that works, and else with the solver."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ..capacity.view import FleetView
from ..model.errors import join_names
from ..placement import Policy, describe_amount
from ..placement.consumers import ConsumerInfo
from ..placement.names import MEMORY
from ..placement.provider_fit import total_free
from .assignment import Assignment
from .control import SearchControl
from .evacuator import Evacuation, Evacuator, MoveRules, doubts_of, unlisted_guests
from .goal import Goal
from .moves import Move, MovePlan, PlanVerdict
from .problem import MoveProblem
from .search import find_moves

UNSETTLED = "another arrangement might fit"
# With more hosts than this, `find_moves` proves `no-fit` by sums, and never by the order of moves.
_TOO_MANY_FOR_EVERY_ORDER = 30
OTHER_POLICY: dict[Policy, Policy] = {"spread": "pack", "pack": "spread"}


def plan_of(moves: Sequence[Move], doubts: Sequence[str] = ()) -> MovePlan:
    """Return moves that reach their goal as a plan, which is `unknown` if anything is in doubt."""
    reasons = tuple(dict.fromkeys((*doubts_of(moves), *doubts)))
    verdict: PlanVerdict = "unknown" if reasons else "after-moves" if moves else "fits"
    return MovePlan(verdict, tuple(moves), reasons=reasons)


def view_after(view: FleetView, moves: Sequence[Move]) -> FleetView:
    """Return the view as it would be after some moves."""
    return replace(view, fleet=plan_of(moves).fleet_after(view.fleet)) if moves else view


def stop_notes(control: SearchControl) -> tuple[str, ...]:
    """Return a note that the search was cancelled or ran out of time, if it was or did."""
    if not (control.should_stop() or control.ran_out):
        return ()
    return ("the search was cancelled" if control.cancelled else "the search ran out of time",)


def hides_requested_zones(view: FleetView) -> bool:
    """Say whether this is a real cloud of several zones.

    It tells which zone a guest is in, and not whether the guest asked for that one.
    """
    return bool(view.coverage.read_at) and len(view.zones()) > 1


def without_zone(info: ConsumerInfo, *doubts: str) -> ConsumerInfo:
    """Return a consumer as if it had asked for no zone, with these further doubts."""
    if not (guest := info.guest):
        return info
    return replace(info, guest=replace(guest, zone=None, unknown=(*guest.unknown, *doubts)))


def empty_hosts(
    view: FleetView,
    hosts: Collection[str],
    rules: MoveRules,
    control: SearchControl,
    *,
    any_plan: bool = False,
    explain: bool = False,
    from_any_state: bool = False,
) -> tuple[MovePlan, Evacuation | None]:
    """Return a plan that empties some hosts. Unless `any_plan`, it has the fewest moves.

    If there is no such plan, the second result says how far moving one guest after another gets.
    With `from_any_state`, the verdict is `no-fit` only if no earlier moves could change that.
    """
    unlisted, attempts = tuple(unlisted_guests(view.fleet, hosts)), []
    for policy in (view.policy, OTHER_POLICY[view.policy]):
        evacuator = Evacuator(view, rules, policy)
        attempts.append(tried := evacuator.attempt(hosts, explain=explain))
        if not tried.stuck:
            plan = plan_of(tried.moves, unlisted)
            return replace(plan, optimal=plan.works, bound=len(plan.moves)), None
        evacuator.undo()
    best = min(attempts, key=lambda tried: len(tried.stuck))
    evacuees = [evacuee for host in hosts for evacuee in evacuator.guests_on(host)]
    volumes = list(dict.fromkeys(e.info.id for e in evacuees if not e.guest))
    why = _lack_of_memory(view, hosts, sum(map(evacuator.memory_on, hosts)))
    if kept := [evacuee.info.label for evacuee in evacuees if evacuee.info.id in rules.keep]:
        why = f"{join_names(kept)} may not be migrated"
    for volume in volumes:
        why = why or next((s.reason for s in evacuator.attempt(hosts, only=[volume]).stuck), "")
        evacuator.undo()
    if why:
        return MovePlan("no-fit", optimal=True, reasons=(why,)), best
    # The solver moves only servers, and only off hosts that run them.
    stored, computes = (
        evacuator.attempt(hosts, only=volumes),
        view.fleet.layout.hosts.keys() & hosts,
    )
    on_storage = any(e.guest for host in set(hosts) - computes for e in evacuator.guests_on(host))
    if stored.stuck or on_storage:
        return MovePlan("unknown", reasons=(UNSETTLED,)), best
    goal = rules.goal(computes)
    plan = find_moves(view_after(view, stored.moves), goal, control, any_plan=any_plan)
    is_proved = plan.verdict == "no-fit" and all(evacuee.is_known for evacuee in evacuees)
    if is_proved and (not from_any_state or _has_no_end_state(view, goal, control)):
        return plan, best
    if not (plan.works or plan.moves):
        doubts = [why for s in best.stuck if (g := s.evacuee.guest) for why in g.unknown]
        reasons = tuple(dict.fromkeys(doubts)) or (UNSETTLED,)
        return MovePlan("unknown", reasons=reasons, notes=plan.notes), best
    whole = plan_of([*stored.moves, *plan.moves], unlisted)
    bound, optimal = plan.bound + len(stored.moves), plan.optimal and whole.works
    return replace(whole, optimal=optimal, bound=bound, notes=plan.notes), None


def _has_no_end_state(view: FleetView, goal: Goal, control: SearchControl) -> bool:
    """Say whether no arrangement of the guests reaches a goal, wherever they start from."""
    # Where an affinity group is depends on the earlier moves, so it counts as no group.
    consumers = {
        id: replace(info, group=None, group_policy=None)
        if info.group_policy == "affinity"
        else info
        for id, info in view.consumers.items()
    }
    view = replace(view, consumers=consumers)
    if len(view.fleet.layout.hosts) - len(goal.empty) > _TOO_MANY_FOR_EVERY_ORDER:
        return find_moves(view, goal, control, any_plan=True).verdict == "no-fit"
    with control.share(0.5):
        problem = MoveProblem(view, goal, certain=False)
        movers = [resident for host in problem.hosts for resident in problem.residents(host)]
        solved = Assignment(problem, problem.hosts, movers, control).solve(problem.least_cost)
        return solved[2] and solved[0] is None
    return False


def _lack_of_memory(view: FleetView, hosts: Collection[str], needed: int) -> str:
    """Say that the other hosts have less memory free than is `needed`, if that is so."""
    emptied = frozenset(hosts)
    others = [
        provider for provider in view.fleet.providers.values() if provider.root not in emptied
    ]
    if needed <= (free := total_free(view.fleet.available, others, MEMORY)):
        return ""
    lack = f"{describe_amount(MEMORY, needed)} is needed"
    return f"{lack}, and the other hosts have {describe_amount(MEMORY, free)} free"


def smallest_conflict(
    view: FleetView, hosts: Sequence[str], rules: MoveRules, control: SearchControl
) -> list[str]:
    """Given hosts that can never be empty together, leave out each one that is not the cause."""
    conflict = list(hosts)
    for host in hosts:
        fewer = [other for other in conflict if other != host]
        if fewer and not control.should_stop():
            with control.share(0.1):
                plan, _ = empty_hosts(
                    view, fewer, rules, control, any_plan=True, from_any_state=True
                )
                if plan.verdict == "no-fit":
                    conflict = fewer
    return conflict
