"""What the operator names when asking for a stack."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .values import Value


@dataclass(frozen=True, slots=True)
class Inputs:
    # A path or a URL. It may be left out with `existing`.
    template: Path | str | None = None
    environments: Sequence[Path | str] = ()
    parameters: Mapping[str, Value] = field(default_factory=dict, repr=False)
    parameter_files: Mapping[str, Path] = field(default_factory=dict)
    # Lay these over what the stack was last given.
    existing: bool = False
    # Let the local cloud take the names that it lacks to exist.
    rehearse: bool = False
    allow_urls: bool = False
    # Stands in for the template's content on disk.
    text: str | None = field(default=None, repr=False)
