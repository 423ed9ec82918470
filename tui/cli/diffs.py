"""Values, and the differences between them, for people."""

import json
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from stackview.engine import Diff

from ..wording import UNKNOWN, former, safe, value_words
from .output import Line, Styled, columns, width_of

_MASK = "******"
_CONTEXT_LINES = 2
_MOST_LINES = 40


def diff_lines(diffs: Iterable[Diff], indent: str) -> Iterator[Line]:
    for diff in diffs:
        leaves = list(_leaves(diff.property, former(diff.before), diff.after))
        for name, before, after in leaves:
            if before == after == _MASK:
                # Among other changes, the masks do not tell.
                words = "changes" if len(leaves) == 1 else "may change"
                yield [indent, f"{name}: {_MASK} ", Styled(f"(a secret, which {words})", "yellow")]
            else:
                yield from _difference(name, before, after, indent)


def _leaves(name: str, before: Any, after: Any) -> Iterator[tuple[str, Any, Any]]:
    """Only the parts of a map or a list that differ, or that are secret."""
    pairs = []
    if isinstance(before, dict) and isinstance(after, dict) and value_words(after) != UNKNOWN:
        pairs = [(f"{name}.{key}", before.get(key), after.get(key)) for key in before | after]
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        pairs = [(f"{name}[{n}]", *pair) for n, pair in enumerate(zip(before, after, strict=True))]
    differing = [pair for pair in pairs if _may_differ(*pair[1:])]
    if not differing:
        yield name, before, after
    for pair in differing:
        yield from _leaves(*pair)


def _may_differ(before: Any, after: Any) -> bool:
    new = value_words(after)
    return value_words(before) != new or _MASK in new


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\n" in value.rstrip("\n")


def _difference(name: str, before: Any, after: Any, indent: str) -> Iterator[Line]:
    old, new = value_words(before), value_words(after)
    line = [indent, f"{name}: ", Styled(old, "red"), " → ", Styled(new, "green")]
    if width_of(line) > columns() or _is_text(before) or _is_text(after):
        yield f"{indent}{name}:"
        lines = list(_line_diff(_lines(before), _lines(after)))
        # Texts can differ in what does not show, such as their line endings.
        lines = lines or [Styled(f"- {old}", "red"), Styled(f"+ {new}", "green")]
        yield from ([indent, "  ", part] for part in lines[:_MOST_LINES])
        if len(lines) > _MOST_LINES:
            yield Styled(f"{indent}  {_more(len(lines) - _MOST_LINES)}", "dim")
        return
    yield line


def _more(lines: int) -> str:
    return f"… {lines:,} more lines; --json has them all"


def _lines(value: Any) -> list[str]:
    if _is_text(value):
        return safe(value, lines=True).splitlines()
    if isinstance(value, list) and value:
        return [value_words(item) for item in value]
    return [] if value is None else [value_words(value)]


def _line_diff(before: list[str], after: list[str]) -> Iterator[Styled]:
    groups = SequenceMatcher(None, before, after).get_grouped_opcodes(_CONTEXT_LINES)
    for group in groups:
        if group[0][1]:
            yield Styled("  …", "dim")
        for kind, start, end, new_start, new_end in group:
            if kind == "equal":
                yield from (Styled(f"  {line}", "dim") for line in before[start:end])
            else:
                yield from (Styled(f"- {line}", "red") for line in before[start:end])
                yield from (Styled(f"+ {line}", "green") for line in after[new_start:new_end])


def value_section(title: str, values: Mapping[str, Any], most: int | None = None) -> Iterator[Line]:
    """Named values under a title, each in at `most` so many lines. Nothing if there are none."""
    if not values:
        return
    yield ""
    yield Styled(title, "bold")
    widest = min(max(map(width_of, values)), 30)
    for name, value in values.items():
        text = value if isinstance(value, str) and value else value_words(value)
        if isinstance(value, dict | list) and widest + len(text) + 4 > columns():
            text = json.dumps(value, indent=2, ensure_ascii=False)
        label = name + " " * (widest - width_of(name))
        lines = safe(text, lines=True).splitlines() or [""]
        if most and len(lines) > most + 1:
            lines[most:] = [_more(len(lines) - most)]
        for line in lines:
            yield f"  {label}  {line}"
            label = " " * widest
