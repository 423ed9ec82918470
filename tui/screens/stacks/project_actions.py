"""The actions that look beyond one stack: search, the graph between stacks, and drift."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from stackview.engine import Refused, counted

from ... import render
from ...actions import Action, declare, key_hint
from ...project_wording import repair_in_words
from ...wording import clean, describe_failure
from ..dialogs import Notice
from .selection import SelectionActions, command_only

if TYPE_CHECKING:
    from stackview.engine import DriftFinding, Operation


def _finding_lines(findings: Sequence["DriftFinding"]) -> Iterator[Text]:
    if any(one.diff for one in findings):
        yield from (Text("- as recorded, + as the cloud has it", "muted"), Text())
    for one in findings:
        yield Text.assemble((clean(one.resource), "bold"), "  ", (clean(one.text), "warn"))
        yield from (Text.assemble("  ", line) for line in render.diff_lines(one.diff))
        yield from (Text(f"  {clean(repair_in_words(one))}", "muted"), Text())
    if any(one.is_repaired for one in findings):
        yield Text(f"{key_hint('stack.refresh')} previews the repair.")


class ProjectActions(SelectionActions):
    """Carries out the `stack.*` actions that need the inventory of the whole project."""

    ACTIONS = declare(
        "stack",
        Action("find", "s", "find", "Search the whole project", 33, "find", "[TEXT]"),
        Action("used_by", "W", "used by", "Show which stacks use which", None, "used-by"),
        Action("check", "C", "check", "Check it for drift", None, "check"),
        Action("check_all", "A", "check all", "Check every stack for drift", None, "check-all"),
        command_only("drift", "Show its drift"),
    )
    _is_checking_all = False

    def action_find(self, text: str) -> None:
        from ..search import SearchPage

        self._app.push_screen(SearchPage(text))

    def action_used_by(self) -> None:
        from ..stack_graph import StackGraphPage

        self._app.push_screen(StackGraphPage(self._stack.name if self._has_stack() else None))

    def can_check(self) -> bool:
        return self._is_idle() and self._stack.kind.on_cloud

    def action_check(self) -> None:
        name, is_remote = self._stack.name, self._stack.kind.remote

        def started(operation: "Operation") -> None:
            self._app.track_operation(operation)
            if is_remote:  # Heat sees no operation, so nothing else would tell of it.
                self._app.show_toast(f"Checking {name}…")
                self._jobs.ask(operation.wait, lambda _: ended(operation))

        def ended(operation: "Operation") -> None:
            if operation.failure:
                self._app.show_toast(f"{name}: {describe_failure(operation.failure)}", "warning")
            else:
                self._app.show_toast(f"{name}: no drift")

        self._jobs.ask(partial(self._engine.check, name), started)

    def can_check_all(self) -> bool:
        return self._has_stack() and not self._is_checking_all

    def action_check_all(self) -> None:
        def ended(lines: list[Text] | Exception) -> None:
            self._is_checking_all = False
            if isinstance(lines, Exception):
                self._app.show_error(lines)
            else:
                self._app.clear_notifications()
                Notice("Check of all stacks", lines).open()

        self._is_checking_all = True
        self._app.show_toast("Checking every stack…")
        self._jobs.ask(self._check_all, ended, failed=ended)

    def _check_all(self) -> list[Text]:
        """Check one stack after the other, and return a report. It blocks."""
        lines, sound = [], 0
        for name, start in self._engine.drift.check_all():
            try:
                operation = start()
            except Refused as error:
                lines.append(Text(clean(f"✖ {name} was not checked: {error}"), "bad"))
                continue
            self._app.call_later(self._app.track_operation, operation)
            operation.wait()
            if operation.failure:
                lines.append(
                    Text(clean(f"~ {name}: {describe_failure(operation.failure)}"), "warn")
                )
            sound += operation.succeeded
        return [
            *lines,
            Text(f"✔ No drift in {counted(sound, 'other stack' if lines else 'stack')}.", "ok"),
        ]

    def can_drift(self) -> bool:
        return self._is_idle() and self._stack.drifted

    def action_drift(self) -> None:
        name = self._stack.name

        def show(findings: list["DriftFinding"]) -> None:
            Notice(f"Drift in {clean(name)}", _finding_lines(findings), "warn").open()

        self._jobs.ask_first(partial(self._engine.drift.findings, name), show)
