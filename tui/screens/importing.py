"""The pages for an import: the objects that no stack owns, and the review of what is taken."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal

from stackview.engine import ImportCandidate, ImportCandidates, ImportPlan, NotFound, counted

from .. import render
from ..actions import Action, declare, key_hint, no_match_text
from ..highlighting import highlight
from ..paths import expand_path
from ..widgets.drawing import set_title
from ..widgets.row_list import RowList
from ..widgets.text_viewer import LabelledLine, TextViewer
from ..wording import clean
from .dialogs import Prompt
from .page import BACK, Page

# A click within this many columns of the list's left edge is on a row's box.
_BOX_COLUMNS = 6


class ImportPage(Page):
    """Lists the objects that no stack owns, for the operator to mark those to import."""

    FILTERS = True
    DEFAULT_CSS = """
    ImportPage #unowned { height: 1fr; }
    ImportPage #passed_over { height: auto; max-height: 25%; display: none; }
    """
    ACTIONS = declare(
        "import",
        Action("mark", "space", "mark", "Mark or unmark the object", 1),
        Action("mark_all", "asterisk", "mark all", "Mark all that are listed, or none", 2),
        Action("review", "i", "review", "Review the import of the marked objects", 3),
        Action("reload", "r", "read again", "Read the objects again", 4),
        BACK,
    )

    def __init__(self, imported: Callable[[ImportPlan], None], stack: str = "") -> None:
        """`imported` is called after an import. `stack` is the name to suggest."""
        super().__init__()
        self._imported, self._stack = imported, stack
        self._rows: RowList[ImportCandidate] = RowList(self._draw, id="unowned")
        self._warnings = TextViewer(id="passed_over")
        self._objects: Sequence[ImportCandidate] | None = None
        self._marked: set[ImportCandidate] = set()

    def compose_body(self) -> ComposeResult:
        yield from (self._rows, self._warnings)

    def on_mount(self) -> None:
        set_title(self._warnings, "Not listed")
        self.action_reload()

    def is_loading(self, action: Action | None) -> bool:
        return self._objects is None and action != BACK

    def action_reload(self) -> None:
        self._objects, self._rows.empty_text = None, "Reading the project…"
        self.filter_changed()
        self.ask(self._read, self._list, failed=self.close_with_error)

    def _read(self) -> ImportCandidates:
        return self.engine.imports.candidates(self._stack)

    def _list(self, found: ImportCandidates) -> None:
        self._objects = found.objects
        self._marked &= {*found.objects}
        self._warnings.display = bool(found.warnings)
        self._warnings.show(Text(clean(warning), "warn") for warning in found.warnings)
        self.filter_changed()

    def filter_changed(self) -> None:
        words = self.filter_text.lower().split()

        def matches(one: ImportCandidate) -> bool:
            text = " ".join((one.kind, one.name, one.id, *one.addresses)).lower()
            return all(word in text for word in words)

        if self._objects is not None:
            nothing = "There is nothing to import: every object belongs to a stack or to the cloud."
            self._rows.empty_text = no_match_text() if self._objects else nothing
        self._rows.set_rows([*filter(matches, self._objects or ())])
        self._show_marks()

    def _show_marks(self) -> None:
        total = len(self._objects or ())
        marks = f" · {len(self._marked)} of {total} marked" if total else ""
        words = f" · /{clean(self.filter_text)}" if self.filter_text else ""
        set_title(self._rows, f"Objects that no stack owns{marks}{words}")
        self._rows.refresh()
        self.update_footer()

    def _draw(self, one: ImportCandidate, width: int) -> Text:
        id_width = 36 if width >= 110 else 8
        room = min(max(width - id_width - 26, 20), 80)
        name = "" if one.name in one.addresses else one.name
        return Text.assemble(
            ("[x] ", "accent.bold") if one in self._marked else ("[ ] ", "muted"),
            render.column(one.kind, 21, "muted"),
            render.column(clean(name), room // 2),
            render.column(clean(" ".join(one.addresses[: 1 + (width >= 110)])), room - room // 2),
            (clean(one.id)[:id_width], "muted"),
        )

    def can_mark(self) -> bool:
        return self._rows.selected is not None

    can_mark_all = can_mark

    def _toggle(self) -> None:
        if self._rows.selected:
            self._marked ^= {self._rows.selected}
            self._show_marks()

    def action_mark(self) -> None:
        self._toggle()
        self._rows.action_down()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self._rows) if event.widget is self._rows else None
        is_row = offset and self._rows.scroll_offset.y + offset.y == self._rows.cursor
        if offset and is_row and offset.x < _BOX_COLUMNS and event.chain == 1:
            self._toggle()

    def action_mark_all(self) -> None:
        listed = {*self._rows.keys}
        self._marked = self._marked - listed if listed <= self._marked else self._marked | listed
        self._show_marks()

    def can_review(self) -> bool:
        return self._rows.selected is not None

    def on_row_list_chosen(self) -> None:
        self.action_review()

    def action_review(self) -> None:
        """Ask for the stack and its file. Without marks, the selected object is taken."""
        marked = [one for one in self._objects or () if one in self._marked]
        chosen = [one.selector for one in marked or filter(None, [self._rows.selected])]

        def named(stack: str) -> None:
            self._stack = stack
            self.ask_first(partial(self._template_of, stack), partial(ask_for_file, stack))

        def ask_for_file(stack: str, file: str | None) -> None:
            text = f"The template of {stack}, which gains them:" if file else "A new file for it:"
            prompt = Prompt("Its template", clean(text), value=file or f"{stack}.yaml")
            prompt.open(partial(review, stack))

        def review(stack: str, file: str) -> None:
            page = ImportReviewPage(stack, chosen, expand_path(file), self._finish)
            self.app.push_screen(page)

        title = f"Import {counted(len(chosen), 'object')}"
        Prompt(title, "The name of a new stack, or of one to add to:", value=self._stack).open(
            named
        )

    def _template_of(self, stack: str) -> str | None:
        try:
            return self.engine.show(stack).template
        except NotFound:
            return None

    def _finish(self, plan: ImportPlan) -> None:
        self.dismiss()
        self._imported(plan)


class ImportReviewPage(Page):
    """Shows the resources that an import adds, and the text that the template gains."""

    DEFAULT_CSS = """
    ImportReviewPage #review { height: 1fr; }
    ImportReviewPage.-narrow #review { layout: vertical; }
    ImportReviewPage #taken, ImportReviewPage #added { width: 1fr; height: 1fr; }
    """
    ACTIONS = declare(
        "import",
        Action("apply", "a", "import", "Write the template, and record the resources", 1),
        Action("protect", "p", "protect", "Protect the servers and volumes, or not", 2),
        BACK,
    )

    def __init__(
        self,
        stack: str,
        objects: Sequence[str],
        file: Path,
        imported: Callable[[ImportPlan], None],
    ) -> None:
        super().__init__()
        self._request, self._imported = (stack, objects, file), imported
        self._taken = TextViewer([Text("Reading the objects…", "muted")], id="taken")
        self._added = TextViewer(id="added")
        self._plan: ImportPlan | None = None
        self._is_applying = False

    def compose_body(self) -> ComposeResult:
        yield Horizontal(self._taken, self._added, id="review")

    def on_mount(self) -> None:
        stack, _, file = self._request
        set_title(self._taken, clean(f"Import into {stack}"))
        set_title(self._added, clean(render.short_file(str(file))))
        self.ask(self._read, self._show_first, failed=self.close_with_error)

    def _read(self) -> tuple[ImportPlan, list[Text]]:
        plan = self.engine.imports.preview(*self._request)
        return plan, [*highlight(clean(plan.added_text.replace("\r\n", "\n"), lines=True))]

    def _show_first(self, read: tuple[ImportPlan, list[Text]]) -> None:
        self._added.show(read[1])
        self._show(read[0])

    def _show(self, plan: ImportPlan) -> None:
        self._plan = plan
        self._taken.show(_review_lines(plan))
        self.update_footer()

    def is_loading(self, action: Action | None) -> bool:
        return self._is_applying or (self._plan is None and action != BACK)

    def can_apply(self) -> bool:
        return self._plan is not None and not self._is_applying

    def can_protect(self) -> bool:
        return bool(self._plan and any(one.holds_data for one in self._plan.resources))

    def action_protect(self) -> None:
        assert self._plan
        self._show(replace(self._plan, protect=not self._plan.protect))

    def action_apply(self) -> None:
        plan, self._is_applying = self._plan, True
        assert plan

        async def done(_: None) -> None:
            await self.dismiss()
            self._imported(plan)

        def failed(error: Exception) -> None:
            self._is_applying = False
            self.close_with_error(error)

        def finish(result: None) -> None:
            self.app.call_later(done, result)

        self.ask(partial(self.engine.imports.apply, plan), finish, failed=failed)


def _review_lines(plan: ImportPlan) -> Iterator[Text]:
    what = counted(len(plan.resources), "resource")
    yield Text(f"{what} for {'a new' if plan.is_new else 'the'} stack. The cloud is not changed.")
    yield Text("From then on, deleting the stack deletes them too.", "muted")
    if plan.protected:
        yield Text(f"Protected: {render.short_names(plan.protected, 6)}", "accent")
    elif any(one.holds_data for one in plan.resources):
        yield Text(f"{key_hint('import.protect')} protects those that hold data.", "muted")
    yield from (Text(f"! {clean(warning)}", "warn") for warning in plan.all_warnings)
    yield Text()
    width = min(max(len(one.name) for one in plan.resources) + 1, 30)
    for one in plan.resources:
        label = Text.assemble(("+ ", "ok"), f"{clean(one.name):<{width}} ")
        details = Text.assemble(
            (f"{render.short_type(one.type, True)}  ", "muted"),
            f"{clean(one.summary)}  " if one.summary else "",
            ("protected" if plan.protect and one.holds_data else "", "accent"),
        )
        yield LabelledLine(label, details)
