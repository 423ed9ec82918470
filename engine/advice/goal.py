"""What a search for moves has to achieve, and what it may move."""

from dataclasses import dataclass

from ..placement import Guest


@dataclass(frozen=True, slots=True)
class NewServer:
    """A server to make room for. Its `group` may be one that running servers are in."""

    name: str
    guest: Guest
    group: str | None = None
    group_policy: str | None = None
    max_server_per_host: int = 1
    aggregate: str | None = None
    """An aggregate that its host must be in."""


@dataclass(frozen=True, slots=True)
class Goal:
    """Make room for the `new` servers, and move every server off the hosts in `empty`.

    Those hosts and the ones in `avoid` take no server. A guest on any host may be moved to make
    room, unless it is in `keep` or `others_may_move` is False.
    """

    new: tuple[NewServer, ...] = ()
    empty: frozenset[str] = frozenset()
    avoid: frozenset[str] = frozenset()
    keep: frozenset[str] = frozenset()
    """The ids of the consumers that may not move."""
    others_may_move: bool = True
    keep_zones: bool = True
    """Whether a guest stays in its zone even if it asked for none."""
    keep_aggregates: bool = True
    """Whether a guest stays in all its host's aggregates, even if no filter of Nova's says so."""
