"""What a comparison, a console log and an `ssh` command give to screens and commands."""

import shlex
from dataclasses import dataclass, field
from typing import Literal

from .changes import Diff


@dataclass(frozen=True, slots=True)
class ResourceDifference:
    """A resource that only one side of a comparison has, or that the two define differently."""

    resource: str
    type: str
    difference: Literal["added", "removed", "changed"]
    diff: tuple[Diff, ...] = ()


@dataclass(frozen=True, slots=True)
class StackComparison:
    """How two stacks or revisions differ. Secrets are masked, so two equal masks are a difference.

    In `template` and `files`, `Diff.property` is a file's name, and the values are its texts.
    """

    before: str
    after: str
    template: Diff | None
    files: tuple[Diff, ...]
    parameters: tuple[Diff, ...]
    resources: tuple[ResourceDifference, ...]
    # What could not be compared, and why.
    notes: tuple[str, ...]

    @property
    def differs(self) -> bool:
        return bool(self.template or self.files or self.parameters or self.resources)


@dataclass(frozen=True, slots=True)
class ConsoleText:
    """What one read adds to a server's console log. The text may end in the middle of a line."""

    text: str = ""
    # Stackview's own remark, which belongs before the text.
    notice: str = ""


@dataclass(frozen=True, slots=True)
class SshCommand:
    """The command that logs in to a server. It holds only a checked user name and IP address."""

    arguments: tuple[str, ...] = field(repr=False)
    # The command with any secret masked, and a sentence on how its parts were chosen.
    shown: str
    explanation: str
    # The server is the local cloud's, so its address may be that of some unrelated machine.
    simulated: bool

    @property
    def text(self) -> str:
        return shlex.join(self.arguments)
