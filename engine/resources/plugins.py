"""Finds plugins in folders and through entry points. A broken one causes only a warning."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from itertools import count
from pathlib import Path

from ..language.file_keys import TEMPLATE_SUFFIXES
from ..model.constraints import Constraint
from ..model.errors import Problem
from ..model.formats import FORMATS, LOOKUPS
from ..model.schema import Property, Schema
from . import catalog
from .contract import ResourceType
from .plugin_guard import guard_plugin_type, plugin_location
from .registry import SchemaOnlyType, TypeRegistry

_GROUP = "stackview.plugins"
_MAPPINGS = ("resource_mapping", "constraint_mapping")
_packages = count()


class _UnusablePlugin(Exception):
    pass


def load_plugins(types: TypeRegistry, folders: Sequence[Path]) -> list[Problem]:
    """Add the plugins' types and constraints to the registry, and return any warnings.

    Of two with the same name, the first stays.
    """
    warnings: list[Problem] = []
    for origin, load in (*_find_in_folders(folders, warnings), *_find_installed(warnings)):
        # Standard output may be somebody's JSON.
        with redirect_stdout(sys.stderr):
            try:
                warnings += _register(types, load(), origin)
            except (Exception, SystemExit) as error:
                warnings.append(_load_warning("the plugin is not loaded", error, origin))
    return warnings


def _find_in_folders(
    folders: Sequence[Path], warnings: list[Problem]
) -> Iterator[tuple[str, Callable[[], object]]]:
    for folder in dict.fromkeys(folders):
        try:
            paths = sorted(path for path in folder.iterdir() if path.name[0] not in "._")
            paths = [p for p in paths if p.suffix == ".py" or (p / "__init__.py").is_file()]
        except OSError as error:
            warnings.append(Problem(f"plugins cannot be read: {error.strerror}", str(folder)))
            continue
        # As a package of its own, a folder shadows no module, and its files can import each other.
        package = ModuleSpec(f"_stackview_plugins_{next(_packages)}", None, is_package=True)
        package.submodule_search_locations = [str(folder)]
        sys.modules[package.name] = module_from_spec(package)
        for path in paths:
            yield str(path), partial(import_module, f"{package.name}.{path.stem}")


def _find_installed(warnings: list[Problem]) -> Iterator[tuple[str, Callable[[], object]]]:
    from importlib.metadata import entry_points

    try:
        points = sorted(entry_points(group=_GROUP), key=lambda point: point.name)
    except Exception as error:
        warnings.append(Problem(f"the installed plugins cannot be listed: {error}"))
        return
    yield from ((point.value, point.load) for point in points)


def _load_warning(what: str, error: BaseException, origin: str) -> Problem:
    file, line = plugin_location(error)
    if isinstance(error, _UnusablePlugin):
        return Problem(f"{what}: {error}", origin)
    if isinstance(error, ImportError) and (error.name or "").partition(".")[0] == "heat":
        reason = "it is written for Heat's engine; a stackview plugin subclasses ResourceType"
    elif isinstance(error, SyntaxError):
        reason, file, line = f"SyntaxError: {error.msg}", error.filename, error.lineno
    elif isinstance(error, SystemExit):
        reason = "it tried to end the program"
    else:
        reason = f"{type(error).__name__}: {error}"
    return Problem(f"{what}: {reason}", file or origin, line)


def _register(types: TypeRegistry, module: object, origin: str) -> list[Problem]:
    if not any(hasattr(module, name) for name in _MAPPINGS):
        raise _UnusablePlugin("it has neither resource_mapping() nor constraint_mapping()")
    resources, constraints = (_read_mapping(module, name) for name in _MAPPINGS)
    warnings = []
    for what, add, entries in (
        ("type", _add_type, resources),
        ("constraint", _add_constraint, constraints),
    ):
        for name, entry in entries.items():
            try:
                add(types, name, entry, origin)
            except (Exception, SystemExit) as error:
                warnings.append(_load_warning(f"the {what} '{name}' is not loaded", error, origin))
    return warnings


def _read_mapping(module: object, function: str) -> Mapping[str, object]:
    found: object = getattr(module, function, dict)()
    if not isinstance(found, Mapping) or not all(isinstance(key, str) and key for key in found):
        raise _UnusablePlugin(f"{function}() must return a dict whose keys are names")
    return found


def _add_type(types: TypeRegistry, name: str, entry: object, origin: str) -> None:
    if not (isinstance(entry, type) and issubclass(entry, ResourceType)):
        raise _UnusablePlugin("it is not a subclass of stackview.engine.ResourceType")
    if name.endswith(TEMPLATE_SUFFIXES) or (types.get(name) and not types.has(name)):
        raise _UnusablePlugin("that name stands for a template")
    if not isinstance(types.get(name), SchemaOnlyType | None):
        raise _UnusablePlugin(f"it is already given by {types.origins.get(name, 'stackview')}")
    plugin_type = entry()
    # Templates that are written for Heat must go on meaning the same.
    plugin_type.schema = catalog.schema_of(name) or plugin_type.schema
    schema = plugin_type.schema
    if not (isinstance(schema, Schema) and isinstance(schema.attributes, Mapping)):
        raise _UnusablePlugin("its schema must be a Schema, with its attributes in a dict")
    _check_properties(schema.properties)
    _check_properties(schema.update_policy)
    types.add(name, guard_plugin_type(plugin_type, name), origin)


def _check_properties(properties: object) -> None:
    if not isinstance(properties, Mapping):
        raise _UnusablePlugin("its schema must have its properties in a dict")
    for name, spec in properties.items():
        if not isinstance(spec, Property):
            raise _UnusablePlugin(f"'{name}' in its schema is not a Property")
        if not all(isinstance(rule, Constraint) for rule in spec.constraints):
            raise _UnusablePlugin(f"'{name}' has a constraint that is not one of stackview's")
        _check_properties(spec.properties or {})
        _check_properties({name: spec.items} if spec.items else {})


def _add_constraint(types: TypeRegistry, name: str, entry: object, origin: str) -> None:
    if isinstance(entry, type) or not callable(entry):
        raise _UnusablePlugin(
            "it must be a function that returns what is wrong with a value, or None"
        )
    if name in FORMATS or name in LOOKUPS or name in types.custom_checks:
        raise _UnusablePlugin("that name is taken")
    types.custom_checks[name] = entry
