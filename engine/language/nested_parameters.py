"""Finds the values that a template passes to the parameters of its nested templates."""

import posixpath
from collections.abc import Collection, Iterator

from ..model.values import Value
from .reader import written_text


def find_passing_maps(
    resources: Value, file: str, mapped: Collection[str], name: str
) -> Iterator[dict[str, Value]]:
    """Yield each map in which a resource gives the parameter `name` of the template `file`.

    The members of groups count too. `mapped` are the types that a registry may map to that file.
    """
    if isinstance(resources, list):
        for item in resources:
            yield from find_passing_maps(item, file, mapped, name)
    elif isinstance(resources, dict):
        kinds: Value = [resources.get("type", resources.get("Type"))]
        given = resources.get("properties", resources.get("Properties"))
        if isinstance(given, dict) and "TemplateURL" in given:
            kinds, given = [given["TemplateURL"]], given.get("Parameters")
        elif isinstance(given, dict) and kinds == ["OS::Heat::Stack"]:
            text = given.get("template")
            named = text.get("get_file") if isinstance(text, dict) else None
            kinds, given = [named] if isinstance(named, str) else None, given.get("parameters")
        elif isinstance(given, dict) and kinds == ["OS::Heat::ResourceChain"]:
            kinds, given = given.get("resources"), given.get("resource_properties")
        if isinstance(given, dict) and name in given and _may_name_file(kinds, file, mapped):
            yield given
        yield from find_passing_maps([*resources.values()], file, mapped, name)


def _may_name_file(kinds: Value, file: str, mapped: Collection[str]) -> bool:
    """Return whether any of the resource types `kinds` may refer to the template `file`.

    If `kinds` is not a list, as when a function computes it, the answer is yes.
    """
    return not isinstance(kinds, list) or any(
        kind in mapped or posixpath.basename(kind) == posixpath.basename(file)
        for kind in kinds
        if isinstance(kind, str)
    )


def literal_values(container: Value, key: Value, functions: Collection[str]) -> Iterator[Value]:
    """Yield the values that are written out under `key`, leaving out calls of `functions`."""
    value = container[key]
    if isinstance(value, dict) and len(value) == 1 and next(iter(value)) in functions:
        return
    if isinstance(value, dict | list):
        for inner in value if isinstance(value, dict) else range(len(value)):
            yield from literal_values(value, inner, functions)
    else:
        yield from (value, written_text(container, key))
