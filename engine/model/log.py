"""The debug log: each step, each call to a cloud, and each crash. It is off unless asked for."""

import re
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import parse_qsl, unquote, urlsplit

from . import values
from .values import MASK, Scrubber, Secret

_ID_OR_CONSTANT = re.compile(r"[0-9a-f-]{32,36}|\d{1,6}|true|false|none|desc|asc", re.IGNORECASE)
# The messages of these errors name only types and attributes. Any other may quote a value.
_SAFE_TO_QUOTE = (AttributeError, ImportError, IndexError, NameError, RecursionError, TypeError)


class _Log:
    """An open debug log. It masks the value of every `Secret` created since it was opened."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write, self._scrubber, self._lock = write, Scrubber(), threading.RLock()

    def learn(self, secret: Secret) -> None:
        with self._lock:
            self._scrubber.learn(secret)

    def write(self, line: str) -> None:
        with self._lock:
            self._write(self._scrubber.scrub(line))

    def mask_url_part(self, part: str) -> str:
        """Return a path segment or a query value as it is, or the mask if it holds a secret."""
        quoted = f"'{unquote(part)}'"
        with self._lock:
            return part if self._scrubber.scrub(quoted) == quoted else MASK


_active_log: _Log | None = None


@contextmanager
def debug_log(write: Callable[[str], None]) -> Iterator[None]:
    """Give each line of the log to `write`, from any thread, until the block ends.

    Open it before the engine reads any input or state, or it will not know their secrets.
    """
    global _active_log
    _active_log = _Log(write)
    values.secret_watchers.append(learn := _active_log.learn)
    try:
        yield
    finally:
        values.secret_watchers.remove(learn)
        _active_log = None


def log_step(stack: str, resource: str | None, status: str, reason: str) -> None:
    """Log that a stack or one of its resources has changed its status."""
    if log := _active_log:
        log.write(" ".join(filter(None, ("step", stack, resource, status, reason))))


def log_call(method: str, url: str, outcome: object, seconds: float, request_id: str = "") -> None:
    """Log a call to a cloud. Headers and bodies are never logged."""
    if not (log := _active_log):
        return
    parts = urlsplit(url)
    host = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.scheme else ""
    path = "/".join(map(log.mask_url_part, parts.path.split("/")))
    # A filter may hold a secret in another form, such as a pattern made from a server's name.
    query = "&".join(
        f"{key}={log.mask_url_part(value) if _ID_OR_CONSTANT.fullmatch(value) else MASK}"
        for key, value in parse_qsl(parts.query)
    )
    address = f"{host}{path}?{query}" if query else f"{host}{path}"
    log.write(f"call {method} {address} {outcome} {seconds * 1000:.0f} ms {request_id}".rstrip())


def log_crash(error: BaseException) -> None:
    """Log an error that nobody expected, with its causes and the calls that led to each."""
    cause: BaseException | None = error
    seen: set[int] = set()
    while (log := _active_log) and cause and id(cause) not in seen:
        text = f": {cause}" if isinstance(cause, _SAFE_TO_QUOTE) else ""
        log.write(f"{'caused by' if seen else 'crash'} {type(cause).__name__}{text}")
        for frame in traceback.extract_tb(cause.__traceback__):
            log.write(f"  {frame.filename}:{frame.lineno} in {frame.name}")
        seen.add(id(cause))
        cause = cause.__cause__ or cause.__context__
