"""The actions on the selected resource, such as protecting, moving or replacing it."""

import json
from functools import partial
from typing import TYPE_CHECKING

from stackview.engine import Refused, Stack

from ...actions import Action, declare
from ...wording import clean, phase
from ..dialogs import Confirm, Option, Pick, Prompt
from .selection import SelectionActions, command_only

if TYPE_CHECKING:
    from stackview.engine import Plan

_SCALING_POLICIES = ("OS::Heat::ScalingPolicy", "AWS::AutoScaling::ScalingPolicy")
_REPLACE_HELP = "Replace it and what uses it, which destroys their objects"


def unprotect_question(stack: str, path: str) -> Confirm:
    text = f"It belongs to the stack {clean(stack)}. A plan may then delete or replace it."
    return Confirm(f"Unprotect {clean(path)}?", text, "warn")


def forget_question(stack: str, path: str | None) -> Prompt:
    """Return the question to ask before forgetting a resource, or else all of a stack."""
    text = f"Whatever it has in the cloud stays there, untracked.\n\nType {stack} to go on."
    title = f"Forget {clean(path or f'all that is left of {stack}')}?"
    return Prompt(title, text, "bad", expected=stack)


class ResourceActions(SelectionActions):
    """Carries out the `resource.*` actions of the Stacks page."""

    ACTIONS = declare(
        "resource",
        Action("clear_hook", "K", "clear hook", "Let a paused resource go on", 4, "clear-hook"),
        Action("restart", "T", "replace", _REPLACE_HELP, 44, "replace", "[PATH]"),
        Action(
            "unhealthy",
            "U",
            "unhealthy",
            "Have the next update replace it",
            None,
            "unhealthy",
            "[WHY]",
        ),
        command_only("healthy", "Take back the unhealthy mark"),
        command_only("protect", "Refuse any plan that would destroy it"),
        command_only("unprotect", "Lift its protection"),
        command_only("move", "Record that it was renamed", "PATH"),
        command_only("signal", "Send it a signal", "[JSON]"),
        command_only("forget", "Stop tracking it, and leave its object"),
    )

    @property
    def _target(self) -> tuple[str, str]:
        """The selected stack's name and the selected resource's path."""
        assert self._selection.resource
        return self._stack.name, self._selection.resource.path

    def _has_resource(self) -> bool:
        return self._is_live() and self._stack.kind.edits_records and bool(self._selection.resource)

    can_restart = can_forget = SelectionActions._is_idle_with_records
    can_unhealthy = can_healthy = can_move = can_signal = _has_resource
    can_protect = can_unprotect = _has_resource

    def can_clear_hook(self) -> bool:
        return bool(self._selection.resource and self._selection.resource.hook)

    def action_restart(self, path: str) -> None:
        name, engine = self._stack.name, self._engine

        def preview(path: str) -> None:
            make = partial(engine.preview_restart, name, path, wait=False)
            self._preview(f"Replace {path} of {name}", make)

        def pick(stack: Stack) -> None:
            failed_first = sorted(
                stack.resources.values(), key=lambda r: (phase(r.status) != "failed", r.container)
            )
            options = [Option(r.path, clean(r.path), r.status) for r in failed_first]
            Pick(f"Replace which resource of {name}?", options).open(preview)

        if path or self._selection.resource:
            preview(path or self._target[1])
        else:
            self._jobs.ask_first(partial(engine.show, name), pick)

    def action_clear_hook(self) -> None:
        assert self._selection.resource
        hook, target = self._selection.resource.hook, self._target
        question = Confirm(f"Clear the hook of {target[1]}?", f"It is paused at {hook}.")
        self._confirm(question, partial(self._engine.clear_hook, *target, hook))

    def action_unhealthy(self, reason: str) -> None:
        mark = partial(self._engine.mark_unhealthy, *self._target)
        text = "The next update will replace it. What is wrong with it? (optional)"
        prompt = Prompt(f"Mark {self._target[1]} unhealthy", text, "warn")
        self._with_text(reason, prompt, lambda reason: self._do(partial(mark, reason)))

    def action_healthy(self) -> None:
        self._do(partial(self._engine.mark_unhealthy, *self._target, reset=True))

    def action_protect(self) -> None:
        self._do(partial(self._engine.protect, *self._target))

    def action_unprotect(self) -> None:
        question = unprotect_question(*self._target)
        self._confirm(question, partial(self._engine.unprotect, *self._target))

    def action_move(self, destination: str) -> None:
        move, path = partial(self._engine.move, *self._target), self._target[1]
        prompt = Prompt(f"Move {path}", "Its path in the new template:", value=path)
        self._with_text(destination, prompt, lambda typed: self._do(partial(move, typed)))

    def action_signal(self, data: str) -> None:
        name, path = self._target
        engine = self._engine

        def scaling() -> "Plan":
            plan = engine.preview_signal(name, path, wait=False)
            if plan is None:
                raise Refused(f"{path} is no longer a scaling policy")
            return plan

        if self._selection.resource and self._selection.resource.type in _SCALING_POLICIES:
            self._preview(f"Signal {path} of {name}", scaling)
            return

        def send(text: str) -> None:
            try:
                value = json.loads(text) if text else None
            except json.JSONDecodeError as error:
                problem = f"{error.msg} at column {error.colno}"
                raise Refused(f"the data is not JSON: {problem}") from None
            engine.signal(name, path, value)

        prompt = Prompt(f"Signal {path}", "Its data, as JSON (optional):")
        self._with_text(data, prompt, lambda text: self._do(partial(send, text)))

    def action_forget(self) -> None:
        name, resource = self._stack.name, self._selection.resource
        path = resource.path if resource else None
        self._confirm(forget_question(name, path), partial(self._engine.forget, name, path))
