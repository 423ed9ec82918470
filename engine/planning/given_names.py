"""Deals with the names that a plan gives to objects, and by which other resources refer to them."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from ..clouds import ASSUMED
from ..clouds.kinds import noun_of
from ..model.errors import Problem, join_names
from ..model.records import Record
from ..model.values import Value, format_value, reveal
from ..resources.contract import PlanContext, Properties, ResourceType
from ..resources.references import reference_paths, values_at
from ..resources.registry import TypeRegistry
from .resource_plan import ResourcePlan
from .step_graph import StepGraph

# The kind of an object, and its name.
_Name = tuple[str, str]


def _names_in(kind: ResourceType, properties: Properties) -> Iterator[tuple[_Name, Value]]:
    """Yield each name or id that the properties refer to, also with its secret mark."""
    for path, referred in reference_paths(kind).items():
        for _, value in values_at(properties, path.split(".")):
            if isinstance(name := reveal(value), str):
                yield (referred, name), value


def named_by(deleted: Collection[Record], types: TypeRegistry) -> dict[str, set[str]]:
    """Return, by path, the deleted resources that each one names, and so must go before."""
    kinds = {r: kind for r in deleted if not r.container and (kind := types.implemented(r.type))}
    givers: dict[_Name, set[str]] = {}
    for record, kind in kinds.items():
        given = None if kind.pure else kind.provided_name(reveal(record.properties))
        if given and isinstance(given[1], str):
            givers.setdefault(given, set()).add(record.path)
    found: dict[str, set[str]] = {}
    for record, kind in kinds.items() if givers else ():
        for name, _ in _names_in(kind, record.properties):
            found.setdefault(record.path, set()).update(givers.get(name, ()))
    return found


class GivenNames:
    """The names that the steps of a plan give to new or renamed objects."""

    def __init__(self, changing: Sequence[ResourcePlan]) -> None:
        self._steps = [
            p for p in changing if p.node.has_cloud_object and not p.uses_existing_object
        ]
        self._givers: dict[_Name, list[ResourcePlan]] = {}
        for planned in self._steps:
            given = planned.desired.kind.provided_name(reveal(planned.sent_properties))
            if given and isinstance(given[1], str):
                self._givers.setdefault(given, []).append(planned)

    def order_users(self, graph: StepGraph) -> None:
        """Make the steps that look a name up wait for those that give it.

        Otherwise a race would decide whether they find no object, the right one or several.
        """
        users: dict[_Name, dict[str, None]] = {}
        for planned in self._steps if self._givers else ():
            for name, _ in _names_in(planned.desired.kind, planned.sent_properties):
                if name in self._givers:
                    users.setdefault(name, {})[planned.node.path] = None
        for name, paths in users.items():
            graph.put_before([planned.node.path for planned in self._givers[name]], paths)

    def ambiguity_warnings(
        self,
        records: Iterable[Record],
        deleted: Collection[str],
        types: TypeRegistry,
        context: PlanContext,
    ) -> Iterator[Problem]:
        """Yield a warning for each name that a resource which stays uses, and that gets a namesake.

        `deleted` has the tokens of the records that the plan deletes.
        """
        changed = {planned.node.path: planned for planned in self._steps}
        users: dict[_Name, dict[str, Value]] = {}
        ending = set()
        for record in records if self._givers else ():
            step, kind = changed.get(record.path), types.implemented(record.type)
            if record.token in deleted or (step and "name" in step.decision.changed):
                ending.add(record.id)
            if kind and record.token not in deleted:
                properties = step.desired.properties if step else record.properties
                for name, value in _names_in(kind, properties):
                    if name in self._givers:
                        users.setdefault(name, {})[record.path] = value
        for name, values in users.items():
            found, giver = context.find(*name), self._givers[name][0].node.path
            if found and not found.get(ASSUMED) and found["id"] not in ending:
                shown = format_value(next(iter(values.values())))
                yield Problem(
                    f"{giver} will be a second {noun_of(name[0])} named {shown}, so a later change "
                    f"of {join_names([*values])}, which names it, may fail"
                )
