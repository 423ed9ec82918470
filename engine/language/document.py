"""A parsed YAML or JSON file, and the problems found in it so far."""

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
    """Decorate `read(text, file)` to cache its result or error for each file's latest text.

    One apply asks for the same file three times.
    """

    @lru_cache(maxsize=_CACHED_FILES)
    def outcomes(file: str) -> dict[str, _Read | InvalidInput]:
        return {}

    def cached(text: str, file: str) -> _Read:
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

    return cached


@cache_by_text
def _parse_cached(text: str, file: str) -> tuple[Value, list[Problem]]:
    """Return a file's data and its warnings. The data is shared, so callers must not change it."""
    warnings: list[Problem] = []
    return parse(text, file, warnings), warnings


def text_or_empty(value: Value) -> str:
    return "" if value is None else str(value)


class Document:
    """A parsed file that collects the errors and warnings of whoever reads its data."""

    def __init__(self, text: str, file: str, warnings: list[Problem]) -> None:
        self.file = file
        self.data, found = _parse_cached(text, file)
        self.problems: list[Problem] = []
        self.warnings = warnings
        warnings += found

    def locate(self, keys: Sequence[object]) -> Location:
        return locate(self.data, self.file, keys)

    def report(self, keys: Keys, message: str) -> None:
        """Record an error at the place that `keys` lead to."""
        self.problems.append(self.locate(keys).problem(message))

    def warn(self, keys: Keys, message: str) -> None:
        self.warnings.append(self.locate(keys).problem(message))

    def section(self, name: str) -> dict[str, Value]:
        """Return the top-level map `name`, or an empty one. Anything but a map is reported."""
        found = self.data.get(name) or {}
        if isinstance(found, dict):
            return found
        self.report((name,), f"'{name}' must be a map from names to definitions")
        return {}

    def check_keys(
        self, keys: Keys, entry: dict[str, Value], allowed: Collection[str], what: str = "key"
    ) -> bool:
        """Report each key of `entry` that is not allowed, and return whether all were."""
        unknown = [key for key in entry if key not in allowed]
        for key in unknown:
            self.report((*keys, key), f"unknown {what} '{key}'{did_you_mean(key, allowed)}")
        return not unknown
