"""Every type that a template may name, and which of them can be created."""

import re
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
    "services.cinder.volume": "OS::Cinder::",
    "resources.containers": "OS::Heat::Resource",
    "services.heat.deployments": ("OS::Heat::SoftwareDeployment", "OS::Heat::StructuredDeployment"),
    "services.heat.basic_types": "OS::Heat::",
    "services.heat.scaling_policies": (
        "OS::Heat::ScalingPolicy",
        "AWS::AutoScaling::ScalingPolicy",
    ),
    "services.heat.scaling_groups": (
        "OS::Heat::AutoScaling",
        "OS::Heat::Instance",
        "AWS::AutoScaling::",
    ),
    "services.heat.software_configs": "OS::Heat::",
    "services.heat.wait_conditions": ("OS::Heat::", "AWS::CloudFormation::Wait"),
    "services.heat.nested_stacks": "AWS::CloudFormation::Stack",
    "services.neutron.networks": "OS::Neutron::",
    "services.neutron.ports": "OS::Neutron::Port",
    "services.nova.server": "OS::Nova::",
    "services.aws.ec2": "AWS::EC2::",
    "services.neutron.floating_ips": (
        "OS::Neutron::FloatingIP",
        "OS::Nova::FloatingIP",
        "AWS::EC2::EIP",
    ),
    "services.nova.keypair": "OS::Nova::KeyPair",
    "services.keystone.identities": "OS::Keystone::",
    "services.nova.flavor": ("OS::Nova::Flavor", "OS::Nova::HostAggregate"),
    "services.octavia.load_balancers": "OS::Octavia::",
    "services.neutron.routers": ("OS::Neutron::Router", "OS::Neutron::ExtraRoute"),
    "services.neutron.security_groups": "OS::Neutron::SecurityGroup",
    "services.swift.containers": ("OS::Swift::", "AWS::S3::"),
}

# Heat lets a template name any attribute of these, and of the types that are templates.
_OPEN_ATTRIBUTES = re.compile(
    r"OS::Heat::(AutoScalingGroup|Resource(Group|Chain)|(Software|Structured)Deployment(s|Group)?)"
    r"|AWS::CloudFormation::Stack"
)


class SchemaOnlyType(ResourceType):
    """A type that validates and graphs from its schema, but cannot be created."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema


class NestedTemplate(ResourceType):
    """Its properties are the template's parameters, and any of them can change in place."""

    pure = True
    open_attributes = True

    def consequence(self, name: str, before: Properties, after: Properties) -> Consequence:
        return Consequence()


@cache
def _family(module: str) -> dict[str, type[ResourceType]]:
    members = vars(import_module(f"..{module}", __package__)).values()
    kinds = (m for m in members if isinstance(m, type) and issubclass(m, ResourceType))
    return {vars(kind)["name"]: kind for kind in kinds if "name" in vars(kind)}


def _built_in(name: str) -> type[ResourceType] | None:
    families = (_family(module) for module, start in _FAMILIES.items() if name.startswith(start))
    return next((family[name] for family in families if name in family), None)


class TypeRegistry:
    def __init__(self) -> None:
        self._instances: dict[str, ResourceType] = {TEMPLATE_TYPE: NestedTemplate()}
        self.custom_checks: dict[str, Callable[[Value], str | None]] = {}
        # The plugin from which a type comes.
        self.origins: dict[str, str] = {}

    def add(self, name: str, kind: ResourceType, origin: str) -> None:
        self._instances[name], self.origins[name] = kind, origin

    def names(self) -> list[str]:
        return sorted({*catalog.type_names(), *self.origins})

    def has(self, name: str) -> bool:
        return name != TEMPLATE_TYPE and self.get(name) is not None

    def get(self, name: str) -> ResourceType | None:
        if name not in self._instances and (schema := catalog.schema_of(name)):
            built_in = _built_in(name)
            kind = built_in() if built_in else SchemaOnlyType(schema)
            if schema.template_backed or _OPEN_ATTRIBUTES.fullmatch(name):
                kind.open_attributes = True
            self._instances.setdefault(name, kind)
        return self._instances.get(name)

    def implemented(self, name: str) -> ResourceType | None:
        kind = self.get(name)
        return None if isinstance(kind, SchemaOnlyType) else kind
