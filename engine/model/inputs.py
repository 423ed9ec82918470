"""The files and values that the operator gives when asking for a stack or a manifest."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .values import Value


@dataclass(frozen=True, slots=True)
class Inputs:
    """The template, environments and parameters from which to create or update a stack."""

    # A path or a URL. It may be left out with `existing`.
    template: Path | str | None = None
    environments: Sequence[Path | str] = ()
    # A value that is or contains a `Secret` is masked in the stack, as if it were hidden.
    parameters: Mapping[str, Value] = field(default_factory=dict, repr=False)
    parameter_files: Mapping[str, Path] = field(default_factory=dict)
    # Start from what the stack was last given, and apply these inputs on top (`--existing`).
    existing: bool = False
    # Let the local cloud assume that the images, flavors and so on that it lacks exist.
    rehearse: bool = False
    allow_urls: bool = False
    # The template's text, to use instead of the file's content.
    text: str | None = field(default=None, repr=False)
    # With `existing`: the templates that the stack's environments map are read from disk again.
    reread: bool = False
    # The one entry of `parameters` may set several, as `--parameter 'a=1;b=2'` does.
    split_parameter: bool = False
    # Folders to look in, in order, for a file that is not beside the one that names it.
    search_dirs: Sequence[Path | str] = ()
    # By URL prefix: the folder from which the files below it are read, so that none is fetched.
    url_dirs: Mapping[str, Path | str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ManifestInputs:
    """The file and values with which to run a manifest. They override its own `var` and `env`."""

    file: Path | str
    variables: Mapping[str, Value] = field(default_factory=dict, repr=False)
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    variable_files: Sequence[Path | str] = ()
    # Start from what the manifest of that name was last given, and apply these inputs on top.
    existing: bool = False
    # The manifest's text, to use instead of the file's content.
    text: str | None = field(default=None, repr=False)

    @property
    def default_name(self) -> str:
        """Return the file's name without its suffix, changed into a valid stack name."""
        name = re.sub(r"[^\w.-]+", "-", Path(self.file).stem)
        return name if name[:1].isalpha() else f"manifest-{name}"
