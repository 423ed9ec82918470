"""Turns a template's parameters into a form, and checks the values that are typed into it."""

import json
from collections.abc import Iterator, Mapping

from ..clouds import Cloud
from ..language.parameters import Parameter
from ..model.constraints import AllowedValues, Custom
from ..model.definition import Definition
from ..model.errors import StackviewError
from ..model.formats import LOOKUPS
from ..model.values import Value, has_secret
from ..model.views import Field, Form
from ..resources.references import kind_of_lookup
from ..resources.registry import TypeRegistry
from .stack_tree import open_sources


def build_form(definition: Definition, types: TypeRegistry, cloud: Cloud) -> Form:
    """Return a field for each of the template's parameters, with those in groups first."""
    sources = open_sources(definition, types)
    template = sources.root()
    layers = (sources.environment.parameter_defaults, sources.root_parameters())
    given = {name: value for layer in layers for name, value in layer.items() if value is not None}
    # A group may also name a pseudo parameter.
    groups = {n: g.label for g in template.groups for n in g.parameters if n in template.parameters}
    fields = []
    for name in {**groups, **template.parameters}:
        parameter = template.parameters[name]
        value = sources.secrets.mark(parameter, given.get(name, parameter.default))
        hidden = parameter.hidden or has_secret(value)
        fields.append(
            Field(
                name,
                parameter.type,
                parameter.label or name,
                " ".join((parameter.description or "").split()),
                groups.get(name),
                required=value is None,
                hidden=hidden,
                immutable=parameter.immutable,
                value=None if hidden or value is None else _as_text(parameter, value),
                rules=[rule.describe() for rule in parameter.constraints],
                choices=[] if hidden else list(_choices(parameter, cloud)),
            )
        )
    return Form(template.description or "", fields)


def check_parameter_values(
    definition: Definition, types: TypeRegistry, values: Mapping[str, str]
) -> dict[str, str]:
    """Return, by parameter name, an error message for each of `values` that is invalid."""
    sources = open_sources(definition, types)
    parameters = sources.root().parameters
    errors = {}
    for name in values.keys() & parameters.keys():
        value = sources.secrets.mark(parameters[name], values[name])
        if reasons := parameters[name].check(value, types.custom_checks)[1]:
            errors[name] = reasons[0].message
    return errors


def _as_text(parameter: Parameter, value: Value) -> str:
    """Return a parameter's value as the operator would type it."""
    if isinstance(value, list) and parameter.type == "comma_delimited_list":
        return ",".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _choices(parameter: Parameter, cloud: Cloud) -> Iterator[str]:
    """Yield the values to offer for a parameter: its allowed values, or names from the cloud."""
    if parameter.type == "comma_delimited_list":
        return
    if parameter.type == "boolean":
        yield from ("true", "false")
    allowed = [rule for rule in parameter.constraints if isinstance(rule, AllowedValues)]
    for value in allowed[0].values if allowed and parameter.type != "boolean" else ():
        yield _as_text(parameter, value)
    for rule in () if allowed else parameter.constraints:
        if isinstance(rule, Custom) and rule.name in LOOKUPS:
            try:
                found = cloud.search(kind_of_lookup(rule.name))
            except StackviewError:
                return  # The value can still be typed.
            yield from (item["name"] or item["id"] for item in found)
