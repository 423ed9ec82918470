"""Hearing of colleagues' writes by LISTEN, so that a watcher need not ask."""

import select
import socket
import threading
from contextlib import suppress

import psycopg

from .postgres_server import Server

CHANNEL = "stackview"
_RETRY_SECONDS = 0.5


class Listener:
    """Counts the notices of each topic, on a thread that starts when a count is first asked for."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._changed = threading.Condition()
        self._counts = {"stacks": 0, "messages": 0}
        self._listening = False
        # Closing it stops the thread.
        self._bell: socket.socket | None = None

    def count(self, topic: str) -> int | None:
        """None while a notice could be missed."""
        with self._changed:
            if self._bell is None:
                self._bell, other = socket.socketpair()
                threading.Thread(target=self._main, args=(self._bell, other), daemon=True).start()
            return self._counts[topic] if self._listening else None

    def wait(self, topic: str, seen: int | None, seconds: float) -> None:
        with self._changed:
            limit = min(seconds, _RETRY_SECONDS) if seen is None else seconds
            self._changed.wait_for(lambda: self.count(topic) != seen, limit)

    def note(self, *topics: str) -> None:
        with self._changed:
            for topic in self._counts.keys() & topics:
                self._counts[topic] += 1
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            if self._bell:
                self._bell.close()
            self._bell, self._listening = None, False

    def _set_listening(self, bell: socket.socket, listening: bool) -> None:
        with self._changed:
            if self._bell is bell:
                self._listening = listening
                self.note(*self._counts)

    def _main(self, bell: socket.socket, stop: socket.socket) -> None:
        with stop:
            while True:
                with suppress(psycopg.Error, OSError):
                    self._listen(bell, stop)
                self._set_listening(bell, False)
                if _readable(_RETRY_SECONDS, stop.fileno()):
                    return

    def _listen(self, bell: socket.socket, stop: socket.socket) -> None:
        with self._server.connect() as session:
            session.execute(f"LISTEN {CHANNEL}")
            self._set_listening(bell, True)
            while stop.fileno() not in _readable(None, stop.fileno(), session.fileno()):
                for notice in session.notifies(timeout=0):
                    topic, _, schema = notice.payload.partition(" ")
                    if schema == self._server.schema:
                        self.note(topic)


def _readable(seconds: float | None, *descriptors: int) -> list[int]:
    poll = select.poll()
    for descriptor in descriptors:
        poll.register(descriptor, select.POLLIN)
    return [found for found, _ in poll.poll(seconds and seconds * 1000)]
