"""The pieces of a rendered text: literal text that its author wrote, and inserted values."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from ...model.values import Value
from .secrets import ManifestSecrets

ROOTS = ("var", "env", "tasks", "self", "item")
# Any other `{%`, as in `printf "{%s}"`, is plain text.
_BLOCK = re.compile(r"\{%[-+]?\s*(if|for|set|raw|with|filter|macro|call|include|import)\b")


@dataclass(frozen=True, slots=True)
class InsertedValue:
    """The value of one `${{ }}`. It is kept apart from literal text, so it is never run as code."""

    value: Value
    # The author wrote `| raw`.
    raw: bool = False


Piece: TypeAlias = str | InsertedValue


class RenderedText(str):
    """A rendered string that remembers its pieces, in case it is later used as code."""

    __slots__ = ("pieces",)
    pieces: Sequence[Piece]


class ExpressionError(Exception):
    """An expression cannot be evaluated. Whoever catches this adds its location."""


class MissingInput(ExpressionError):
    """An expression needs an `input`, such as `var.tenant`, that has been given no value."""

    def __init__(self, input: str, message: str) -> None:
        super().__init__(message)
        self.input = input


class MissingTask(ExpressionError):
    """An expression refers to a task that has not run yet, or does not exist."""


@dataclass(frozen=True, slots=True)
class MissingReference:
    """The result of looking up a name that does not exist. `default` and `is defined` accept it."""

    message: str
    # Given a message, makes the error for any other use of it.
    error: Callable[[str], ExpressionError] = ExpressionError


class OutputNotKnown(Exception):
    """An expression needs a task's output, which a preview does not have."""


class NameResolver(Protocol):
    """The variables, secrets and limits with which an expression is evaluated."""

    secrets: ManifestSecrets

    def find(self, path: Sequence[Value]) -> Value:
        """Return the value at a path such as `["var", "tenant"]`, or a MissingReference."""

    def spend(self, characters: int = 0) -> None:
        """Count characters against the limits.

        Raises ExpressionError once time or size runs out.
        """


def has_blocks(source: str) -> bool:
    """Return whether a text has Jinja blocks, such as `{% if %}`."""
    return bool(_BLOCK.search(source))


def inline_raw_values(pieces: Sequence[Piece]) -> list[Piece]:
    """Turn each value marked `raw` into literal text. Values inserted into it stay values."""
    result: list[Piece] = []
    for piece in pieces:
        if not (isinstance(piece, InsertedValue) and piece.raw):
            result.append(piece)
        elif isinstance(piece.value, RenderedText):
            result += inline_raw_values(piece.value.pieces)
        else:
            result.append(str(piece.value))
    return result
