"""The errors of OpenStack's APIs, with messages that are short and hold no secret."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ...model.errors import CloudError
from ...model.values import Scrubber, Secret
from ..contract import ObjectBusy

_LONGEST = 300
_PRIVATE_FIELDS = {
    *("user_data", "adminPass", "password", "contents", "private_key"),
    *("payload", "pass_phrase", "psk"),
}
# Nova's and Cinder's schema errors quote the whole value, and then say what is wrong with it.
_QUOTED_VALUE = re.compile(r" Value: (\{.*\}|\[.*\]|\S{80,})\.(?= )", re.DOTALL)
_MARKUP = re.compile(r"<(title|h1)>.*?</\1>|</?(html|head|body|p|br|hr|center)\b[^>]*>", re.DOTALL)


class ApiError(CloudError):
    """A failed HTTP call. `status` is None if the service gave no answer of its own."""

    def __init__(
        self,
        message: str,
        status: int | None = None,
        *,
        transient: bool = False,
        reached: bool = True,
        retry_after: float = 0,
    ) -> None:
        super().__init__(message)
        self.status = status
        # The same call may well succeed later.
        self.transient = transient
        # False if the request never left.
        self.reached = reached
        self.retry_after = retry_after

    @property
    def without_effect(self) -> bool:
        """Say whether the call certainly changed nothing."""
        return not self.reached or (self.status is not None and self.status < 500)

    @property
    def may_still_run(self) -> bool:
        """Say whether the service may still be working on the call.

        That is so if the request was sent and got no answer, or only a proxy's 502 or 504.
        """
        return self.reached and self.status in (None, 502, 504)


@contextmanager
def suppress_status(*statuses: int) -> Iterator[None]:
    """Suppress an ApiError that has one of these HTTP statuses."""
    try:
        yield
    except ApiError as error:
        if error.status not in statuses:
            raise


class BusyError(ApiError, ObjectBusy):
    """A conflict that clears once the object's current change is done."""


class MissingService(CloudError):
    """The catalog has no such service."""


def parse_error_body(text: str) -> tuple[str, str]:
    """Return the message in an error's body, and the service's name for that type of error."""
    try:
        body = json.loads(text)
    except ValueError:
        return _MARKUP.sub(" ", text), ""
    # Each service wraps it in its own way, but at most three deep.
    for _ in range(4):
        if isinstance(body, list) and body:
            body = body[0]
        if not isinstance(body, dict) or not body:
            break
        for key in ("message", "faultstring", "detail", "description"):
            if isinstance(body.get(key), str):
                return _MARKUP.sub(" ", body[key]), str(body.get("type", ""))
        if isinstance(body.get("type"), str) and "errors" not in body:
            return body["type"].replace("_", " "), body["type"]  # Designate may say no more.
        body = body.get("errors") or next(iter(body.values()))
    return body if isinstance(body, str) else "", ""


def _private(value: Any) -> Iterator[Any]:
    """Yield the values of the private fields anywhere in a request's body."""
    if isinstance(value, dict):
        for key, part in value.items():
            yield from [part] if key in _PRIVATE_FIELDS else _private(part)
    elif isinstance(value, list):
        for part in value:
            yield from _private(part)


def sanitize_message(message: str, sent: Any = None, secrets: Iterable[str] = ()) -> str:
    """Shorten a service's message, and mask the `secrets` and the private fields of `sent`."""
    hidden = Scrubber(Secret(value) for value in (*_private(sent), *secrets))
    words = hidden.scrub(_QUOTED_VALUE.sub("", message)).split()
    # Cut only whole words, since half of a secret would not be recognised and masked later.
    text = " ".join(word if len(word) <= _LONGEST // 2 else "…" for word in words)
    return text if len(text) <= _LONGEST else text[:_LONGEST].rpartition(" ")[0] + " …"
