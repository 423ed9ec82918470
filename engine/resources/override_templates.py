"""Checks a template that an environment maps in place of one of Heat's own types."""

from collections.abc import Iterator

from ..model.errors import join_names
from ..model.schema import Schema


def interface_mismatches(original: Schema, template: Schema) -> Iterator[str]:
    """Yield each way in which the template lacks the type's interface, which Heat requires."""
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
