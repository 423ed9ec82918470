"""Validates signals, and starts a signal listener for the operations that need one."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..model.changes import Change
from ..model.errors import Refused
from ..model.plan import Plan
from ..model.signal_address import SCALING_ROUTE, listening_address
from ..model.signal_data import storage_error
from ..model.values import Value
from ..resources.contract import ResourceType
from ..resources.guest_access import AnsweredByGuest
from ..resources.registry import TypeRegistry
from ..store import Store

if TYPE_CHECKING:
    from .shared_listener import SharedListener


def validate_signal(kind: ResourceType, data: Value) -> str | None:
    """Return why a signal's data is not acceptable to this type, or None if it is.

    Call this before a signal is stored, since a bad one would fail every later operation.
    """
    return storage_error(data) or kind.check_signal(data)


class SignalListeners:
    """Starts and stops signal listeners. Operations share one, which ends with the last of them."""

    def __init__(
        self, store: Store, types: TypeRegistry, url: str | None, bind: str | None
    ) -> None:
        self._store, self._types, self._url, self._bind = store, types, url, bind
        self._listeners: dict[tuple[str, int], SharedListener] = {}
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
        return self.listen(url)

    def listen(self, url: str) -> Callable[[], None]:
        """Serve all the state's stacks at a signal URL. Return a function that stops that.

        Raises `Refused` if its address cannot be used.
        """
        from .listener_routes import GuestRoutes
        from .scaling_route import scaling_route
        from .shared_listener import SharedListener

        address = listening_address(url, self._bind)
        with self._lock:
            if address not in self._listeners:
                routes = dict(GuestRoutes(self._store, self._types).by_name())
                routes[SCALING_ROUTE] = scaling_route(self._store, self._types)
                self._listeners[address] = SharedListener(address, routes, self._store)
            self._users.append(address)
        return lambda: self._release(address)

    def _may_be_signalled(self, plan: Plan) -> bool:
        return plan.changes_something and any(map(self._involves_guest, plan.changes))

    def _involves_guest(self, change: Change) -> bool:
        kind = self._types.get(change.type)
        is_handle = bool(kind and kind.takes_guest_signals) and change.action != "delete"
        return change.deferred or is_handle or isinstance(kind, AnsweredByGuest)

    def _release(self, address: tuple[str, int]) -> None:
        with self._lock:
            self._users.remove(address)
            if address not in self._users:
                self._listeners.pop(address).stop()
