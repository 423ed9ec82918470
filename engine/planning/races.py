"""Orders the steps whose outcome would otherwise depend on which of them wins a race."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence

from ..model.records import Record
from ..model.values import reveal
from ..resources.interactions import Rank, Turn
from ..resources.registry import TypeRegistry
from .context import CloudPlanContext
from .member_outline import MemberOutline
from .resource_plan import ResourcePlan
from .step_graph import StepGraph


class _Queue:
    """The steps that compete for one thing."""

    def __init__(self) -> None:
        # By rank: the paths of the steps, as an ordered set.
        self.steps: dict[Rank, dict[str, None]] = {rank: {} for rank in Rank}
        self.supplies: set[str] = set()

    def of(self, *ranks: Rank) -> dict[str, None]:
        return {path: None for rank in ranks for path in self.steps[rank]}


_Queues = defaultdict[Hashable, _Queue]
_AUTOMATIC = (Rank.NAMES_SUPPLY, Rank.TAKES_ANY)


def _enqueue(queues: _Queues, path: str, turns: Iterable[Turn]) -> None:
    for turn in turns:
        queues[turn.queue].steps[turn.rank][path] = None
        queues[turn.queue].supplies |= turn.supplies


def order_races(
    graph: StepGraph,
    changing: Sequence[ResourcePlan],
    samples: Mapping[str, MemberOutline],
    context: CloudPlanContext,
) -> None:
    """Add the waits that put the steps of each queue in the order of their ranks.

    A deferred container takes, as one step, the turns of the members in its sample.
    """
    queues: _Queues = defaultdict(_Queue)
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
    for path, sample in samples.items():
        _enqueue(queues, path, (turn for _, turn in sample.turns(context)))
        _enqueue(queues, path, [Turn(None, Rank.TAKES_ANY)] if sample.unopened else ())
    _add_waits(graph, queues)


def waits_among(members: MemberOutline, context: CloudPlanContext) -> dict[str, list[str]]:
    """Return, by path, the steps that each member of a deferred container waits for. It blocks."""
    queues: _Queues = defaultdict(_Queue)
    for path, turn in members.turns(context):
        _enqueue(queues, path, [turn])
    for path in members.unopened if members.scopes else ():
        _enqueue(queues, path, [Turn(None, Rank.TAKES_ANY)])
    graph = StepGraph(members.scopes, {}, {}, members.unopened)
    _add_waits(graph, queues)
    return graph.waits


def _add_waits(graph: StepGraph, queues: _Queues) -> None:
    anywhere = queues.pop(None, _Queue()).of(*_AUTOMATIC)
    for queue in queues.values():
        graph.put_before(queue.of(Rank.SUPPLIES), queue.of(Rank.NAMES, *_AUTOMATIC) | anywhere)
        graph.put_before(queue.of(Rank.NAMES), queue.of(*_AUTOMATIC) | anywhere)
        if len(queue.supplies) + len(queue.of(Rank.SUPPLIES)) > 1:
            graph.put_before(queue.of(Rank.NAMES_SUPPLY), queue.of(Rank.TAKES_ANY))
        graph.one_at_a_time(queue.of(Rank.ALONE))


def suppliers_of(
    deleted: Collection[Record], types: TypeRegistry, context: CloudPlanContext
) -> dict[str, set[str]]:
    """Return, by path, the deleted resources that each one draws on, and so must go before.

    A template cannot say this of a port in a group and a subnet outside it. It may block.
    """
    queues: _Queues = defaultdict(_Queue)
    for record in deleted:
        kind = types.implemented(record.type)
        if kind and not (record.external or record.hollow or record.container):
            turns = kind.turns(reveal(record.properties), context.at(record.site))
            _enqueue(queues, record.path, turns)
    found: dict[str, set[str]] = {}
    for queue in queues.values():
        suppliers = queue.of(Rank.SUPPLIES)
        for path in queue.of(Rank.NAMES, *_AUTOMATIC) if suppliers else ():
            found.setdefault(path, set()).update(suppliers)
    return found
