"""The text that stands where the user must still supply a value."""

from collections.abc import Iterator

from ..model.values import Value
from . import rules

PLACEHOLDER = f"<{rules.PLACEHOLDER}>"


def placeholders_in(
    value: Value, keys: tuple[str | int, ...] = (), *, bare: bool = False
) -> Iterator[tuple[str | int, ...]]:
    """Yield the keys that lead to each text which holds the placeholder.

    With `bare`, yield instead the texts that are just its word, without the angle brackets.
    """
    if isinstance(value, str):
        if value == rules.PLACEHOLDER if bare else PLACEHOLDER in value:
            yield keys
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from placeholders_in(item, (*keys, key), bare=bare)
