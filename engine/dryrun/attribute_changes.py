"""Finds the attributes that a dry run changed after their readers got them, and who did that."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from ..language.function_arguments import select_path
from ..model.plan import Plan
from ..model.records import Record
from ..model.values import Value, reveal
from ..running.context import UUID
from .run import DryRun

# Returns a resource's attributes in the copy as it is now, or None if it has no object there.
ReadAttributes = Callable[[Record], Mapping[str, Value] | None]


@dataclass(eq=False, slots=True)
class AttributeChange:
    """An attribute of which a resource reads a part that is no longer as it was recorded."""

    record: Record
    name: str
    # The parts that are read, at the point to which the copy has been rolled back.
    parts: list[Value]
    # The paths of the steps that change it.
    sources: dict[str, None] = field(default_factory=dict)
    # It changes in the clean-up, for which no reader can wait.
    is_late: bool = False


class AttributeTracer:
    """Rolls the copy back step by step, to see at which steps an attribute changes."""

    def __init__(self, run: DryRun, plan: Plan, read: ReadAttributes) -> None:
        self._run, self._read, self._keys = run, read, plan.inputs.read_attributes
        self._steps = {change.resource for change in plan.changes if change.action != "delete"}
        self._removed_links = {
            change.resource
            for change in plan.changes
            if change.resource not in self._steps
            if (kind := run.types.implemented(change.type)) and kind.is_link
        }

    def _parts(self, record: Record, name: str, attributes: Mapping[str, Value]) -> list[Value]:
        value = reveal(attributes.get(name))
        return [select_path(value, keys) for keys in self._keys[record.path][name]]

    def _outdated(self, records: Iterable[Record]) -> Iterator[AttributeChange]:
        for record in records:
            now = (self._read(record) if record.path in self._keys else None) or {}
            for name in now and now.keys() & self._keys[record.path].keys():
                parts = self._parts(record, name, now)
                if parts != self._parts(record, name, record.attributes):
                    yield AttributeChange(record, name, parts)

    def trace(self, records: Iterable[Record]) -> list[AttributeChange]:
        """Return the changes of these records' attributes. The copy may be rolled back."""
        changes, objects = list(self._outdated(records)), self._run.objects
        # By id: the attributes that a write may change, if it is of that object or mentions it.
        watched: dict[str | None, list[AttributeChange]] = {}
        for change in changes:
            recorded = reveal(change.record.attributes.get(change.name))
            for id in {change.record.id, *UUID.findall(json.dumps([change.parts, recorded]))}:
                watched.setdefault(id, []).append(change)
        for end, start in pairwise(reversed(self._run.step_ends)) if changes else ():
            actors: dict[AttributeChange, set[str]] = {}
            for write in objects.writes[start.writes :]:
                for id in {write.id, *UUID.findall(f"{write.before} {write.after}")}:
                    for change in watched.get(id, ()):
                        actors.setdefault(change, set()).add(write.actor)
            objects.roll_back(start.savepoint)
            for change, paths in actors.items():
                self._compare(change, paths, end.cleaning_up)
        return [change for change in changes if change.sources or change.is_late]

    def _compare(self, change: AttributeChange, actors: set[str], cleaning_up: bool) -> None:
        """Note the steps that were just undone as a change's sources, if they made a difference."""
        earlier = self._read(change.record)
        parts = earlier and self._parts(change.record, change.name, earlier)
        if isinstance(parts, list) and parts != change.parts:
            change.parts = parts
            links = actors & self._removed_links
            change.sources |= dict.fromkeys(sorted(links | (actors & self._steps)))
            change.is_late |= cleaning_up and links != actors
