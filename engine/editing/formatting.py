"""Writes values as YAML in the style of a hand-written template."""

import io
import json
import re
import sys
from collections.abc import Mapping

import yaml

from ..model.values import Value

_FUNCTIONS = ("get_resource", "get_param", "get_attr", "Ref")
# Some parsers take these for line ends, unless they are escaped.
_BREAKS = re.compile("[\n\r\x85\u2028\u2029]")
_UNSAFE_IN_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class _TemplateDumper(yaml.SafeDumper):
    """Indents lists, and keeps each function call and each text on one line."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Value) -> bool:
        return True

    def represent_data(self, data: Value) -> yaml.Node:
        if isinstance(data, dict):
            is_call = len(data) == 1 and next(iter(data)) in _FUNCTIONS
            return self.represent_mapping("tag:yaml.org,2002:map", data, is_call)
        if isinstance(data, list):
            return self.represent_list(data)
        if isinstance(data, str) and _BREAKS.search(data):
            return self.represent_scalar("tag:yaml.org,2002:str", data, '"')
        node: yaml.Node = super().represent_data(data)
        return node


def block_lines(entries: Mapping[str, Value], step: int = 2, spaced: bool = False) -> list[str]:
    """Return the lines of a map in block style. With `spaced`, a blank line parts its entries."""
    lines: list[str] = []
    for key, value in entries.items():
        text = yaml.dump(
            {key: value},
            Dumper=_TemplateDumper,
            indent=step,
            width=sys.maxsize,
            sort_keys=False,
            allow_unicode=True,
        )
        lines += [""] * (spaced and bool(lines)) + text.splitlines()
    return lines


def is_one_line(value: Value) -> bool:
    """Say whether block style writes a value on the line of its key."""
    if isinstance(value, dict):
        return not value or (len(value) == 1 and next(iter(value)) in _FUNCTIONS)
    return not (isinstance(value, list) and value)


def flow_text(value: Value) -> str:
    """Return a value as YAML on one line, such as `{get_attr: [web, name]}`."""
    node = _TemplateDumper(io.StringIO(), default_flow_style=True, sort_keys=False).represent_data(
        [value]
    )
    text: str = yaml.serialize(node, width=sys.maxsize, allow_unicode=True)
    return text.rstrip("\n")[1:-1]


def json_text(value: Value, step: int | None = None) -> str:
    """Return JSON that is also YAML, which needs more characters to be escaped."""
    text = json.dumps(value, indent=step, ensure_ascii=False)
    return _UNSAFE_IN_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
