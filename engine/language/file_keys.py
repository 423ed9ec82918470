"""Resolves file names into keys. A file's key is its absolute path or its URL."""

import os
import re
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

TEMPLATE_SUFFIXES = (".yaml", ".template")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")


def is_url(name: str) -> bool:
    return _URL.match(name) is not None


def file_key(name: str, named_in: str | None = None) -> str:
    """Return the key of the file `name`, relative to the file `named_in` or else the current
    folder.
    """
    try:
        if name.startswith("file://"):
            name = unquote(urlsplit(name).path)
        elif is_url(name):
            return name
        elif named_in and is_url(named_in):
            return urljoin(named_in, name)
    except ValueError:
        return name
    folder = Path(named_in).parent if named_in else Path()
    # Links are not followed, so that names resolve beside the file as the operator sees it.
    return os.path.normpath((folder / name).absolute())


def without_credentials(key: str) -> str:
    """Return a key that is safe to show: a URL loses its login and query, as they may be secret."""
    return re.sub(r"(?<=://)[^/]*@|\?.*", "", key) if is_url(key) else key
