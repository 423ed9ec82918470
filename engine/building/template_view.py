"""A template's text, with its resources, parameters and function calls as they are written."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Literal

from ..editing.changes import change_values, value_at
from ..editing.entries import add_entries, read_data
from ..editing.outline import Outline, outline_of
from ..editing.template_text import free_name
from ..language.dialects import HOT, detect_dialect
from ..language.reader import parse
from ..model.errors import NotFound, Refused, did_you_mean
from ..model.schema import Property
from ..model.values import Value
from .type_index import TypeFacts, TypeIndex, schema_path
from .views import ValuePath

GROUP = "OS::Heat::ResourceGroup"
# By type of group: the property that defines its members.
MEMBER_PROPERTY = {GROUP: "resource_def", "OS::Heat::AutoScalingGroup": "resource"}
# The kinds of function that read a resource or a parameter.
_READING = ("parameter", "ref", "reference", "attribute")
_VERSION = "2021-04-16"
_EMPTY_LINE = re.compile(r"\ufeff?(---)?\s*(#.*)?")


@dataclass(frozen=True, slots=True)
class Reference:
    """A call that reads a resource or a parameter. `rest` is the attribute or path that follows."""

    target: Literal["resource", "parameter"]
    name: str
    rest: tuple[Value, ...] = ()


class TemplateView:
    """Reads one version of a template's text. Raises `Refused` if the text is no template."""

    def __init__(self, text: str, types: TypeIndex, file: str = "") -> None:
        """A text that holds only comments, blank lines and `---` is given a first line."""
        if all(_EMPTY_LINE.fullmatch(line) for line in text.splitlines()):
            end = "\r\n" if "\r\n" in text else "\n"
            needs_end = text.lstrip("\ufeff") and not text.endswith(("\n", "\r"))
            is_json = file.endswith(".json") and not text.lstrip("\ufeff").strip()
            first = f'{{{end}  "{HOT}": "{_VERSION}"{end}}}' if is_json else f"{HOT}: {_VERSION}"
            text += (end if needs_end else "") + first + end
        self.text, self.types, self._file = text, types, file
        try:
            self.data = read_data(text)
        except Refused:
            parse(text, file, [])  # This says at which line.
            raise
        self.dialect = detect_dialect(self.data, file)
        self.key = self.dialect.keyword
        self.resources, self.parameters = self.section("resources"), self.section("parameters")

    @cached_property
    def outline(self) -> Outline:
        return outline_of(self.text)

    @property
    def file_stem(self) -> str:
        return PurePath(self._file).stem

    def section(self, name: str) -> dict[str, Value]:
        found = self.data.get(self.key(name))
        return found if isinstance(found, dict) else {}

    # Changes, each of which gives a new view

    def with_text(self, text: str) -> "TemplateView":
        return TemplateView(text, self.types, self._file)

    def changed(self, changes: Mapping[ValuePath, Value]) -> "TemplateView":
        return self.with_text(change_values(self.text, changes)) if changes else self

    def extended(
        self, section: str, entries: Mapping[str, Value], row: int | None = None
    ) -> "TemplateView":
        """Return the template with new entries in a section, after the one at `row` if given."""
        if not entries:
            return self
        name, path = self.key(section), [self.key(section)]
        if name not in self.data:
            # A new section goes before those that usually follow it.
            order = [*map(self.key, ("parameters", "conditions", "resources", "outputs"))]
            keys, later = self.outline.root.keys, order[order.index(name) :]
            place = next((n for n, key in enumerate(keys) if key.value in later), 0)
            row = self.outline.position(keys[place - 1].start)[0] if place else None
            path, entries = [], {name: dict(entries)}
        return self.with_text(add_entries(self.outline, path, entries, row).apply(self.text))

    # Resources

    def require(self, name: str) -> dict[str, Value]:
        """Return a resource's definition. Raises `Refused` if it has none."""
        if name not in self.resources:
            hint = did_you_mean(name, self.resources)
            raise NotFound(f"The template has no resource '{name}'{hint}")
        if not isinstance(definition := self.resources[name], dict):
            raise Refused(f"The resource '{name}' is not a map. Mend that first.")
        return definition

    def type_of(self, name: str) -> str:
        return str(value_at(self.resources.get(name), [self.key("type")]) or "")

    def properties_of(self, name: str) -> dict[str, Value]:
        found = value_at(self.resources.get(name), [self.key("properties")])
        return found if isinstance(found, dict) else {}

    def property_path(self, name: str, path: ValuePath = ()) -> ValuePath:
        """Return the path of a resource's property from the top of the document."""
        return (self.key("resources"), name, self.key("properties"), *path)

    def depends_on(self, name: str) -> list[str]:
        found = value_at(self.resources.get(name), [self.key("depends_on")]) or []
        return [str(item) for item in (found if isinstance(found, list) else [found])]

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each resource's name."""
        node = self.outline.find([self.key("resources")])
        return {key.value: self.outline.position(key.start)[0] for key in node.keys} if node else {}

    def facts_of(self, name: str) -> TypeFacts:
        return self.facts_for(self.type_of(name), self.properties_of(name))

    def facts_for(self, type_name: str, properties: Value) -> TypeFacts:
        """Return a type's facts. A group's include those of the member that `properties` define."""
        facts = self.types.facts(type_name)
        key = MEMBER_PROPERTY.get(facts.implementation, "")
        if not isinstance(member_type := value_at(properties, [key, "type"]), str):
            return facts
        member, prefix = self.types.facts(member_type), f"{key}.properties."
        parts = {
            "type": Property("string", True),
            "properties": Property("map", properties=member.properties or None),
            "metadata": Property("map"),
        }
        return replace(
            facts,
            properties={**facts.properties, key: Property("map", True, properties=parts)},
            references={prefix + path: kind for path, kind in member.references.items()},
            secret=tuple(prefix + path for path in member.secret),
            unsupported=tuple(prefix + path for path in member.unsupported),
        )

    def free_name(self, stem: str, taken: set[str] | None = None) -> str:
        """Return a name, in the style of the format, that no resource or parameter has."""
        stem, names = self.key(stem), {*self.resources, *self.parameters, *(taken or ())}
        return free_name(stem, names, "_" if self.dialect.hot else "")

    def check_new_name(self, name: str) -> None:
        """Raise `Refused` unless a new resource or parameter may have this name."""
        if not (name and name.isprintable()) or "/" in name or name in ("<<", "="):
            raise Refused("A name must not be empty, and must hold no '/' or control character.")
        if name in self.resources or name in self.parameters:
            raise Refused(f"The name '{name}' is taken.")

    # Function calls

    def is_call(self, value: Value) -> bool:
        is_single = isinstance(value, dict) and len(value) == 1
        return is_single and next(iter(value)) in self.dialect.functions

    def reference_in(self, value: Value) -> Reference | None:
        """Return what a value reads, if it is a call that names a resource or a parameter."""
        if not self.is_call(value):
            return None
        [(function, given)] = value.items()
        name, *rest = given if isinstance(given, list) and given else [given]
        kind = self.dialect.functions[function].kind
        if not isinstance(name, str | int) or kind not in _READING:
            return None
        name = str(name)
        if kind == "parameter" or (kind == "ref" and name not in self.resources):
            return Reference("parameter", name, tuple(rest))
        # `get_attr: [web]` reads all attributes.
        return Reference("resource", name, tuple(rest or [None] * (kind == "attribute")))

    def resource_in(self, value: Value) -> str | None:
        found = self.reference_in(value)
        return found.name if found and found.target == "resource" else None

    def call(self, reference: Reference) -> Value:
        """Return the function call that reads a resource or a parameter."""
        hot, name, rest = self.dialect.hot, reference.name, reference.rest
        if reference.target == "parameter":
            return {"get_param" if hot else "Ref": [name, *rest] if rest else name}
        if rest:
            keys = [] if rest == (None,) else rest
            return {"get_attr" if hot else "Fn::GetAtt": [name, *keys]}
        return {"get_resource" if hot else "Ref": name}

    def references(
        self, value: Value, path: ValuePath = ()
    ) -> Iterator[tuple[ValuePath, Reference]]:
        """Yield each reference within a value, with its path. Outer ones come first."""
        if isinstance(value, dict):
            if found := self.reference_in(value):
                yield path, found
            for key, item in value.items():
                yield from self.references(item, (*path, key))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from self.references(item, (*path, index))

    def all_references(self) -> Iterator[tuple[ValuePath, Reference]]:
        """Yield the references in the resources and the outputs, with their paths from the top."""
        for section in ("resources", "outputs"):
            yield from self.references(self.section(section), (self.key(section),))

    def rewritten(self, value: Value, rewrite: Callable[[Reference], Value]) -> Value:
        """Return a copy of a value, with each reference replaced unless `rewrite` gives None."""
        if isinstance(value, list):
            return [self.rewritten(item, rewrite) for item in value]
        if not isinstance(value, dict):
            return value
        copy = {key: self.rewritten(item, rewrite) for key, item in value.items()}
        found = self.reference_in(copy)
        return copy if not found or (new := rewrite(found)) is None else new

    @cached_property
    def needs(self) -> dict[str, set[str]]:
        """By resource: those that it refers to or depends on."""
        return {
            name: {r.name for _, r in self.references(definition) if r.target == "resource"}
            | {*self.depends_on(name)}
            for name, definition in self.resources.items()
        }

    @cached_property
    def needed_by(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for name, needs in self.needs.items():
            for needed in needs:
                found.setdefault(needed, set()).add(name)
        return found

    @cached_property
    def parameter_uses(self) -> dict[str, tuple[str, str]]:
        """By parameter: the kind of object that it is used to name, and the path of that use."""
        uses: dict[str, tuple[str, str]] = {}
        for name in self.resources:
            for path, found in self.references(self.properties_of(name)):
                is_parameter = found.target == "parameter" and not found.rest
                if is_parameter and (kind := self.facts_of(name).references.get(schema_path(path))):
                    uses.setdefault(found.name, (kind, schema_path(path)))
        return uses


def reachable(needs: Mapping[str, set[str]], names: set[str]) -> set[str]:
    """Return all that the named resources need, directly or through others."""
    found, waiting = set[str](), list(names)
    while waiting:
        new = needs.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found
