"""Renames a resource in the text of a template or an environment, leaving all else as written."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

import yaml

from .masking import compose

_PLAIN = re.compile(r"[A-Za-z_][\w-]*")


def rename_in_template(text: str, old: str, new: str) -> str | None:
    """Return the text with a resource and all references to it renamed, or None if that fails.

    A template that has no such resource, or has one of the new name too, is returned as it is.
    """
    root = _compose(text)
    cfn = _child(root, "Resources") is not None
    resources = _child(root, "Resources" if cfn else "resources")
    if _key(resources, old) is None or _key(resources, new) is not None:
        return text
    first_hot = getattr(_child(root, "heat_template_version"), "value", None) == "2013-05-23"
    functions = {"Ref", "Fn::GetAtt"} if cfn or first_hot else set()
    functions |= set() if cfn else {"get_resource", "get_attr"}
    names = [_key(resources, old)]
    for node in _walk([resources, _child(root, "Outputs" if cfn else "outputs")]):
        for key, value in _entries(node):
            if isinstance(key.value, str) and key.value in functions:
                names += _items(value)[:1]
    for _, resource in _entries(resources):
        # A resource may get its `depends_on` from a map that it merges in.
        for source in [resource, *_items(_child(resource, "<<"))]:
            names += _items(_child(source, "DependsOn" if cfn else "depends_on"))
    return _replace_names(text, names, old, new)


def rename_in_environment(text: str, path: Sequence[str], new: str) -> str | None:
    """Return the text with the registry's entry for one resource renamed, or None if that fails."""
    entries = _compose(text)
    for name in ("resource_registry", "resources", *path[:-1]):
        entries = _child(entries, name)
    return _replace_names(text, [_key(entries, path[-1])], path[-1], new)


def _compose(text: str) -> yaml.Node | None:
    try:
        return compose(text)
    except (yaml.YAMLError, RecursionError):
        return None


def _entries(node: yaml.Node | None) -> list[tuple[yaml.Node, yaml.Node]]:
    return list(node.value) if isinstance(node, yaml.MappingNode) else []


def _items(node: yaml.Node | None) -> list[yaml.Node | None]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else [node]


def _key(node: yaml.Node | None, name: str) -> yaml.Node | None:
    return next((key for key, _ in reversed(_entries(node)) if key.value == name), None)


def _child(node: yaml.Node | None, name: str) -> yaml.Node | None:
    return next((value for key, value in reversed(_entries(node)) if key.value == name), None)


def _walk(roots: Iterable[yaml.Node | None]) -> Iterator[yaml.Node]:
    """Yield every node below these once, however many aliases lead to it."""
    waiting, seen = list(roots), set()
    while waiting:
        if (node := waiting.pop()) and id(node) not in seen:
            seen.add(id(node))
            yield node
            waiting += node.value if isinstance(node, yaml.SequenceNode) else ()
            waiting += (value for _, value in _entries(node))


def _replace_names(text: str, names: Iterable[yaml.Node | None], old: str, new: str) -> str | None:
    spans = {(n.start_mark.index, n.end_mark.index) for n in names if n and n.value == old}
    plain = _PLAIN.fullmatch(new) and yaml.safe_load(new) == new
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        written = text[start:end]
        if written not in (old, f"'{old}'", json.dumps(old, ensure_ascii=False)):
            return None  # It may have an anchor, through which it is used for something else.
        spelt = new if plain and written == old else json.dumps(new, ensure_ascii=False)
        pieces += [text[done:start], spelt]
        done = end
    return "".join([*pieces, text[done:]])
