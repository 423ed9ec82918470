"""Knows which words belong at each path of a template, and what its properties are for."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from ..language.dialects import AWS, HEAT, HOT, VERSIONS, Dialect, detect_dialect
from ..model.constraints import AllowedValues
from ..model.errors import Refused
from ..model.schema import Property
from ..model.type_views import TypeProperty
from ..model.values import format_value
from ..planning.type_catalog import type_purpose
from .cloud_choices import CloudChoices
from .scanner import CursorWord, ScannedText
from .template_view import MEMBER_PROPERTY
from .type_index import EXTERNAL_PATHS, TypeIndex, schema_path
from .views import ValuePath

# By section: the keys of its entries. The key "" stands for the top of the file.
_HOT_KEYS = {
    "": f"{HOT} description parameter_groups parameters conditions resources outputs",
    "parameters": "type default description label hidden constraints immutable tags",
    "resources": "type properties depends_on condition metadata update_policy deletion_policy "
    "external_id",
    "outputs": "value description condition",
}
_CFN_KEYS = {
    "": "Description Parameters Mappings Conditions Resources Outputs",
    "parameters": "Type Default Description NoEcho AllowedValues AllowedPattern MinLength "
    "MaxLength MinValue MaxValue",
    "resources": "Type Properties DependsOn Condition Metadata UpdatePolicy DeletionPolicy",
    "outputs": "Value Description Condition",
}
# The keys whose value starts on the next line.
_BLOCKS = "parameter_groups parameters conditions resources outputs properties constraints"
_HOT_PARAMETER_TYPES = "string number boolean comma_delimited_list json"
_CFN_PARAMETER_TYPES = "String Number Boolean CommaDelimitedList Json"
_COMMON_KINDS = ("parameter", "reference", "ref", "attribute")


@dataclass(frozen=True, slots=True)
class Suggestion:
    """A word that belongs at the cursor, before it is matched with what has been typed."""

    label: str
    detail: str = ""
    explanation: str = ""
    # What follows a key's colon, or the punctuation that follows a value in a call's brackets.
    then: str = ""
    is_key: bool = False
    is_call: bool = False
    # False for a number or a boolean, which must not be quoted.
    is_text: bool = True


class _PropertyPlace(NamedTuple):
    """A path within the properties of a resource or of a group's member."""

    type: str
    # The path below `properties`. It is empty for the properties as a whole.
    below: ValuePath


@dataclass
class TemplateWords:
    """Looks up suggestions and explanations in one scanned text."""

    text: ScannedText
    types: TypeIndex
    type_names: Callable[[], Sequence[str]]
    cloud: Callable[[], CloudChoices]
    dialect: Dialect = field(init=False)

    def __post_init__(self) -> None:
        try:
            self.dialect = detect_dialect(self.text.children(()), "")
        except Refused:
            self.dialect = detect_dialect({HOT: VERSIONS[HOT][-1]}, "")
        self._key = self.dialect.keyword

    def _section(self, path: ValuePath) -> str:
        return str(path[0]).lower() if path else ""

    def _names(self, section: str) -> list[str]:
        return [str(name) for name in self.text.children((self._key(section),))]

    def _type_of(self, section: str, name: str) -> str:
        return self.text.scalar(self._key(section), name, self._key("type"))

    def suggest(self, word: CursorWord) -> Iterator[Suggestion]:
        """Yield all that could be the word, the likeliest first."""
        path, section = self._without_choices(word.path), self._section(word.path)
        call = self._last_call(path)
        if word.may_be_value:
            yield from self._values(path) if call is None else self._arguments(path, call)
        if word.may_be_key and call is None:
            present = self.text.children(word.path)
            yield from (key for key in self._keys(path) if key.label not in present)
        is_value = path[2:3] in [(self._key(key),) for key in ("properties", "metadata", "value")]
        is_value = is_value and path[2:] != (self._key("properties"),)
        if (is_value and section != "parameters") or (section == "conditions" and path[1:]):
            is_alone = not (word.may_be_key and self.text.children(word.path))
            yield from self._functions(section == "conditions") if is_alone else ()

    # Functions

    def _last_call(self, path: ValuePath) -> int | None:
        """Return the index in the path of the innermost function's name."""
        names = {*self.dialect.functions, *self.dialect.condition_functions}
        first = 2 if self._section(path) == "conditions" else 3
        return next((n for n in reversed(range(first, len(path))) if path[n] in names), None)

    def _without_choices(self, path: ValuePath) -> ValuePath:
        """Leave out each `if`, since its branches are values of the property that it is in."""
        for n in range(3, len(path) - 1):
            if path[n] in ("if", "Fn::If") and path[n + 1] in (1, 2):
                return self._without_choices(path[:n] + path[n + 2 :])
        return path

    def _functions(self, in_condition: bool) -> Iterator[Suggestion]:
        functions = self.dialect.condition_functions if in_condition else self.dialect.functions
        ordered = sorted(functions.items(), key=lambda item: item[1].kind not in _COMMON_KINDS)
        for name, function in ordered:
            # A version keeps the functions that it refuses, in order to say why.
            is_refused = function.kind == "computed" and function.run in (None, function.check)
            if not is_refused:
                then = " [" if function.kind == "attribute" else " "
                yield Suggestion(name, "function", then=then, is_key=True, is_call=True)

    def _arguments(self, path: ValuePath, call: int) -> Iterator[Suggestion]:
        function, rest = self.dialect.functions.get(str(path[call])), path[call + 1 :]
        kind, is_first = function.kind if function else "", rest in ((), (0,))
        if kind in ("parameter", "ref") and is_first:
            then = "" if rest else "}"
            for name in self._names("parameters"):
                about = self.text.scalar(self._key("parameters"), name, self._key("description"))
                yield Suggestion(name, self._type_of("parameters", name), about, then)
            pseudo = "OS::stack_name OS::stack_id OS::project_id"
            pseudo = pseudo if self.dialect.hot else "AWS::StackName AWS::StackId AWS::Region"
            yield from (Suggestion(name, "built in", then=then) for name in pseudo.split())
        if kind in ("reference", "ref") and not rest:
            yield from self._resources(path, "}", self._kind_named(path[:call]))
        elif kind == "attribute" and rest == (0,):
            yield from self._resources(path, ", ")
        elif kind == "attribute" and rest == (1,):
            type_name = self._type_of("resources", self.text.scalar(*path[: call + 1], 0))
            for name, sort in self.types.facts(type_name).attributes.items():
                yield Suggestion(name, sort or "", then="" if sort in ("list", "map") else "]}")
        elif kind == "choice" and rest == (0,):
            yield from map(Suggestion, self._names("conditions"))

    def _resources(self, path: ValuePath, then: str = "", kind: str = "") -> list[Suggestion]:
        """List the resources but the one at `path`, with those that make a `kind` first."""
        own = path[1] if self._section(path) == "resources" else None
        types = {n: self._type_of("resources", n) for n in self._names("resources") if n != own}
        fitting = {name for name in {*types.values()} if self.types.facts(name).makes == kind}
        names = sorted(types, key=lambda name: types[name] not in fitting)
        return [Suggestion(name, types[name].removeprefix("OS::"), then=then) for name in names]

    # Properties

    def _place(self, path: ValuePath) -> _PropertyPlace | None:
        if self._section(path) != "resources" or path[2:3] != (self._key("properties"),):
            return None
        place = _PropertyPlace(self._type_of("resources", str(path[1])), path[3:])
        while place.below[:2] == (self._member_key(place), "properties"):
            member = path[: len(path) - len(place.below) + 1]
            place = _PropertyPlace(self.text.scalar(*member, "type"), place.below[2:])
        return place

    def _member_key(self, place: _PropertyPlace) -> str | None:
        return MEMBER_PROPERTY.get(self.types.facts(place.type).implementation)

    def _is_type(self, path: ValuePath) -> bool:
        """Say whether a path is that of a resource's type, or of a group's member's."""
        if place := self._place(path):
            return place.below == (self._member_key(place), "type")
        return self._section(path) == "resources" and path[2:] == (self._key("type"),)

    def _spec(self, place: _PropertyPlace) -> Property | None:
        spec: Property | None = Property("map", properties=self.types.facts(place.type).properties)
        for key in place.below:
            if spec:
                spec = spec.items if isinstance(key, int) else (spec.properties or {}).get(key)
        return spec

    def _views(self, type_name: str, path: ValuePath) -> Mapping[str, TypeProperty]:
        """Return the catalog's entries for the keys at a path within a type's properties."""
        views: dict[str, TypeProperty] = {}
        with suppress(Refused):
            views = {view.name: view for view in self.types.detail(type_name).properties}
        for key in path:
            if isinstance(key, str):
                views = {view.name: view for view in views[key].parts} if key in views else {}
        return views

    def _kind_named(self, path: ValuePath) -> str:
        place = self._place(path)
        references = self.types.facts(place.type).references if place else {}
        return references.get(schema_path(place.below), "") if place else ""

    def _keys(self, path: ValuePath) -> Iterator[Suggestion]:
        place = self._place(path)
        if place is None:
            keys = (_HOT_KEYS if self.dialect.hot else _CFN_KEYS).get(self._section(path), "")
            for key in keys.split() if len(path) in (0, 2) else ():
                if (
                    key.lower() not in ("condition", "conditions")
                    or self.dialect.condition_functions
                ):
                    yield Suggestion(
                        key, then=" " * (key.lower() not in _BLOCKS.split()), is_key=True
                    )
        elif place.below == (self._member_key(place),):
            yield Suggestion("type", "string, required", then=" ", is_key=True)
            yield Suggestion("properties", "map", is_key=True)
        elif spec := self._spec(place):
            facts, views = self.types.facts(place.type), self._views(place.type, place.below)
            parts = sorted((spec.properties or {}).items(), key=lambda item: not item[1].required)
            for name, part in parts:
                if facts.is_offered((*place.below, name), part):
                    detail = part.type + ", required" * part.required
                    about = views[name].description if name in views else ""
                    yield Suggestion(name, detail, about, " ", is_key=True)

    def _values(self, path: ValuePath) -> Iterable[Suggestion]:
        section, key = self._section(path), path[2] if len(path) > 2 else None
        if self._is_type(path):
            return (Suggestion(name, "", type_purpose(name)) for name in self.type_names())
        if place := self._place(path):
            return self._property_values(place, self._kind_named(path))
        if path in ((HOT,), (AWS,), (HEAT,)):
            versions = sorted(VERSIONS[str(path[0])], key=lambda v: (v[0].isdigit(), v))
            return (Suggestion(version, is_text=False) for version in reversed(versions))
        if section == "resources" and key == self._key("depends_on"):
            named = self.text.children(path[:3])
            others = {name for index, name in named.items() if index != path[-1]}
            return (one for one in self._resources(path) if one.label not in others)
        if len(path) != 3:
            return ()
        if section == "resources" and key == self._key("deletion_policy"):
            with suppress(Refused):
                detail = self.types.detail(self._type_of(section, str(path[1])))
                return map(Suggestion, detail.deletion_policies)
        if section == "parameters" and key == self._key("type"):
            types = _HOT_PARAMETER_TYPES if self.dialect.hot else _CFN_PARAMETER_TYPES
            return map(Suggestion, types.split())
        return map(Suggestion, self._names("conditions") if key == self._key("condition") else ())

    def _property_values(self, place: _PropertyPlace, kind: str) -> Iterator[Suggestion]:
        spec = self._spec(place)
        if spec and spec.type == "list":
            return
        rules = [r for r in spec.constraints if isinstance(r, AllowedValues)] if spec else []
        allowed = [True, False] if spec and spec.type == "boolean" else []
        for value in [value for rule in rules for value in rule.values] or allowed:
            is_text, is_default = isinstance(value, str), spec and value == spec.default
            label = str(value) if is_text else str(value).lower()
            yield Suggestion(label, "default" if is_default else "", is_text=is_text)
        only_external = schema_path(place.below).endswith(EXTERNAL_PATHS)
        for entry in self.cloud().entries.get(kind, ()) if kind else ():
            if "external" in entry.traits or not only_external:
                yield Suggestion(entry.name, entry.detail)

    def explain(self, path: ValuePath) -> tuple[str, str]:
        """Return the name of the innermost property or type at a path, and a line on it."""
        path = self._without_choices(path)
        place = self._place(path)
        if self._is_type(path):
            type_name = self.text.scalar(*path)
        elif place:
            type_name = place.type
            for end in reversed(range(len(place.below))):
                if view := self._views(type_name, place.below[:end]).get(str(place.below[end])):
                    return view.name, _explained(view)
        elif self._section(path) == "resources" and path[1:]:
            type_name = self._type_of("resources", str(path[1]))
        else:
            return "", ""
        with suppress(Refused):
            return type_name, self.types.detail(type_name).description
        return "", ""


def _explained(view: TypeProperty) -> str:
    facts = [view.type, *["required"] * view.required]
    facts += [] if view.default is None else [f"by default {format_value(view.default)}"]
    facts += ["not supported"] * (not view.supported)
    return f"{view.description} ({', '.join(facts)})".lstrip()
