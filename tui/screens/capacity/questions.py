"""The questions that can be asked on the Capacity page, and the pane that shows their answers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rich.text import Text

from stackview.engine import Capacity, Detail, FleetView, ProviderRow, StackviewError

from ...actions import Action, declare, shared
from ...host_names import HostNames
from ..page import Page
from . import answers, fit, plan_answers
from .answer_pane import Answer, AnswerPane
from .display import FleetDisplay
from .fleet_pane import FleetPane
from .host_pane import HostPane
from .searches import LongQuestion

Question = Callable[[FleetView], Answer]
# The actions that move into the answer. Any other needs the answer only while it has the focus.
_NEED_THE_ANSWER = ("pane.choose", "pane.describe", "page.next_pane", "page.previous_pane")
_NO_SELECTION = Answer("Details", [Text("Nothing is selected.", "muted")])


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
            "stranded", "u", "stranded", "Find what is free but unusable", 8, "stranded", "FLAVOR"
        ),
        Action(
            *("plan", "p", "make room", "Find what to migrate or add"),
            *(None, "make-room", "COUNT FLAVOR"),
        ),
        Action("audit", "A", "audit", "Find inconsistent allocations", 9, "audit"),
        shared("describe", "Show the provider or the answer at full size"),
        shared("copy", "Copy the provider's name, or the answer", command="copy"),
    )

    def __init__(self, page: Page, fleet: FleetPane) -> None:
        self._page, self._fleet, self.pane = page, fleet, AnswerPane()
        self.host = HostPane(page, fleet, self.pane)
        fleet.listener = self
        self._question: Question | None = None
        # How to ask the open question again about other hosts, if it follows the marks.
        self._for_marked: Callable[[list[str]], Question] | None = None
        # The text in the box for which a plan was asked, and the text that was last answered.
        self._plan_for: str | None = None
        self._typed = ""
        self.pane.box.on_plan = self._plan_typed_text
        # The question that the pane answers, and the provider that was selected at the time.
        self._answered: Question | None = None
        self._answered_for: str | None = None

    @property
    def is_open(self) -> bool:
        """Whether a question has been asked and not yet closed."""
        return self._question is not None

    @property
    def is_working(self) -> bool:
        """Whether the open question has yet to get its first answer."""
        return self.is_open and self._answered is not self._question

    @property
    def search(self) -> LongQuestion | None:
        """The open question, if it is one that may take long."""
        return self._question if isinstance(self._question, LongQuestion) else None

    def is_pending_for(self, action_id: str) -> bool:
        """Say whether an action needs an answer that is still being worked out."""
        if self.search or not self._fleet.display or self._fleet.display.view.coverage.error:
            return False
        if self._question:
            return self.pane.has_focus_within and self._answered is not self._question
        needs_answer = self.pane.has_focus_within or action_id in _NEED_THE_ANSWER
        return needs_answer and self._answered_for != self._fleet.tree.selected

    def view_changed(self) -> None:
        """React to new figures in the fleet pane's `display`."""
        self.pane.box.view = self._fleet.view
        if self.search and self.search.is_slow:
            self._show_status(self.search)
        elif self.pane.box.display and not self.search and self._search_for_typed_text():
            # What the words mean depends on the fleet's flavors and aggregates.
            self._ask_typed_text()
        elif self._question:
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

    def marks_changed(self, marked: list[str]) -> None:
        """React to a change of the hosts that are marked for a drain."""
        if marked and self._for_marked:
            self._replace(self._for_marked(marked))
            self._answer()

    def close(self) -> None:
        """Close the open question, if there is one, and describe the selected provider again."""
        if self._question:
            self.open(None, "", "usage")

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

    def _replace(self, question: Question | None) -> None:
        """Make this the open question, and stop the search for the one before."""
        if self.search:
            self.search.cancel()
        self._question = question
        self.pane.show_status(None)

    def open(
        self,
        question: Question | None,
        title: str,
        needs: Detail = "inventories",
        for_marked: Callable[[list[str]], Question] | None = None,
    ) -> None:
        """Ask a question, or with None close the open one.

        `for_marked` gives the question to ask instead when other hosts are marked.
        """
        self._replace(question)
        self._fleet.needed, self._for_marked = needs, for_marked
        self._answered = self._answered_for = self._plan_for = None
        self.pane.box.display = False
        self._page.remove_class("-planning")
        self._page.unzoom()
        self._page.set_class(self.is_open, "-asking")
        # The space makes the answer's title a new one, so that the pane starts from its top.
        self.pane.show(Answer(title and f"{title} ", [Text("◐ Working…", "busy")]))
        if question:
            self._page.set_focus(self.pane.text)
        else:
            self.focus_fleet()
        self._fleet.reload(what_if=None, span=None)
        self._answer()

    def _answer(self) -> None:
        """Start working out the answer on a thread, once enough of the fleet has been read."""
        self.resize_pane()
        if not (self._fleet.display and self._fleet.view):
            return
        view, row, question = self._fleet.view, self._fleet.selected, self._question
        if question and (missing := view.coverage.missing_for(self._fleet.needed)):
            # While a change in the cloud is being caught up with, the last answer stays.
            if question is not self._answered or view.coverage.error:
                self.pane.show(answers.waiting(self.pane.answer.title, missing, view))
            return
        work = question or (partial(answers.provider, row) if row else lambda _: _NO_SELECTION)
        if row and not question and self.host.enabled:
            work = partial(_guests_on_map, self._fleet.display, row)
        show = partial(self._show, question, self._fleet.tree.selected)
        # A slow question must not hold up the description of the next provider.
        queue = "question" if question else "provider"
        names = self._fleet.display.host_names
        if search := self.search:
            search.prepare(view, lambda: self._page.call_later(self._show_status, search))
            self._page.update_footer()
        self._page.ask(partial(_answer_or_error, work, view, names), show, queue=queue)

    def _show(self, question: Question | None, provider: str | None, answer: Answer) -> None:
        if question is self._question:
            self._answered, self._answered_for = question, provider
            if answer.planned != self.pane.answer.planned:
                self._fleet.reload(what_if=answer.planned)
            self.pane.show(answer)
            self._page.set_class(bool(answer.plan and answer.plan.steps), "-planning")
            self.follow_step()
            if self.search:
                self._show_status(self.search)
            if question:
                self._page.update_footer()
            else:
                self.host.follow_grid()

    def _show_status(self, search: LongQuestion) -> None:
        if search is self._question and self._fleet.display:
            self.pane.show_status(search.status(self._fleet.display.view))

    def follow_step(self) -> None:
        """Draw the selected row's part of a plan on the bars, and bring its host into sight."""
        row = self.pane.selected
        self._fleet.show_span(row.span if row else None)
        if row and row.span and row.provider:
            self._fleet.tree.select(row.provider)
        elif row and row.span and row.span.plan.moves:
            self._page.call_after_refresh(self._bring_into_sight, row.span.plan.moves[0].source)

    def _bring_into_sight(self, host: str) -> None:
        """Select a host of the plan that is drawn, if it is not among the rows that are seen."""
        if self._fleet.span and host not in self._fleet.tree.visible_names:
            self._fleet.tree.select(host)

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
        self.open(lambda _: Answer(fit.TITLE), fit.TITLE)
        box.display = True
        self._page.set_focus(box)
        self._ask_typed_text()

    def action_plan(self, typed: str) -> None:
        self.action_fit(typed)
        if typed:
            self._plan_typed_text()

    def _plan_typed_text(self) -> None:
        """Plan for the servers that the box names, and go to the answer."""
        if not self.search:
            self._plan_for = self.pane.box.value
            self._ask_typed_text()
        self.pane.take_focus()

    def answer_typed_text(self) -> None:
        """Replace the open question with what the query box now holds."""
        if self.pane.box.value != self._typed:
            self._ask_typed_text()

    def _search_for_typed_text(self) -> LongQuestion | None:
        typed, view = self.pane.box.value, self.pane.box.view
        return plan_answers.search_for_words(typed, view, typed == self._plan_for) if view else None

    def _ask_typed_text(self) -> None:
        typed, search = self.pane.box.value, self._search_for_typed_text()
        self._replace(search or partial(fit.fit, typed))
        self._typed, needed = typed, self._fleet.needed
        self._fleet.needed = "consumers" if search else Capacity.detail_for(typed)
        if self._fleet.needed != needed:
            self._fleet.reload()
        self._answer()

    def complete_fit(self) -> list[str]:
        return list(self._fleet.view.flavors) if self._fleet.view else []

    complete_stranded = complete_plan = complete_fit

    def action_headroom(self) -> None:
        self.open(answers.headroom, "Headroom")

    def action_stranded(self, flavor: str) -> None:
        self.open(partial(answers.stranded, flavor), "Stranded")

    def action_audit(self) -> None:
        self.open(answers.audit, "Audit", "consumers")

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


def _answer_or_error(question: Question, view: FleetView, names: HostNames) -> Answer:
    try:
        answer = question(view)
    except StackviewError as error:
        return Answer("No answer", [Text(f"✖ {error}", "bad")])
    return replace(answer, lines=[*answer.lines, *answers.warnings(view)]).shortened(names)
