"""Checks the URL to which guests send signals, and finds the address to listen on for it."""

import re
from urllib.parse import urlsplit

from .errors import Refused

# No character that is special to a shell is allowed, since templates paste the URL into scripts.
_HOST = r"(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:.]+\])"
_URL = re.compile(rf"https?://{_HOST}(?::[0-9]{{1,5}})?(?:/[A-Za-z0-9._-]+)*")
# What follows the signal URL in the address of a handle, of a server's document, and of the answer
# to a deployment. The last is where one process asks another whether they share a state.
SIGNAL_ROUTE, DOCUMENT_ROUTE, ANSWER_ROUTE, LEASE_ROUTE = "signal", "metadata", "answer", "lease"
# What follows it in the address of a scaling policy.
SCALING_ROUTE = "scale"
# What stands for the signal URL when there is none. This domain never resolves.
NO_LISTENER_URL = "http://no-listener.invalid"
BIND_PATTERN = rf"^{_HOST}:[0-9]{{1,5}}$"


def validate_signal_url(given: str) -> str:
    """Return the URL without a final slash. Raise `Refused` if guests could not use it."""
    url = given.removesuffix("/")
    if not _URL.fullmatch(url):
        raise Refused("the signal URL must have the form http://HOST:PORT, perhaps with a path")
    if _host_and_port(url)[0] in ("0.0.0.0", "::"):
        raise Refused("the signal URL is what guests are told, so it must name this machine")
    return url


def listening_address(url: str, bind: str | None) -> tuple[str, int]:
    """Return the host and port to listen on: those of `bind` if it is set, or else the URL's."""
    if url.startswith("https:") and not bind:
        raise Refused(
            "the listener speaks plain HTTP; for an https signal URL, put a proxy in front of it "
            "and set signal_bind in config.yaml"
        )
    return _host_and_port(f"http://{bind}" if bind else url)


def _host_and_port(url: str) -> tuple[str, int]:
    try:
        parts = urlsplit(url)
        if parts.hostname and parts.port != 0 and parts.hostname.encode("idna"):
            return parts.hostname, parts.port or 80
    except ValueError:
        pass
    raise Refused(f"{url} needs a valid host, and a port from 1 to 65535")
