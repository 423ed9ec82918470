"""Paths, as people type them and as the engine names them."""

from os.path import expanduser, normpath
from pathlib import Path


def expand_path(text: str) -> Path:
    # Unlike Path's own, this leaves an unknown `~name` as it is.
    return Path(expanduser(text)).absolute()  # noqa: PTH111


def normalize_path(path: Path) -> Path:
    """As the engine names it in a problem."""
    return Path(normpath(path.absolute()))
