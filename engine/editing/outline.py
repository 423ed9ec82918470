"""Finds where each map, list and scalar of a YAML or JSON document is in its text."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

import yaml

from ..model import limits
from ..model.errors import Refused
from ..model.gc_pause import gc_paused

_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LINE_END = re.compile(r"\r\n|\r|\n")
_Shape = Literal["map", "list", "scalar", "alias"]
_SHAPES: dict[type, _Shape] = {
    yaml.MappingStartEvent: "map",
    yaml.SequenceStartEvent: "list",
    yaml.ScalarEvent: "scalar",
    yaml.AliasEvent: "alias",
}


@dataclass(slots=True)
class TextNode:
    """One value, written from the offset `start` up to `end`. An alias is not followed.

    A map or a list in block style ends where the next thing begins, after any comments.
    """

    shape: _Shape
    start: int
    end: int
    # Whether a map or a list is written in brackets.
    flow: bool = False
    # A scalar's content.
    value: str = ""
    # A list's items, or a map's keys and values in turn.
    children: "list[TextNode]" = field(default_factory=list)
    _entries: "dict[str, tuple[TextNode, TextNode]] | None" = None

    @property
    def keys(self) -> "list[TextNode]":
        return self.children[::2] if self.shape == "map" else []

    def entry(self, name: str) -> "tuple[TextNode, TextNode] | None":
        """Return the key and the value that a map has under a name. Of duplicates, the last."""
        if self._entries is None:
            pairs = zip(self.keys, self.children[1::2], strict=False)
            self._entries = {pair[0].value: pair for pair in pairs}
        return self._entries.get(name)

    def child(self, key: str | int) -> "TextNode | None":
        """Return a map's value under a name, or a list's item at an index."""
        if isinstance(key, int):
            return self.children[key] if self.shape == "list" and key < len(self.children) else None
        found = self.entry(key)
        return found[1] if found else None


class Outline:
    """A document's text, with the place of each line and each value. Rows count from 0."""

    def __init__(self, text: str) -> None:
        """Parse a text, which may have a byte-order mark and any line ends.

        Raises `Refused` if it is not a YAML or JSON map.
        """
        self.text = text
        self._mark = int(text.startswith("\ufeff"))
        ends = list(_LINE_END.finditer(text))
        self._starts = [self._mark, *(found.end() for found in ends)]
        self._ends = [*(found.start() for found in ends), len(text)]
        try:
            with gc_paused():
                roots = self._parse()
        except (yaml.YAMLError, UnicodeError):
            raise Refused("The text is not valid YAML. Mend that first.") from None
        if len(roots) != 1 or roots[0].shape != "map":
            raise Refused("The text is not a template yet. It starts with heat_template_version.")
        self.root = roots[0]

    def _parse(self) -> list[TextNode]:
        opened = [TextNode("list", 0, 0)]
        events: Iterable[Any] = yaml.parse(self.text[self._mark :], _Parser)
        for event in events:
            start, end = event.start_mark.index + self._mark, event.end_mark.index + self._mark
            if isinstance(event, yaml.CollectionEndEvent):
                opened.pop().end = end
            elif shape := _SHAPES.get(type(event)):
                flow, value = getattr(event, "flow_style", False), getattr(event, "value", "")
                opened[-1].children.append(node := TextNode(shape, start, end, bool(flow), value))
                if isinstance(event, yaml.CollectionStartEvent):
                    opened.append(node)
                if len(opened) > limits.DOCUMENT_DEPTH + 1:
                    raise Refused(f"The text is nested over {limits.DOCUMENT_DEPTH} levels deep.")
        return opened[0].children

    def find(self, path: Sequence[str | int]) -> TextNode | None:
        """Return the value that these keys and indexes lead to, or None if it is not written."""
        node: TextNode | None = self.root
        for key in path:
            node = node and node.child(key)
        return node

    def content_end(self, node: TextNode) -> int:
        """Return the offset after a value's last character, before any comments or blank lines."""
        while node.children and not node.flow:
            node = node.children[-1]
        return node.start + len(self.text[node.start : node.end].rstrip())

    def position(self, offset: int) -> tuple[int, int]:
        """Return the row and the column of an offset."""
        row = max(bisect_right(self._starts, offset) - 1, 0)
        return row, offset - self._starts[row]

    def line(self, row: int) -> str:
        """Return a row's text, without its line end."""
        return self.text[self._starts[row] : self._ends[row]]

    def end_of(self, row: int) -> int:
        """Return the offset of a row's line end."""
        return self._ends[row]

    def line_end(self, row: int) -> str:
        """Return the characters that end a row or, if it is the last, the row before."""
        row = min(row, len(self._starts) - 2)
        return "\n" if row < 0 else self.text[self._ends[row] : self._starts[row + 1]]

    def starts_line(self, offset: int) -> bool:
        """Say whether there is only indentation before an offset on its line."""
        row, column = self.position(offset)
        return not self.line(row)[:column].strip()

    def indent_step(self, preferred: str = "") -> int:
        """Return the width of one indent: in the `preferred` section, or else in the first."""
        for name in (preferred, *(key.value for key in self.root.keys)):
            found = self.root.entry(name)
            if found and found[1].keys and self.starts_line(inner := found[1].keys[0].start):
                return min(max(self.position(inner)[1] - self.position(found[0].start)[1], 2), 8)
        return 2


@lru_cache(maxsize=2)
def outline_of(text: str) -> Outline:
    """Return a text's outline. The latest are cached, since the steps of an edit share them."""
    return Outline(text)
