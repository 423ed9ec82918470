"""The HTTP server that guests call. It limits each request, and hands it to its route."""

import errno
import json
import socket
import socketserver
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import urlsplit

from ..model import limits
from ..model.errors import Refused, StackviewError
from ..model.signal_data import TOO_LARGE
from ..model.values import Value
from .listener_routes import Rejected, Request, Routes, wrong_token

_CONNECTIONS, _ANSWERS_AT_ONCE = 256, 8
# How long a request may take to arrive: usually, and while others wait for a connection.
_REQUEST_SECONDS, _CROWDED_SECONDS = 15, 1
_STOP_SECONDS = 0.05


class AddressInUse(Refused):
    """Another process listens at the address."""


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


class SignalListener(socketserver.ThreadingTCPServer):
    """An HTTP server that answers the URLs of its `routes`, and nothing else.

    It starts to listen when it is made, and raises `Refused` if it cannot.
    """

    allow_reuse_address = daemon_threads = True
    request_queue_size = 1024

    def __init__(self, address: tuple[str, int], routes: Routes) -> None:
        self.routes = routes
        self._connection_slots = threading.Semaphore(_CONNECTIONS)
        self.answer_slots = threading.Semaphore(_ANSWERS_AT_ONCE)
        # The connections whose request has not arrived in full, and when each was accepted.
        self.incomplete: dict[socket.socket, float] = {}
        try:
            self.address_family = socket.getaddrinfo(*address, type=socket.SOCK_STREAM)[0][0]
            super().__init__(address, _SignalRequest)
        except OSError as error:
            advice = (
                "give another port"
                if error.errno in (errno.EADDRINUSE, errno.EACCES)
                else "if that is not this machine's own address, set signal_bind in config.yaml"
            )
            raise (AddressInUse if error.errno == errno.EADDRINUSE else Refused)(
                f"cannot listen on {address[0]}, port {address[1]}: {error.strerror}; {advice}"
            ) from None
        threading.Thread(target=self.serve_forever, args=(_STOP_SECONDS,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()

    def get_request(self) -> tuple[socket.socket, Any]:
        # Guests that boot together wait in the queue, since they will not try a second time.
        if not self._connection_slots.acquire(timeout=_STOP_SECONDS):
            for connection, accepted in self.incomplete.copy().items():
                if time.monotonic() - accepted > _CROWDED_SECONDS:
                    _hang_up(connection)
            raise BlockingIOError
        try:
            connection, client = super().get_request()
        except OSError:
            self._connection_slots.release()
            raise
        self.incomplete[connection] = time.monotonic()
        return connection, client

    def close_request(self, request: Any) -> None:
        self.incomplete.pop(request, None)
        super().close_request(request)
        self._connection_slots.release()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Ignore an error in a request, such as a guest that hangs up, and print no traceback."""


class _SignalRequest(BaseHTTPRequestHandler):
    server: SignalListener
    # curl sends `Expect: 100-continue` before a long body, which needs this version.
    protocol_version = "HTTP/1.1"

    def handle(self) -> None:
        # The time limit is for the whole request, however slowly it comes.
        timer = threading.Timer(_REQUEST_SECONDS, _hang_up, [self.connection])
        timer.daemon = True
        timer.start()
        try:
            self.handle_one_request()
        finally:
            timer.cancel()

    def version_string(self) -> str:
        return "stackview"

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, because a request's URL may hold a token."""

    def do_POST(self) -> None:
        try:
            status, answer = HTTPStatus.OK, self._route(self._read_body())
        except Rejected as refusal:
            status, answer = refusal.status, {"error": refusal.reason}
        except StackviewError:
            status, answer = HTTPStatus.SERVICE_UNAVAILABLE, {"error": "the state is out of reach"}
        body = json.dumps(answer).encode() + b"\n"
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Connection", "close")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_PUT = do_GET = do_HEAD = do_POST

    def _read_body(self) -> bytes:
        length = self.headers.get("Content-Length", "0").strip()
        if "Transfer-Encoding" in self.headers or not length.isdecimal():
            raise Rejected(HTTPStatus.LENGTH_REQUIRED, "a signal needs a Content-Length")
        if len(length) > 9 or int(length) > limits.SIGNAL_BYTES:
            raise Rejected(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, TOO_LARGE)
        body = self.rfile.read(int(length))
        if len(body) < int(length):
            raise Rejected(HTTPStatus.BAD_REQUEST, "the body was cut short")
        return body

    def _route(self, body: bytes) -> Value:
        """Return the answer of the route that the URL names. Raises `Rejected`."""
        # The path is read from its end, since the signal URL may have a path of its own.
        *_, name, key, token = ["", "", *urlsplit(self.path).path.split("/")]
        if key in self.server.routes:
            name, key, token = key, token, ""
        route = self.server.routes.get(name)
        if route is None:
            raise wrong_token()
        if self.command not in route.methods:
            raise Rejected(HTTPStatus.NOT_IMPLEMENTED, f"use {' or '.join(route.methods)}")
        token = token or self.headers.get("X-Auth-Token", "")
        self.server.incomplete.pop(self.connection, None)
        with self.server.answer_slots:
            return route.answer(Request(key, token, body, self.client_address[0]))
