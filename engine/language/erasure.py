"""Erases the secrets from a deleted stack's definitions, keeping what its history shows.

Templates keep their text, masked, and the root template's parameters keep their values. Each
secret, and each file that is never shown, is replaced by a number. Equal values get the same
number, so the history still shows when one changed.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from ..model.definition import Definition
from ..model.errors import InvalidInput
from ..model.values import MASK, Scrubber, Secret, Value, conceal, has_secret, reveal
from . import secrecy
from .dialects import is_template
from .document import Document
from .environment import ParameterMerger
from .heat_client import looks_like_template
from .masking import mask_template
from .parameters import Parameter, parse_value


def blank_secrets(value: Value) -> Value:
    """Return a copy in which each secret is still marked, but holds only the mask."""
    if isinstance(value, Secret):
        return Secret(MASK)
    if isinstance(value, dict):
        return {key: blank_secrets(item) for key, item in value.items()}
    return [blank_secrets(item) for item in value] if isinstance(value, list) else value


def scrubber_for(texts: Iterable[str]) -> Scrubber:
    """Return a scrubber for those of the texts that are too long to occur by chance."""
    return Scrubber([Secret([t for t in texts if len(t) >= secrecy.MIN_DISTINCTIVE_LENGTH])])


class Eraser:
    """Erases the definitions of one stack. Call `learn` with all of them before anything else."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._files: dict[str, str] = {}

    def _number_for(self, value: Value) -> int:
        """Return the number that replaces a value. Equal values get the same number."""
        return self._numbers.setdefault(repr(reveal(value)), len(self._numbers))

    def _erase_other_files(
        self, definition: Definition, secret: secrecy.SecretTexts
    ) -> dict[str, str]:
        """Return every file but the root: templates masked, and others replaced by a number."""
        files = {}
        for key, text in definition.files.items():
            if key != definition.template:
                if text not in self._files:
                    self._files[text] = self._erase_other_file(key, text, secret)
                files[key] = self._files[text]
        return files

    def _erase_other_file(self, key: str, text: str, secret: secrecy.SecretTexts) -> str:
        with suppress(InvalidInput):
            if looks_like_template(text) and is_template(Document(text, key, []).data):
                return mask_template(text, secret, secret)
        return f"# erased: {self._number_for(text)}\n"


class TemplateEraser(Eraser):
    """Erases the definitions of a stack that was made from templates."""

    def __init__(self) -> None:
        super().__init__()
        # Whether any definition may hold a secret.
        self.needed = False
        self._texts: secrecy.SecretTexts = {}
        self._roots: dict[str, tuple[list[Parameter], str]] = {}

    def learn(self, definition: Definition) -> None:
        self._texts = secrecy.merge_secrets(self._texts, secrecy.secrets_of(definition))
        self.needed = (
            self.needed
            or bool(self._texts)
            or any(secrecy.may_have_hidden_parameter(text) for text in definition.files.values())
        )

    @cached_property
    def scrubber(self) -> Scrubber:
        return scrubber_for(text for texts in self._texts.values() for text in texts)

    @cached_property
    def _known(self) -> secrecy.KnownSecrets:
        return secrecy.KnownSecrets(self._texts)

    def marked(self, parameters: Mapping[str, Value]) -> dict[str, Value]:
        """Return the parameters, with each value marked that was secret in any definition."""
        return {
            name: self.scrubber.mark(self._known.mark_entry(name, value))
            for name, value in parameters.items()
        }

    def erased(self, definition: Definition) -> Definition:
        """Return a copy of the definition that holds no secret."""
        declared, text = self._masked_root(definition)
        values = self.marked(_root_parameter_values(definition, declared))
        return Definition(
            definition.template,
            {definition.template: text, **self._erase_other_files(definition, self._texts)},
            definition.environments,
            {k: Secret(self._number_for(v)) if has_secret(v) else v for k, v in values.items()},
            secrets={},
            found_at=definition.found_at,
        )

    def _masked_root(self, definition: Definition) -> tuple[list[Parameter], str]:
        """Return the root template's parameters and its masked text."""
        text = definition.files[definition.template]
        if text not in self._roots:
            declared = secrecy.declared_parameters(definition, definition.template)
            defaults = self.marked({parameter.name: parameter.default for parameter in declared})
            secret = [name for name, default in defaults.items() if has_secret(default)]
            self._roots[text] = declared, mask_template(text, secret, self._texts)
        return self._roots[text]


def _root_parameter_values(definition: Definition, declared: list[Parameter]) -> dict[str, Value]:
    """Return the value of each root parameter. Constraints are not checked again."""
    merger = ParameterMerger({p.name: p.type for p in declared}.get, bool(definition.parameters))
    for file in secrecy.environment_files(definition):
        merger.add(file)
    layers = definition.parameters, merger.values["parameters"], merger.values["parameter_defaults"]
    values = {}
    for parameter in declared:
        given = [*(layer.get(parameter.name) for layer in layers), parameter.default]
        value = reveal(next((value for value in given if value is not None), None))
        with suppress(ValueError):
            value = parse_value(parameter.type, value)
        values[parameter.name] = conceal(value) if parameter.hidden else value
    return values
