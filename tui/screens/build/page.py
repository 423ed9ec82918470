"""The Build tab: the text, checked as it is typed, on its way to a preview."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.timer import Timer

from stackview.engine import (
    Inputs,
    Problem,
    Refused,
    Sketch,
    StackviewError,
    TypeDetail,
    TypeSummary,
)

from ... import crash, render
from ...actions import Action, declare, key_hint, shared
from ...paths import expand_path, normalize_path
from ...samples import suggested_name
from ...widgets.drawing import set_title
from ...wording import clean
from ..dialogs import Notice, Option, Pick
from ..file_picker import FilePicker
from ..form import FormPage
from . import files
from .files import TextFile
from .insertion import plan_insertion
from .navigation import Moving
from .panes import EditorProblem, list_problems, summarize_problems
from .target_stacks import TargetStack, list_targets, read_target
from .validation import FileKind, validate_text

_BLANK = "heat_template_version: 2021-04-16\n\nparameters:\n\nresources:\n\noutputs:\n"
_PAUSE_SECONDS = 0.25
_NEED_THE_CHECK = (
    "build.next_problem",
    "build.previous_problem",
    "pane.describe",
    "page.next_pane",
)


class BuildPage(Moving):
    FILTERS = True
    AUTO_FOCUS = "#sources"
    DEFAULT_CSS = """
    BuildPage #picker { layout: horizontal; height: 1fr; }
    BuildPage.-narrow #picker { layout: vertical; }
    BuildPage #body, BuildPage #problems { display: none; }
    BuildPage #problems { height: auto; max-height: 33%; }
    BuildPage #graph { width: 34%; max-width: 64; height: 1fr; }
    BuildPage.-narrow #graph { width: 26; }
    """
    ACTIONS = declare(
        "build",
        Action("add", "a", "add resource", "Add a resource from the catalog", 2, "add", "[TYPE]"),
        Action("preview", "p", "preview", "Fill in the parameters, and preview", 3, "preview"),
        Action("preview_as", "P", "preview as", "Preview for another stack", 13, "preview-as"),
        Action("open", "o", "open", "Open another file or a sample", 10, "open", "[PATH]"),
        shared("describe", "Show what this resource's type takes", footer=31),
    )

    def __init__(self) -> None:
        super().__init__()
        self._picker = FilePicker(self, self._open, id="picker", to_edit=True)
        self._body = Container(id="body")
        # The environments that were picked with the file.
        self._inputs = Inputs()
        self._stack: TargetStack | None = None
        # The file that was opened for that stack, before any saving under another name.
        self._stack_file = Path()
        self._picking = True
        self._kind: FileKind = "template"
        self._verdict = Text()
        # Whether the file has just been opened, and its graph and problems are still to come.
        self._unchecked = False
        self._pause: Timer | None = None
        # The files that led to this one, each with the line that it was left at.
        self._trail: list[tuple[Path, int]] = []
        self._openings = 0
        # By stack, or None for a new one: what was typed in the form, for the next preview.
        self._typed: dict[str | None, dict[str, str]] = {}

    def compose_body(self) -> ComposeResult:
        yield self._picker
        with self._body:
            yield Horizontal(self.editor, self.graph)
            yield self.problems

    def on_mount(self) -> None:
        self._picker.reload()

    def on_screen_resume(self) -> None:
        self._check()  # The files that it names may have changed.

    # Opening

    @property
    def editing(self) -> bool:
        return self.file is not None and not self._picking

    def show_file(self, file: Path, line: int | None = None, stack: str | None = None) -> None:
        """With `stack`, the text is checked and previewed with what that stack was last given."""
        self._open(Inputs(file), line, stack)

    def _open(
        self,
        inputs: Inputs,
        line: int | None = None,
        stack: str | None = None,
        trail: Sequence[tuple[Path, int]] = (),
        then: Callable[[], object] = lambda: None,
    ) -> None:
        path = normalize_path(Path(inputs.template or "untitled.yaml"))
        self._openings += 1
        opening = self._openings

        def read() -> tuple[TextFile, TargetStack | None]:
            file = files.read(path) if inputs.template else TextFile(path, _BLANK)
            return file, read_target(self.engine, stack) if stack else None

        def show(file: TextFile | None, bound: TargetStack | None) -> None:
            if file:
                self.adopt(file)
                self.area.load(file.text)
                self._typed, self._kind = {}, "template"
                self.graph.clear()
                self._show_findings([], Text("checking…", "muted"))
                self._unchecked = True
            self._inputs, self._trail = replace(inputs, reread=True), list(trail)
            self._stack, self._stack_file = bound, path
            self._show_picker(False)
            self.file_changed()
            if line:
                self.call_after_refresh(self.area.go_to, line - 1)
                self.call_after_refresh(self.hold.block())
            then()

        def arrived(found: tuple[TextFile, TargetStack | None]) -> None:
            if opening != self._openings:
                return
            shown = self.file.path if self.file and self.file.data is not None else None
            if inputs.template and shown == path:
                show(None, found[1])
            else:
                self.when_kept(partial(show, *found))

        self.ask_first(read, arrived, lambda e: self.shell.show_error(e, "It cannot be opened"))

    def _show_picker(self, picking: bool) -> None:
        self.unzoom()
        self.set_filter("")
        self._picking = self._picker.display = picking
        self._body.display = not picking
        self.focus_unless_typing(self._picker.rows if picking else self.editor)
        self.update_footer()

    def can_open(self) -> bool:
        return self.editing

    def action_open(self, typed: str) -> None:
        if typed:
            self._open(replace(self._inputs, template=expand_path(typed)))
        else:
            self._show_picker(True)
            self._picker.reload()

    def go_back(self) -> None:
        if self._picking and self.file:
            self._show_picker(False)
        elif self.editing and self.focused is not self.editor:
            self.set_focus(self.editor)
        elif self.editing and self._trail:
            self._open_related(*self._trail[-1], self._trail[:-1])

    def follow(self, file: Path, line: int | None) -> None:
        assert self.file
        way_back = [(self.file.path, self.area.row + 1)] * (self.file.data is not None)
        self._open_related(file, line, self._trail + way_back)

    def _open_related(self, file: Path, line: int | None, trail: list[tuple[Path, int]]) -> None:
        stack = self._stack.name if self._stack else None
        self._open(replace(self._inputs, template=file), line, stack, trail)

    def filter_changed(self) -> None:
        if self._picking:
            self._picker.narrow()
        else:
            super().filter_changed()
            self._show_titles()

    def file_changed(self) -> None:
        if self.file and self._is_nested and self.file.path != self._stack_file:
            self._stack = None  # The stack does not use this copy.
        if self.file and not self.file.needs_name:
            self._picker.add_recent(self.file.path)
        self._show_titles()
        self._check()

    # Checking

    @property
    def _is_nested(self) -> bool:
        """The stack's own template is another file."""
        root = self._stack and self._stack.root
        return bool(root and root != self._stack_file)

    def _given(self, existing: bool) -> Inputs:
        assert self.file
        text = self.area.content
        return replace(self._inputs, template=self.file.path, text=text, existing=existing)

    def on_text_area_changed(self) -> None:
        self._show_titles()
        if self._pause:
            self._pause.stop()
        # A check slows the keys while it runs, so a long text waits for a longer pause.
        pause = _PAUSE_SECONDS * (1 + min(self.area.document.line_count / 3_000, 4))
        self._pause = self.set_timer(pause, self._check)

    def is_loading(self, action: Action | None) -> bool:
        needs_check = action is None or action.id in _NEED_THE_CHECK
        return self._unchecked and needs_check and not self.editor.typing

    def _check(self) -> None:
        if self.file is None:
            return
        stack = self._stack.name if self._stack else None
        path, inputs = self.file.path, self._given(stack is not None)
        check = partial(
            validate_text, self.engine, inputs, stack, self._is_nested or bool(self._trail)
        )

        def checked(result: tuple[FileKind, Sketch]) -> None:
            if self.file and (self.file.path, self.area.content) == (path, inputs.text):
                self._kind, sketch = result
                found = list_problems(sketch, path)
                self.graph.show(sketch, found, "task" if self._kind == "manifest" else "resource")
                plain = self._kind == "environment" and not found
                words = Text("an environment: checked with its template", "muted")
                self._show_findings(found, words if plain else summarize_problems(found))
                self.follow_cursor()
                self.shell.show_new_warnings()

        def failed(error: Exception) -> None:
            # A dialog would come up again with every key.
            words = str(error) if isinstance(error, StackviewError) else crash.format_error(error)
            self._show_findings(
                [EditorProblem(Problem(words), True, False)], Text("not checked", "bad")
            )

        self.ask(check, checked, failed=failed, queue="check")

    def _show_findings(self, found: list[EditorProblem], words: Text) -> None:
        self._verdict, self._unchecked = words, False
        self.problems.show(found)
        if not found and self.focused is self.problems:
            self.unzoom()
            self.set_focus(self.editor)
        self.problems.display = bool(found)
        set_title(self.problems, "Problems")
        self.area.set_marks({(f.problem.line or 1) - 1: f.mark for f in reversed(found) if f.here})
        self._show_titles()

    def _show_titles(self) -> None:
        if self.file is None:
            return
        typing = self.editor.typing
        name = render.short_file(str(self.file.path))
        if len(name) > self.size.width // 4:
            name = clean(self.file.path.name)
        parts = [Text(name), self.standing]
        parts += [Text(f"stack {clean(self._stack.name)}", "muted")] if self._stack else []
        notes = [Text(" typing ", "warn.badge")] * typing
        notes += [self.search_note] * bool(self.filter_text)
        if self._trail and not typing:
            back = f"{key_hint('page.back')} {clean(self._trail[-1][0].name)}"
            notes.append(Text(back, "muted"))
        title = Text(" · ").join(part for part in parts if part)
        set_title(self.editor, title, Text("  ").join([*notes, self._verdict]))
        self.update_footer()

    def on_descendant_focus(self) -> None:
        self._show_titles()

    # The catalog

    def can_describe(self) -> bool:
        return self.can_add() and self.graph.selected is not None

    def action_describe(self) -> None:
        from ..types import type_lines

        path = str(self.graph.selected)
        name = self.graph.template_of(path) or self.graph.type_of(path)
        self.ask(
            partial(self.engine.describe_type, name, self._inputs.environments),
            lambda found: self.app.push_screen(
                Notice(render.short_file(name), partial(type_lines, found, ()))
            ),
        )

    def can_add(self) -> bool:
        return self.editing and self._kind == "template"

    def action_add(self, typed: str) -> None:
        def pick(rows: list[TypeSummary]) -> None:
            rows = [row for row in rows if row.status not in ("hidden", "removed")]
            rows.sort(key=lambda r: (not r.creatable, r.name.startswith("AWS::"), r.name))
            options = [
                Option(r.name, clean(r.name), "" if r.creatable else "validates only") for r in rows
            ]
            dialog = Pick("Add a resource", options)
            self.app.push_screen(dialog, lambda name: self.insert_resource(name) if name else None)

        if typed:
            self.insert_resource(typed)
        else:
            self.ask_first(partial(self.engine.types, self._inputs.environments), pick)

    def insert_resource(self, type_name: str) -> None:
        """Into the text that is open, or else into a blank one."""
        if self.file is None:
            self._open(Inputs(), then=partial(self.insert_resource, type_name))
        elif self._kind != "template":
            self.shell.show_error(f"{self.file.path.name} is no template, and has no resources.")
        else:
            describe = partial(self.engine.describe_type, type_name, self._inputs.environments)
            self.ask_first(describe, self._insert)

    def _insert(self, detail: TypeDetail) -> None:
        area = self.area
        try:
            new = plan_insertion(area.text, detail, area.row)
        except Refused as error:
            self.shell.show_error(error, "Nothing was added")
            return
        self._show_picker(False)
        area.history.checkpoint()
        end = area.replace(new.text, new.start, new.end).end_location
        area.history.checkpoint()
        lines = area.document.lines
        rows = range(new.start[0] + ("\n" in new.text), end[0] + 1)
        area.go_to(end[0])
        area.go_to(next((row for row in rows if new.name in lines[row]), end[0]))
        self._check()

    # On to the preview

    def can_preview(self) -> bool:
        return self.editing and self._kind != "environment"

    def can_preview_as(self) -> bool:
        return self.can_preview() and self._stack is not None

    def action_preview(self) -> None:
        self._preview(self._stack)

    def action_preview_as(self) -> None:
        self._preview(None)

    def _preview(self, stack: TargetStack | None) -> None:
        assert self.file
        path, text = self.file.path, self.area.content

        def pick(found: list[TargetStack]) -> None:
            options = [
                Option(t, f"Update {clean(t.name)}", "made from this file" * (t.root == path))
                for t in sorted(found, key=lambda one: one.root != path)
            ]
            new = Option(TargetStack("", None), "A new stack")
            options.insert(sum(one.root == path for one in found), new)
            if found:
                self.app.push_screen(Pick(f"Preview {clean(path.name)}", options), chosen)
            else:
                chosen(new.value)

        def chosen(choice: TargetStack | None) -> None:
            if choice:
                if choice.root == path:
                    self._stack, self._stack_file = choice, path
                self._fill_in(choice.name or None)

        if stack is None:
            self.ask_first(
                lambda: list_targets(self.engine, self.engine.is_manifest(path, text)), pick
            )
        elif self._is_nested:
            # Only the outermost template can be given as text.
            form = FormPage(replace(self._inputs, template=stack.root, existing=True), stack.name)
            self.when_kept(partial(self.app.push_screen, form))
        else:
            self._fill_in(stack.name, existing=stack.root is not None)

    def _fill_in(self, stack: str | None, existing: bool = True) -> None:
        assert self.file
        inputs = self._given(existing and stack is not None)
        unsaved = self.edited or self.file.data is None
        name, typed = suggested_name(self.file.path), self._typed.setdefault(stack, {})
        self.app.push_screen(FormPage(inputs, stack, name, unsaved, typed))
