"""A parsed file, and the faults found in it so far."""

from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import TypeVar

from ..model.errors import InvalidInput, Location, Problem, did_you_mean
from ..model.values import Value
from .reader import locate, parse

Keys = tuple[object, ...]
_Read = TypeVar("_Read")
_CACHED_FILES = 512


def cache_by_text(read: Callable[[str, str], _Read]) -> Callable[[str, str], _Read]:
    """Keeps the outcome for each file's latest text, which an apply asks for three times."""

    @lru_cache(maxsize=_CACHED_FILES)
    def outcomes(file: str) -> dict[str, _Read | InvalidInput]:
        return {}

    def remembering(text: str, file: str) -> _Read:
        known = outcomes(file)
        found = known.get(text)
        if found is None:
            known.clear()
            try:
                found = known[text] = read(text, file)
            except InvalidInput as error:
                found = known[text] = type(error)(error.problems)
        if isinstance(found, InvalidInput):
            raise type(found)(found.problems)
        return found

    return remembering


@cache_by_text
def _parse_cached(text: str, file: str) -> tuple[Value, list[Problem]]:
    """The data is shared, so nothing may change it."""
    warnings: list[Problem] = []
    return parse(text, file, warnings), warnings


def text_or_empty(value: Value) -> str:
    return "" if value is None else str(value)


class Document:
    def __init__(self, text: str, file: str, warnings: list[Problem]) -> None:
        self.file = file
        self.data, found = _parse_cached(text, file)
        self.problems: list[Problem] = []
        self.warnings = warnings
        warnings += found

    def locate(self, keys: Sequence[object]) -> Location:
        return locate(self.data, self.file, keys)

    def report(self, keys: Keys, message: str) -> None:
        self.problems.append(self.locate(keys).problem(message))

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
