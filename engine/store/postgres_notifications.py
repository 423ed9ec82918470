"""Learning of other processes' writes through LISTEN, so that a watcher need not poll."""

import select
import socket
import threading
from contextlib import suppress

import psycopg

from .postgres_server import PostgresServer

CHANNEL = "stackview"
_RETRY_SECONDS = 0.5


class NotificationListener:
    """Counts the notifications of each topic, on a thread that starts at the first `count`."""

    def __init__(self, server: PostgresServer) -> None:
        self._server = server
        self._changed = threading.Condition()
        self._counts = {"stacks": 0, "messages": 0}
        self._listening = False
        # Closing it stops the thread.
        self._stop_socket: socket.socket | None = None

    def count(self, topic: str) -> int | None:
        """Return the topic's count of notifications, or None while one could be missed."""
        with self._changed:
            if self._stop_socket is None:
                self._stop_socket, other = socket.socketpair()
                sockets = (self._stop_socket, other)
                threading.Thread(target=self._main, args=sockets, daemon=True).start()
            return self._counts[topic] if self._listening else None

    def wait(self, topic: str, seen: int | None, seconds: float) -> None:
        """Wait until the topic's count differs from `seen`, for at most `seconds`."""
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

    def _set_listening(self, stopper: socket.socket, listening: bool) -> None:
        with self._changed:
            if self._stop_socket is stopper:
                self._listening = listening
                self.increment(*self._counts)

    def _main(self, stopper: socket.socket, stop: socket.socket) -> None:
        with stop:
            while True:
                with suppress(psycopg.Error, OSError):
                    self._listen(stopper, stop)
                self._set_listening(stopper, False)
                if _readable(_RETRY_SECONDS, stop.fileno()):
                    return

    def _listen(self, stopper: socket.socket, stop: socket.socket) -> None:
        with self._server.connect() as session:
            session.execute(f"LISTEN {CHANNEL}")
            self._set_listening(stopper, True)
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
