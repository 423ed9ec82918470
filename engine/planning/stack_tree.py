"""Builds a stack's tree of scopes from its definition, one container at a time."""

import hashlib
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from functools import cache

from ..clouds.sites import Sites
from ..language.context import Undecided
from ..language.file_keys import file_key
from ..language.instance import TemplateInstance
from ..language.registry import Registry, ResolvedType
from ..language.sources import StackSources
from ..language.unquoted import ParameterBindings
from ..model import limits
from ..model.definition import Definition
from ..model.errors import InvalidInput, ResourceError, did_you_mean
from ..model.records import TEMPLATE_TYPE, Record, child_path
from ..model.sites import Site
from ..model.values import MASK, Unknown, Value, has_unknown, reveal
from ..resources import catalog
from ..resources.containers import (
    LOCATION,
    ContainerType,
    NamedTemplateType,
    PriorExpansion,
    RemoteStackType,
    conceal_each_value,
)
from ..resources.contract import ResourceType
from ..resources.override_templates import interface_mismatches
from ..resources.registry import TypeRegistry
from .dependencies import order_nodes
from .peers import PeerIndex
from .problems import ProblemCollector
from .remote_stacks import conceal_templates, locate_members, take_template
from .resource_checks import ResourceChecker, ResourceInputs
from .scopes import AttributeRead, MemberSpec, Node, NodeSpec, ResourceScope
from .size_limits import SizeLimiter, TooLarge

_UNKNOWN_ID = Unknown()


def open_sources(definition: Definition, types: TypeRegistry) -> StackSources:
    """Return a reader that parses the definition's templates and environments on demand."""
    return StackSources(definition, catalog.default_aliases(), types.custom_checks, types.has)


class StackTree:
    """The scopes and resources of one stack, for a validation, a preview or an apply.

    Call `open_root`, then `evaluate` for each node in order, and `open_container` for each
    container. Errors are collected in `problems`, so that one pass finds them all.
    """

    def __init__(
        self,
        definition: Definition,
        types: TypeRegistry,
        stack_name: str = "stack",
        stack_id: Value = _UNKNOWN_ID,
        zones: Callable[[], Value] | None = None,
        sites: Sites | None = None,
    ) -> None:
        """Prepare an empty tree for a definition.

        `zones` returns the cloud's availability zones. Without it, the tree is only for validation.
        Without `sites`, the contexts of remote stacks are not followed.
        """
        self.types, self._sites = types, sites
        self.symbolic = self._validating = zones is None
        self.zones = cache(zones or Unknown)
        self._remote_zones = cache(lambda site: sites.cloud(site).zones() if sites else Unknown())
        self._sources, self._file = open_sources(definition, types), definition.template
        self._stack_name, self._stack_id = stack_name, stack_id
        self.problems = ProblemCollector(self._sources, self._file, self._validating)
        self.size_limiter = SizeLimiter(self._sources, types, self._validating)
        self.root: ResourceScope | None = None
        # Whether a resource whose condition is not known yet counts as one that exists.
        self.admit_undecided = False
        # Whether a preview has accepted this definition, and so checked its top-level template.
        self.previewed = False
        self.peers = PeerIndex()
        self.reads: list[AttributeRead] = []
        self._suggest_type = cache(lambda name: did_you_mean(name, types.names()))
        self._member_kinds: dict[Node, dict[str, tuple[str, ResourceType]]] = {}

    def zones_at(self, site: Site) -> Value:
        """Return the availability zones of the region in which a scope's resources live."""
        return self._remote_zones(site) if site.cloud else self.zones()

    @contextmanager
    def scratch_copy(self) -> Iterator["StackTree"]:
        """Yield a tree of the same definition, whose errors and counts leave this one alone."""
        other, spent = copy(self), dict(vars(self._sources.budget))
        other.problems = ProblemCollector(self._sources, self._file, self._validating)
        other.size_limiter = SizeLimiter(self._sources, self.types, self._validating)
        other.peers, other.reads = PeerIndex(), []
        try:
            yield other
        finally:
            vars(self._sources.budget).update(spent)

    @contextmanager
    def symbolic_mode(self) -> Iterator[None]:
        """Make every reference and attribute unknown within the block, as in a validation."""
        earlier, self.symbolic = self.symbolic, True
        try:
            yield
        finally:
            self.symbolic = earlier

    def open_root(self) -> ResourceScope | None:
        """Return the scope of the top-level template, or None if the files have too many errors."""
        with self.problems.collecting():
            self._sources.root()
        with self.problems.collecting():
            registry = self._sources.environment.registry
        if not self.problems.errors:
            with self.problems.collecting():
                self.root = self._bind_root(registry, self._stack_id)
        return self.root

    def require_root(self) -> tuple[ResourceScope, TemplateInstance]:
        """Return the top-level scope and its template. Raises `InvalidInput` for any error."""
        root = self.open_root()
        self.problems.raise_errors()
        assert root and root.instance
        return root, root.instance

    def _bind_root(self, registry: Registry, stack_id: Value) -> ResourceScope:
        """Create the top-level scope.

        Raises `Undecided` only if a parameter was given as unknown.
        """
        scope = ResourceScope(self, None, registry, self._file, self._stack_name, stack_id)
        given = self._sources.root_parameters()
        try:
            self._bind(scope, given)
        except Undecided as error:
            if has_unknown([given, self._sources.environment.parameter_defaults]):
                raise
            if isinstance(stack_id, Unknown):
                return self._bind_root(registry, str(uuid.UUID(int=0)))
            raise InvalidInput(error.problem) from None
        return scope

    def evaluate(self, node: Node, counts: bool = True) -> ResourceInputs:
        """Evaluate and check a resource's properties, metadata and update policy.

        Raises `InvalidInput`. In a validation, that exception may carry no problems, if all of them
        were reported as warnings. Without `counts`, the values do not count toward the size limit.
        """
        spec, kind = node.spec, node.kind
        assert kind
        self.reads.clear()
        if not (self._validating or self.types.implemented(node.type)):
            message = f"{node.label} cannot be created: stackview only validates this type"
            raise InvalidInput(spec.location.problem(message))
        if kind.schema.inert or spec.external_id is not None:
            return ResourceInputs({}, None, {})
        self._sources.budget.check()
        checker = ResourceChecker(node, self.types, self._validating)
        inputs = checker.run()
        if self._validating:
            self.problems.report(checker.late_errors, node.scope, late=True)
        errors = checker.errors if self._validating else checker.errors + checker.late_errors
        if errors or inputs is None:
            raise InvalidInput(errors)
        if isinstance(kind, RemoteStackType):
            self.problems.scrubber.learn(inputs.properties.get("context"))
            given = take_template(node, inputs.properties, self._sources)
            if self._sites and not self.symbolic:
                given = locate_members(node, given, self._sites)
            inputs = replace(inputs, properties=given)
        if node.container:
            marked = self._sources.secrets.mark_nested(inputs.properties)
            if isinstance(kind, ContainerType):
                marked = conceal_templates(node, marked, self._sources)
            inputs = replace(inputs, properties=marked)
        if node.type in self.types.origins or isinstance(kind, ContainerType):
            self.problems.scrubber.learn(inputs.properties)
        if counts:
            self.size_limiter.count_values(node, [inputs.properties, inputs.metadata])
        if not self.symbolic:
            derived = kind.derived_properties(inputs.properties, inputs.metadata, self.peers.find)
            if derived:
                inputs = replace(inputs, properties=inputs.properties | derived)
            self.peers.add(node, inputs.properties)
        return inputs

    def use_record(self, node: Node, record: Record) -> None:
        """Give a node the values that its record has, in place of those of its template."""
        node.set_known(record.id, record.attributes, record.secret_id)
        node.metadata = record.metadata
        self.peers.add(node, record.properties)

    def open_container(
        self,
        node: Node,
        inputs: ResourceInputs,
        earlier: PriorExpansion | None,
        sample: bool = False,
    ) -> ResourceScope | None:
        """Return the scope of a container's members, or None while they cannot be known.

        `earlier` is what the container held before. With `sample`, a group gets only enough members
        to validate it. Raises `InvalidInput` or `TooLarge`.
        """
        outer, kind, given = node.scope, node.kind, inputs.properties
        assert node.resolved
        if outer.depth >= limits.NESTING_DEPTH:
            message = f"'{node.path}' is nested deeper than the limit of {limits.NESTING_DEPTH}"
            raise TooLarge(node.spec.location.problem(message))
        file = node.resolved.template or outer.file
        if isinstance(kind, RemoteStackType):
            nowhere = isinstance(given.get(LOCATION), Unknown) and not sample
            given = conceal_each_value(given.get("parameters") or {})
            if node.template is None or isinstance(given, Unknown) or nowhere:
                return None
            file = node.template
        elif isinstance(kind, NamedTemplateType):
            address, given = given[kind.template_property], given.get(kind.parameters_property, {})
            if isinstance(address, Unknown) or isinstance(given, Unknown):
                return None
            file = file_key(reveal(address), outer.file)
            if file not in self._sources.files:
                message = "the template must be named by text or parameters that are not hidden"
                raise InvalidInput(node.spec.locate([kind.template_property]).problem(message))
            given = conceal_each_value(given)
        name = (earlier.data.get("stack_name") if earlier else None) or self._nested_name(node)
        nested = node.resolved if node.resolved.template else None
        registry = outer.registry.child(node.spec.name, nested)
        scope = ResourceScope(self, node, registry, file, name, node.id)
        if isinstance(kind, ContainerType):
            if not self._expand(scope, kind, inputs, earlier, sample):
                return None
        else:
            try:
                self._bind(scope, given)
            except Undecided:
                return None
            except InvalidInput as error:
                # Report them here, where the nested stack that they belong to is known.
                self.problems.report(error.problems, scope)
                raise
            assert scope.instance
            scope.data["parameters"] = scope.instance.parameters
        scope.data["stack_name"] = scope.stack_name
        node.inner = scope
        return scope

    def _expand(
        self,
        scope: ResourceScope,
        kind: ContainerType,
        inputs: ResourceInputs,
        earlier: PriorExpansion | None,
        sample: bool,
    ) -> bool:
        """Fill a scope with a group's members. Return False if they cannot be known yet."""
        assert scope.owner
        spec = scope.owner.spec
        # A group's members are alike, so the first one tells how large the whole will be.
        copies, member = kind.identical_members(inputs.properties) or (None, None)
        if copies and 1 < copies <= limits.TOTAL_RESOURCES:
            self.size_limiter.check_group_size(scope.owner, member, copies)
        try:
            if sample:
                expansion = kind.expand_for_validation(inputs.properties)
            else:
                expansion = kind.expand(inputs.properties, inputs.policy, earlier)
        except ResourceError as error:
            raise InvalidInput(spec.locate(()).problem(str(error))) from None
        if expansion is None:
            return False
        self.problems.warn(*(spec.locate(keys).problem(text) for keys, text in expansion.warnings))
        scope.data, scope.batches = dict(expansion.data), expansion.batches
        if copies is not None:
            scope.copies *= copies
        self.size_limiter.count_resources(scope, len(expansion.members), copies is not None)
        members = kind.tag_members(expansion, scope.owner.id)
        self._add_nodes(scope, [MemberSpec(member, spec) for member in members])
        return True

    def member_kinds(self, node: Node) -> dict[str, tuple[str, ResourceType]]:
        """Return the type of each of a group's members by name, without expanding the group.

        Members that are containers themselves are left out.
        """
        if node not in self._member_kinds:
            # This is stored first, because the group's properties may wrongly use its own
            # attributes.
            found = self._member_kinds[node] = {}
            assert isinstance(node.kind, ContainerType)
            registry = node.scope.registry.child(node.spec.name, None)
            with suppress(InvalidInput):
                given = reveal(node.spec.properties())
                types = node.kind.member_types(given) if isinstance(given, dict) else {}
                for name in (name for name in types if isinstance(types[name], str)):
                    resolved = registry.resolve(types[name], name, node.scope.file)
                    kind = None if resolved.template else self.types.get(resolved.name)
                    if kind and not isinstance(kind, ContainerType | NamedTemplateType):
                        found[name] = resolved.name, kind
        return self._member_kinds[node]

    def _nested_name(self, node: Node) -> str:
        """Return a name for a nested stack that is the same in the preview and in the apply."""
        digest = hashlib.sha256(f"{self._stack_id}{node.path}".encode()).hexdigest()[:12]
        return f"{node.scope.stack_name}-{node.spec.name}-{digest}"

    def _bind(self, scope: ResourceScope, given: Mapping[str, Value]) -> None:
        """Fill a scope with the resources of its template, given the values of the parameters."""
        template, owner = self._sources.template(scope.file), scope.owner
        defaults = self._sources.environment.parameter_defaults
        kind = owner.kind if owner else None
        keys = [kind.parameters_property] if isinstance(kind, NamedTemplateType) else []
        as_properties = not keys
        if self._validating:
            self.problems.bindings[scope.path] = ParameterBindings()
        with self.symbolic_mode():
            scope.instance = instance = template.bind(
                given,
                defaults,
                scope,
                owner.spec.locate(keys) if owner else None,
                as_properties=as_properties,
                excused=self._unchecked_parameters(scope, given, as_properties),
                bindings=self.problems.bindings.get(scope.path),
                admit_undecided=self.admit_undecided,
                previewed=self.previewed and not owner,
            )
            self.problems.report(instance.problems, scope)
            self.problems.report(instance.value_problems, scope, late=bool(owner))
            self.size_limiter.count_resources(scope, len(instance.resources))
            self._add_nodes(scope, list(instance.resources.values()))
            for name in instance.outputs:
                self.problems.report(instance.check_output(name), scope)
                # This only counts the output against the size limits. Heat accepts outputs that
                # will fail.
                with suppress(InvalidInput):
                    if self._validating:
                        instance.output(name)

    def _unchecked_parameters(
        self, scope: ResourceScope, given: Mapping[str, Value], as_properties: bool
    ) -> Collection[str]:
        """Return the parameters of a nested template whose values a validation must not check.

        Before a create, Heat checks only the properties that the top-level template writes.
        """
        if not (self._validating and scope.owner):
            return ()
        template = self._sources.template(scope.file)
        if scope.depth > 1 or not as_properties:
            return template.parameters
        schema = template.as_schema(self._sources.environment.parameter_defaults)
        return {n for n, spec in schema.properties.items() if not (spec.required or n in given)}

    def _add_nodes(self, scope: ResourceScope, specs: Sequence[NodeSpec]) -> None:
        """Add a node to the scope for each resource, and order the nodes by their dependencies."""
        scope.names = [spec.name for spec in specs]
        present = set(scope.names)
        for spec in specs:
            resolved, kind = self._resolve_type(scope, spec)
            requires = [name for name in dict.fromkeys(spec.requires) if name in present]
            path = child_path(scope.path, spec.name)
            node = scope.nodes[spec.name] = Node(spec, scope, path, resolved, kind, requires)
            node.secret_type = (
                not scope.instance and self.problems.scrubber.scrub(spec.type) == MASK
            )
        self.size_limiter.check_nested_minimum(scope)
        with self.symbolic_mode():
            for loop, is_implied in order_nodes(scope):
                self.problems.report([loop], scope, late=is_implied and bool(scope.owner))

    def _resolve_type(
        self, scope: ResourceScope, spec: NodeSpec
    ) -> tuple[ResolvedType | None, ResourceType | None]:
        """Look up a resource's type through the environment.

        If that fails, report it and return Nones.
        """
        try:
            resolved = scope.registry.resolve(spec.type, spec.name, scope.file)
        except InvalidInput as error:
            located = (p if p.line else spec.location.problem(p.message) for p in error.problems)
            self.problems.report(located, scope)
            return None, None
        kind = self.types.get(TEMPLATE_TYPE if resolved.template else resolved.name)
        if kind is None or not (resolved.template or self.types.has(resolved.name)):
            via = f" (mapped from '{spec.type}')" if resolved.name != spec.type else ""
            message = f"unknown type '{resolved.name}'{via}{self._suggest_type(resolved.name)}"
            self.problems.report([spec.location.problem(message)], scope)
            return None, None
        errors = []
        if scope.registry.is_removed(resolved):
            errors = [f"the global environment removes the type '{resolved.name}'"]
        elif resolved.template and spec.external_id is None:
            with self.problems.collecting(scope):
                errors = self._override_errors(scope, resolved.name, resolved.template)
        if spec.deletion_policy == "Snapshot" and not kind.schema.snapshot_policy:
            errors.append(f"{spec.type} does not allow the deletion policy Snapshot")
        self.problems.report((spec.location.problem(message) for message in errors), scope)
        return resolved, kind

    def _override_errors(self, scope: ResourceScope, type_name: str, file: str) -> list[str]:
        """Return an error for each way in which the template `file` fails to match `type_name`.

        A template that is mapped in place of a known type must offer that type's interface.
        """
        original = self.types.get(type_name) if self.types.has(type_name) else None
        if original is None or scope.registry.is_removed(ResolvedType(type_name)):
            return []
        defaults = self._sources.environment.parameter_defaults
        schema = self._sources.template(file).as_schema(defaults)
        mismatches = interface_mismatches(original.schema, schema)
        return [f"the template that stands in for {type_name} {words}" for words in mismatches]
