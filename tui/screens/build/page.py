"""The Build page: opens files, and wires together the parts that edit, check and preview them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult

from stackview.engine import Inputs

from ... import render
from ...actions import Action, declare, key_hint
from ...paths import can_start_template, expand_path, normalize_path
from ...widgets.drawing import set_title
from ...widgets.row_list import RowList
from ...wording import clean
from ..file_picker import FilePicker
from ..help import CHANGE_MARKS, TREE_MARKS
from ..page import Page
from . import files
from .catalog import CatalogActions
from .context import EditContext
from .drafts import Drafts
from .editor import Editor
from .file_sync import FileSync
from .files import TextFile
from .form_actions import FormActions
from .graph_actions import GraphActions
from .navigation import Navigation
from .previewing import PreviewActions
from .target_stacks import TargetStack, read_target
from .validation import LiveCheck
from .workspace import Workspace

_BLANK = "heat_template_version: 2021-04-16\n\nparameters:\n\nresources:\n\noutputs:\n"
_WATCH_SECONDS = 0.5
# These actions wait for the check of a file that was just opened or edited, which finds its graph
# and problems.
_NEED_CHECK = {"build.next_problem", "build.previous_problem", "pane.describe", "page.next_pane"}
_NEED_CHECK |= {action.id for action in GraphActions.ACTIONS}


class BuildPage(Page):
    """The tab for editing a template or a manifest. It shows the file picker or the workspace."""

    FILTERS = True
    AUTO_FOCUS = "#sources"
    MARKS = (
        ("○ ✖", "A resource of the text, and one that has an error"),
        ("●", "Marked, to be deleted or extracted with others"),
        *TREE_MARKS,
        *CHANGE_MARKS,
        ("·", "A property that is not set"),
        ("↵", "A line's end"),
    )
    ACTIONS = declare(
        "build",
        Action("open", "o", "open", "Open another file or a sample", 21, "open", "[PATH]"),
        # These work in the form and on the graph too.
        *(action for action in Editor.ACTIONS if action.name in ("undo", "redo")),
    )

    def __init__(self) -> None:
        super().__init__()
        self._picker = FilePicker(
            self.jobs, self._open, self.set_filter, self.update_footer, "picker", to_edit=True
        )
        self._workspace = panes = Workspace(self._follow, self.unzoom)
        self.editor, self.area = panes.editor, panes.area
        self._editing = context = EditContext()
        self._sync = FileSync(self.jobs, self.area, self._file_changed)
        self._previews = PreviewActions(self.jobs, context, self._sync)
        typed = self._previews.typed_values
        self._check = LiveCheck(self.jobs, context, self._sync, panes, typed, self._checked)
        drafts = Drafts(self.jobs, context, self._sync, panes, self._edited)
        self._form = FormActions(drafts, panes, partial(self.set_filter, ""))
        jumped = self._form.follow_text
        self._navigation = Navigation(self.area, panes.problems, self.shell.show_error, jumped)
        self._catalog = CatalogActions(drafts, self._form)
        self._graph_edits = GraphActions(drafts, panes, self._form)
        self.delegates = (
            *(self._form, self._catalog, self._graph_edits),
            *(self._previews, self._navigation, self._sync),
        )
        # The text after the last edit that was not typed, and whether the graph has yet to show it.
        self._built_text, self._graph_is_behind = "", False
        self._searches_form, self._checked_text = False, ""
        # Counts the requests to open a file, so that a slow read cannot replace a later one.
        self._open_requests = 0

    def compose_body(self) -> ComposeResult:
        yield from (self._picker, self._workspace)

    def on_mount(self) -> None:
        self._earlier_hook = self.shell.before_closing
        self.shell.before_closing = self._sync.confirm_leaving
        self._disk_timer = self.set_interval(_WATCH_SECONDS, self._sync.poll_disk)

    def on_unmount(self) -> None:
        self.shell.before_closing = self._earlier_hook

    def on_screen_suspend(self) -> None:
        self._disk_timer.pause()

    def on_screen_resume(self) -> None:
        self._check.run()  # The files that the text refers to may have changed.
        self._disk_timer.resume()
        self._sync.poll_disk()

    def on_text_area_changed(self) -> None:
        self._sync.effects.sync_files()
        self._show_titles()
        if self._built_text and self._sync.text == self._built_text:
            return
        if self._built_text:
            self._built_text = ""
            self._workspace.show_note("")
        self._check.run_after_pause()

    def _edited(self) -> None:
        """Check at once a text that an edit, an undo or a redo has changed."""
        if self._picker.display:
            self._show_picker(False)
        self._built_text, self._graph_is_behind = self._sync.text, True
        self._check.run()

    def _checked(self) -> None:
        panes, is_changed = self._workspace, self._checked_text != self._sync.text
        self._checked_text = self._sync.text
        if self._graph_is_behind:
            self._graph_is_behind = False
            panes.follow_cursor(in_graph_too=True)
        elif is_changed or not panes.form.rows.has_focus:
            self._form.follow_text()
        self._show_titles()

    def can_undo(self) -> bool:
        return not (self._picker.display or self.editor.typing)

    can_redo = can_undo

    def action_undo(self) -> None:
        self._step(self.area.undo)

    def action_redo(self) -> None:
        self._step(self.area.redo)

    def _step(self, through_history: Callable[[], None]) -> None:
        through_history()
        self._workspace.show_note("")
        self._edited()
        self._form.follow_text()

    def on_row_list_highlighted(self, event: RowList.Highlighted) -> None:
        self.update_footer()
        if event.rows is self._workspace.graph and not self._workspace.form.rows.has_focus:
            self._form.follow_text()

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        if event.rows is self._workspace.form.rows:
            self._form.change()

    def is_loading(self, action: Action | None) -> bool:
        needs_check = action is None or action.id in _NEED_CHECK
        if self._graph_is_behind and (needs_check or self._workspace.graph.has_focus):
            return not self.editor.typing
        return self._check.awaits_first_result and needs_check and not self.editor.typing

    # Opening files

    def show_file(self, file: Path, line: int | None = None, stack: str | None = None) -> None:
        """Open a file. With `stack`, check and preview it with that stack's last inputs."""
        self._open(Inputs(file), line, stack)

    def insert_resource(self, type_name: str) -> None:
        """Add a resource to the open file, or to a blank template if no file is open."""
        if not self._sync.is_open:
            self._open(Inputs(), then=partial(self._catalog.action_add, type_name))
        elif self._catalog.can_add():
            self._catalog.action_add(type_name)
        else:
            name = self._sync.file.path.name
            self.shell.show_error(f"{name} is not a template, so it takes no resources.")

    def _open(
        self,
        inputs: Inputs,
        line: int | None = None,
        stack: str | None = None,
        trail: Sequence[tuple[Path, int]] = (),
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """Read `inputs.template` and show it at `line`, or show a blank template if there is none.

        `stack` is the stack to check it with, and `trail` lists the files and lines to go back to.
        `then` is called once it is shown.
        """
        path = normalize_path(Path(inputs.template or "untitled.yaml"))
        self._open_requests = request = self._open_requests + 1
        context, sync = self._editing, self._sync

        def read() -> tuple[TextFile, TargetStack | None]:
            is_named = bool(inputs.template)
            is_new = not is_named or (stack is None and not trail and can_start_template(path))
            file = TextFile(path, _BLANK, is_named=is_named) if is_new else files.read(path)
            return file, read_target(self.engine, stack) if stack else None

        def show(file: TextFile | None, target: TargetStack | None) -> None:
            if file:
                sync.open(file)
                self._previews.typed_values.clear()
                self._check.reset()
                self._start_afresh(is_empty=file.text.strip() in ("", _BLANK.strip()))
            context.inputs, context.trail = replace(inputs, reread=True), list(trail)
            context.stack, context.stack_file = target, path
            self._show_picker(False)
            self._file_changed()
            if line:
                self.call_after_refresh(self.area.go_to, line - 1)
                self.call_after_refresh(self.hold.block())
            then()

        def arrived(found: tuple[TextFile, TargetStack | None]) -> None:
            if request != self._open_requests:
                return
            if inputs.template and sync.file.data is not None and sync.file.path == path:
                show(None, found[1])  # The file is open already, and keeps its edits.
            else:
                sync.confirm_leaving(partial(show, *found))

        self.ask_first(read, arrived, lambda e: self.shell.show_error(e, "It cannot be opened"))

    def _start_afresh(self, is_empty: bool) -> None:
        panes, hint = self._workspace, ""
        if is_empty:
            hint = f"Press {key_hint('build.blueprint')} for a blueprint, such as a network with a "
            hint += f"router, {key_hint('build.add')} to add one resource, or "
            hint += f"{key_hint('editor.type')} to type."
        panes.show_form(False)
        panes.graph.clear_marks()
        panes.show_note(hint)
        self._built_text = self._sync.text if is_empty else ""

    def _follow(self, file: Path, line: int | None) -> None:
        """Open a file that the open one refers to, and remember the way back."""
        way_back = [(self._sync.file.path, self.area.row + 1)] * (self._sync.file.data is not None)
        self._open_related(file, line, self._editing.trail + way_back)

    def _open_related(self, file: Path, line: int | None, trail: list[tuple[Path, int]]) -> None:
        inputs = replace(self._editing.inputs, template=file)
        self._open(inputs, line, self._editing.stack_name, trail)

    def _show_picker(self, picking: bool) -> None:
        self.unzoom()
        self.set_filter("")
        self._picker.display, self._workspace.display = picking, not picking
        self._catalog.enabled = self._previews.enabled = not picking
        self._navigation.enabled = self._sync.enabled = not picking
        self._form.enabled = self._graph_edits.enabled = not picking
        form = self._workspace.form
        pane = form.rows if form.display else self.editor
        self.focus_unless_typing(self._picker.rows if picking else pane)
        self.update_footer()

    def can_open(self) -> bool:
        return not self._picker.display

    def action_open(self, typed: str) -> None:
        if typed:
            self._open(replace(self._editing.inputs, template=expand_path(typed)))
        else:
            self._show_picker(True)
            self._picker.reload()

    def go_back(self) -> None:
        if self._picker.display:
            if self._sync.is_open:
                self._show_picker(False)
        elif self.focused is not self.editor or self._workspace.form.display:
            self._workspace.show_form(False)
        elif trail := self._editing.trail:
            self._open_related(*trail[-1], trail[:-1])

    def action_filter(self) -> None:
        panes = self._workspace
        in_form = panes.form.rows.has_focus or not self.editor.display
        if in_form or self._searches_form:
            self.set_filter("")
        self._searches_form = in_form
        super().action_filter()

    def filter_changed(self) -> None:
        if self._picker.display:
            self._picker.apply_filter(self.filter_text)
        elif self._searches_form:
            self._workspace.form.rows.search(self.filter_text)
        else:
            self._navigation.search(self.filter_text)
        self._show_titles()

    def _file_changed(self) -> None:
        file, context = self._sync.file, self._editing
        if context.is_nested and file.path != context.stack_file:
            context.stack = None  # The file was saved as a copy, which the stack does not use.
        if self._sync.text == file.text and self._workspace.graph.keys:
            self._workspace.show_note("")
        if not (file.needs_name or file.data is None):
            self._picker.add_recent(file.path)
        self._show_titles()
        self._check.run()

    def _show_titles(self) -> None:
        if not self._sync.is_open:
            return
        path, stack, trail = self._sync.file.path, self._editing.stack_name, self._editing.trail
        name = render.short_file(str(path))
        if len(name) > self.size.width // 4:
            name = clean(path.name)
        parts = [Text(name), self._sync.status]
        parts += [Text(f"stack {clean(stack)}", "muted")] if stack else []
        notes = [Text(" typing ", "warn.badge")] * self.editor.typing
        notes += filter(None, [self._navigation.search_note])
        if trail and not self.editor.typing:
            notes.append(Text(f"{key_hint('page.back')} {clean(trail[-1][0].name)}", "muted"))
        title = Text(" · ").join(part for part in parts if part)
        set_title(self.editor, title, Text("  ").join([*notes, self._check.summary]))
        search = Text(
            f"/{self.filter_text}" * bool(self._searches_form and self.filter_text), "warn"
        )
        status = [search, self._sync.status, self._check.summary]
        self._workspace.form.show_status(Text("  ").join(filter(None, status)))
        self.update_footer()

    on_descendant_focus = _show_titles
