"""Telling other systems when a stack changes state."""

import json
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from ..model.views import Event

_TIMEOUT_SECONDS = 5


def deliver(events: Iterable[Event], addresses: Sequence[str], warnings: list[str]) -> None:
    """POST each event of the stack itself, once. An address that fails is not tried again."""
    from http.client import HTTPException
    from urllib.request import Request, urlopen

    working = list(addresses)
    for event in events:
        for address in list(working) if event.resource is None else ():
            body = json.dumps(event.to_json()).encode()
            request = Request(address, body, {"Content-Type": "application/json"})
            try:
                urlopen(request, timeout=_TIMEOUT_SECONDS).close()
            except (OSError, ValueError, HTTPException) as error:
                working.remove(address)
                # The rest of an address is often a token.
                why = getattr(error, "reason", None) or type(error).__name__
                warnings.append(f"the webhook at {urlsplit(address).hostname} failed: {why}")
