"""Building the tree: from a definition to scopes, and from a container to its members."""

import hashlib
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache

from ..language import Registry, ResolvedType, StackSources, Template, Undecided, file_key
from ..language.unquoted import ParameterBindings
from ..model import limits
from ..model.definition import Definition
from ..model.errors import InvalidInput, Problem, ResourceError, did_you_mean
from ..model.records import TEMPLATE_TYPE, child_path
from ..model.values import MASK, Scrubber, Secret, Unknown, Value, conceal, has_unknown, reveal
from ..resources import catalog
from ..resources.containers import ContainerType, NamedTemplateType, PriorExpansion
from ..resources.contract import ResourceType
from ..resources.override_templates import interface_mismatches
from ..resources.registry import TypeRegistry
from .dependencies import order_nodes
from .peers import PeerIndex
from .resource_checks import ResourceInputs, check_resource
from .scopes import MemberSpec, Node, NodeSpec, ResourceScope
from .size_limits import SizeLimiter, TooLarge

_LATE_ERROR_NOTE = "; a preview will refuse this"
_AMBIGUITY_NOTE = " (a preview may refuse this, unless the stack already has YAML's reading)"


def open_sources(definition: Definition, types: TypeRegistry) -> StackSources:
    return StackSources(definition, catalog.default_aliases(), types.custom_checks, types.has)


class StackTree:
    """Problems are gathered rather than raised, so that one pass finds them all."""

    def __init__(
        self,
        definition: Definition,
        types: TypeRegistry,
        stack_name: str,
        stack_id: Value,
        zones: Callable[[], Value] | None = None,
    ) -> None:
        """Without a cloud's `zones`, the tree is only for validating."""
        self.types = types
        self.symbolic = self._validating = zones is None
        self.zones = cache(zones or Unknown)
        self._sources = open_sources(definition, types)
        self._problems: dict[Problem, Problem] = {}
        self._late: dict[Problem, Problem] = {}
        self._warnings: list[Problem] = []
        # A plugin may quote what it was given, and a group names its members' type.
        self._scrubber = Scrubber()
        self.size_limiter = SizeLimiter(self._sources, types, self._validating)
        self._stack_name, self._stack_id = stack_name, stack_id
        self._file = definition.template
        self.root: ResourceScope | None = None
        # While validating: what each template's parameters were given, by the scope's path.
        self.bindings: dict[str, ParameterBindings] = {}
        # Whether a resource whose condition is not known yet counts as one that exists.
        self.admit_undecided = False
        self.peers = PeerIndex()
        self._suggest_type = cache(lambda name: did_you_mean(name, types.names()))
        self._member_kinds: dict[Node, dict[str, tuple[str, ResourceType]]] = {}

    @property
    def limit_error(self) -> Problem | None:
        """What ended all computing, after which other problems mean little."""
        return self._sources.budget.refusal

    @property
    def problems(self) -> list[Problem]:
        if self.limit_error:
            return [self._in_context(self.limit_error, None)]
        return sorted(
            self._problems.values(), key=lambda p: (p.file != self._file, p.file or "", p.line or 0)
        )

    @property
    def warnings(self) -> list[Problem]:
        late = (placed for problem, placed in self._late.items() if problem not in self._problems)
        noted = (replace(problem, message=problem.message + _LATE_ERROR_NOTE) for problem in late)
        misread = (found.problem for one in self.bindings.values() for found in one.misreadings)
        ambiguous = (replace(p, message=p.message + _AMBIGUITY_NOTE) for p in misread)
        return list(dict.fromkeys([*self._sources.warnings, *self._warnings, *noted, *ambiguous]))

    def warn(self, problem: Problem) -> None:
        self._warnings.append(problem)

    def report(self, problems: Sequence[Problem], scope: ResourceScope | None = None) -> None:
        """A problem that every member of a group has is reported for the first."""
        for problem in problems:
            self._problems.setdefault(problem, self._in_context(problem, scope))

    def _report_late(self, problems: Sequence[Problem], scope: ResourceScope) -> None:
        """Heat takes a template with such faults for valid, and fails while creating it."""
        if not self._validating:
            return self.report(problems, scope)
        for problem in problems:
            self._late.setdefault(problem, self._in_context(problem, scope))
        return None

    def _in_context(self, problem: Problem, scope: ResourceScope | None) -> Problem:
        if scope and scope.owner:
            problem = _with_property_line(problem, scope.owner.spec)
        nested = scope and scope.path and problem.file != self._file
        within = f" (in {scope.path})" if scope and nested else ""
        return replace(problem, message=self._scrubber.scrub(problem.message) + within)

    @contextmanager
    def collect_problems(self, scope: ResourceScope | None = None) -> Iterator[None]:
        try:
            yield
        except InvalidInput as error:
            self.report(error.problems, scope)

    def raise_problems(self) -> None:
        if problems := self.problems:
            self._problems = {}
            raise InvalidInput(problems)

    @contextmanager
    def _symbolic_mode(self) -> Iterator[None]:
        earlier, self.symbolic = self.symbolic, True
        try:
            yield
        finally:
            self.symbolic = earlier

    def open_root(self) -> ResourceScope | None:
        """None if the files are too wrong to go on."""
        with self.collect_problems():
            self._sources.root()
        with self.collect_problems():
            registry = self._sources.environment.registry
        if not self._problems:
            with self.collect_problems():
                self.root = self._bind_root(registry, self._stack_id)
        return self.root

    def _bind_root(self, registry: Registry, stack_id: Value) -> ResourceScope:
        """Raises Undecided only for a parameter that was given as unknown."""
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

    def evaluate(self, node: Node) -> ResourceInputs:
        """Raises `InvalidInput`. While validating, that may be without any problem to report."""
        spec, kind = node.spec, node.kind
        assert kind
        if not (self._validating or self.types.implemented(node.type)):
            message = f"{node.label} cannot be created: stackview only validates this type"
            raise InvalidInput(spec.location.problem(message))
        if kind.schema.inert or spec.external_id is not None:
            return ResourceInputs({}, None, {})
        self._sources.budget.check()
        verdict = check_resource(node, self.types, self._validating)
        if self._validating:
            self._report_late(verdict.late_errors, node.scope)
        problems = verdict.errors if self._validating else [*verdict.errors, *verdict.late_errors]
        if problems or verdict.inputs is None:
            raise InvalidInput(problems)
        inputs = verdict.inputs
        if node.container:
            inputs = replace(
                inputs, properties=self._sources.secrets.mark_nested(inputs.properties)
            )
        if node.type in self.types.origins or isinstance(kind, ContainerType):
            self._scrubber.learn(inputs.properties)
        self.size_limiter.count_values(node, [inputs.properties, inputs.metadata])
        if not self.symbolic:
            if derived := kind.derived_properties(
                inputs.properties, inputs.metadata, self.peers.find
            ):
                inputs = replace(inputs, properties=inputs.properties | derived)
            self.peers.add(node, inputs.properties)
        return inputs

    def open_container(
        self,
        node: Node,
        inputs: ResourceInputs,
        earlier: PriorExpansion | None,
        specimen: bool = False,
    ) -> ResourceScope | None:
        """A container's members, or None while they are unknown. Raises `InvalidInput`."""
        outer, kind, given = node.scope, node.kind, inputs.properties
        assert node.resolved
        if outer.depth >= limits.NESTING_DEPTH:
            message = f"'{node.path}' is nested deeper than the limit of {limits.NESTING_DEPTH}"
            raise TooLarge(node.spec.location.problem(message))
        file = node.resolved.template or outer.file
        if isinstance(kind, NamedTemplateType):
            address, given = given[kind.template_property], given.get(kind.parameters_property, {})
            if isinstance(address, Unknown) or isinstance(given, Unknown):
                return None
            file = file_key(reveal(address), outer.file)
            if file not in self._sources.files:
                message = "the template must be named by text or parameters that are not hidden"
                raise InvalidInput(node.spec.locate([kind.template_property]).problem(message))
            if isinstance(given, Secret):
                given = {key: conceal(value) for key, value in given.value.items()}
        name = earlier.data.get("stack_name") if earlier else None
        scope = ResourceScope(
            self,
            node,
            outer.registry.child(node.spec.name, node.resolved if node.resolved.template else None),
            file,
            name or self._nested_name(node),
            node.id,
        )
        if isinstance(kind, ContainerType):
            if not self._expand(scope, kind, inputs, earlier, specimen):
                return None
        else:
            try:
                self._bind(scope, given)
            except Undecided:
                return None
            except InvalidInput as error:
                self.report(error.problems, scope)  # Only here is it known whose they are.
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
        specimen: bool,
    ) -> bool:
        assert scope.owner
        spec = scope.owner.spec
        # A group's members are alike, so the first one tells how large the whole will be.
        copies, member = kind.identical_members(inputs.properties) or (None, None)
        if copies and 1 < copies <= limits.TOTAL_RESOURCES:
            self.size_limiter.check_group_size(scope.owner, member, copies)
        try:
            if specimen:
                expansion = kind.expand_for_validation(inputs.properties)
            else:
                expansion = kind.expand(inputs.properties, inputs.policy, earlier)
        except ResourceError as error:
            raise InvalidInput(spec.locate(()).problem(str(error))) from None
        if expansion is None:
            return False
        self._warnings += [spec.locate(keys).problem(text) for keys, text in expansion.warnings]
        scope.data, scope.batches = dict(expansion.data), expansion.batches
        if copies is not None:
            scope.copies *= copies
        self.size_limiter.count_resources(
            scope, len(expansion.members), None if copies is None else 1
        )
        self._add_nodes(scope, [MemberSpec(member, spec) for member in expansion.members])
        return True

    def member_kinds(self, node: Node) -> dict[str, tuple[str, ResourceType]]:
        """The names and types of a group's plain members, before it is expanded."""
        if node not in self._member_kinds:
            # Stored first, since its properties may wrongly ask for its own attributes.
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
        digest = hashlib.sha256(f"{self._stack_id}{node.path}".encode()).hexdigest()[:12]
        return f"{node.scope.stack_name}-{node.spec.name}-{digest}"

    def _bind(self, scope: ResourceScope, given: Mapping[str, Value]) -> None:
        template, owner = self._sources.template(scope.file), scope.owner
        defaults = self._sources.environment.parameter_defaults
        kind = owner.kind if owner else None
        keys = [kind.parameters_property] if isinstance(kind, NamedTemplateType) else []
        as_properties = not keys
        if self._validating:
            self.bindings[scope.path] = ParameterBindings()
        with self._symbolic_mode():
            scope.instance = instance = template.bind(
                given,
                defaults,
                scope,
                owner.spec.locate(keys) if owner else None,
                as_properties=as_properties,
                excused=self._unchecked_parameters(scope, template, given, as_properties),
                bindings=self.bindings.get(scope.path),
                admit_undecided=self.admit_undecided,
            )
            self.report(instance.problems, scope)
            (self._report_late if owner else self.report)(instance.value_problems, scope)
            self.size_limiter.count_resources(scope, len(instance.resources))
            self._add_nodes(scope, list(instance.resources.values()))
            for name in instance.outputs:
                self.report(instance.check_output(name), scope)
                # Only a limit counts here: Heat takes a template whose outputs will fail.
                with suppress(InvalidInput):
                    if self._validating:
                        instance.output(name)

    def _unchecked_parameters(
        self,
        scope: ResourceScope,
        template: Template,
        given: Mapping[str, Value],
        as_properties: bool,
    ) -> Collection[str]:
        """Before a create, Heat checks only the properties that the root template writes."""
        if not (self._validating and scope.owner):
            return ()
        if scope.depth > 1 or not as_properties:
            return template.parameters
        schema = template.as_schema(self._sources.environment.parameter_defaults)
        return {n for n, spec in schema.properties.items() if not (spec.required or n in given)}

    def _add_nodes(self, scope: ResourceScope, specs: Sequence[NodeSpec]) -> None:
        scope.names = [spec.name for spec in specs]
        present = set(scope.names)
        for spec in specs:
            resolved, kind = self._resolve_type(scope, spec)
            requires = [name for name in dict.fromkeys(spec.requires) if name in present]
            path = child_path(scope.path, spec.name)
            node = scope.nodes[spec.name] = Node(spec, scope, path, resolved, kind, requires)
            node.secret_type = not scope.instance and self._scrubber.scrub(spec.type) == MASK
        self.size_limiter.check_nested_minimum(scope)
        with self._symbolic_mode():
            for loop, is_implied in order_nodes(scope):
                (self._report_late if is_implied and scope.owner else self.report)([loop], scope)

    def _resolve_type(
        self, scope: ResourceScope, spec: NodeSpec
    ) -> tuple[ResolvedType | None, ResourceType | None]:
        try:
            resolved = scope.registry.resolve(spec.type, spec.name, scope.file)
        except InvalidInput as error:
            at = spec.location
            self.report([p if p.line else at.problem(p.message) for p in error.problems], scope)
            return None, None
        known = resolved.template or self.types.has(resolved.name)
        kind = (
            self.types.get(TEMPLATE_TYPE if resolved.template else resolved.name) if known else None
        )
        if kind is None:
            via = f" (mapped from '{spec.type}')" if resolved.name != spec.type else ""
            hint = self._suggest_type(resolved.name)
            self.report(
                [spec.location.problem(f"unknown type '{resolved.name}'{via}{hint}")], scope
            )
            return None, None
        if scope.registry.is_removed(resolved):
            message = f"the global environment removes the type '{resolved.name}'"
            self.report([spec.location.problem(message)], scope)
        elif resolved.template and spec.external_id is None:
            self._check_override_template(scope, spec, resolved)
        if spec.deletion_policy == "Snapshot" and not kind.schema.snapshot_policy:
            message = f"{spec.type} does not allow the deletion policy Snapshot"
            self.report([spec.location.problem(message)], scope)
        return resolved, kind

    def _check_override_template(
        self, scope: ResourceScope, spec: NodeSpec, resolved: ResolvedType
    ) -> None:
        original = self.types.get(resolved.name) if self.types.has(resolved.name) else None
        if original and not scope.registry.is_removed(ResolvedType(resolved.name)):
            assert resolved.template
            with self.collect_problems(scope):
                defaults = self._sources.environment.parameter_defaults
                schema = self._sources.template(resolved.template).as_schema(defaults)
                lead = f"the template that stands in for {resolved.name}"
                faults = interface_mismatches(original.schema, schema)
                self.report([spec.location.problem(f"{lead} {fault}") for fault in faults], scope)


def _with_property_line(problem: Problem, spec: NodeSpec) -> Problem:
    """A nested template knows where its properties start, but not the line of each."""
    start, path = spec.locate(()), problem.path or ""
    name = path.removeprefix(f"{start.path}.")
    if name == path or (problem.file, problem.line) != (start.file, start.line):
        return problem
    return replace(problem, line=spec.locate([name]).line)
