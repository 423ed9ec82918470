"""Every type that a template may name, and which of them can be created."""

from collections.abc import Callable

from ..model.records import TEMPLATE_TYPE
from ..model.schema import Schema
from ..model.values import Value
from . import catalog, cinder, containers, heat, neutron, nova
from .contract import Consequence, Properties, ResourceType

_BUILT_IN = (
    heat.Nothing,
    heat.StoredValue,
    heat.RandomString,
    heat.TestResource,
    containers.ResourceGroup,
    containers.ResourceChain,
    neutron.Net,
    neutron.Subnet,
    neutron.Port,
    nova.Server,
    nova.ServerGroup,
    cinder.Volume,
    cinder.VolumeAttachment,
)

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


class Types:
    def __init__(self) -> None:
        self._factories: dict[str, Callable[[], ResourceType]] = {t.name: t for t in _BUILT_IN}
        self._instances: dict[str, ResourceType] = {TEMPLATE_TYPE: NestedTemplate()}
        self.custom_checks: dict[str, Callable[[Value], str | None]] = {}

    def names(self) -> list[str]:
        return sorted({*catalog.type_names(), *self._factories})

    def has(self, name: str) -> bool:
        return name != TEMPLATE_TYPE and self.get(name) is not None

    def get(self, name: str) -> ResourceType | None:
        if name not in self._instances:
            if name in self._factories:
                self._instances[name] = self._factories[name]()
            elif schema := catalog.schema_of(name):
                self._instances[name] = Described(name, schema)
        return self._instances.get(name)

    def implemented(self, name: str) -> ResourceType | None:
        kind = self.get(name)
        return None if isinstance(kind, Described) else kind
