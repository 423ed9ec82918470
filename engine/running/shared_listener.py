"""Lets the processes that share a state share one listening address too."""

import json
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException

from ..model.errors import Refused
from ..model.signal_address import LEASE_ROUTE
from ..store import Store
from .listener_routes import Routes, lease_proof
from .signal_listener import AddressInUse, SignalListener

_ANSWER_SECONDS = 2
_TAKEOVER_SECONDS = 0.1


class SharedListener:
    """Listens at an address, or stands by while another process listens there for the same state.

    It takes the address over once that process has left it. Raises `Refused` if the address cannot
    be used, or if anything else has it.
    """

    def __init__(self, address: tuple[str, int], routes: Routes, store: Store) -> None:
        self._address, self._routes = address, routes
        self._listener: SignalListener | None = None
        self._stopping = threading.Event()
        self._standby: threading.Thread | None = None
        with suppress(AddressInUse):
            self._listen()
            return
        if _serves_state(address, store):
            self._standby = threading.Thread(target=self._stand_by, daemon=True)
            self._standby.start()
        else:
            self._listen()  # The other process may have just ended.

    def _listen(self) -> None:
        self._listener = SignalListener(self._address, self._routes)

    def _stand_by(self) -> None:
        while not (self._listener or self._stopping.wait(_TAKEOVER_SECONDS)):
            with suppress(Refused):
                self._listen()

    def stop(self) -> None:
        self._stopping.set()
        if self._standby:
            self._standby.join()
        if self._listener:
            self._listener.stop()


def _serves_state(address: tuple[str, int], store: Store) -> bool:
    """Say whether the listener at an address works on this very state, and not on a copy of it."""
    lease = store.leases.take()
    try:
        with closing(HTTPConnection(*address, timeout=_ANSWER_SECONDS)) as connection:
            connection.request("GET", f"/{LEASE_ROUTE}/{lease.id}")
            answer = json.loads(connection.getresponse().read(200))
        return bool(answer == lease_proof(store, lease.id))
    except (OSError, HTTPException, ValueError):
        return False
    finally:
        lease.release()
