"""A parsed file, and the faults found in it so far."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from ..model.errors import Location, Problem, did_you_mean
from ..model.values import Value
from .reader import locate, parse

Keys = tuple[object, ...]


@lru_cache(maxsize=32)
def _parsed(text: str, file: str) -> tuple[Value, list[Problem]]:
    """Gathering and planning read the same text. Neither may change the data."""
    warnings: list[Problem] = []
    return parse(text, file, warnings), warnings


def text_of(value: Value) -> str:
    return "" if value is None else str(value)


class Document:
    def __init__(self, text: str, file: str, warnings: list[Problem]) -> None:
        self.file = file
        self.data, found = _parsed(text, file)
        self.problems: list[Problem] = []
        self.warnings = warnings
        warnings += found

    def at(self, keys: Sequence[object]) -> Location:
        return locate(self.data, self.file, keys)

    def report(self, keys: Keys, message: str) -> None:
        self.problems.append(self.at(keys).problem(message))

    def section(self, name: str) -> dict[str, Value]:
        """A top-level map, which may be left out or empty."""
        found = self.data.get(name) or {}
        if isinstance(found, dict):
            return found
        self.report((name,), f"'{name}' must be a map from names to definitions")
        return {}

    def check_keys(
        self, keys: Keys, entry: dict[str, Value], allowed: Collection[str], what: str = "key"
    ) -> bool:
        unknown = [key for key in entry if key not in allowed]
        for key in unknown:
            self.report((*keys, key), f"unknown {what} '{key}'{did_you_mean(key, allowed)}")
        return not unknown
