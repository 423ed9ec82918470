"""A type that holds a template, and templates that stand in for a type."""

from collections.abc import Iterator

from ...model.errors import join_names
from ...model.schema import Schema
from ...resources.object_type import BuiltInType


class TemplateStack(BuiltInType):
    """A nested template that is named by a property, and is given parameters."""

    name = "AWS::CloudFormation::Stack"
    pure = True


def interface_mismatches(original: Schema, template: Schema) -> Iterator[str]:
    """Heat holds a template that replaces one of its own types to that type's interface."""
    ours, theirs = original.properties, template.properties
    if names := [n for n, spec in ours.items() if spec.required and n not in theirs]:
        yield f"lacks parameters for the required properties {join_names(names)}"
    if names := [n for n, spec in theirs.items() if spec.required and n not in ours]:
        yield f"needs values for {join_names(names)}, which are not properties of the type"
    for name, spec in theirs.items():
        if name in ours and ours[name].type.replace("integer", "number") != spec.type:
            yield f"takes a {spec.type} for '{name}', where the type takes: {ours[name].type}"
    if names := [name for name in original.attributes if name not in template.attributes]:
        yield f"lacks outputs for the attributes {join_names(names)}"
