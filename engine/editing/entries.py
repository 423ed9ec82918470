"""Adds entries to a map of a YAML or JSON document, in the style of the text around them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from ..language.reader import parse
from ..model.errors import InvalidInput, Refused
from ..model.gc_pause import gc_paused
from ..model.values import Value
from .formatting import block_lines, json_text
from .outline import Outline, TextNode

_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass(frozen=True, slots=True)
class TextEdit:
    """Replaces the characters from the offset `start` up to `end` with `text`."""

    start: int
    end: int
    text: str = field(repr=False)

    def apply(self, before: str) -> str:
        return before[: self.start] + self.text + before[self.end :]


@lru_cache(maxsize=4)
def read_data(text: str) -> Value:
    """Return a template's data as a stack would get it. Raises `Refused` if it has none.

    The data is cached and shared, so callers must not change it.
    """
    try:
        with gc_paused():
            return parse(text.rstrip(), "", [])
    except InvalidInput:
        raise Refused("The text is not valid YAML. Mend that first.") from None


def add_entries(
    outline: Outline, path: Sequence[str], entries: Mapping[str, Value], row: int | None = None
) -> TextEdit:
    """Return the edit that adds new entries to the map at `path`, which may be empty or missing.

    They go after the entry at `row`, or else after the last one. The result is parsed, and a place
    at which it would change any other value is passed over. For example, a `|` block that ends a
    template has no final newline, and would gain one. Raises `Refused` if no place is left.
    """
    wanted = _with_entries(read_data(outline.text), path, entries)
    for edit in possible_additions(outline, path, entries, row):
        if reads_as(edit.apply(outline.text), wanted):
            return edit
    where = f"'{'.'.join(path)}'" if path else "the text"
    raise Refused(f"Nothing can be added to {where} without changing another value.")


def reads_as(text: str, wanted: Value) -> bool:
    """Say whether a text parses, and gives exactly the `wanted` data."""
    with suppress(Refused):
        # NaN differs from itself, but its text does not.
        return _as_json(read_data(text)) == _as_json(wanted)
    return False


def _as_json(data: Value) -> str:
    return json.dumps(data, sort_keys=True, default=repr)


def _with_entries(data: Value, path: Sequence[str], entries: Mapping[str, Value]) -> Value:
    """Return a copy of the data with the entries added to the map at `path`."""
    if not path:
        if taken := entries.keys() & data.keys():
            raise Refused(f"The name '{min(taken)}' is taken.")
        return {**data, **entries}
    inner = data.get(path[0])
    if not isinstance(inner, dict | None):
        raise Refused(f"'{path[0]}' must be a map before anything can be added to it.")
    return {**data, path[0]: _with_entries(inner or {}, path[1:], entries)}


def possible_additions(
    outline: Outline, path: Sequence[str | int], entries: Mapping[str, Value], row: int | None
) -> Iterator[TextEdit]:
    """Yield the edits that may add the entries, the best first."""
    step, node = outline.indent_step(str(path[0]) if path else ""), outline.find(path)
    if node is None:
        yield from possible_additions(outline, path[:-1], {str(path[-1]): dict(entries)}, None)
    elif node.keys and node.flow:
        yield _into_flow(outline, node, entries, step)
    elif node.keys:
        yield from _into_block(outline, node, entries, step, len(path), row)
    elif path and (node.shape == "map" or (node.shape == "scalar" and node.value in _NULLS)):
        yield _into_empty(outline, path, entries, step)


def _lines(entries: Mapping[str, Value], step: int, depth: int, spaced: bool) -> list[str]:
    """Return the lines of new entries. Those of a new section are spaced as the section is."""
    if depth or not (spaced and all(isinstance(v, dict) and v for v in entries.values())):
        return block_lines(entries, step, spaced)
    return [
        line
        for key, section in entries.items()
        for line in (f"{key}:", *_indented(block_lines(section, step, True), step))
    ]


def _indented(lines: Sequence[str], indent: int) -> list[str]:
    return [line and " " * indent + line for line in lines]


def _into_block(
    outline: Outline,
    node: TextNode,
    entries: Mapping[str, Value],
    step: int,
    depth: int,
    row: int | None,
) -> Iterator[TextEdit]:
    starts = [outline.position(key.start)[0] for key in node.keys]
    # The first key of a list's item follows its dash.
    indent = len(outline.line(starts[0])) - len(outline.line(starts[0]).lstrip(" -"))
    after_end = outline.position(node.end)[0] + (not outline.starts_line(node.end))
    later = [start for start in starts if row is not None and starts[0] <= row < start]
    has_gaps = len(starts) < 2 or any(not outline.line(start - 1).strip() for start in starts[1:])
    spaced = has_gaps and depth < 2
    lines = _indented(_lines(entries, step, depth, spaced), indent)
    for at in (*later[:1], after_end, starts[-1]):
        # Blank lines and comments before the next key belong to that key.
        while at and _is_gap(outline.line(at - 1), indent):
            at -= 1
        if at:
            gap = [""] * spaced
            added = [*lines, *gap] if at <= starts[0] else [*gap, *lines]
            place, end = outline.end_of(at - 1), outline.line_end(at - 1)
            yield TextEdit(place, place, "".join(end + line for line in added))


def _is_gap(line: str, indent: int) -> bool:
    return not line.strip() or line[: indent + 1].lstrip().startswith("#")


def _into_empty(
    outline: Outline, path: Sequence[str | int], entries: Mapping[str, Value], step: int
) -> TextEdit:
    """Return the edit that puts the entries in place of a value that is blank, `null` or `{}`."""
    outer = outline.find(path[:-1])
    found = outer and outer.entry(str(path[-1]))
    assert outer and found
    key, node = found
    row, indent = outline.position(key.start)
    end = outline.line_end(row)
    if outer.flow:
        space = " " * (outline.text[node.start - 1] == ":" and node.start == node.end)
        return TextEdit(node.start, node.end, space + _json(entries, indent, step, end))
    start = len(outline.text[: node.start].rstrip(" \t"))
    last = outline.end_of(outline.position(node.end)[0])
    lines = _indented(block_lines(entries, step, len(path) < 2), indent + step)
    return TextEdit(start, last, end.join([outline.text[node.end : last], *lines]))


def _into_flow(
    outline: Outline, node: TextNode, entries: Mapping[str, Value], step: int
) -> TextEdit:
    place, last_key = node.children[-1].end, node.keys[-1].start
    if not outline.starts_line(last_key):
        return TextEdit(place, place, f", {json_text(entries)[1:-1]}")
    row, column = outline.position(last_key)
    end = outline.line_end(row)
    inner = _json(entries, 0, step, "\n").split("\n")[1:-1]
    lines = _indented([line[step:] for line in inner], column)
    return TextEdit(place, place, end.join([",", *lines]))


def _json(entries: Mapping[str, Value], indent: int, step: int, end: str) -> str:
    return json_text(entries, step).replace("\n", end + " " * indent)
