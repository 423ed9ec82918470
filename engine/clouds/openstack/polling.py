"""Polls many pending objects with one listing, instead of reading each."""

import threading
import time
from dataclasses import dataclass
from functools import partial

from ..contract import CloudObject, poll_pause
from .driver import RestDriver
from .shared_call import SharedCall

_TRUSTED_POLLS = 15


@dataclass(frozen=True, slots=True)
class _PendingObject:
    item: CloudObject
    # When it was last read, and when it was first seen to be pending.
    when: float
    since: float


class BatchPoller:
    """Reads the objects of one kind, and caches those that a listing shows to be still pending.

    A cached answer is at most half a poll old, and never says that an object is ready.
    """

    def __init__(self, driver: RestDriver, poll_seconds: float) -> None:
        self.driver, status = driver, driver.kind.status
        self._field = status.field
        self._poll_seconds = poll_seconds
        self._lock = threading.Lock()
        self._pending: dict[str, _PendingObject] = {}
        self._listings = {
            s: SharedCall(partial(driver.ids_with_status, s)) for s in status.listable
        }

    def read(self, id: str) -> CloudObject | None:
        now = time.monotonic()
        oldest = now - _TRUSTED_POLLS * self._poll_seconds
        with self._lock:
            since = self._pending[id].since if id in self._pending else now
            self._pending = {key: s for key, s in self._pending.items() if s.when > oldest}
            is_worth_listing = len(self._pending) >= self.driver.fewest_for_a_listing
            seen = self._pending.get(id) if is_worth_listing else None
        max_age = poll_pause(now - since, self._poll_seconds) / 2
        if seen and id in self._listings[seen.item[self._field]].get(max_age):
            return seen.item
        item = self.driver.read(id)
        self.note(id, item, since)
        return item

    def note(self, id: str, item: CloudObject | None = None, since: float | None = None) -> None:
        """Remember an object if it is pending, and otherwise forget it."""
        with self._lock:
            if item and item.get(self._field) in self._listings:
                now = time.monotonic()
                self._pending[id] = _PendingObject(item, now, since or now)
            else:
                self._pending.pop(id, None)
