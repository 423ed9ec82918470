"""Offers, as a preview's keys, what its warnings and refusals suggest, such as a move."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from stackview.engine import Plan, Problem, Remedy

from ..actions import Action, declare, key_hint
from ..background import JobRunner
from ..wording import clean
from .dialogs import Confirm, Option, Pick, Prompt
from .stacks.resource_actions import forget_question, unprotect_question


def _on_screen(remedy: Remedy, where: str) -> str:
    if remedy.action == "rehearse":
        return f"a rehearsal ({key_hint('form.rehearse')} among the parameters)"
    if remedy.action == "signal":
        return f"{key_hint('resource.signal')} on {remedy.paths[0]}, on the Stacks tab"
    key = key_hint(f"preview.{remedy.action}")
    return (key if key.startswith(":") else f"{key} ({remedy.action})") + where


def name_keys(text: str, remedies: Iterable[Remedy], where: str = "") -> str:
    """Return a message with each of its remedies as a key, followed by `where` that works."""
    for remedy in remedies:
        text = text.replace(str(remedy), _on_screen(remedy, where))
    return text


def _name_shell(text: str, remedies: Iterable[Remedy]) -> str:
    for remedy in dict.fromkeys(remedies):
        text = text.replace(str(remedy), f"{remedy} in a shell")
    return text


class RemedyActions:
    """Carries out the remedies of a preview, and then calls `changed`, which previews again.

    `refresh` is called with a stack's name, to preview the repair of its drift.
    """

    ACTIONS = declare(
        "preview",
        Action("move", "M", "move", "Keep a renamed resource's object", 0, "move"),
        Action("unprotect", "U", "unprotect", "Lift the protection in its way", 0, "unprotect"),
        Action("forget", "", "forget", "Stop tracking what cannot be deleted", command="forget"),
        Action("refresh", "", "refresh", "Repair the stack's drift", command="refresh"),
    )

    def __init__(
        self, jobs: JobRunner, changed: Callable[[], None], refresh: Callable[[str], None]
    ) -> None:
        self._jobs, self._engine = jobs, jobs.app.engine
        self._changed, self._refresh = changed, refresh
        self.enabled = not self._engine.read_only
        self._offered: Sequence[Remedy] = ()

    def offer(self, problems: Iterable[Problem] = (), others: Iterable[Remedy] = ()) -> None:
        """Offer the remedies of these problems and these others, in place of any earlier ones."""
        found = (remedy for problem in problems for remedy in problem.remedies)
        self._offered = list(dict.fromkeys((*found, *others)))

    def reword(self, text: str, remedies: Iterable[Remedy]) -> str:
        """Return a message that names the keys, or else says that the shell is needed."""
        return name_keys(text, remedies) if self.enabled else _name_shell(text, remedies)

    def reword_plan(self, plan: Plan) -> Plan:
        """Return a plan, only to be shown, with its warnings and refusals reworded."""
        warnings = (replace(w, message=self.reword(w.message, w.remedies)) for w in plan.warnings)
        refusals = (self.reword(refusal, plan.remedies) for refusal in plan.refusals)
        return replace(plan, warnings=tuple(warnings), refusals=tuple(refusals))

    def _of(self, action: str) -> list[Remedy]:
        return [remedy for remedy in self._offered if remedy.action == action]

    def can_move(self) -> bool:
        return bool(self._of("move"))

    def can_unprotect(self) -> bool:
        return bool(self._of("unprotect"))

    def can_forget(self) -> bool:
        return bool(self._of("forget"))

    def can_refresh(self) -> bool:
        return bool(self._of("refresh"))

    def action_move(self) -> None:
        def ask(remedy: Remedy) -> None:
            old, new = map(clean, remedy.paths)
            text = (
                f"The stack {clean(remedy.stack)} records that {old} is now called {new}, "
                "and keeps its object. The cloud is not changed."
            )
            self._confirm(Confirm(f"Move {old} to {new}?", text), self._engine.move, remedy)

        self._choose("move", ask)

    def action_unprotect(self) -> None:
        def ask(remedy: Remedy) -> None:
            question = unprotect_question(remedy.stack, remedy.paths[0])
            self._confirm(question, self._engine.unprotect, remedy)

        self._choose("unprotect", ask)

    def action_forget(self) -> None:
        def ask(remedy: Remedy) -> None:
            question = forget_question(remedy.stack, remedy.paths[0])
            self._confirm(question, self._engine.forget, remedy)

        self._choose("forget", ask)

    def action_refresh(self) -> None:
        self._refresh(self._of("refresh")[0].stack)

    def _choose(self, action: str, then: Callable[[Remedy], None]) -> None:
        found = self._of(action)
        if len(found) == 1:
            then(found[0])
        else:
            options = [Option(one, clean(" to ".join(one.paths)), one.stack) for one in found]
            Pick(f"{action.capitalize()} which?", options).open(then)

    def _confirm(self, question: Confirm | Prompt, edit: Callable[..., None], one: Remedy) -> None:
        work = partial(edit, one.stack, *one.paths)
        question.open(lambda _: self._jobs.ask_first(work, lambda _: self._changed()))
