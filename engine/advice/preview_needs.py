"""What a preview that does not fit asks of the hosts, kept with its plan for a search for moves."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from .goal import NewServer

if TYPE_CHECKING:
    from pydantic import TypeAdapter


@dataclass(frozen=True, slots=True)
class PreviewNeeds:
    """The `servers` that a plan creates or resizes. The other fields are by id, or are reasons."""

    servers: tuple[NewServer, ...]
    deleted_first: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    """The running servers whose room the preview counted on where they are now."""
    obstacles: tuple[str, ...] = ()
    """Why the plan does not fit, other than for want of a host."""

    def to_text(self) -> str:
        return _adapter().dump_json(self, exclude_defaults=True).decode()

    @staticmethod
    def from_text(text: str) -> "PreviewNeeds":
        return _adapter().validate_json(text)


@cache
def _adapter() -> "TypeAdapter[PreviewNeeds]":
    from pydantic import TypeAdapter

    return TypeAdapter(PreviewNeeds)
