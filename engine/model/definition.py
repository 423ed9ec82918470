"""What a stack is made from."""

from dataclasses import dataclass, field
from typing import Any

# Stands for a parameter's value that Heat has, but hides.
WITHHELD = "(withheld by Heat)"


@dataclass(frozen=True, slots=True)
class Definition:
    """Everything that a stack's files said, so that planning needs no disk or network.

    A file's key is its absolute path or its URL. Any part may hold a secret, so a definition is
    never shown.
    """

    template: str
    files: dict[str, str] = field(repr=False)
    environments: list[str] = field(default_factory=list)
    parameters: dict[str, Any] = field(default_factory=dict, repr=False)
    # By parameter name: the texts that are or once were secret in its values. A value that holds
    # one is masked whether or not the parameter is hidden. None if they were never worked out.
    secrets: dict[str, list[str]] | None = field(default=None, repr=False, compare=False)
    # The templates that are read as Heat's client submits them, without their final whitespace.
    stripped: list[str] = field(default_factory=list)
