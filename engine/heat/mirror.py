"""One of Heat's stacks as it was last read, so that the next read asks only for what may be new."""

import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from ..clouds.openstack.heat import HeatApi, Item, Ref, linked
from ..model import limits
from ..model.errors import StateError
from ..model.records import child_path
from ..model.values import Scrubber
from ..model.views import Event, Failure
from ..store.heat_secrets import HeatSecrets, Remembered
from .reasons import Quotable
from .secrecy import Documents
from .views import OPERATION, Reading, Row, is_running, moment, reason_of, rows_of

ALL_LEVELS = limits.NESTING_DEPTH
STATE = ("stack_status", "stack_status_reason", "updated_time")
_MOST_EVENTS = 2000
_FIRST_PAGE, _NEWS_PAGE = 500, 25
# What Heat puts after a resource's name, to name its nested stack.
_SUFFIX = re.compile(r"-[a-z2-7]{12}(?:-|$)")


class Mirror:
    def __init__(self, ref: Ref, secrets: HeatSecrets) -> None:
        self.ref = ref
        self._secrets, self._quotable = secrets, Quotable()
        # The stack's state as Heat last gave it, before its reason was scrubbed.
        self._state: tuple[object, ...] = ()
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
            changed = self._state != _state(stack)
            if before and not (afresh or changed or running or before.depth != depth):
                news = self._new_events(api, before.rows)
                if not news:
                    return before
            rows = {} if gone else rows_of(ref, api.resources(ref, depth))
            self._paths |= {row.nested.id: path for path, row in rows.items() if row.nested}
            if before and (gone or (running and not changed)):
                documents = before.documents
            else:
                documents = self._documents(api)
            if not (running or gone):
                stack = stack | {"outputs": api.stack(ref, outputs=True).get("outputs")}
            news = news or self._new_events(api, rows)
            output_failed = any(output.get("output_error") for output in stack.get("outputs") or ())
            failures = self._failures(news)
            scrubber = self._quotable.scrubber(api, documents, rows, failures, output_failed)
            self._append(news, scrubber)
            for row in rows.values():
                row.item = _scrubbed(row.item, "resource_status_reason", scrubber)
            self._state, stack = _state(stack), _scrubbed(stack, "stack_status_reason", scrubber)
            self.latest = Reading(stack, rows, depth, documents, *self._ending(status), scrubber)
            if gone and changed and documents.remembered.parameters:
                with suppress(StateError):
                    self._secrets.erase(ref.id)
            return self.latest

    def _documents(self, api: HeatApi) -> Documents:
        """Read the stack's definition, and remember which of its parameters are secret."""
        ref = self.ref
        template, environment, files = (
            api.document(ref, which) for which in ("template", "environment", "files")
        )
        known = self._secrets.recall(ref.id)
        if self.latest:
            known |= self.latest.documents.remembered
        documents = Documents(template, environment, files, known)
        seen = Remembered(documents.secret_names)
        if not seen.parameters <= known.parameters:
            # A state that cannot be written to must not keep the stack from being shown.
            with suppress(StateError):
                self._secrets.add(ref.id, ref.name, seen)
        return replace(documents, remembered=known | seen)

    def _failures(self, items: Iterable[Item]) -> list[tuple[Ref, str, Item]]:
        found = []
        for item in items:
            stack = linked(item, "stack") or self.ref
            whole = item.get("physical_resource_id") == stack.id
            if item["resource_status"].endswith("_FAILED") and not whole:
                found.append((stack, child_path(self._path(stack), item["resource_name"]), item))
        return found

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

    def _append(self, items: Iterable[Item], scrubber: Scrubber) -> None:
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
                    scrubber.scrub(reason_of(item.get("resource_status_reason"))),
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


def _scrubbed(item: Item, key: str, scrubber: Scrubber) -> Item:
    return item | {key: scrubber.scrub(reason_of(item.get(key)))}


def _state(stack: Item) -> tuple[object, ...]:
    return tuple(map(stack.get, STATE))
