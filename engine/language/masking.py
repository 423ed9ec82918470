"""A template's text, fit to be shown."""

from collections.abc import Iterator

import yaml

from ..model.values import MASK

_FALSE = ("false", "no", "off", "0", "null", "~", "")


def _entries(
    node: yaml.Node | None, seen: frozenset[int] = frozenset()
) -> Iterator[tuple[str, yaml.Node]]:
    """A map's keys in lower case with their values, those that it merges in included."""
    if isinstance(node, yaml.MappingNode) and id(node) not in seen:
        for key, value in node.value:
            if key.value != "<<":
                yield str(key.value).lower(), value
                continue
            for merged in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                yield from _entries(merged, seen | {id(node)})


def _hides(key: str, value: yaml.Node) -> bool:
    """As in Heat, `hidden` is off only when YAML reads it as false: a quoted "false" hides."""
    word = str(value.value).lower()
    if key == "hidden":
        return word not in _FALSE or bool(word and getattr(value, "style", None))
    return key == "noecho" and word not in _FALSE


def masked_template(text: str) -> str:
    """With the default of each hidden parameter masked, and all else as it was written."""
    try:
        # JSON may be indented with tabs, which YAML forbids. Spaces keep every position.
        root = yaml.compose(text.replace("\t", " "), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return "# This template's secrets cannot be told from the rest; --reveal shows it.\n"
    spans = set()
    for section in (value for key, value in _entries(root) if key == "parameters"):
        for _, parameter in _entries(section):
            fields = list(_entries(parameter))
            if any(_hides(*field) for field in fields):
                spans |= {
                    (v.start_mark.index, v.end_mark.index) for k, v in fields if k == "default"
                }
    for start, end in sorted(spans, reverse=True):
        end = start + len(text[start:end].rstrip())
        text = f'{text[:start]}"{MASK}"{text[end:]}'
    return text
