"""Every type that a template may name, and which of them can be created."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from ..clouds.discovery import SERVICES_PACKAGE, load_service
from ..model.records import TEMPLATE_TYPE
from ..model.remedies import Remedy
from ..model.schema import Schema
from ..model.values import Value
from . import catalog
from .contract import Consequence, Diagnostic, PlannedStep, Properties, ResourceType
from .rules import Rule
from .step import Step

_built_in: dict[str, Callable[[], ResourceType]] = {}
# Heat lets a template name any attribute of these, and of the types that are templates.
_OPEN_ATTRIBUTES = re.compile(
    r"OS::Heat::(AutoScalingGroup|Resource(Group|Chain)|(Software|Structured)Deployment(s|Group)?)"
    r"|AWS::CloudFormation::Stack"
)


class SchemaOnlyType(ResourceType):
    """A type that validates and graphs from its schema, but cannot be created."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema


class RetiredType(SchemaOnlyType):
    """A placeholder for a type that Heat has retired. As in Heat, it makes nothing."""

    pure = True
    # Heat keeps the same key, so it is also there when one of Heat's stacks is adopted.
    _MARK = "is_placeholder"

    def __init__(self, name: str, schema: Schema) -> None:
        super().__init__(schema)
        self._name = name

    def diagnostics(self, planned_step: PlannedStep) -> Iterable[Diagnostic]:
        if planned_step.action == "CREATE":
            text = f"{self._name} makes nothing and its attributes are null, as Heat has retired it"
            yield Diagnostic("warning", text)
        elif planned_step.action == "DELETE" and self._MARK not in planned_step.data:
            forget = Remedy("forget", planned_step.stack, (planned_step.path,))
            yield Diagnostic(
                "refusal",
                f"{planned_step.path} was made by a plugin or an older Heat, and stackview cannot "
                f"delete an object of the retired {self._name}; {forget} lets it go",
                remedies=(forget,),
            )

    def summary(self, properties: Properties, attributes: Mapping[str, Value]) -> str:
        return "retired type, makes nothing"

    async def create(self, step: Step) -> None:
        step.data[self._MARK] = "True"


class NestedTemplate(ResourceType):
    """A template used as a type. Its properties are its parameters, and all change in place."""

    pure = True
    open_attributes = True

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        return Consequence()


def service_of(type_name: str) -> str:
    """Return the package under `services/` in which a type of Heat's belongs."""
    if type_name.startswith("AWS::IAM::"):
        return "keystone"
    if type_name.startswith("AWS::"):
        return "aws" if type_name.startswith(("AWS::EC2::", "AWS::S3::")) else "heat"
    return catalog.implementation_of(type_name).split("::")[1].lower()


def register_type(name: str, make: Callable[[], ResourceType], module: str) -> None:
    """Register the class or the spec of a built-in type. Raise `TypeError` if it cannot be."""
    if name in _built_in or catalog.schema_of(name) is None:
        raise TypeError(f"{name} is implemented twice, or is not one of Heat's types")
    # Services are imported on demand, so a type in the wrong package would be found only by chance.
    package = module.partition(f"{SERVICES_PACKAGE}.")[2].partition(".")[0]
    if package not in ("", service_of(name)):
        raise TypeError(f"{name} belongs in services/{service_of(name)}")
    _built_in[name] = make


def built_in_type(name: str) -> Callable[[], ResourceType] | None:
    """Return the class or the spec that implements one of Heat's types, if there is one."""
    load_service(service_of(name))
    return _built_in.get(catalog.implementation_of(name))


@cache
def declared_in(table: str, name: str) -> list[Any]:
    """Return `table[name]` from each module of the type's service that has such an entry.

    `table` names a module-level dict, such as `RULES`, and `name` is a type's name.
    """
    name = catalog.implementation_of(name)
    modules = load_service(service_of(name)) if catalog.schema_of(name) else ()
    return [found for module in modules if (found := vars(module).get(table, {}).get(name))]


def rules_of(name: str) -> Sequence[Rule]:
    """Return Heat's rules for a type: those in its service's `RULES`, and in its spec."""
    name = catalog.implementation_of(name)
    listed = [rule for rules in declared_in("RULES", name) for rule in rules]
    return [*listed, *getattr(_built_in.get(name), "rules", ())]


class TypeRegistry:
    """One engine's resource types: Heat's, which are loaded on first use, and its plugins'."""

    def __init__(self) -> None:
        self._instances: dict[str, ResourceType] = {TEMPLATE_TYPE: NestedTemplate()}
        self.custom_checks: dict[str, Callable[[Value], str | None]] = {}
        # The plugin from which a type comes.
        self.origins: dict[str, str] = {}

    def add(self, name: str, resource_type: ResourceType, origin: str) -> None:
        self._instances[name], self.origins[name] = resource_type, origin

    def names(self) -> list[str]:
        return sorted({*catalog.type_names(), *self.origins})

    def has(self, name: str) -> bool:
        """Say whether a template can name this type."""
        return name != TEMPLATE_TYPE and self.get(name) is not None

    def get(self, name: str) -> ResourceType | None:
        """Return the type of this name, even one that only has a schema, or None."""
        if name not in self._instances and (schema := catalog.schema_of(name)):
            if built_in := built_in_type(name):
                resource_type = built_in()
            else:
                resource_type = (
                    RetiredType(name, schema) if schema.inert else SchemaOnlyType(schema)
                )
            if schema.template_backed or _OPEN_ATTRIBUTES.fullmatch(name):
                resource_type.open_attributes = True
            self._instances.setdefault(name, resource_type)
        return self._instances.get(name)

    def implemented(self, name: str) -> ResourceType | None:
        """Return the type of this name if it can be created, or else None."""
        resource_type = self.get(name)
        return None if type(resource_type) is SchemaOnlyType else resource_type
