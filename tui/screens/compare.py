"""The page that compares two stacks or two revisions."""

from collections.abc import Iterator

from rich.text import Text
from textual.app import ComposeResult

from stackview.engine import Diff, StackComparison

from .. import render
from ..actions import Action, declare
from ..difference_wording import DIFFERENCE_GLYPHS, describe_file_difference
from ..widgets.drawing import set_title
from ..widgets.text_viewer import TextViewer
from ..wording import clean
from .page import BACK, Page

_STYLES = {"added": "ok", "removed": "bad", "changed": "warn"}


class ComparePage(Page):
    """Shows how two stacks or revisions differ. Each is named as `NAME` or `NAME@REVISION`."""

    DEFAULT_CSS = "ComparePage #comparison { height: 1fr; }"
    MARKS = (("-", "Only on the first side"), ("+", "Only on the second side"), ("~", "Differs"))
    ACTIONS = declare("compare", Action("swap", "s", "swap", "Swap the two sides", 1), BACK)

    def __init__(self, before: str, after: str) -> None:
        super().__init__()
        self._sides = before, after
        self._viewer = TextViewer(id="comparison")

    def compose_body(self) -> ComposeResult:
        yield self._viewer

    def on_mount(self) -> None:
        self._compare()

    def action_swap(self) -> None:
        self._sides = self._sides[::-1]
        self._compare()

    def _compare(self) -> None:
        sides = self._sides

        def read() -> tuple[StackComparison, list[Text]]:
            found = self.engine.audit.compare(*sides)
            return found, list(_comparison_lines(found))[1:]

        set_title(self._viewer, "Diff")
        self._viewer.show([Text("◐ Comparing…", "busy")])
        self.ask(read, self._show, failed=self.close_with_error, queue="compare")

    def _show(self, result: tuple[StackComparison, list[Text]]) -> None:
        found, lines = result
        before, after = (f"- {clean(found.before)}", "bad"), (f"+ {clean(found.after)}", "ok")
        set_title(self._viewer, Text.assemble("Diff  ", before, "  ", after))
        self._viewer.show(lines, from_top=True)


def _comparison_lines(found: StackComparison) -> Iterator[Text]:
    if not found.differs:
        yield from (Text(), Text("No differences were found."))
    for note in found.notes:
        yield from (Text(), Text(clean(note), "warn"))
    if found.parameters:
        yield from render.heading("Parameters")
        yield from render.diff_lines(found.parameters)
    if found.resources:
        yield from render.heading("Resources")
    for one in found.resources:
        name = f"{DIFFERENCE_GLYPHS[one.difference]} {clean(one.resource)}"
        yield Text.assemble((name, _STYLES[one.difference]), (f"  {clean(one.type)}", "muted"))
        yield from (Text.assemble("    ", line) for line in render.diff_lines(one.diff))
    if found.template:
        yield from render.heading(found.template.property.title())
        yield from file_lines(found.template)
    for file in found.files:
        yield from render.heading(clean(file.property))
        yield from file_lines(file)


def file_lines(file: Diff) -> list[Text]:
    """Return the lines in which two texts of a file differ, or a sentence if none can be shown."""
    if words := describe_file_difference(file):
        return [Text(words, "warn")]
    return list(render.text_diff(file.before or "", file.after or ""))
