"""Finds a manifest's unquoted values that YAML changes, such as `1.10`, `0123` and `NO`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...language.document import Document, Keys
from ...language.reader import written_key, written_text
from ...language.unquoted import ambiguity_message
from ...model.errors import Location, Problem
from ...model.values import Value
from .secret_names import is_secret_name

# Nobody means these as text.
_PLAIN = ("true", "false", "null", "~", "")


@dataclass(frozen=True, slots=True)
class UnquotedManifestValue:
    location: Location
    # The keys that lead to it, without the indexes of lists, which shift as tasks are added.
    names: tuple[str, ...]
    written: str = field(repr=False)
    value: Value = field(repr=False)

    def problem(self, secret: bool = False) -> Problem:
        """Gives both readings, unless it is known to be `secret` or has a secret's name."""
        if secret or any(map(is_secret_name, self.names)):
            return self.location.problem(ambiguity_message(self.written, self.value, secret=True))
        plain = json.dumps(self.value)
        return self.location.problem(
            f"{ambiguity_message(self.written, self.value)}, or write {plain}"
        )


def find_unquoted(
    document: Document, keys: Keys, container: Value
) -> Iterator[UnquotedManifestValue]:
    """Those at or below `keys`, the last of which is a key or an index of `container`."""
    value = container[keys[-1]]
    names = tuple(key for key in keys if isinstance(key, str))
    if (key := written_key(container, keys[-1]) or "").lower() not in _PLAIN:
        yield UnquotedManifestValue(document.locate(keys), names, key, keys[-1])
    if isinstance(value, dict | list):
        for inner in value if isinstance(value, dict) else range(len(value)):
            yield from find_unquoted(document, (*keys, inner), value)
    elif (written := written_text(container, keys[-1]) or "").lower() not in _PLAIN:
        yield UnquotedManifestValue(document.locate(keys), names, written, value)
