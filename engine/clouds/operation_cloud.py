"""Lets the steps of one operation share the answers to questions that many of them ask.

Twenty servers name the same flavor, image and network, and most ids that a step is given are those
of objects that an earlier step has just created. Asking a real cloud each time only slows it down.
Reads that decide what a step changes or destroys never go through this cache.
"""

import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from copy import deepcopy
from functools import partial
from typing import Any, NamedTuple

from ..model.fit import Placement
from .contract import Cloud, CloudObject, Fields
from .kinds import kind_key

# An answer is used for this many times the cloud's `poll_seconds`.
_POLLS_KEPT = 15
# Any other id, such as a key pair's, may stand for another object in a look-up.
_UUID = re.compile(r"[0-9a-f-]{32,36}")


class _SharedAnswer(NamedTuple):
    asked_at: float
    # How many writes there had been to the kinds that the answer depends on.
    writes: int
    result: Future[CloudObject | None]


class OperationCloud:
    """A cloud as one operation sees it: every call is passed on, and two cached ones are added."""

    def __init__(self, cloud: Cloud) -> None:
        self._cloud, self._lock = cloud, threading.Lock()
        self._created: set[tuple[str, str]] = set()
        self._writes: Counter[str] = Counter()
        self._answers: dict[tuple[str, str, str], _SharedAnswer] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._cloud, name)

    def lookup_id(self, kind: str, name_or_id: str) -> str | None:
        """Return the id of the object that `lookup` would find, or None."""
        if (kind_key(kind), name_or_id) in self._created:
            return name_or_id
        item = self._shared("lookup", kind, name_or_id, ())
        return str(item["id"]) if item else None

    def read_cached(self, kind: str, id: str, changed_by: Sequence[str]) -> CloudObject | None:
        """Return a recent answer of `read`.

        It is read again once the operation has changed any object of this kind, or of the kinds
        in `changed_by`.
        """
        return deepcopy(self._shared("read", kind, id, changed_by))

    def _shared(
        self, method: str, kind: str, given: str, changed_by: Sequence[str]
    ) -> CloudObject | None:
        """Make a call, unless another step has. An error or a missing object is not kept."""
        ask: Callable[[], CloudObject | None] = partial(getattr(self._cloud, method), kind, given)
        key, now = (method, kind_key(kind), given), time.monotonic()
        with self._lock:
            writes = sum(self._writes[kind_key(each)] for each in (kind, *changed_by))
            known = self._answers.get(key)
            if not (known and self._is_usable(known, writes, now)):
                known = None
                own = self._answers[key] = _SharedAnswer(now, writes, Future())
        if known:
            # The object may have been made since the call that we waited for began.
            return known.result.result() or ask()
        try:
            own.result.set_result(ask())
        except BaseException as error:
            own.result.set_exception(error)
        return own.result.result()

    def _is_usable(self, known: _SharedAnswer, writes: int, now: float) -> bool:
        is_recent = now - known.asked_at < _POLLS_KEPT * self._cloud.poll_seconds
        found_nothing = known.result.done() and (
            known.result.exception() or not known.result.result()
        )
        return known.writes == writes and is_recent and not found_nothing

    def _write(self, call: Callable[..., Any], kind: str, *arguments: Any) -> Any:
        try:
            return call(kind, *arguments)
        finally:
            with self._lock:
                self._writes[kind_key(kind)] += 1

    def create(
        self, kind: str, fields: Fields, token: str, placement: Placement | None = None
    ) -> CloudObject:
        item: CloudObject = self._write(self._cloud.create, kind, fields, token, placement)
        if _UUID.fullmatch(item["id"]):
            self._created.add((kind_key(kind), item["id"]))
        return item

    def update(self, kind: str, id: str, fields: Fields) -> CloudObject:
        item: CloudObject = self._write(self._cloud.update, kind, id, fields)
        return item

    def act(self, kind: str, id: str, action: str, arguments: Fields) -> None:
        self._write(self._cloud.act, kind, id, action, arguments)

    def delete(self, kind: str, id: str) -> None:
        self._created.discard((kind_key(kind), id))
        self._write(self._cloud.delete, kind, id)
