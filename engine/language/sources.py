"""Parses a definition's files into templates and an environment, without any disk or network."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from hashlib import sha256

from ..model.constraints import NO_CHECKS, CustomChecks
from ..model.definition import WITHHELD, Definition
from ..model.errors import InvalidInput, Location, Problem
from ..model.values import Value, Withheld
from .budget import LimitExceeded, SizeBudget
from .document import Document, cache_by_text
from .environment import Environment, EnvironmentFile, ParameterMerger
from .file_keys import TEMPLATE_SUFFIXES, file_key, without_credentials
from .get_file import encoding_warning
from .heat_client import FileContents, looks_like_template, template_text
from .registry import Registry, RegistryEntry, ResourceOverrides, matches_any
from .secrecy import KnownSecrets
from .template import Template
from .unquoted import TEXT_TYPES, UnquotedValue, may_be_misread, unquoted_at


def _restore_withheld(values: dict[str, Value]) -> dict[str, Value]:
    """Return the values with `Withheld` in place of each one that Heat did not reveal."""
    return {name: Withheld(key=name) if v == WITHHELD else v for name, v in values.items()}


@cache_by_text
def _compile_template(text: str, file: str) -> Template:
    return Template(Document(text, file, []))


class StackSources:
    """The parsed templates and environment of one definition, each made when first needed.

    `aliases` maps built-in type names to others, `custom` has the custom constraints, and `is_type`
    says whether a type exists.
    """

    def __init__(
        self,
        definition: Definition,
        aliases: Mapping[str, str],
        custom: CustomChecks = NO_CHECKS,
        is_type: Callable[[str], bool] | None = None,
    ) -> None:
        self.definition = definition
        self.files = FileContents(definition)
        self.secrets = KnownSecrets(definition.secrets)
        self.custom = custom
        self.warnings: list[Problem] = []
        self.budget = SizeBudget()
        self._aliases = aliases
        self._is_type = is_type
        self._unquoted: dict[Location, list[UnquotedValue]] = {}
        self._templates: dict[str, Template | InvalidInput] = {}
        # By a made-up key: the text of each template that is written inside another.
        self._inline: dict[str, str] = {}

    def file_with_text(self, text: str) -> str | None:
        """Return the key of the template for which `get_file` gives this text, if there is one."""
        return self._keys_by_text.get(text)

    def is_written_inline(self, text: str) -> bool:
        """Return whether `add_inline` has been given this text."""
        return text in self._inline.values()

    @cached_property
    def _keys_by_text(self) -> dict[str, str]:
        files = self.definition.files
        return {self.files[key]: key for key in files if looks_like_template(files[key])}

    def add_inline(self, text: str, named_in: str, resource: str) -> str:
        """Return a key for a template that a resource in the file `named_in` gives as text."""
        key = f"{named_in}#{resource}"
        if self._inline.setdefault(key, text) != text:
            key += f"-{sha256(text.encode(errors='replace')).hexdigest()[:8]}"
            self._inline[key] = text
        return key

    def _text(self, key: str) -> str:
        if key in self._inline:
            return self._inline[key]
        if key not in self.files:
            raise InvalidInput(Problem("this file is not among those that were read", key))
        is_environment = key in self.definition.environments
        return self.definition.files[key] if is_environment else template_text(self.definition, key)

    def template(self, key: str) -> Template:
        """Return the template in the file `key`. Raises InvalidInput."""
        key = self.definition.real_key(key)
        if key not in self._templates:
            self.budget.check()
            try:
                template = _compile_template(self._text(key), key).with_sources(self)
                self._templates[key] = template
                self.warnings += (*template.document.warnings, *self._encoding_warnings(template))
            except LimitExceeded as error:
                self._templates[key] = self.budget.exhaust(error.problems[0])
            except InvalidInput as error:
                self._templates[key] = error
        found = self._templates[key]
        if isinstance(found, InvalidInput):
            raise InvalidInput(found.problems)
        return found

    def _encoding_warnings(self, template: Template) -> Iterator[Problem]:
        for call in template.file_calls:
            if isinstance(call.args, str):
                content = self.files.get(file_key(call.args, template.file), "")
                if warning := encoding_warning(content):
                    yield call.problem(f"{without_credentials(call.args)} {warning}")

    def root(self) -> Template:
        return self.template(self.definition.template)

    def root_parameters(self) -> dict[str, Value]:
        """Return the values given for the root template. Direct ones beat an environment's.

        Raises InvalidInput if the template does not declare one of them.
        """
        root, direct = self.root(), self.definition.parameters
        given = dict(self.environment.parameters)
        given.update({k: v for k, v in direct.items() if v is not None or k not in given})
        if problems := root.undeclared_problems(given, None):
            raise InvalidInput(problems)
        return _restore_withheld(given)

    @cached_property
    def environment(self) -> Environment:
        """All environment files, merged. Raises InvalidInput."""
        merger = ParameterMerger(self._type_of, bool(self.definition.parameters))
        entries: dict[str, RegistryEntry] = {}
        resources: Mapping[str, ResourceOverrides] = {}
        removed: list[str] = []
        problems: list[Problem] = []
        for key in self.definition.environments:
            try:
                file = EnvironmentFile(Document(self._text(key), key, self.warnings))
            except InvalidInput as error:
                problems += error.problems
                continue
            merger.add(file)
            for name in file.removed:
                entries = {k: e for k, e in entries.items() if not matches_any(k, [name])}
            removed += file.removed
            entries.update(file.entries)
            # As in Heat, a later file's `resources` replaces an earlier one's whole.
            resources = resources if file.resources is None else file.resources
            problems += file.document.problems
        if problems:
            raise InvalidInput(problems)
        registry = Registry(
            entries, resources, self._aliases, self.definition, self._is_type, removed
        )
        given = merger.values["parameters"]
        defaults = _restore_withheld(merger.values["parameter_defaults"])
        return Environment(given, defaults, registry, merger.places, merger.merged_with)

    def _type_of(self, parameter: str) -> str | None:
        return self._parameter_types.get(parameter)

    @cached_property
    def _parameter_types(self) -> dict[str, str]:
        types = {}
        keys = [key for key in self.files if key.endswith(TEMPLATE_SUFFIXES)]
        for key in [*keys, self.definition.template]:
            with suppress(InvalidInput):
                # Not through `template`: a file that is never used must give no warnings.
                template = _compile_template(self._text(key), key)
                types.update({name: found.type for name, found in template.parameters.items()})
        return types

    def given_at(self, section: str, parameter: str) -> Location | None:
        """Return where an environment file set the value that a parameter takes, if one did."""
        if section == "parameters" and parameter in self.definition.parameters:
            return None
        return self.environment.places.get((section, parameter))

    def unquoted_at(self, place: Location) -> list[UnquotedValue]:
        """Return the unquoted values at `place`, and any merged in from earlier environments."""
        if place.file is None or place.file not in self.files:
            return []
        if place not in self._unquoted:
            # Stored first, as an environment that is given twice may lead back to this place.
            self._unquoted[place] = []
            found = unquoted_at(Document(self._text(place.file), place.file, []).data, place)
            earlier = self.environment.merged_with.get(place)
            self._unquoted[place] = [*(self.unquoted_at(earlier) if earlier else ()), *found]
        return self._unquoted[place]

    def may_be_misread(self) -> bool:
        """Return whether YAML may have changed an unquoted parameter value, as `1.10` to `1.1`.

        This is a quick check that does not validate the stack.
        """
        names: set[str] = set()
        documents = []
        for key, text in self.definition.files.items():
            with suppress(InvalidInput):
                if key in self.definition.environments:
                    documents.append(Document(text, key, []).data)
                elif looks_like_template(text):
                    template = _compile_template(self._text(key), key)
                    documents.append(template.document.data)
                    names |= {p.name for p in template.parameters.values() if p.type in TEXT_TYPES}
        return bool(names) and any(may_be_misread(data, names) for data in documents)

    def is_placeholder(self, type_name: str, resource_name: str, named_in: str) -> bool:
        """Return whether a resource's type resolves to OS::Heat::None."""
        registry = self.environment.registry
        if registry.entries or registry.resources:
            try:
                type_name = registry.resolve(type_name, resource_name, named_in).name
            except InvalidInput:
                return False
        return type_name == "OS::Heat::None"
