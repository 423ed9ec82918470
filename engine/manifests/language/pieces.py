"""What a text with references comes to: its author's words, and the values between them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from ...model.values import Value
from .secrets import ManifestSecrets

ROOTS = ("var", "env", "tasks", "self", "item")
# Any other `{%`, as in `printf "{%s}"`, is plain text.
_BLOCK = re.compile(r"\{%[-+]?\s*(if|for|set|raw|with|filter|macro|call|include|import)\b")


@dataclass(frozen=True, slots=True)
class InsertedValue:
    """A value. It stays apart from the author's words, so that it is never read as code."""

    value: Value
    # The author wrote `| raw`.
    raw: bool = False


Piece: TypeAlias = str | InsertedValue


class RenderedText(str):
    """A rendered text that remembers its pieces, in case it is used as code."""

    __slots__ = ("pieces",)
    pieces: Sequence[Piece]


@dataclass(frozen=True, slots=True)
class MissingReference:
    """What a reference to nothing finds. `default` and `is defined` accept it."""

    message: str
    # Such as `var.tenant`, if the command line could still give it.
    input: str | None = None

    def error(self, message: str) -> "ExpressionError":
        """Return the error for using it."""
        return MissingInput(message, self.input) if self.input else ExpressionError(message)


class ExpressionError(Exception):
    """The caller knows where the expression stands."""


class MissingInput(ExpressionError):
    """An expression needs a variable that neither the manifest nor the command line gives."""

    def __init__(self, message: str, input: str) -> None:
        super().__init__(message)
        self.input = input


class OutputNotKnown(Exception):
    """In a preview, the expression needs a task's output."""


class NameResolver(Protocol):
    """What an expression is evaluated against."""

    secrets: ManifestSecrets

    def find(self, path: Sequence[Value]) -> Value: ...

    def spend(self, characters: int = 0) -> None:
        """Raises once the time or the room for this value is used up."""


def has_blocks(source: str) -> bool:
    return bool(_BLOCK.search(source))


def inline_raw_values(pieces: Sequence[Piece]) -> list[Piece]:
    """What is `raw` joins the author's words. The values inside such a text stay values."""
    result: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, InsertedValue) and piece.raw:
            value = piece.value
            result += (
                inline_raw_values(value.pieces) if isinstance(value, RenderedText) else [str(value)]
            )
        else:
            result.append(piece)
    return result
