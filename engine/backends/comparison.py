"""Compares two stacks, or two revisions: their files, their parameters and their resources."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import yaml

from ..language.dialects import is_template
from ..language.file_keys import file_key, without_credentials
from ..language.heat_client import looks_like_template
from ..language.masking import mask_template
from ..language.reader import parse
from ..language.secrecy import SecretTexts, declared_parameters, merge_secrets
from ..model.audit_views import ResourceDifference, StackComparison
from ..model.changes import Diff
from ..model.definition import WITHHELD, Definition
from ..model.errors import InvalidInput, Refused, join_names
from ..model.records import is_within
from ..model.values import Scrubber, Unknown, Value, Withheld, has_unknown, reveal
from ..planning import revision_diff
from ..planning.decision import masked_diff
from ..planning.declared import Declared, read_declared
from ..resources.registry import TypeRegistry
from .contract import StackVersion

_COMPUTED = "(computed from other resources)"
_COMPUTED_OTHERWISE = "(computed differently)"


def compare(
    before: StackVersion, after: StackVersion, types: TypeRegistry, revealed: bool
) -> StackComparison:
    """Return how two versions differ. What is secret in either one is masked in both."""
    sides = before, after
    if before.kind.source != after.kind.source:
        raise Refused(
            f"'{before.label}' has a {before.kind.source} and '{after.label}' a "
            f"{after.kind.source}, which cannot be compared"
        )
    if before.id != after.id and (erased := next((s for s in sides if s.erased), None)):
        raise Refused(
            f"'{erased.name}' was deleted and its secrets were erased, so only its own revisions "
            "can be compared"
        )
    revealed = revealed and not before.erased  # Only numbers are left of its secrets.
    secrets = merge_secrets(*(side.definition.secrets for side in sides))
    masker = _Masker(Scrubber(side.secrets for side in sides), secrets, revealed)
    template, files = _compare_files(before, after, masker)
    notes: list[str] = []
    resources: tuple[ResourceDifference, ...] = ()
    if not before.kind.on_cloud:
        parameters = revision_diff.variable_diff(before.definition, after.definition, revealed)
    elif before.erased:
        parameters = masker.diff(before.definition.parameters, after.definition.parameters)
        notes.append("The stack was deleted: its resources and secret defaults are not compared.")
    else:
        withheld = {k for s in sides for k, v in s.definition.parameters.items() if v == WITHHELD}
        old, new = (_declared(side, types, withheld) for side in sides)
        parameters = _compare_parameters(old, new, masker, notes)
        resources = tuple(_compare_resources(old, new, masker))
        notes += _unreadable_notes(before, old) + _unreadable_notes(after, new)
    if before.kind.remote or after.kind.remote:
        notes.append("Heat keeps no comments and no environment files, so those are not compared.")
    return StackComparison(
        before.label, after.label, template, files, parameters, resources, tuple(notes)
    )


def _declared(side: StackVersion, types: TypeRegistry, withheld: set[str]) -> Declared:
    """Evaluate one side. A value that Heat hides on either side is taken to be the same on both."""
    definition = side.definition
    own = declared_parameters(definition, definition.template) if withheld else []
    hidden = {parameter.name: WITHHELD for parameter in own if parameter.name in withheld}
    definition = replace(definition, parameters=definition.parameters | hidden)
    return read_declared(definition, types, side.name, side.id)


@dataclass(frozen=True, slots=True)
class _Masker:
    """Masks the secrets of both sides, unless they are to be `revealed`."""

    scrubber: Scrubber
    by_parameter: SecretTexts
    revealed: bool

    def text(self, text: str | None) -> str | None:
        """Return a template's text with its secrets masked, or the mask for any other file."""
        if text is None or self.revealed:
            return text
        return self.scrubber.scrub(revision_diff.masked_text(text, self.by_parameter) or "")

    def diff(self, old: Mapping[str, Value], new: Mapping[str, Value]) -> tuple[Diff, ...]:
        """Return the entries of two maps that differ."""
        names = [name for name in {**old, **new} if not _is_same(old.get(name), new.get(name))]
        show = reveal if self.revealed else self.scrubber.mark
        before = {name: _in_words(old.get(name)) for name in names}
        after = {name: _in_words(new.get(name), old.get(name)) for name in names}
        return masked_diff(show(before), show(after), names)


def _is_same(old: Value, new: Value) -> bool:
    old, new = reveal(old), reveal(new)
    if isinstance(old, dict) and isinstance(new, dict):
        return old.keys() == new.keys() and all(_is_same(old[key], new[key]) for key in old)
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_is_same, old, new))
    return bool(old == new) and isinstance(old, bool) == isinstance(new, bool)


def _in_words(value: Value, earlier: Value = None) -> Value:
    """Return a value with a few words in place of each id or attribute that it refers to.

    `earlier` is the other side's value, so that two different computations do not read alike.
    """
    if _is_computed(value):
        return _COMPUTED_OTHERWISE if _is_computed(earlier) and earlier != value else _COMPUTED
    if isinstance(value, Withheld):
        return value.key
    if isinstance(value, dict):
        others = earlier if isinstance(earlier, dict) else {}
        return {key: _in_words(item, others.get(key)) for key, item in value.items()}
    if isinstance(value, list):
        at = dict(enumerate(earlier)) if isinstance(earlier, list) else {}
        return [_in_words(item, at.get(number)) for number, item in enumerate(value)]
    return value


def _is_computed(value: Value) -> bool:
    """Return whether a value is unknown, and is not simply one resource's id or attribute."""
    return isinstance(value, Unknown) and not getattr(value, "key", "").startswith("(")


def _compare_files(
    before: StackVersion, after: StackVersion, masker: _Masker
) -> tuple[Diff | None, tuple[Diff, ...]]:
    """Return the difference of the main templates, if any, and those of the other files."""
    one, other = before.definition, after.definition
    if before.kind.remote or after.kind.remote:
        one, other = _as_heat_keeps(one), _as_heat_keeps(other)
    files = revision_diff.file_diff(one, other, masker.text)
    texts = one.files[one.template], other.files[other.template]
    if texts[0] == texts[1]:
        return None, files
    if not masker.revealed:
        secret = masker.by_parameter
        old, new = (
            masker.scrubber.scrub(side.masked_source or mask_template(text, secret, secret))
            for side, text in zip((before, after), texts, strict=True)
        )
        texts = old, new
    return Diff(before.kind.source, *texts), files


def _as_heat_keeps(definition: Definition) -> Definition:
    """Return the definition's templates and files in a form that does not depend on the client.

    Heat keeps templates as data, and its clients name files by where they were on some machine.
    """
    keys = [key for key in definition.files if key not in definition.environments]
    short = {key: posixpath.basename(without_credentials(key)) for key in keys}
    short[definition.template] = "(template)"
    # A file that Heat names by a relative path has a key beside each template that uses it.
    users = Counter(name for name, _ in {(short[key], definition.files[key]) for key in keys})
    names = {
        key: short[key] if users[short[key]] == 1 else without_credentials(key) for key in keys
    }

    def renamed(data: Value, named_in: str) -> Value:
        if isinstance(data, dict):
            return {str(key): renamed(item, named_in) for key, item in data.items()}
        if isinstance(data, list):
            return [renamed(item, named_in) for item in data]
        return names.get(file_key(data, named_in), data) if isinstance(data, str) else data

    files = {}
    for key in keys:
        files[names[key]] = text = definition.files[key]
        with suppress(InvalidInput):
            if looks_like_template(text) and is_template(data := parse(text, key, [])):
                files[names[key]] = yaml.safe_dump(renamed(data, key), allow_unicode=True)
    return Definition(names[definition.template], files)


def _compare_parameters(
    old: Declared, new: Declared, masker: _Masker, notes: list[str]
) -> tuple[Diff, ...]:
    """Return the parameters that differ, and add a note on those whose values Heat hides."""
    if old.parameters is None or new.parameters is None:
        return ()
    sides = old.parameters, new.parameters
    shared = old.parameters.keys() & new.parameters.keys()
    hidden = sorted(name for name in shared if any(has_unknown(side[name]) for side in sides))
    if hidden:
        notes.append(f"Heat hides {join_names(hidden)}, so any difference there is not known.")
    return masker.diff(*({k: v for k, v in side.items() if k not in hidden} for side in sides))


def _compare_resources(
    old: Declared, new: Declared, masker: _Masker
) -> Iterator[ResourceDifference]:
    unreadable = {*old.unreadable, *new.unreadable}
    for path in () if "" in unreadable else {**new.resources, **old.resources}:
        one, other = old.resources.get(path), new.resources.get(path)
        if one and other:
            diff = masker.diff({"type": one.type}, {"type": other.type})
            if path not in unreadable:
                diff += masker.diff(one.properties, other.properties)
                diff += masker.diff(one.settings, other.settings)
            if diff:
                yield ResourceDifference(path, other.type, "changed", diff)
            continue
        lacking = new if one else old
        if not any(is_within(path, outer) for outer in lacking.unreadable):
            present = one or other
            assert present
            yield ResourceDifference(path, present.type, "removed" if one else "added")


def _unreadable_notes(side: StackVersion, declared: Declared) -> list[str]:
    if "" in declared.unreadable:
        return [f"The resources of {side.label} cannot be worked out from its files."]
    if not declared.unreadable:
        return []
    which = join_names(declared.unreadable)
    return [f"In {side.label}, the properties or members of {which} cannot be worked out."]
