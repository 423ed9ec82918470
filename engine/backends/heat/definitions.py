"""Converting between a Definition and the template, environment and files of Heat's API.

Heat looks a file up by the exact text that names it, whereas a Definition keys files by location.
"""

import json
import os
from collections.abc import Mapping
from pathlib import PurePath

from ...language.dialects import is_template
from ...language.file_keys import TEMPLATE_SUFFIXES, file_key, is_url
from ...language.heat_client import FileContents, template_text
from ...language.reader import parse
from ...model import limits
from ...model.definition import WITHHELD, Definition
from ...model.errors import InvalidInput, Refused
from ...model.values import MASK, Value, reveal
from ...planning.stack_tree import open_sources
from ...resources.registry import TypeRegistry
from .secret_flow import HeatDocuments, get_section

_VALUES = ("parameters", "parameter_defaults")
# No such folder is read: it only gives relative names something to be relative to.
_FOLDER = "/(Heat)"
TEMPLATE, _ENVIRONMENT = f"{_FOLDER}/template", f"{_FOLDER}/environment"


def to_definition(documents: HeatDocuments) -> Definition:
    """Return the definition that Heat's documents describe.

    Hidden values are marked as withheld.
    """
    given = documents.environment
    values = {
        which: {k: WITHHELD if v == MASK else v for k, v in get_section(given, which).items()}
        for which in _VALUES
    }
    # Heat adds a registry entry for each nested template, which maps its name to itself.
    registry = {k: v for k, v in get_section(given, "resource_registry").items() if k != v}
    environment = {
        "parameter_defaults": values["parameter_defaults"],
        "resource_registry": registry,
    }
    files = {file_key(name, TEMPLATE): text for name, text in documents.files.items()}
    relative = {n: t for n, t in documents.files.items() if not (is_url(n) or n.startswith("/"))}
    naming = list(files)
    for _ in range(limits.NESTING_DEPTH):
        found = {
            key: text
            for outer in naming
            if outer.endswith(TEMPLATE_SUFFIXES)
            for name, text in relative.items()
            if name in files[outer] and (key := file_key(name, outer)) not in files
        }
        files, naming = files | found, list(found)
    files[TEMPLATE] = json.dumps(documents.template, indent=1)
    files[_ENVIRONMENT] = json.dumps(environment, indent=1)
    return Definition(TEMPLATE, files, [_ENVIRONMENT], values["parameters"], documents.secret_texts)


def to_documents(
    definition: Definition, types: TypeRegistry, known: Mapping[str, str]
) -> HeatDocuments:
    """Return the documents to send to Heat for a definition.

    Files are named as in `known`, which Heat has now, so that another spelling is not a change.
    """
    sources, packer = open_sources(definition, types), _HeatFiles(definition, known)
    environment: dict[str, Value] = {
        "parameters": _plain_values(sources.root_parameters()),
        "parameter_defaults": _plain_values(sources.environment.parameter_defaults),
        "resource_registry": {},
    }
    for key in definition.environments:
        data = parse(definition.files[key], key, [])
        registry = dict(get_section(data, "resource_registry"))
        base = registry.pop("base_url", None)
        named_in = file_key(f"{base.rstrip('/')}/_", key) if isinstance(base, str) else key
        environment["resource_registry"] |= packer.rewrite(registry, named_in, True)
        if isinstance(data, dict) and data.get("event_sinks"):
            environment["event_sinks"] = data["event_sinks"]
    root = definition.template
    template = packer.rewrite(parse(template_text(definition, root), root, []), root)
    packer.rewrite([environment[which] for which in _VALUES], root)
    packer.add_remaining_files()
    return HeatDocuments(template, environment, packer.files)


def _plain_values(values: Mapping[str, Value]) -> dict[str, Value]:
    plain = json.dumps(reveal(dict(values)), default=lambda _: WITHHELD)
    return dict(json.loads(plain))


def request_body(documents: HeatDocuments) -> dict[str, Value]:
    """Return the body of an update. Values that Heat hides are left out, so a PATCH keeps them."""
    environment = dict(documents.environment)
    for which in _VALUES:
        environment[which] = {k: v for k, v in environment[which].items() if v != WITHHELD}
        for name, value in environment[which].items():
            if WITHHELD in str(value):
                raise Refused(f"Heat hides the value of '{name}', so nothing can be merged into it")
    return {"template": documents.template, "environment": environment, "files": documents.files}


class _HeatFiles:
    """Collects the files that a template refers to, under the names that Heat will look up."""

    def __init__(self, definition: Definition, known: Mapping[str, str]) -> None:
        self.files: dict[str, str] = {}
        self._definition, self._known = definition, known
        self._contents = FileContents(definition)
        self._keys: dict[str, str] = {}

    def rewrite(self, data: Value, named_in: str, naming: bool = False) -> Value:
        """Collect the files that `data` refers to, and return `data` with their names for Heat.

        `named_in` is the file that holds `data`. `naming` says that `data` stands where a type is
        expected, so any string in it may be a file's name, and may be replaced by the file's URL.
        """
        if isinstance(data, list):
            return [self.rewrite(item, named_in) for item in data]
        if isinstance(data, dict):
            return {
                key: self._add_file(item, named_in, False, True)
                if key == "get_file" and isinstance(item, str)
                else self.rewrite(item, named_in, naming or _names_type(key, item))
                for key, item in data.items()
            }
        if isinstance(data, str) and (naming or data.endswith(TEMPLATE_SUFFIXES)):
            # Where no type is expected, the string may be plain text, so it is not replaced.
            return self._add_file(data, named_in, True, naming)
        return data

    def _add_file(self, written: str, named_in: str, template: bool, respell: bool) -> str:
        named, name = file_key(written, named_in), written
        if (key := self._definition.real_key(named)) not in self._definition.files:
            return written
        url = named if is_url(named) else PurePath(named).as_uri()
        text = self._definition.files[key]
        taken = self._definition.files[self._keys.get(written, key)] != text
        if respell and (taken or (url in self._known and written not in self._known)):
            name = url
        if name not in self._keys:
            sent = template_text(self._definition, key) if template else self._contents[key]
            self._keys[name], self.files[name] = key, sent
            if template:
                self._add_template(name, key)
        return name

    def _add_template(self, name: str, key: str) -> None:
        try:
            data = parse(self.files[name], key, [])
        except InvalidInput:
            return  # It counts only if it is used, and the preview will then say so.
        if is_template(data) and (rewritten := self.rewrite(data, key)) != data:
            self.files[name] = json.dumps(rewritten, indent=1)

    def add_remaining_files(self) -> None:
        """Add the files that no template names literally, because their names are computed."""
        definition = self._definition
        used = {definition.template, *definition.environments, *self._keys.values()}
        elsewhere = [key for key, place in definition.found_at.items() if place not in used]
        for key in [*elsewhere, *(definition.files.keys() - used)]:
            if key in definition.found_at and is_url(key):
                self._add_file(key, definition.template, key.endswith(TEMPLATE_SUFFIXES), False)
            elif not (key.startswith(_FOLDER) or is_url(key) or is_url(definition.template)):
                name = os.path.relpath(key, PurePath(definition.template).parent)
                if not name.startswith(".."):
                    self._add_file(
                        name, definition.template, key.endswith(TEMPLATE_SUFFIXES), False
                    )


def _names_type(key: str, value: Value) -> bool:
    return key in ("type", "Type", "TemplateURL") and isinstance(value, str)
