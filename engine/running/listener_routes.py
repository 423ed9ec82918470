"""What the signal listener does for each kind of URL. It keeps nothing outside the store."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import TypeAlias

from ..model.records import Record
from ..model.signal_address import ANSWER_ROUTE, DOCUMENT_ROUTE, LEASE_ROUTE, SIGNAL_ROUTE
from ..model.signal_data import parse_signal
from ..model.values import Value
from ..resources.contract import ResourceType
from ..resources.guest_access import AnsweredByGuest, PolledByGuest, is_same_token
from ..resources.registry import TypeRegistry
from ..store import Store
from ..store.guest_requests import find_record, queue_signal


class Rejected(Exception):
    """A request is answered with this status and reason, and changes nothing."""

    def __init__(self, status: HTTPStatus, reason: str) -> None:
        self.status, self.reason = status, reason


def wrong_token() -> Rejected:
    """Return the answer to a wrong token. It is the same whether or not the resource exists."""
    return Rejected(HTTPStatus.FORBIDDEN, "the token is not that of this resource")


@dataclass(frozen=True, slots=True)
class Request:
    """A request for `.../ROUTE/KEY/TOKEN`. The token may come in `X-Auth-Token` instead."""

    key: str
    token: str
    body: bytes
    # The IP address that it came from.
    client: str


@dataclass(frozen=True, slots=True)
class Route:
    """The methods of one kind of URL, and a function that returns the JSON to answer with.

    The function runs on the request's own thread, and may raise `Rejected`.
    """

    methods: tuple[str, ...]
    answer: Callable[[Request], Value]


Routes: TypeAlias = Mapping[str, Route]


def lease_proof(store: Store, lease: str) -> str:
    """Return the text by which a listener shows that it sees this lease of this state."""
    return hashlib.sha256(f"{store.identity} {lease}".encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class GuestRoutes:
    """Serves the documents that guests poll, and stores their signals, for all stacks."""

    store: Store
    types: TypeRegistry

    def by_name(self) -> Routes:
        return {
            SIGNAL_ROUTE: Route(("POST", "PUT"), self._signal_handle),
            ANSWER_ROUTE: Route(("POST", "PUT"), self._take_answer),
            DOCUMENT_ROUTE: Route(("GET", "HEAD"), self._document),
            LEASE_ROUTE: Route(("GET",), self._prove_lease),
        }

    def _signal_handle(self, request: Request) -> Value:
        stack, record = self.store.find_resource(request.key) or (None, None)
        kind = self.types.implemented(record.type) if record else None
        if not (stack and record and kind and kind.takes_guest_signals):
            raise wrong_token()
        if not is_same_token(record.data.get("token"), request.token):
            raise wrong_token()
        return self._queue(stack.id, record, _checked_signal(kind, request.body))

    def _take_answer(self, request: Request) -> Value:
        stack_id, record, kind = self._find(request.key)
        if not isinstance(kind, AnsweredByGuest):
            raise wrong_token()
        if (keys := kind.request_keys(record.data, request.token)) is None:
            raise wrong_token()
        return self._queue(stack_id, record, (_checked_signal(kind, request.body) or {}) | keys)

    def _document(self, request: Request) -> Value:
        _, record, kind = self._find(request.key)
        if not isinstance(kind, PolledByGuest):
            raise wrong_token()
        if (document := kind.guest_document(record.data, request.token)) is None:
            raise wrong_token()
        return document

    def _prove_lease(self, request: Request) -> Value:
        is_id = request.key.isascii() and request.key.isalnum()
        if not (is_id and self.store.leases.is_held(request.key)):
            raise wrong_token()
        return lease_proof(self.store, request.key)

    def _find(self, record_token: str) -> tuple[str, Record, ResourceType]:
        found = find_record(self.store, record_token)
        if not found or not (kind := self.types.implemented(found[1].type)):
            raise wrong_token()
        return *found, kind

    def _queue(self, stack_id: str, record: Record, data: Value) -> Value:
        if not queue_signal(self.store, stack_id, record, data):
            raise Rejected(HTTPStatus.SERVICE_UNAVAILABLE, "the stack takes no more signals now")
        return {"accepted": True}


def _checked_signal(kind: ResourceType, body: bytes) -> Value:
    """Return the data in a body. Raise `Rejected` unless the type would accept it as a signal."""
    try:
        return parse_signal(body, kind.check_signal)
    except ValueError as error:
        raise Rejected(HTTPStatus.BAD_REQUEST, str(error)) from None
