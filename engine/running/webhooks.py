"""Posts a stack's changes of status to the configured webhooks."""

from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from ..model.views import Event

_TIMEOUT_SECONDS = 5


def deliver(events: Iterable[Event], addresses: Sequence[str], warnings: list[str]) -> None:
    """POST each event of the stack itself, but not of its resources, to each address.

    An address that fails is added to `warnings`, and is not tried again.
    """
    working = list(addresses)
    for event in events:
        for address in list(working) if event.resource is None else ():
            if why := _post(address, event):
                working.remove(address)
                warnings.append(f"the webhook at {urlsplit(address).hostname} failed: {why}")


def _post(address: str, event: Event) -> str | None:
    """POST one event, and return why that failed, or None.

    The reason leaves out the address, which often holds a token.
    """
    import ssl

    import httpx

    # The system's certificates, which include a company's own.
    trusted = ssl.create_default_context()
    try:
        with httpx.stream(
            "POST",
            address,
            json=event.to_json(),
            timeout=_TIMEOUT_SECONDS,
            follow_redirects=True,
            verify=trusted,
        ) as response:
            return f"HTTP {response.status_code}" if response.is_error else None
    except httpx.NetworkError as error:
        return str(error) or type(error).__name__
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        return type(error).__name__
