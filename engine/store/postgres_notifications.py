"""Hearing of colleagues' writes by LISTEN, so that a watcher need not ask."""

import select
import socket
import threading
from contextlib import suppress

import psycopg

from .postgres_server import PostgresServer

CHANNEL = "stackview"
_RETRY_SECONDS = 0.5


class NotificationListener:
    """Counts the notices of each topic, on a thread that starts when a count is first asked for."""

    def __init__(self, server: PostgresServer) -> None:
        self._server = server
        self._changed = threading.Condition()
        self._counts = {"stacks": 0, "messages": 0}
        self._listening = False
        # Closing it stops the thread.
        self._stop_socket: socket.socket | None = None

    def count(self, topic: str) -> int | None:
        """None while a notice could be missed."""
        with self._changed:
            if self._stop_socket is None:
                self._stop_socket, other = socket.socketpair()
                threading.Thread(
                    target=self._main, args=(self._stop_socket, other), daemon=True
                ).start()
            return self._counts[topic] if self._listening else None

    def wait(self, topic: str, seen: int | None, seconds: float) -> None:
        with self._changed:
            limit = min(seconds, _RETRY_SECONDS) if seen is None else seconds
            self._changed.wait_for(lambda: self.count(topic) != seen, limit)

    def increment(self, *topics: str) -> None:
        with self._changed:
            for topic in self._counts.keys() & topics:
                self._counts[topic] += 1
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            if self._stop_socket:
                self._stop_socket.close()
            self._stop_socket, self._listening = None, False

    def _set_listening(self, bell: socket.socket, listening: bool) -> None:
        with self._changed:
            if self._stop_socket is bell:
                self._listening = listening
                self.increment(*self._counts)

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
                        self.increment(topic)


def _readable(seconds: float | None, *descriptors: int) -> list[int]:
    poll = select.poll()
    for descriptor in descriptors:
        poll.register(descriptor, select.POLLIN)
    return [found for found, _ in poll.poll(seconds and seconds * 1000)]
