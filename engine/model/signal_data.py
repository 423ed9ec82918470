"""Reads and checks the data of a signal, wherever it came from."""

import json
from collections.abc import Callable

from . import limits
from .values import Value

TOO_LARGE = f"a signal has at most {limits.SIGNAL_BYTES:,} bytes"


def parse_signal(body: bytes | None, check: Callable[[Value], str | None]) -> Value:
    """Return the data in a signal's body, or None if it is empty. Raises `ValueError`.

    A body that was too large to read is None. `check` says why some data is not acceptable.
    """
    if body is None:
        raise ValueError(TOO_LARGE)
    try:
        data = json.loads(body) if body.strip() else None
    except (ValueError, RecursionError):
        raise ValueError("the body is not JSON") from None
    if error := storage_error(data) or check(data):
        raise ValueError(error)
    return data


def storage_error(data: Value) -> str | None:
    """Return why a signal's data cannot be stored, or None if it can."""
    level = [data]
    for _ in range(limits.SIGNAL_DEPTH + 1):
        maps = [item for value in level if isinstance(value, dict) for item in value.values()]
        level = maps + [item for value in level if isinstance(value, list) for item in value]
    if level:
        return f"a signal is nested at most {limits.SIGNAL_DEPTH} deep"
    try:
        # A lone surrogate is valid in JSON, but cannot be stored as UTF-8.
        json.dumps(data, ensure_ascii=False).encode()
    except (ValueError, TypeError):
        return "a signal must be JSON in UTF-8"
    return None
