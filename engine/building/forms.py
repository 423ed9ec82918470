"""Makes a resource's form from its schema, and lists what each field can be set to."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from ..editing.changes import value_at
from ..model.constraints import AllowedValues
from ..model.schema import Property
from ..model.type_views import Outcome, TypeProperty
from ..model.values import MASK, Value
from ..resources.placeholders import PLACEHOLDER, placeholders_in
from . import candidates
from .candidates import Need
from .cloud_choices import CloudChoices
from .template_view import MEMBER_PROPERTY, Reference, TemplateView, reachable
from .type_index import EXTERNAL_PATHS, family_of, schema_path
from .typed_values import as_typed, child_spec, is_secret, spec_at
from .views import PropertyField, ResourceForm, ValueChoice, ValuePath

# By a property's type: the types of the parameters that can be given to it.
_PARAMETER_TYPES = {
    "string": ("string", "number"),
    "integer": ("number",),
    "number": ("number",),
    "boolean": ("boolean",),
    "list": ("commadelimitedlist", "json"),
    "map": ("json",),
}


class FormBuilder:
    """Builds the form of one resource."""

    def __init__(self, view: TemplateView, name: str, deployed: bool) -> None:
        view.require(name)
        self._view, self._name, self._deployed = view, name, deployed
        self._detail = view.types.detail(view.type_of(name))
        self._facts, self._given = view.facts_of(name), view.properties_of(name)
        # The catalog's entries, by path without indexes.
        self._described = dict(_by_path(self._detail.properties))
        self._member: ValuePath = ()
        key = MEMBER_PROPERTY.get(self._facts.implementation, "")
        member_type = value_at(self._given, [key, "type"])
        if isinstance(member_type, str) and view.types.facts(member_type).properties:
            self._member = (key, "properties")
            member = view.types.detail(member_type).properties
            self._described |= _by_path(member, f"{key}.properties.")

    def form(self) -> ResourceForm:
        spec = Property("map", properties=self._facts.properties or None)
        fields = self._children((), spec, self._given)
        type_name, description = self._view.type_of(self._name), self._detail.description
        return ResourceForm(self._name, type_name, description, self._deployed, fields)

    def _children(self, path: ValuePath, spec: Property, value: Value) -> tuple[PropertyField, ...]:
        keys: list[str | int] = [*value] if isinstance(value, dict) else []
        keys += range(len(value)) if isinstance(value, list) else ()
        unset = {
            key: part
            for key, part in (spec.properties or {}).items()
            if key not in keys and self._facts.is_offered((*path, key), part)
        }
        keys += sorted(unset, key=lambda key: not unset[key].required)
        return tuple(
            self._field((*path, key), child_spec(spec, key) or Property("any"), value is not None)
            for key in keys
        )

    def _field(self, path: ValuePath, spec: Property, in_use: bool) -> PropertyField:
        value, secret = value_at(self._given, path), is_secret(self._facts, path)
        is_call, known = self._view.is_call(value), self._described.get(schema_path(path))
        shape = "map" if isinstance(value, dict) else "list" if isinstance(value, list) else "any"
        shape = shape if spec.type == "any" and not is_call else spec.type
        is_missing = any(True for _ in placeholders_in(value))
        return PropertyField(
            path,
            shape,
            spec.required,
            is_set=value is not None,
            text=as_typed(self._masked(path, value)),
            default=as_typed(known.default) if known and isinstance(path[-1], str) else "",
            description=known.description if known else "",
            rules=tuple(rule.describe() for rule in spec.constraints),
            is_call=is_call,
            is_missing=is_missing or (spec.required and in_use and value is None),
            secret=secret,
            change=self._change(path) if self._deployed else None,
            children=() if is_call else self._children(path, spec, value),
            grows_by=None
            if is_call or spec.properties is not None or shape not in ("list", "map")
            else ("item" if shape == "list" else "key"),
        )

    def _masked(self, path: ValuePath, value: Value) -> Value:
        if value in (None, PLACEHOLDER) or self._view.reference_in(value):
            return value
        if is_secret(self._facts, path):
            return MASK
        if isinstance(value, dict):
            return {key: self._masked((*path, key), item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._masked((*path, n), item) for n, item in enumerate(value)]
        return value

    def _change(self, path: ValuePath) -> Outcome | None:
        """Return what a change at a path does, under the update policy that the resource has."""
        depth = len(self._member) if len(path) > 2 and path[:2] == self._member else 0
        if (known := self._described.get(schema_path(path[: depth + 1]))) is None:
            return None
        policy, chosen = (*path[:depth], known.policy or ""), None
        if known.policy:
            chosen = value_at(self._given, policy) or self._described[schema_path(policy)].default
        # If the policy is computed, the worst outcome is the one to show.
        worst_first = sorted(known.changes, key=lambda outcome: outcome.action != "replace")
        fitting = (outcome for outcome in known.changes if outcome.when in (None, chosen))
        return next(fitting, next(iter(worst_first), None))


def _by_path(views: list[TypeProperty], prefix: str = "") -> Iterator[tuple[str, TypeProperty]]:
    for view in views:
        yield prefix + view.name, view
        yield from _by_path(view.parts, f"{prefix}{view.name}.")


def field_choices(
    view: TemplateView, name: str, path: ValuePath, read_cloud: Callable[[bool], CloudChoices]
) -> list[ValueChoice]:
    """List what a field can be set to. `read_cloud` is told whether headroom is wanted."""
    facts = view.facts_of(name)
    spec, kind = spec_at(facts, path), facts.references.get(schema_path(path))
    allowed = [v for r in spec.constraints if isinstance(r, AllowedValues) for v in r.values]
    found = [
        ValueChoice("allowed", as_typed(value), value=value)
        for value in ([True, False] if spec.type == "boolean" else allowed)
    ]
    # What needs this resource cannot be referred to by it.
    excluded = reachable(view.needed_by, {name}) | {name}
    others = [other for other in view.resources if other not in excluded]
    parameters = [
        key
        for key, declared in view.parameters.items()
        if spec.type == "any"
        or str(value_at(declared, [view.key("type")])).lower().replace("_", "")
        in _PARAMETER_TYPES[spec.type]
    ]
    listed: list[ValueChoice] = []
    if kind and spec.type != "map":
        need = Need((kind,), external=schema_path(path).endswith(EXTERNAL_PATHS))
        family = family_of(view.type_of(name))
        others = [
            other
            for other in others
            if candidates.is_candidate(
                need, family, view.type_of(other), view.facts_of(other), view.properties_of(other)
            )
        ]
        named = {key: candidates.parameter_need(view, key) for key in parameters}
        parameters = [key for key, one in named.items() if one is None or one.kind == kind]
        parameters.sort(key=lambda key: named[key] is None)
        cloud = read_cloud(kind == "flavor")
        entries = cloud.entries.get(kind, ())
        listed = [
            cloud.choice(kind, e) for e in entries if "external" in e.traits or not need.external
        ]
    elif found or spec.type not in ("string", "any"):
        others = []
    resources = [candidates.resource_choice(view, other, view.type_of(other)) for other in others]
    given = [candidates.parameter_choice(view, key, view.parameters[key]) for key in parameters]
    if spec.type == "list":
        items = [*found, *resources, *listed]
        return [*(replace(choice, value=[choice.value]) for choice in items), *given]
    if kind:
        return [*resources, *given, *listed]
    return [*found, *given, *resources, *_attribute_choices(view, others)]


def _attribute_choices(view: TemplateView, names: list[str]) -> Iterator[ValueChoice]:
    for name in names:
        for key, kind in view.facts_of(name).attributes.items():
            if kind in ("string", None) and key != "show":
                value = view.call(Reference("resource", name, (key,)))
                yield ValueChoice("resource", f"{name}.{key}", "attribute", value)


def new_item(spec: Property) -> Value:
    """Return an item to append to a list, with placeholders for what it needs."""
    if spec.type != "map":
        return PLACEHOLDER
    return {key: PLACEHOLDER for key, part in (spec.properties or {}).items() if part.required}
