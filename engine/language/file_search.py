"""Finds files in the further folders that the operator gives, and reads URLs from folders."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from ..model.definition import Definition
from ..model.errors import InvalidInput, Problem
from .file_keys import file_key, is_url, without_credentials


@dataclass(frozen=True, slots=True)
class FileSearch:
    """Where to look for a file besides its own place. Each prefix ends in a slash."""

    search_dirs: list[str] = field(default_factory=list)
    url_dirs: dict[str, str] = field(default_factory=dict)

    @classmethod
    def checked(
        cls, search_dirs: Sequence[Path | str], url_dirs: Mapping[str, Path | str]
    ) -> "FileSearch":
        """Return the search for what the operator gave. Raises InvalidInput."""
        for prefix in url_dirs:
            if not prefix.lower().startswith(("http://", "https://")):
                raise InvalidInput(Problem("a URL prefix must start with http:// or https://"))
            if prefix != (shown := without_credentials(prefix)):
                raise InvalidInput(Problem("a URL prefix cannot have a login or a query", shown))
        return cls(
            [_folder_key(folder) for folder in search_dirs],
            {f"{prefix.rstrip('/')}/": _folder_key(folder) for prefix, folder in url_dirs.items()},
        )

    def laid_over(self, stored: Definition) -> "FileSearch":
        """Return this search, followed by the one that a stack was given."""
        folders = dict.fromkeys([*self.search_dirs, *stored.search_dirs])
        return FileSearch([*folders], stored.url_dirs | self.url_dirs)

    def find(self, key: str, named_in: str | None = None) -> str:
        """Return the key of the file to read for `key`. That is `key` itself if there is no other.

        `named_in` is the file that names it. A name that leaves that file's folder is not searched.
        """
        if is_url(key):
            return self._mapped(key)
        if not (self.search_dirs and named_in) or is_url(named_in) or os.path.lexists(key):
            return key
        if not Path(key).is_relative_to(folder := Path(named_in).parent):
            return key
        places = (str(other / Path(key).relative_to(folder)) for other in self.search_dirs)
        return next(filter(os.path.isfile, places), key)

    def _mapped(self, url: str) -> str:
        prefix = max(filter(url.startswith, self.url_dirs), key=len, default=None)
        if prefix is None or url != without_credentials(url):
            return url
        folder = self.url_dirs[prefix]
        path = os.path.normpath(f"{folder}/{unquote(url.removeprefix(prefix))}")
        # A template from a web server could otherwise read any local file.
        if not Path(path).is_relative_to(folder):
            raise InvalidInput(Problem(f"this address leads out of the folder {folder}", url))
        return path


def _folder_key(given: Path | str) -> str:
    with suppress(OSError, RuntimeError):
        if given and Path(key := file_key(str(Path(given).expanduser()))).is_dir():
            return key
    raise InvalidInput(Problem("no such folder", str(given) or "''"))
