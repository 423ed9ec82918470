"""How much of a real cloud's fleet has been read, when, and what went wrong."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypeAlias, get_args
from urllib.parse import unquote

Detail: TypeAlias = Literal["usage", "inventories", "aggregates", "consumers"]
"""How far a fleet is read. Each step includes those before it, and costs a call a provider."""

DETAILS: tuple[Detail, ...] = get_args(Detail)

_NAMES_AN_AGGREGATE = re.compile(r"member_of|(^|\s)[0-9a-f]{8}(-|\s|$)", re.IGNORECASE)

UNKNOWN_CONSUMERS = "others"
"""The consumer that stands for all usage whose holders have not been read."""


def details_up_to(detail: Detail) -> tuple[Detail, ...]:
    return DETAILS[: DETAILS.index(detail) + 1]


def detail_needed_for(subject: str) -> Detail:
    """What it takes to answer a query, to place a flavor, or to filter by these words."""
    return "aggregates" if _NAMES_AN_AGGREGATE.search(unquote(subject)) else "inventories"


@dataclass(frozen=True, slots=True)
class Coverage:
    """The default is that of books which are read whole."""

    unread: Mapping[Detail, Collection[str]] = field(default_factory=dict)
    """The providers for which that detail is missing."""
    pending: Mapping[Detail, str] = field(default_factory=dict)
    """What else that detail needs, such as Nova's flavors."""
    read_at: Mapping[str, Mapping[str, datetime]] = field(default_factory=dict)
    """By root, and then by what was read and from whom."""
    known_cell_usage: Mapping[str, Mapping[int, Mapping[str, int]]] = field(default_factory=dict)
    """By host without cells: what its servers are known to hold in each."""
    error: str = ""
    """Why the figures are not being renewed."""
    servers_error: str = ""
    """Why it cannot be told who the consumers are."""

    def has(self, detail: Detail, provider: str) -> bool:
        return not any(provider in self.unread.get(step, ()) for step in details_up_to(detail))

    def missing_for(self, detail: Detail) -> str | None:
        """What is still to be read before an answer that needs this much would be right."""
        for step in details_up_to(detail):
            if left := len(self.unread.get(step, ())):
                return f"the {step} of {left:,} provider{'s' * (left > 1)}"
            if step in self.pending:
                return self.pending[step]
        return None
