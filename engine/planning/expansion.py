"""Building the tree: from a definition to scopes, and from a container to its members."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial

from ..language import Resolved, Sources, Undecided
from ..model import limits
from ..model.definition import Definition
from ..model.errors import InvalidInput, Problem, ResourceError, did_you_mean
from ..model.properties import check_properties, copied
from ..model.records import TEMPLATE_TYPE, child_path
from ..model.values import Unknown, Value, reveal
from ..resources import catalog, implicit
from ..resources.containers import ContainerType, Earlier
from ..resources.contract import Properties, ResourceType
from ..resources.naming import values_at
from ..resources.registry import Types
from .ordering import in_order, loops
from .tree import MemberSpec, Node, Scope, Spec


@dataclass(frozen=True, slots=True)
class Evaluated:
    """A resource's evaluated and checked properties, metadata and update policy."""

    properties: Properties
    metadata: Value
    policy: Properties


def sources_of(definition: Definition, types: Types) -> Sources:
    return Sources(definition, catalog.default_aliases(), types.custom_checks, types.has)


class Tree:
    """Problems are gathered rather than raised, so that one pass finds them all."""

    def __init__(
        self,
        definition: Definition,
        types: Types,
        stack_name: str,
        stack_id: Value,
        zones: Callable[[], Value] | None = None,
    ) -> None:
        """Without a cloud's `zones`, the tree is only for validating."""
        self.types = types
        self.symbolic = self._validating = zones is None
        self.zones = cache(zones or Unknown)
        self._sources = sources_of(definition, types)
        self._problems: dict[Problem, Problem] = {}
        self._warnings: list[Problem] = []
        self._size = 0
        self._stack_name, self._stack_id = stack_name, stack_id
        self._file = definition.template
        self.root: Scope | None = None

    @property
    def problems(self) -> list[Problem]:
        return sorted(
            self._problems.values(), key=lambda p: (p.file != self._file, p.file or "", p.line or 0)
        )

    @property
    def warnings(self) -> list[Problem]:
        return list(dict.fromkeys([*self._sources.warnings, *self._warnings]))

    def warn(self, problem: Problem) -> None:
        self._warnings.append(problem)

    def report(self, problems: Sequence[Problem], scope: Scope | None = None) -> None:
        """A problem that every member of a group has is reported for the first."""
        for problem in problems:
            within = (
                f" (in {scope.path})" if scope and scope.path and problem.file != self._file else ""
            )
            self._problems.setdefault(problem, replace(problem, message=problem.message + within))

    @contextmanager
    def reporting(self, scope: Scope | None = None) -> Iterator[None]:
        try:
            yield
        except InvalidInput as error:
            self.report(error.problems, scope)

    def raise_problems(self) -> None:
        if problems := self.problems:
            self._problems = {}
            raise InvalidInput(problems)

    @contextmanager
    def _before_anything_exists(self) -> Iterator[None]:
        earlier, self.symbolic = self.symbolic, True
        try:
            yield
        finally:
            self.symbolic = earlier

    def open_root(self) -> Scope | None:
        """None if the files are too wrong to go on."""
        with self.reporting():
            self._sources.root()
        with self.reporting():
            registry = self._sources.environment.registry
        if not self._problems:
            with self.reporting():
                scope = Scope(self, None, registry, self._file, self._stack_name, self._stack_id)
                self._bind(scope, self._sources.root_parameters(), None)
                self.root = scope
        return self.root

    def evaluate(self, node: Node) -> Evaluated:
        """Raises `InvalidInput`."""
        spec, kind = node.spec, node.kind
        assert kind
        if not (self._validating or self.types.implemented(node.type)):
            message = f"{node.label} cannot be created: stackview only validates this type"
            raise InvalidInput(spec.location.problem(message))
        if kind.schema.inert or spec.external_id is not None:
            return Evaluated({}, None, {})
        node.metadata = metadata = copied(spec.metadata()) or None
        given = spec.properties()
        if node.type == TEMPLATE_TYPE:
            return Evaluated(copied(given) or {}, metadata, {})
        custom = self.types.custom_checks
        properties, problems = check_properties(kind.schema.properties, given, spec.locate, custom)
        if not problems:
            problems = [spec.locate(keys).problem(text) for keys, text in kind.check(properties)]
        for path in () if self._validating else kind.unsupported:
            message = f"stackview does not support '{path}' of {node.label}"
            given_at = values_at(properties, path.split("."))
            problems += [spec.locate(keys).problem(message) for keys, v in given_at if reveal(v)]
        policy: Properties = {}
        if written := spec.update_policy():
            locate = partial(spec.locate, under="update_policy")
            policy, more = check_properties(kind.schema.update_policy, written, locate)
            problems += more
        if problems:
            raise InvalidInput(problems)
        return Evaluated(properties, metadata, policy)

    def open(
        self, node: Node, inputs: Evaluated, earlier: Earlier | None, specimen: bool = False
    ) -> Scope | None:
        """A container's members, or None while they are unknown. Raises `InvalidInput`."""
        outer, kind = node.scope, node.kind
        assert node.resolved
        if outer.depth >= limits.NESTING_DEPTH:
            message = f"'{node.path}' is nested deeper than the limit of {limits.NESTING_DEPTH}"
            raise InvalidInput(node.spec.location.problem(message))
        name = earlier.data.get("stack_name") if earlier else None
        scope = Scope(
            self,
            node,
            outer.registry.child(node.spec.name, node.resolved if node.resolved.template else None),
            node.resolved.template or outer.file,
            name or self._nested_name(node),
            node.id,
        )
        if isinstance(kind, ContainerType):
            try:
                if specimen:
                    expansion = kind.specimen(inputs.properties)
                else:
                    expansion = kind.expand(inputs.properties, inputs.policy, earlier)
            except ResourceError as error:
                raise InvalidInput(node.spec.locate(()).problem(str(error))) from None
            if expansion is None:
                return None
            self._warnings += [node.spec.locate(k).problem(text) for k, text in expansion.warnings]
            scope.data, scope.batches = dict(expansion.data), expansion.batches
            self._populate(scope, [MemberSpec(member, node.spec) for member in expansion.members])
        else:
            try:
                self._bind(scope, inputs.properties, node.spec)
            except Undecided:
                return None
            assert scope.instance
            scope.data["parameters"] = scope.instance.parameters
        scope.data["stack_name"] = scope.stack_name
        node.inner = scope
        return scope

    def _nested_name(self, node: Node) -> str:
        digest = hashlib.sha256(f"{self._stack_id}{node.path}".encode()).hexdigest()[:12]
        return f"{node.scope.stack_name}-{node.spec.name}-{digest}"

    def _bind(self, scope: Scope, given: Mapping[str, Value], parent: Spec | None) -> None:
        template = self._sources.template(scope.file)
        defaults = self._sources.environment.parameter_defaults
        with self._before_anything_exists():
            instance = template.bind(given, defaults, scope, parent.locate(()) if parent else None)
            scope.instance = instance
            self.report(instance.problems, scope)
            self._populate(scope, list(instance.resources.values()))
            for name in instance.outputs:
                self.report(instance.check_output(name), scope)

    def _populate(self, scope: Scope, specs: Sequence[Spec]) -> None:
        self._size += len(specs)
        if self._size > limits.TOTAL_RESOURCES:
            message = f"the stack is over the limit of {limits.TOTAL_RESOURCES:,} resources"
            raise TooLarge(Problem(message, self._file))
        scope.names = [spec.name for spec in specs]
        present = set(scope.names)
        for spec in specs:
            resolved, kind = self._type_of(scope, spec)
            requires = [name for name in dict.fromkeys(spec.requires) if name in present]
            path = child_path(scope.path, spec.name)
            scope.nodes[spec.name] = Node(spec, scope, path, resolved, kind, requires)
        with self._before_anything_exists():
            self._add_implicit_edges(scope)
        requirements = {name: node.requires for name, node in scope.nodes.items()}
        order = in_order(requirements)
        if len(order) < len(specs):
            for loop in loops(requirements):
                at = scope.nodes[loop[0]].spec.location
                self.report(
                    [at.problem(f"these need each other in a loop: {' → '.join(loop)}")], scope
                )
            order = list(dict.fromkeys([*order, *scope.names]))
        scope.nodes = {name: scope.nodes[name] for name in order}

    def _type_of(self, scope: Scope, spec: Spec) -> tuple[Resolved | None, ResourceType | None]:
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
            hint = did_you_mean(resolved.name, self.types.names())
            self.report(
                [spec.location.problem(f"unknown type '{resolved.name}'{via}{hint}")], scope
            )
            return None, None
        if spec.deletion_policy == "Snapshot" and not kind.schema.snapshot_policy:
            message = f"{spec.type} does not allow the deletion policy Snapshot"
            self.report([spec.location.problem(message)], scope)
        return resolved, kind

    def _add_implicit_edges(self, scope: Scope) -> None:
        by_type: dict[str, list[Node]] = {}
        for node in scope.nodes.values():
            if node.kind and node.spec.external_id is None:
                by_type.setdefault(node.type, []).append(node)
        if implicit.AWAITED.isdisjoint(by_type):
            return

        @cache
        def siblings(type_name: str) -> dict[str, Properties]:
            return {node.spec.name: _loosely(node) for node in by_type.get(type_name, ())}

        for type_name in implicit.RULES.keys() & by_type.keys():
            for name, properties in siblings(type_name).items():
                node = scope.nodes[name]
                needed = implicit.RULES[type_name](properties, siblings)
                node.requires = list(dict.fromkeys([*node.requires, *needed]))


class TooLarge(Exception):
    """Not an `InvalidInput`, which would be gathered while the walk went on."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


def _loosely(node: Node) -> Properties:
    """Its properties as far as they can be read. Their faults are reported when its turn comes."""
    assert node.kind
    try:
        given = node.spec.properties()
    except InvalidInput:
        return {}
    plain: Properties = reveal(
        check_properties(node.kind.schema.properties, given, node.spec.locate)[0]
    )
    return plain
