"""Adds a resource with the properties that it needs, wired to the template and the cloud."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..clouds.kinds import noun_of
from ..editing.changes import value_at, with_value
from ..model.constraints import AllowedValues
from ..model.errors import Refused, did_you_mean
from ..model.values import Value
from ..resources import rules
from ..resources.placeholders import PLACEHOLDER
from ..resources.registry import built_in_type
from ..resources.spec import Example
from .recipes import ALTERNATIVES, RECIPES, SERVER
from .template_view import MEMBER_PROPERTY, TemplateView
from .type_index import schema_path
from .typed_values import is_secret, parse_path, parse_value, spec_at
from .views import TemplateEdit, ValuePath, dotted
from .wirer import NewResource, Wirer

# The texts of a starter template that only show a value's form.
_INVENTED = re.compile(rf"{rules.PLACEHOLDER}|changeme|(192\.0\.2|198\.51\.100)\..*")
_ID = re.compile(r"[0-9a-f-]{32,36}")


def add_resource(
    wirer: Wirer, type_name: str, name: str | None, values: Mapping[str, str]
) -> TemplateEdit:
    """Return the edit that adds a resource, with `values` as they were typed, by dotted path."""
    view = wirer.view
    type_name = view.types.full_name(type_name)
    detail = view.types.detail(type_name)
    if detail.status == "removed":
        raise Refused(f"The global environment removes the type '{type_name}'.")
    if name is not None:
        view.check_new_name(name)
    given: Value = {}
    if key := MEMBER_PROPERTY.get(view.types.facts(type_name).implementation):
        given = {key: {"type": view.types.full_name(values.get(f"{key}.type", SERVER))}}
    for typed, text in values.items():
        facts = view.facts_for(type_name, given)
        if (path := parse_path(facts, typed)) != (key, "type"):
            value = parse_value(view, facts, path, text)
            given = with_value(given, path, value)
            if value_at(given, path) is not value:
                raise Refused(f"'{typed}' skips an item of a list, which counts from 0.")
    if not detail.creatable:
        wirer.notes.append(f"stackview can validate {type_name}, but cannot create it.")
    facts, private = view.facts_for(type_name, given), False
    for path, text in _plain_texts(view, given, ()):
        if is_secret(facts, path):
            private = True
            wirer.notes.append(f"{dotted(path)} is a secret, so only you may now read the file.")
        elif kind := facts.references.get(schema_path(path)):
            _note_if_unlisted(wirer, kind, text)
    return replace(wirer.finish(wirer.add(type_name, given, name)), private=private)


def _plain_texts(
    view: TemplateView, value: Value, path: ValuePath
) -> Iterator[tuple[ValuePath, str]]:
    """Yield each text in a value that is not within a function call, with its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list) and not view.is_call(value):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _plain_texts(view, item, (*path, key))


def _note_if_unlisted(wirer: Wirer, kind: str, name: str) -> None:
    """Point out a name that the cloud lacks. It is kept: the file may be for another cloud."""
    listed = [entry.name for entry in wirer.cloud.entries.get(kind, ())]
    if listed and name not in listed and not _ID.fullmatch(name):
        own = [other for other in wirer.names() if wirer.facts_of(other).makes == kind]
        hint = did_you_mean(name, [*own, *listed]) or "."
        wirer.notes.append(f"The cloud lists no {noun_of(kind)} named '{name}'{hint}")


def fill_properties(new: NewResource) -> None:
    """Give a new resource what its recipe says, and then each other property that it needs."""
    facts = new.facts
    first, *others = ALTERNATIVES.get(facts.implementation, ("",))
    new.excluded |= {first} if new.has(*others) else set()
    if recipe := RECIPES.get(facts.implementation):
        recipe(new)
    for key, starter in new.wirer.view.types.detail(new.type).example.items():
        if not new.has(key):
            _fill(new, (key,), starter)


def _fill(new: NewResource, path: ValuePath, starter: Value) -> None:
    """Set one value of the type's starter: to a reference, a working example or the placeholder."""
    if isinstance(starter, dict | list) and starter:
        for key, item in starter.items() if isinstance(starter, dict) else enumerate(starter):
            _fill(new, (*path, key), item)
        return
    implementation = new.facts.implementation
    spec = built_in_type(implementation) if implementation else None
    example = value_at(getattr(spec, "example", None), path)
    if schema_path(path) in new.facts.references:
        new.link(*path)
    elif isinstance(example, Example):
        new.link(*path, targets=(example.type_name,))
    elif isinstance(starter, str) and _INVENTED.fullmatch(starter):
        own_name = f"{new.wirer.view.file_stem}-{new.name}".replace("_", "-").lstrip("-")
        new.put(path, own_name if path == ("name",) else PLACEHOLDER)
    else:
        limits = spec_at(new.facts, path).constraints
        is_listed = isinstance(example, str) and any(isinstance(r, AllowedValues) for r in limits)
        new.put(path, example if is_listed or isinstance(example, int) else starter)
