"""Lists the resource types that a template may name, and describes what each takes and does."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, replace
from functools import cache
from importlib.resources import files
from typing import Literal

import yaml

from ..language.registry import ResolvedType
from ..model.constraints import AllowedValues
from ..model.definition import Definition
from ..model.errors import InvalidInput, NotFound, StackviewError, did_you_mean
from ..model.schema import Property
from ..model.type_views import Outcome, TypeDetail, TypeProperty, TypeSummary
from ..model.values import Unknown, Value, conceal, mask
from ..resources import catalog
from ..resources.contract import Consequence, Properties, ResourceType
from ..resources.descriptions import property_descriptions, type_notes
from ..resources.registry import NestedTemplate, TypeRegistry
from ..resources.starter_template import starter_properties, starter_template
from .stack_tree import open_sources


class TypeCatalog:
    """The resource types that are available under the environments of `definition`.

    The definition's template is a type too, under the name `file`.
    """

    def __init__(
        self, definition: Definition, types: TypeRegistry, file: str | None = None
    ) -> None:
        self._types, self._file, self._root = types, file, definition.template
        self._sources = open_sources(definition, types)
        self._environment = self._sources.environment
        self._registry = self._environment.registry

    def summaries(self) -> list[TypeSummary]:
        """Return every name that a template may give as a type, with aliases and mappings."""
        names = self._types.names()
        mappings = {key: entry.target for key, entry in self._registry.entries.items()}
        found = set(names)
        for key, target in (catalog.default_aliases() | mappings).items():
            if not key.endswith("*"):
                found.add(key)
            elif target.endswith("*"):
                prefix = target[:-1]
                found |= {key[:-1] + n.removeprefix(prefix) for n in names if n.startswith(prefix)}
        return [self._summary(name) for name in sorted(found)]

    def _resolve(self, name: str) -> ResolvedType:
        if name == self._file:
            return ResolvedType(name, self._root)
        return self._registry.resolve(name, "", self._root)

    def _summary(self, name: str) -> TypeSummary:
        resolved = self._resolve(name)
        if resolved.template:
            mapped = None if name == self._file else resolved.template
            return TypeSummary(name, "supported", True, "template", mapped)
        target = resolved.name if resolved.name != name else None
        kind = self._types.get(resolved.name) if self._types.has(resolved.name) else None
        if kind is None:
            return TypeSummary(name, "unsupported", False, "unknown", target)
        source: Literal["heat", "plugin"]
        source = "plugin" if resolved.name in self._types.origins else "heat"
        if self._registry.is_removed(resolved):
            return TypeSummary(name, "removed", False, source, target)
        # Heat's own aliases exist only for old templates.
        built_in = replace(self._registry, entries={})
        is_alias = target and resolved.name == built_in.resolve(name, "", "").name
        creatable = bool(self._types.implemented(resolved.name))
        status = "hidden" if is_alias else kind.schema.status
        summary = TypeSummary(name, status, creatable, source, target)
        if source == "plugin" or kind.pure or not kind.kind:
            return summary
        # `test_real_coverage.py` fails if a type that is claimed here does not run on a real cloud.
        tested_on: Literal["real", "simulator"] = "simulator" if kind.untested else "real"
        return replace(summary, tested_on=tested_on, untested_reason=kind.untested)

    def _kind(self, name: str) -> ResourceType:
        """Return the type that a name stands for.

        Raises `NotFound`, or `InvalidInput` for a template.
        """
        resolved = self._resolve(name)
        if resolved.template:
            template = self._sources.template(resolved.template)
            if template.problems:
                raise InvalidInput(template.problems)
            defaults, kind = self._environment.parameter_defaults, NestedTemplate()
            schema, properties = template.as_schema(defaults), {}
            for key, parameter in template.parameters.items():
                default = defaults.get(key, parameter.default)
                default = conceal(default) if parameter.hidden else default
                spec = schema.properties[key]
                properties[key] = replace(spec, default=default, immutable=parameter.immutable)
            kind.schema = replace(schema, properties=properties)
            return kind
        if not self._types.has(resolved.name):
            via = f" (mapped from '{name}')" if resolved.name != name else ""
            hint = self._suggest_name(resolved.name)
            raise NotFound(f"unknown type '{resolved.name}'{via}{hint}")
        found = self._types.get(resolved.name)
        assert found
        return found

    def _suggest_name(self, name: str) -> str:
        names = [*self._types.names(), *(k for k in self._registry.entries if "*" not in k)]
        ending = [known for known in names if known.lower().endswith(f"::{name.lower()}")]
        return f"; did you mean '{ending[-1]}'?" if ending else did_you_mean(name, names)

    def detail(self, name: str) -> TypeDetail:
        """Return the full description of a type. Raises `NotFound`."""
        kind = self._kind(name)
        schema, resolved = kind.schema, self._resolved_name(name)
        lines = property_descriptions(resolved) if catalog.schema_of(resolved) else {}
        properties = [
            replace(view, policy=_policy_of(kind, view.name), changes=_outcomes(kind, view.name))
            if view.successor is None
            else view
            for view in _property_views(schema.properties, kind.unsupported, lines)
        ]
        summary = self._summary(name)
        # The notes describe the built-in type, so they do not hold for a plugin in its place.
        is_built_in = summary.source == "heat" and summary.creatable and not schema.inert
        return TypeDetail(
            **asdict(summary),
            description=schema.description or type_purpose(resolved),
            substitute=schema.substitute,
            inert=schema.inert,
            properties=properties,
            attributes=dict(schema.attributes),
            open_attributes=kind.open_attributes,
            update_policy=_property_views(schema.update_policy, (), {}),
            deletion_policies=["Delete", "Retain", *["Snapshot"] * schema.snapshot_policy],
            takes_signals=schema.signal,
            example=starter_properties(resolved, kind),
            notes=type_notes(resolved) if is_built_in else [],
        )

    def template(self, name: str, cfn: bool) -> str:
        """Return a starter template for a type, as HOT or in CloudFormation's style."""
        kind, resolved = self._kind(name), self._resolve(name)
        if self._registry.is_removed(resolved):
            raise NotFound(f"the global environment removes the type '{resolved.name}'")
        return starter_template(name, self._resolved_name(name), kind, cfn)

    def _resolved_name(self, name: str) -> str:
        """Return the type's name after the mappings, or "" if it is mapped to a template."""
        resolved = self._resolve(name)
        return "" if resolved.template else resolved.name


def type_purpose(name: str) -> str:
    """Return a line on what one of Heat's types is for, or "" if there is none."""
    return _purposes().get(catalog.implementation_of(name), "")


@cache
def _purposes() -> dict[str, str]:
    """Return a one-line description of each of Heat's types, by name."""
    text = (files(__package__) / "type_purposes.yaml").read_bytes()
    return dict(yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))


def _property_views(
    schema: Mapping[str, Property],
    unsupported: Collection[str],
    lines: Mapping[str, str],
    prefix: str = "",
) -> list[TypeProperty]:
    return [
        TypeProperty(
            name,
            spec.type,
            spec.required,
            mask(spec.default),
            _describe(spec, lines.get(prefix + name, "")),
            [rule.describe() for rule in spec.constraints]
            + [
                f"each {rule.describe()}" for rule in (spec.items.constraints if spec.items else ())
            ],
            spec.status,
            spec.translated_to or spec.added_to,
            spec.implemented and prefix + name not in unsupported,
            policy=None,
            changes=[],
            parts=_property_views(
                (spec.items or spec).properties or {}, unsupported, lines, f"{prefix}{name}."
            ),
        )
        for name, spec in schema.items()
    ]


def _describe(spec: Property, line: str) -> str:
    """Return a property's own description, or else our `line`, or else what has replaced it."""
    old = f"The old name of {spec.translated_to.rpartition('.')[2]}." if spec.translated_to else ""
    return " ".join(spec.description.split()) or line or old


def _policy_of(kind: ResourceType, name: str) -> str | None:
    """Return the name of the property that sets the update policy of `name`, if there is one."""
    policy = f"{name}_update_policy"
    spec = kind.schema.properties.get(policy)
    return policy if spec and _choices(spec) else None


def _choices(spec: Property) -> list[str]:
    return [v for rule in spec.constraints if isinstance(rule, AllowedValues) for v in rule.values]


def _outcomes(kind: ResourceType, name: str) -> list[Outcome]:
    """Return what changing a property does, for each value of its update policy.

    The type is asked about a resource with default values, whose new value is unknown.
    """
    schema, policy = kind.schema.properties, _policy_of(kind, name)
    if schema[name].immutable:
        return [Outcome(None, "refuse", ())]
    usual = {key: spec.default for key, spec in schema.items() if spec.default is not None}
    before = usual | {key: Unknown(key, True) for key, spec in schema.items() if spec.required}
    after = before | {name: Unknown(fresh=True)}
    if policy is None:
        return [_outcome(kind, name, before, after, None)]
    return [
        _outcome(kind, name, before, after | {policy: value}, value)
        for value in _choices(schema[policy])
    ]


def _outcome(
    kind: ResourceType, name: str, before: Properties, after: Properties, when: str | None
) -> Outcome:
    by_schema = Consequence(not kind.schema.properties[name].update_allowed)
    change = _call_or_default(lambda: kind.consequence(name, before, after), by_schema)
    if not change.replace:
        return Outcome(when, "refuse" if change.refusal else "update", change.effects)
    effects = _call_or_default(lambda: kind.replacement(before, after), by_schema).effects
    loss = ("data-loss",) if _call_or_default(lambda: kind.keeps_data(before), False) else ()
    return Outcome(when, "replace", tuple(dict.fromkeys((*loss, *change.effects, *effects))))


def _call_or_default(question: Callable[[], Value], otherwise: Value) -> Value:
    """Return the result of `question()`, or `otherwise` if that raises an error.

    A type may fail here, because elsewhere it is only asked about resources whose values are known.
    """
    try:
        return question()
    except (StackviewError, LookupError, TypeError, ValueError, AttributeError):
        return otherwise
