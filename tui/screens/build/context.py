"""What the parts of Build know about the open file, besides its text."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from stackview.engine import Inputs

from .target_stacks import TargetStack

FileKind = Literal["template", "manifest", "environment"]


@dataclass
class EditContext:
    """The environments and the stack that the open file is checked and previewed with."""

    # The environments and options that were picked with the file.
    inputs: Inputs = field(default_factory=Inputs)
    stack: TargetStack | None = None
    # The file that was opened for `stack`, before any saving under another name.
    stack_file: Path = Path()
    # The files that led to the open one, each with the line that the user left it at.
    trail: list[tuple[Path, int]] = field(default_factory=list)
    # What the last check found the file to be.
    kind: FileKind = "template"

    @property
    def stack_name(self) -> str | None:
        return self.stack.name if self.stack else None

    @property
    def is_nested(self) -> bool:
        """Whether the stack's root template is another file than the open one."""
        return bool(self.stack and self.stack.root and self.stack.root != self.stack_file)

    def inputs_for(self, path: Path, text: str, existing: bool) -> Inputs:
        """Return the engine's inputs for a file, with `text` in place of what is on disk.

        With `existing`, they are applied on top of the stack's last inputs, as with `--existing`.
        """
        return replace(self.inputs, template=path, text=text, existing=existing)
