"""Caching one of Heat's stacks, so that the next read asks only for what may be new."""

import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from ...clouds.openstack.heat_api import HeatApi, HeatItem, HeatStackRef, linked_stack
from ...model import limits
from ...model.errors import StateError
from ...model.plan_inputs import HeatRequest
from ...model.records import child_path
from ...model.values import Scrubber
from ...model.views import Event, Failure
from ...planning.context import PriorState
from ...store.heat_secrets import HeatSecrets, RememberedSecrets
from .failure_secrets import QuotedSecrets
from .secret_flow import HeatDocuments
from .views import (
    OPERATION,
    HeatResourceRow,
    HeatSnapshot,
    clean_reason,
    is_running,
    parse_time,
    rows_by_path,
)

ALL_LEVELS = limits.NESTING_DEPTH
STATE_KEYS = ("stack_status", "stack_status_reason", "updated_time")
_MAX_EVENTS = 2000
_FIRST_PAGE, _LATER_PAGE = 500, 25
# What Heat puts after a resource's name, to name its nested stack.
_SUFFIX = re.compile(r"-[a-z2-7]{12}(?:-|$)")


class HeatStackCache:
    """The latest snapshot of one of Heat's stacks, and all its events that have been read."""

    def __init__(self, ref: HeatStackRef, secrets: Callable[[], HeatSecrets]) -> None:
        self.ref = ref
        self._secrets, self._quoted_secrets = secrets, QuotedSecrets()
        # The stack's state as Heat last gave it, before its reason was scrubbed.
        self._state: tuple[object, ...] = ()
        self.latest: HeatSnapshot | None = None
        # Each is replaced whole, so that any thread may look without waiting for a read.
        self.events: list[Event] = []
        self.newest_event = ""
        # How many levels of nested stacks have been asked for.
        self.depth = 0
        # The states that the latest preview worked out, by the request of the plan made from each.
        self.prior_states: dict[HeatRequest | None, PriorState] = {}
        self._seen: set[str] = set()
        self._paths: dict[str, str] = {ref.id: ""}
        self._lock = threading.Lock()

    def read(self, api: HeatApi, *, afresh: bool = False) -> HeatSnapshot:
        """Bring the snapshot up to date and return it. Raises `CloudError`.

        An idle stack costs two calls, unless `afresh` asks for all of it again.
        """
        with self._lock:
            ref, before = self.ref, self.latest
            stack = api.stack(ref, outputs=False)
            status, running = stack["stack_status"], is_running(stack)
            gone = status == "DELETE_COMPLETE"
            if running or status.endswith("_FAILED"):
                self.depth = ALL_LEVELS  # The progress or the root cause may lie anywhere.
            depth, new_events = self.depth, None
            changed = self._state != _state(stack)
            if before and not (afresh or changed or running or before.depth != depth):
                new_events = self._new_events(api, before.rows)
                if not new_events:
                    return before
            rows = {} if gone else rows_by_path(ref, api.resources(ref, depth))
            self._paths |= {row.nested.id: path for path, row in rows.items() if row.nested}
            if before and (gone or (running and not changed)):
                documents = before.documents
            else:
                documents = self._documents(api)
            if not (running or gone):
                stack = stack | {"outputs": api.stack(ref, outputs=True).get("outputs")}
            new_events = new_events or self._new_events(api, rows)
            output_failed = any(output.get("output_error") for output in stack.get("outputs") or ())
            failures = self._failures(new_events)
            scrubber = self._quoted_secrets.scrubber(api, documents, rows, failures, output_failed)
            self._append(new_events, scrubber)
            for row in rows.values():
                row.item = _scrub_field(row.item, "resource_status_reason", scrubber)
            self._state, stack = _state(stack), _scrub_field(stack, "stack_status_reason", scrubber)
            self.latest = HeatSnapshot(
                stack, rows, depth, documents, *self._outcome(status), scrubber
            )
            if gone and changed and documents.remembered.parameters:
                with suppress(StateError):
                    self._secrets().erase(ref.id)
            return self.latest

    def _documents(self, api: HeatApi) -> HeatDocuments:
        """Read the stack's definition, and remember which of its parameters are secret."""
        ref = self.ref
        template, environment, files = (
            api.document(ref, which) for which in ("template", "environment", "files")
        )
        known = self._secrets().load(ref.id)
        if self.latest:
            known |= self.latest.documents.remembered
        documents = HeatDocuments(template, environment, files, known)
        seen = RememberedSecrets(documents.secret_names)
        if not seen.parameters <= known.parameters:
            # A state that cannot be written to must not keep the stack from being shown.
            with suppress(StateError):
                self._secrets().add(ref.id, ref.name, seen)
        return replace(documents, remembered=known | seen)

    def _failures(self, items: Iterable[HeatItem]) -> list[tuple[HeatStackRef, str, HeatItem]]:
        """Return the events of failed resources, each with its stack and its path."""
        found = []
        for item in items:
            stack = linked_stack(item, "stack") or self.ref
            of_stack = item.get("physical_resource_id") == stack.id
            if item["resource_status"].endswith("_FAILED") and not of_stack:
                found.append((stack, child_path(self._path(stack), item["resource_name"]), item))
        return found

    def _new_events(self, api: HeatApi, rows: dict[str, HeatResourceRow]) -> list[HeatItem]:
        # Heat finds nested events through the resources, so without any it would give nothing.
        depth = ALL_LEVELS if any(row.nested for row in rows.values()) else 0
        found: dict[str, HeatItem] = {}
        for page in api.event_pages(self.ref, depth, _LATER_PAGE if self._seen else _FIRST_PAGE):
            new = {item["id"]: item for item in page if item["id"] not in self._seen}
            found |= new
            if len(new) < len(page) or len(found) >= _MAX_EVENTS:
                break
        return list(reversed(found.values()))

    def _append(self, items: Iterable[HeatItem], scrubber: Scrubber) -> None:
        events = list(self.events)
        for item in items:
            self._seen.add(item["id"])
            stack = linked_stack(item, "stack") or self.ref
            of_stack = item.get("physical_resource_id") == stack.id
            if of_stack and stack.id != self.ref.id:
                continue  # Its container has the same event.
            if of_stack:
                self.newest_event = item["id"]
            events.append(
                Event(
                    len(events) + 1,
                    parse_time(item["event_time"]),
                    self.ref.name,
                    OPERATION,
                    None if of_stack else child_path(self._path(stack), item["resource_name"]),
                    item["resource_status"],
                    scrubber.scrub(clean_reason(item.get("resource_status_reason"))),
                )
            )
        self.events = events

    def _path(self, stack: HeatStackRef) -> str:
        """Return a nested stack's path. If the stack is unread or gone, guess it from its name."""
        if stack.id in self._paths:
            return self._paths[stack.id]
        return "/".join(filter(None, _SUFFIX.split(stack.name.removeprefix(f"{self.ref.name}-"))))

    def _outcome(self, status: str) -> tuple[Failure | None, datetime | None]:
        """Return the latest operation's first failure, and the time at which it ended."""
        failure = ended = None
        for event in self.events:
            if event.resource is None:
                ended = event.time if event.status == status else None
                if event.status in ("CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS"):
                    failure = None
            elif failure is None and event.status.endswith("_FAILED"):
                failure = Failure(event.resource, event.reason)
        return failure, ended


def _scrub_field(item: HeatItem, key: str, scrubber: Scrubber) -> HeatItem:
    return item | {key: scrubber.scrub(clean_reason(item.get(key)))}


def _state(stack: HeatItem) -> tuple[object, ...]:
    return tuple(map(stack.get, STATE_KEYS))
