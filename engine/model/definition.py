"""The files and parameters that a stack is made from."""

from dataclasses import dataclass, field
from typing import Any

# The placeholder for a parameter's value that Heat has but will not reveal.
WITHHELD = "(withheld by Heat)"


@dataclass(frozen=True, slots=True)
class Definition:
    """The contents of all a stack's files, with its parameters, so that planning needs no disk.

    `files` maps each file's absolute path or URL to its text. `template` and `environments` are
    keys of that map. Any part may hold a secret, so a definition is never shown.
    """

    template: str
    files: dict[str, str] = field(repr=False)
    environments: list[str] = field(default_factory=list)
    parameters: dict[str, Any] = field(default_factory=dict, repr=False)
    # By parameter name: the strings that are or once were secret in its values. A value that holds
    # one is masked, whether or not the parameter is hidden. None if they were never worked out.
    secrets: dict[str, list[str]] | None = field(default=None, repr=False, compare=False)
    # The keys of the templates that are read without their final whitespace, as Heat's client
    # submits them.
    stripped: list[str] = field(default_factory=list)
    # The absolute folders of `--search-dir`, and by URL prefix those of `--map-url`.
    search_dirs: list[str] = field(default_factory=list)
    url_dirs: dict[str, str] = field(default_factory=dict)
    # For each file that was found through those: from the key that its name gives, to its real key.
    found_at: dict[str, str] = field(default_factory=dict)

    @property
    def is_complete(self) -> bool:
        """Say whether `files` has every file that the other fields name."""
        return {self.template, *self.environments, *self.stripped} <= self.files.keys()

    def real_key(self, key: str) -> str:
        """Return the key in `files` of the file whose name resolves to `key`."""
        return self.found_at.get(key, key)
