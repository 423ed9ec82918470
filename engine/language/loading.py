"""Collects every file that a template and its environments name, into a Definition."""

import base64
import contextlib
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from ..model.definition import Definition
from ..model.errors import InvalidInput, Location, Problem, did_you_mean
from ..model.values import Value, leaves, reveal
from .computed_files import find_computed_files
from .dialects import is_template
from .document import Document, Keys
from .environment import EnvironmentFile
from .fetching import fetch
from .file_keys import TEMPLATE_SUFFIXES, file_key, is_url
from .file_search import FileSearch
from .files import check_total_size, decode, read_text
from .get_file import as_utf8
from .heat_client import looks_like_template
from .joined_parameters import split_parameters
from .secrecy import hidden_texts, marked_texts, merge_secrets, secrets_of
from .sources import StackSources

_NOTHING: Mapping[str, Value] = MappingProxyType({})
# A template can name another file only if it contains one of these. The backslash is here because
# an escape could spell any of the others.
_SIGNS_OF_FILES = ("get_file", "TemplateURL", *TEMPLATE_SUFFIXES, "\\")


def load_definition(
    template: Path | str | None,
    environments: Sequence[Path | str] = (),
    parameters: Mapping[str, Value] = _NOTHING,
    parameter_files: Mapping[str, Path] = _NOTHING,
    allow_urls: bool = False,
    existing: Definition | None = None,
    text: str | None = None,
    split: list[Problem] | None = None,
    search: FileSearch | None = None,
) -> Definition:
    """Read a stack's template, its environments and every file that they name.

    The inputs are merged into `existing`, whose template is kept if `template` is None. `text` is
    used instead of reading the template's file. If `split` is a list and only one parameter is
    given, that may set several, as in `a=1;b=2`, and warnings about it are added to the list.
    `search` says where else to look for files. Raises InvalidInput.
    """
    search = search or FileSearch()
    search = search.laid_over(existing) if existing else search
    if template is not None:
        root = search.find(file_key(str(template)))
    elif existing:
        root = existing.template
    else:
        raise InvalidInput(Problem("no template was given"))
    collector = _StackFileCollector(allow_urls, search)
    given = reveal(dict(parameters))
    if text is not None:
        collector.files[root] = text
    if template is not None or text is not None:
        collector.add_template(root, None)
    if split is not None and len(given) == 1 and not collector.problems:
        current = Definition(root, collector.files, stripped=[root])
        source = current if existing is None or root in collector.files else existing
        ((name, value),) = given.items()
        given = split_parameters(name, value, StackSources(source, {}).root().parameters, split)
    for name, path in parameter_files.items():
        with collector.collect_problems():
            given[name] = read_text(Path(path))
    keys = [search.find(file_key(str(name))) for name in environments]
    files = [file for key in keys if (file := collector.add_environment(key))]
    values = [given, *(f.sections[s] for f in files for s in ("parameters", "parameter_defaults"))]
    collector.add_possible_templates(values, root)
    collector.follow_references()

    definition = Definition(
        root,
        collector.files,
        keys,
        given,
        stripped=[*collector.stripped],
        search_dirs=search.search_dirs,
        url_dirs=search.url_dirs,
        found_at=collector.found_at,
    )
    if existing and not collector.problems:
        definition = _merge_definitions(existing, definition, files)
        collector.files, collector.found_at = definition.files, definition.found_at
    if not collector.problems and (collector.computes_names or existing):
        collector.add_computed(definition)
    if collector.problems:
        raise InvalidInput([*collector.problems, *_root_template_problems(definition)])
    definition = replace(definition, stripped=sorted({*definition.stripped, *collector.stripped}))
    earlier = secrets_of(existing) if existing else None
    secrets = merge_secrets(earlier, marked_texts(parameters), hidden_texts(definition))
    return replace(definition, secrets=secrets)


def reread_mapped_templates(stored: Definition) -> Definition:
    """Return the definition with the templates that its environments map read again from disk.

    The files that those name are read too. A template that is not on disk stays as stored.
    """
    files, stripped, found_at = dict(stored.files), set(stored.stripped), stored.found_at
    search = FileSearch(stored.search_dirs, stored.url_dirs)
    for key in stored.environments:
        for entry in EnvironmentFile(Document(stored.files[key], key, [])).templates():
            target = search.find(entry.target, key)
            if Path(target).is_absolute() and Path(target).is_file():
                read = load_definition(target, search=search)
                files |= read.files
                stripped.update(read.stripped)
                found_at = _merge_found_at(found_at, read)
                if target != entry.target:
                    found_at[entry.target] = target
    return replace(stored, files=files, stripped=sorted(stripped), found_at=found_at)


def _merge_found_at(old: Mapping[str, str], new: Definition) -> dict[str, str]:
    """Return where files were found, without the old places of those that `new` has read."""
    return {key: place for key, place in old.items() if key not in new.files} | new.found_at


def _merge_definitions(
    old: Definition, new: Definition, environments: list[EnvironmentFile]
) -> Definition:
    """Return `new` laid over `old`, without old parameters that are undeclared or overridden."""
    keys = [key for key in old.environments if key not in new.environments] + new.environments
    stripped = [key for key in old.stripped if key not in new.files] + new.stripped
    definition = replace(
        new,
        files=old.files | new.files,
        environments=keys,
        parameters={},
        stripped=stripped,
        found_at=_merge_found_at(old.found_at, new),
    )
    declared = StackSources(definition, {}).root().parameters
    newer = {name for file in environments for name in file.sections["parameters"]}
    kept = {k: v for k, v in old.parameters.items() if k in declared and k not in newer}
    definition.parameters.update(kept | new.parameters)
    return definition


def _root_template_problems(definition: Definition) -> list[Problem]:
    """Return the errors in the root template itself, so that a missing file does not hide them."""
    if definition.template not in definition.files:
        return []
    try:
        return StackSources(definition, {}).root().problems
    except InvalidInput as error:
        return error.problems


class _StackFileCollector:
    """Reads the files of one stack, each once, and collects the errors that it meets."""

    def __init__(self, allow_urls: bool, search: FileSearch) -> None:
        self._allow_urls, self._file_search = allow_urls, search
        self._templates: set[str] = set()
        self._unread: deque[Document] = deque()
        self._fetched: dict[str, bytes] = {}
        self._bytes = 0
        self.files: dict[str, str] = {}
        self.found_at: dict[str, str] = {}
        self.stripped: set[str] = set()
        self.problems: list[Problem] = []
        self.computes_names = False

    @contextlib.contextmanager
    def collect_problems(self) -> Iterator[None]:
        try:
            yield
        except InvalidInput as error:
            self.problems += error.problems

    def _find(self, key: str, named_at: Location) -> str:
        """Return the key of the file to read for `key`, and record it if it is another."""
        try:
            if is_url(named_at.file or "") and not is_url(key):
                raise InvalidInput(Problem("a file from a URL cannot read a local file", key))
            found = self.found_at.get(key) or self._file_search.find(key, named_at.file)
        except InvalidInput as error:
            (problem,) = error.problems
            raise InvalidInput(named_at.problem(f"{problem.file}: {problem.message}")) from None
        if found != key:
            self.found_at[key] = found
        return found

    def _fetch(self, key: str, named_at: Location | None) -> bytes:
        if key in self._fetched:
            return self._fetched[key]
        try:
            check_total_size("stack", len(self._fetched) + 1, self._bytes, key)
            self._fetched[key] = data = fetch(key, self._allow_urls)
        except InvalidInput as error:
            (problem,) = error.problems
            message = problem.message + _suggest_similar_file(key)
            if named_at is None:
                raise InvalidInput(problem.location.problem(message)) from None
            raise InvalidInput(named_at.problem(f"{problem.file}: {message}")) from None
        self._bytes += len(data)
        return data

    def _read_text(self, key: str, named_at: Location | None) -> str:
        if key not in self.files or key in self._fetched:
            text = decode(self._fetch(key, named_at), key)
            if key not in self.files or as_utf8(self._fetched[key]) is None:
                self.files[key] = text
        return self.files[key]

    def add_template(self, key: str, named_at: Location | None) -> None:
        with self.collect_problems():
            key = self._find(key, named_at) if named_at else key
            if key not in self._templates:
                text = self._read_text(key, named_at)
                self._templates.add(key)
                self.stripped.add(key)
                # A syntax error counts only once the template is used.
                with contextlib.suppress(InvalidInput):
                    self._unread.append(Document(text.rstrip(), key, []))

    def add_environment(self, key: str) -> EnvironmentFile | None:
        with self.collect_problems():
            file = EnvironmentFile(Document(self._read_text(key, None), key, []))
            for entry in file.templates():
                self.add_template(entry.target, entry.location)
            return file
        return None

    def add_content(self, key: str, named_at: Location) -> None:
        """Add a file for `get_file`: text byte for byte, anything else as base64, as Heat's client
        does.
        """
        with self.collect_problems():
            key = self._find(key, named_at)
            if key in self.files and key not in self._fetched:
                return
            data = self._fetch(key, named_at)
            if (text := as_utf8(data)) is not None:
                self.files[key] = text
                if looks_like_template(text):
                    self.stripped.add(key)
            elif key not in self.files:
                self.files[key] = base64.encodebytes(data).decode()

    def add_possible_templates(self, values: Value, named_in: str) -> None:
        """Add each local template file that a string in `values` happens to name.

        A group's or a chain's type may come from a parameter. A string that names no template is
        ignored, as it may be mere text.
        """
        for name in (leaf for leaf in leaves(values) if isinstance(leaf, str)):
            for part in name.split(",") if name.endswith(TEMPLATE_SUFFIXES) else ():
                key = file_key(part, named_in)
                if is_url(named_in) or not key.endswith(TEMPLATE_SUFFIXES):
                    continue
                with contextlib.suppress(InvalidInput, OSError):
                    path = self._file_search.find(key, named_in)
                    is_file = not is_url(path) and Path(path).is_file()
                    text = read_text(Path(path)) if is_file else ""
                    if is_template(Document(text.rstrip(), path, []).data):
                        self.add_template(key, Location(named_in))

    def follow_references(self) -> None:
        """Add the files that the templates read so far name, until none is left to read."""
        while self._unread:
            document = self._unread.popleft()
            text = self.files[document.file]
            if is_template(document.data) and any(sign in text for sign in _SIGNS_OF_FILES):
                self._search(document, document.data, ())

    def _search(self, document: Document, data: Value, keys: Keys) -> None:
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            if isinstance(value, dict | list):
                self.computes_names |= key in ("get_file", "TemplateURL")
                self._search(document, value, (*keys, key))
            elif not isinstance(value, str):
                continue
            elif key == "get_file" and len(data) == 1 and "heat_template_version" in document.data:
                file, place = file_key(value, document.file), document.locate((*keys, key))
                self.add_content(file, place)
                if self._is_remote_template(document, keys, self.found_at.get(file, file)):
                    self.add_template(file, place)
            elif _is_template_reference(document.data, (*keys, key), value):
                self.add_template(file_key(value, document.file), document.locate((*keys, key)))
            elif value.endswith(TEMPLATE_SUFFIXES):
                self.add_possible_templates(value, document.file)

    def _is_remote_template(self, document: Document, keys: Keys, file: str) -> bool:
        """Return whether the file that `get_file` reads at `keys` may be a remote stack's."""
        is_property = tuple(keys[-2:]) == ("properties", "template")
        if "OS::Heat::Stack" in self.files[document.file]:
            return file in (self.files if is_property else self.stripped)
        return is_property and file in self.stripped

    def add_computed(self, definition: Definition) -> None:
        """Add the files whose names are computed from parameters."""
        known = -1
        # A template that is found may compute further names.
        while known < len(self._templates) and not self.problems:
            known = len(self._templates)
            for key, named_at, is_nested in find_computed_files(definition):
                if definition.real_key(key) not in self.files:
                    (self.add_template if is_nested else self.add_content)(key, named_at)
            self.follow_references()


def _is_template_reference(template: Value, keys: Keys, value: str) -> bool:
    """Return whether the string at `keys` stands where a nested template is named."""
    if keys[0] not in ("resources", "Resources") or len(keys) < 3:
        return False
    if keys[-1] == "TemplateURL" and keys[-2] in ("properties", "Properties"):
        return bool(value)
    if not value.endswith(TEMPLATE_SUFFIXES):
        return False
    if keys[-1] in ("type", "Type"):
        return len(keys) == 3 or keys[-2] in ("resource_def", "resource")
    if len(keys) != 5 or keys[3] != "resources":
        return False
    resource = template[keys[0]][keys[1]]
    return isinstance(resource, dict) and "OS::Heat::ResourceChain" in resource.values()


def _suggest_similar_file(key: str) -> str:
    path = Path(key)
    with contextlib.suppress(OSError, ValueError):
        if not is_url(key) and not path.exists():
            return did_you_mean(path.name, (other.name for other in path.parent.iterdir()))
    return ""
