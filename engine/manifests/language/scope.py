"""Resolves references and renders texts. Only text that an author wrote is rendered, never data."""

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from ...language.reader import line_of
from ...model import limits
from ...model.errors import InvalidInput, Location, Problem, did_you_mean
from ...model.time_limit import OutOfTime, measure_time
from ...model.values import Unknown, Value, derived_unknown, has_unknown
from .pieces import (
    ROOTS,
    ExpressionError,
    InsertedValue,
    MissingInput,
    MissingReference,
    MissingTask,
    OutputNotKnown,
    Piece,
    RenderedText,
    has_blocks,
)
from .secrets import ManifestSecrets
from .size_limits import estimate_size, result_too_large

if TYPE_CHECKING:
    from .sandbox import JinjaProgram

_PLAIN_PATH = re.compile(rf"\$\{{\{{ *((?:{'|'.join(ROOTS)})(?:\.[A-Za-z_]\w*)*) *\}}\}}")


@dataclass(frozen=True, slots=True, eq=False)
class TemplatedText:
    """A text of a manifest that holds references or blocks, and so needs rendering."""

    source: str
    location: Location


class TaskNotRun(InvalidInput):
    """A text refers to a task that has not run by the time that the text is rendered."""


class TemplatedMap(dict[Value, Value]):
    """A map with a `TemplatedText` somewhere in it."""


class _TemplatedList(list[Value]):
    """A list with a `TemplatedText` somewhere in it."""


_CONTAINERS = (TemplatedMap, _TemplatedList)


def mark_templated(value: Value, at: Location, blocks: bool = True) -> Value:
    """Return a copy of parsed data in which each text with references is a `TemplatedText`.

    Without `blocks`, `{% %}` alone does not make a text templated.
    """
    if isinstance(value, str):
        templated = "${{" in value or (blocks and has_blocks(value))
        return TemplatedText(value, at) if templated else str(value)
    if not isinstance(value, dict | list):
        return value
    keys = list(value) if isinstance(value, dict) else range(len(value))
    items = [mark_templated(value[key], at.child(key, line_of(value, key)), blocks) for key in keys]
    names = [mark_templated(key, at, blocks) for key in value] if isinstance(value, dict) else []
    templated = any(isinstance(item, (TemplatedText, *_CONTAINERS)) for item in items + names)
    if isinstance(value, list):
        return _TemplatedList(items) if templated else items
    return (TemplatedMap if templated else dict)(zip(names, items, strict=True))


def as_written(value: Value) -> Value:
    """Undo `mark_templated`: return the value as its author wrote it."""
    if isinstance(value, TemplatedMap):
        return {as_written(key): as_written(item) for key, item in value.items()}
    if isinstance(value, _TemplatedList):
        return [as_written(item) for item in value]
    return value.source if isinstance(value, TemplatedText) else value


@dataclass(frozen=True, slots=True)
class _DottedPath:
    """A plain reference such as `${{ var.a.b }}`, which is resolved without Jinja."""

    keys: list[str]

    def run(self, scope: "ManifestScope") -> list[Piece]:
        try:
            value = scope.find(self.keys)
        except OutputNotKnown:
            return [InsertedValue(Unknown())]
        if isinstance(value, MissingReference):
            raise value.error(value.message)
        scope.spend(estimate_size(value))
        return [InsertedValue(value)]


def _split_text(source: str) -> "Sequence[str | _DottedPath | JinjaProgram]":
    """Split a text into literal strings and references. Jinja is used only if it is needed."""
    split = _PLAIN_PATH.split(source)
    if not any(mark in words for words in split[::2] for mark in ("${{", "{%", "{#")):
        return [
            _DottedPath(part.split(".")) if n % 2 else part for n, part in enumerate(split) if part
        ]
    from .sandbox import compile_text

    return compile_text(source)


class ManifestScope:
    """Renders texts within the limits, against `var`, `env`, `tasks`, `self` and `item`."""

    def __init__(
        self,
        variables: Mapping[str, Value],
        environment: Mapping[str, Value],
        host: Mapping[str, str],
        secrets: ManifestSecrets,
    ) -> None:
        self.secrets = secrets
        self.variables = TemplatedMap(variables)
        self.tasks: dict[str, Value] = {}
        self.roots: dict[str, Value] = {
            "var": self.variables,
            "env": TemplatedMap({**host, **environment}),
            "tasks": self.tasks,
        }
        # The host's variables that were read, so that a run can use the values of its preview.
        self.host_variables_read: dict[str, str | None] = {}
        # Whether any value may be unknown, as in a preview.
        self.previewing = False
        # For validation: a missing name that the command line could still give is only a warning.
        self.allow_missing_inputs = False
        self.warnings: list[Problem] = []
        # Variables that were looked up and do not exist.
        self.missing_variables: dict[str, None] = {}
        # Inputs such as `var.tenant` that were used without a value or a default.
        self.required_inputs: set[str] = set()
        self._host = host
        self._rendering: list[TemplatedText] = []
        # The short secrets that the text being rendered has read.
        self._short_secrets: set[str] = set()
        self._deadline = 0.0
        self._size_left = 0
        self._characters = 0
        # In a preview, once one value has used up a limit, no other is rendered.
        self._exhausted = False
        self._refusal: Problem | None = None

    def spend(self, characters: int = 0) -> None:
        """Count characters against the limits.

        Raises ExpressionError once time or size runs out.
        """
        self._size_left -= characters
        self._characters += characters if characters > limits.SMALL_CHARACTERS else 0
        if self._size_left < 0:
            self._exhausted = True
            raise result_too_large()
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
        """Return the rendered value at a path, or a MissingReference. Raises OutputNotKnown."""
        if len(path) > 1 and path[0] == "env":
            self.host_variables_read[str(path[1])] = self._host.get(str(path[1]))
        value: Value = self.roots
        for depth, key in enumerate(path):
            # The key may be one that the map computes.
            absent = isinstance(value, TemplatedMap) and key not in value
            if isinstance(value, TemplatedText) or (absent and TemplatedText in map(type, value)):
                value = self.render(value)
            if isinstance(value, Unknown):
                raise OutputNotKnown
            if isinstance(value, dict) and str(key) in value:
                value = value[str(key)]
            elif (
                type(key) is int
                and isinstance(value, list | str)
                and -len(value) <= key < len(value)
            ):
                value = value[key]
            else:
                return self._missing_reference(path, depth, value)
        # A map or a list without references was searched for secrets when it was set.
        searched = isinstance(value, dict | list) and not isinstance(value, _CONTAINERS)
        value = self.render(value)
        if self.previewing and has_unknown(value):
            raise OutputNotKnown
        self.secrets.collect(None if searched else {str(path[-1]): value})
        if self.secrets.is_short(value):
            self._short_secrets.add(str(value))
        return value

    def _missing_reference(
        self, path: Sequence[Value], depth: int, within: Value
    ) -> MissingReference:
        name = ".".join(map(str, path[: depth + 1]))
        hint = did_you_mean(path[depth], as_written(within)) if isinstance(within, dict) else ""
        error: Callable[[str], ExpressionError] = ExpressionError
        if depth == 0:
            hint = "; only a task with a `loop` has one" if name == "item" else ""
        elif depth == 1 and path[0] == "tasks":
            hint, error = hint or "; no task with that id has run by then", MissingTask
        elif depth == 1 and path[0] in ("var", "env"):
            self.missing_variables |= {str(path[1]): None} if path[0] == "var" else {}
            hint = hint or f"; give it with -{path[0][0]} {path[1]}=VALUE"
            error = partial(MissingInput, name)
        return MissingReference(f"{name} is not defined{hint}", error)

    @contextmanager
    def evaluating(self, text: TemplatedText) -> Iterator[None]:
        """Apply the limits to a block that evaluates `text`, and locate its errors there.

        The limits cover a text together with all the texts that it refers to.
        """
        if self._refusal:
            raise InvalidInput(self._refusal)
        if not self._rendering:
            self._deadline = time.thread_time() + limits.EXPRESSION_SECONDS
            self._size_left = 2 * limits.RESULT_CHARACTERS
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
                with measure_time() if len(self._rendering) == 1 else nullcontext():
                    yield
            except OutOfTime as error:
                raise error.with_location(text.location) from None
            finally:
                self._rendering.pop()
        except ExpressionError as error:
            problem = text.location.problem(str(error))
            if self._exhausted and self.previewing:
                self._refusal = problem
            self._exhausted = False
            raise (TaskNotRun if isinstance(error, MissingTask) else InvalidInput)(
                problem
            ) from None

    def render_pieces(self, text: TemplatedText) -> list[Piece]:
        """Render a text into literal text and inserted values. Raises InvalidInput."""
        result: list[Piece] = []
        with self.evaluating(text):
            for part in _split_text(text.source):
                try:
                    result += [part] if isinstance(part, str) else part.run(self)
                except MissingInput as error:
                    if not self.allow_missing_inputs:
                        raise
                    self.required_inputs.add(error.input)
                    self.warnings.append(text.location.problem(str(error)))
                    result.append(InsertedValue(Unknown()))
        if self._short_secrets:
            self._mask_enclosing_words(result)
        return result

    def _mask_enclosing_words(self, pieces: list[Piece]) -> None:
        """Register each word that contains an inserted short secret as a secret itself.

        A short secret is masked only as a whole word, so it would otherwise show inside a longer
        one.
        """
        texts = [piece if isinstance(piece, str) else str(piece.value) for piece in pieces]
        whole, end = "".join(texts), 0
        for piece, text in zip(pieces, texts, strict=True):
            start, end = end, end + len(text)
            inserted = isinstance(piece, InsertedValue) and isinstance(piece.value, str | int)
            if inserted and any(secret in text for secret in self._short_secrets):
                first, last = start, end
                while first and whole[first - 1].isalnum():
                    first -= 1
                while whole[last : last + 1].isalnum():
                    last += 1
                self.secrets.add(whole[first:last])

    def render(self, value: Value) -> Value:
        """Return a value with all its references resolved. Raises InvalidInput."""
        if isinstance(value, TemplatedText):
            return join_pieces(self.render_pieces(value), keep_type=not has_blocks(value.source))
        if isinstance(value, _TemplatedList):
            return [self.render(item) for item in value]
        if isinstance(value, TemplatedMap):
            keys = [self.render(key) for key in value]
            items = zip(map(str, keys), map(self.render, value.values()), strict=True)
            return derived_unknown(keys) or dict(items)
        return value


def join_pieces(pieces: Sequence[Piece], keep_type: bool = False) -> Value:
    """Join pieces into one text. With `keep_type`, a lone value is returned as it is."""
    values = [piece.value for piece in pieces if isinstance(piece, InsertedValue)]
    if keep_type and len(pieces) == len(values) == 1:
        return values[0]
    if any(isinstance(value, Unknown) for value in values):
        return Unknown()
    text = RenderedText("".join(p if isinstance(p, str) else str(p.value) for p in pieces))
    text.pieces = pieces
    return text
