"""Refreshes the stored templates that only a stack's environments name."""

from dataclasses import replace
from pathlib import Path

from ..model.definition import Definition
from .document import Document
from .environment import EnvironmentFile
from .loading import load_definition


def reread_mapped_templates(stored: Definition) -> Definition:
    """Return the definition with the templates that its environments map read again from disk.

    The files that those name are read too. A template that is not on disk stays as stored.
    """
    files, stripped = dict(stored.files), set(stored.stripped)
    for key in stored.environments:
        for entry in EnvironmentFile(Document(stored.files[key], key, [])).templates():
            if Path(entry.target).is_absolute() and Path(entry.target).is_file():
                read = load_definition(entry.target)
                files |= read.files
                stripped.update(read.stripped)
    return replace(stored, files=files, stripped=sorted(stripped))
