"""Write engine/resources/schemas.json from the resource types of an installed OpenStack Heat.

    .venv/bin/uv run --no-project --python 3.11 scripts/make_schemas.py

It reads Heat's classes, because Heat's API leaves out the hidden types and the translation of old
property names. Only names, types, defaults and constraints are kept, and no description.
The `script` block below pins Heat's version.
"""

# /// script
# dependencies = ["openstack-heat==27.0.1"]
# ///

import json
import logging
import sys
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import yaml
from heat.common import template_format
from heat.engine import constraints, resources, template
from heat.engine.resources import template_resource
from heat.engine.resources.openstack.heat.none_resource import NoneResource

TARGET = Path(__file__).parents[1] / "engine/resources/schemas.json"
# Where Heat's package installs its default environment and the templates that it names.
HEAT_FILES = Path(sys.prefix, "etc/heat")

Entry = dict[str, Any]


def flags(**values: Any) -> Entry:
    """Return the values that are set. In the file, a missing key means false or none."""
    return {key: value for key, value in values.items() if value}


def unusual_status(schema: Any) -> Entry:
    status = schema.support_status.status.lower()
    return {} if status == "supported" else {"status": status}


def describe_constraint(constraint: Any) -> Entry:
    match constraint:
        case constraints.AllowedValues():
            return {"allowed_values": list(constraint.allowed)}
        case constraints.AllowedPattern():
            return {"pattern": constraint.pattern}
        case constraints.CustomConstraint():
            return {"custom_constraint": constraint.name}
        case constraints.Range():  # A length is a kind of range.
            bounds = {"min": constraint.min, "max": constraint.max}
            key = "length" if isinstance(constraint, constraints.Length) else "range"
            return {key: {end: bound for end, bound in bounds.items() if bound is not None}}
    raise SystemExit(f"the file has no form for a {type(constraint).__name__} constraint")


def describe_property(schema: Any, path: str, translations: dict[str, Entry]) -> Entry:
    entry = {"type": schema.type.lower()}
    entry |= flags(
        required=schema.required, update_allowed=schema.update_allowed, immutable=schema.immutable
    )
    if schema.default is not None:
        entry["default"] = schema.default
    if not schema.implemented:
        entry["implemented"] = False
    for constraint in schema.constraints:
        entry |= describe_constraint(constraint)
    entry |= unusual_status(schema)
    if schema.schema is not None and entry["type"] == "list":
        # The items share the list's path, but its translation is not theirs.
        below = {key: value for key, value in translations.items() if key != path}
        entry["items"] = describe_property(schema.schema["*"], path, below)
    elif schema.schema:
        entry["properties"] = describe_properties(schema.schema, translations, f"{path}.")
    return entry | translations.get(path, {})


def describe_properties(schemas: Any, translations: dict[str, Entry], prefix: str = "") -> Entry:
    return {
        name: describe_property(schemas[name], prefix + name, translations)
        for name in sorted(schemas)
    }


def read_translations(cls: Any) -> dict[str, Entry]:
    """Return what a type's translation rules do to each property, by its dotted path."""
    # The rules come from a method, so it needs an instance, but it asks no stack or cloud.
    instance = object.__new__(cls)
    instance.client_plugin = instance.is_using_neutron = MagicMock()
    found: dict[str, Entry] = defaultdict(dict)
    last_list = None
    for rule in instance.translation_rules(MagicMock()) or ():
        path = ".".join(rule.translation_path)
        source = rule.value_path or [*rule.translation_path[:-1], rule.value_name]
        if rule.rule == rule.RESOLVE:
            found[path]["name_or_id"] = True
        elif rule.rule == rule.REPLACE and source[-1]:
            found[".".join(source)]["translated_to"] = path
        elif rule.rule == rule.DELETE and last_list:
            found[path]["added_to"] = last_list
        # An ADD does not name the old property that it takes, but the DELETE after it does.
        last_list = path if rule.rule == rule.ADD else None
    return found


def describe_type(cls: Any, template_backed: bool = False) -> Entry:
    substitute = cls.support_status.substitute_class
    entry = {"status": cls.support_status.status.lower()} | flags(
        substitute=substitute and next(n for n, c in read_classes().items() if c is substitute),
        service=cls.default_client_name,
        template_backed=template_backed,
        inert=issubclass(cls, NoneResource),
        signal=hasattr(cls, "handle_signal"),
        snapshot_policy=hasattr(cls, "handle_snapshot_delete"),
    )
    translations = {} if template_backed else read_translations(cls)
    entry["properties"] = describe_properties(cls.properties_schema, translations)
    entry["attributes"] = {
        name: flags(type=schema.type and schema.type.lower()) | unusual_status(schema)
        for name, schema in sorted(cls.attributes_schema.items())
    }
    return entry | flags(update_policy=describe_properties(cls.update_policy_schema, {}))


def read_classes() -> dict[str, Any]:
    """Return the class of each type in Heat's registry."""
    registry = resources.global_env().registry._registry
    return {name: info.value for name, info in registry.items() if name != "resources"}


def template_class(name: str, path: Path) -> Any:
    """Return the class that Heat makes for a type which a template implements."""
    parsed = template.Template(template_format.parse(path.read_text()))
    properties, attributes = template_resource.TemplateResource.get_schemas(parsed, {})
    schemas = {"properties_schema": properties, "attributes_schema": attributes}
    return type(name, (template_resource.TemplateResource,), schemas)


def main() -> None:
    logging.disable(logging.WARNING)  # Heat warns of each retired type as it loads.
    types, aliases = {name: describe_type(cls) for name, cls in read_classes().items()}, {}
    environment = yaml.safe_load((HEAT_FILES / "environment.d/default.yaml").read_text())
    for name, target in sorted(environment["resource_registry"].items()):
        if target.startswith("file:"):
            cls = template_class(name, HEAT_FILES / "templates" / Path(target).name)
            types[name] = describe_type(cls, template_backed=True)
        else:
            aliases[name] = target
    source = f"Schemas of OpenStack Heat {version('openstack-heat')} (Apache-2.0)"
    # One type to a line keeps the file small and its diffs readable.
    lines = ",\n".join(
        f'"{name}":{json.dumps(types[name], separators=(",", ":"))}' for name in sorted(types)
    )
    TARGET.write_text(
        f'{{"source":"{source}",\n"aliases":{json.dumps(aliases)},\n"types":{{\n{lines}\n}}}}\n'
    )


if __name__ == "__main__":
    main()
