"""The text that stands where the user must still supply a value."""

from collections.abc import Iterator

from ..model.values import Value

PLACEHOLDER = "<change-me>"


def placeholders_in(
    value: Value, keys: tuple[str | int, ...] = ()
) -> Iterator[tuple[str | int, ...]]:
    """Yield the keys that lead to each text which holds the placeholder."""
    if isinstance(value, str):
        if PLACEHOLDER in value:
            yield keys
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from placeholders_in(item, (*keys, key))
