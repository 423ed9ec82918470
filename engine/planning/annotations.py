"""Adds effects, causes and notes to the changes of a finished plan."""

from dataclasses import replace

from ..model.changes import Cause, Effect
from ..model.plan import Plan
from ..model.records import Record
from .decision import merge_effects


class ChangeEditor:
    """Holds a plan's changes while they are edited."""

    def __init__(self, plan: Plan) -> None:
        self.changes = list(plan.changes)
        self._starting = plan.inputs.starting_records
        self._index = {(c.resource, c.action == "delete"): n for n, c in enumerate(self.changes)}

    def edit(
        self,
        record: Record,
        effect: Effect | None = None,
        note: str = "",
        cause: Cause | None = None,
    ) -> None:
        """Add to the change that shows what happens to a record."""
        removed = self._starting.get(record.path) != record.token
        index = self._index[record.path, removed]
        change = self.changes[index]
        notes = dict.fromkeys(filter(None, (*change.note.split("; "), note)))
        self.changes[index] = replace(
            change,
            effects=merge_effects(change.effects, [effect] if effect else []),
            cause=cause or change.cause,
            note="; ".join(notes),
        )
