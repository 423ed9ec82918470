"""Marks a cloud object with a digest of its step's token, so that `find` can find it again.

That digest is the mark, and goes in a field such as the description. The driver hides the mark from
its callers, and keeps it when they change that field.
"""

import hashlib
import re
from typing import Any

from ..model.errors import CloudError
from .contract import CloudObject, description_too_long

MARK_KEY = "stackview-mark"
_DESCRIPTION_LENGTH = 255
_MARK = r"stackview:[0-9a-f]{20}"


def mark_for(token: str) -> str:
    """Return the mark that stands for a token."""
    return f"stackview:{hashlib.sha256(token.encode()).hexdigest()[:20]}"


LONGEST_DESCRIPTION = _DESCRIPTION_LENGTH - len(f" [{mark_for('')}]")


class Marking:
    """One way to carry a mark in an object's `field`."""

    field: str

    def read(self, item: CloudObject) -> str | None:
        """Return the object's mark, or None if it has none."""
        raise NotImplementedError

    def add(self, value: Any, mark: str) -> Any:
        """Return the field's value with the mark added."""
        raise NotImplementedError

    def remove(self, value: Any) -> Any:
        """Return the field's value without any mark."""
        raise NotImplementedError


class InDescription(Marking):
    """Carries the mark in brackets at the end of the description."""

    field = "description"
    _AT_THE_END = re.compile(rf" ?\[({_MARK})\]\Z")

    def read(self, item: CloudObject) -> str | None:
        found = self._AT_THE_END.search(item.get(self.field) or "")
        return found[1] if found else None

    def add(self, value: Any, mark: str) -> str:
        marked = f"{value} [{mark}]" if value else f"[{mark}]"
        if len(marked) > _DESCRIPTION_LENGTH:
            raise CloudError(description_too_long(LONGEST_DESCRIPTION))
        return marked

    def remove(self, value: Any) -> Any:
        return value and self._AT_THE_END.sub("", value)


class InTags(Marking):
    """Carries the mark as one of the tags."""

    field = "tags"

    def read(self, item: CloudObject) -> str | None:
        return next((tag for tag in item.get(self.field) or () if re.fullmatch(_MARK, tag)), None)

    def add(self, value: Any, mark: str) -> list[str]:
        return [*self.remove(value), mark]

    def remove(self, value: Any) -> list[str]:
        return [tag for tag in value or () if not re.fullmatch(_MARK, tag)]


class InMap(Marking):
    """Carries the mark under one key of a map, such as `metadata`."""

    def __init__(self, field: str, key: str) -> None:
        self.field, self._key = field, key

    def read(self, item: CloudObject) -> str | None:
        mark: str | None = (item.get(self.field) or {}).get(self._key)
        return mark

    def add(self, value: Any, mark: str) -> dict[str, Any]:
        return {**(value or {}), self._key: mark}

    def remove(self, value: Any) -> dict[str, Any]:
        return {key: text for key, text in (value or {}).items() if key != self._key}
