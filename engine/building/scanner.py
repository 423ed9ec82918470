"""Reads the structure of YAML or JSON that is being typed, and so may not parse.

A parser gives up at the first mistake. This goes line by line, and a bracket that is left open ends
with the indented block that it is in.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .views import ValuePath

# It is put at the cursor, so that even an empty word there is a token.
_CURSOR = "\ufdef"
_QUOTED = r""""(?:[^"\\]|\\.)*+"?|'[^']*+'?"""
_DASH = re.compile(r"-(?: +|$)")
_KEY = re.compile(rf"""({_QUOTED}|[^\s"'{{\[#](?:[^:#]|:(?=\S)|(?<=\S)#)*+) *:(?:\s+|$)""")
_ANCHORS_AND_TAGS = re.compile(r"(?:[&!]\S*\s*)*+")
_SCALAR = re.compile(rf"{_QUOTED}|(?:[^#]|(?<=\S)#)*+")
_FLOW_TOKEN = re.compile(
    rf"#.*|[{{}}\[\],:]|{_QUOTED}|(?:[^\s{{}}\[\],:]|:(?=[^\s{{}}\[\],])| +(?=[^\s#:]))++"
)


class ScannedValue(NamedTuple):
    row: int
    # The value if it is a scalar on the same line, and otherwise empty.
    text: str


class _Level(NamedTuple):
    """A map or a list that is open, with the key or the index that is being read."""

    # The column of its keys or dashes, or None if it is in brackets.
    indent: int | None
    parent: ValuePath
    # None where a key in brackets is yet to come.
    key: str | int | None

    @property
    def path(self) -> ValuePath:
        return self.parent if self.key is None else (*self.parent, self.key)


@dataclass(frozen=True, slots=True)
class CursorWord:
    """The word that ends at the cursor. It is the value at `path`, or a key of the map there."""

    path: ValuePath
    # Its first column, and its text with any opening quote.
    start: int
    text: str
    may_be_key: bool
    may_be_value: bool
    # The brackets that would close those that are open, innermost first.
    closers: str


@dataclass
class LineScanner:
    """Takes lines in order, and collects by path the entries of each map and list."""

    entries: dict[ValuePath, dict[str | int, ScannedValue]] = field(default_factory=dict)
    word: CursorWord | None = None
    _levels: list[_Level] = field(default_factory=list)
    # Within a `|` or `>` block: the column of its key.
    _text_below: int | None = None

    def fork(self) -> "LineScanner":
        """Return a scanner that goes on from here, and has no entries yet."""
        return LineScanner(_levels=[*self._levels], _text_below=self._text_below)

    @property
    def path(self) -> ValuePath:
        return self._levels[-1].path if self._levels else ()

    def feed(self, line: str, row: int) -> None:
        at, levels = len(line) - len(line.lstrip(" \t\ufeff")), self._levels
        if at == len(line) or (self._text_below is not None and at > self._text_below):
            return
        self._text_below = None
        if line[at] == "#":
            return
        if levels and levels[-1].indent is None:
            blocks = [level for level in levels if level.indent is not None]
            if not blocks or at > (blocks[-1].indent or 0) or line[at] in "]}":
                self._read_flow(line, at, row)
                return
            del levels[len(blocks) :]
        self._read_block(line, at, row)

    def _open(self, indent: int | None, key: str | int | None, row: int) -> None:
        self._levels.append(_Level(indent, self.path, key))
        self._note(row, "")

    def _note(self, row: int, text: str) -> None:
        if self._levels and (level := self._levels[-1]).key is not None:
            self.entries.setdefault(level.parent, {})[level.key] = ScannedValue(row, text)

    def _close_from(self, indent: int) -> None:
        while self._levels and (self._levels[-1].indent or 0) >= indent:
            self._levels.pop()

    def _read_block(self, line: str, at: int, row: int) -> None:
        levels, dash = self._levels, None
        while found := _DASH.match(line, at):
            self._close_from(at + 1)
            last = levels[-1].key if levels and levels[-1].indent == at else None
            if isinstance(last, int):
                levels.pop()
            self._open(at, last + 1 if isinstance(last, int) else 0, row)
            dash, at = found, found.end()
        key = _KEY.match(line, at)
        if key:
            self._close_from(at if levels and not line.startswith("\ufeff") else 0)
            self._open(0 if line.startswith("\ufeff") else at, _unquoted(key[1]), row)
            at = key.end()
        elif not dash:
            self._close_from(at)
        at += len(_matched(_ANCHORS_AND_TAGS, line, at))
        if line.startswith(("|", ">"), at):
            self._text_below = levels[-1].indent if levels else None
        elif line.startswith(("{", "["), at):
            self._read_flow(line, at, row)
        elif (text := _matched(_SCALAR, line, at)).endswith(_CURSOR):
            self.word = CursorWord(self.path, at, text[:-1], not key, bool(key or dash), "")
        elif text and (key or dash):
            self._note(row, _unquoted(text))

    def _read_flow(self, line: str, at: int, row: int) -> None:
        levels, last = self._levels, ""
        for found in _FLOW_TOKEN.finditer(line, at):
            token = found[0].lstrip()
            if token in ("{", "["):
                self._open(None, None if token == "{" else 0, row)
            elif token.startswith("#") or not levels or (level := levels[-1]).indent is not None:
                return
            elif token in ("}", "]"):
                levels.pop()
            elif token == ",":
                following = level.key + 1 if isinstance(level.key, int) else None
                levels[-1] = level._replace(key=following)
            elif token == ":":
                if level.key is None:
                    levels[-1] = level._replace(key=_unquoted(last))
                    self._note(row, "")
            elif token.endswith(_CURSOR):
                inner = (one for one in reversed(levels) if one.indent is None)
                closers = "".join("]" if isinstance(one.key, int) else "}" for one in inner)
                start, is_key = found.end() - len(token), level.key is None
                self.word = CursorWord(self.path, start, token[:-1], is_key, not is_key, closers)
            elif token:
                last = token
                self._note(row, _unquoted(token))


def _matched(pattern: re.Pattern[str], line: str, at: int) -> str:
    return found[0] if (found := pattern.match(line, at)) else ""


def _unquoted(text: str) -> str:
    return text.strip().strip("\"'")


class ScannedText:
    """A whole text, as seen from the cursor's row. That row can change without a new scan."""

    def __init__(self, lines: Sequence[str], row: int) -> None:
        self._above, self._below, self._row = lines[:row], lines[row + 1 :], row
        scanner = self._line = LineScanner()
        for number, line in enumerate(lines):
            if number == row:
                self._before = scanner.fork()
            scanner.feed(line, number)
        self._entries = scanner.entries

    def differs_only_in_row(self, lines: Sequence[str], row: int) -> bool:
        return lines[:row] == self._above and lines[row + 1 :] == self._below

    def word_at(self, line: str, column: int) -> CursorWord | None:
        """Take the row's present text, and return the word before a column, if it is in one."""
        self._line, start = self._before.fork(), self._before.fork()
        self._line.feed(line, self._row)
        start.feed(line[:column] + _CURSOR, self._row)
        return start.word

    @property
    def row_path(self) -> ValuePath:
        """The path of the last key on the row outside brackets, or else of what the row is in."""
        levels = [level for level in self._line._levels if level.indent is not None]
        return levels[-1].path if levels else self._line.path

    def children(self, path: ValuePath) -> dict[str | int, str]:
        """Return the keys or indexes at a path, each with its scalar's text if it has one."""
        others = self._entries.get(path, {}).items()
        found = {key: value.text for key, value in others if value.row != self._row}
        return found | {key: value.text for key, value in self._line.entries.get(path, {}).items()}

    def scalar(self, *path: str | int) -> str:
        return self.children(path[:-1]).get(path[-1], "")
