"""The actions that the engine's messages suggest, as data that the screen can offer as keys."""

from dataclasses import dataclass
from shlex import join
from typing import Literal


@dataclass(frozen=True, slots=True)
class Remedy:
    """An action that a warning or a refusal suggests.

    The message holds it as `str(remedy)`, which is how it is typed in a shell.
    """

    action: Literal["move", "unprotect", "forget", "signal", "refresh", "rehearse"]
    stack: str = ""
    # The resource that it acts on. A move has the old path and the new one.
    paths: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.action in ("refresh", "rehearse"):
            return f"--{self.action}"
        return f"`{join(['stackview', self.action, self.stack, *self.paths])}`"

    @property
    def in_both_forms(self) -> str:
        """Say how it is done on the screen and in a shell, for a text that is stored alone."""
        return f":{self.action} on the screen, or {self} in a shell"
