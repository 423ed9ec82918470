"""Reads the texts about types that each service's package holds.

`properties.yaml` has one line on each property. `notes.yaml` has what an operator should know about
a type: its limits, what deleting it does, and how it differs from Heat's.
"""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from ..clouds.discovery import SERVICES_PACKAGE
from .catalog import implementation_of
from .registry import service_of


@cache
def _read(service: str, name: str) -> Mapping[str, Any]:
    """Return a YAML file of a service's package, or an empty map if it has no such file."""
    file = files(SERVICES_PACKAGE) / service / name
    if not file.is_file():
        return {}
    return dict(yaml.load(file.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)))


def service_descriptions(service: str) -> Mapping[str, Mapping[str, str]]:
    """Return a service's lines, by type and dotted path. Those under `*` hold for all its types."""
    return _read(service, "properties.yaml")


def service_notes(service: str) -> Mapping[str, Sequence[str]]:
    """Return a service's notes. Each key lists type names or patterns, separated by spaces."""
    return _read(service, "notes.yaml")


def type_notes(type_name: str) -> list[str]:
    """Return the notes on one of Heat's types, in the order of their file."""
    name = implementation_of(type_name)
    return [
        note
        for patterns, notes in service_notes(service_of(name)).items()
        if any(fnmatchcase(name, pattern) for pattern in patterns.split())
        for note in notes
    ]


def property_descriptions(type_name: str) -> dict[str, str]:
    """Return the lines for one of Heat's types, by dotted path."""
    name = implementation_of(type_name)
    lines = service_descriptions(service_of(name) or "")
    return {**lines.get("*", {}), **lines.get(name, {})}
