"""Works out how to add a resource to a template's text, leaving the rest of the text as it is."""

import json
import re
from dataclasses import dataclass, field
from itertools import count
from pathlib import PurePath
from typing import Any

import yaml

from stackview.engine import Refused, TypeDetail

_Parser = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_Position = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Insertion:
    """An edit that adds the resource `name`: `text` replaces the range from `start` to `end`.

    Both positions are a row and a column.
    """

    name: str
    start: _Position
    end: _Position
    text: str


@dataclass(slots=True)
class _YamlEntry:
    """A key of a YAML map, held as the parser's events for the key, its value and its end."""

    key: Any
    value: Any = None
    end: Any = None
    entries: "list[_YamlEntry]" = field(default_factory=list)


def _parse_keys(text: str) -> _YamlEntry:
    """Return the keys of a template's outer three levels. Raise Refused if it is not a YAML map."""
    document = _YamlEntry(None)
    opened: list[_YamlEntry | None] = []
    try:
        for event in yaml.parse(text, _Parser):
            if isinstance(event, yaml.CollectionEndEvent):
                if closed := opened.pop():
                    closed.end = event
            elif isinstance(event, yaml.NodeEvent):
                outer, node = opened[-1] if opened else None, None
                if not opened:
                    node = document
                elif outer and outer.entries and outer.entries[-1].value is None:
                    node = outer.entries[-1]
                elif outer:
                    outer.entries.append(_YamlEntry(event))
                if node:
                    node.value = node.end = event
                if isinstance(event, yaml.CollectionStartEvent):
                    wanted = isinstance(event, yaml.MappingStartEvent) and len(opened) < 3
                    opened.append(node if wanted else None)
    except yaml.YAMLError:
        raise Refused("The text is not valid YAML. Mend that first.") from None
    if not isinstance(document.value, yaml.MappingStartEvent):
        raise Refused("The text is not a template yet. It starts with heat_template_version.")
    return document


def _name(node: _YamlEntry) -> str:
    return str(getattr(node.key, "value", ""))


def _position(mark: Any) -> _Position:
    return mark.line, mark.column


def plan_insertion(text: str, detail: TypeDetail, row: int) -> Insertion:
    """Return the edit that adds a resource after the one at `row`, or else after the last one."""
    document, lines = _parse_keys(text), text.split("\n")
    sections = {_name(node): node for node in document.entries}
    cfn = not sections.keys().isdisjoint({"AWSTemplateFormatVersion", "HeatTemplateFormatVersion"})
    cased = str.title if cfn else str.lower
    section = sections.get(cased("resources"))
    taken = {_name(one) for node in document.entries for one in node.entries}
    name = _free_name(detail.name, taken, cfn)
    body: dict[str, object] = {cased("type"): detail.name}
    body |= {cased("properties"): detail.example} if detail.example else {}
    mapping = section if section and isinstance(section.value, yaml.MappingStartEvent) else None
    entry = {name: body} if section else {cased("resources"): {name: body}}
    steps = (
        node.entries[0].key.start_mark.column - node.key.start_mark.column
        for node in (*([section] if section else []), *document.entries)
        if node.entries and node.entries[0].key.start_mark.line > node.key.start_mark.line
    )
    step = min(max(next(steps, 2), 2), 8)
    if section and not mapping and getattr(section.value, "value", None) not in ("", "null", "~"):
        raise Refused(f"'{_name(section)}' must be a map before a resource can be added to it.")
    if section and not section.entries:
        return _into_empty_section(
            section, lines, name, entry, step, bool(document.value.flow_style)
        )
    outer = mapping or document
    if outer.value.flow_style:
        return _into_flow(outer, lines, name, entry, step)
    starts = [node.key.start_mark.line for node in outer.entries]
    later = [start for start in starts if start > row] if mapping and row >= starts[0] else []
    indent = outer.entries[0].key.start_mark.column
    end = outer.end.start_mark
    after_end = end.line + bool(lines[min(end.line, len(lines) - 1)][: end.column].strip())
    at = min(later[0] if later else after_end, len(lines))
    # Blank lines and comments before the next key belong to that key.
    while not lines[at - 1].strip() or lines[at - 1][: indent + 1].lstrip().startswith("#"):
        at -= 1
    spaced = len(starts) < 2 or any(not lines[start - 1].strip() for start in starts[1:])
    place = at - 1, len(lines[at - 1])
    return Insertion(name, place, place, "\n" * (1 + spaced) + _block(entry, indent, step))


def _into_empty_section(
    section: _YamlEntry, lines: list[str], name: str, entry: object, step: int, flow: bool
) -> Insertion:
    """Return the edit that adds the first resource to a section that is blank, `null` or `{}`.

    `step` is the width of one indent. With `flow`, the resource is written as JSON.
    """
    start, end = _position(section.value.start_mark), _position(section.end.end_mark)
    indent = section.key.start_mark.column
    if flow:
        return Insertion(name, start, end, _json(entry, indent, step))
    line = lines[start[0]]
    comment = lines[end[0]][end[1] :].rstrip()
    start, end = (start[0], len(line[: start[1]].rstrip())), (end[0], len(lines[end[0]]))
    return Insertion(name, start, end, f"{comment}\n{_block(entry, indent + step, step)}")


def _into_flow(
    outer: _YamlEntry, lines: list[str], name: str, entry: object, step: int
) -> Insertion:
    last = outer.entries[-1]
    place, first = _position(last.end.end_mark), last.key.start_mark
    if lines[first.line][: first.column].strip():
        return Insertion(name, place, place, f", {json.dumps(entry, ensure_ascii=False)[1:-1]}")
    inner = _json(entry, first.column - step, step).split("\n")[1:-1]
    return Insertion(name, place, place, ",\n" + "\n".join(inner))


def _json(entry: object, indent: int, step: int) -> str:
    return json.dumps(entry, indent=step, ensure_ascii=False).replace("\n", "\n" + " " * indent)


def _block(entry: object, indent: int, step: int) -> str:
    text = yaml.safe_dump(entry, indent=step, sort_keys=False, allow_unicode=True)
    return "\n".join(" " * indent + line for line in text.splitlines())


def _free_name(type_name: str, taken: set[str], cfn: bool) -> str:
    last = re.sub(r"\W", "_", PurePath(type_name).stem.rpartition("::")[2])
    stem = last if cfn else re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", last).lower()
    names = (f"{stem}{'' if cfn else '_'}{n}" if n > 1 else stem for n in count(1))
    return next(name for name in names if name not in taken)
