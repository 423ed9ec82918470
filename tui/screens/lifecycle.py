"""All that can be done to the selected stack or resource.

Each action notes its target when it starts, so a dialog acts on what it was opened with.
The pages that they open are imported then, which keeps them off the way to the first frame.
"""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rich.text import Text

from stackview.engine import Inputs, ManifestInputs, Plan, Refused, Resource, Stack, StackSummary

from ..actions import Action, declare
from ..feed import is_live
from ..look import is_broken
from ..wording import phase, safe
from . import details
from .dialogs import Confirm, Notice, Option, Pick, Prompt
from .page import Page

_SCALING_POLICIES = ("OS::Heat::ScalingPolicy", "AWS::AutoScaling::ScalingPolicy")


def _command(name: str, help: str, argument: str | None = None) -> Action:
    return Action(name, "", name, help, command=name.replace("_", "-"), argument=argument)


class Lifecycle(Page):
    ACTIONS = (
        *declare(
            "stack",
            Action("new", "n", "new", "Create a stack", 10, "new", "[FILE]"),
            Action(
                "edit",
                "e",
                "edit",
                "Edit its file in Build, or else its parameters",
                11,
                "edit",
                "[FILE]",
            ),
            Action("parameters", "P", "parameters", "Change its parameters", 32, "parameters"),
            Action(
                "preview", "p", "preview", "Preview its template as it is on disk", 12, "preview"
            ),
            Action("cancel", "x", "cancel", "Cancel the running operation", 2, "cancel"),
            Action("retry", "R", "retry", "Preview what is left of a failed operation", 3, "retry"),
            Action("delete", "D", "delete", "Preview deleting the stack", 31, "delete"),
            Action("history", "L", "history", "Show its history, and go back", 40, "history"),
            Action(
                "timeline", "t", "timeline", "Show what took an operation's time", 39, "timeline"
            ),
            Action("template", "y", "template", "Show its template", 41, "template"),
            Action(
                "check", "C", "check", "Compare it with the cloud, to find drift", None, "check"
            ),
            Action("reveal", "v", "reveal", "Reveal the selection's secrets", None, "reveal"),
            _command("refresh", "Preview the repair of drift"),
            _command("suspend", "Preview suspending the stack"),
            _command("resume", "Preview resuming the stack"),
            _command("abandon", "End the stack and leave its objects", "FILE"),
            _command("adopt", "Take over an abandoned stack", "FILE"),
        ),
        *declare(
            "resource",
            Action("clear_hook", "K", "clear hook", "Let a paused resource go on", 4, "clear-hook"),
            Action(
                "restart",
                "T",
                "replace",
                "Preview replacing it and the siblings that need it",
                44,
                "restart",
                "[PATH]",
            ),
            Action(
                "unhealthy", "U", "unhealthy", "Mark it to be replaced", None, "unhealthy", "[WHY]"
            ),
            _command("healthy", "Take off the mark that would have it replaced"),
            _command("protect", "Refuse any plan that would destroy it"),
            _command("unprotect", "Lift its protection"),
            _command("move", "Record that it was renamed", "PATH"),
            _command("signal", "Send it a signal", "[JSON]"),
            _command("forget", "Stop tracking it, or what a failed delete left"),
        ),
    )

    @property
    def stack(self) -> StackSummary | None:
        raise NotImplementedError

    @property
    def resource(self) -> Resource | None:
        raise NotImplementedError

    def look_again(self) -> None:
        raise NotImplementedError

    @property
    def _stack_name(self) -> str:
        assert self.stack
        return self.stack.name

    @property
    def _target(self) -> tuple[str, str]:
        assert self.resource
        return self._stack_name, self.resource.path

    def _do(self, work: Callable[[], object]) -> None:
        self.ask(work, lambda _: self.look_again())

    def _preview(self, title: str, make: Callable[[], Plan]) -> None:
        from .preview import PreviewPage

        self.app.push_screen(PreviewPage(title, make))

    def _with_text(self, given: str, prompt: Prompt, then: Callable[[str], None]) -> None:
        """An argument that was not typed after the command is asked for."""
        if given:
            then(given)
        else:
            self.app.push_screen(prompt, lambda typed: None if typed is None else then(typed))

    def _confirm(self, dialog: Confirm | Prompt, work: Callable[[], object]) -> None:
        self.app.push_screen(dialog, lambda agreed: self._do(work) if agreed else None)

    # When each applies. The engine has the last word, and says why it refuses.

    def _has_stack(self) -> bool:
        return self.stack is not None

    def _is_live(self) -> bool:
        return self.stack is not None and is_live(self.stack)

    def _is_idle(self) -> bool:
        return self._is_live() and not self.can_cancel()

    def _is_stack(self) -> bool:
        return self.stack is not None and not self.stack.is_manifest

    def _is_our_stack(self) -> bool:
        return self._is_stack() and not (self.stack and self.stack.in_heat)

    def _is_idle_stack(self) -> bool:
        return self._is_idle() and self._is_our_stack()

    def _has_resource(self) -> bool:
        return self._is_live() and self._is_our_stack() and self.resource is not None

    can_history = can_timeline = can_template = _has_stack
    can_reveal = _is_live
    can_edit = can_parameters = can_preview = can_delete = _is_idle
    can_check = can_refresh = can_suspend = can_resume = can_abandon = can_forget = _is_idle_stack
    can_restart = _is_idle_stack
    can_unhealthy = can_healthy = can_move = can_signal = _has_resource
    can_protect = can_unprotect = _has_resource

    def can_cancel(self) -> bool:
        return bool(self.stack and self.stack.latest.running)

    def can_retry(self) -> bool:
        return bool(self._is_idle() and self.stack and is_broken(self.stack))

    def can_clear_hook(self) -> bool:
        return bool(self.resource and self.resource.hook)

    # The stack

    def action_new(self, file: str) -> None:
        from .form import FormPage
        from .source import SourcePage, typed_path

        self.app.push_screen(FormPage(Inputs(typed_path(file))) if file else SourcePage())

    def action_edit(self, file: str) -> None:
        from .build.stacks import place_to_edit
        from .source import typed_path

        stack, resource, engine = self.stack, self.resource, self.engine
        assert stack

        def found(place: tuple[Path, int | None, str] | None) -> None:
            if place:
                self.app.call_later(self.shell.show_file, *place)
            else:
                self._fill_in(stack)

        if file:
            self._fill_in(stack, typed_path(file))
        else:
            self.ask(lambda: place_to_edit(engine, stack, resource), found)

    def action_parameters(self) -> None:
        assert self.stack
        self._fill_in(self.stack)

    def _fill_in(self, stack: StackSummary, file: Path | None = None) -> None:
        from .form import FormPage

        def edit(template: Path | str | None) -> None:
            self.app.push_screen(FormPage(Inputs(template, existing=True), stack.name))

        if file or not stack.is_manifest:
            edit(file)
        else:
            self.ask(lambda: self.engine.show(stack.name).template, edit)

    def action_preview(self) -> None:
        if self.stack and self.stack.in_heat:
            self._preview_stack(
                "Update", partial(self.engine.preview, inputs=Inputs(existing=True))
            )
            return
        name, engine = self._stack_name, self.engine

        def make() -> Plan:
            template = engine.show(name).template
            if template is None:
                raise Refused(f"{name} has no template yet; name one with :edit FILE")
            if is_stack:
                return engine.preview(name, Inputs(template, existing=True, reread=True))
            return engine.preview(name, ManifestInputs(template, existing=True))

        is_stack = self._is_stack()
        title = "Update {} from its template on disk" if is_stack else "Run {} as it is on disk"
        self._preview(title.format(name), make)

    def action_refresh(self) -> None:
        name = self._stack_name
        make = partial(self.engine.preview, name, Inputs(existing=True), refresh=True)
        self._preview(f"Repair {name}", make)

    def _preview_stack(self, verb: str, preview: Callable[[str], Plan]) -> None:
        self._preview(f"{verb} {self._stack_name}", partial(preview, self._stack_name))

    def action_delete(self) -> None:
        self._preview_stack("Delete", self.engine.preview_delete)

    def action_retry(self) -> None:
        self._preview_stack("Retry", self.engine.preview_retry)

    def action_suspend(self) -> None:
        self._preview_stack("Suspend", self.engine.preview_suspend)

    def action_resume(self) -> None:
        self._preview_stack("Resume", self.engine.preview_resume)

    def action_check(self) -> None:
        self.ask(partial(self.engine.check, self._stack_name), self.shell.track)

    def action_cancel(self) -> None:
        assert self.stack
        name, number, engine = self.stack.name, self.stack.latest.number, self.engine

        def cancel(rollback: bool) -> None:
            if engine.show(name).latest.number != number:
                raise Refused(f"that operation on {name} has already ended")
            engine.cancel(name, rollback=rollback)

        options = [
            Option(False, "Stop, and keep what is done"),
            Option(True, "Stop, and roll back"),
        ]
        undoable = self.stack.latest.action in ("create", "update")
        self.app.push_screen(
            Pick(f"Cancel the {self.stack.latest.action} of {name}?", options[: 1 + undoable]),
            lambda rollback: None if rollback is None else self._do(partial(cancel, rollback)),
        )

    def action_history(self) -> None:
        from .history import HistoryPage

        assert self.stack
        self.app.push_screen(HistoryPage(self.stack))

    def action_timeline(self) -> None:
        from .timeline import TimelinePage

        assert self.stack
        self.app.push_screen(TimelinePage(self.stack))

    def action_template(self) -> None:
        from .history import TemplatePage

        assert self.stack
        self.app.push_screen(TemplatePage(self.stack))

    def action_reveal(self) -> None:
        name, resource, engine = self._stack_name, self.resource, self.engine

        def read() -> list[Text]:
            if resource:
                detail = engine.describe(name, resource.path, reveal=True)
                parts = {"Properties": detail.properties, "Attributes": detail.attributes}
            else:
                stack = engine.show(name, reveal=True)
                parts = {"Outputs": stack.outputs, "Parameters": stack.parameters}
            return [line for part in parts.items() for line in details.section(*part)][1:]

        def show(lines: list[Text]) -> None:
            self.app.push_screen(
                Notice(f"{subject}, revealed", lines or "It has no values.", "warn")
            )

        subject = resource.path if resource else name
        question = Confirm("Reveal secrets?", f"Those of {subject} will be on the screen.", "warn")
        self.app.push_screen(question, lambda agreed: self.ask(read, show) if agreed else None)

    def action_abandon(self, file: str) -> None:
        from .source import typed_path

        name = self._stack_name

        def confirm(file: str) -> None:
            text = (
                f"Its objects stay in the cloud, untracked. {file} will hold what is needed to "
                f"adopt them, secrets included.\n\nType {name} to go on."
            )
            dialog = Prompt(f"Abandon {name}?", text, "bad", expected=name)
            self._confirm(dialog, partial(self.engine.abandon, name, typed_path(file)))

        prompt = Prompt(f"Abandon {name}", "A new file for its records:", value=f"{name}.json")
        self._with_text(file, prompt, confirm)

    def action_adopt(self, file: str) -> None:
        from .source import typed_path

        def preview(path: Path, name: str) -> None:
            self._preview(f"Adopt {name}", partial(self.engine.preview_adopt, name, path))

        def ask_name(file: str) -> None:
            path = typed_path(file)
            prompt = Prompt("Adopt a stack", "Its name:", value=path.stem)
            self._with_text("", prompt, partial(preview, path))

        self._with_text(file, Prompt("Adopt a stack", "The file that abandon wrote:"), ask_name)

    # The resource

    def action_restart(self, path: str) -> None:
        name, engine = self._stack_name, self.engine

        def preview(path: str | None) -> None:
            if path:
                make = partial(engine.preview_restart, name, path)
                self._preview(f"Restart {path} of {name}", make)

        def pick(stack: Stack) -> None:
            sick_first = sorted(
                stack.resources.values(), key=lambda r: (phase(r.status) != "failed", r.container)
            )
            options = [Option(r.path, safe(r.path), r.status) for r in sick_first]
            self.app.push_screen(Pick(f"Replace which resource of {name}?", options), preview)

        if path or self.resource:
            preview(path or self._target[1])
        else:
            self.ask(partial(engine.show, name), pick)

    def action_clear_hook(self) -> None:
        assert self.resource
        hook, target = self.resource.hook, self._target
        question = Confirm(f"Clear the hook of {target[1]}?", f"It is paused at {hook}.")
        self._confirm(question, partial(self.engine.clear_hook, *target, hook))

    def action_unhealthy(self, reason: str) -> None:
        mark = partial(self.engine.mark_unhealthy, *self._target)
        text = "The next update will replace it. What is wrong with it? (optional)"
        prompt = Prompt(f"Mark {self._target[1]} unhealthy", text, "warn")
        self._with_text(reason, prompt, lambda reason: self._do(partial(mark, reason)))

    def action_healthy(self) -> None:
        self._do(partial(self.engine.mark_unhealthy, *self._target, reset=True))

    def action_protect(self) -> None:
        self._do(partial(self.engine.protect, *self._target))

    def action_unprotect(self) -> None:
        text = "A plan may then delete or replace it."
        question = Confirm(f"Unprotect {self._target[1]}?", text, "warn")
        self._confirm(question, partial(self.engine.unprotect, *self._target))

    def action_move(self, destination: str) -> None:
        move, path = partial(self.engine.move, *self._target), self._target[1]
        prompt = Prompt(f"Move {path}", "Its path in the new template:", value=path)
        self._with_text(destination, prompt, lambda typed: self._do(partial(move, typed)))

    def action_signal(self, data: str) -> None:
        name, path = self._target
        engine = self.engine

        def scaling() -> Plan:
            plan = engine.preview_signal(name, path)
            if plan is None:
                raise Refused(f"{path} is no longer a scaling policy")
            return plan

        if self.resource and self.resource.type in _SCALING_POLICIES:
            self._preview(f"Signal {path} of {name}", scaling)
            return

        def send(text: str) -> None:
            try:
                value = json.loads(text) if text else None
            except json.JSONDecodeError as error:
                raise Refused(
                    f"the data is not JSON: {error.msg} at column {error.colno}"
                ) from None
            engine.signal(name, path, value)

        prompt = Prompt(f"Signal {path}", "Its data, as JSON (optional):")
        self._with_text(data, prompt, lambda text: self._do(partial(send, text)))

    def action_forget(self) -> None:
        name, path = self._stack_name, self.resource.path if self.resource else None
        text = f"Whatever it has in the cloud stays there, untracked.\n\nType {name} to go on."
        dialog = Prompt(
            f"Forget {path or f'all that is left of {name}'}?", text, "bad", expected=name
        )
        self._confirm(dialog, partial(self.engine.forget, name, path))
