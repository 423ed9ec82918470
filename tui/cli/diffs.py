"""Formats values, and the differences between them, for people."""

import json
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any

from stackview.engine import Diff

from ..wording import UNKNOWN, clean, format_value, label_missing_values
from .output import Line, Styled, display_width, terminal_width

_MASK = "******"
_CONTEXT_LINES = 2
_MAX_LINES = 40


def diff_lines(
    diffs: Iterable[Diff], indent: str, does: str = "changes", may: str = "may change"
) -> Iterator[Line]:
    """Yield the lines that show property changes, down to the parts that differ.

    `does` and `may` are what is said of a secret that is, or may be, different.
    """
    for diff in diffs:
        old = label_missing_values(diff.before)
        leaves = list(_differing_leaves(diff.property, old, diff.after))
        for name, before, after in leaves:
            if before == after == _MASK:
                # If other parts differ too, equal masks do not show whether this one changes.
                words = does if len(leaves) == 1 else may
                yield [indent, f"{name}: {_MASK} ", Styled(f"(a secret, which {words})", "yellow")]
            else:
                yield from _difference_lines(name, before, after, indent)


def _differing_leaves(name: str, before: Any, after: Any) -> Iterator[tuple[str, Any, Any]]:
    """Yield the path and both values of each part that differs, or that is secret."""
    pairs = []
    if isinstance(before, dict) and isinstance(after, dict) and format_value(after) != UNKNOWN:
        pairs = [(f"{name}.{key}", before.get(key), after.get(key)) for key in before | after]
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        pairs = [(f"{name}[{n}]", *pair) for n, pair in enumerate(zip(before, after, strict=True))]
    differing = [pair for pair in pairs if _may_differ(*pair[1:])]
    if not differing:
        yield name, before, after
    for pair in differing:
        yield from _differing_leaves(*pair)


def _may_differ(before: Any, after: Any) -> bool:
    new = format_value(after)
    return format_value(before) != new or _MASK in new


def _is_multiline(value: object) -> bool:
    return isinstance(value, str) and "\n" in value.rstrip("\n")


def _difference_lines(name: str, before: Any, after: Any, indent: str) -> Iterator[Line]:
    """Yield one change as `old → new`, or as a diff of lines if it is too long for that."""
    old, new = format_value(before), format_value(after)
    line = [indent, f"{name}: ", Styled(old, "red"), " → ", Styled(new, "green")]
    if display_width(line) > terminal_width() or _is_multiline(before) or _is_multiline(after):
        yield f"{indent}{name}:"
        lines = list(line_diff(_value_lines(before), _value_lines(after)))
        # Texts can differ in what does not show, such as their line endings.
        lines = lines or [Styled(f"- {old}", "red"), Styled(f"+ {new}", "green")]
        yield from ([indent, "  ", part] for part in lines[:_MAX_LINES])
        if len(lines) > _MAX_LINES:
            yield Styled(f"{indent}  {_more_lines_note(len(lines) - _MAX_LINES)}", "dim")
        return
    yield line


def _more_lines_note(lines: int) -> str:
    return f"… {lines:,} more lines; --json has them all"


def _value_lines(value: Any) -> list[str]:
    if _is_multiline(value):
        return clean(value, lines=True).splitlines()
    if isinstance(value, list) and value:
        return [format_value(item) for item in value]
    return [] if value is None else [format_value(value)]


def line_diff(before: list[str], after: list[str]) -> Iterator[Styled]:
    """Yield the lines that differ, marked with `-` and `+`, and a few around them."""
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
    """Yield a title and named values, each cut to `most` lines. Nothing if there are no values."""
    if not values:
        return
    yield ""
    yield Styled(title, "bold")
    widest = min(max(map(display_width, values)), 30)
    for name, value in values.items():
        text = value if isinstance(value, str) and value else format_value(value)
        if isinstance(value, dict | list) and widest + len(text) + 4 > terminal_width():
            text = json.dumps(value, indent=2, ensure_ascii=False)
        label = name + " " * (widest - display_width(name))
        lines = clean(text, lines=True).splitlines() or [""]
        if most and len(lines) > most + 1:
            lines[most:] = [_more_lines_note(len(lines) - most)]
        for line in lines:
            yield f"  {label}  {line}"
            label = " " * widest
