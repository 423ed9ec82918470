"""Highlights YAML and JSON in the theme's colours.

Each line is coloured when it comes into view, so a key costs the same in a text of any length. A
parser would read the whole text again, and would fail on one that is half written.
"""

import re
from collections.abc import Iterator, Sequence

from rich.text import Span, Text

_MAX_COLUMNS = 1_000
# How many lines to search upwards for the start of a block scalar: from a deeply indented line, as
# in a script, and from a shallow one, as in a description.
_FURTHEST_UP, _FURTHEST_UP_OUTSIDE = 2_000, 60
_QUOTED = r""" "(?:[^"\\]|\\.)*" | '(?:[^']|'')*' """
_BARE = r"""(?!-\s) [^\s\#"'\[\]{},] [^\s\[\]{},]*"""
_FUNCTIONS = r"""get_(?:param|resource|attr|file) | str_(?:replace\w*|split) | map_(?:merge|replace)
| list_(?:join|concat\w*) | Fn::\w+ | Ref | repeat | resource_facade | digest | yaql | make_url
| filter | contains | equals | if | not | and | or"""
_START = r"(?<![^\s\[{,])"
_END = r"(?=\s*(?:$|[,\]}]|\s\#))"
_VALUE = r"(?:(?<=[:,-]\s)|(?<=[\[,:]))"
_TOKENS = re.compile(
    rf"""
      (?P<comment> (?<!\S)\#.* )
    | (?P<reference> \$\{{\{{.*?\}}\}} )
    | {_START} (?P<function> ["']?(?:{_FUNCTIONS})["']? ) (?=:(?:\s|$))
    | {_START} (?P<key> (?:{_QUOTED})(?=\s*:) | {_BARE} (?=:(?:\s|$)) )
    | (?<![^\s\[{{,:]) (?P<text> {_QUOTED} )
    | {_VALUE} (?P<type> \w+(?:::\w+)+ ) {_END}
    | {_VALUE} (?P<constant> -?\d+(?:\.\d+)? | (?i:true|false|null) ) {_END}
    | {_START} (?P<anchor> [&*][\w-]+ )
    """,
    re.VERBOSE,
)
_REFERENCES = re.compile(r"\$\{\{.*?\}\}")
_OPENS_BLOCK = re.compile(r"[^#]*[:-]\s+[|>][+\d-]*\s*(?:#.*)?")
_ROLES = {
    "comment": "muted",
    "reference": "needs",
    "function": "needs",
    "key": "accent",
    "text": "ok",
    "type": "needed",
    "constant": "warn",
    "anchor": "warn",
}


def indent_width(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def is_in_block_scalar(lines: Sequence[str], row: int) -> bool:
    """Return whether the line at `row` is part of a YAML block of text, opened by `|` or `>`."""
    indent = indent_width(lines[row])
    reach = _FURTHEST_UP if indent > 2 else _FURTHEST_UP_OUTSIDE
    for above in range(row - 1, max(row - reach, 0) - 1, -1):
        if not indent:
            break
        line = lines[above][:_MAX_COLUMNS]
        if line.strip() and indent_width(line) < indent:
            if _OPENS_BLOCK.fullmatch(line):
                # After `- key: |`, the item's other keys are deeper than the dash too.
                item = re.match(r" *(?:- +)+(?=\S+:)", line)
                return not item or indent_width(lines[row]) > item.end()
            indent = indent_width(line)
            if indent <= 2 and not line.lstrip().startswith("#"):
                break
    return False


def highlight_spans(lines: Sequence[str], row: int) -> Iterator[tuple[str, int, int]]:
    """Yield the theme's style, the start column and the end column of each token in a line."""
    line = lines[row][:_MAX_COLUMNS]
    if is_in_block_scalar(lines, row):
        yield "ok", 0, len(lines[row])
        yield from (("needs", *found.span()) for found in _REFERENCES.finditer(line))
        return
    for found in _TOKENS.finditer(line):
        kind = str(found.lastgroup)
        top = kind == "key" and not found.start()
        yield "accent.bold" if top else _ROLES[kind], *found.span(kind)


def highlight(text: str) -> Iterator[Text]:
    """Yield each line of a YAML or JSON text, coloured."""
    lines = text.splitlines()
    for row, line in enumerate(lines):
        spans = [Span(start, end, role) for role, start, end in highlight_spans(lines, row)]
        yield Text(line, spans=spans)
