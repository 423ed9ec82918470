"""The actions on the selected stack, such as editing, previewing or deleting it.

Each action imports the page that it opens, so that the first frame does not wait for them.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from stackview.engine import Inputs, Refused, StackSummary

from ...actions import Action, declare
from ...paths import expand_path
from ...render import is_broken
from ..dialogs import Confirm, Notice, Option, Pick, Prompt
from . import details
from .selection import SelectionActions, command_only

if TYPE_CHECKING:
    from stackview.engine import Plan

_EDIT_HELP = "Edit its file in Build"


class StackActions(SelectionActions):
    """Carries out the `stack.*` actions that open another page or change the stack."""

    ACTIONS = declare(
        "stack",
        Action("new", "n", "new", "Create a stack", 10, "new", "[FILE]"),
        Action("edit", "e", "edit", _EDIT_HELP, 11, "edit", "[FILE]"),
        Action("parameters", "P", "parameters", "Change its parameters", 32, "parameters"),
        Action("preview", "p", "preview", "Preview its template as it is on disk", 12, "preview"),
        Action("cancel", "x", "cancel", "Cancel the running operation", 2, "cancel"),
        Action("retry", "R", "retry", "Finish a failed operation", 3, "retry"),
        Action("delete", "D", "delete", "Preview deleting the stack", 31, "delete"),
        Action("history", "L", "history", "Show its operations and revisions", 40, "history"),
        Action("timeline", "t", "timeline", "Show what took an operation's time", 39, "timeline"),
        Action("template", "y", "template", "Show its template", 41, "template"),
        Action("reveal", "v", "reveal", "Reveal the selection's secrets", None, "reveal"),
        command_only("refresh", "Repair its drift"),
        command_only("suspend", "Suspend its resources"),
        command_only("resume", "Resume its resources"),
        command_only("abandon", "End the stack and leave its objects", "FILE"),
        command_only("adopt", "Take over an abandoned stack", "FILE"),
    )

    can_history = can_timeline = can_template = SelectionActions._has_stack
    can_reveal = SelectionActions._is_live
    can_edit = can_parameters = can_preview = can_delete = SelectionActions._is_idle
    can_refresh = can_suspend = SelectionActions._is_idle_with_records
    can_resume = can_abandon = can_refresh

    def can_cancel(self) -> bool:
        return self._has_stack() and self._stack.latest.running

    def can_retry(self) -> bool:
        return self._is_idle() and is_broken(self._stack)

    def action_new(self, file: str) -> None:
        from ..file_picker import SourcePage
        from ..form import FormPage

        self._app.push_screen(FormPage(Inputs(expand_path(file))) if file else SourcePage())

    def action_edit(self, file: str) -> None:
        from ..build.target_stacks import find_edit_location

        stack, resource, engine = self._stack, self._selection.resource, self._engine

        def found(place: tuple[Path, int | None, str] | None) -> None:
            if place:
                self._app.call_later(self._app.show_file, *place)
            else:
                self._open_form(stack)

        if file:
            self._open_form(stack, expand_path(file))
        else:
            self._jobs.ask_first(lambda: find_edit_location(engine, stack, resource), found)

    def action_parameters(self) -> None:
        self._open_form(self._stack)

    def _open_form(self, stack: StackSummary, file: Path | None = None) -> None:
        from ..form import FormPage

        def edit(template: Path | str | None) -> None:
            self._app.push_screen(FormPage(Inputs(template, existing=True), stack.name))

        if file or not stack.kind.form_needs_file:
            edit(file)
        else:
            self._jobs.ask_first(lambda: self._engine.show(stack.name).template, edit)

    def action_preview(self) -> None:
        title = self._stack.kind.reapply_title.format(self._stack.name)
        self._preview(title, partial(self._engine.preview_reapply, self._stack.name, wait=False))

    def action_refresh(self) -> None:
        from ..preview import preview_refresh

        preview_refresh(self._app, self._stack.name)

    def _preview_stack(self, verb: str, preview: Callable[[str], "Plan"]) -> None:
        self._preview(f"{verb} {self._stack.name}", partial(preview, self._stack.name))

    def action_delete(self) -> None:
        self._preview_stack("Delete", partial(self._engine.preview_delete, wait=False))

    def action_retry(self) -> None:
        self._preview_stack("Retry", partial(self._engine.preview_retry, wait=False))

    def action_suspend(self) -> None:
        self._preview_stack("Suspend", self._engine.preview_suspend)

    def action_resume(self) -> None:
        self._preview_stack("Resume", self._engine.preview_resume)

    def action_cancel(self) -> None:
        name, number, engine = self._stack.name, self._stack.latest.number, self._engine

        def cancel(rollback: bool) -> None:
            if engine.show(name).latest.number != number:
                raise Refused(f"that operation on {name} has already ended")
            engine.cancel(name, rollback=rollback)

        action, options = self._stack.latest.action, [Option(False, "Stop, and keep what is done")]
        if action in self._stack.kind.rolls_back:
            options.append(Option(True, "Stop, and roll back"))
        pick = Pick(f"Cancel the {action} of {name}?", options)
        pick.open(lambda rollback: self._do(partial(cancel, rollback)))

    def action_history(self) -> None:
        from ..history import HistoryPage

        self._app.push_screen(HistoryPage(self._stack))

    def action_timeline(self) -> None:
        from ..timeline import TimelinePage

        self._app.push_screen(TimelinePage(self._stack))

    def action_template(self) -> None:
        from ..history import TemplatePage

        self._app.push_screen(TemplatePage(self._stack))

    def action_reveal(self) -> None:
        name, resource, engine = self._stack.name, self._selection.resource, self._engine

        def read() -> list[Text]:
            if resource:
                detail = engine.describe(name, resource.path, reveal=True)
                parts = {"Properties": detail.properties, "Attributes": detail.attributes}
            else:
                stack = engine.show(name, reveal=True)
                parts = {"Outputs": stack.outputs, "Parameters": stack.parameters}
            return [line for part in parts.items() for line in details.section(*part)][1:]

        def show(lines: list[Text]) -> None:
            Notice(f"{subject}, revealed", lines or "It has no values.", "warn").open()

        subject = resource.path if resource else name
        question = Confirm("Reveal secrets?", f"Those of {subject} will be on the screen.", "warn")
        question.open(lambda _: self._jobs.ask_first(read, show))

    def action_abandon(self, file: str) -> None:
        name = self._stack.name

        def confirm(file: str) -> None:
            text = (
                f"Its objects stay in the cloud, untracked. {file} will hold what is needed to "
                f"adopt them, secrets included.\n\nType {name} to go on."
            )
            dialog = Prompt(f"Abandon {name}?", text, "bad", expected=name)
            self._confirm(dialog, partial(self._engine.abandon, name, expand_path(file)))

        prompt = Prompt(f"Abandon {name}", "A new file for its records:", value=f"{name}.json")
        self._with_text(file, prompt, confirm)

    def action_adopt(self, file: str) -> None:

        def preview(path: Path, name: str) -> None:
            self._preview(f"Adopt {name}", partial(self._engine.preview_adopt, name, path))

        def ask_name(file: str) -> None:
            path = expand_path(file)
            Prompt("Adopt a stack", "Its name:", value=path.stem).open(partial(preview, path))

        self._with_text(
            file,
            Prompt("Adopt a stack", "The file that :abandon wrote:"),
            ask_name,
        )
