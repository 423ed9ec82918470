"""How much of a real cloud's fleet has been read, when, and what went wrong."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeAlias, get_args
from urllib.parse import unquote

from ..model.plurals import counted

Detail: TypeAlias = Literal["usage", "inventories", "aggregates", "consumers"]
"""How much of a fleet is read. Each level adds to the one before, for a call per provider."""

DETAILS: tuple[Detail, ...] = get_args(Detail)

_NAMES_AN_AGGREGATE = re.compile(r"member_of|(^|\s)[0-9a-f]{8}(-|\s|$)", re.IGNORECASE)

UNKNOWN_CONSUMERS = "others"
"""The consumer that stands for all usage whose real consumers have not been read."""


def details_up_to(detail: Detail) -> tuple[Detail, ...]:
    """Return a level of detail together with all the levels below it."""
    return DETAILS[: DETAILS.index(detail) + 1]


def detail_needed_for(subject: str) -> Detail:
    """Return the level of detail that must be read for a query, a flavor's name or a filter.

    It is `aggregates` if `subject` names an aggregate, and otherwise `inventories`.
    """
    return "aggregates" if _NAMES_AN_AGGREGATE.search(unquote(subject)) else "inventories"


@dataclass(frozen=True, slots=True)
class Coverage:
    """Which parts of a real cloud's fleet have been read. The default says that all of it has."""

    unread: Mapping[Detail, Collection[str]] = field(default_factory=dict)
    """For each level of detail, the providers for which it has not been read."""
    pending: Mapping[Detail, str] = field(default_factory=dict)
    """For each level of detail, what else it is waiting for, such as Nova's flavors."""
    read_at: Mapping[str, Mapping[str, datetime]] = field(default_factory=dict)
    """For each root provider, when each kind of its data was read."""
    known_cell_usage: Mapping[str, Mapping[int, Mapping[str, int]]] = field(default_factory=dict)
    """For each host whose cells are unknown, what its servers are known to hold in each cell."""
    error: str = ""
    """Why the figures are not being refreshed, if they are not."""
    servers_error: str = ""
    """Why Nova's servers could not be read, if they could not."""

    def has(self, detail: Detail, provider: str) -> bool:
        """Say whether a provider has been read as far as `detail`."""
        return not any(provider in self.unread.get(level, ()) for level in details_up_to(detail))

    def missing_for(self, detail: Detail) -> str | None:
        """Describe what is still to be read before the whole fleet has `detail`, or return None."""
        for level in details_up_to(detail):
            if left := len(self.unread.get(level, ())):
                return f"the {level} of {counted(left, 'provider')}"
            if level in self.pending:
                return self.pending[level]
        return None
