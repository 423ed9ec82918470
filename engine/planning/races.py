"""Orders the steps whose outcome would otherwise depend on which of them wins a race."""

from collections.abc import Collection, Hashable, Iterable, Sequence

from ..model.records import Record
from ..model.values import reveal
from ..resources.contract import PlanContext
from ..resources.interactions import Rank, Turn
from ..resources.registry import TypeRegistry
from .resource_plan import ResourcePlan
from .step_graph import StepGraph

# By queue and then by rank: the paths of the steps, as an ordered set.
_Queues = dict[Hashable, dict[Rank, dict[str, None]]]


def _enqueue(queues: _Queues, path: str, turns: Iterable[Turn]) -> None:
    for turn in turns:
        queues.setdefault(turn.queue, {rank: {} for rank in Rank})[turn.rank][path] = None


def order_races(graph: StepGraph, changing: Sequence[ResourcePlan], context: PlanContext) -> None:
    """Add the waits that put the steps of each queue in the order of their ranks."""
    queues: _Queues = {}
    for planned in changing:
        kind, decision = planned.desired.kind, planned.decision
        if planned.uses_existing_object or planned.node.container or kind.pure:
            continue
        turns = list(kind.turns(reveal(planned.desired.properties), context))
        updated = planned.record if decision.action == "update" else None
        if turns and updated and not (updated.released or updated.step_failed):
            earlier = set(kind.turns(decision.before, context))
            turns = [turn for turn in turns if turn not in earlier]
        _enqueue(queues, planned.node.path, turns)
    anywhere = queues.pop(None, {}).get(Rank.TAKES_ANY, {})
    for steps in queues.values():
        graph.put_before(steps[Rank.SUPPLIES], steps[Rank.NAMES] | steps[Rank.TAKES_ANY])
        graph.put_before(steps[Rank.NAMES], steps[Rank.TAKES_ANY] | anywhere)
        graph.one_at_a_time(steps[Rank.ALONE])


def suppliers_of(
    deleted: Collection[Record], types: TypeRegistry, context: PlanContext
) -> dict[str, set[str]]:
    """Return, by path, the deleted resources that each one draws on, and so must go before.

    A template cannot say this of a port in a group and a subnet outside it. It may block.
    """
    queues: _Queues = {}
    for record in deleted:
        kind = types.implemented(record.type)
        if kind and not (record.external or record.hollow or record.container):
            _enqueue(queues, record.path, kind.turns(reveal(record.properties), context))
    found: dict[str, set[str]] = {}
    for steps in queues.values():
        for path in steps[Rank.NAMES] | steps[Rank.TAKES_ANY] if steps[Rank.SUPPLIES] else ():
            found.setdefault(path, set()).update(steps[Rank.SUPPLIES])
    return found
