"""Finding, listing and polling the stacks of one cloud's Heat."""

import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial

from ...clouds.openstack.connection import CloudConnection
from ...clouds.openstack.errors import ApiError, MissingService
from ...clouds.openstack.heat_api import HeatApi, HeatItem, HeatStackRef, stack_ref
from ...model.errors import CloudError, NotFound, Refused, StackviewError, did_you_mean
from ...model.values import Value
from ...model.views import HeatReadStatus, StackSummary
from ...store.database import Database
from ...store.heat_drift import HeatDrift
from ...store.heat_secrets import HeatSecrets
from . import listing, polling
from .polling import BackgroundPoll, run_with_timeout
from .secret_flow import HeatDocuments
from .stack_cache import STATE_KEYS, HeatStackCache
from .views import HeatSnapshot, is_running, summarize_stack

# How long stackview's own stacks may be kept waiting for an answer about Heat's.
LOOKUP_TIMEOUT_SECONDS = 10.0
_CACHED_STACKS = 16
_NO_HEAT_SECONDS = 300.0
# A stack that the cursor only passes over is not read.
_DEBOUNCE_SECONDS = 0.08


def _is_id(text: str) -> bool:
    try:
        return str(uuid.UUID(text)) == text
    except ValueError:
        return False


@contextmanager
def as_refusal() -> Iterator[None]:
    """Turn a `CloudError` into `Refused`, or into `NotFound` if the answer was 404."""
    try:
        yield
    except CloudError as error:
        gone = isinstance(error, ApiError) and error.status == 404
        raise (NotFound if gone else Refused)(str(error)) from None


class HeatSession:
    """Caches what was read from one cloud's Heat, and refreshes it in the background."""

    def __init__(self, connection: CloudConnection, database: Database) -> None:
        self.connection, self._database = connection, database
        # The first retries a failed call. The second gives up quickly, for callers that poll.
        self.api = HeatApi(connection, patient=True)
        self.quick_api = HeatApi(connection, patient=False)
        self._listed: dict[str, HeatItem] = {}
        # By the id of each stack that has drifted: what its last check found.
        self.findings: dict[str, dict[str, Value]] = {}
        self._why_absent: str | None = None
        self._caches: dict[str, HeatStackCache] = {}
        self._lock = threading.Lock()
        self._list_poll: BackgroundPoll | None = None
        self._watched: tuple[HeatStackCache, BackgroundPoll] | None = None

    @cached_property
    def secrets(self) -> HeatSecrets:
        return HeatSecrets(self._database, str(self.connection.binding))

    @cached_property
    def drift(self) -> HeatDrift:
        at = self.connection.binding
        return HeatDrift(self._database, f"{at.endpoint} {at.region} {at.project_id}")

    def save_findings(self, id: str, findings: dict[str, Value]) -> None:
        self.drift.save(id, findings)
        self.findings = self.drift.load()

    def find(self, name_or_id: str) -> HeatStackRef | None:
        """Look a stack up, asking Heat unless its id is known. Raises `CloudError`."""
        if cache := self._caches.get(name_or_id):
            return cache.ref
        if listed := self._listed.get(name_or_id):
            return stack_ref(listed)
        filters = {"id": name_or_id} if _is_id(name_or_id) else {"name": name_or_id}
        try:
            found = run_with_timeout(
                LOOKUP_TIMEOUT_SECONDS, partial(self.quick_api.stacks, **filters)
            )
        except MissingService:
            return None
        # Heat's database may ignore case.
        return next((stack_ref(s) for s in found if name_or_id in (s["id"], s["stack_name"])), None)

    @as_refusal()
    def require(self, name: str) -> HeatStackRef:
        """Look a stack up by name, or raise `NotFound`.

        A deleted stack is still found if it was read earlier and is in the cache.
        """
        ref = watched[0].ref if (watched := self._watched) else None
        if ref and ref.name == name and ref.id in self._listed:
            return ref
        seen = (cache.ref for cache in reversed([*self._caches.values()]) if cache.ref.name == name)
        if ref := self.find(name) or next(seen, None):
            return ref
        hint = did_you_mean(name, (stack["stack_name"] for stack in self._listed.values()))
        raise NotFound(f"the Heat of '{self.connection.name}' has no stack named '{name}'{hint}")

    def cache(self, ref: HeatStackRef) -> HeatStackCache:
        """Return a stack's cache. Only those that were used most recently are kept."""
        with self._lock:
            cache = self._caches.pop(ref.id, None) or HeatStackCache(ref, lambda: self.secrets)
            self._caches[ref.id] = cache
            if len(self._caches) > _CACHED_STACKS:
                del self._caches[next(iter(self._caches))]
            return cache

    def _read_list(self) -> float:
        """Read the list of stacks, and return the seconds until it should be read again."""
        try:
            # Heat goes on listing a deleted stack for a moment.
            stacks = (s for s in self.quick_api.stacks() if s["stack_status"] != "DELETE_COMPLETE")
            self._listed, self._why_absent = {stack["id"]: stack for stack in stacks}, None
        except MissingService as error:
            self._listed, self._why_absent = {}, str(error)
            return _NO_HEAT_SECONDS
        with suppress(StackviewError):
            listing.erase_deleted(self.quick_api, self.secrets, self._listed)
        with suppress(StackviewError):
            self.findings = self.drift.load()
            for id in self.findings.keys() - self._listed.keys():
                self.save_findings(id, {})
        return polling.LIST_SECONDS

    def stack_names(self) -> list[str]:
        """List the names of Heat's stacks, or raise `Refused`."""
        try:
            self._read_list()
        except CloudError as error:
            raise Refused(f"Heat's stacks cannot be listed: {error}") from None
        return sorted(stack["stack_name"] for stack in self._listed.values())

    def stacks(self, wait: bool, warn: Callable[[str], None]) -> list[StackSummary]:
        """List Heat's stacks by name. Without `wait`, give the last list and keep polling."""
        if wait:
            try:
                run_with_timeout(LOOKUP_TIMEOUT_SECONDS * 2, self._read_list)
            except StackviewError as error:
                warn(f"Heat's stacks are not listed: {error}")
                return []
        else:
            self._list_poll = self._list_poll or BackgroundPoll(self._read_list)
            self._list_poll.tick()
        items = [listing.with_short_reason(stack) for stack in self._listed.values()]
        if wait and items:
            items = listing.with_safe_reasons(self.quick_api, self.secrets, self._listed)
        found = (summarize_stack(stack, self.connection.name) for stack in items)
        marked = (replace(stack, drifted=stack.id in self.findings) for stack in found)
        return sorted(marked, key=lambda stack: stack.name)

    def listed_states(self) -> list[object]:
        """Return the id and the state of each stack, as they were last listed."""
        return [(id, *map(stack.get, STATE_KEYS)) for id, stack in self._listed.items()]

    def watch(self, cache: HeatStackCache) -> HeatSnapshot:
        """Poll this stack, and no other, from now on. Return it as last read, without waiting."""
        if not (watched := self._watched) or watched[0] is not cache:
            poll = BackgroundPoll(partial(self._read_watched, cache), _DEBOUNCE_SECONDS)
            self._watched = cache, poll
        if snapshot := cache.latest:
            return snapshot
        if (listed := self._listed.get(cache.ref.id)) is None:
            raise NotFound(f"Heat no longer has the stack '{cache.ref.name}'")
        return HeatSnapshot(listing.with_short_reason(listed), {}, 0, HeatDocuments({}, {}, {}))

    def _read_watched(self, cache: HeatStackCache) -> float:
        """Read the watched stack, and return the seconds until it should be read again."""
        stack, id = cache.read(self.quick_api).stack, cache.ref.id
        # Update the list too, or it would show an older status once another stack is selected.
        listed = dict(self._listed)
        if old := listed.get(id):
            listed[id] = old | {key: stack.get(key) for key in STATE_KEYS}
        if stack["stack_status"] == "DELETE_COMPLETE":
            listed.pop(id, None)
        self._listed = listed
        return polling.BUSY_SECONDS if is_running(stack) else polling.IDLE_SECONDS

    def stop_watching(self) -> None:
        self._watched = None

    def _polls(self) -> list[BackgroundPoll]:
        watched = self._watched
        return [poll for poll in (watched and watched[1], self._list_poll) if poll]

    def request_read(self) -> None:
        """Make the background polls read at their next tick, because something has changed."""
        for poll in self._polls():
            poll.request_read()

    def change_token(self) -> object:
        """Start the reads that are due. Return a value that differs once anything new is read."""
        polls, watched = self._polls(), self._watched
        for poll in polls:
            poll.tick()
        shown = (watched[0].latest, len(watched[0].events)) if watched else None
        return self._listed, self.findings, self._why_absent, shown, [poll.error for poll in polls]

    def read_status(self) -> HeatReadStatus:
        """Return the background polls' current error, if any, and the time of the last read."""
        for poll in self._polls():
            if error := poll.error:
                return HeatReadStatus(error, poll.read_at)
        read_at = self._list_poll.read_at if self._list_poll else None
        return HeatReadStatus(self._why_absent, read_at, absent=self._why_absent is not None)
