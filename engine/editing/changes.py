"""Sets and removes values at any path of a YAML or JSON document, and leaves the rest as written.

Each result is parsed, and is accepted only if it differs from the original in the wanted values.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TypeAlias

from ..model.errors import Refused
from ..model.values import Value
from .entries import TextEdit, possible_additions, read_data, reads_as
from .formatting import block_lines, flow_text, is_one_line, json_text
from .outline import Outline, TextNode, outline_of

_Path: TypeAlias = tuple[str | int, ...]

# In place of a value: the entry or the item is removed.
REMOVE = object()
# A `|` block that ends a template loses its final line break, unless something follows it.
_LAST_LINE = "# This line keeps the line break at the end of the text above."
_NEXT_COMMA = re.compile(r"\s*,[ \t]*")


def value_at(data: Value, path: Sequence[str | int]) -> Value:
    """Return the value that these keys and indexes lead to, or None if there is none."""
    for key in path:
        if isinstance(data, list) and isinstance(key, int):
            data = data[key] if key < len(data) else None
        else:
            data = data.get(key) if isinstance(data, dict) else None
    return data


def with_value(data: Value, path: Sequence[str | int], value: Value) -> Value:
    """Return a copy of the data with a value set or removed. An index past the end appends."""
    if not path:
        return value
    key, inner = path[0], with_value(value_at(data, path[:1]), path[1:], value)
    if isinstance(key, int):
        items = data if isinstance(data, list) else []
        return [*items[:key], *([] if inner is REMOVE else [inner]), *items[key + 1 :]]
    entries = {**(data if isinstance(data, dict) else {}), key: inner}
    return {name: item for name, item in entries.items() if item is not REMOVE}


def change_values(text: str, changes: Mapping[_Path, Value]) -> str:
    """Return the text with each path set to its value, or removed if that is `REMOVE`.

    The changes are made in order, so remove a list's later items first. Raises `Refused` if one
    cannot be made without changing another value, as when it is shared through an anchor.
    """
    data = read_data(text)
    narrowed = (_narrowed(path, value_at(data, path), value) for path, value in changes.items())
    return _change(text, {path: value for found in narrowed for path, value in found})


def _narrowed(path: _Path, old: Value, new: Value) -> Iterator[tuple[_Path, Value]]:
    """Yield a change item by item if it is from one list to another, so that comments stay."""
    if not (isinstance(old, list) and isinstance(new, list) and old and new):
        yield path, new
    elif [item for item in old if item in new] == new:
        yield from (((*path, n), REMOVE) for n in reversed(range(len(old))) if old[n] not in new)
    else:
        yield from (((*path, n), item) for n, item in enumerate(new) if old[n : n + 1] != [item])
        yield from (((*path, n), REMOVE) for n in reversed(range(len(new), len(old))))


def _change(text: str, changes: Mapping[_Path, Value]) -> str:
    if len(changes) > 1:
        # Edits may get in each other's way. Halving finds those with few parses of the text.
        items, half = list(changes.items()), len(changes) // 2
        return _change_at_once(text, changes) or _change(
            _change(text, dict(items[:half])), dict(items[half:])
        )
    for path, value in changes.items():
        wanted = with_value(read_data(text), path, value)
        edits = _possible_edits(outline_of(text), path, value, wanted)
        if (changed := first_that_reads_as((edit.apply(text) for edit in edits), wanted)) is None:
            raise Refused(
                f"'{'.'.join(map(str, path))}' cannot be changed without changing another value. "
                "It may be shared through a YAML anchor; edit it in the text."
            )
        text = changed
    return text


def first_that_reads_as(texts: Iterable[str], wanted: Value) -> str | None:
    """Return the first text that gives the `wanted` data, with a final comment if it needs one."""
    tried = []
    for text in texts:
        if reads_as(text, wanted):
            return text
        tried.append(text)
    for text in tried:
        end = "\r\n" if "\r\n" in text else "\n"
        ended = text + end * (not text.endswith(("\n", "\r"))) + _LAST_LINE + end
        if reads_as(ended, wanted):
            return ended
    return None


def apply_all(text: str, edits: Iterable[TextEdit]) -> str | None:
    """Return the text after several edits, or None if any of them overlap."""
    ordered = sorted(edits, key=lambda edit: (edit.start, edit.end))
    if any(first.end > second.start for first, second in pairwise(ordered)):
        return None
    starts = [0, *(edit.end for edit in ordered)]
    pieces = (text[start : e.start] + e.text for start, e in zip(starts, ordered, strict=False))
    return "".join(pieces) + text[starts[-1] :]


def _change_at_once(text: str, changes: Mapping[_Path, Value]) -> str | None:
    """Try the best edit of each change together, so that the text is parsed only once more."""
    outline, wanted, edits = outline_of(text), read_data(text), []
    for path, value in changes.items():
        wanted = with_value(wanted, path, value)
        if (edit := next(_possible_edits(outline, path, value, wanted), None)) is None:
            return None
        edits.append(edit)
    changed = apply_all(text, edits)
    return changed and first_that_reads_as([changed], wanted)


def _possible_edits(
    outline: Outline, path: _Path, value: Value, wanted: Value
) -> Iterator[TextEdit]:
    """Yield the edits that may make one change, the best first."""
    node, depth, parent = outline.root, 0, outline.root
    while depth < len(path) and (child := node.child(path[depth])):
        parent, node, depth = node, child, depth + 1
    written = path[:depth]
    if depth == len(path) and value is REMOVE:
        if len(parent.children) > (2 if parent.keys else 1):
            yield _removal(outline, parent, node)
        elif depth > 1:
            yield from _replacement(outline, path[:-1], value_at(wanted, path[:-1]))
    elif depth < len(path) and node.keys:
        # The key is new, or comes from a map that `<<` merges in.
        entry = {str(path[depth]): value_at(wanted, path[: depth + 1])}
        yield from possible_additions(outline, written, entry, None)
    elif depth < len(path) and node.children and isinstance(path[depth], int):
        yield _new_item(outline, node, value_at(wanted, written)[-1])
    elif written:
        yield from _replacement(outline, written, value_at(wanted, written))


def _inline(outline: Outline, value: Value) -> str:
    return json_text(value) if outline.root.flow else flow_text(value)


def _lines_below(outline: Outline, value: Value) -> list[str]:
    """Return a map or a list in block style, indented by one step."""
    return block_lines({"key": value}, outline.indent_step())[1:]


def _replacement(outline: Outline, path: _Path, value: Value) -> Iterator[TextEdit]:
    """Yield the edits that put another value in place of one that is written."""
    parent, text = outline.find(path[:-1]), outline.text
    node = parent and parent.child(path[-1])
    assert parent and node
    end, entry = outline.content_end(node), parent.entry(str(path[-1]))
    if entry and not parent.flow:
        row, indent = outline.position(entry[0].start)
        colon = text.index(":", entry[0].end) + 1
        line_end, last = outline.line_end(row), outline.end_of(outline.position(end)[0])
        is_below = bool(node.children) and not node.flow
        # What follows on the key's line, such as a comment, stays there.
        rest = text[colon : outline.end_of(row)] if is_below else text[end:last]
        if not (is_one_line(value) or (node.flow and node.children)):
            lines = [" " * indent + line for line in _lines_below(outline, value)]
            yield TextEdit(colon, last, line_end.join([rest, *lines]))
        if is_below:
            yield TextEdit(colon, last, f" {_inline(outline, value)}{rest}")
            return
    space = " " * (text[node.start - 1] in ":-" and not outline.root.flow)
    yield TextEdit(node.start, end, space + _inline(outline, value))


def _dash_before(outline: Outline, item: TextNode) -> int:
    return outline.text.rindex("-", 0, item.start)


def _new_item(outline: Outline, items: TextNode, value: Value) -> TextEdit:
    last = items.children[-1]
    end = outline.content_end(last)
    if items.flow:
        return TextEdit(end, end, f", {_inline(outline, value)}")
    row, indent = outline.position(end)[0], outline.position(_dash_before(outline, last))[1]
    step, place = outline.indent_step(), outline.end_of(row)
    lines = [f"- {flow_text(value)}"]
    if not (last.flow or is_one_line(value)):
        lines = [line[step:] for line in _lines_below(outline, [value])]
    return TextEdit(place, place, "".join(outline.line_end(row) + " " * indent + x for x in lines))


def _removal(outline: Outline, parent: TextNode, node: TextNode) -> TextEdit:
    """Return the edit that removes one of several entries or items. Comments around it stay."""
    index = next(n for n, child in enumerate(parent.children) if child is node)
    first = index - bool(parent.keys)
    start, end, text = parent.children[first].start, outline.content_end(node), outline.text
    if parent.flow:
        comma = _NEXT_COMMA.match(text, end)
        end = comma.end() if comma else end
        previous = outline.content_end(parent.children[first - 1])
        if not comma and first and "#" not in text[previous:start]:
            return TextEdit(previous, end, "")
    elif not parent.keys:
        start = _dash_before(outline, node)
    top, (bottom, column) = outline.position(start)[0], outline.position(end)
    if parent.flow and (outline.line(bottom)[column:].strip() or not outline.starts_line(start)):
        return TextEdit(start, end, "")
    if not outline.starts_line(start) and index + 1 < len(parent.children):
        # It follows a dash, which must stay.
        following = parent.children[index + 1].start
        if "#" in text[outline.end_of(bottom) : following]:
            return TextEdit(start - 1, outline.end_of(bottom), "")
        return TextEdit(start, following, "")
    if top == 0:
        return TextEdit(start, outline.end_of(bottom) + len(outline.line_end(bottom)), "")
    # Of the blank lines on both sides of it, one is enough.
    after = outline.end_of(bottom) + len(outline.line_end(bottom))
    is_spaced = top > 1 and not outline.line(top - 1).strip()
    top -= is_spaced and text[after : after + 1] in ("", "\n", "\r")
    if after > len(text):
        return TextEdit(outline.end_of(top - 1), len(text), "")
    return TextEdit(outline.end_of(top) - len(outline.line(top)), after, "")
