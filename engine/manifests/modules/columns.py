"""Selects and renames the fields of records."""

from itertools import takewhile

from ...model.values import Value
from ..errors import TaskFailed


def value_at(value: Value, keys: list[str]) -> Value:
    """Return the value that `keys` lead to, or None. A name applies to every item of a list."""
    if not keys:
        return value
    if isinstance(value, list):
        if keys[0].isdecimal():
            return value_at(value[int(keys[0])], keys[1:]) if int(keys[0]) < len(value) else None
        return [value_at(item, keys) for item in value]
    if not isinstance(value, dict):
        return None
    # A tag's name may have dots of its own.
    whole = ".".join(keys)
    return value[whole] if whole in value else value_at(value.get(keys[0]), keys[1:])


class ColumnSelection:
    """A list of columns, each written `path` or `path|alias`, to pick from records."""

    def __init__(self, rules: Value, aliases: bool = True) -> None:
        if not rules or not isinstance(rules, list):
            raise TaskFailed("the columns must be a list, each `path` or `path|alias`")
        self._paths: dict[str, list[str]] = {}
        for rule in rules:
            path, _, alias = map(str.strip, str(rule).partition("|"))
            name = (alias if aliases else path.rpartition(".")[2]) if alias else path
            self._paths[name] = path.split(".")

    @property
    def fields(self) -> list[str]:
        """The paths to request from a service, cut off at their first list index."""
        starts = (takewhile(lambda key: not key.isdecimal(), keys) for keys in self._paths.values())
        return sorted({".".join(keys) for keys in starts})

    def select(self, record: Value) -> dict[str, Value]:
        return {name: value_at(record, keys) for name, keys in self._paths.items()}
