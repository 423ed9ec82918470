"""Fetches a file's bytes from the disk or, when that is allowed, from a web server."""

import time
from pathlib import Path

from ..model import limits
from ..model.errors import InvalidInput, Problem
from .file_keys import is_url, without_credentials
from .files import file_too_large, read_bytes


def fetch(key: str, allow_urls: bool) -> bytes:
    """Return the content of the file with this path or URL. Raises InvalidInput."""
    if not is_url(key):
        return read_bytes(Path(key))
    name = without_credentials(key)
    if not key.lower().startswith(("http://", "https://")):
        reason = "only http, https and file addresses can be read"
    elif name != key:
        # A file's address appears in messages and in the stack's history.
        reason = "an address with a login or a query is not read, as it may hold a secret"
    elif not allow_urls:
        reason = (
            "a URL is fetched only with --allow-urls in a shell; --map-url reads it from a folder"
        )
    else:
        return _download(key)
    raise InvalidInput(Problem(reason, name))


def _download(url: str) -> bytes:
    import ssl

    import httpx

    deadline = time.monotonic() + limits.DOWNLOAD_SECONDS
    data = bytearray()
    try:
        with httpx.stream(
            "GET",
            url,
            timeout=limits.DOWNLOAD_SECONDS,
            follow_redirects=True,
            # The system's certificates, which include a company's own.
            verify=ssl.create_default_context(),
        ) as response:
            response.raise_for_status()
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > limits.FILE_BYTES:
                    raise file_too_large(url)
                if time.monotonic() > deadline:
                    raise TimeoutError
        return bytes(data)
    except httpx.HTTPStatusError as error:
        reason = f"the server answered {error.response.status_code} {error.response.reason_phrase}"
    except (TimeoutError, httpx.TimeoutException):
        reason = f"it took over the limit of {limits.DOWNLOAD_SECONDS} s"
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        reason = str(error)
    raise InvalidInput(Problem(f"cannot fetch the file: {reason}", url))
