"""Generates a valid template to start from, given a type's schema.

Where the required properties are not enough, the type's service lists more in `STARTERS`.
"""

import re
from pathlib import PurePath

import yaml

from ..model.constraints import AllowedValues, Custom, Length, Modulo, Pattern, Range, violations
from ..model.formats import LOOKUPS
from ..model.properties import plain_copy
from ..model.schema import Property
from ..model.values import Value, has_secret
from .contract import ResourceType
from .registry import declared_in
from .rules import PLACEHOLDER

_HOT_VERSION = ("heat_template_version", "2021-04-16")
# A text property's example is the first of these that meets its constraints.
_TEXTS = (
    *(PLACEHOLDER, "changeme", "192.0.2.1", "192.0.2.0/24", "fa:16:3e:00:00:01", "/dev/vdb"),
    *("example.org.", "2100-01-01 00:00", "0 * * * *", "UTC", "{}", "1", ""),
)


def example_value(spec: Property) -> Value:
    """Return a value that meets a property's constraints, if a simple one does."""
    if spec.properties is not None:
        return {
            name: example_value(part) for name, part in spec.properties.items() if part.required
        }
    candidates: list[Value] = []
    for rule in spec.constraints:
        match rule:
            case AllowedValues(values):
                candidates += [[value] if spec.type == "list" else value for value in values]
            case Range(low, high):
                candidates += [1, *(bound for bound in (low, high) if bound is not None)]
            case Modulo(step, offset):
                candidates += range(offset, offset + step * 1000, step)
            case Length(low) if spec.type == "string" and low and low < 1000:
                candidates += [PLACEHOLDER, "x" * low]
    item = example_value(spec.items) if spec.items else PLACEHOLDER
    plain: dict[str, Value] = {
        "list": [[item], [item, plain_copy(item)]],
        "map": [{}],
        "boolean": [False],
    }
    candidates += [1] if spec.type in ("integer", "number") else plain.get(spec.type, _TEXTS)
    return next((c for c in candidates if not violations(spec.constraints, c)), candidates[0])


def _parameter(spec: Property, default: Value, cfn: bool) -> dict[str, Value]:
    kinds = {"integer": "number", "list": "json", "map": "json"}
    kind = kinds.get(spec.type, spec.type)
    if spec.type == "any":
        kind = "string" if isinstance(default, str) else "json"
    elif spec.type == "list" and isinstance(default, str):
        kind = "comma_delimited_list"
    rules = (
        []
        if kind == "json" or violations(spec.constraints, default)
        else _constraint_entries(spec, cfn)
    )
    entry = {"type": kind, "description": spec.description.strip(), "default": default}
    entry = {key: value for key, value in entry.items() if value or key == "default"}
    if not cfn:
        return entry | ({"constraints": rules} if rules else {})
    entry["type"] = kind.title().replace("_", "")
    return {key.title(): value for key, value in entry.items()} | {
        key: value for rule in rules for key, value in rule.items()
    }


def _constraint_entries(spec: Property, cfn: bool) -> list[dict[str, Value]]:
    found: list[dict[str, Value]] = []
    for rule in spec.constraints:
        match rule:
            case AllowedValues(values):
                found.append({"AllowedValues" if cfn else "allowed_values": list(values)})
            case Pattern(pattern):
                found.append({"AllowedPattern" if cfn else "allowed_pattern": pattern})
            case Range(low, high) | Length(low, high):
                hot, word = ("range", "Value") if isinstance(rule, Range) else ("length", "Length")
                bounds = {k: v for k, v in (("min", low), ("max", high)) if v is not None}
                found.append(
                    {k.title() + word: v for k, v in bounds.items()} if cfn else {hot: bounds}
                )
            case Custom(name) if not cfn and name not in LOOKUPS:
                found.append({"custom_constraint": name})
    return found


def _usable_properties(resource_type: ResourceType) -> dict[str, Property]:
    return {
        key: spec
        for key, spec in resource_type.schema.properties.items()
        if spec.status != "hidden" and spec.implemented and key not in resource_type.unsupported
    }


def starter_properties(final_type: str, resource_type: ResourceType) -> dict[str, Value]:
    """Return the least properties with which a resource of the type is valid."""
    examples = next(iter(declared_in("STARTERS", final_type)), dict[str, Value]())
    return {
        key: plain_copy(examples[key]) if key in examples else example_value(spec)
        for key, spec in _usable_properties(resource_type).items()
        if key in examples or spec.required
    }


def starter_template(
    type_name: str, final_type: str, resource_type: ResourceType, cfn: bool
) -> str:
    """Return the text of a template with one resource of the type.

    Each property that is needed or has a default becomes a parameter. The others are comments.
    """
    name = re.sub(r"\W", "_", PurePath(type_name).stem.rpartition("::")[2]) or "resource"
    name += "Resource" * (name in resource_type.schema.properties)
    examples = starter_properties(final_type, resource_type)
    parameters, optional = {}, []
    for key, spec in _usable_properties(resource_type).items():
        if key in examples:
            parameters[key] = _parameter(spec, examples[key], cfn)
        elif _has_usable_default(spec):
            parameters[key] = _parameter(spec, spec.default, cfn)
        else:
            optional.append(f"{_to_yaml(key)}: <{spec.type}>")

    def word(hot: str) -> str:
        return hot.title() if cfn else hot

    properties = {key: {"Ref" if cfn else "get_param": key} for key in parameters}
    resource = {word("type"): type_name, word("properties"): properties}
    version = ("AWSTemplateFormatVersion", "2010-09-09") if cfn else _HOT_VERSION
    sections: dict[str, Value] = {
        version[0]: version[1],
        word("description"): f"A template to start from for {type_name}.",
        word("parameters"): parameters,
    }
    resources = {name: resource}
    if final_type in ("OS::Heat::InstanceGroup", "AWS::AutoScaling::AutoScalingGroup"):
        del parameters["LaunchConfigurationName"]
        properties["LaunchConfigurationName"] = {"Ref" if cfn else "get_resource": "Launch"}
        launch = "AWS::AutoScaling::LaunchConfiguration"
        [needed] = declared_in("STARTERS", launch)
        parameters |= {key: _parameter(Property("string"), needed[key], cfn) for key in needed}
        given = {key: {"Ref" if cfn else "get_param": key} for key in needed}
        resources = {"Launch": {word("type"): launch, word("properties"): given}} | resources
    elif final_type == "AWS::CloudFormation::Stack":
        blank = {"Fn::Equals" if cfn else "equals": [dict(properties["TemplateURL"]), ""]}
        sections[word("conditions")] = {"Named": {"Fn::Not": [blank]} if cfn else {"not": blank}}
        resources = {name: {word("condition"): "Named"} | resource}
    text = _to_yaml(sections | {word("resources"): resources}) + "\n"
    if optional and not properties:
        text += f"      # To set any of these, remove the {{}} after '{word('properties')}:'.\n"
    text += "".join(f"      # {' '.join(line.split())}\n" for line in optional)
    outputs = {
        key: {word("value"): {"Fn::GetAtt" if cfn else "get_attr": [name, key]}}
        for key in resource_type.schema.attributes
    }
    return text + (_to_yaml({word("outputs"): outputs}) + "\n" if outputs else "")


def _has_usable_default(spec: Property) -> bool:
    """Say whether a property has a default that is neither empty nor secret."""
    return spec.default not in (None, "", [], {}) and not has_secret(spec.default)


def _to_yaml(value: Value) -> str:
    text = yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=100)
    return text.removesuffix("...\n").rstrip()
