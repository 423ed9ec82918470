"""The page that draws the graph between stacks: which uses which, and through what."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from stackview.engine import counted

from .. import render
from ..actions import declare, key_hint
from ..project_wording import count_unowned_users, stack_graph, users_by_resource
from ..widgets.drawing import set_title
from ..widgets.graph_tree import GraphTree, RowCells
from ..widgets.text_viewer import TextViewer
from ..wording import clean
from .help import TREE_MARKS
from .page import BACK
from .project_page import ProjectPage

if TYPE_CHECKING:
    from stackview.engine import ProjectSnapshot, Use


class StackGraphTree(GraphTree):
    """Draws each stack below one that it uses."""

    ALWAYS_MARKS_RELATED = True
    uses: Mapping[str, Sequence["Use"]] = {}

    def row_cells(self, path: str) -> RowCells:
        users = len(self.tree_layout.needed_by.get(path, ()))
        unowned = count_unowned_users(self.uses.get(path, ()))
        parts = [counted(users, "stack")] * bool(users)
        parts += [counted(unowned, "unowned object")] * bool(unowned)
        note = f"used by {' and '.join(parts)}" if parts else ""
        return RowCells(Text("●", "accent"), "", Text(note, "muted"))


class StackGraphPage(ProjectPage):
    """Shows the stacks that use others or are used, and the uses of the selected one."""

    FILTERS = True
    AUTO_FOCUS = "#stack-graph"
    MARKS = (("●", "A stack"), *TREE_MARKS)
    DEFAULT_CSS = """
    StackGraphPage #stack-graph, StackGraphPage #uses { width: 1fr; height: 1fr; }
    StackGraphPage.-narrow #body { layout: vertical; }
    """
    ACTIONS = declare("project", BACK)

    def __init__(self, selected: str | None = None) -> None:
        super().__init__()
        self._tree, self._uses = StackGraphTree("stack-graph", "pane"), TextViewer(id="uses")
        self._first_selected = selected
        set_title(self._tree, "Used by", "each stack is below one that it uses")

    def compose_body(self) -> ComposeResult:
        yield from (Horizontal(self._tree, self._uses, id="body"), self.notes)

    def show_snapshot(self, snapshot: "ProjectSnapshot") -> None:
        back = key_hint("page.close")
        doubt = ", as far as could be read" * bool(snapshot.unread)
        self._tree.empty_text = f"No stack is used by anything outside it{doubt}. {back} goes back."
        self._tree.uses = snapshot.uses
        self._tree.set_graph(stack_graph(snapshot.uses), ())
        if self._first_selected:
            self._tree.reveal(self._first_selected)
        self._first_selected = None
        self.on_row_list_highlighted()

    def filter_changed(self) -> None:
        text = self.filter_text.lower()
        self._tree.filter_rows((lambda stack: text in stack.lower()) if text else None)

    def on_row_list_highlighted(self) -> None:
        stack = self._tree.selected
        set_title(self._uses, clean(stack or ""))
        self._uses.show(self._lines(stack) if stack else (), from_top=True)

    def on_row_list_chosen(self) -> None:
        if stack := self._tree.selected:
            self.go_to(stack)

    def _lines(self, stack: str) -> list[Text]:
        return list(self._sections(stack))[1:]

    def _sections(self, stack: str) -> Iterator[Text]:
        uses = self._tree.uses
        if stack in uses:
            yield from render.heading("↓ Used by")
        for path, users in users_by_resource(uses.get(stack, ())).items():
            yield Text(clean(path), "accent")
            yield from (Text(f"  {clean(user)}") for user in users)
        if needed := self._tree.tree_layout.needs[stack]:
            yield from render.heading("↑ Uses")
        for used in needed:
            own = (use for use in uses[used] if use.by and use.by.address == stack)
            for path, users in users_by_resource(own).items():
                yield Text(clean(f"{used}/{path}"), "accent")
                names = (clean(user.removeprefix(f"{stack}/")) for user in users)
                yield from (Text.assemble(("  for ", "muted"), name) for name in names)
