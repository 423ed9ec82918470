"""The line at the top of the demo's screens, which says what to do next."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

from .drawing import to_strip

_POLL_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class GuideStep:
    """What the guide says. In `instruction`, each key or text to type is between backticks."""

    label: str = "Demo"
    situation: str = ""
    instruction: str = ""


class GuideLine(Widget):
    """Shows the step that `next_step` returns, which must be quick. It is asked again and again."""

    ALLOW_SELECT = False
    DEFAULT_CSS = """
    GuideLine { dock: top; height: 1; background: $block-cursor-blurred-background; }
    """

    def __init__(self, next_step: Callable[[], GuideStep]) -> None:
        super().__init__()
        self._next_step, self._step = next_step, GuideStep()

    def on_mount(self) -> None:
        self.app.screen_change_signal.subscribe(self, lambda _: self._update(), immediate=True)
        self.set_interval(_POLL_SECONDS, self._update)
        self._update()

    def _update(self) -> None:
        if self.is_attached and self.screen.is_active and (step := self._next_step()) != self._step:
            self._step = step
            self.refresh()

    def render_line(self, y: int) -> Strip:
        """Draw the step. Where room is short, leave out the situation."""
        step, width = self._step, self.size.width
        instruction = Text(style="bold")
        for number, part in enumerate(re.split("`(.+?)`", step.instruction)):
            instruction.append(part, "warn.bold" if number % 2 else "")
        badge = Text.assemble((f" {step.label} ", "warn.badge"), " ")
        line = Text.assemble(badge, f"{step.situation} ".lstrip(), instruction)
        return to_strip(self, line if line.cell_len <= width else badge + instruction, width)
