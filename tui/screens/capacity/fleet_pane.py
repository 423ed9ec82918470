"""The Capacity screen's view of the fleet: the tree and the map, kept up with the books."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from rich.text import Text
from textual.widget import Widget

from stackview.engine import Capacity, Detail, FleetView, ProviderRow

from ...actions import Action, declare, key_hint, shared
from ...debouncer import Debouncer
from ...widgets.cached_border import Frame
from ...widgets.drawing import set_title
from ...widgets.text_viewer import TextViewer
from ...wording import SHADE_LEGEND, clean, count, format_duration
from ..dialogs import Option, Pick
from ..page import Page
from .display import DisplayLoader, FleetDisplay, ReadPriorities, ViewOptions
from .export import export
from .gauges import short_label
from .heat_map import HeatMap
from .tree import ProviderTree

# A real cloud's figures arrive piece by piece.
_POLL_SECONDS, _REMOTE_POLL_SECONDS, _STALE_SECONDS = 1, 0.5, 5
# A fleet that is slow to read is read less often, so that keys keep most of the processor.
_REST_FOR_EACH_SECOND_OF_READING = 2
_LEGEND = "█ allocated  ▒ planned  ░ free  ╳ reserved  × overcommit"


class FleetPage(Page):
    """A subclass lays out the panes, and is told of new books and of the cursor's rest."""

    FILTERS = True
    ACTIONS = declare(
        "capacity",
        Action("mark", "space", "mark", "Mark this host for a what-if drain, or unmark it", 4),
        Action("mark_all", "asterisk", "mark all", "Mark every host that passes the filter"),
        Action("map", "m", "map", "Show the heat map at full size, or go back", 5, "map"),
        Action("sort", "s", "sort", "Choose the order of the hosts", 6, "sort", "KEY"),
        Action("reverse", "S", "reverse", "Reverse the order"),
        Action("export", "E", "export", "Save a report as CSV or JSON", 7, "export", "FILE"),
        Action("classes", "v", "classes", "Turn to other classes, in the tree or the map", 12),
        shared("fold", "Hide what is below this host"),
        shared("unfold", "Show what is below this host"),
        Action("fold_all", "o", "hosts only", "Show only the hosts, or their cells too", 13),
        Action("forget", "P", "forget plan", "Take the last preview off the bars", 14),
        Action("go", "", "provider", "Go to a provider", command="provider", argument="NAME"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.providers, self.heat_map = ProviderTree(self.engine.capacity.is_remote), HeatMap()
        self.frame = Frame("fleet")
        self.heading = TextViewer(id="heading", classes=None)
        self.heading.can_focus = False
        self.picture: FleetDisplay | None = None
        self._ledger, self._wishes = DisplayLoader(self.engine), ViewOptions()
        self.settling = Debouncer(self, self.settled)
        self._heading_for: str | None = None
        self._checked_at = self._rest_until = 0.0
        self._fault = ""
        self._titles: object = None
        # How much of a real cloud the question on screen needs, and a file that waits for it.
        self.needed: Detail = "usage"
        self._export_to: str | None = None

    def books_changed(self) -> None:
        raise NotImplementedError

    def books_unread(self, fault: str) -> None:
        raise NotImplementedError

    @property
    def selected(self) -> ProviderRow | None:
        return self.picture.by_name.get(self.providers.selected or "") if self.picture else None

    def on_mount(self) -> None:
        remote = self.engine.capacity.is_remote
        self.set_interval(_REMOTE_POLL_SECONDS if remote else _POLL_SECONDS, self._poll)

    def on_screen_resume(self) -> None:
        self.wish()

    def on_provider_tree_resized(self) -> None:
        self._redraw()

    def _poll(self) -> None:
        if (
            self.is_current
            and time.monotonic() >= self._rest_until
            and not self.settling.is_pending
        ):
            self.wish()
        elif self.is_current:
            self._show_titles()

    def wish(self, **changes: Any) -> None:
        """Read again, with these changes to what is shown."""
        self._wishes = replace(self._wishes, plan=self.shell.previewed_plan, **changes)
        self._rest_until = float("inf")
        shown = partial(self._show, time.monotonic())
        read = partial(self._ledger.read, self._wishes, self._attention())
        self.ask(read, shown, failed=self._fail, queue="books")

    def _attention(self) -> ReadPriorities:
        detail = self.needed
        by_aggregate = Capacity.detail_for(self.filter_text) == "aggregates"
        if (by_aggregate or self._export_to is not None) and detail != "consumers":
            detail = "aggregates"
        chosen = [self.providers.selected] if self.providers.selected else []
        return ReadPriorities(detail, chosen, self.providers.visible_names)

    @property
    def rows_are_pending(self) -> bool:
        """Whether a reading is on its way that may put the cursor on another provider."""
        if self._fault:
            return False
        if self.picture is None or self._heading_for:
            return True
        shown, wanted = self.picture.options, self._wishes
        return replace(shown, plan=wanted.plan, what_if=wanted.what_if) != wanted

    def stop_waiting(self) -> None:
        super().stop_waiting()
        self._heading_for = None

    def _fail(self, error: Exception) -> None:
        if self._heading_for:
            self.shell.show_error(error, f"{self._heading_for} cannot be shown")
            self.stop_waiting()
        self._fault, self._rest_until = clean(error) or type(error).__name__, 0
        if self.picture is None:
            self.books_unread(self._fault)
        self._show_titles()

    def _show(self, asked_at: float, picture: FleetDisplay) -> None:
        now, was = time.monotonic(), self.picture
        self._checked_at, self._fault = now, ""
        # The first look at a real cloud is slow because of signing in.
        spent = now - asked_at if was or not self.engine.capacity.is_remote else 0
        self._rest_until = now + spent * _REST_FOR_EACH_SECOND_OF_READING
        self._draw(self._ledger.apply_filter(picture, self._wishes.text))
        if self._heading_for and picture.options == self._wishes:
            name, self._heading_for = self._heading_for, None
            if not self.providers.select(name):
                self.shell.show_error(f"There is no provider '{name}'")
        if self._export_to is not None and not picture.view.coverage.missing_for("aggregates"):
            file, self._export_to = self._export_to, None
            export(self, picture, file)
        self._show_titles()

    def _draw(self, picture: FleetDisplay) -> None:
        if picture is not (was := self.picture):
            self.picture = picture
            self.providers.show(picture)
            if was and was.options.sort != picture.options.sort:
                self.providers.action_first()
            if not picture.plan_is_current and self.shell.previewed_plan is picture.options.plan:
                self.shell.previewed_plan = None
            self.set_marks(frozenset(filter(picture.by_name.__contains__, self.providers.marked)))
            if was is None or picture.view is not was.view:
                self.books_changed()
            if was and was.options.text != picture.options.text:
                self.settling.trigger(typing=True)
            elif not self.settling.is_pending:
                self.settled()

    def _redraw(self) -> None:
        self.providers.refresh()
        self.heading.show(self.providers.heading())
        self._show_titles()
        self.update_footer()

    def _show_titles(self) -> None:
        if not (picture := self.picture):
            set_title(self.frame, Text(f"✖ {self._fault}", "bad") if self._fault else "Providers")
            self.providers.set_empty_text(
                f"{self._fault}. It is tried again." if self._fault else "Reading…"
            )
            return
        wishes, age = picture.options, time.monotonic() - self._checked_at
        title = Text(f"{count(len(picture.tiles), 'host')} · {clean(picture.view.source)} · ")
        if self.engine.capacity.is_remote:
            title = _remote_title(title, picture.view, self._fault)
        elif self._fault or age > _STALE_SECONDS:
            title.append(
                f"{format_duration(age)} old" + f" ✖ {self._fault}" * bool(self._fault), "warn"
            )
        else:
            title.append("live", "ok")
        notes = [f"/{clean(wishes.text)}"] * bool(wishes.text)
        notes += [f"by {wishes.sort}"] * bool(wishes.sort)
        notes += [f"{len(self.providers.marked):,} marked"] * bool(self.providers.marked)
        if more := self.providers.classes_left_out:
            notes.append(f"{key_hint('capacity.classes')}: {more} more")
        notes += ["? cells unknown"] * self.providers.abbreviates
        if self._export_to is not None:
            notes.append(f"to export, reading {picture.view.coverage.missing_for('aggregates')}")
        if wishes.what_if:
            notes.append("▒ what if")
        elif wishes.plan and picture.plan_is_current:
            notes.append(f"▒ preview of {clean(wishes.plan.stack)}")
        legend = Text(" · ".join(notes), "accent")
        if legend.cell_len + len(_LEGEND) + 10 <= self.frame.outer_size.width:
            legend = Text.assemble(legend, "  " * bool(notes), (_LEGEND, "muted"))
        of = short_label(wishes.heat_class) if wishes.heat_class else "fullest class"
        heat = f"Heat map · {of}"
        if tile := self.heat_map.selected:
            share = "has none" if tile.share is None else f"{tile.share:.0%}"
            heat += f" · {clean(tile.host)} {share}"
        if (title, legend, heat) != self._titles:
            self._titles = (title, legend, heat)
            set_title(self.frame, title, legend)
            set_title(self.heat_map, heat, SHADE_LEGEND)

    def settled(self) -> None:
        if self.picture:
            self.heat_map.show(self.picture.tiles, keep_height=bool(self.picture.options.text))
        if not self.heat_map.has_focus or self.heat_map.selected is None:
            self.heat_map.select(self.selected.root if self.selected else None)
        self._show_titles()

    def set_focus(
        self, widget: Widget | None, scroll_visible: bool = True, from_app_focus: bool = False
    ) -> None:
        # The map follows the tree only while it lacks the focus, so it must catch up first.
        if widget is self.heat_map and self.focused is not widget:
            self.settled()
        super().set_focus(widget, scroll_visible, from_app_focus)

    def on_heat_map_moved(self, event: HeatMap.Moved) -> None:
        self.providers.select(event.host)
        self._show_titles()
        if event.chosen:
            self.unzoom()
            self.set_focus(self.providers)

    def show_provider(self, name: str) -> None:
        """Select it, whatever the filter and the folds were hiding."""
        self._heading_for, self.filter_text = name, ""
        self.unzoom()
        self.set_focus(self.providers)
        self.wish(text="", hosts_only=False, flipped=frozenset())

    def filter_changed(self) -> None:
        self._wishes = replace(self._wishes, text=self.filter_text)
        if self.picture:
            self._draw(self._ledger.apply_filter(self.picture, self.filter_text))
        drawn = self.picture and self.picture.options.text == self.filter_text
        # A real cloud may have to be asked for what the filter names.
        if not drawn or self.engine.capacity.is_remote:
            self.wish()

    def complete_go(self) -> list[str]:
        return list(self.picture.by_name) if self.picture else []

    def action_go(self, name: str) -> None:
        if name:
            self.show_provider(name)
        else:
            self.action_filter()

    def set_marks(self, marked: frozenset[str]) -> None:
        if marked != self.providers.marked:
            self.providers.marked = self.heat_map.marked = marked
            self.heat_map.redraw()
        self._redraw()

    def can_mark(self) -> bool:
        return self.selected is not None and self.focused in (self.providers, self.heat_map)

    can_mark_all = can_fold = can_unfold = can_mark

    def action_mark(self) -> None:
        tile = self.heat_map.selected if self.heat_map.has_focus else None
        if self.selected:
            self.set_marks(self.providers.marked ^ {tile.host if tile else self.selected.root})

    def action_mark_all(self) -> None:
        hosts = frozenset(tile.host for tile in self.picture.tiles) if self.picture else frozenset()
        marked = self.providers.marked
        self.set_marks(marked - hosts if hosts <= marked else marked | hosts)

    def action_map(self) -> None:
        if self.heat_map.has_class("-zoomed"):
            self.unzoom()
        else:
            self.zoom(self.heat_map)

    def unzoom(self) -> bool:
        from_map = self.heat_map.has_class("-zoomed")
        was = super().unzoom()
        if from_map:
            self.set_focus(self.providers)
        return was

    def _orders(self) -> dict[str, str]:
        orders = {"allocated": "fullest first, in any class", "name": "by name"}
        for cls in self.picture.classes if self.picture else ():
            orders |= {cls: "fullest first", f"free:{cls}": "most free first"}
        return orders | {"none": "as they were loaded"}

    def complete_sort(self) -> list[str]:
        return list(self._orders())

    def action_sort(self, key: str | None) -> None:
        orders = self._orders()
        if key and key.removeprefix("-") in orders:
            self.wish(sort=None if key.endswith("none") else key)
        elif key is not None:
            options = [Option(name, name, meaning) for name, meaning in orders.items()]
            fault = f"There is no order '{clean(key)}'." if key else ""
            self.app.push_screen(Pick("Sort", options, fault), self.action_sort)

    def action_reverse(self) -> None:
        sort = self._wishes.sort or "name"
        self.wish(sort=sort[1:] if sort.startswith("-") else f"-{sort}")

    def can_classes(self) -> bool:
        return self.heat_map.has_focus or self.providers.classes_left_out > 0

    def action_classes(self) -> None:
        if self.heat_map.has_focus and self.picture:
            choices, now = [None, *self.picture.classes], self._wishes.heat_class
            after = choices.index(now) + 1 if now in choices else 0
            self.wish(heat_class=choices[after % len(choices)])
        else:
            self.providers.next_classes()
            self._redraw()

    def _fold(self, folded: bool) -> None:
        if row := self.selected:
            others = self._wishes.flipped - {row.root}
            self.providers.select(row.root if folded else row.name)
            self.wish(flipped=others if folded == self._wishes.hosts_only else others | {row.root})

    def action_fold(self) -> None:
        self._fold(True)

    def action_unfold(self) -> None:
        self._fold(False)

    def action_fold_all(self) -> None:
        if self.selected:
            self.providers.select(self.selected.root)
        self.wish(hosts_only=not self._wishes.hosts_only, flipped=frozenset())

    def can_forget(self) -> bool:
        return self.shell.previewed_plan is not None

    def action_forget(self) -> None:
        self.shell.previewed_plan = None
        self.wish()

    def action_export(self, name: str) -> None:
        if self.picture and not self.picture.view.coverage.missing_for("aggregates"):
            export(self, self.picture, name)
        else:
            self._export_to = name
            self.wish()


def _remote_title(start: Text, view: FleetView, fault: str) -> Text:
    """What is wrong comes first, where a narrow pane cannot cut it off."""
    age = f"{int(view.age)}s old" if view.age < 60 else f"{format_duration(view.age)} old"
    if fault := fault or clean(view.coverage.error):
        return Text.assemble((f"{age} ✖ {fault} · ", "warn"), start[:-3])
    unread = len(view.coverage.unread.get("usage", ()))
    left = f" · {count(unread, 'provider')} not read yet" * bool(unread)
    return Text.assemble(start, (age, "ok"), (left, "busy"))
