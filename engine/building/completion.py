"""Completes the word at an editor's cursor, and explains the property that the cursor is in."""

import json
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from os.path import commonprefix

from .cloud_choices import CloudChoices
from .scanner import CursorWord, ScannedText
from .suggestions import Suggestion, TemplateWords
from .type_index import TypeIndex

_MOST = 200
# No word is looked for in a longer line, such as a whole JSON file on one.
_LONGEST_LINE = 2_000
_PLAIN = re.compile(
    r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[^\W\d](?:[\w./ -]|:+(?=\w))*(?<! )"
)
_REST_OF_WORD = re.compile(r"(?:[\w./-]|:+(?=\w))*")


@dataclass(frozen=True, slots=True)
class Completion:
    """One entry of the list. `text` takes the place of the word."""

    label: str
    # A few words beside the label, and a sentence for while the entry is selected.
    detail: str
    explanation: str
    text: str


@dataclass(frozen=True, slots=True)
class CursorHelp:
    """What can be typed at the cursor, and what the property there is."""

    completions: tuple[Completion, ...] = ()
    # The columns between which a completion goes.
    start: int = 0
    end: int = 0
    # Whether to show the list unasked: the word is unfinished, and the choices are to the point.
    is_timely: bool = False
    # The property or the type at the cursor, and a line on it.
    subject: str = ""
    explanation: str = ""


class Completer:
    """Helps with one file while it is typed. It asks no cloud."""

    def __init__(
        self,
        types: TypeIndex,
        type_names: Callable[[], Sequence[str]],
        cloud: Callable[[], CloudChoices],
    ) -> None:
        self._sources = types, cache(type_names), cloud
        self._scanned: ScannedText | None = None
        self._lock = threading.Lock()

    def at(self, lines: Sequence[str], row: int, column: int) -> CursorHelp:
        """Return the help for a position, counted from 0. The text need not parse."""
        if len(lines[row]) > _LONGEST_LINE:
            return CursorHelp()
        with self._lock:
            return self._help(lines, row, column)

    def _help(self, lines: Sequence[str], row: int, column: int) -> CursorHelp:
        line = lines[row]
        if not (self._scanned and self._scanned.differs_only_in_row(lines, row)):
            self._scanned = ScannedText(lines, row)
        text = self._scanned
        word, words = text.word_at(line, column), TemplateWords(text, *self._sources)
        rest = found[0] if (found := _REST_OF_WORD.match(line, column)) else ""
        end, path = column + len(rest), word.path if word and word.closers else text.row_path
        if word is None:
            return CursorHelp((), 0, 0, False, *words.explain(path))
        quote = word.text[:1] if word.text.startswith(("'", '"')) else ""
        typed = word.text.removeprefix(quote)
        end += bool(quote) and line.startswith(quote, end)
        if word.may_be_key and word.closers:
            path = (*path, typed + rest)
        matches = _matching(words.suggest(word), typed)
        # A function is rarely what a plain value is meant to be, so it must be well begun.
        wanted = [s for s in matches if not s.is_call or _begins_call(s, word, typed)]
        is_finished = rest or any(s.label == typed and not s.is_key for s in matches)
        is_begun = typed or word.closers or not word.may_be_key
        completions = (
            Completion(s.label, s.detail, s.explanation, _spelled(s, word, quote, line[end:]))
            for s in (wanted or matches)[:_MOST]
        )
        is_timely = bool(wanted and is_begun and not is_finished)
        return CursorHelp(tuple(completions), word.start, end, is_timely, *words.explain(path))


def _begins_call(function: Suggestion, word: CursorWord, typed: str) -> bool:
    return function.label.startswith(typed) and (word.may_be_key or len(typed) > 2)


def _matching(suggestions: Iterable[Suggestion], typed: str) -> list[Suggestion]:
    """Return those that start with the typed text, and then those in which a later part does."""
    lower = typed.lower()
    later = re.compile(rf"(?:(?<=[\W_])|(?<=[a-z])(?=[A-Z]))(?i:{re.escape(typed)})")
    first, second = list[Suggestion](), list[Suggestion]()
    for one in suggestions:
        if one.label.lower().startswith(lower):
            first.append(one)
        elif len(typed) > 1 and later.search(one.label):
            second.append(one)
    first.sort(key=lambda one: one.label != typed)
    second.sort(key=lambda one: (not one.label.lower().endswith(lower), len(one.label)))
    return first + second


def _spelled(suggestion: Suggestion, word: CursorWord, quote: str, after: str) -> str:
    """Return a suggestion as it is written in the file, with the punctuation that follows it."""
    text = suggestion.label
    if suggestion.is_text and (quote or not _PLAIN.fullmatch(text)):
        is_single = quote == "'" and "'" not in text and text.isprintable()
        text = f"'{text}'" if is_single else json.dumps(text, ensure_ascii=False)
    if suggestion.is_key:
        if after.lstrip().startswith(":"):
            return text
        opening = "{" * (suggestion.is_call and not word.may_be_key)
        return f"{opening}{text}:{suggestion.then}"
    if after.strip() or not word.closers:
        return text
    if suggestion.then.startswith(","):
        return text + suggestion.then
    return text + commonprefix([suggestion.then, word.closers])  # noqa: RUF071
