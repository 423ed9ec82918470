"""While many objects are being built, one listing answers for all that have not changed."""

import threading
import time
from dataclasses import dataclass
from functools import partial

from ..contract import CloudObject
from .driver import RestDriver
from .shared_call import SharedCall

_WORTH_A_LISTING = 3
_TRUSTED_POLLS = 15


@dataclass(frozen=True, slots=True)
class _PendingObject:
    item: CloudObject
    when: float


class BatchPoller:
    """An answer from here is at most one poll old, and only ever says that the wait goes on."""

    def __init__(self, driver: RestDriver, poll_seconds: float) -> None:
        self.driver, self._status = driver, driver.kind.status
        self._poll_seconds = poll_seconds
        self._lock = threading.Lock()
        self._waiting: dict[str, _PendingObject] = {}
        self._listings = {
            s: SharedCall(partial(driver.ids_with_status, s)) for s in self._status.listable
        }

    def read(self, id: str) -> CloudObject | None:
        oldest = time.monotonic() - _TRUSTED_POLLS * self._poll_seconds
        with self._lock:
            self._waiting = {key: s for key, s in self._waiting.items() if s.when > oldest}
            seen = self._waiting.get(id) if len(self._waiting) >= _WORTH_A_LISTING else None
        if seen and id in self._listings[seen.item[self._status.field]].get(self._poll_seconds):
            return seen.item
        item = self.driver.read(id)
        self.note(id, item)
        return item

    def note(self, id: str, item: CloudObject | None = None) -> None:
        with self._lock:
            if item and item.get(self._status.field) in self._listings:
                self._waiting[id] = _PendingObject(item, time.monotonic())
            else:
                self._waiting.pop(id, None)
