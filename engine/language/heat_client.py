"""Reads template files as Heat's command-line client submits them.

The client strips the whitespace that ends a template before it parses it, so a `|` block that
ends the file has no final newline. It sends a template that `get_file` names as JSON. It leaves
environments and all other files as they are.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from ..model.definition import Definition
from ..model.errors import InvalidInput
from ..model.values import Value
from .dialects import AWS, HEAT, HOT, is_template
from .document import Document
from .file_keys import TEMPLATE_SUFFIXES, file_key, is_url
from .reader import LinedDict, LinedList, parse


def looks_like_template(text: str) -> bool:
    """A quick test that spares parsing most other files. It may be wrong in saying yes."""
    return HOT in text or AWS in text or HEAT in text


def template_text(definition: Definition, key: str) -> str:
    """Return the text to parse when the file is used as a template."""
    text = definition.files[key]
    return text.rstrip() if key in definition.stripped else text


class FileContents(Mapping[str, str]):
    """A definition's files, as `get_file` gives them."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._converted: dict[str, str] = {}

    def __getitem__(self, key: str) -> str:
        text = self._definition.files[key]
        if key not in self._definition.stripped:
            return text
        if key not in self._converted:
            data = _parse_template(text.rstrip(), key)
            self._converted[key] = json.dumps(_rewrite_file_names(data, key)) if data else text
        return self._converted[key]

    def __contains__(self, key: object) -> bool:
        return key in self._definition.files

    def __iter__(self) -> Iterator[str]:
        return iter(self._definition.files)

    def __len__(self) -> int:
        return len(self._definition.files)


def _parse_template(text: str, key: str) -> Value:
    """Return the template's data, or None if the text is no template."""
    with suppress(InvalidInput):
        if is_template(data := parse(text, key, [])):
            return data
    return None


def _rewrite_file_names(data: Value, named_in: str) -> Value:
    """Return a copy in which files are named by absolute URLs, as the client rewrites them."""
    if isinstance(data, list):
        return [_rewrite_file_names(item, named_in) for item in data]
    if not isinstance(data, dict):
        return data
    copy = {}
    for name, item in data.items():
        names_file = isinstance(item, str) and (
            name == "get_file" or (name == "type" and item.endswith(TEMPLATE_SUFFIXES))
        )
        copy[name] = (
            _key_as_url(file_key(item, named_in))
            if names_file
            else _rewrite_file_names(item, named_in)
        )
    return copy


def _key_as_url(key: str) -> str:
    return key if is_url(key) else PurePath(key).as_uri()


def keep_stored_whitespace(definition: Definition, held: Sequence[Definition]) -> Definition:
    """Return the definition without stripping the files whose stack holds the unstripped value.

    `held` are the definitions that the stack's resources were made from, the newest first. They
    have unstripped values if an earlier version stored them, or if Heat was sent the raw files.
    Stripping would then change a value that nobody edited, and could replace a server.
    """
    if not held:
        return definition
    stripped = [
        key for key in definition.stripped if not _was_stored_unstripped(definition, key, held)
    ]
    return replace(definition, stripped=stripped)


def _was_stored_unstripped(definition: Definition, key: str, held: Sequence[Definition]) -> bool:
    text = definition.files[key]
    earlier = [(old, k) for old in held for k in _earlier_versions(definition, key, old)]
    for old, old_key in earlier:
        if old.files[old_key] == text:
            return old_key not in old.stripped
    keys = _final_block_path(text, key) if earlier else None
    if keys is None:
        return False
    value = _value_at(_parse_template(text, key), keys)
    if value == _value_at(Document(text.rstrip(), key, []).data, keys):
        return False
    for old, old_key in earlier:
        data = _parse_template(template_text(old, old_key), old_key)
        found = _value_at(data, keys)
        # The resource that ends the file may have been renamed.
        if value == (_value_at(data, _last_keys(data)) if found is None else found):
            return True
    return False


def _earlier_versions(definition: Definition, key: str, old: Definition) -> list[str]:
    """Return the files of `old` that this one may be a version of. It may have been moved."""
    if key == definition.template:
        return [old.template]
    if key in old.files:
        return [key]
    return [k for k, text in old.files.items() if looks_like_template(text)]


def _final_block_path(text: str, key: str) -> list[Value] | None:
    """Return the path of the file's last value, if that is a text which may be a block."""
    text = text.rstrip()
    try:
        document = Document(text, key, [])
    except InvalidInput:
        return None
    keys = _last_keys(document.data)
    starts_before_last_line = (document.locate(keys).line or 0) <= text.count("\n")
    is_text = isinstance(_value_at(document.data, keys), str)
    return keys if is_text and starts_before_last_line else None


def _last_keys(data: Value) -> list[Value]:
    """Return the path of the value that is written last."""
    keys = []
    while data and isinstance(data, LinedDict | LinedList):
        if isinstance(data, LinedList):
            key: Value = len(data) - 1
        else:
            key = max(reversed(data), key=data.lines.__getitem__)
        keys.append(key)
        data = data[key]
    return keys


def _value_at(data: Value, keys: Sequence[Value]) -> Value:
    try:
        for key in keys:
            data = data[key]
    except (LookupError, TypeError):
        return None
    return data
