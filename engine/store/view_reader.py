"""Converting stored rows and records into the values that screens and commands show."""

import threading
import time
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

from ..model.changes import Diff
from ..model.errors import Location
from ..model.records import Record, is_within
from ..model.values import Scrubber, Value, mask, reveal
from ..model.views import Event, Resource, ResourceDetail, Stack
from .rows import (
    INTERRUPTED,
    StackRow,
    interrupt_record,
    optional_datetime,
    to_datetime,
)
from .stack_queries import StackQueries
from .summaries import StackSummaries

if TYPE_CHECKING:
    from ..model.fit import Allocation

_CACHED_STACKS = 8
_SortKey = tuple[int, int, int, str]


def resource_view(stack: StackRow, records: list[Record]) -> Resource:
    """Return what is shown of one path, from its current record and those that it replaces."""
    record, *others = sorted(
        records, key=lambda r: (r.retired_by is not None, r.is_placeholder, -r.created_by)
    )
    if stack.lost_lease:
        interrupt_record(record := copy(record))
    return Resource(
        record.path,
        record.label,
        record.status,
        record.shown_id,
        record.reason,
        tuple(record.requires),
        record.container,
        record.summary,
        record.pending,
        None if stack.lost_lease else next((r.paused_at for r in records if r.paused_at), None),
        optional_datetime(record.started),
        optional_datetime(record.finished),
        any(is_within(record.path, path) for path in stack.protected),
        Location(record.file, record.line),
        tuple(id for other in others if (id := other.shown_id)),
        tuple(Diff(*entry) for entry in record.drift),
        additions=tuple(record.additions),
        damage=record.damage,
    )


@dataclass(slots=True)
class _CachedResources:
    """The resources last read of a stack, so that the next read fetches only what has changed."""

    cache_key: object
    stamp: int = -1
    records: dict[str, Record] = field(default_factory=dict)
    by_path: dict[str, dict[str, Record]] = field(default_factory=dict)
    places: dict[str, _SortKey] = field(default_factory=dict)
    resources: dict[str, Resource] = field(default_factory=dict)

    def update(self, stack: StackRow, touched: list[Record]) -> None:
        """Rebuild the views of the records in `touched`, which were changed or removed."""
        for record in touched:
            own = self.by_path.setdefault(record.path, {})
            own.pop(record.token, None)
            if self.records.get(record.token) is record:
                own[record.token] = record
        # The dict is copied because a caller may still be reading the last one.
        resources, reordered = self.resources.copy(), False
        for path in {record.path for record in touched}:
            if records := sorted(self.by_path[path].values(), key=_sort_key):
                resources[path], place = resource_view(stack, records), _sort_key(records[0])
                reordered |= self.places.get(path) != place
                self.places[path] = place
            else:
                del self.by_path[path], self.places[path], resources[path]
        if reordered:
            resources = {
                path: resources[path] for path in sorted(resources, key=self.places.__getitem__)
            }
        self.resources = resources


class ViewReader:
    """Reads stacks for display, and caches the resources of those that were read last."""

    def __init__(self, queries: StackQueries, summaries: StackSummaries) -> None:
        self._queries, self._summaries = queries, summaries
        self._seen: dict[str, _CachedResources] = {}
        self._lock = threading.Lock()

    def stack(self, row: StackRow, revealed: bool = False, with_resources: bool = True) -> Stack:
        show: Callable[[Value], Value] = reveal if revealed else mask
        summary, contents = self._summaries.of([row])[0], row.contents
        return Stack(
            **{entry.name: getattr(summary, entry.name) for entry in fields(summary)},
            description=contents.get("description") or "",
            template=contents.get("template"),
            parameters=show(contents.get("parameters", {})),
            outputs=show(contents.get("outputs", {})),
            output_errors=contents.get("output_errors", {}),
            resources=self._resources(row) if with_resources else {},
        )

    def detail(
        self,
        stack: StackRow,
        record: Record,
        at_path: list[Record],
        allocation: "Allocation",
        revealed: bool,
    ) -> ResourceDetail:
        """Return a record's details. `at_path` holds it and the records that it replaces."""
        show: Callable[[Value], Value] = reveal if revealed else mask
        own, printed = not record.container, record.data.get("guest_output", {})
        # It was masked when it came, but a parameter may have become secret since.
        scrubber = Scrubber(
            [stack.contents.get("parameters"), record.properties] if printed else ()
        )
        return ResourceDetail(
            resource_view(stack, at_path or [record]),
            show(record.properties),
            show({key: value for key, value in record.attributes.items() if own and key != "show"}),
            record.deletion_policy,
            allocation,
            {stream: scrubber.scrub(text) for stream, text in printed.items()},
        )

    def _resources(self, stack: StackRow) -> dict[str, Resource]:
        """Return a stack's resources by path.

        One that has not changed is the same object as before.
        """
        cache_key = (stack.lost_lease, stack.protected)
        with self._lock:
            seen = self._seen.pop(stack.id, None)
            if seen is None or seen.cache_key != cache_key:
                seen = _CachedResources(cache_key)
            if seen.stamp < stack.stamp:
                seen.update(stack, self._queries.refresh_records(stack, seen.stamp, seen.records))
                seen.stamp = stack.stamp
            self._seen[stack.id] = seen
            if len(self._seen) > _CACHED_STACKS:
                del self._seen[next(iter(self._seen))]
            return seen.resources

    def follow(
        self, stack: StackRow, after: int = 0, operation: int | None = None
    ) -> Iterator[Event]:
        """Yield the stack's events after `after`, until the operation that runs now has ended."""
        awaited = stack.latest.number
        while True:
            token = self._queries.change_token()
            stack = self._queries.stack(stack.id, deleted=True)
            ended = not stack.running or stack.latest.number != awaited
            for event in self._queries.events(stack, after, operation):
                if event.operation <= awaited:
                    after = event.seq
                    yield event
            if stack.lost_lease and stack.latest.number == awaited:
                # The process died before it wrote this event. The next writer will store it.
                status, now = stack.latest.status, to_datetime(time.time())
                yield Event(after, now, stack.name, awaited, None, status, INTERRUPTED)
            if ended:
                return
            self._queries.wait_for_change(token)


def _sort_key(record: Record) -> _SortKey:
    # Members of a deferred container share its position.
    return record.position, record.path.count("/"), len(record.path), record.path
