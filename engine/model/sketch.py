"""What an editor shows beside a text that is still being written."""

from collections.abc import Mapping
from dataclasses import dataclass

from .errors import Problem


@dataclass(frozen=True, slots=True)
class SketchNode:
    """A resource of the template, or a task of the manifest."""

    type: str
    requires: tuple[str, ...]
    # None if it is written in another file.
    line: int | None
    # The nested template that it stands for.
    template: str | None = None


@dataclass(frozen=True, slots=True)
class Sketch:
    errors: list[Problem]
    warnings: list[Problem]
    # By path, needed ones first. None if the text is too wrong to tell.
    parts: Mapping[str, SketchNode] | None = None
