"""The problems and the graph that the editor shows beside an unfinished template or manifest."""

from collections.abc import Mapping
from dataclasses import dataclass

from .errors import Problem


@dataclass(frozen=True, slots=True)
class SketchNode:
    """One resource of the template, or one task of the manifest."""

    type: str
    requires: tuple[str, ...]
    # The line that defines it, or None if that is in another file.
    line: int | None
    # The file of its nested template, if it is one.
    template: str | None = None


@dataclass(frozen=True, slots=True)
class Sketch:
    """The errors and warnings of a file that is being edited, and its graph so far."""

    errors: list[Problem]
    warnings: list[Problem]
    # By path, each after its dependencies. None if the text has too many errors to tell.
    parts: Mapping[str, SketchNode] | None = None
