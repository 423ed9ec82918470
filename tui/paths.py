"""Turns paths as people type them into paths as the engine names them."""

from os.path import expanduser, isdir, lexists, normpath
from pathlib import Path


def expand_path(text: str) -> Path:
    """Return a typed path as an absolute one, with `~` expanded."""
    # Unlike Path.expanduser, this leaves an unknown `~name` as it is.
    return Path(expanduser(text)).absolute()  # noqa: PTH111


def normalize_path(path: Path) -> Path:
    """Return an absolute path without `..`, as the engine names a file in a problem."""
    return Path(normpath(path.absolute()))


def can_start_template(path: Path) -> bool:
    """Say whether a path names no file yet, but could be that of a new template."""
    is_yaml = path.suffix in (".yaml", ".yml", ".hot", ".template")
    return is_yaml and not lexists(path) and isdir(path.parent)  # noqa: PTH112
