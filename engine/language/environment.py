"""Reads environment files, and merges the parameter values of several."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from ..model.errors import Location, did_you_mean
from ..model.properties import plain_copy
from ..model.values import Value, format_value
from .document import Document, Keys
from .file_keys import TEMPLATE_SUFFIXES, file_key
from .parameters import LIST
from .registry import Registry, RegistryEntry, ResourceOverrides

_STRATEGIES = "parameter_merge_strategies"
_SECTIONS: dict[str, type] = {
    "parameters": dict,
    "parameter_defaults": dict,
    "resource_registry": dict,
    _STRATEGIES: dict,
    "encrypted_param_names": list,
    "event_sinks": list,
}
_CHOICES = {
    "hooks": [
        f"{t}-{action}" for t in ("pre", "post") for action in ("create", "update", "delete")
    ],
    "restricted_actions": ["update", "replace"],
}


@dataclass(frozen=True, slots=True)
class Environment:
    """The result of merging all of a stack's environment files."""

    parameters: dict[str, Value] = field(repr=False)
    parameter_defaults: dict[str, Value] = field(repr=False)
    registry: Registry
    # Where each value was last set, by section and parameter.
    places: dict[tuple[str, str], Location]
    # Maps the place of a value that was merged into an earlier one to that earlier one's place.
    merged_with: dict[Location, Location]


class EnvironmentFile:
    """One environment file. Errors in it are added to its document's `problems`."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.sections: dict[str, Value] = {name: kind() for name, kind in _SECTIONS.items()}
        if isinstance(document.data, dict):
            self._read_sections()
        elif document.data is not None:
            document.report((), "an environment is a map with sections such as 'parameters'")
        registry = self.sections["resource_registry"]
        self._base = document.file
        if isinstance(registry.get("base_url"), str):
            self._base = file_key(registry["base_url"].rstrip("/") + "/_", document.file)
        top = {k: v for k, v in registry.items() if k not in ("base_url", "resources")}
        self.entries = self._read_overrides(("resource_registry",), top).entries
        # As in Heat, only the global environment can take a type away from everybody.
        is_global = PurePath(document.file).parent.name == "environment.d"
        self.removed = [str(key) for key, value in top.items() if is_global and value is None]
        self.resources: Mapping[str, ResourceOverrides] | None = None
        if isinstance(registry.get("resources"), dict):
            keys = ("resource_registry", "resources")
            self.resources = self._read_overrides(keys, registry["resources"]).members
        elif registry.get("resources") is not None:
            document.report(("resource_registry", "resources"), "expected a map of resource names")

    def _read_sections(self) -> None:
        document = self.document
        document.check_keys((), document.data, _SECTIONS, "section")
        for name, kind in _SECTIONS.items():
            found = document.data.get(name, kind())
            if isinstance(found, kind):
                self.sections[name] = found
            elif found is None:
                document.report((name,), f"the section '{name}' is empty; remove it")
            elif found:
                document.report((name,), f"expected a {'map' if kind is dict else 'list'}")
        if self.sections["event_sinks"]:
            message = "'event_sinks' is not supported, so no events are sent there"
            document.warn(("event_sinks",), message)

    def _read_overrides(self, keys: Keys, data: dict[str, Value]) -> ResourceOverrides:
        entries: dict[str, RegistryEntry] = {}
        members, chosen = {}, {}
        for key, value in data.items():
            place = (*keys, key)
            if value is None:
                if key.endswith("*"):
                    entries = {k: e for k, e in entries.items() if not k.startswith(key[:-1])}
            elif key in _CHOICES:
                chosen[key] = self._read_choices(place, value, _CHOICES[key])
            elif isinstance(value, dict):
                members[str(key)] = self._read_overrides(place, value)
            elif not isinstance(value, str):
                self.document.report(place, "expected the name of a type or of a template file")
            else:
                is_file = value.endswith(TEMPLATE_SUFFIXES)
                target = file_key(value, self._base) if is_file else value
                entries[key] = RegistryEntry(target, is_file, self.document.locate(place))
        return ResourceOverrides(entries, members=members, **chosen)

    def _read_choices(self, keys: Keys, value: Value, choices: list[str]) -> frozenset[str]:
        names = value if isinstance(value, list) else [value]
        for name in names:
            if name not in choices:
                message = f"{format_value(name)} must be one of {', '.join(choices)}"
                self.document.report(keys, message + did_you_mean(name, choices))
        return frozenset(name for name in names if name in choices)

    def templates(self) -> Iterator[RegistryEntry]:
        """Yield every registry entry, at any depth, that maps a type to a template file."""
        pending = [ResourceOverrides(self.entries, members=self.resources or {})]
        while pending:
            level = pending.pop()
            yield from (entry for entry in level.entries.values() if entry.is_template)
            pending += level.members.values()


class ParameterMerger:
    """Merges the parameter values of environment files in order, by their merge strategies.

    `type_of` gives the type of a parameter that any of the stack's templates declares.
    `given_directly` says that some parameters were also given outside the files.
    """

    def __init__(self, type_of: Callable[[str], str | None], given_directly: bool) -> None:
        self._type_of = type_of
        self._given_directly = given_directly
        self._strategies: dict[str, str] = {}
        self.values: dict[str, dict[str, Value]] = {"parameters": {}, "parameter_defaults": {}}
        self.places: dict[tuple[str, str], Location] = {}
        self.merged_with: dict[Location, Location] = {}

    def add(self, file: EnvironmentFile) -> None:
        document = file.document
        for section, merged in self.values.items():
            # Heat takes all the values that come first. From later files it takes only those of
            # declared parameters.
            first = not merged and not (section == "parameters" and self._given_directly)
            for name, value in file.sections[section].items():
                kind = self._type_of(name)
                if kind is None and not first and section == "parameters":
                    message = f"no template has a parameter '{name}', so its value is ignored"
                    document.warn((section, name), message)
                    continue
                if value is None and not first:
                    continue
                try:
                    strategy = self._strategy(file, name) if kind and value is not None else None
                    value, place = plain_copy(value), document.locate((section, name))
                    if not first and kind and strategy != "overwrite":
                        value = _merge(kind, merged.get(name), value, strategy == "deep_merge")
                        if self.places.get((section, name), place) != place:
                            self.merged_with.setdefault(place, self.places[section, name])
                    merged[str(name)] = value
                    self.places[section, name] = place
                except ValueError as error:
                    document.report((section, name), f"parameter '{name}': {error}")

    def _strategy(self, file: EnvironmentFile, name: str) -> str:
        """Return a parameter's merge strategy. Raises ValueError if an earlier file had another."""
        stated = file.sections[_STRATEGIES]
        fallback = stated.get("default", "overwrite")
        strategy = stated.get(name, self._strategies.get(name, fallback))
        if strategy not in ("overwrite", "merge", "deep_merge"):
            message = f"unknown merge strategy {format_value(strategy)}, so the default is used"
            file.document.warn((_STRATEGIES, name if name in stated else "default"), message)
            strategy = fallback if fallback in ("merge", "deep_merge") else "overwrite"
        if self._strategies.setdefault(name, strategy) != strategy:
            earlier = self._strategies[name]
            raise ValueError(
                f"its merge strategy is '{strategy}', but '{earlier}' in an earlier file"
            )
        return str(strategy)


def _merge(kind: str, old: Value, new: Value, deep: bool) -> Value:
    if kind not in ("json", "string", LIST):
        raise ValueError(f"a {kind} parameter cannot be merged")
    try:
        if kind == "json":
            return _merge_maps(_parse_if_json_text(old), _parse_if_json_text(new), deep)
        if not isinstance(new, str | list):
            raise TypeError
        return "".join([old or "", new]) if kind == "string" else _merge_lists(old, new)  # type: ignore[list-item]
    except (TypeError, AttributeError, ValueError, RecursionError):
        raise ValueError("its value cannot be merged with the earlier one") from None


def _parse_if_json_text(value: Value) -> Value:
    return json.loads(value) if value and isinstance(value, str) else value


def _merge_lists(old: Value, new: Value) -> Value:
    if not old:
        return new
    return old + new if isinstance(new, list) else ",".join([old, new])


def _merge_maps(old: Value, new: Value, deep: bool) -> Value:
    if not old:
        return new
    merged = {**old}
    for key, value in new.items():
        if deep and isinstance(value, dict):
            merged[key] = _merge_maps(old.get(key), value, deep)
        elif deep and isinstance(value, list):
            merged[key] = _merge_lists(old.get(key), value)
        elif deep and isinstance(value, str):
            merged[key] = old.get(key, "") + value
        elif value is not None:
            merged[key] = value
    return merged
