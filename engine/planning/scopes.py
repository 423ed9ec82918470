"""A stack as a tree of scopes, which the preview and the apply both walk and fill in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from ..language import (
    NoParent,
    NoSuchAttribute,
    Registry,
    ResolvedType,
    TemplateInstance,
    select_path,
)
from ..model.errors import InvalidInput, Location, did_you_mean
from ..model.records import TEMPLATE_TYPE, child_path
from ..model.values import MASK, Unknown, Value, conceal
from ..resources.containers import (
    Batches,
    ContainerType,
    Member,
    NamedTemplateType,
    member_attribute,
)
from ..resources.contract import ResourceType

_STACK_ID_OUTPUT = "OS::stack_id"


class NodeSpec(Protocol):
    """A resource as its template, or its container, describes it."""

    @property
    def name(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def location(self) -> Location: ...
    @property
    def requires(self) -> tuple[str, ...]: ...
    @property
    def deletion_policy(self) -> str: ...
    @property
    def external_id(self) -> Value: ...
    @property
    def description(self) -> str | None: ...
    def properties(self) -> Value: ...
    def metadata(self) -> Value: ...
    def update_policy(self) -> Value: ...
    def locate(self, keys: Sequence[object], under: str = "properties") -> Location: ...


class MemberSpec:
    deletion_policy = "Delete"
    external_id = description = None

    def __init__(self, member: Member, container: NodeSpec) -> None:
        self._member, self._container = member, container
        self.name, self.type, self.requires = member.name, member.type, member.requires

    @property
    def location(self) -> Location:
        return self._container.locate(self._member.type_keys)

    def properties(self) -> Value:
        return self._member.properties

    def metadata(self) -> Value:
        return self._member.metadata

    def update_policy(self) -> Value:
        return None

    def locate(self, keys: Sequence[object], under: str = "properties") -> Location:
        return self._container.locate([*self._member.property_keys, *keys])


class TreeContext(Protocol):
    # While set, every reference and attribute is unknown, as it is before anything exists.
    symbolic: bool

    def zones(self) -> Value: ...

    def member_kinds(self, node: "Node") -> Mapping[str, tuple[str, ResourceType]]: ...


@dataclass(eq=False, slots=True)
class Node:
    """A resource. Its id and attributes are unknown until a walk has passed it."""

    spec: NodeSpec
    scope: "ResourceScope"
    path: str
    # None if its type could not be worked out, which has been reported.
    resolved: ResolvedType | None
    kind: ResourceType | None
    requires: list[str]
    id: Value = None
    # Made from a secret, and so not to be shown.
    secret_id: bool = False
    secret_type: bool = False
    attributes: dict[str, Value] = field(default_factory=dict)
    # What an attribute is when `attributes` lacks it.
    default_attribute: Unknown | None = None
    metadata: Value = None
    inner: "ResourceScope | None" = None

    def __post_init__(self) -> None:
        self.mark_unknown()

    def mark_unknown(self, fresh: bool = False) -> None:
        self.id, self.attributes = Unknown(self.path, fresh), {}
        self.default_attribute = Unknown(self.path)

    def set_known(
        self, id: str | None, attributes: dict[str, Value], secret_id: bool = False
    ) -> None:
        self.id, self.secret_id, self.attributes, self.default_attribute = (
            id,
            secret_id,
            attributes,
            None,
        )

    @property
    def type(self) -> str:
        assert self.resolved
        return TEMPLATE_TYPE if self.resolved.template else self.resolved.name

    @property
    def label(self) -> str:
        if self.secret_type:
            return MASK
        return (
            self.resolved.name if self.resolved and not self.resolved.template else self.spec.type
        )

    @property
    def container(self) -> bool:
        if self.spec.external_id is not None or self.resolved is None:
            return False
        return bool(self.resolved.template) or isinstance(
            self.kind, ContainerType | NamedTemplateType
        )

    @property
    def required_paths(self) -> list[str]:
        return [child_path(self.scope.path, name) for name in self.requires]

    def own_attribute(self, name: str) -> Value:
        return self.attributes.get(name, self.default_attribute)


class ResourceScope:
    """One template's resources, or one container's members. It answers their functions."""

    project_id: Value = "local"
    # Heat gives this for AWS::Region on every cloud, and templates key their mappings by it.
    region = "ap-southeast-1"

    def __init__(
        self,
        surroundings: TreeContext,
        owner: Node | None,
        registry: Registry,
        file: str,
        stack_name: str,
        stack_id: Value,
    ) -> None:
        self._tree = surroundings
        self.owner = owner
        self.registry = registry
        # The template in which its resources' types were named.
        self.file = file
        self.stack_name = stack_name
        self.stack_id = stack_id
        self.path: str = owner.path if owner else ""
        self.depth: int = owner.scope.depth + 1 if owner else 0
        # How many scopes like this one the groups around it make.
        self.copies: int = owner.scope.copies if owner else 1
        self.instance: TemplateInstance | None = None
        # Each after all that it needs.
        self.nodes: dict[str, Node] = {}
        # In the order in which they were written.
        self.names: Sequence[str] = ()
        self.data: dict[str, Value] = {}
        self.batches: Batches | None = None
        self.outputs: dict[str, Value] = {}

    def _node(self, resource: str) -> Node:
        if resource not in self.nodes:
            raise NoSuchAttribute(
                f"there is no resource '{resource}'{did_you_mean(resource, self.nodes)}"
            )
        return self.nodes[resource]

    def reference(self, resource: str) -> Value:
        node = self.nodes.get(resource)
        if self._tree.symbolic or node is None:
            return Unknown(child_path(self.path, resource), fresh=True)
        if node.kind and node.kind.reference_attribute and node.spec.external_id is None:
            return node.own_attribute(node.kind.reference_attribute)
        if not node.container or isinstance(node.kind, ContainerType):
            return conceal(node.id) if node.secret_id else node.id
        if node.inner is None or node.inner.instance is None:
            return Unknown(node.path)
        if node.type == TEMPLATE_TYPE and _STACK_ID_OUTPUT in node.inner.instance.outputs:
            return node.inner.output(_STACK_ID_OUTPUT)
        if isinstance(node.id, Unknown):
            return Unknown(node.path, node.id.fresh)
        return f"arn:openstack:heat::{self.project_id}:stacks/{node.inner.stack_name}/{node.id}"

    def attribute(self, resource: str, name: str, path: Sequence[Value]) -> Value:
        node = self._node(resource)
        kind = node.kind
        if isinstance(kind, ContainerType) and node.container and self._tree.symbolic:
            which, asked = kind.parse_member_attribute(name, path)
            for member, (label, its) in self._tree.member_kinds(node).items():
                if isinstance(asked, str) and which in (None, member):
                    _check_attribute(child_path(node.path, member), label, its, asked)
        if kind is None or (node.container and (self._tree.symbolic or not node.inner)):
            return Unknown(node.path)
        if node.inner and node.type == TEMPLATE_TYPE and name == _STACK_ID_OUTPUT:
            return select_path(self.reference(resource), path)
        if node.inner:
            return _inner_attribute(node.inner, kind, name, path)
        _check_attribute(resource if self.instance else node.path, node.label, kind, name)
        if self._tree.symbolic:
            return Unknown(node.path)
        return None if kind.schema.inert else select_path(node.own_attribute(name), path)

    def attributes(self, resource: str) -> Value:
        node = self._node(resource)
        if node.kind is None or self._tree.symbolic or (node.container and not node.inner):
            return Unknown(node.path)
        if node.inner and node.inner.instance and node.type == TEMPLATE_TYPE:
            outputs = (name for name in node.inner.instance.outputs if name != "show")
            return {name: node.inner.output(name) for name in outputs}
        names = [name for name in node.kind.schema.attributes if name != "show"]
        if node.inner:
            names = [name for name in names if name != "attributes"]
        return {name: self.attribute(resource, name, ()) for name in names}

    def facade(self, field: str) -> Value:
        if self.owner is None:
            raise NoParent("this template is not nested in another")
        if field.lower() == "metadata":
            return self.owner.metadata or {}
        if field.lower().startswith("deletion"):
            return self.owner.spec.deletion_policy
        return self.owner.spec.update_policy() or {}

    def availability_zones(self) -> Value:
        return self._tree.zones()

    def output(self, name: str) -> Value:
        assert self.instance
        if name not in self.outputs:
            try:
                self.outputs[name] = self.instance.output(name)
            except InvalidInput as error:
                if self.owner is None:
                    raise
                # Only the innermost stack is named.
                whose = f" (for an output of {self.path})"
                raise InvalidInput(
                    p
                    if p.code == "in-nested-output"
                    else replace(p, message=p.message + whose, code="in-nested-output")
                    for p in error.problems
                ) from None
        return self.outputs[name]


def _check_attribute(resource: str, label: str, kind: ResourceType, name: str) -> None:
    if not (kind.open_attributes or kind.schema.inert or name in ("show", *kind.schema.attributes)):
        hint = did_you_mean(name, kind.schema.attributes)
        raise NoSuchAttribute(f"'{resource}' ({label}) has no attribute '{name}'{hint}")


def _inner_attribute(
    inner: ResourceScope, kind: ResourceType, name: str, path: Sequence[Value]
) -> Value:
    if isinstance(kind, ContainerType):
        return kind.attribute(inner, name, path)
    assert inner.instance
    if isinstance(kind, NamedTemplateType):
        if not name.startswith(kind.output_prefix):
            raise NoSuchAttribute(
                f"the attributes of '{inner.path}' are called {kind.output_prefix}NAME"
            )
        name = name.removeprefix(kind.output_prefix)
    elif name.startswith("resource."):
        return member_attribute(inner, name, path)
    if name not in inner.instance.outputs:
        hint = did_you_mean(name, inner.instance.outputs)
        raise NoSuchAttribute(f"the template of '{inner.path}' has no output '{name}'{hint}")
    return select_path(inner.output(name), path)
