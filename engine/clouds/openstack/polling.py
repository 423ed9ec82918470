"""While many objects are being built, one listing answers for all that have not changed."""

import threading
import time
from dataclasses import dataclass
from functools import partial

from ..contract import CloudObject
from .driver import RestDriver
from .shared_call import SharedCall

# Statuses that an object leaves when it is done, as the service's own filter spells them.
_ON_ITS_WAY = ("BUILD", "creating", "downloading", "deleting", "PENDING_CREATE", "PENDING_DELETE")
_WORTH_A_LISTING = 3
_TRUSTED_POLLS = 15


@dataclass(frozen=True, slots=True)
class _PendingObject:
    item: CloudObject
    when: float


class BatchPoller:
    """An answer from here is at most one poll old, and only ever says that the wait goes on."""

    def __init__(self, kind: RestDriver, poll_seconds: float) -> None:
        self._kind = kind
        self._poll_seconds = poll_seconds
        self._lock = threading.Lock()
        self._waiting: dict[str, _PendingObject] = {}
        self._listings = {s: SharedCall(partial(kind.ids_with_status, s)) for s in _ON_ITS_WAY}

    def read(self, id: str) -> CloudObject | None:
        oldest = time.monotonic() - _TRUSTED_POLLS * self._poll_seconds
        with self._lock:
            self._waiting = {key: s for key, s in self._waiting.items() if s.when > oldest}
            seen = self._waiting.get(id) if len(self._waiting) >= _WORTH_A_LISTING else None
        if seen and id in self._listings[seen.item["status"]].get(self._poll_seconds):
            return seen.item
        item = self._kind.read(id)
        self.note(id, item)
        return item

    def note(self, id: str, item: CloudObject | None = None) -> None:
        with self._lock:
            if item and item.get("status") in _ON_ITS_WAY:
                self._waiting[id] = _PendingObject(item, time.monotonic())
            else:
                self._waiting.pop(id, None)
