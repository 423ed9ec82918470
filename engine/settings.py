"""Where things are kept, and the configuration file."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from .model.errors import Problem

_NAME = "stackview"


def default_home() -> Path:
    if given := os.environ.get("STACKVIEW_HOME"):
        return Path(given).expanduser()
    from platformdirs import user_data_path

    return user_data_path(_NAME)


def default_config() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / _NAME


@dataclass(frozen=True, slots=True)
class Settings:
    plugin_dirs: list[Path] = field(default_factory=list)
    webhooks: list[str] = field(default_factory=list)
    concurrency: int = 32
    warnings: list[Problem] = field(default_factory=list)
    signal_url: str | None = None
    signal_bind: str | None = None
    state: str | None = field(default=None, repr=False)
    key_file: Path | None = None
    temporal: str | None = None


def global_environments(config: Path) -> list[Path]:
    files = (config / "environment.d").glob("[!.]*")
    return sorted(path for path in files if path.suffix in (".yaml", ".yml", ".json", ".env"))


def read_settings(config: Path) -> Settings:
    path = config / "config.yaml"
    if not path.exists():
        return Settings()
    from functools import partial
    from typing import Annotated

    from pydantic import Field, NonNegativeInt

    from .language.own_formats import Section, read_document, validated
    from .language.reader import locate
    from .model.signal_address import BIND_PATTERN

    class File(Section):
        plugin_dirs: list[str] = []
        webhooks: list[Annotated[str, Field(pattern="^https?://")]] = []
        concurrency: NonNegativeInt = Settings().concurrency
        signal_url: str | None = None
        signal_bind: Annotated[str, Field(pattern=BIND_PATTERN)] | None = None
        state: str | None = None
        key_file: str | None = None
        temporal: str | None = None

    warnings: list[Problem] = []
    document = read_document(path, warnings)
    file = validated(File, document, partial(locate, document, str(path)))
    folders = [config / Path(folder).expanduser() for folder in file.plugin_dirs]
    return Settings(
        folders,
        file.webhooks,
        file.concurrency,
        warnings,
        file.signal_url,
        file.signal_bind,
        file.state,
        config / Path(file.key_file).expanduser() if file.key_file else None,
        file.temporal,
    )
