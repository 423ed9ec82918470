"""One of Heat's stacks as it was last read, so that the next read asks only for what may be new."""

import re
import threading
from collections.abc import Iterable
from datetime import datetime

from ..clouds.openstack.heat import HeatApi, Item, Ref, linked
from ..model import limits
from ..model.records import child_path
from ..model.views import Event, Failure
from .secrecy import Documents
from .views import OPERATION, Reading, Row, is_running, moment, reason_of, rows_of

ALL_LEVELS = limits.NESTING_DEPTH
STATE = ("stack_status", "stack_status_reason", "updated_time")
_MOST_EVENTS = 2000
_FIRST_PAGE, _NEWS_PAGE = 500, 25
# What Heat puts after a resource's name, to name its nested stack.
_SUFFIX = re.compile(r"-[a-z2-7]{12}(?:-|$)")


class Mirror:
    def __init__(self, ref: Ref) -> None:
        self.ref = ref
        self.latest: Reading | None = None
        # Each is replaced whole, so that any thread may look without waiting for a read.
        self.events: list[Event] = []
        self.newest_event = ""
        # How many levels of nested stacks have been asked for.
        self.depth = 0
        self._seen: set[str] = set()
        self._paths: dict[str, str] = {ref.id: ""}
        self._lock = threading.Lock()

    def read(self, api: HeatApi, *, afresh: bool = False) -> Reading:
        """A stack at rest costs two calls, unless `afresh`. Raises `CloudError`."""
        with self._lock:
            ref, before = self.ref, self.latest
            stack = api.stack(ref, outputs=False)
            status, running = stack["stack_status"], is_running(stack)
            gone = status == "DELETE_COMPLETE"
            if running or status.endswith("_FAILED"):
                self.depth = ALL_LEVELS  # The progress or the root cause may lie anywhere.
            depth, news = self.depth, None
            changed = before is None or _state(before.stack) != _state(stack)
            if before and not (afresh or changed or running or before.depth != depth):
                news = self._new_events(api, before.rows)
                if not news:
                    return before
            rows = {} if gone else rows_of(ref, api.resources(ref, depth))
            self._paths |= {row.nested.id: path for path, row in rows.items() if row.nested}
            if before and (gone or (running and not changed)):
                documents = before.documents
            else:
                parts = ("template", "environment", "files")
                documents = Documents(*(api.document(ref, which) for which in parts))
            if not (running or gone):
                stack = stack | {"outputs": api.stack(ref, outputs=True).get("outputs")}
            self._append(news or self._new_events(api, rows))
            self.latest = Reading(stack, rows, depth, documents, *self._ending(status))
            return self.latest

    def _new_events(self, api: HeatApi, rows: dict[str, Row]) -> list[Item]:
        # Heat finds nested events through the resources, so without any it would give nothing.
        depth = ALL_LEVELS if any(row.nested for row in rows.values()) else 0
        found: dict[str, Item] = {}
        for page in api.event_pages(self.ref, depth, _NEWS_PAGE if self._seen else _FIRST_PAGE):
            new = {item["id"]: item for item in page if item["id"] not in self._seen}
            found |= new
            if len(new) < len(page) or len(found) >= _MOST_EVENTS:
                break
        return list(reversed(found.values()))

    def _append(self, items: Iterable[Item]) -> None:
        events = list(self.events)
        for item in items:
            self._seen.add(item["id"])
            stack = linked(item, "stack") or self.ref
            whole = item.get("physical_resource_id") == stack.id
            if whole and stack.id != self.ref.id:
                continue  # Its container tells the same.
            if whole:
                self.newest_event = item["id"]
            events.append(
                Event(
                    len(events) + 1,
                    moment(item["event_time"]),
                    self.ref.name,
                    OPERATION,
                    None if whole else child_path(self._path(stack), item["resource_name"]),
                    item["resource_status"],
                    reason_of(item.get("resource_status_reason")),
                )
            )
        self.events = events

    def _path(self, stack: Ref) -> str:
        """A nested stack that is unread or gone is placed by its name."""
        if stack.id in self._paths:
            return self._paths[stack.id]
        return "/".join(filter(None, _SUFFIX.split(stack.name.removeprefix(f"{self.ref.name}-"))))

    def _ending(self, status: str) -> tuple[Failure | None, datetime | None]:
        failure = ended = None
        for event in self.events:
            if event.resource is None:
                ended = event.time if event.status == status else None
                if event.status in ("CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS"):
                    failure = None
            elif failure is None and event.status.endswith("_FAILED"):
                failure = Failure(event.resource, event.reason)
        return failure, ended


def _state(stack: Item) -> tuple[object, ...]:
    return tuple(map(stack.get, STATE))
