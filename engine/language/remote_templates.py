"""Finds the templates that `OS::Heat::Stack` is given as text, since those may hold secrets."""

from collections.abc import Iterator

from ..model.values import Value
from .secret_properties import maps_in, may_have_secret_property

REMOTE_STACK = "OS::Heat::Stack"


def may_hold_secret(text: str) -> bool:
    """Return whether a template's text may hold a secret. It is quick, and a yes can be wrong."""
    return "hidden" in text or "NoEcho" in text or may_have_secret_property(text)


def remote_stack_properties(resources: Value) -> Iterator[dict[str, Value]]:
    """Yield the properties of each remote stack, at any depth, whose template is plain text."""
    for resource in maps_in(resources):
        given = resource.get("properties", resource.get("Properties"))
        is_remote = resource.get("type", resource.get("Type")) == REMOTE_STACK
        if is_remote and isinstance(given, dict) and isinstance(given.get("template"), str):
            yield given
