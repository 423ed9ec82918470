"""The selected stack and resource, and all that can be done to that resource.

Each action notes its target when it starts, so a dialog acts on what it was opened with.
"""

import json
from collections.abc import Callable
from functools import partial

from stackview.engine import Plan, Refused, Resource, Stack, StackSummary

from ..actions import Action, declare
from ..stack_reader import is_live
from ..wording import clean, phase
from .dialogs import Confirm, Option, Pick, Prompt
from .page import Page

_SCALING_POLICIES = ("OS::Heat::ScalingPolicy", "AWS::AutoScaling::ScalingPolicy")


def command_only(name: str, help: str, argument: str | None = None) -> Action:
    return Action(name, "", name, help, command=name.replace("_", "-"), argument=argument)


class Selection(Page):
    ACTIONS = declare(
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
        Action("unhealthy", "U", "unhealthy", "Mark it to be replaced", None, "unhealthy", "[WHY]"),
        command_only("healthy", "Take off the mark that would have it replaced"),
        command_only("protect", "Refuse any plan that would destroy it"),
        command_only("unprotect", "Lift its protection"),
        command_only("move", "Record that it was renamed", "PATH"),
        command_only("signal", "Send it a signal", "[JSON]"),
        command_only("forget", "Stop tracking it, or what a failed delete left"),
    )

    @property
    def stack(self) -> StackSummary | None:
        raise NotImplementedError

    @property
    def resource(self) -> Resource | None:
        raise NotImplementedError

    def look_again_first(self) -> None:
        """Read the state again, and make keys wait until it is shown."""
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
        self.ask_first(work, lambda _: self.look_again_first())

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

    def _is_running(self) -> bool:
        return bool(self.stack and self.stack.latest.running)

    def _is_idle(self) -> bool:
        return self._is_live() and not self._is_running()

    def _is_our_stack(self) -> bool:
        return self.stack is not None and self.stack.kind.edits_records

    def _is_idle_stack(self) -> bool:
        return self._is_idle() and self._is_our_stack()

    def _has_resource(self) -> bool:
        return self._is_live() and self._is_our_stack() and self.resource is not None

    can_restart = can_forget = _is_idle_stack
    can_unhealthy = can_healthy = can_move = can_signal = _has_resource
    can_protect = can_unprotect = _has_resource

    def can_clear_hook(self) -> bool:
        return bool(self.resource and self.resource.hook)

    # The resource

    def action_restart(self, path: str) -> None:
        name, engine = self._stack_name, self.engine

        def preview(path: str | None) -> None:
            if path:
                make = partial(engine.preview_restart, name, path)
                self._preview(f"Replace {path} of {name}", make)

        def pick(stack: Stack) -> None:
            sick_first = sorted(
                stack.resources.values(), key=lambda r: (phase(r.status) != "failed", r.container)
            )
            options = [Option(r.path, clean(r.path), r.status) for r in sick_first]
            self.app.push_screen(Pick(f"Replace which resource of {name}?", options), preview)

        if path or self.resource:
            preview(path or self._target[1])
        else:
            self.ask_first(partial(engine.show, name), pick)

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
