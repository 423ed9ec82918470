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
from .function_arguments import select_path
from .reader import LinedDict, LinedList, parse


def looks_like_template(text: str) -> bool:
    """Return whether the text may be a template, without parsing it. A yes can be wrong."""
    return HOT in text or AWS in text or HEAT in text


def template_text(definition: Definition, key: str) -> str:
    """Return the text to parse when the file is used as a template."""
    text = definition.files[key]
    return text.rstrip() if key in definition.stripped else text


class FileContents(Mapping[str, str]):
    """Maps the key of each of a definition's files to what `get_file` returns for it."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._converted: dict[str, str] = {}

    def __getitem__(self, key: str) -> str:
        key = self._definition.real_key(key)
        text = self._definition.files[key]
        if key not in self._definition.stripped:
            return text
        if key not in self._converted:
            data = _parse_template(text.rstrip(), key)
            self._converted[key] = json.dumps(_with_file_urls(data, key)) if data else text
        return self._converted[key]

    def __contains__(self, key: object) -> bool:
        return key in self._definition.files or key in self._definition.found_at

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


def _with_file_urls(data: Value, named_in: str) -> Value:
    """Return a copy in which files are named by absolute URLs, as the client rewrites them."""
    if isinstance(data, list):
        return [_with_file_urls(item, named_in) for item in data]
    if not isinstance(data, dict):
        return data
    copy = {}
    for name, item in data.items():
        names_file = isinstance(item, str) and (
            name == "get_file" or (name == "type" and item.endswith(TEMPLATE_SUFFIXES))
        )
        copy[name] = _file_url(item, named_in) if names_file else _with_file_urls(item, named_in)
    return copy


def _file_url(name: str, named_in: str) -> str:
    key = file_key(name, named_in)
    return key if is_url(key) else PurePath(key).as_uri()


def keep_stored_whitespace(definition: Definition, stored: Sequence[Definition]) -> Definition:
    """Return the definition, with stripping turned off for files that were applied unstripped.

    `stored` are the definitions that the stack's resources were made from, the newest first. They
    have unstripped values if an earlier version of stackview stored them, or if Heat was sent the
    raw files. Stripping would then change a value that nobody edited, and could replace a server.
    """
    if not stored:
        return definition
    stripped = [k for k in definition.stripped if not _was_stored_unstripped(definition, k, stored)]
    return replace(definition, stripped=stripped)


def _was_stored_unstripped(definition: Definition, key: str, stored: Sequence[Definition]) -> bool:
    """Return whether the stack was made from this file with its trailing whitespace intact.

    If the file has been edited since, compare its last value, the only one that stripping changes.
    """
    text = definition.files[key]
    earlier = [(old, k) for old in stored for k in _earlier_versions(definition, key, old)]
    for old, old_key in earlier:
        if old.files[old_key] == text:
            return old_key not in old.stripped
    keys = _final_block_path(text, key) if earlier else None
    if keys is None:
        return False
    value = select_path(_parse_template(text, key), keys)
    if value == select_path(Document(text.rstrip(), key, []).data, keys):
        return False
    for old, old_key in earlier:
        data = _parse_template(template_text(old, old_key), old_key)
        found = select_path(data, keys)
        # The resource that ends the file may have been renamed.
        if value == (select_path(data, _last_keys(data)) if found is None else found):
            return True
    return False


def _earlier_versions(definition: Definition, key: str, old: Definition) -> list[str]:
    """Return the keys of the files in `old` that may be earlier versions of the file `key`."""
    if key == definition.template:
        return [old.template]
    if key in old.files:
        return [key]
    return [k for k, text in old.files.items() if looks_like_template(text)]


def _final_block_path(text: str, key: str) -> list[Value] | None:
    """Return the path of the file's last value if that may be a multi-line text, else None."""
    text = text.rstrip()
    try:
        document = Document(text, key, [])
    except InvalidInput:
        return None
    keys = _last_keys(document.data)
    starts_before_last_line = (document.locate(keys).line or 0) <= text.count("\n")
    is_text = isinstance(select_path(document.data, keys), str)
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
