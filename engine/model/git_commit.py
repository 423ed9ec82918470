"""The git commit that the history records with an operation."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class GitCommit:
    """The commit that a template came from. It is `dirty` if any file read differs from it."""

    id: str
    dirty: bool
