"""Reads again the attributes that the plan shows as changed by other resources' steps."""

import asyncio
from collections.abc import Callable, Container, Mapping
from contextlib import suppress

from ..model.errors import StackviewError
from ..model.records import Record
from .run import Run


class AttributeRefresher:
    """Records each of `PlanInputs.indirect_changes` once the last step that causes it is done."""

    def __init__(
        self,
        run: Run,
        steps: Container[str],
        current: Mapping[str, Record],
        on_change: Callable[[Record], None],
    ) -> None:
        """Take the paths of the plan's steps, but for deletions, and the records by path so far."""
        self._run, self._current, self._on_change = run, current, on_change
        # By path and attribute: the steps that are yet to end. By such a step: those attributes.
        self._pending: dict[tuple[str, str], set[str]] = {}
        self._by_step: dict[str, list[tuple[str, str]]] = {}
        # By path: the removed links that must be undone before its attributes are read.
        self.removed_links: dict[str, list[str]] = {}
        for path, changed in run.inputs.indirect_changes.items():
            for name, sources in changed.items():
                awaited = self._pending[path, name] = {path, *(s for s in sources if s in steps)}
                for source in awaited:
                    self._by_step.setdefault(source, []).append((path, name))
                self.removed_links.setdefault(path, []).extend({*sources} - awaited)

    async def after_step(self, source: str) -> None:
        for path, name in self._by_step.get(source, ()):
            self._pending[path, name].discard(source)
            if not self._pending[path, name] and (record := self._current.get(path)):
                await self._refresh(record, name)

    async def _refresh(self, record: Record, name: str) -> None:
        run, kind = self._run, self._run.types.implemented(record.type)
        assert kind
        # An object that has gone is no failure of the step that was to change it.
        with suppress(StackviewError):
            now = await asyncio.to_thread(kind.attributes, run.make_step(record))
            mark = record.make_scrubber(record.properties, record.data.get("external_id")).mark
            run.attributes_to_restore.append((record, name, record.attributes.get(name)))
            record.attributes = record.attributes | mark(run.scrubber.mark({name: now.get(name)}))
            run.writer.put(record)
            self._on_change(record)


def restore_attributes(run: Run) -> None:
    """Record the earlier attributes again, so that a rollback gives them back to their readers."""
    while run.attributes_to_restore:
        record, name, value = run.attributes_to_restore.pop()
        if record.token in run.writer.records:
            record.attributes = record.attributes | {name: value}
            run.writer.put(record)
