"""Validates signals, and starts a signal listener for the operations that need one."""

import json
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..model import limits
from ..model.errors import Refused
from ..model.plan import Plan
from ..model.signal_address import listening_address
from ..model.values import Value
from ..resources.contract import ResourceType
from ..resources.registry import TypeRegistry
from ..store import Store

if TYPE_CHECKING:
    from .signal_listener import SignalListener


def validate_signal(kind: ResourceType, data: Value) -> str | None:
    """Return why a signal's data is not acceptable to this type, or None if it is.

    Call this before a signal is stored, since a bad one would fail every later operation.
    """
    level = [data]
    for _ in range(limits.SIGNAL_DEPTH + 1):
        maps = [item for value in level if isinstance(value, dict) for item in value.values()]
        level = maps + [item for value in level if isinstance(value, list) for item in value]
    if level:
        return f"a signal is nested at most {limits.SIGNAL_DEPTH} deep"
    try:
        # A lone surrogate is valid in JSON, but cannot be stored as UTF-8.
        json.dumps(data, ensure_ascii=False).encode()
    except (ValueError, TypeError):
        return "a signal must be JSON in UTF-8"
    return kind.check_signal(data)


class SignalListeners:
    """Starts and stops signal listeners. Operations share one, which ends with the last of them."""

    def __init__(
        self, store: Store, types: TypeRegistry, url: str | None, bind: str | None
    ) -> None:
        self._store, self._types, self._url, self._bind = store, types, url, bind
        self._listeners: dict[tuple[str, int], SignalListener] = {}
        self._users: list[tuple[str, int]] = []
        self._lock = threading.Lock()

    def listen_for(self, plan: Plan) -> Callable[[], None]:
        """Listen at the plan's signal URL if it may get signals. Return a function that stops that.

        Raises `Refused` if the plan was made for another URL than the configured one.
        """
        url = plan.inputs.signal_url
        if not (url or self._url) or not self._may_be_signalled(plan):
            return lambda: None
        if url is None or self._url not in (None, url):
            made = f"for the signal URL {url}" if url else "without a signal URL"
            raise Refused(f"the plan was made {made}; preview again to use {self._url}")
        address = listening_address(url, self._bind)
        from .signal_listener import SignalListener

        with self._lock:
            if address not in self._listeners:
                self._listeners[address] = SignalListener(address, self._store, self._types)
            self._users.append(address)
        return lambda: self._release(address)

    def _may_be_signalled(self, plan: Plan) -> bool:
        return plan.changes_something and any(
            change.deferred or ((kind := self._types.get(change.type)) and kind.takes_guest_signals)
            for change in plan.changes
            if change.action != "delete"
        )

    def _release(self, address: tuple[str, int]) -> None:
        with self._lock:
            self._users.remove(address)
            if address not in self._users:
                self._listeners.pop(address).stop()
