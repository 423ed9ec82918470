"""Masks the secrets in a template's text, leaving all else as it was written."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import yaml

from ..model.values import MASK, Value
from .remote_templates import REMOTE_STACK, may_hold_secret

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_FALSE = ("false", "no", "off", "0", "null", "~", "")


def _entries(
    node: yaml.Node | None, seen: frozenset[int] = frozenset()
) -> Iterator[tuple[str, yaml.Node]]:
    """Yield a map's keys in lower case with their values, including those merged in by `<<`."""
    if isinstance(node, yaml.MappingNode) and id(node) not in seen:
        for key, value in node.value:
            if key.value != "<<":
                yield str(key.value).lower(), value
                continue
            for merged in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                yield from _entries(merged, seen | {id(node)})


def _marks_hidden(key: str, value: yaml.Node) -> bool:
    """Return whether this entry of a parameter makes it hidden.

    As in Heat, `hidden` is off only when YAML reads it as false: a quoted "false" hides.
    """
    word = str(value.value).lower()
    if key == "hidden":
        return word not in _FALSE or bool(word and getattr(value, "style", None))
    return key == "noecho" and word not in _FALSE


def _passed_secret_nodes(
    resources: yaml.Node, secrets: Mapping[str, Collection[str]]
) -> Iterator[yaml.Node]:
    """Yield each scalar that is a parameter's secret and is nested under that parameter's name."""
    pending, seen = [(resources, "")], set()
    while pending:
        node, name = entry = pending.pop()
        if entry in seen:
            continue
        seen.add(entry)
        if isinstance(node, yaml.MappingNode):
            for key, item in node.value:
                pending.append((item, name))
                if str(key.value) in secrets:
                    pending.append((item, key.value))
        elif isinstance(node, yaml.SequenceNode):
            pending += [(item, name) for item in node.value]
        elif node.value in secrets.get(name, ()):
            yield node


def _inline_secret_nodes(resources: yaml.Node) -> Iterator[yaml.Node]:
    """Yield each remote stack's template that is written as text, and may hold a secret."""
    pending, seen = [resources], set()
    while pending:
        if (node := pending.pop()) in seen:
            continue
        seen.add(node)
        entries = dict(_entries(node))
        pending += node.value if isinstance(node, yaml.SequenceNode) else entries.values()
        if "type" in entries and entries["type"].value == REMOTE_STACK:
            text = dict(_entries(entries.get("properties"))).get("template")
            if isinstance(text, yaml.ScalarNode) and may_hold_secret(text.value):
                yield text


def mask_template(
    text: str, also: Collection[str] = (), passed: Mapping[str, Collection[str]] | None = None
) -> str:
    """Return a template's text with its secrets masked.

    The defaults of hidden parameters are masked, as are those of the parameters named in `also`.
    `passed` has secret texts by parameter name, which are masked where a resource is given them.
    """
    named = {name.lower() for name in also}
    try:
        root = compose(text, _LOADER)
    except (yaml.YAMLError, RecursionError):
        return (
            "# This template's secrets cannot be told from the rest; "
            "--reveal, in a shell, shows it.\n"
        )
    found: list[yaml.Node] = []
    for section in (value for key, value in _entries(root) if key == "parameters"):
        for name, parameter in _entries(section):
            fields = list(_entries(parameter))
            if name in named or any(_marks_hidden(*field) for field in fields):
                found += (value for key, value in fields if key == "default")
    for section in (value for key, value in _entries(root) if key == "resources" and passed):
        found += _passed_secret_nodes(section, passed or {})
    if root and REMOTE_STACK in text:
        found += _inline_secret_nodes(root)
    return mask_nodes(text, found)


def compose(text: str, loader: Value = yaml.SafeLoader) -> yaml.Node | None:
    """Parse YAML or JSON into nodes that know their positions. Raises PyYAML's errors."""
    # JSON may be indented with tabs, which YAML forbids. Spaces keep every position.
    root: yaml.Node | None = yaml.compose(text.replace("\t", " "), loader)
    return root


def mask_nodes(text: str, nodes: Iterable[yaml.Node]) -> str:
    """Return the text with each of these nodes masked. They must come from `compose(text)`."""
    pieces, done = [], 0
    for start, end in sorted({(node.start_mark.index, node.end_mark.index) for node in nodes}):
        # Through an alias, one value can lie within another.
        if start >= done:
            pieces += [text[done:start], f'"{MASK}"']
            done = start + len(text[start:end].rstrip())
    return "".join([*pieces, text[done:]])
