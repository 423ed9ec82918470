"""A stack as a tree: a `Node` for each resource, in a `ResourceScope` for each template or group.

The preview and the apply both walk this tree, and fill in each node's id and attributes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple, Protocol

from ..language.context import NoParent, NoSuchAttribute
from ..language.function_arguments import select_path
from ..language.instance import ResourceDefinition, TemplateInstance
from ..language.registry import Registry, ResolvedType
from ..model.errors import InvalidInput, Location, did_you_mean
from ..model.records import TEMPLATE_TYPE, child_path
from ..model.sites import HOME, Site
from ..model.values import MASK, Unknown, Value, conceal
from ..resources.containers import (
    Batches,
    ContainerType,
    Member,
    NamedTemplateType,
    RemoteStackType,
    member_attribute,
)
from ..resources.contract import Properties, ResourceType

_STACK_ID_OUTPUT = "OS::stack_id"


class MemberSpec:
    """Describes a group's member with the same interface as a template's `ResourceDefinition`."""

    external_id = description = None
    referring: frozenset[str] = frozenset()

    def __init__(self, member: Member, container: "NodeSpec") -> None:
        self._member, self._container = member, container
        self.name, self.type, self.requires = member.name, member.type, member.requires
        self.deletion_policy = member.deletion_policy

    @property
    def location(self) -> Location:
        return self._container.locate(self._member.type_keys)

    def properties(self) -> Value:
        return self._member.properties

    def metadata(self) -> Value:
        return self._member.metadata

    def update_policy(self) -> Value:
        return self._member.update_policy

    def locate(self, keys: Sequence[object], under: str = "properties") -> Location:
        return self._container.locate([*self._member.property_keys, *keys])


# How a resource is described: by its template or, for a member of a group, by its container.
NodeSpec = ResourceDefinition | MemberSpec


class AttributeRead(NamedTuple):
    """One `get_attr` of a resource that has a cloud object."""

    path: str
    name: str
    # The keys that select a part of the attribute, as far as they are known and not secret.
    keys: tuple[str | int, ...]
    # Whether it is among a server's addresses, and whether that part may show a floating IP.
    is_address: bool
    floating: bool


class TreeContext(Protocol):
    """The part of `StackTree` that a scope needs."""

    # While this is set, every reference and attribute is unknown, as before anything exists.
    symbolic: bool
    # The attributes that the resource which was evaluated last has read.
    reads: list[AttributeRead]

    def zones_at(self, site: Site) -> Value: ...

    def member_kinds(self, node: "Node") -> Mapping[str, tuple[str, ResourceType]]: ...


@dataclass(eq=False, slots=True)
class Node:
    """One resource in the tree.

    Its id and attributes are unknown until it is planned or applied.
    """

    spec: NodeSpec
    scope: "ResourceScope"
    path: str
    # These two are None if the type could not be resolved, which has been reported as an error.
    resolved: ResolvedType | None
    kind: ResourceType | None
    requires: list[str]
    id: Value = None
    # Whether its id, or the name of its type, was made from a secret and must not be shown.
    secret_id: bool = False
    secret_type: bool = False
    attributes: dict[str, Value] = field(default_factory=dict)
    # The value of any attribute that `attributes` lacks.
    default_attribute: Unknown | None = None
    metadata: Value = None
    inner: "ResourceScope | None" = None
    # For a remote stack: the key of its template, and where its members live, once they are known.
    template: str | None = None
    inner_site: Site | None = None
    # Whether the resource is a nested stack or a group, and so has members.
    container: bool = field(init=False)

    def __post_init__(self) -> None:
        self.mark_unknown()
        self.container = self._has_members()

    def mark_unknown(self, fresh: bool = False) -> None:
        """Make the id and all attributes unknown. `fresh` says that the id is certain to be new."""
        self.id, self.attributes = Unknown(self.path, fresh), {}
        self.default_attribute = Unknown(self.path)

    def set_known(self, id: str | None, attributes: Properties, secret_id: bool = False) -> None:
        self.id, self.secret_id = id, secret_id
        self.attributes, self.default_attribute = attributes, None

    @property
    def type(self) -> str:
        """Return the type's name after the environment's mappings, or `TEMPLATE_TYPE`."""
        assert self.resolved
        return TEMPLATE_TYPE if self.resolved.template else self.resolved.name

    @property
    def label(self) -> str:
        """Return the type's name as it is shown.

        A nested template goes by the name it was given.
        """
        if self.secret_type:
            return MASK
        resolved = self.resolved
        return resolved.name if resolved and not resolved.template else self.spec.type

    def _has_members(self) -> bool:
        if self.spec.external_id is not None or self.resolved is None:
            return False
        has_members = isinstance(self.kind, ContainerType | NamedTemplateType)
        return has_members or bool(self.resolved.template)

    @property
    def has_cloud_object(self) -> bool:
        """Return whether the resource has an object whose attributes may change at any time."""
        return bool(self.kind and not self.kind.pure and not self.container)

    @property
    def required_paths(self) -> list[str]:
        return [child_path(self.scope.path, name) for name in self.requires]

    def own_attribute(self, name: str) -> Value:
        return self.attributes.get(name, self.default_attribute)


class ResourceScope:
    """The resources of one template, or the members of one group.

    It answers the template's functions, such as `get_resource` and `get_attr`. `owner` is the
    container's node, or None at the top level.
    """

    project_id: Value = "local"
    # Heat gives this for AWS::Region on every cloud, and templates key their mappings by it.
    region = "ap-southeast-1"

    def __init__(
        self,
        tree: TreeContext,
        owner: Node | None,
        registry: Registry,
        file: str,
        stack_name: str,
        stack_id: Value,
    ) -> None:
        self._tree = tree
        self.owner = owner
        self.registry = registry
        # The file of the template in which its resources' types were named.
        self.file = file
        self.stack_name = stack_name
        self.stack_id = stack_id
        self.path: str = owner.path if owner else ""
        self.depth: int = owner.scope.depth + 1 if owner else 0
        self.site: Site = (owner.inner_site or owner.scope.site) if owner else HOME
        # How many copies of this scope there are, because of the groups around it.
        self.copies: int = owner.scope.copies if owner else 1
        self.instance: TemplateInstance | None = None
        # By name, each after its dependencies.
        self.nodes: dict[str, Node] = {}
        # The same names, in the order in which they were written.
        self.names: Sequence[str] = ()
        self.data: dict[str, Value] = {}
        self.batches: Batches | None = None
        self.outputs: dict[str, Value] = {}
        # By output: the reads that its cached value stands for.
        self._output_reads: dict[str, set[AttributeRead]] = {}

    def _node(self, resource: str) -> Node:
        if resource not in self.nodes:
            hint = did_you_mean(resource, self.nodes)
            raise NoSuchAttribute(f"there is no resource '{resource}'{hint}")
        return self.nodes[resource]

    def reference(self, resource: str) -> Value:
        """Return the value of `get_resource` for a resource of this scope."""
        node = self.nodes.get(resource)
        if self._tree.symbolic or node is None:
            return Unknown(child_path(self.path, resource), fresh=True)
        if node.kind and node.kind.reference_attribute and node.spec.external_id is None:
            # An older record may lack the attribute, and then goes on giving its id.
            return node.own_attribute(node.kind.reference_attribute) or node.id
        if not node.container or isinstance(node.kind, ContainerType | RemoteStackType):
            return conceal(node.id) if node.secret_id else node.id
        if node.inner is None or node.inner.instance is None:
            return Unknown(node.path)
        if node.type == TEMPLATE_TYPE and _STACK_ID_OUTPUT in node.inner.instance.outputs:
            return node.inner.output(_STACK_ID_OUTPUT)
        if isinstance(node.id, Unknown):
            return Unknown(node.path, node.id.fresh)
        return f"arn:openstack:heat::{self.project_id}:stacks/{node.inner.stack_name}/{node.id}"

    def attribute(self, resource: str, name: str, path: Sequence[Value]) -> Value:
        """Return the value of `get_attr: [resource, name, *path]`. Raises `NoSuchAttribute`."""
        node = self._node(resource)
        kind = node.kind
        if isinstance(kind, ContainerType) and node.container and self._tree.symbolic:
            which, asked = kind.parse_member_attribute(name, path)
            for member, (label, its) in self._tree.member_kinds(node).items():
                if isinstance(asked, str) and which in (None, member):
                    _check_attribute(child_path(node.path, member), label, its, asked)
        if isinstance(kind, RemoteStackType):
            _check_attribute(resource, node.label, kind, name)
        if kind is None or (node.container and (self._tree.symbolic or not node.inner)):
            return Unknown(node.path)
        if node.inner and node.type == TEMPLATE_TYPE and name == _STACK_ID_OUTPUT:
            return select_path(self.reference(resource), path)
        if node.inner:
            return _inner_attribute(node.inner, kind, name, path)
        _check_attribute(resource if self.instance else node.path, node.label, kind, name)
        if self._tree.symbolic:
            return Unknown(node.path)
        if not kind.pure:
            keys = tuple(takewhile(lambda key: isinstance(key, str | int), path))
            is_address = name in kind.address_attributes
            floating = is_address and kind.shows_floating_ips(name, path)
            self._tree.reads.append(AttributeRead(node.path, name, keys, is_address, floating))
        return None if kind.schema.inert else select_path(node.own_attribute(name), path)

    def attributes(self, resource: str) -> Value:
        """Return the value of `get_attr: [resource]`, which is a map of all its attributes."""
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
        """Return the value of `resource_facade`: a setting of the resource that nests this
        template.
        """
        if self.owner is None:
            raise NoParent("this template is not nested in another")
        if field.lower() == "metadata":
            return self.owner.metadata or {}
        if field.lower().startswith("deletion"):
            return self.owner.spec.deletion_policy
        return self.owner.spec.update_policy() or {}

    def availability_zones(self) -> Value:
        return self._tree.zones_at(self.site)

    def output(self, name: str) -> Value:
        """Return the value of an output of this scope's template, cached. Raises `InvalidInput`."""
        assert self.instance
        reads = self._tree.reads
        if name in self.outputs:
            reads += self._output_reads[name]
        else:
            try:
                start = len(reads)
                self.outputs[name] = self.instance.output(name)
                self._output_reads[name] = {*reads[start:]}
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

    def evaluate_outputs(self) -> tuple[dict[str, Value], dict[str, InvalidInput]]:
        """Return the values of all outputs, and the errors. An output with an error is None."""
        assert self.instance
        values, errors = {}, {}
        for name in self.instance.outputs:
            try:
                values[name] = self.output(name)
            except InvalidInput as error:
                values[name], errors[name] = None, error
        return values, errors

    def reevaluate_outputs(self) -> tuple[dict[str, Value], dict[str, InvalidInput]]:
        """Like `evaluate_outputs`, after attributes have changed here or in any nested scope."""
        pending = [self]
        while pending:
            scope = pending.pop()
            scope.outputs.clear()
            pending += (node.inner for node in scope.nodes.values() if node.inner)
        return self.evaluate_outputs()


def _check_attribute(resource: str, label: str, kind: ResourceType, name: str) -> None:
    """Raise `NoSuchAttribute` if the type has no attribute of this name."""
    if not (kind.open_attributes or kind.schema.inert or name in ("show", *kind.schema.attributes)):
        hint = did_you_mean(name, kind.schema.attributes)
        raise NoSuchAttribute(f"'{resource}' ({label}) has no attribute '{name}'{hint}")


def _remote_attribute(inner: ResourceScope, name: str, path: Sequence[Value]) -> Value:
    """Return `outputs`, `stack_name` or `show` of a remote stack."""
    assert inner.instance
    if name != "outputs":
        return select_path(inner.stack_name, path) if name == "stack_name" else None
    if path and isinstance(path[0], str) and path[0] in inner.instance.outputs:
        return select_path(inner.output(path[0]), path[1:])
    return select_path(inner.evaluate_outputs()[0], path)


def _inner_attribute(
    inner: ResourceScope, kind: ResourceType, name: str, path: Sequence[Value]
) -> Value:
    """Return an attribute of a container, from its members or from its template's outputs."""
    if isinstance(kind, ContainerType):
        return kind.attribute(inner, name, path)
    assert inner.instance
    if isinstance(kind, RemoteStackType):
        return _remote_attribute(inner, name, path)
    if isinstance(kind, NamedTemplateType):
        if not name.startswith(prefix := kind.output_prefix):
            raise NoSuchAttribute(f"the attributes of '{inner.path}' are called {prefix}NAME")
        name = name.removeprefix(prefix)
    elif name.startswith("resource."):
        return member_attribute(inner, name, path)
    if name not in inner.instance.outputs:
        hint = did_you_mean(name, inner.instance.outputs)
        raise NoSuchAttribute(f"the template of '{inner.path}' has no output '{name}'{hint}")
    return select_path(inner.output(name), path)
