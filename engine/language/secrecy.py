"""Remembers which parameter values are secret, so that they stay masked without `hidden`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ..model.definition import WITHHELD, Definition
from ..model.errors import InvalidInput
from ..model.values import Scrubber, Secret, Unknown, Value, conceal, leaves, reveal
from .dialects import Dialect, detect_dialect
from .document import Document
from .environment import EnvironmentFile
from .heat_client import looks_like_template, template_text
from .nested_parameters import find_passing_maps, literal_values
from .parameter_declarations import read_parameters
from .parameters import LIST, Parameter, parse_value
from .reader import written_text
from .remote_templates import REMOTE_STACK, remote_stack_properties
from .secret_properties import (
    may_have_secret_property,
    parameters_read_by,
    secret_properties_by_type,
    secret_values,
)

# By parameter name: the texts that are, or once were, secret as its value or as a part of it.
SecretTexts = dict[str, list[str]]

# A shorter secret, such as `admin`, turns up by chance in the values of other parameters.
MIN_DISTINCTIVE_LENGTH = 6


class KnownSecrets:
    """Marks parameter values as secret if they contain a past secret of the same parameter."""

    def __init__(self, texts: SecretTexts | None) -> None:
        self._texts = texts or {}
        self._scrubbers: dict[str, Scrubber] = {}

    def mark(self, parameter: Parameter, value: Value) -> Value:
        """Return `value`, marked as secret if it holds a known secret of this parameter."""
        name = parameter.name
        if name not in self._texts or isinstance(value, Secret):
            return value
        if name not in self._scrubbers:
            self._scrubbers[name] = Scrubber([Secret(self._texts[name])])
        found = self._scrubbers[name].mark(_value_texts(value, parameter.type))
        return conceal(value) if any(isinstance(text, Secret) for text in found) else value

    def mark_entry(self, name: str, value: Value) -> Value:
        """Like `mark`, for a parameter of which only the name is known."""
        return self.mark(Parameter(name, "json"), value)

    def mark_nested(self, value: Value) -> Value:
        """Apply `mark_entry` to map entries at any depth, with their keys as parameter names."""
        if isinstance(value, list) and self._texts:
            return [self.mark_nested(item) for item in value]
        if isinstance(value, dict) and self._texts:
            return {k: self.mark_entry(k, self.mark_nested(v)) for k, v in value.items()}
        return value


def marked_texts(values: Mapping[str, Value]) -> SecretTexts:
    """Return the texts in those parts of the values that are marked as `Secret`."""
    return merge_secrets({name: _marked_texts(value) for name, value in values.items()})


def merge_secrets(*collections: SecretTexts | None) -> SecretTexts:
    """Return the union of the collections, sorted so that equal secrets are stored alike."""
    combined: dict[str, set[str]] = {}
    for collection in collections:
        for name, texts in (collection or {}).items():
            combined.setdefault(name, set()).update(texts)
    return {name: sorted(texts) for name, texts in sorted(combined.items()) if texts}


def secrets_of(definition: Definition) -> SecretTexts:
    """Return the definition's secrets, working them out if it was stored without them."""
    return hidden_texts(definition) if definition.secrets is None else definition.secrets


def may_have_hidden_parameter(text: str) -> bool:
    """Return whether a file may declare a hidden parameter. It is quick, and a yes can be wrong."""
    return "hidden" in text or "NoEcho" in text


def hidden_texts(definition: Definition) -> SecretTexts:
    """Return every default and given value of the hidden parameters, overridden ones included.

    Each hidden parameter has an entry, which is empty if only a function gives its value. One that
    a secret property reads counts as hidden, and such a property's own text is under its name.
    """
    definition = _with_inline_templates(definition)
    environments = list(environment_files(definition))
    encrypted = {str(n) for file in environments for n in file.sections["encrypted_param_names"]}
    found: SecretTexts = {}
    nested: list[tuple[str, str]] = []
    registries = [file.sections["resource_registry"] for file in environments]
    mapped = {kind for registry in registries for kind in registry}
    by_type = secret_properties_by_type(registries)
    written = {key: _secret_properties(definition, key, by_type) for key in definition.files}
    read = _parameters_that_feed(definition, written, mapped)
    for key, text in definition.files.items():
        for name, value in written[key]:
            if not isinstance(value, dict | list):
                found.setdefault(name, []).extend(_leaf_texts(value))
        if encrypted or read[key] or may_have_hidden_parameter(text):
            for parameter, texts in _parameter_texts(definition, key, environments):
                if parameter.hidden or parameter.name in encrypted or parameter.name in read[key]:
                    found.setdefault(parameter.name, []).extend(texts)
                    if key != definition.template:
                        nested.append((key, parameter.name))
    for _, dialect, given, name in _passed_to(definition, nested, mapped):
        found[name].extend(_leaf_texts([*literal_values(given, name, dialect.functions)]))
    return found


def _parameters_that_feed(
    definition: Definition, written: Mapping[str, list[tuple[str, Value]]], mapped: Collection[str]
) -> dict[str, set[str]]:
    """Return, by file, the parameters whose values reach one of the `written` secret properties.

    A value may get there through any number of nested templates.
    """
    read = {
        key: {name for _, value in properties for name in parameters_read_by(value)}
        for key, properties in written.items()
    }
    pending = [(key, name) for key, names in read.items() for name in names]
    while pending:
        inner, pending = pending, []
        for key, _, given, name in _passed_to(definition, inner, mapped):
            new = {*parameters_read_by(given[name])} - read[key]
            read[key] |= new
            pending += [(key, outer) for outer in new]
    return read


def _passed_to(
    definition: Definition, parameters: Sequence[tuple[str, str]], mapped: Collection[str]
) -> Iterator[tuple[str, Dialect, dict[str, Value], str]]:
    """Find where other templates give a value to `parameters`, each a file and a name.

    Yield the giving file, its dialect, the map that holds the value, and the parameter's name.
    """
    for key, text in definition.files.items():
        named = [(file, name) for file, name in parameters if file != key and name in text]
        if named and looks_like_template(text):
            with suppress(InvalidInput):
                data = Document(template_text(definition, key), key, []).data
                dialect = detect_dialect(data, key)
                resources = data.get(dialect.keyword("resources"))
                for file, name in named:
                    for given in find_passing_maps(resources, file, mapped, name):
                        yield key, dialect, given, name


def _with_inline_templates(definition: Definition) -> Definition:
    """Return the definition with each template that is written within another as a file too."""
    files = dict(definition.files)
    pending = list(files)
    while pending:
        key = pending.pop()
        if REMOTE_STACK in files[key] and looks_like_template(files[key]):
            with suppress(InvalidInput):
                found = remote_stack_properties(Document(files[key], key, []).data)
                inline = {f"{key}#{n}": given["template"] for n, given in enumerate(found)}
                files |= inline
                pending += inline
    return replace(definition, files=files)


def _secret_properties(
    definition: Definition, key: str, by_type: Mapping[str, str]
) -> list[tuple[str, Value]]:
    """Return the name and the written value of each secret property in the file `key`."""
    text = definition.files[key]
    if may_have_secret_property(text, by_type) and looks_like_template(text):
        with suppress(InvalidInput):
            data = Document(template_text(definition, key), key, []).data
            resources = data.get(detect_dialect(data, key).keyword("resources"))
            return [*secret_values(resources, by_type)]
    return []


def inherit_secrets(definition: Definition, known: SecretTexts, previous: Definition) -> Definition:
    """Return the definition with the `known` secrets of its stack added to its own.

    A known secret that is now given under another name, as after a parameter was renamed, is
    added under that name too, unless the `previous` definition already showed it there.
    """
    secrets = merge_secrets(secrets_of(definition), known)
    long = [t for texts in known.values() for t in texts if len(t) >= MIN_DISTINCTIVE_LENGTH]
    if long and definition != previous:
        scrubber = Scrubber([Secret(long)])
        moved = {
            (name, text)
            for name, text in _all_texts(definition)
            if text not in secrets.get(name, ()) and isinstance(scrubber.mark(text), Secret)
        }
        moved -= set(_all_texts(previous)) if moved else set()
        secrets = merge_secrets(secrets, *({name: [text]} for name, text in moved))
    return replace(definition, secrets=secrets)


def accumulate_secrets(definitions: Sequence[Definition]) -> SecretTexts:
    """Return the secrets of a stack that was given these definitions, oldest first."""
    known: SecretTexts = {}
    for previous, definition in zip([*definitions[:1], *definitions], definitions, strict=False):
        if definition.secrets is None:
            definition = inherit_secrets(definition, known, previous)
        known = merge_secrets(known, definition.secrets)
    return known


def secret_defaults(definition: Definition) -> set[str]:
    """Return the names of the root template's parameters whose default is a known secret."""
    known = KnownSecrets(definition.secrets)
    return {
        parameter.name
        for parameter in declared_parameters(definition, definition.template)
        if isinstance(known.mark(parameter, parameter.default), Secret)
    }


def environment_files(definition: Definition) -> Iterator[EnvironmentFile]:
    """Yield a definition's environment files, skipping any that cannot be parsed."""
    for key in definition.environments:
        with suppress(InvalidInput):
            yield EnvironmentFile(Document(definition.files[key], key, []))


def declared_parameters(definition: Definition, key: str) -> list[Parameter]:
    """Return the parameters that the file `key` declares, or none if it is no valid template.

    Validation reports an invalid file if it is used.
    """
    if looks_like_template(definition.files[key]):
        with suppress(InvalidInput):
            document = Document(template_text(definition, key), key, [])
            return list(read_parameters(document, detect_dialect(document.data, key)).values())
    return []


def _parameter_texts(
    definition: Definition, key: str, environments: list[EnvironmentFile]
) -> Iterator[tuple[Parameter, list[str]]]:
    """Yield each parameter of one template, with the texts of all values that the files give it."""
    layers = [file.sections["parameter_defaults"] for file in environments]
    if key == definition.template:
        layers += [definition.parameters, *(file.sections["parameters"] for file in environments)]
    for parameter in declared_parameters(definition, key):
        values = [parameter.default, *(layer.get(parameter.name) for layer in layers)]
        # An unquoted 0123 is held as 83, and is the same secret once it is quoted.
        values += [written_text(layer, parameter.name) for layer in layers]
        yield parameter, [text for value in values for text in _value_texts(value, parameter.type)]


def _all_texts(definition: Definition) -> Iterator[tuple[str, str]]:
    """Yield a parameter's name and a text, for every value that any file gives any parameter."""
    environments = list(environment_files(definition))
    for key in definition.files:
        for parameter, texts in _parameter_texts(definition, key, environments):
            yield from ((parameter.name, text) for text in texts)


def _value_texts(value: Value, kind: str) -> list[str]:
    """Return the texts in a value, both as it was given and as a parameter of this type has it."""
    forms = [plain := reveal(value)]
    if plain is not None and (kind != LIST or isinstance(plain, str)):
        with suppress(ValueError):
            forms.append(parse_value(kind, plain))
    return _leaf_texts(forms)


def _leaf_texts(value: Value) -> list[str]:
    known = (leaf for leaf in leaves(value) if not isinstance(leaf, Unknown))
    return [str(leaf) for leaf in known if leaf not in (None, "", WITHHELD)]


def _marked_texts(value: Value) -> list[str]:
    return _leaf_texts([leaf.value for leaf in leaves(value) if isinstance(leaf, Secret)])
