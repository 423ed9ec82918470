"""The default folders for state and configuration, and the reading of config.yaml."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .model.errors import InvalidInput, Location, Problem

_NAME = "stackview"
NOVA_DATABASE_VARIABLE = "STACKVIEW_NOVA_DATABASE"


def default_home() -> Path:
    if given := os.environ.get("STACKVIEW_HOME"):
        return Path(given).expanduser()
    from platformdirs import user_data_path

    return user_data_path(_NAME)


def default_config() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / _NAME


@dataclass(frozen=True, slots=True)
class NovaAccess:
    """Where one cloud's Nova keeps what its API does not show: its databases and its nova.conf."""

    databases: tuple[str, ...] = field(default=(), repr=False)
    conf: Path | None = None


@dataclass(frozen=True, slots=True)
class Settings:
    """What config.yaml says about the engine."""

    plugin_dirs: list[Path] = field(default_factory=list)
    webhooks: list[str] = field(default_factory=list)
    concurrency: int = 32
    warnings: list[Problem] = field(default_factory=list)
    signal_url: str | None = None
    signal_bind: str | None = None
    state: str | None = field(default=None, repr=False)
    key_file: Path | None = None
    temporal: str | None = None
    clouds: Mapping[str, NovaAccess] = field(default_factory=dict)

    def nova_access(self, cloud: str) -> NovaAccess:
        """Return a cloud's entry, in which each variable of the environment replaces its key."""
        entry, conf = self.clouds.get(cloud, NovaAccess()), os.environ.get("STACKVIEW_NOVA_CONF")
        return NovaAccess(
            tuple(os.environ.get(NOVA_DATABASE_VARIABLE, "").split()) or entry.databases,
            _expanded(conf) if conf else entry.conf,
        )


@dataclass(frozen=True, slots=True)
class Preferences:
    """What config.yaml says about the screen."""

    # By action id: its keys as they were written, and where.
    keys: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    key_locations: Mapping[str, Location] = field(default_factory=dict)
    # Whether to draw only ASCII. None leaves that to the terminal's encoding.
    ascii: bool | None = None
    warnings: list[Problem] = field(default_factory=list)


def global_environments(config: Path) -> list[Path]:
    """Return the files in `environment.d`, which apply before a stack's own environments."""
    files = (config / "environment.d").glob("[!.]*")
    return sorted(path for path in files if path.suffix in (".yaml", ".yml", ".json", ".env"))


def read_settings(config: Path) -> Settings:
    """Read the engine's settings from config.yaml. Raises `InvalidInput` for a mistake in it."""
    path = config / "config.yaml"
    if not os.path.lexists(path):
        return Settings()
    from .language.files import read_text
    from .language.reader import parse

    # pydantic is slow to import, and a file that has only the screen's preferences does without it.
    warnings: list[Problem] = []
    found = parse(read_text(path), str(path), warnings)
    if found is None or (isinstance(found, dict) and found.keys() <= {"keys", "ascii"}):
        return Settings(warnings=warnings)
    return _validated_settings(config, path)


def _validated_settings(config: Path, path: Path) -> Settings:
    from functools import partial
    from typing import Annotated

    from pydantic import BeforeValidator, Field, NonNegativeInt

    from .language.config_files import Section, read_document, validate_document
    from .language.reader import locate
    from .model.signal_address import BIND_PATTERN

    class CloudEntry(Section):
        nova_database: Annotated[list[str], BeforeValidator(_as_list)] = []
        nova_conf: str | None = None

    class File(Section):
        plugin_dirs: list[str] = []
        webhooks: list[Annotated[str, Field(pattern="^https?://")]] = []
        concurrency: NonNegativeInt = Settings().concurrency
        signal_url: str | None = None
        signal_bind: Annotated[str, Field(pattern=BIND_PATTERN)] | None = None
        state: str | None = None
        key_file: str | None = None
        temporal: str | None = None
        clouds: dict[str, CloudEntry] = {}
        # A mistake in these must not stop an operation, so `read_preferences` warns of it.
        keys: Any = None
        ascii: Any = None

    warnings: list[Problem] = []
    document = read_document(path, warnings)
    _check_cloud_keys(document.get("clouds"), CloudEntry.model_fields, str(path))
    file = validate_document(File, document, partial(locate, document, str(path)))

    def full_path(given: str | None) -> Path | None:
        return config / _expanded(given) if given else None

    converted: dict[str, Any] = {
        "plugin_dirs": [config / _expanded(folder) for folder in file.plugin_dirs],
        "key_file": full_path(file.key_file),
        "clouds": {
            name: NovaAccess(tuple(entry.nova_database), full_path(entry.nova_conf))
            for name, entry in file.clouds.items()
        },
    }
    return Settings(warnings=warnings, **file.model_dump(exclude={"keys", "ascii"}) | converted)


def _expanded(path: str) -> Path:
    """Expand `~`. Unlike `Path.expanduser`, this does not raise for a user that does not exist."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _check_cloud_keys(clouds: object, known: Collection[str], file: str) -> None:
    """Refuse a wrong entry of `clouds` without quoting its keys.

    After a typing mistake, YAML may take a URL or a part of its password for a key.
    """
    from .language.reader import line_of

    for name, entry in clouds.items() if isinstance(clouds, dict) else ():
        wrong = [key for key in entry if key not in known] if isinstance(entry, dict) else None
        if wrong or wrong is None:
            line = line_of(entry, wrong[0]) if wrong else line_of(clouds, name)
            message = f"a cloud's entry must be a map, whose only keys are {' and '.join(known)}"
            raise InvalidInput(Problem(message, file, line, "clouds"))


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value] if value else []


def read_preferences(config: Path) -> Preferences:
    """Read the screen's preferences from config.yaml. A mistake is a warning, and never raised."""
    path = config / "config.yaml"
    if not os.path.lexists(path):
        return Preferences()
    from .language.files import read_text
    from .language.reader import locate, parse

    try:
        document = parse(read_text(path), str(path), [])
    except InvalidInput as error:
        return Preferences(warnings=error.problems)
    if not isinstance(document, dict):
        return Preferences()
    keys, places, warnings = {}, {}, []
    for names, value in _flatten(document.get("keys") or {}):
        id, place = ".".join(names), locate(document, str(path), ["keys", *names])
        if not names:
            warnings.append(place.problem("must be a map, with lines such as `stack.new: N`"))
        elif (written := _parse_keys(value)) is None:
            warnings.append(place.problem("must be a key or a list of keys; put a sign in quotes"))
        else:
            keys[id], places[id] = written, place
    only_ascii = document.get("ascii")
    if not isinstance(only_ascii, bool | None):
        warnings.append(locate(document, str(path), ["ascii"]).problem("must be true or false"))
        only_ascii = None
    return Preferences(keys, places, only_ascii, warnings)


def _flatten(
    value: object, names: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], object]]:
    """Yield each nested value with its keys, so that `stack: {new: N}` means `stack.new: N`."""
    if isinstance(value, dict) and not any("." in name for name in names):
        for name, inner in value.items():
            yield from _flatten(inner, (*names, name))
    else:
        yield names, value


def _parse_keys(value: object) -> tuple[str, ...] | None:
    """Return the keys that a setting binds, or None if it is not a key or a list of keys."""
    if value is None or value is False:
        return ()
    items = value if isinstance(value, list) else [value]
    if not all(type(item) in (str, int) for item in items):
        return None
    words = [word for item in items for word in (["space"] if item == " " else str(item).split())]
    return tuple(word.removesuffix(",") or word for word in words)
