"""Writes an abandoned stack to a file in Heat's format, and reads such a file for an adoption."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..language.files import read_text
from ..language.reader import locate, parse, parse_json
from ..model import limits
from ..model.atomic_write import write_atomically
from ..model.definition import Definition
from ..model.errors import InvalidInput, Problem, Refused
from ..model.plan_inputs import Adoption
from ..model.records import child_path, parent_path
from ..model.values import Value, reveal
from ..store import Writer
from .record_edits import close_stack

# Heat's files hold the template as data. Under this key, ours keep every file as it was written.
_EXTENSION_KEY = "stackview"


def abandon(writer: Writer, definition: Definition | None, out: Path) -> str:
    """List a stack's objects in the new file `out`, and end the stack without deleting them.

    Returns the summary for the history. Raises `Refused` if a resource is half-way through a
    change.
    """
    stack = writer.stack
    records = sorted(writer.records.values(), key=lambda record: record.path.count("/"))
    unsettled = [r.path for r in records if not r.is_placeholder and (r.retired_by or not r.built)]
    # A failed adoption made nothing, and its own file still lists every object.
    if unsettled and stack.status != "ADOPT_FAILED":
        raise Refused(f"{unsettled[0]} is half-way through a change; retry or forget it first")
    built_paths = {"", *(record.path for record in records if record.built)}
    if strays := [r.path for r in records if r.built and parent_path(r.path) not in built_paths]:
        raise Refused(f"{strays[0]} was moved into what does not exist yet; update the stack first")
    members: dict[str, dict[str, Value]] = {"": {}}
    for record in records:
        if record.built:
            entry = {"name": record.name, "type": record.label} | _status_keys(record.status)
            entry |= {"resource_id": record.id, "resource_data": reveal(record.data)}
            if record.container:
                entry |= {"id": record.id, "resources": members.setdefault(record.path, {})}
            members.setdefault(parent_path(record.path), {})[record.name] = entry
    ours = {"definition": definition and reveal(asdict(definition)), "protected": stack.protected}
    document = {"name": stack.name, "id": stack.id} | _status_keys(stack.status)
    document |= {"resources": members[""], _EXTENSION_KEY: ours}
    try:
        # The file holds the stack's secrets, and may be the only record of its objects.
        write_atomically(out, json.dumps(document, indent=1), replace=False, private=True)
    except OSError as error:
        raise InvalidInput(Problem(f"cannot write it: {error.strerror}", str(out))) from None
    close_stack(writer)
    return f"its objects are left as they are, and listed in {out}"


def _status_keys(pair: str) -> dict[str, Value]:
    action, _, status = pair.partition("_")
    return {"action": action, "status": status}


class AdoptFile:
    """Reads a file that `stackview abandon` or Heat's abandon wrote, for an adoption.

    Raises `InvalidInput` for any other file.
    """

    def __init__(self, path: Path, warnings: list[Problem]) -> None:
        self._file = str(path)
        text = read_text(path, 2 * limits.DEFINITION_BYTES)
        try:
            self._document = parse(text, self._file, warnings)
        except InvalidInput:
            # What `abandon` wrote may be past the limits of a template.
            if not text.startswith("{"):
                raise
            self._document = parse_json(text, self._file, warnings)
        if not isinstance(self._document, dict) or "resources" not in self._document:
            raise self._error(
                [], "this is not the file of an abandoned stack: it has no 'resources'"
            )
        self.adoptions = dict(self._entries(self._document, "", []))
        ours = self._document.get(_EXTENSION_KEY)
        self._extension: dict[str, Any] = ours if isinstance(ours, dict) else {}
        protected = self._extension.get("protected") or []
        if not (isinstance(protected, list) and all(isinstance(p, str) for p in protected)):
            raise self._error([_EXTENSION_KEY, "protected"], "expected a list of resources")
        self.protected = [path for path in protected if path in self.adoptions]

    def _error(self, keys: list[str], message: str) -> InvalidInput:
        return InvalidInput(locate(self._document, self._file, keys).problem(message))

    def _entries(self, stack: Value, outer: str, keys: list[str]) -> Iterator[tuple[str, Adoption]]:
        """Yield the path and the object of each resource in a stack's entry, with nested ones."""
        resources = stack["resources"]
        if not isinstance(resources, dict) or len(keys) > 2 * limits.NESTING_DEPTH:
            raise self._error([*keys, "resources"], "expected a map of resources")
        for name, entry in resources.items():
            here, path = [*keys, "resources", name], child_path(outer, name)
            id = entry.get("resource_id") or entry.get("id") if isinstance(entry, dict) else None
            data = entry.get("resource_data") or {} if id else None
            if not isinstance(id, str) or not isinstance(data, dict):
                message = "a resource needs a resource_id, and resource_data is a map"
                raise self._error(here, message)
            if skipped := data.get("name_blacklist"):
                data = {"removed": str(skipped).split(",")}
            yield path, Adoption(id, data)
            if "resources" in entry:
                yield from self._entries(entry, path, here)

    def definition(self) -> Definition | None:
        """Return the template and environment that the file holds, or None if it has none."""
        from pydantic import TypeAdapter, ValidationError

        if self._extension.get("definition"):
            with suppress(ValidationError):
                held = TypeAdapter(Definition).validate_python(self._extension["definition"])
                if held.is_complete:
                    return held
            raise self._error([_EXTENSION_KEY, "definition"], "the definition is damaged")
        template, files = self._document.get("template"), self._document.get("files") or {}
        if not template or not isinstance(files, dict):
            return None
        keys = [f"{Path(self._file).resolve()}#{part}" for part in ("template", "environment")]
        environment = self._document.get("environment") or {}
        texts = dict(zip(keys, map(json.dumps, (template, environment)), strict=True))
        others = {key: text for key, text in files.items() if isinstance(text, str)}
        return Definition(keys[0], others | texts, keys[1:])
