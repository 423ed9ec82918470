"""The form for a template's parameters or a manifest's variables, which leads to the preview."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count, groupby
from pathlib import Path
from typing import Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.widget import Widget

from stackview.engine import Field, Form, Inputs, ManifestInputs

from .. import render
from ..actions import Action, declare
from ..widgets.drawing import cell_width, set_title
from ..widgets.form_fields import Caption, FieldRow
from ..widgets.text_viewer import TextViewer
from ..wording import clean
from .dialogs import Option, Pick
from .page import BACK, Page
from .preview import PreviewPage

_SHOWN_CHOICES = 40


class FormPage(Page):
    """The form for a new stack or, with `stack`, an existing one. Only changed values are sent."""

    AUTO_FOCUS = ""
    MARKS = (("~", "Changed here"), ("▾", "It has choices to pick from"), ("↵", "A line's end"))
    ACTIONS = declare(
        "form",
        Action("preview", "enter", "preview", "Check the values and preview", footer=1),
        Action("next_pane", "tab down", "next", "Next field", footer=2),
        Action("previous_pane", "shift+tab up", "previous", "Previous field"),
        Action("choices", "ctrl+o", "choices", "Pick from this field's choices", footer=3),
        Action("rehearse", "ctrl+r", "rehearse", "Assume missing images and flavors exist", 4),
        BACK,
    )

    def __init__(
        self,
        inputs: Inputs,
        stack: str | None = None,
        suggestion: str = "",
        unsaved: bool = False,
        typed: dict[str, str] | None = None,
    ) -> None:
        """Create the form. It starts with the values in `typed`, and stores what is typed there.

        `suggestion` is a name for a new stack. `unsaved` marks the text as unsaved in the titles.
        """
        super().__init__()
        self._typed = {} if typed is None else typed
        self._unsaved = " (unsaved text)" * unsaved
        self._inputs, self._stack, self._suggestion = inputs, stack, suggestion
        self._fields = VerticalScroll(id="fields", classes="pane", can_focus=False)
        self._about = TextViewer(id="about")
        self._about.can_focus = False
        self._form: Form | None = None
        self._rows: list[FieldRow] = []
        self._name_row: FieldRow | None = None
        self._taken: set[str] = set()
        self._is_manifest = False

    def compose_body(self) -> ComposeResult:
        yield Container(self._fields, self._about, id="body")

    def on_mount(self) -> None:
        def read() -> tuple[Form, set[str]]:
            file, text = self._inputs.template, self._inputs.text
            self._is_manifest = bool(file and self.engine.is_manifest(Path(file), text))
            form = self.engine.form(self._engine_inputs(self._inputs), self._stack)
            return form, {stack.name for stack in self.engine.stacks(wait=False)}

        self._show_title()
        self.ask(
            read, lambda found: self.call_later(self._build, *found), failed=self.close_with_error
        )

    def must_wait(self, action: Action | None) -> bool:
        """Make every key wait until the fields are shown, since any key may be meant as text."""
        return self._form is None

    def _engine_inputs(self, inputs: Inputs) -> Inputs | ManifestInputs:
        """Return the inputs for the engine. For a manifest, parameters become variables."""
        if not (self._is_manifest and inputs.template):
            return inputs
        files, existing = inputs.environments, inputs.existing
        return ManifestInputs(inputs.template, inputs.parameters, {}, files, existing, inputs.text)

    def _show_title(self) -> None:
        file = Path(self._inputs.template or "").name
        title = f"Parameters of {self._stack}" if self._stack else "New stack"
        rehearsing = Text("rehearsing" if self._inputs.rehearse else "", "warn")
        source = f" from {file}{self._unsaved}" if file else ""
        set_title(self._fields, title + source, rehearsing)

    async def _build(self, form: Form, taken: set[str]) -> None:
        self._taken = taken
        width = min(max((cell_width(field.label) for field in form.fields), default=0), 26)
        row = partial(FieldRow, label_width=max(width, 10), existing=self._stack is not None)
        widgets: list[Widget] = []
        if self._stack is None:
            about = "What the stack will be called."
            name = Field("name", "string", "Stack name", about, None, True, False, False, None, [])
            self._name_row = row(replace(name, value=self._free_name()))
            widgets.append(self._name_row)
        for group, fields in groupby(form.fields, lambda field: field.group):
            rows = [row(field) for field in fields]
            self._rows += rows
            widgets += [Caption(Text(f" {clean(group or 'Parameters')}", "accent.bold")), *rows]
        if not form.fields:
            widgets.append(Caption(Text(" The template has no parameters.", "muted")))
        # Batch the update, so that the form is not seen before it can be typed in.
        with self.app.batch_update():
            await self._fields.mount_all(widgets)
            self._form = form
            for one in self._rows:
                if one.field.name in self._typed and not one.input.disabled:
                    one.set_value(self._typed[one.field.name])
            self.focus_next()
        self._show_about()

    def _free_name(self) -> str:
        stem = self._suggestion or Path(self._inputs.template or "").stem
        stem = re.sub(r"^[^A-Za-z]+|[^A-Za-z0-9_.-]", "", stem) or "stack"
        names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        return next(name for name in names if name not in self._taken)

    @property
    def _row(self) -> FieldRow | None:
        parent = self.focused and self.focused.parent
        return parent if isinstance(parent, FieldRow) else None

    def _filled_in(self) -> Inputs:
        changed = {row.field.name: row.value for row in self._rows if row.changed}
        return replace(self._inputs, parameters=changed)

    def _show_about(self) -> None:
        row = self._row
        set_title(self._about, row.field.label if row else "About")
        self._about.show(self._about_lines(row))
        self.update_footer()

    def _about_lines(self, row: FieldRow | None) -> Iterator[Text]:
        if row:
            field = row.field
            if row.error:
                yield Text(f"✖ {clean(row.error)}", "bad")
            if field.description:
                yield Text(clean(field.description))
            if row is not self._name_row:
                yield Text(clean(", ".join([f"{field.name}: {field.type}", *field.rules])), "muted")
            if field.choices:
                shown = field.choices[:_SHOWN_CHOICES]
                choices = [Text(clean(c), "accent.bold" if c == row.value else "") for c in shown]
                more = ", …" * (len(field.choices) > len(shown))
                yield Text.assemble(("choices: ", "muted"), Text(", ").join(choices), more)
        if self._form and self._form.description:
            yield from render.heading("The template")
            yield Text(" ".join(clean(self._form.description).split()), "muted")

    def on_descendant_focus(self) -> None:
        self._show_about()

    def on_input_changed(self) -> None:
        if self._form:
            self._check(then_preview=False)

    def _check(self, then_preview: bool) -> None:
        """Check the values and mark the invalid fields.

        With `then_preview`, go on if all are valid.
        """
        inputs = self._filled_in()
        self._typed.clear()
        self._typed.update(inputs.parameters)
        name = self._name_row.value.strip() if self._name_row else self._stack or ""

        def checked(errors: dict[str, str]) -> None:
            for row in self._rows:
                missing = row.field.required and not row.value and (then_preview or row.error)
                row.set_error("a value is needed" if missing else errors.get(row.field.name, ""))
            if self._name_row:
                taken = "a stack has this name" if name in self._taken else ""
                self._name_row.set_error(taken if name else "a name is needed")
            invalid = [row for row in (self._name_row, *self._rows) if row and row.error]
            if then_preview and invalid:
                self.set_focus(invalid[0].input)
            elif then_preview and self.is_active:
                self._open_preview(name, inputs)
            self._show_about()

        check = partial(self.engine.parameter_errors, inputs, self._stack)
        if self._is_manifest:
            checked({})
        elif then_preview:
            self.ask_first(check, checked)
        else:
            # A failure to check is ignored while typing, since the preview will report it.
            self.ask(check, checked, failed=lambda _: None, queue="typing")

    def _open_preview(self, name: str, inputs: Inputs) -> None:
        only: Literal["create", "update"] = "update" if self._stack else "create"
        given = self._engine_inputs(inputs)
        make = partial(self.engine.preview, name, given, only=only, wait=False)
        verb = "Run" if self._is_manifest else "Update" if self._stack else "Create"
        self.app.push_screen(PreviewPage(f"{verb} {name}{self._unsaved}", make))

    def can_preview(self) -> bool:
        return self._form is not None

    def action_preview(self) -> None:
        self._check(then_preview=True)

    def can_choices(self) -> bool:
        return bool(self._row and self._row.field.choices)

    def action_choices(self) -> None:
        row = self._row
        assert row
        options = [Option(c, clean(c), "now" if c == row.value else "") for c in row.field.choices]
        Pick(clean(row.field.label), options).open(row.set_value)

    def can_rehearse(self) -> bool:
        return not self._is_manifest

    def action_rehearse(self) -> None:
        self._inputs = replace(self._inputs, rehearse=not self._inputs.rehearse)
        self._show_title()
