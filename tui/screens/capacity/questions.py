"""The questions that can be asked on the Capacity page, and the pane that shows their answers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rich.text import Text

from stackview.engine import Capacity, Detail, FleetView, ProviderRow, StackviewError

from ...actions import Action, declare, shared
from ...host_names import HostNames
from ..page import Page
from . import answers, fit
from .answer_pane import Answer, AnswerPane
from .display import FleetDisplay
from .fleet_pane import FleetPane
from .host_pane import HostPane

_Question = Callable[[FleetView], Answer]
# The actions that move into the answer. Any other needs the answer only while it has the focus.
_NEED_THE_ANSWER = ("pane.choose", "pane.describe", "page.next_pane", "page.previous_pane")


class Questions:
    """Keeps the answer pane up to date with the open question, and has the keys that ask one.

    While no question is open, the pane describes the selected provider.
    """

    ACTIONS = declare(
        "capacity",
        Action("fit", "f", "fit?", "Ask what fits, or why it does not", 1, "fit", "QUESTION"),
        Action(
            "headroom", "r", "headroom", "Count how many more of each flavor fit", 2, "headroom"
        ),
        Action(
            "drain", "w", "drain?", "What if this host, or those marked, were empty", 3, "drain"
        ),
        Action(
            "stranded", "u", "stranded", "Find what is free but unusable", 8, "stranded", "FLAVOR"
        ),
        Action("audit", "A", "audit", "Find allocations without a consumer", 9, "audit"),
        shared("describe", "Show the provider or the answer at full size"),
        shared("copy", "Copy the provider's name, or the answer", command="copy"),
    )

    def __init__(self, page: Page, fleet: FleetPane) -> None:
        self._page, self._fleet, self.pane = page, fleet, AnswerPane()
        self.host = HostPane(page, fleet, self.pane)
        fleet.listener = self
        self._question: _Question | None = None
        self._draining = False
        # The question that the pane answers, and the provider that was selected at the time.
        self._answered: _Question | None = None
        self._answered_for: str | None = None

    @property
    def is_open(self) -> bool:
        """Whether a question has been asked and not yet closed."""
        return self._question is not None

    def is_pending_for(self, action_id: str) -> bool:
        """Say whether an action needs an answer that is still being worked out."""
        if not self._fleet.display or self._fleet.display.view.coverage.error:
            return False
        if self._question:
            return self.pane.has_focus_within and self._answered is not self._question
        needs_answer = self.pane.has_focus_within or action_id in _NEED_THE_ANSWER
        return needs_answer and self._answered_for != self._fleet.tree.selected

    def view_changed(self) -> None:
        """React to new figures in the fleet pane's `display`."""
        self.pane.box.view = self._fleet.display.view if self._fleet.display else None
        if self._question:
            self._answer()

    def first_read_failed(self, error: str) -> None:
        """React to a failed read while there are no earlier figures to show."""
        if self._question:
            self.pane.show(Answer(self.pane.answer.title, [Text(f"✖ {error}", "bad")]))

    def cursor_stopped(self) -> None:
        """React to the cursor's coming to rest on a provider."""
        self.host.update()
        if not self._question:
            self._answer()

    def marks_changed(self, marked: frozenset[str]) -> None:
        """React to a change of the hosts that are marked for a drain."""
        if marked and self._draining:
            self._question = partial(answers.drain, sorted(marked))
            self._answer()

    def close(self) -> None:
        """Close the open question, if there is one, and describe the selected provider again."""
        if self._question:
            self._open(None, "", "usage")

    def open_map(self, guest: str | None = None) -> None:
        """Show the map of the selected host, or else go to the list of who is on the provider."""
        self.close()
        if self.host.open(guest):
            self._answered_for = None
            self.cursor_stopped()
        else:
            self.pane.take_focus()

    def focus_fleet(self) -> None:
        """Move the focus to the host's map if that is open, and otherwise to the tree."""
        self._page.set_focus(self.host.grid if self.host.enabled else self._fleet.tree)

    def resize_pane(self) -> None:
        """Keep the pane small on a small screen, unless a question is open or it is zoomed."""
        self.pane.set_class(not (self._question or self.pane.has_class("-zoomed")), "-brief")

    def _open(self, question: _Question | None, title: str, needs: Detail = "inventories") -> None:
        self._question, self._fleet.needed = question, needs
        self._answered = self._answered_for = None
        self._draining = self.pane.box.display = False
        self._page.unzoom()
        self._page.set_class(self.is_open, "-asking")
        # The space makes the answer's title a new one, so that the pane starts from its top.
        self.pane.show(Answer(title and f"{title} ", [Text("◐ Working…", "busy")]))
        if question:
            self._page.set_focus(self.pane.text)
        else:
            self.focus_fleet()
        self._fleet.reload(what_if=None)
        self._answer()

    def _answer(self) -> None:
        """Start working out the answer on a thread, once enough of the fleet has been read."""
        self.resize_pane()
        if not self._fleet.display:
            return
        view, row, question = self._fleet.display.view, self._fleet.selected, self._question
        if question and (missing := view.coverage.missing_for(self._fleet.needed)):
            # While a change in the cloud is being caught up with, the last answer stays.
            if question is not self._answered or view.coverage.error:
                self.pane.show(answers.waiting(self.pane.answer.title, missing, view))
            return
        work = question or (partial(answers.provider, row) if row else lambda _: Answer(""))
        if row and not question and self.host.enabled:
            work = partial(_guests_on_map, self._fleet.display, row)
        show = partial(self._show, question, self._fleet.tree.selected)
        # A slow question must not hold up the description of the next provider.
        queue = "question" if question else "provider"
        names = self._fleet.display.host_names
        self._page.ask(partial(_answer_or_error, work, view, names), show, queue=queue)

    def _show(self, question: _Question | None, provider: str | None, answer: Answer) -> None:
        if question is self._question:
            self._answered, self._answered_for = question, provider
            if answer.planned != self.pane.answer.planned:
                self._fleet.reload(what_if=answer.planned)
            self.pane.show(answer)
            if question:
                self._page.update_footer()
            else:
                self.host.follow_grid()

    def follow_selected_row(self) -> None:
        """Go to the resource, flavor or provider of the row that is selected in the answer."""
        row, app = self.pane.selected, self._page.shell
        if row and row.resource:
            app.call_later(app.show_resource, *row.resource)
        elif row and row.flavor:
            self.action_fit(row.flavor)
        elif row and row.provider:
            self._fleet.show_provider(row.provider)
        elif row:
            app.show_toast("It belongs to no stack.")

    def action_fit(self, typed: str) -> None:
        box = self.pane.box
        if typed:
            box.put(typed)
        self._open(partial(fit.fit, box.value), fit.TITLE, Capacity.detail_for(box.value))
        box.display = True
        self._page.set_focus(box)

    def answer_typed_text(self) -> None:
        """Replace the open question with what the query box now holds."""
        self._question = partial(fit.fit, self.pane.box.value)
        self._fleet.needed = Capacity.detail_for(self.pane.box.value)
        self._answer()

    def complete_fit(self) -> list[str]:
        return list(self._fleet.display.view.flavors) if self._fleet.display else []

    complete_stranded = complete_fit

    def action_headroom(self) -> None:
        self._open(answers.headroom, "Headroom")

    def action_stranded(self, flavor: str) -> None:
        self._open(partial(answers.stranded, flavor), "Stranded")

    def action_audit(self) -> None:
        self._open(answers.audit, "Audit", "consumers")

    def can_drain(self) -> bool:
        return bool(self._fleet.selected or self._fleet.tree.marked)

    def action_drain(self) -> None:
        row = self._fleet.selected
        hosts = sorted(self._fleet.tree.marked or ([row.root] if row else ()))
        self._open(partial(answers.drain, hosts), "What if", "consumers")
        self._draining = True

    def action_describe(self) -> None:
        if not self._page.unzoom():
            self._page.zoom(self.pane)
            self.pane.take_focus()

    def action_copy(self) -> None:
        if self.pane.has_focus_within:
            self._page.app.copy_to_clipboard(self.pane.as_text)
        elif self._fleet.selected:
            self._page.app.copy_to_clipboard(self._fleet.selected.name)


def _guests_on_map(display: FleetDisplay, row: ProviderRow, view: FleetView) -> Answer:
    return answers.guests_on_map(display.host_map(row.root), display.by_name[row.root], view)


def _answer_or_error(question: _Question, view: FleetView, names: HostNames) -> Answer:
    try:
        answer = question(view)
    except StackviewError as error:
        return Answer("No answer", [Text(f"✖ {error}", "bad")])
    return replace(answer, lines=[*answer.lines, *answers.warnings(view)]).shortened(names)
