"""Loads a manifest's files into a Definition, and parses that into variables and tasks."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from ...language.document import Document, Keys
from ...language.files import check_total_size, read_text
from ...model import limits
from ...model.definition import Definition
from ...model.errors import InvalidInput, Location, Problem, did_you_mean
from ...model.inputs import ManifestInputs
from ...model.values import Value
from .ambiguous_values import AmbiguousValue, find_ambiguous
from .scope import as_written, mark_templated
from .specs import TYPED_KEYS

_SECTIONS = ("import", "var", "env", "tasks")
_TASK_KEYS = ("id", "name", "uses", "spec", "if", "loop", "var", "sub_tasks", "debug")
_TEMPLATE_KEYS = {"heat_template_version", "AWSTemplateFormatVersion", "HeatTemplateFormatVersion"}
_TOP_LEVEL_KEY = re.compile(r"""^(?:\{?[ \t]*["'](?=\w+["']))?(\w+)["']?[ \t]*:""", re.MULTILINE)
_NAME_LENGTH = 40
_last_loaded: "list[tuple[Definition, Manifest]]" = []


@dataclass(slots=True)
class TaskDefinition:
    """A task as it is written in a manifest, before anything is rendered."""

    # The last segment of its path, unique among its siblings.
    key: str
    location: Location
    # Its keys and values, except `sub_tasks`.
    fields: dict[str, Value] = field(repr=False)
    members: "list[TaskDefinition] | None"
    locations: dict[str, Location]

    def locate(self, key: str) -> Location:
        return self.locations.get(key, self.location)


def _absolute(path: Path | str, folder: Path | str = "") -> str:
    return os.path.normpath(Path(folder, os.path.expanduser(path)).absolute())  # noqa: PTH111


def load_manifest(inputs: ManifestInputs, last: Definition | None = None) -> Definition:
    """Read a manifest, its imports and its variable files. Raises InvalidInput.

    If an earlier definition is given as `last`, the variables that it was given are kept, and its
    variable files are read again.
    """
    root = _absolute(inputs.file)
    files: dict[str, str] = {} if inputs.text is None else {root: inputs.text}
    nothing: dict[str, Value] = {"var": {}, "env": {}, "folder": str(Path.cwd())}
    before = last.parameters if last else nothing
    given = {
        "var": {**before["var"], **inputs.variables},
        "env": {**before["env"], **inputs.environment},
        "folder": before["folder"],
    }
    variable_files = [*(last.environments if last else ()), *map(_absolute, inputs.variable_files)]
    definition = Definition(root, files, variable_files, given)

    def read(key: str) -> str:
        if key not in files:
            files[key] = read_text(Path(key))
        check_total_size("manifest", len(files), sum(map(len, files.values())))
        return files[key]

    _last_loaded[:] = [(definition, Manifest(definition, read))]
    return definition


def parse_manifest(definition: Definition) -> "Manifest":
    """Return the parsed form of a manifest's definition. Callers must not change it.

    The one that was loaded last is cached, since the preview and the run ask for it again.
    """
    for known, manifest in _last_loaded[:]:
        if known is definition:
            return manifest
    return Manifest(definition)


def is_manifest(file: Path, text: str | None = None) -> bool:
    """Return whether a file is a manifest, judging only by its top-level keys.

    So a manifest with an error in it is still recognised. `text` replaces the file's content.
    """
    try:
        text = read_text(file) if text is None else text
    except InvalidInput:
        return False
    keys = set(_TOP_LEVEL_KEY.findall(text))
    return bool(keys & {"tasks", "import"}) and not keys & _TEMPLATE_KEYS


class Manifest:
    """The variables, environment and tasks of a manifest and its imports.

    Creating one raises InvalidInput. Files come from `read`, or else from the definition.
    """

    def __init__(self, definition: Definition, read: Callable[[str], str] | None = None) -> None:
        self.folder = Path(definition.parameters["folder"])
        self.variables: dict[str, Value] = {}
        self.environment: dict[str, Value] = {}
        self.tasks: list[TaskDefinition] = []
        self.warnings: list[Problem] = []
        # The ambiguous values in tasks, and, by variable name, those in the variables in force.
        self._unquoted: list[AmbiguousValue] = []
        self._unquoted_variables: dict[str, list[AmbiguousValue]] = {}
        self._read = read or definition.files.__getitem__
        self._problems: list[Problem] = []
        self._count = 0
        self._load(definition.template, [])
        for key in definition.environments:
            document = self._read_document(key)
            if "var" not in document.data:
                document.report((), "a file of variables keeps them under 'var'")
            self.variables |= self._read_variables(document, "var")
            self._problems += document.problems
        self.variables |= definition.parameters["var"]
        self._unquoted_variables |= {name: [] for name in definition.parameters["var"]}
        self.environment |= definition.parameters["env"]
        self._problems += [
            Problem(f"{name!r} cannot name an environment variable")
            for name in self.environment
            if not name or "=" in name or "\0" in name
        ]
        if self._problems:
            raise InvalidInput(self._problems)
        _make_keys_unique(self.tasks)

    @property
    def unquoted(self) -> list[AmbiguousValue]:
        """The unquoted values that YAML reads differently from how they are written."""
        return [*chain.from_iterable(self._unquoted_variables.values()), *self._unquoted]

    def written_variables(self) -> dict[str, Value]:
        """Return the variables as their author wrote them, with references unrendered."""
        return {name: as_written(value) for name, value in self.variables.items()}

    def _read_document(self, key: str) -> Document:
        document = Document(self._read(key), key, self.warnings)
        if not isinstance(document.data, dict):
            what = "the file is empty" if document.data is None else "the file must hold a map"
            raise InvalidInput(Problem(f"{what}; a manifest has 'var', 'env' and 'tasks'", key, 1))
        return document

    def _count_task(self, at: Location) -> None:
        self._count += 1
        if self._count > limits.TOTAL_TASKS:
            raise InvalidInput(too_many_tasks(at))

    def _load(self, key: str, importers: list[str]) -> None:
        document = self._read_document(key)
        data = document.data
        if data.keys() & _TEMPLATE_KEYS:
            raise InvalidInput(Problem("this is a template, not a manifest; give it with -t", key))
        if not data.keys() & _SECTIONS:
            document.report((), "this is not a manifest: it has no 'tasks'")
        for name in data:
            if name not in _SECTIONS and (hint := did_you_mean(name, _SECTIONS)):
                document.warn((name,), f"'{name}' is ignored{hint}")
        for index, name in enumerate(self._require_list(document, ("import",), data.get("import"))):
            self._import(document, index, name, [*importers, key])
        self.variables |= self._read_variables(document, "var")
        for name, value in document.section("env").items():
            if found := [*find_ambiguous(document, ("env", name), data["env"])]:
                document.problems += [entry.problem() for entry in found]
            elif not isinstance(value, str):
                document.report(("env", name), "a value under 'env' must be text; quote it")
        self.environment |= self._read_variables(document, "env")
        self.tasks += self._read_tasks(document, ("tasks",), data.get("tasks"))
        self._problems += document.problems

    def _import(self, document: Document, index: int, name: Value, importers: list[str]) -> None:
        keys = ("import", index)
        self._count_task(document.locate(keys))
        if not isinstance(name, str):
            return document.report(keys, "an import is the name of a file")
        key = _absolute(name, Path(document.file).parent)
        if key in importers:
            return document.report(keys, f"'{name}' imports itself, directly or through others")
        if len(importers) > limits.REFERENCE_DEPTH:
            message = f"imports go past the limit of {limits.REFERENCE_DEPTH} deep"
            raise InvalidInput(document.locate(keys).problem(message))
        try:
            self._read(key)
        except InvalidInput as error:
            if error.problems[0].line:
                raise
            return document.report(keys, f"cannot import '{name}': {error.problems[0].message}")
        return self._load(key, importers)

    def _read_variables(self, document: Document, section: str) -> dict[str, Value]:
        entries = document.section(section)
        for name in entries if section == "var" else ():
            self._unquoted_variables[name] = [*find_ambiguous(document, (section, name), entries)]
        return {
            str(name): mark_templated(value, document.locate([section, name]), blocks=False)
            for name, value in entries.items()
        }

    def _require_list(self, document: Document, keys: Keys, value: Value) -> list[Value]:
        if not isinstance(value, list | None):
            document.report(keys, f"'{keys[-1]}' must be a list")
        return value if isinstance(value, list) else []

    def _read_tasks(self, document: Document, keys: Keys, entries: Value) -> list[TaskDefinition]:
        tasks = []
        for index, entry in enumerate(self._require_list(document, keys, entries)):
            own = (*keys, index)
            self._count_task(document.locate(own))
            if not isinstance(entry, dict):
                document.report(own, "a task must be a map")
            elif document.check_keys(own, entry, _TASK_KEYS):
                tasks.append(self._read_task(document, own, entry))
        return tasks

    def _read_task(self, document: Document, keys: Keys, entry: dict[str, Value]) -> TaskDefinition:
        if not (entry.get("uses") or entry.get("sub_tasks")):
            document.report(keys, "a task needs 'uses' or 'sub_tasks'")
        elif entry.get("uses") and entry.get("sub_tasks"):
            document.warn(keys, "'uses' is ignored beside 'sub_tasks'")
        for name, kinds, what in (
            ("uses", (str,), "text"),
            ("id", (str, int), "text"),
            ("name", (str, int, float), "text"),
            ("var", (dict,), "a map"),
            ("spec", (dict, str), "a map"),
        ):
            if entry.get(name) is not None and not isinstance(entry[name], kinds):
                document.report((*keys, name), f"'{name}' must be {what}")
        self._unquoted += _unquoted_in_task(document, keys, entry)
        places = {name: document.locate((*keys, name)) for name in entry if name != "sub_tasks"}
        fields = {
            name: mark_templated(_strip_field(name, entry[name]), at) for name, at in places.items()
        }
        members = self._read_tasks(document, (*keys, "sub_tasks"), entry.get("sub_tasks"))
        _make_keys_unique(members)
        label = re.sub(r"\$\{\{.*?\}\}", "", str(entry.get("id") or entry.get("name") or ""))
        words = re.findall(r"[\w.-]+", label if entry.get("id") else label.lower())
        key = "-".join(words)[: None if entry.get("id") else _NAME_LENGTH].strip("-")
        return TaskDefinition(key, document.locate(keys), fields, members or None, places)


def _unquoted_in_task(
    document: Document, keys: Keys, entry: dict[str, Value]
) -> Iterator[AmbiguousValue]:
    for name in ("var", "loop"):
        if name in entry:
            yield from find_ambiguous(document, (*keys, name), entry)
    spec = entry.get("spec")
    for name in spec if isinstance(spec, dict) else ():
        if name not in TYPED_KEYS:
            yield from find_ambiguous(document, (*keys, "spec", name), spec)


def _strip_field(name: str, value: Value) -> Value:
    return value.strip() if isinstance(value, str) and name in ("if", "loop", "uses") else value


def _make_keys_unique(tasks: list[TaskDefinition]) -> None:
    taken: set[str] = set()
    for number, task in enumerate(tasks, 1):
        task.key = task.key or f"task-{number}"
        while task.key in taken:
            task.key += f"-{number}"
        taken.add(task.key)


def too_many_tasks(at: Location) -> Problem:
    return at.problem(f"the manifest comes to more than the limit of {limits.TOTAL_TASKS:,} tasks")
