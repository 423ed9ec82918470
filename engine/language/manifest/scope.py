"""What references can reach. Only what an author wrote is rendered; all else is data."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ...model import limits
from ...model.errors import InvalidInput, Location, Problem, did_you_mean
from ...model.time_limit import OutOfTime, charged
from ...model.values import Unknown, Value, derived_unknown, has_unknown
from ..reader import line_of
from .bounds import too_large, weight
from .pieces import (
    ROOTS,
    ExpressionError,
    Inserted,
    Joined,
    Missing,
    NotGiven,
    NotKnown,
    Piece,
    has_blocks,
)
from .secrets import Secrets

if TYPE_CHECKING:
    from .sandbox import Program

_PLAIN_PATH = re.compile(rf"\$\{{\{{ *((?:{'|'.join(ROOTS)})(?:\.[A-Za-z_]\w*)*) *\}}\}}")


@dataclass(frozen=True, slots=True, eq=False)
class Text:
    """An author's text that holds references."""

    source: str
    at: Location


class _Map(dict[Value, Value]):
    """A map with a `Text` somewhere in it."""


class _List(list[Value]):
    """A list with a `Text` somewhere in it."""


def authored(value: Value, at: Location, blocks: bool = True) -> Value:
    """Parsed data, with each text that holds references made a `Text`."""
    if isinstance(value, str):
        live = "${{" in value or (blocks and has_blocks(value))
        return Text(value, at) if live else str(value)
    if not isinstance(value, dict | list):
        return value
    keys = list(value) if isinstance(value, dict) else range(len(value))
    items = [authored(value[key], at.child(key, line_of(value, key)), blocks) for key in keys]
    names = [authored(key, at, blocks) for key in value] if isinstance(value, dict) else []
    live = any(isinstance(item, Text | _Map | _List) for item in items + names)
    if isinstance(value, list):
        return _List(items) if live else items
    return (_Map if live else dict)(zip(names, items, strict=True))


def written(value: Value) -> Value:
    """As the author wrote it."""
    if isinstance(value, _Map):
        return {written(key): written(item) for key, item in value.items()}
    if isinstance(value, _List):
        return [written(item) for item in value]
    return value.source if isinstance(value, Text) else value


def lazily(entries: Mapping[str, Value]) -> dict[str, Value]:
    """A map that may come to hold texts with references."""
    return _Map(entries)


@dataclass(frozen=True, slots=True)
class _Path:
    keys: list[str]

    def run(self, scope: "Scope") -> list[Piece]:
        try:
            value = scope.find(self.keys)
        except NotKnown:
            return [Inserted(Unknown())]
        if isinstance(value, Missing):
            raise value.error(value.message)
        scope.spend(weight(value))
        return [Inserted(value)]


def _parts(source: str) -> "Sequence[str | _Path | Program]":
    """Most texts hold only dotted paths, and need no Jinja."""
    split = _PLAIN_PATH.split(source)
    if not any(mark in words for words in split[::2] for mark in ("${{", "{%", "{#")):
        return [_Path(part.split(".")) if n % 2 else part for n, part in enumerate(split) if part]
    from .sandbox import compiled

    return compiled(source)


class Scope:
    def __init__(
        self,
        variables: Mapping[str, Value],
        environment: Mapping[str, Value],
        host: Mapping[str, str],
        secrets: Secrets,
    ) -> None:
        self.secrets = secrets
        self.variables = lazily(variables)
        self.tasks: dict[str, Value] = {}
        self.roots: dict[str, Value] = {
            "var": self.variables,
            "env": lazily({**host, **environment}),
            "tasks": self.tasks,
        }
        # What was read of the host's environment, so that a run can see what its preview saw.
        self.asked: dict[str, str | None] = {}
        # Whether any value may be unknown, as in a preview.
        self.foreseeing = False
        # In a validation, a name that the command line could still give is a warning.
        self.lenient = False
        self.warnings: list[Problem] = []
        # Variables that were looked for in vain.
        self.absent: dict[str, None] = {}
        # Inputs such as `var.tenant` that were used without a value or a default.
        self.required: set[str] = set()
        self._host = host
        self._rendering: list[Text] = []
        # The short secrets that the text being rendered has read.
        self._short_secrets: set[str] = set()
        self._deadline = 0.0
        self._room = 0
        self._characters = 0
        # In a preview, once a value has used all of a limit, no other is given the chance.
        self._exhausted = False
        self._refusal: Problem | None = None

    def spend(self, characters: int = 0) -> None:
        self._room -= characters
        self._characters += characters if characters > limits.SMALL_CHARACTERS else 0
        if self._room < 0:
            self._exhausted = True
            raise too_large()
        if self._characters > limits.MANIFEST_CHARACTERS:
            self._exhausted = True
            size = limits.MANIFEST_CHARACTERS // 2**20
            raise ExpressionError(f"together, the large values are over the limit of {size} MiB")
        if time.thread_time() > self._deadline:
            self._exhausted = True
            raise ExpressionError(
                f"the expression takes more than the limit of {limits.EXPRESSION_SECONDS:g} seconds"
            )

    def find(self, path: Sequence[Value]) -> Value:
        if len(path) > 1 and path[0] == "env":
            self.asked[str(path[1])] = self._host.get(str(path[1]))
        value: Value = self.roots
        for depth, key in enumerate(path):
            if isinstance(value, Text) or (
                isinstance(value, _Map) and key not in value and Text in map(type, value)
            ):
                value = self.render(value)
            if isinstance(value, Unknown):
                raise NotKnown
            if isinstance(value, dict) and str(key) in value:
                value = value[str(key)]
            elif (
                isinstance(value, list | str)
                and type(key) is int
                and -len(value) <= key < len(value)
            ):
                value = value[key]
            else:
                return self._missing(path, depth, value)
        # A map or a list without references was searched for secrets when it was set.
        searched = isinstance(value, dict | list) and not isinstance(value, _Map | _List)
        value = self.render(value)
        if self.foreseeing and has_unknown(value):
            raise NotKnown
        self.secrets.notice(None if searched else {str(path[-1]): value})
        if self.secrets.is_short(value):
            self._short_secrets.add(str(value))
        return value

    def _missing(self, path: Sequence[Value], depth: int, within: Value) -> Missing:
        name = ".".join(map(str, path[: depth + 1]))
        hint = did_you_mean(path[depth], written(within)) if isinstance(within, dict) else ""
        if depth == 0:
            hint = "; only a task with a `loop` has one" if name == "item" else ""
        elif depth == 1 and path[0] == "tasks":
            hint = hint or "; no task with that id has run by then"
        elif depth == 1 and path[0] in ("var", "env"):
            self.absent |= {str(path[1]): None} if path[0] == "var" else {}
            hint = hint or f"; give it with -{path[0][0]} {path[1]}=VALUE"
            return Missing(f"{name} is not defined{hint}", name)
        return Missing(f"{name} is not defined{hint}")

    @contextmanager
    def within(self, text: Text) -> Iterator[None]:
        """The limits cover a text together with all the texts that it leads to."""
        if self._refusal:
            raise InvalidInput(self._refusal)
        if not self._rendering:
            self._deadline = time.thread_time() + limits.EXPRESSION_SECONDS
            self._room = 2 * limits.RESULT_CHARACTERS
            self._short_secrets.clear()
        try:
            if text in self._rendering:
                raise ExpressionError("this value refers to itself")
            if len(self._rendering) >= limits.REFERENCE_DEPTH:
                raise ExpressionError(
                    f"references lead deeper than the limit of {limits.REFERENCE_DEPTH}"
                )
            self.spend()
            self._rendering.append(text)
            try:
                with charged() if len(self._rendering) == 1 else nullcontext():
                    yield
            except OutOfTime as error:
                raise error.at(text.at) from None
            finally:
                self._rendering.pop()
        except ExpressionError as error:
            problem = text.at.problem(str(error))
            if self._exhausted and self.foreseeing:
                self._refusal = problem
            self._exhausted = False
            raise InvalidInput(problem) from None

    def pieces(self, text: Text) -> list[Piece]:
        result: list[Piece] = []
        with self.within(text):
            for part in _parts(text.source):
                try:
                    result += [part] if isinstance(part, str) else part.run(self)
                except NotGiven as error:
                    if not self.lenient:
                        raise
                    self.required.add(error.input)
                    self.warnings.append(text.at.problem(str(error)))
                    result.append(Inserted(Unknown()))
        if self._short_secrets:
            self._notice_longer_words(result)
        return result

    def _notice_longer_words(self, pieces: list[Piece]) -> None:
        """A word that a short secret was put into is a secret too."""
        texts = [piece if isinstance(piece, str) else str(piece.value) for piece in pieces]
        whole, end = "".join(texts), 0
        for piece, text in zip(pieces, texts, strict=True):
            start, end = end, end + len(text)
            inserted = isinstance(piece, Inserted) and isinstance(piece.value, str | int)
            if inserted and any(secret in text for secret in self._short_secrets):
                first, last = start, end
                while first and whole[first - 1].isalnum():
                    first -= 1
                while whole[last : last + 1].isalnum():
                    last += 1
                self.secrets.add(whole[first:last])

    def render(self, value: Value) -> Value:
        """Raises InvalidInput."""
        if isinstance(value, Text):
            return joined(self.pieces(value), keep_type=not has_blocks(value.source))
        if isinstance(value, _List):
            return [self.render(item) for item in value]
        if isinstance(value, _Map):
            keys = [self.render(key) for key in value]
            items = zip(map(str, keys), map(self.render, value.values()), strict=True)
            return derived_unknown(keys) or dict(items)
        return value


def joined(pieces: Sequence[Piece], keep_type: bool = False) -> Value:
    """A lone reference keeps its type."""
    values = [piece.value for piece in pieces if isinstance(piece, Inserted)]
    if keep_type and len(pieces) == len(values) == 1:
        return values[0]
    if any(isinstance(value, Unknown) for value in values):
        return Unknown()
    text = Joined("".join(p if isinstance(p, str) else str(p.value) for p in pieces))
    text.pieces = pieces
    return text
