"""Every type that a template may name, and which of them can be created."""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from ..model.records import TEMPLATE_TYPE
from ..model.schema import Schema
from ..model.values import Value
from . import catalog
from .contract import Consequence, Properties, ResourceType

# A module of built-in types, and how their names begin. It is imported when such a name is asked
# for, and gives every ResourceType in it that sets its own `name`.
_FAMILIES: dict[str, str | tuple[str, ...]] = {
    "cinder": "OS::Cinder::",
    "containers": "OS::Heat::Resource",
    "heat": "OS::Heat::",
    "neutron": "OS::Neutron::",
    "nova": "OS::Nova::",
}

# Their attributes depend on their contents.
_OPEN_ATTRIBUTES = ("Deployment", "AutoScalingGroup", "InstanceGroup", "::Stack")


class Described(ResourceType):
    """A type that validates and graphs from its schema, but cannot be created."""

    def __init__(self, name: str, schema: Schema) -> None:
        self.schema = schema
        self.open_attributes = schema.template_backed or any(s in name for s in _OPEN_ATTRIBUTES)


class NestedTemplate(ResourceType):
    """Its properties are the template's parameters, and any of them can change in place."""

    pure = True
    open_attributes = True

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        return Consequence()


@cache
def _family(module: str) -> dict[str, type[ResourceType]]:
    members = vars(import_module(f".{module}", __package__)).values()
    kinds = (m for m in members if isinstance(m, type) and issubclass(m, ResourceType))
    return {vars(kind)["name"]: kind for kind in kinds if "name" in vars(kind)}


def _built_in(name: str) -> type[ResourceType] | None:
    families = (_family(module) for module, start in _FAMILIES.items() if name.startswith(start))
    return next((family[name] for family in families if name in family), None)


class Types:
    def __init__(self) -> None:
        self._instances: dict[str, ResourceType] = {TEMPLATE_TYPE: NestedTemplate()}
        self.custom_checks: dict[str, Callable[[Value], str | None]] = {}

    def names(self) -> list[str]:
        return catalog.type_names()

    def has(self, name: str) -> bool:
        return name != TEMPLATE_TYPE and self.get(name) is not None

    def get(self, name: str) -> ResourceType | None:
        if name not in self._instances:
            if built_in := _built_in(name):
                self._instances[name] = built_in()
            elif schema := catalog.schema_of(name):
                self._instances[name] = Described(name, schema)
        return self._instances.get(name)

    def implemented(self, name: str) -> ResourceType | None:
        kind = self.get(name)
        return None if isinstance(kind, Described) else kind
