"""The Capacity screen: the fleet on one side, and the answer to a question on the other."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.widget import Widget
from textual.widgets import Input

from stackview.engine import Capacity, Detail, FleetView, StackviewError

from ...actions import Action, declare, shared
from ...widgets.row_list import RowList
from . import answers, fit
from .answer_pane import AnswerContent, AnswerPane
from .fleet_pane import FleetPage

_Question = Callable[[FleetView], AnswerContent]
# The actions that need neither the selected provider nor the answer that is shown.
_NEED_NO_SELECTION = (
    *("capacity.fit", "capacity.headroom", "capacity.stranded", "capacity.audit"),
    *("capacity.export", "capacity.go", "page.filter", "page.back"),
)
# Those that go into the answer. Any other needs it only while it has the focus.
_NEED_THE_ANSWER = ("pane.choose", "pane.describe", "page.next_pane", "page.previous_pane")


class CapacityPage(FleetPage):
    AUTO_FOCUS = "#providers"
    DEFAULT_CSS = """
    CapacityPage #halves { height: 1fr; layout: horizontal; }
    CapacityPage #left, CapacityPage #fleet, CapacityPage #providers { width: 1fr; height: 1fr; }
    CapacityPage #heading { height: 2; }
    CapacityPage #map { height: auto; max-height: 30%; overflow-x: hidden; }
    CapacityPage #answer { width: 38%; max-width: 80; height: 1fr; }
    CapacityPage #answer Input { margin: 0 1 1 1; background: $surface; }
    CapacityPage #text { height: auto; max-height: 50%; }
    CapacityPage #columns { height: 1; margin-top: 1; }
    CapacityPage #entries { height: 1fr; }
    CapacityPage #note { height: auto; max-height: 35%; border-top: solid $border-blurred; }
    CapacityPage .-text-only #text { height: 1fr; max-height: 100%; }
    CapacityPage .-text-only #columns, CapacityPage .-text-only #entries { display: none; }
    CapacityPage #note.-blank, CapacityPage.-short #map { display: none; }
    CapacityPage.-short #columns { margin-top: 0; }
    CapacityPage.-narrow #halves { layout: vertical; }
    CapacityPage.-narrow #answer { width: 1fr; max-width: 100%; height: 40%; }
    CapacityPage.-narrow.-short.-asking #left { display: none; }
    CapacityPage.-narrow.-short.-asking #answer { height: 1fr; }
    CapacityPage.-narrow.-short #answer { height: 7; }
    CapacityPage.-narrow.-short #answer.-brief #note { display: none; }
    CapacityPage.-narrow.-short #answer.-brief #text { display: none; }
    CapacityPage.-narrow.-short #answer.-brief.-text-only #text { display: block; }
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

    def __init__(self) -> None:
        super().__init__()
        self._pane = AnswerPane()
        # With none, the pane describes the selected provider.
        self._question: _Question | None = None
        self._draining = False
        self._answered_last: _Question | None = None
        # The provider that was selected when the answer on the screen was asked for.
        self._answered_for: str | None = None

    def compose_body(self) -> ComposeResult:
        with Container(id="halves"):
            with Vertical(id="left"):
                with self.frame:
                    yield from (self.heading, self.providers)
                yield self.heat_map
            yield self._pane

    def is_loading(self, action: Action | None) -> bool:
        id = action.id if action else ""
        if id in _NEED_NO_SELECTION or (self._pane.box.has_focus and not id):
            return False
        if self.rows_are_pending:
            return True
        if not self.picture or self.picture.view.coverage.error:
            return False
        if self._question:
            return self._pane.has_focus_within and self._answered_last is not self._question
        needs_answer = self._pane.has_focus_within or id in _NEED_THE_ANSWER
        return needs_answer and self._answered_for != self.providers.selected

    def books_changed(self) -> None:
        self._pane.box.flavors = self.complete_fit()
        if self._question:
            self._answer()

    def books_unread(self, fault: str) -> None:
        if self._question:
            self._pane.show(AnswerContent(self._pane.sheet.title, [Text(f"✖ {fault}", "bad")]))

    def settled(self) -> None:
        super().settled()
        if not self._question:
            self._answer()

    def _pose(
        self, question: _Question | None, title: str = "", needs: Detail = "inventories"
    ) -> None:
        self._question, self._draining = question, False
        self._answered_last = self._answered_for = None
        self.needed = needs if question else "usage"
        self._pane.box.display = title == fit.TITLE
        self.unzoom()
        self.set_class(question is not None, "-asking")
        self._pane.show(
            AnswerContent("" if question is None else title + " ", [Text("◐ Working…", "busy")])
        )
        self.set_focus(self._pane.text if question else self.providers)
        self.wish(what_if={})
        self._answer()

    def _answer(self) -> None:
        self._pane.set_class(not (self._question or self._pane.has_class("-zoomed")), "-brief")
        row, question = self.selected, self._question
        work = question or (partial(answers.provider, row) if row else lambda _: AnswerContent(""))
        if (
            self.picture
            and question
            and (left := self.picture.view.coverage.missing_for(self.needed))
        ):
            # While a change in the cloud is being caught up with, the last answer stays.
            if question is not self._answered_last or self.picture.view.coverage.error:
                self._pane.show(answers.waiting(self._pane.sheet.title, left, self.picture.view))
        elif self.picture:
            # A slow question must not hold up the description of the next provider.
            queue = "question" if question else "provider"
            shown = partial(self._answered, question, self.providers.selected)
            self.ask(partial(_sheet, work, self.picture.view), shown, queue=queue)

    def _answered(
        self, question: _Question | None, provider: str | None, sheet: AnswerContent
    ) -> None:
        if question is self._question:
            self._answered_last, self._answered_for = question, provider
            if sheet.planned != self._pane.sheet.planned:
                self.wish(what_if=sheet.planned)
            self._pane.show(sheet)
            if question:
                self.update_footer()

    def on_row_list_highlighted(self, event: RowList.Highlighted) -> None:
        if event.rows is self.providers:
            self.settling.trigger(typing=isinstance(self.focused, Input))

    async def on_row_list_chosen(self, event: RowList.Chosen) -> None:
        entry = self._pane.selected
        if event.rows is self.providers:
            if self._question:
                self._pose(None)
            self._pane.enter()
        elif entry and entry.resource:
            self.app.call_later(self.shell.show_resource, *entry.resource)
        elif entry and entry.flavor:
            self.action_fit(entry.flavor)
        elif entry and entry.provider:
            self.show_provider(entry.provider)
        elif entry:
            self.shell.show_toast("It belongs to no stack.")

    def show_provider(self, name: str) -> None:
        if self._question:
            self._pose(None)
        super().show_provider(name)

    def action_fit(self, typed: str) -> None:
        box = self._pane.box
        if typed:
            box.put(typed)
        self._pose(partial(fit.fit, box.value), fit.TITLE, Capacity.detail_for(box.value))
        self.set_focus(box)

    def complete_fit(self) -> list[str]:
        return list(self.picture.view.flavors) if self.picture else []

    complete_stranded = complete_fit

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self._pane.box and event.input.display:
            self._question = partial(fit.fit, event.value)
            self.needed = Capacity.detail_for(event.value)
            self._answer()

    def action_headroom(self) -> None:
        self._pose(answers.headroom, "Headroom")

    def action_stranded(self, flavor: str) -> None:
        self._pose(partial(answers.stranded, flavor), "Stranded")

    def action_audit(self) -> None:
        self._pose(answers.audit, "Audit", "consumers")

    def can_drain(self) -> bool:
        return bool(self.selected or self.providers.marked)

    def action_drain(self) -> None:
        hosts = sorted(self.providers.marked or ([self.selected.root] if self.selected else ()))
        self._pose(partial(answers.drain, hosts), "What if", "consumers")
        self._draining = True

    def set_marks(self, marked: frozenset[str]) -> None:
        changed = marked != self.providers.marked
        super().set_marks(marked)
        if changed and marked and self._draining:
            self._question = partial(answers.drain, sorted(marked))
            self._answer()

    def action_describe(self) -> None:
        if not self.unzoom():
            self.zoom(self._pane)
            self._pane.enter()

    def zoom(self, pane: Widget) -> None:
        """A table is zoomed together with its heading."""
        whole = next(node for node in (pane, self._pane, self.frame) if _frames(node, pane))
        super().zoom(whole)
        self._pane.set_class(not (self._question or whole is self._pane), "-brief")
        self.set_focus(pane)

    def unzoom(self) -> bool:
        described = self._pane.has_class("-zoomed") and not self._question
        was = super().unzoom()
        if described:
            self._pane.add_class("-brief")
            self.set_focus(self.providers)
        return was

    def action_copy(self) -> None:
        if self._pane.has_focus_within:
            self.app.copy_to_clipboard(self._pane.as_text)
        elif self.selected:
            self.app.copy_to_clipboard(self.selected.name)

    def action_back(self) -> None:
        if self.unzoom():
            return
        if self._question:
            self._pose(None)
        elif self.focused is not self.providers:
            self.set_focus(self.providers)
        elif self.providers.marked and not self.filter_text:
            self.set_marks(frozenset())
        else:
            super().action_back()


def _frames(outer: Widget, inner: Widget) -> bool:
    return outer.has_class("pane") and outer in inner.ancestors_with_self


def _sheet(question: _Question, view: FleetView) -> AnswerContent:
    try:
        sheet = question(view)
    except StackviewError as error:
        return AnswerContent("No answer", [Text(f"✖ {error}", "bad")])
    return replace(sheet, lines=[*sheet.lines, *answers.caveats(view)])
