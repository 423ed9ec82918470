"""Finds a project's objects by an address, an id, a name, a host, an image or a flavor."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from ipaddress import ip_address

from ..model.values import MASK
from .objects import ProjectObject

# A shorter text would be the start of many ids and addresses by chance.
_SHORTEST_PREFIX = 4
_MAC_WITH_HYPHENS = re.compile(r"[0-9a-f]{2}(-[0-9a-f]{2}){5}")


def _whole_address(text: str) -> str | None:
    """Return an IP address as a cloud writes it, or None if the text is not one."""
    try:
        return str(ip_address(text))
    except ValueError:
        return None


@lru_cache(maxsize=8)
def _search_text(text: str) -> str:
    """Return what to look for, given what was typed. Each row that is shown asks this."""
    text = _normalise(text)
    return _whole_address(text) or text


def _normalise(text: str) -> str:
    text = " ".join(text.casefold().split())
    return text.replace("-", ":") if _MAC_WITH_HYPHENS.fullmatch(text) else text


def _terms(item: ProjectObject) -> Iterator[tuple[str, str, bool]]:
    """Yield each value that finds an object: its label, itself, and whether any part of it will."""
    yield "name", item.name, True
    yield "id", item.id, False
    if "://" in item.id:  # Barbican's ids are URLs that end in a UUID.
        yield "id", item.id.rpartition("/")[2], False
    for address in item.addresses:
        yield "address", address, False
        if address.endswith(("/32", "/128")):
            yield "address", address.partition("/")[0], False
    yield from ((label, value, not label.endswith(" id")) for label, value in item.details)
    if item.owner and not item.owner.is_part:
        yield "resource", item.owner.resource, True


def matched_by(item: ProjectObject, text: str) -> tuple[str, str]:
    """Return the label and the value by which a search for `text` found an object."""
    wanted, first = _search_text(text), None
    for label, value, in_any_part in _terms(item):
        plain = value.casefold()
        if plain == wanted:
            return label, value
        if not first and (wanted in plain if in_any_part else plain.startswith(wanted)):
            first = label, value
    return first or ("", "")


def _order(item: ProjectObject) -> tuple[bool, bool, str, str, str]:
    owner = item.owner
    is_part = bool(owner and owner.is_part)
    return item.kind != "server", is_part, owner.stack if owner else "~", item.kind, item.name


class SearchIndex:
    """Keeps each object's searchable values in two texts, so that a search is a quick scan."""

    def __init__(self, objects: Sequence[ProjectObject]) -> None:
        # Each object, after all its values and those of which any part matches, one to a line.
        self._rows: list[tuple[str, str, ProjectObject]] = []
        for item in sorted(objects, key=_order):
            terms = [(_normalise(v), part) for _, v, part in _terms(item) if v and v != MASK]
            every = "".join(f"\n{value}" for value, _ in terms) + "\n"
            self._rows.append((every, "\n".join(value for value, part in terms if part), item))

    def find(self, text: str, *, unfinished: bool = False) -> list[ProjectObject]:
        """Return the objects that match, exact matches first. Case is ignored.

        A whole IP address matches only itself, unless it may be `unfinished`.
        """
        text = _normalise(text)
        if not text:
            return []
        address = _whole_address(text)
        whole = f"\n{address or text}\n"
        # One pass over all the objects leaves the few, as a rule, that the others must look at.
        rows = (
            [row for row in self._rows if text in row[0]] if address in (None, text) else self._rows
        )
        found = [item for every, _, item in rows if whole in every]
        if address and not unfinished:
            return found
        start = f"\n{text}" if len(text) >= _SHORTEST_PREFIX or text.endswith(".") else whole
        return found + [
            item
            for every, names, item in rows
            if (text in names or start in every) and whole not in every
        ]
