"""A template file, parsed and compiled once, whatever values its parameters will have."""

from collections.abc import Container, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ..model import limits
from ..model.constraints import Custom
from ..model.errors import InvalidInput, Location, Problem, did_you_mean
from ..model.schema import Schema
from ..model.values import Unknown, Value
from .budget import LimitExceeded
from .calls import Expression, FunctionCall
from .compiler import ExpressionCompiler
from .context import StackContext, Undecided
from .dialects import AWS, HEAT, HOT, detect_dialect
from .document import Document, text_or_empty
from .evaluator import invalid_condition_message, pseudo_parameters
from .instance import TemplateInstance
from .parameter_declarations import read_groups, read_parameters
from .parameters import LIST, Parameter
from .reader import NonStringKey
from .unquoted import MisreadValue, ParameterBindings, find_misread_values, non_text_items

if TYPE_CHECKING:
    from .sources import StackSources

_HOT_SECTIONS = (HOT, "description", "parameter_groups", "parameters", "resources", "outputs")
_CFN_SECTIONS = (AWS, HEAT, "Description", "Mappings", "Parameters", "Resources", "Outputs")
# For each key of a resource: the types that it may hold, and how a message describes them.
_FIELDS: dict[str, tuple[tuple[type, ...], str]] = {
    "type": ((str,), "a string"),
    "properties": ((dict,), "a map of property names"),
    "metadata": ((dict, FunctionCall), "a map"),
    "update_policy": ((dict,), "a map"),
    "depends_on": ((str, list), "a resource's name or a list of names"),
    "deletion_policy": ((str, FunctionCall), "a string"),
    "description": ((str,), "a string"),
    "condition": ((str, bool, FunctionCall), "a condition or its name"),
    "external_id": ((str, FunctionCall), "a string"),
}


@dataclass(frozen=True, slots=True)
class OutputDefinition:
    """An output's compiled value, and the condition under which it has one."""

    value: Expression
    condition: Expression | None


class Template:
    """A compiled template. Creating one raises InvalidInput if its parameters cannot be read.

    Other errors are kept in `problems`, so that an instance reports them together with its own.
    """

    # Set by `with_sources`.
    sources: "StackSources"

    def __init__(self, document: Document) -> None:
        self.document = document
        self.file = document.file
        self.dialect = dialect = detect_dialect(document.data, document.file)
        self.description = text_or_empty(document.data.get(dialect.keyword("description")))
        self._compiler = ExpressionCompiler(dialect, self.file, document.warnings)
        self._field_names = {
            dialect.keyword(name): name for name in _FIELDS if self._supports_field(name)
        }
        # Problems with outputs that Heat accepts in a root template, but not in a nested one.
        self._output_warnings: list[Problem] = []
        self._resource_locations: dict[str, Location] = {}

        self.parameters: dict[str, Parameter] = read_parameters(document, dialect)
        self._invalid_defaults = [p for p in self.parameters.values() if _has_invalid_default(p)]
        resources = document.section(dialect.keyword("resources"))
        if len(resources) > limits.TOTAL_RESOURCES:
            place = document.locate([dialect.keyword("resources")])
            raise LimitExceeded(place.problem(limits.TOO_MANY))
        unusable = bool(document.problems)
        self._check_sections()
        declared = [*document.section(dialect.keyword("parameters")), *pseudo_parameters(dialect)]
        self.groups = read_groups(document, set(declared))
        self.conditions = self._read_conditions()
        # A resource's fields under their HOT names, or None if it cannot be used.
        self.definitions = {str(k): self._read_resource(k, v) for k, v in resources.items()}
        outputs = document.section(dialect.keyword("outputs")).items()
        self.outputs = {str(k): found for k, v in outputs if (found := self._read_output(k, v))}
        self.problems = list(dict.fromkeys(document.problems))
        if unusable:
            raise InvalidInput(sorted(self.problems, key=lambda problem: problem.line or 0))

    def with_sources(self, sources: "StackSources") -> "Template":
        """Return a copy of this template that reads its files and environment from `sources`."""
        bound = copy(self)
        bound.sources = sources
        return bound

    @property
    def file_calls(self) -> list[FunctionCall]:
        return self._compiler.file_calls

    def locate(self, section: str, name: str, *keys: object) -> Location:
        """Return the place of an entry of a section, or of a key below it. Give HOT's keywords."""
        field = [self.dialect.keyword(str(key)) for key in keys[:1]]
        return self.document.locate([self.dialect.keyword(section), name, *field, *keys[1:]])

    def resource_location(self, name: str) -> Location:
        """Return the place of a resource. Every plan and apply asks for it, so it is cached."""
        if name not in self._resource_locations:
            self._resource_locations[name] = self.locate("resources", name)
        return self._resource_locations[name]

    def _supports_field(self, field: str) -> bool:
        if field == "condition":
            return bool(self.dialect.condition_functions)
        return field != "external_id" or self.dialect.is_at_least("2016-10-14")

    def _check_sections(self) -> None:
        allowed = [*(_HOT_SECTIONS if self.dialect.hot else _CFN_SECTIONS)]
        if self._supports_field("condition"):
            allowed.append(self.dialect.keyword("conditions"))
        self.document.check_keys((), self.document.data, allowed, "section")
        for keyword in ("parameters", "conditions", "resources", "outputs"):
            section = self.dialect.keyword(keyword)
            entries = self.document.data.get(section)
            for name in entries if isinstance(entries, dict) else ():
                if isinstance(name, NonStringKey):
                    message = f"YAML reads this name as the value {name}, not as text; quote it"
                    self.document.report((section, name), message)

    def _read_conditions(self) -> dict[str, tuple[Expression, Location]]:
        section = self.dialect.keyword("conditions")
        entries = self.document.data.get(section, {}) if self._supports_field("condition") else {}
        if not isinstance(entries, dict):
            self.document.report((section,), f"'{section}' must be a map; remove it if it is empty")
            return {}
        conditions = {}
        for name, entry in entries.items():
            expression = self._compiler.compile_condition(entry, (section, name))
            if not isinstance(expression.tree, bool | FunctionCall):
                self.document.report((section, name), invalid_condition_message(name, entry))
                expression = Expression(Unknown(), [])
            conditions[name] = (expression, self.document.locate((section, name)))
        return conditions

    def _read_resource(self, name: str, entry: Value) -> dict[str, Expression] | None:
        document, keys = self.document, (self.dialect.keyword("resources"), name)
        type_key = self.dialect.keyword("type")
        if not isinstance(entry, dict):
            document.report(keys, f"a resource is a map with at least '{type_key}'")
            return None
        if self.dialect.hot:
            document.check_keys(keys, entry, self._field_names)
        if not entry.get(type_key):
            document.report(keys, f"the resource '{name}' has no '{type_key}'")
            return None
        fields, usable = {}, True
        for key, data in entry.items():
            field = self._field_names.get(key)
            if field is None:
                continue
            if field in ("depends_on", "description"):
                fields[field] = Expression(data, [])
            elif field == "condition":
                fields[field] = self._compiler.compile_condition(data, (*keys, key))
            else:
                fields[field] = self._compiler.compile_value(data, (*keys, key))
            types, wanted = _FIELDS[field]
            names = data if field == "depends_on" and isinstance(data, list) else ()
            if not isinstance(fields[field].tree, types) or any(type(n) is not str for n in names):
                hint = "; remove it if it is empty" if data is None else ""
                document.report((*keys, key), f"'{key}' must be {wanted}{hint}")
                usable = False
        return fields if usable else None

    def _read_output(self, name: str, entry: Value) -> OutputDefinition | None:
        word = self.dialect.keyword
        keys = (word("outputs"), name)
        if not isinstance(entry, dict) or word("value") not in entry:
            self.document.report(keys, f"the output '{name}' must be a map with '{word('value')}'")
            return None
        allowed = [
            key for key in ("value", "description", "condition") if self._supports_field(key)
        ]
        for key in entry:
            if self.dialect.hot and key not in allowed:
                message = f"unknown key '{key}'{did_you_mean(key, allowed)}"
                self._output_warnings.append(self.document.locate((*keys, key)).problem(message))
                self.document.warnings.append(self._output_warnings[-1])
        condition = entry.get(word("condition")) if self._supports_field("condition") else None
        return OutputDefinition(
            self._compiler.compile_value(entry[word("value")], (*keys, word("value"))),
            self._compiler.compile_condition(condition, (*keys, word("condition"))),
        )

    def as_schema(self, defaults: Mapping[str, Value] | None = None) -> Schema:
        """Return the template's schema as a resource type.

        Parameters in `defaults` are optional.
        """
        return Schema(
            properties={
                name: parameter.as_property((defaults or {}).get(name) is not None)
                for name, parameter in self.parameters.items()
            },
            attributes=dict.fromkeys(self.outputs),
            description=self.description,
        )

    def bind(
        self,
        given: Mapping[str, Value],
        defaults: Mapping[str, Value],
        context: StackContext,
        nested_at: Location | None = None,
        *,
        as_properties: bool = True,
        excused: Container[str] = (),
        bindings: ParameterBindings | None = None,
        admit_undecided: bool = False,
        previewed: bool = False,
    ) -> TemplateInstance:
        """Return an instance of the template with these parameter values.

        `defaults` are the environment's `parameter_defaults`. For a nested template, `nested_at` is
        where the parent gives the values, and `as_properties` converts them as Heat converts
        properties. An invalid value of an `excused` parameter becomes unknown, and is one of the
        instance's `value_problems`. The values, and any that YAML misread, are put in `bindings`
        even if an error is raised.

        Raises InvalidInput for an invalid value, and Undecided for an unknown condition.
        """
        self.sources.budget.check()
        excused_problems: list[Problem] = []
        bindings = bindings or ParameterBindings()
        values = bindings.values
        problems = self.undeclared_problems(given, nested_at)
        # In a template that is used as a type, Heat replaces defaults by `parameter_defaults`.
        problems += self._default_problems(defaults if nested_at and as_properties else {})
        for name, parameter in self.parameters.items():
            try:
                as_property = bool(nested_at) and as_properties and name in given
                value, place = self._choose(parameter, given, defaults, nested_at, as_property)
                values[name], misread = self._convert_value(parameter, value, place, as_property)
                bindings.misreadings += misread
            except LimitExceeded as error:
                raise self.sources.budget.exhaust(error.problems[0]) from None
            except InvalidInput as error:
                (excused_problems if name in excused else problems).extend(error.problems)
                values[name] = Unknown()
        try:
            instance = TemplateInstance(self, values, context, admit_undecided, previewed)
        except Undecided:
            if problems or self.problems:
                raise InvalidInput([*problems, *self.problems]) from None
            raise
        if nested_at:
            instance.problems += self._output_warnings
        if problems:
            raise InvalidInput([*problems, *instance.problems, *instance.value_problems])
        instance.value_problems += excused_problems
        return instance

    def undeclared_problems(
        self, names: Iterable[str], nested_at: Location | None
    ) -> list[Problem]:
        """Return a problem for each of the names that is not a parameter of this template."""
        problems = []
        for name in (name for name in names if name not in self.parameters):
            hint = did_you_mean(name, self.parameters)
            if nested_at:
                problems.append(nested_at.child(name).problem(f"unknown property '{name}'{hint}"))
            else:
                section = self.document.locate([self.dialect.keyword("parameters")])
                place = self.sources.given_at("parameters", name) or section
                problems.append(place.problem(f"the template has no parameter '{name}'{hint}"))
        return problems

    def _default_problems(self, overriding: Mapping[str, Value]) -> list[Problem]:
        """Return the errors in defaults, which Heat checks even when a value is given."""
        problems = []
        for parameter in self._invalid_defaults:
            if parameter.name not in overriding:
                place = self.locate("parameters", parameter.name, "default")
                try:
                    self._convert_value(_without_custom(parameter), parameter.default, place, False)
                except InvalidInput as error:
                    problems += error.problems
        return problems

    def _choose(
        self,
        parameter: Parameter,
        given: Mapping[str, Value],
        defaults: Mapping[str, Value],
        nested_at: Location | None,
        as_property: bool,
    ) -> tuple[Value, Location | None]:
        """Return the value that the parameter takes, and where a file gives it."""
        name = parameter.name
        if as_property or given.get(name) is not None:
            if nested_at:
                return given[name], nested_at.child(name)
            return given[name], self.sources.given_at("parameters", name)
        if defaults.get(name) is not None:
            return defaults[name], self.sources.given_at("parameter_defaults", name)
        if parameter.has_default:
            return parameter.default, self.locate("parameters", name, "default")
        if nested_at:
            raise InvalidInput(nested_at.problem(f"the required property '{name}' is missing"))
        message = f"the parameter '{name}' has no default and was given no value"
        raise InvalidInput(parameter.location.problem(message))

    def _convert_value(
        self, parameter: Parameter, value: Value, place: Location | None, as_property: bool
    ) -> tuple[Value, list[MisreadValue]]:
        """Return the converted value, and the unquoted values whose text the conversion changed."""
        value = self.sources.secrets.mark(parameter, value)
        misread = []
        if place and non_text_items(parameter, value):
            written = self.sources.unquoted_at(place)
            # In a property, null is the empty text.
            written = [found for found in written if found.value is not None or not as_property]
            misread = find_misread_values(parameter, value, written)
        try:
            if as_property and place:
                value = parameter.from_property(value, place)
            return parameter.convert(value, self.sources.custom, place), misread
        except InvalidInput as error:
            if misread and not isinstance(error, LimitExceeded):
                # Missing quotes are the cause, and this error would only quote the misread value.
                raise InvalidInput(found.problem for found in misread) from None
            raise


def _without_custom(parameter: Parameter) -> Parameter:
    """Return a parameter without its custom constraints, which Heat skips for an unused default."""
    rules = tuple(rule for rule in parameter.constraints if not isinstance(rule, Custom))
    return replace(parameter, constraints=rules)


def _has_invalid_default(parameter: Parameter) -> bool:
    checked = _without_custom(parameter)
    try:
        if checked.has_default and (checked.constraints or checked.type == LIST):
            checked.convert(checked.default)
    except LimitExceeded:
        raise
    except InvalidInput:
        return True
    return False
