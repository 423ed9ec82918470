"""Puts a connection's HTTP calls in the debug log, signing in and finding versions included."""

import time
from typing import TYPE_CHECKING, Any

from ...model.log import log_call
from .api import REQUEST_IDS

if TYPE_CHECKING:
    from requests import PreparedRequest, Response


def log_calls(session: Any) -> None:
    """Make a `requests` session log each call that it sends."""
    send = session.send

    def logged(request: "PreparedRequest", **options: Any) -> "Response":
        began, outcome, request_id = time.monotonic(), "no answer", ""
        try:
            response: Response = send(request, **options)
            outcome = str(response.status_code)
            request_id = next(filter(None, map(response.headers.get, REQUEST_IDS)), "")
            return response
        finally:
            seconds = time.monotonic() - began
            log_call(str(request.method), str(request.url), outcome, seconds, request_id)

    session.send = logged
