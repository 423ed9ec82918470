"""The one-line descriptions of properties, from the `properties.yaml` in each service's package."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import yaml

from ..clouds.discovery import SERVICES_PACKAGE
from .catalog import implementation_of
from .registry import service_of


@cache
def service_descriptions(service: str) -> Mapping[str, Mapping[str, str]]:
    """Return a service's lines, by type and dotted path. Those under `*` hold for all its types."""
    file = files(SERVICES_PACKAGE) / service / "properties.yaml"
    if not file.is_file():
        return {}
    return dict(yaml.load(file.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader)))


def property_descriptions(type_name: str) -> dict[str, str]:
    """Return the lines for one of Heat's types, by dotted path."""
    name = implementation_of(type_name)
    lines = service_descriptions(service_of(name) or "")
    return {**lines.get("*", {}), **lines.get(name, {})}
