"""HTTP calls to one service, with its microversion, paging and retries."""

import random
import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qsl, quote, urlsplit

from ...model.errors import CloudError
from ..contract import Fields
from .api_settings import SERVICES, Version
from .errors import ApiError, BusyError, parse_error_body, sanitize_message, suppress_status

if TYPE_CHECKING:
    from requests import Response

    from .connection import CloudConnection

_Result = TypeVar("_Result")

FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 15
_LONGEST_RETRY_AFTER_SECONDS = 120
# How long to retry, in multiples of the first pause, like `ApiSettings.patience`.
_PATIENCE_WHEN_FAILING = 60
_PATIENCE_WHEN_UNREACHED = 8
_PATIENCE_WHEN_LIMITED = 600
_DOWN_SECONDS = 5
# The longest that other calls to a service wait for the first one.
_FIRST_CALL_SECONDS = 2
_OFFSET_PAGE_SIZE = 1000
# By service: the paths whose answers may be kept on disk. They tell what the cloud offers and
# allows, and what the project has. `answer_file` leaves out the payloads in them.
_STORABLE_PATHS = {
    "compute": "flavors|limits|servers/detail"
    "|os-(quota-sets|availability-zone|keypairs|server-groups)",
    "image": "images",
    "network": "extensions|quotas|networks|subnets|subnetpools|security-groups|qos"
    "|network-ip-availabilities|availability_zones|floatingips|ports|routers|segments|trunks"
    "|vpn/vpnservices",
    "block-storage": "types|limits|(volumes|snapshots)/detail|os-(quota-sets|availability-zone)",
    "load-balancer": "lbaas/(quotas|flavors|providers|availabilityzones|loadbalancers|listeners"
    "|pools|healthmonitors)",
    "dns": "quotas",
}
REQUEST_IDS = ("x-openstack-request-id", "x-compute-request-id", "x-trans-id")
_LIST_FIELDS = {
    *("allocation_pools", "allowed_address_pairs", "allowed_cidrs", "attachments"),
    *("dns_nameservers", "external_fixed_ips", "fixed_ips", "host_routes", "hosts", "l7policies"),
    *("listeners", "loadbalancers", "members", "os-extended-volumes:volumes_attached", "pools"),
    *("routes", "security_group_rules", "security_groups", "sni_container_refs", "subnets", "tags"),
}


def path_segment(text: str) -> str:
    """Quote text for use as one segment of a path. Raise `CloudError` if it is only dots."""
    if not text.strip("."):
        raise CloudError(f"'{text}' is not an id")
    return quote(text, safe="")


class Api:
    """The client for one service. Its calls block, and raise `ApiError` if they fail."""

    def __init__(self, connection: "CloudConnection", service_type: str, patient: bool) -> None:
        """Make a client. Unless it is `patient`, it tries each call only once."""
        self.connection = connection
        self._patient = patient
        self.service = SERVICES[service_type]
        self._type = service_type
        self._lock, self._extensions_lock = threading.Lock(), threading.Lock()
        self._down_until = 0.0
        self._first_call, self._has_answered = threading.Lock(), threading.Event()
        self._opened: tuple[Any, Version | None] | None = None
        self._offered: Version = (0, 0)
        self._extensions: frozenset[str] | None = None

    def open(self) -> tuple[Any, Version | None]:
        """Return the SDK's client and the negotiated microversion. A failure is not cached."""
        with self._lock:
            if self._opened is None:
                proxy, version, self._offered = self.connection.cached(self._type, self._connect)
                self._opened = proxy, version
            return self._opened

    def _connect(self) -> tuple[Any, Version | None, Version]:
        with self.connection.translating_errors(self._type):
            proxy = self.connection.proxy(self._type)
            return proxy, self._negotiate(proxy), self._offered

    def _negotiate(self, proxy: Any) -> Version | None:
        title, newest, oldest = self.service.title, self.service.newest, self.service.oldest
        if not newest or not oldest:
            return None
        offered = self.connection.newest_microversion(proxy, oldest)
        if not offered:
            raise ApiError(f"{title} does not list its versions", transient=True, reached=False)
        if offered < oldest:
            raise CloudError(
                f"{title} offers API {_format_version(offered)}, and at least "
                f"{_format_version(oldest)} is needed"
            )
        self._offered = offered
        return min(newest, offered)

    def require(self, version: Version) -> None:
        """Raise `CloudError` unless the service offers this microversion."""
        self.open()
        if self._offered < version:
            raise CloudError(
                f"{self.service.title} offers API {_format_version(self._offered)}, "
                f"and that needs {_format_version(version)}"
            )

    def lacks_extension(self, alias: str) -> bool:
        """Say whether the service lists its extensions, and this one is not among them."""
        with self._extensions_lock:
            if self._extensions is None:
                try:
                    listed = self.get("/extensions")["extensions"]
                except ApiError as error:
                    if error.transient:
                        raise
                    listed = []
                self._extensions = frozenset(entry["alias"] for entry in listed)
        return bool(self._extensions) and alias not in self._extensions

    def send(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        query: Fields | None = None,
        headers: Mapping[str, str] | None = None,
        at_most: Version | None = None,
        exactly: Version | None = None,
    ) -> "Response":
        """Send a request once, and return the response.

        `at_most` caps the microversion, and `exactly` asks for one that may be newer than usual.
        """
        proxy, version = self.open()
        if exactly:
            self.require(exactly)
            version = exactly
        wanted = _format_version(min(version, at_most or version)) if version else None
        query = query and dict(query)  # A cache repeats the call, and paging changes the map.
        send = partial(self._send, proxy, method, path, body, query, headers, wanted)
        if method not in ("GET", "HEAD"):
            return send()
        paths, question = _STORABLE_PATHS.get(self._type), (method, path, query, headers, wanted)
        storable = bool(paths and re.match(rf"/({paths})(/|$)", path))
        return self.connection.cached((self._type, *question), send, storable)

    def _send(
        self,
        proxy: Any,
        method: str,
        path: str,
        body: Any,
        query: Fields | None,
        headers: Mapping[str, str] | None,
        microversion: str | None,
    ) -> "Response":
        with self._after_first_call(), self.connection.translating_errors(self._type):
            response: Response = proxy.request(
                path,
                method,
                json=body,
                params=query,
                headers={"Accept": "application/json", **(headers or {})},
                microversion=microversion,
                # Override clouds.yaml: the SDK's retries could repeat a create, and its cache would
                # serve old answers.
                connect_retries=0,
                status_code_retries=0,
                skip_cache=True,
                log=False,
            )
        if response.status_code >= 300:
            raise self._failure(response, body)
        return response

    @contextmanager
    def _after_first_call(self) -> Iterator[None]:
        """Let the first call go alone, and the others follow once it has been answered.

        A service has Keystone check a new token, which is slow, and then caches the result. Calls
        that arrived together would each cause a check.
        """
        if not self._first_call.acquire(blocking=False):
            self._has_answered.wait(_FIRST_CALL_SECONDS)
        try:
            yield
        finally:
            self._has_answered.set()

    def _failure(self, response: "Response", sent: Any) -> ApiError:
        status, title = response.status_code, self.service.title
        if status == 404 and not any(name in response.headers for name in REQUEST_IDS):
            # Taking a proxy's 404 for the service's would make a live object look deleted.
            message = f"something other than {title} answers at its address, with HTTP 404"
            return ApiError(message, reached=False)
        reason, name = parse_error_body(response.text)
        busy = status == 409 and any(word in f"{name} {reason}" for word in self.service.busy)
        token = response.request.headers.get("X-Auth-Token", "")
        reason = sanitize_message(reason, sent, [*self.connection.secrets, str(token)])
        wait = response.headers.get("Retry-After", "")
        return (BusyError if busy else ApiError)(
            f"{title}: {reason or response.reason} (HTTP {status})",
            status,
            transient=busy or status in (429, 500, 502, 503, 504),
            retry_after=min(int(wait), _LONGEST_RETRY_AFTER_SECONDS) if wait.isdecimal() else 0,
        )

    def backoff(self, patience: int) -> Iterator[None]:
        """Yield once for each attempt: first at once, and then after growing pauses.

        It ends once the pauses add up to `patience` times `FIRST_PAUSE_SECONDS`.
        """
        waited, pause = 0.0, FIRST_PAUSE_SECONDS
        yield
        while waited < patience * FIRST_PAUSE_SECONDS:
            self.pause(pause)
            waited += pause
            pause = min(max(pause, waited / 8), FIRST_PAUSE_SECONDS * 8)
            yield

    def pause(self, seconds: float) -> None:
        """Sleep for some seconds. Raise `CloudError` if the connection is closed meanwhile."""
        if self.connection.closed.wait(seconds):
            raise CloudError(f"stopped while waiting for {self.service.title}")

    def retry(
        self, attempt: Callable[[], _Result], safe: Callable[[ApiError], bool] = lambda _: True
    ) -> _Result:
        """Call `attempt`, and retry with backoff while its error is transient and `safe` allows."""
        if not self._patient:
            return attempt()
        began, pause, timeouts = time.monotonic(), FIRST_PAUSE_SECONDS, 0
        while True:
            try:
                return attempt()
            except ApiError as error:
                patience = {409: self.service.patience, 429: _PATIENCE_WHEN_LIMITED}.get(
                    error.status or 0,
                    _PATIENCE_WHEN_FAILING if error.reached else _PATIENCE_WHEN_UNREACHED,
                )
                timeouts += error.may_still_run
                # One timeout may use up all the time for retries, so it is always retried once.
                in_time = time.monotonic() - began < patience * FIRST_PAUSE_SECONDS
                in_time = in_time or (error.may_still_run and timeouts == 1)
                down = not error.reached and began < self._down_until
                if not error.reached and not in_time:
                    # The calls that follow need not each wait that long again.
                    self._down_until = time.monotonic() + _DOWN_SECONDS
                if down or not (error.transient and in_time and safe(error)):
                    raise
                self.pause(max(error.retry_after, pause * random.uniform(0.5, 1)))
                pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)

    def request(self, method: str, path: str, body: Any = None, **how: Any) -> "Response":
        """Send an idempotent request, with retries, and return the response."""
        return self.retry(lambda: self.send(method, path, body, **how))

    def call(self, method: str, path: str, body: Any = None, **how: Any) -> Any:
        """Send an idempotent request, with retries, and return its JSON body."""
        return self.parse_body(self.request(method, path, body, **how))

    def call_once(self, method: str, path: str, body: Any = None, **how: Any) -> Any:
        """Send a request that is retried only if it certainly had no effect. Return its body."""
        response = self.retry(
            lambda: self.send(method, path, body, **how), lambda error: error.without_effect
        )
        return self.parse_body(response)

    def parse_body(self, response: "Response") -> Any:
        # Heat's answers hold users' own values, which must stay as they are.
        hook = None if self._type == "orchestration" else _with_empty_lists
        try:
            return response.json(object_hook=hook) if response.content else None
        except ValueError:
            if response.request.method in ("GET", "POST") and response.status_code != 202:
                raise ApiError(f"the answer of {self.service.title} is not JSON") from None
            return None

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, query=query)

    def request_or_none(self, method: str, path: str, **query: Any) -> Any:
        """Send an idempotent request. Return its body, or None if the answer is 404."""
        with suppress_status(404):
            return self.call(method, path, query=query)
        return None

    def paginate(self, path: str, key: str, **query: Any) -> Iterator[dict[str, Any]]:
        """Yield the items under `key` from every page of a listing."""
        seen: list[dict[str, str]] = []
        while True:
            page = self.get(path, **query)
            if isinstance(page, list):  # Such a listing has one page.
                yield from page
                return
            yield from page[key]
            following = _next_query(page, key)
            if not page[key] or not following:
                return
            if following in seen:
                raise CloudError(f"{self.service.title} gives the same page again and again")
            seen.append(following)
            query |= following

    def list_by_offset(self, path: str, key: str, **query: Any) -> list[dict[str, Any]]:
        """Return every item of a list that is paged by offset and has no link to its next page.

        A cloud may cap a page lower than was asked, so only a page with nothing new ends the list.
        """
        found: dict[str, dict[str, Any]] = {}
        while True:
            page = self.get(path, **query, limit=_OFFSET_PAGE_SIZE, offset=len(found))[key]
            if all(item["id"] in found for item in page):
                return list(found.values())
            found |= {item["id"]: item for item in page}


def _with_empty_lists(item: dict[str, Any]) -> dict[str, Any]:
    """Replace null with [] in fields that should be lists, such as Octavia's `allowed_cidrs`."""
    return item | {field: [] for field in _LIST_FIELDS & item.keys() if item[field] is None}


def _next_query(page: Fields, key: str) -> dict[str, str]:
    """Return the marker or offset, and the limit, for the next page, or nothing on the last one.

    The link's host is not used, since behind a proxy it is often wrong.
    """
    links = page.get(f"{key}_links") or page.get("links") or ()
    if isinstance(links, dict):
        url = links.get("next")
    else:
        url = next((link["href"] for link in links if link.get("rel") == "next"), page.get("next"))
    query = dict(parse_qsl(urlsplit(url or "").query))
    if not query.get("limit", "").isdecimal():
        query.pop("limit", None)  # An Octavia with no page limit writes `None`, and refuses it.
    return {name: query[name] for name in ("marker", "offset", "limit") if name in query}


def _format_version(version: tuple[Any, ...]) -> str:
    return f"{version[0]}.{version[1]}"
