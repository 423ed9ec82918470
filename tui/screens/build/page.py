"""The Build tab: the text, checked as it is typed, on its way to a preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.timer import Timer

from stackview.engine import Inputs, ManifestInputs, Refused, Sketch, TypeDetail, TypeSummary

from ... import look
from ...actions import Action, declare, shared
from ...samples import suggested_name
from ...widgets.drawing import set_title
from ...widgets.rows import RowList
from ...wording import safe
from ..dialogs import Notice, Option, Pick
from ..form import FormPage
from ..source import Picker, typed_path
from . import files
from .files import TextFile
from .insertion import insertion
from .keeping import Keeping, plain_path
from .panes import Finding, ProblemList, SketchTree, findings, verdict
from .stacks import Target, target, targets

_BLANK = "heat_template_version: 2021-04-16\n\nparameters:\n\nresources:\n\noutputs:\n"
_PAUSE_SECONDS = 0.25


class BuildPage(Keeping):
    FILTERS = True
    AUTO_FOCUS = "#sources"
    DEFAULT_CSS = """
    BuildPage #picker, BuildPage #body { layout: horizontal; height: 1fr; }
    BuildPage.-narrow #picker { layout: vertical; }
    BuildPage #body, BuildPage #problems { display: none; }
    BuildPage #text { width: 1fr; }
    BuildPage #editor { height: 1fr; }
    BuildPage #editor.-typing { border: round $warning; }
    BuildPage #problems { height: auto; max-height: 30%; }
    BuildPage #graph { width: 34%; max-width: 64; height: 1fr; }
    BuildPage.-narrow #graph { width: 24; }
    """
    ACTIONS = declare(
        "build",
        Action("add", "a", "add resource", "Add a resource from the catalog", 2, "add", "[TYPE]"),
        Action("preview", "p", "preview", "Fill in the parameters, and preview", 3, "preview"),
        Action("preview_as", "P", "preview as", "Preview for another stack", None, "preview-as"),
        Action("next_problem", "right_square_bracket", "problem", "Go to the next problem", 5),
        Action("previous_problem", "left_square_bracket", "problem", "Go to the one before"),
        Action("open", "o", "open", "Open another file or a sample", 10, "open", "[PATH]"),
        Action("search", "slash", "search", "Search the text", footer=30),
        Action("next_match", "n", "next match", "Go to the next match of the search", 6),
        Action("previous_match", "N", "previous match", "Go to the match before"),
        Action("line", "", "line", "Go to a line", command="line", argument="NUMBER"),
        shared("describe", "Show what this resource's type takes", footer=31),
    )

    def __init__(self) -> None:
        super().__init__()
        self._picker = Picker(self, self._open, id="picker", to_edit=True)
        self._body = Container(id="body")
        self._graph, self._problems = SketchTree(), ProblemList()
        # The environments that were picked with the file.
        self._inputs = Inputs()
        self._stack: Target | None = None
        self._picking = True
        self._is_manifest = False
        self._verdict = Text()
        self._pause: Timer | None = None
        self._type_names: list[str] = []
        self._openings = 0

    def compose_body(self) -> ComposeResult:
        yield self._picker
        with self._body:
            with Vertical(id="text"):
                yield from (self.editor, self._problems)
            yield self._graph

    def on_mount(self) -> None:
        self._picker.look_again()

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
        then: Callable[[], object] = lambda: None,
    ) -> None:
        path = plain_path(Path(inputs.template or "untitled.yaml"))
        self._openings += 1
        opening = self._openings

        def read() -> tuple[TextFile, Target | None]:
            file = files.read(path) if inputs.template else TextFile(path, _BLANK)
            return file, target(self.engine, stack) if stack else None

        def show(file: TextFile | None, bound: Target | None) -> None:
            if file:
                self.adopt(file)
                self.area.load(file.text)
                self._graph.clear()
                self._show_findings([], Text("checking…", "muted"))
            self._inputs, self._stack = inputs, bound
            self._show_picker(False)
            self.file_changed()
            if line:
                self.call_after_refresh(self.area.go_to, line - 1)
            then()

        def arrived(found: tuple[TextFile, Target | None]) -> None:
            if opening != self._openings:
                return
            if inputs.template and self.file and self.file.data and self.file.path == path:
                show(None, found[1])
            else:
                self.when_kept(partial(show, *found))

        self.ask(read, arrived, failed=lambda e: self.shell.show_error(e, "It cannot be opened"))

    def _show_picker(self, picking: bool) -> None:
        self.unzoom()
        self.set_filter("")
        self._picking = self._picker.display = picking
        self._body.display = not picking
        self.set_focus(self._picker.rows if picking else self.editor)
        self.update_footer()

    def action_open(self, typed: str) -> None:
        if typed:
            self._open(replace(self._inputs, template=typed_path(typed)))
        else:
            self._show_picker(True)
            self._picker.look_again()

    def go_back(self) -> None:
        if self._picking and self.file:
            self._show_picker(False)
        elif self.editing:
            self.set_focus(self.editor)

    def file_changed(self) -> None:
        if self.file and not self.file.needs_name:
            self._picker.remember(self.file.path)
        self._show_titles()
        self._check()

    # Checking

    @property
    def _is_nested(self) -> bool:
        """The stack's own template is another file."""
        root = self._stack and self._stack.root
        return bool(root and self.file and root != self.file.path)

    def _given(self, existing: bool) -> Inputs:
        assert self.file
        text = self.area.content
        return replace(self._inputs, template=self.file.path, text=text, existing=existing)

    def on_text_area_changed(self) -> None:
        self._show_titles()
        if self._pause:
            self._pause.stop()
        self._pause = self.set_timer(_PAUSE_SECONDS, self._check)

    def _check(self) -> None:
        if self.file is None:
            return
        stack = self._stack.name if self._stack and not self._is_nested else None
        path, inputs, engine = self.file.path, self._given(stack is not None), self.engine

        def check() -> tuple[bool, Sketch]:
            if engine.is_manifest(path, inputs.text):
                given = ManifestInputs(path, variable_files=inputs.environments, text=inputs.text)
                return True, engine.sketch(given)
            try:
                return False, engine.sketch(inputs, stack)
            except Refused:  # The stack is gone, or has no template yet.
                return False, engine.sketch(replace(inputs, existing=False))

        def checked(result: tuple[bool, Sketch]) -> None:
            if self.file and (self.file.path, self.area.content) == (path, inputs.text):
                self._is_manifest, sketch = result
                found = findings(sketch, path)
                self._graph.show(sketch, found, "task" if self._is_manifest else "resource")
                self._show_findings(found, verdict(found))
                self._follow_cursor()
                self.shell.tell_new_warnings()

        def failed(error: Exception) -> None:
            # A dialog would come up again with every key.
            self._show_findings([], Text(f"not checked: {type(error).__name__}", "warn"))

        self.ask(check, checked, failed=failed, lane="check")

    def _show_findings(self, found: list[Finding], words: Text) -> None:
        self._verdict = words
        self._problems.show(found)
        if not found and self.focused is self._problems:
            self.unzoom()
            self.set_focus(self.editor)
        self._problems.display = bool(found)
        set_title(self._problems, "Problems")
        self.area.mark({(f.problem.line or 1) - 1: f.mark for f in reversed(found) if f.here})
        self._show_titles()

    def _show_titles(self) -> None:
        if self.file is None:
            return
        typing = self.editor.typing
        self.editor.set_class(typing, "-typing")
        name = look.short_file(str(self.file.path))
        if len(name) > self.size.width // 4:
            name = safe(self.file.path.name)
        parts = [Text(name), self.standing]
        parts += [Text(f"stack {safe(self._stack.name)}", "muted")] if self._stack else []
        notes = [Text(" typing ", "warn.badge")] * typing
        notes += [Text(f"/{self.filter_text}", "warn")] * bool(self.filter_text)
        title = Text(" · ").join(part for part in parts if part)
        set_title(self.editor, title, Text("  ").join([*notes, self._verdict]))
        self.update_footer()

    def on_descendant_focus(self) -> None:
        self._show_titles()

    # Moving about

    def on_text_area_selection_changed(self) -> None:
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        line = self.area.row + 1
        path = self._graph.at_line(line)
        if path and path != self._graph.selected and self.focused is not self._graph:
            self._graph.reveal(path)
        here = [one for one in self._problems.keys if one.here and one.problem.line == line]
        if here and self._problems.selected not in here and self.focused is not self._problems:
            self._problems.select(here[0])

    def on_row_list_highlighted(self, event: RowList.Highlighted) -> None:
        if event.key is None or event.rows is not self.focused or event.key != event.rows.selected:
            return
        if event.rows is self._graph:
            line = self._graph.line_of(event.key)
        else:
            line = event.key.problem.line if event.key.here else None
        if line:
            self.area.go_to(line - 1)

    def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        if event.rows is self._graph:
            file = self._graph.template_of(event.key)
            line = None if file else self._graph.line_of(event.key)
        else:
            file, line = None if event.key.here else event.key.problem.file, event.key.problem.line
        if file and Path(file).is_absolute():
            stack = self._stack.name if self._stack else None
            self._open(replace(self._inputs, template=file), line, stack)
            return
        self.unzoom()
        self.set_focus(self.editor)
        if line:
            self.area.go_to(line - 1)

    def _step(self, places: list[tuple[int, int]], forward: bool, stay: bool = False) -> None:
        """To the nearest of these, going round at the end."""
        here, ordered = self.area.cursor_location, sorted(places, reverse=not forward)
        onward = (p for p in ordered if (stay if p == here else (p > here) == forward))
        if ordered:
            self.area.go_to(*next(onward, ordered[0]))

    def can_next_problem(self) -> bool:
        return self.editing and bool(self._problems.keys)

    def _step_to_problem(self, forward: bool) -> None:
        rows = {(one.problem.line or 1) - 1 for one in self._problems.keys if one.here}
        if not rows:
            self.set_focus(self._problems)
            return
        here, ordered = self.area.row, sorted(rows, reverse=not forward)
        onward = (row for row in ordered if row != here and (row > here) == forward)
        self.area.go_to(next(onward, ordered[0]))

    def action_next_problem(self) -> None:
        self._step_to_problem(True)

    def action_previous_problem(self) -> None:
        self._step_to_problem(False)

    def action_search(self) -> None:
        self.action_filter()

    def filter_changed(self) -> None:
        if self._picking:
            self._picker.narrow()
            return
        self.area.seek(self.filter_text)
        self._step(self.area.found(), forward=True, stay=True)
        self._show_titles()

    def can_next_match(self) -> bool:
        return self.editing and bool(self.filter_text)

    def action_next_match(self) -> None:
        self._step(self.area.found(), forward=True)

    def action_previous_match(self) -> None:
        self._step(self.area.found(), forward=False)

    def action_line(self, typed: str) -> None:
        if typed.isascii() and typed.isdigit() and len(typed) < 10:
            self.area.go_to(int(typed) - 1)
        else:
            self.shell.tell("A line is named by its number.", "warning")

    def can_preview(self) -> bool:
        return self.editing

    can_previous_problem, can_previous_match = can_next_problem, can_next_match
    can_preview_as = can_open = can_search = can_line = can_preview

    # The catalog

    def can_describe(self) -> bool:
        return self.can_add() and self._graph.selected is not None

    def action_describe(self) -> None:
        from ..types import type_lines

        path = str(self._graph.selected)
        name = self._graph.template_of(path) or self._graph.type_of(path)
        self.ask(
            partial(self.engine.describe_type, name, self._inputs.environments),
            lambda found: self.app.push_screen(Notice(look.short_file(name), type_lines(found))),
        )

    def can_add(self) -> bool:
        return self.editing and not self._is_manifest

    def action_add(self, typed: str) -> None:
        def pick(rows: list[TypeSummary]) -> None:
            rows = [row for row in rows if row.status not in ("hidden", "removed")]
            rows.sort(key=lambda r: (not r.creatable, r.name.startswith("AWS::"), len(r.name)))
            options = [
                Option(r.name, safe(r.name), "" if r.creatable else "validates only") for r in rows
            ]
            dialog = Pick("Add a resource", options)
            self.app.push_screen(dialog, lambda name: self.insert_resource(name) if name else None)

        if typed:
            self.insert_resource(typed)
        else:
            self.ask(partial(self.engine.types, self._inputs.environments), pick)

    def insert_resource(self, type_name: str) -> None:
        """Into the text that is open, or else into a blank one."""
        if self.file is None:
            self._open(Inputs(), then=partial(self.insert_resource, type_name))
        elif self._is_manifest:
            self.shell.show_error(f"{self.file.path.name} is a manifest, which has no resources.")
        else:
            describe = partial(self.engine.describe_type, type_name, self._inputs.environments)
            self.ask(describe, self._insert)

    def _insert(self, detail: TypeDetail) -> None:
        area = self.area
        try:
            new = insertion(area.text, detail, area.row)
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

    def action_preview(self) -> None:
        self._preview(self._stack)

    def action_preview_as(self) -> None:
        self._preview(None)

    def _preview(self, stack: Target | None) -> None:
        assert self.file
        path, text = self.file.path, self.area.content

        def pick(found: list[Target]) -> None:
            options = [
                Option(t, f"Update {safe(t.name)}", "made from this file" * (t.root == path))
                for t in sorted(found, key=lambda one: one.root != path)
            ]
            new = Option(Target("", None), "A new stack")
            options.insert(sum(one.root == path for one in found), new)
            if found:
                self.app.push_screen(Pick(f"Preview {safe(path.name)}", options), chosen)
            else:
                chosen(new.value)

        def chosen(choice: Target | None) -> None:
            if choice:
                own = choice.root == path
                self._stack = choice if own else self._stack
                self._fill_in(choice.name or None)

        if stack is None:
            self.ask(lambda: targets(self.engine, self.engine.is_manifest(path, text)), pick)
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
        self.app.push_screen(FormPage(inputs, stack, suggested_name(self.file.path), unsaved))
