"""Finds a manifest's unquoted values that YAML changes, such as `1.10`, `0123` and `NO`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from ...language.document import Document, Keys
from ...language.reader import written_key, written_text
from ...language.unquoted import UnquotedValue, ambiguity_message
from ...model.errors import Problem
from ...model.values import Value
from .secret_names import is_secret_name

# Nobody means these as text.
_PLAIN = ("true", "false", "null", "~", "")


@dataclass(frozen=True, slots=True)
class AmbiguousValue(UnquotedValue):
    """An unquoted key or value of a manifest that YAML reads differently from how it is written."""

    # The keys that lead to it, without the indexes of lists, which shift as tasks are added.
    names: tuple[str, ...]

    def problem(self, secret: bool = False) -> Problem:
        """Return the error for it. That quotes both readings, unless the value may be a secret."""
        secret = secret or any(map(is_secret_name, self.names))
        advice = "" if secret else f", or write {json.dumps(self.value)}"
        return self.place.problem(ambiguity_message(self.written, self.value, secret) + advice)


def find_ambiguous(document: Document, keys: Keys, container: Value) -> Iterator[AmbiguousValue]:
    """Yield the ambiguous keys and values in the entry at the path `keys`, at any depth.

    `container` is the map or list that holds that entry.
    """
    value = container[keys[-1]]
    names = tuple(key for key in keys if isinstance(key, str))
    if (key := written_key(container, keys[-1]) or "").lower() not in _PLAIN:
        yield AmbiguousValue(document.locate(keys), key, keys[-1], names)
    if isinstance(value, dict | list):
        for inner in value if isinstance(value, dict) else range(len(value)):
            yield from find_ambiguous(document, (*keys, inner), value)
    elif (written := written_text(container, keys[-1]) or "").lower() not in _PLAIN:
        yield AmbiguousValue(document.locate(keys), written, value, names)
