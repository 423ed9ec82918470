"""Which signals are taken, and whether an operation listens for them."""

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
    """Asked before a signal is stored, since every later operation would meet a bad one."""
    level = [data]
    for _ in range(limits.SIGNAL_DEPTH + 1):
        nested = (
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        )
        level = [item for items in nested for item in items]
    if level:
        return f"a signal is nested at most {limits.SIGNAL_DEPTH} deep"
    try:
        # Half of a surrogate pair is JSON, but is not text.
        json.dumps(data, ensure_ascii=False).encode()
    except (ValueError, TypeError):
        return "a signal must be JSON in UTF-8"
    return kind.check_signal(data)


class SignalListeners:
    """Operations that run at the same time share a listener, which ends with the last of them."""

    def __init__(
        self, store: Store, types: TypeRegistry, url: str | None, bind: str | None
    ) -> None:
        self._store, self._types, self._url, self._bind = store, types, url, bind
        self._listeners: dict[tuple[str, int], SignalListener] = {}
        self._users: list[tuple[str, int]] = []
        self._lock = threading.Lock()

    def listen_for(self, plan: Plan) -> Callable[[], None]:
        """At the address with which the plan was made. Returns the way to stop."""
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
