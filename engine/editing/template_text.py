"""Adds resources to the text of a template, in the template's own format."""

import re
from collections.abc import Container, Mapping, Sequence
from itertools import count
from pathlib import PurePath

from ..language.dialects import AWS, HEAT
from ..model.values import Value
from .entries import TextEdit, add_entries, read_data
from .outline import Outline


class TemplateText:
    """The text of a HOT or CloudFormation-style template. Raises `Refused` for any other text."""

    def __init__(self, text: str) -> None:
        self.outline = Outline(text)
        self._data = read_data(text)
        self.is_cfn = AWS in self._data or HEAT in self._data
        self._cased = str.title if self.is_cfn else str.lower

    def names(self, section: str = "") -> set[str]:
        """Return the names in one section, such as `resources`, or by default in all of them."""
        parts = [self._data.get(self._cased(section))] if section else self._data.values()
        return {name for part in parts if isinstance(part, dict) for name in part}

    def reference(self, resource: str, attribute: str | None = None) -> Value:
        """Return the function call that gives a resource's id, or one of its attributes."""
        if attribute:
            return {"Fn::GetAtt" if self.is_cfn else "get_attr": [resource, attribute]}
        return {"Ref" if self.is_cfn else "get_resource": resource}

    def definition(
        self, type_name: str, properties: Mapping[str, Value], depends_on: Sequence[str] = ()
    ) -> dict[str, Value]:
        """Return a resource's definition, without the keys that would be empty."""
        needs = depends_on[0] if len(depends_on) == 1 else list(depends_on)
        keys = {
            self._cased("type"): type_name,
            "DependsOn" if self.is_cfn else "depends_on": needs,
            self._cased("properties"): properties,
        }
        return {key: value for key, value in keys.items() if value}

    def add_resources(self, definitions: Mapping[str, Value], row: int | None = None) -> TextEdit:
        """Return the edit that adds resources after the one at `row`, or else after the last."""
        return add_entries(self.outline, [self._cased("resources")], definitions, row)


def type_stem(type_name: str) -> str:
    """Return the last part of a type's name in snake case, such as `floating_ip`."""
    words = _last(type_name).replace("QoS", "Qos").replace("IPsec", "Ipsec")
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", words).lower()


def _last(type_name: str) -> str:
    return re.sub(r"\W", "_", PurePath(type_name).stem.rpartition("::")[2])


def free_name(stem: str, taken: Container[str], separator: str = "_") -> str:
    """Return `stem`, with the lowest number that makes it differ from the `taken` names."""
    names = (f"{stem}{separator}{n}" if n > 1 else stem for n in count(1))
    return next(name for name in names if name not in taken)
