"""What the operator names when asking for a stack."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .values import Value


@dataclass(frozen=True, slots=True)
class Inputs:
    # A path or a URL. It may be left out with `existing`.
    template: Path | str | None = None
    environments: Sequence[Path | str] = ()
    # A value that is or contains a `Secret` is masked in the stack, as if it were hidden.
    parameters: Mapping[str, Value] = field(default_factory=dict, repr=False)
    parameter_files: Mapping[str, Path] = field(default_factory=dict)
    # Lay these over what the stack was last given.
    existing: bool = False
    # Let the local cloud take the names that it lacks to exist.
    rehearse: bool = False
    allow_urls: bool = False
    # Stands in for the template's content on disk.
    text: str | None = field(default=None, repr=False)
    # With `existing`: the templates that the stack's environments map are read from disk again.
    reread: bool = False
    # The one entry of `parameters` may set several, as `--parameter 'a=1;b=2'` does.
    split_parameter: bool = False


@dataclass(frozen=True, slots=True)
class ManifestInputs:
    """What is given here beats the manifest's own `var` and `env`."""

    file: Path | str
    variables: Mapping[str, Value] = field(default_factory=dict, repr=False)
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    variable_files: Sequence[Path | str] = ()
    # Lay these over what the manifest of that name was last given.
    existing: bool = False
    # Stands in for the manifest's content on disk.
    text: str | None = field(default=None, repr=False)

    @property
    def default_name(self) -> str:
        """The file's stem, made fit to name a stack."""
        name = re.sub(r"[^\w.-]+", "-", Path(self.file).stem)
        return name if name[:1].isalpha() else f"manifest-{name}"
