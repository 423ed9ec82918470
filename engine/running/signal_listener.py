"""The HTTP server to which guests send signals for wait condition handles, and for nothing else."""

import errno
import hmac
import json
import socket
import socketserver
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import urlsplit

from ..model import limits
from ..model.errors import Refused, StackviewError
from ..model.signal_address import SIGNAL_PATH
from ..model.values import Value, reveal
from ..resources.registry import TypeRegistry
from ..store import Store
from .signals import validate_signal

_CONNECTIONS = 64
_REQUEST_SECONDS = 15
_STOP_SECONDS = 0.05


class _Rejected(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        self.status, self.reason = status, reason


class SignalListener(socketserver.ThreadingTCPServer):
    """An HTTP server that stores each signal for its stack's running operation.

    It starts to listen when it is made, and raises `Refused` if it cannot.
    """

    allow_reuse_address = daemon_threads = True
    request_queue_size = 1024

    def __init__(self, address: tuple[str, int], store: Store, types: TypeRegistry) -> None:
        self.store, self.types = store, types
        self._connection_slots = threading.Semaphore(_CONNECTIONS)
        try:
            self.address_family = socket.getaddrinfo(*address, type=socket.SOCK_STREAM)[0][0]
            super().__init__(address, _SignalRequest)
        except OSError as error:
            advice = (
                "give another port"
                if error.errno in (errno.EADDRINUSE, errno.EACCES)
                else "if that is not this machine's own address, set signal_bind in config.yaml"
            )
            raise Refused(
                f"cannot listen on {address[0]}, port {address[1]}: {error.strerror}; {advice}"
            ) from None
        threading.Thread(target=self.serve_forever, args=(_STOP_SECONDS,), daemon=True).start()

    def stop(self) -> None:
        self.shutdown()
        self.server_close()

    def get_request(self) -> tuple[socket.socket, Any]:
        # Guests that boot together wait in the queue, since they will not try a second time.
        if not self._connection_slots.acquire(timeout=_STOP_SECONDS):
            raise BlockingIOError
        try:
            return super().get_request()
        except OSError:
            self._connection_slots.release()
            raise

    def close_request(self, request: Any) -> None:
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
        timer = threading.Timer(_REQUEST_SECONDS, self._hang_up)
        timer.daemon = True
        timer.start()
        try:
            self.handle_one_request()
        finally:
            timer.cancel()

    def _hang_up(self) -> None:
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)

    def version_string(self) -> str:
        return "stackview"

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, because a request's URL may hold a token."""

    def do_POST(self) -> None:
        answer: dict[str, Value]
        try:
            self._store_signal(self._read_body())
            status, answer = HTTPStatus.OK, {"accepted": True}
        except _Rejected as refusal:
            status, answer = refusal.status, {"error": refusal.reason}
        except StackviewError:
            status, answer = HTTPStatus.SERVICE_UNAVAILABLE, {"error": "it could not be recorded"}
        body = json.dumps(answer).encode() + b"\n"
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    do_PUT = do_POST

    def _read_body(self) -> bytes:
        length = self.headers.get("Content-Length", "0").strip()
        if "Transfer-Encoding" in self.headers or not length.isdecimal():
            raise _Rejected(HTTPStatus.LENGTH_REQUIRED, "a signal needs a Content-Length")
        if len(length) > 9 or int(length) > limits.SIGNAL_BYTES:
            reason = f"a signal has at most {limits.SIGNAL_BYTES:,} bytes"
            raise _Rejected(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
        body = self.rfile.read(int(length))
        if len(body) < int(length):
            raise _Rejected(HTTPStatus.BAD_REQUEST, "the body was cut short")
        return body

    def _store_signal(self, body: bytes) -> None:
        """Check the request's token and body, and store the signal. Raises `_Rejected`."""
        store = self.server.store
        id, _, token = urlsplit(self.path).path.rpartition(SIGNAL_PATH)[2].partition("/")
        token = token or self.headers.get("X-Auth-Token", "")
        stack, record = store.find_resource(id) or (None, None)
        kind = record and self.server.types.implemented(record.type)
        is_handle = kind and kind.takes_guest_signals
        own = reveal(record.data.get("token")) if record and is_handle else None
        # The answer is the same whether or not there is such a handle.
        if not (own and hmac.compare_digest(own.encode(), token.encode())):
            raise _Rejected(HTTPStatus.FORBIDDEN, "the token is not that of this handle")
        assert stack and record and kind
        data = _parse_body(body)
        if error := validate_signal(kind, data):
            raise _Rejected(HTTPStatus.BAD_REQUEST, error)
        message = {"signal": record.token, "data": data}
        if not (stack.latest.lease and store.send(stack.latest.lease, message, stack.id)):
            raise _Rejected(HTTPStatus.CONFLICT, "no operation is running on the stack")


def _parse_body(body: bytes) -> Value:
    try:
        return json.loads(body) if body.strip() else None
    except (ValueError, RecursionError):
        raise _Rejected(HTTPStatus.BAD_REQUEST, "the body is not JSON") from None
