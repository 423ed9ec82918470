"""The actions that compare stacks, and that open a saved plan."""

from ...actions import Action, declare
from ...paths import expand_path
from ...wording import clean
from ..dialogs import Option, Pick, Prompt
from .selection import SelectionActions, command_only

_DIFF_HELP = "Compare it with another stack or a revision"


class AuditActions(SelectionActions):
    """Carries out `stack.diff` and `stack.plan`."""

    ACTIONS = declare(
        "stack",
        Action("diff", "equals_sign", "diff", _DIFF_HELP, None, "diff", "[A [B]]"),
        command_only("plan", "Review a saved plan, and apply it", "FILE"),
    )

    can_diff = SelectionActions._has_stack

    def complete_diff(self) -> list[str]:
        stacks = self._selection.stack_list.stacks.values()
        return [one.address for one in stacks if one.id != self._selection.stack_list.selected]

    def action_diff(self, typed: str) -> None:
        from ..compare import ComparePage

        stack, names = self._stack, typed.split()

        def compare(before: str, after: str = stack.address) -> None:
            self._app.push_screen(ComparePage(before, after))

        def choices() -> list[Option[str]]:
            revisions = [one for one in self._engine.history(stack.address) if one.has_template]
            named = [(f"{stack.name}@{one.number}", one.message) for one in revisions[-2::-1]]
            return [Option(name, clean(name), clean(note)) for name, note in others + named]

        def pick(options: list[Option[str]]) -> None:
            if options:
                Pick(f"Diff {clean(stack.name)} against", options).open(compare)
            else:
                self._app.show_toast("There is no other stack or revision to compare it with.")

        if len(names) > 2:
            self._app.show_error("Name at most two stacks or revisions.")
        elif names:
            compare(*names)
        else:
            others = [(name, "") for name in self.complete_diff()]
            self._jobs.ask_first(choices, pick)

    def action_plan(self, file: str) -> None:
        from ..saved_plan import SavedPlanPage

        def show(typed: str) -> None:
            if typed:
                self._app.push_screen(SavedPlanPage(expand_path(typed)))

        self._with_text(
            file,
            Prompt(
                "Open a saved plan",
                "The file that the shell command `stackview preview --out` wrote:",
            ),
            show,
        )
