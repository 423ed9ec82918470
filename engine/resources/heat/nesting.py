"""Types that hold a template or a definition, and templates that stand in for a type."""

from collections.abc import Iterator

from ...model.errors import ResourceError, listed
from ...model.schema import Schema
from ...model.values import Secret, Unknown, conceal, reveal
from ..containers import Expansion, Member
from ..contract import Properties
from ..shapes.cloud_type import BuiltIn


class TemplateStack(BuiltIn):
    """A nested template that is named by a property, and is given parameters."""

    name = "AWS::CloudFormation::Stack"
    pure = True


def scaled_member(properties: Properties) -> Expansion | None:
    """One member of an OS::Heat::AutoScalingGroup, by which to validate them all."""
    plain = reveal(properties)
    definition = plain["resource"]
    if isinstance(definition, Unknown) or isinstance(definition.get("type"), Unknown):
        return None
    if not isinstance(definition.get("type"), str):
        raise ResourceError("'resource' needs a 'type'")
    if not (plain.get("desired_capacity") or plain["min_size"]):
        return Expansion([])
    marked = properties["resource"]
    whole = isinstance(marked, Secret)
    given = conceal(definition.get("properties")) if whole else marked.get("properties")
    keys = ("resource", "type"), ("resource", "properties")
    return Expansion([Member("member", definition["type"], given or {}, None, (), *keys)])


def stand_in_faults(original: Schema, template: Schema) -> Iterator[str]:
    """Heat holds a template that replaces one of its own types to that type's interface."""
    ours, theirs = original.properties, template.properties
    if names := [n for n, spec in ours.items() if spec.required and n not in theirs]:
        yield f"lacks parameters for the required properties {listed(names)}"
    if names := [n for n, spec in theirs.items() if spec.required and n not in ours]:
        yield f"needs values for {listed(names)}, which are not properties of the type"
    for name, spec in theirs.items():
        if name in ours and ours[name].type.replace("integer", "number") != spec.type:
            yield f"takes a {spec.type} for '{name}', where the type takes: {ours[name].type}"
    if names := [name for name in original.attributes if name not in template.attributes]:
        yield f"lacks outputs for the attributes {listed(names)}"
