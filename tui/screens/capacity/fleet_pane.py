"""The fleet side of the Capacity page: the provider tree and the fleet grid, kept up to date."""

import time
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from rich.text import Text

from stackview.engine import Capacity, Detail, FleetView, ProviderRow, counted

from ...actions import Action, declare, key_hint, shared
from ...debouncer import Debouncer
from ...widgets.cached_border import Frame
from ...widgets.drawing import set_title
from ...widgets.text_viewer import TextViewer
from ...wording import clean, format_duration
from ..dialogs import Option, Pick
from ..page import Page
from .display import DisplayLoader, FleetDisplay, PlanSpan, ViewOptions
from .export import export
from .fleet_grid import FleetGrid, legend
from .gauges import short_label
from .tree import ProviderTree

if TYPE_CHECKING:
    from .questions import Questions

_STALE_SECONDS = 5
# A fleet that is slow to read is read less often, so that keys keep most of the processor.
_PAUSE_PER_SECOND_OF_READING = 2


class FleetPane:
    """Reads the fleet in the background, draws it, and has the keys that sort, fold and mark it.

    Set `listener` before the page is mounted.
    """

    listener: "Questions"
    ACTIONS = declare(
        "capacity",
        Action("mark", "space", "mark", "Mark this host for a drain, or unmark it", 4),
        Action("mark_all", "asterisk", "mark all", "Mark every host that passes the filter"),
        Action("map", "m", "grid", "Show the fleet grid at full size, or go back", 5, "grid"),
        Action("sort", "s", "sort", "Choose the order of the hosts", 6, "sort", "KEY"),
        Action("reverse", "S", "reverse", "Reverse the order"),
        Action("export", "E", "export", "Save a report as CSV or JSON", 7, "export", "FILE"),
        Action("classes", "v", "next classes", "Show other resource classes", 12),
        shared("fold", "Hide what is below this host"),
        shared("unfold", "Show what is below this host"),
        Action("fold_all", "o", "hosts only", "Show only the hosts, or their NUMA cells too", 13),
        Action("forget", "P", "hide preview", "Take the last preview off the bars", 14),
        Action("go", "", "provider", "Go to a provider", command="provider", argument="NAME"),
    )

    def __init__(self, page: Page) -> None:
        self._page, self._is_remote = page, page.engine.capacity.is_remote
        self.tree, self.grid = ProviderTree(self._is_remote), FleetGrid()
        self.heading = TextViewer(id="heading", classes=None)
        self.heading.can_focus = False
        self.frame = Frame("fleet", self.heading, self.tree)
        self.display: FleetDisplay | None = None
        self.cursor_pause = Debouncer(page, self.follow_cursor)
        # The provider to select once it has been read.
        self.jump_target: str | None = None
        # The guest to show on that provider's map, if its map is to be opened.
        self._jump_guest: str | None = None
        # How much of a real cloud the open question needs.
        self.needed: Detail = "usage"
        # The name of the file to export to, while an export waits for the rest of the fleet.
        self._export_to: str | None = None
        self._loader, self._options = DisplayLoader(page.engine), ViewOptions()
        self._read_at = self._next_read_at = 0.0
        self._error = ""

    @property
    def selected(self) -> ProviderRow | None:
        return self.display.by_name.get(self.tree.selected or "") if self.display else None

    @property
    def marked_hosts(self) -> list[str]:
        """The marked hosts that pass the filter, by name. No key acts on those that it hides."""
        marked = self.tree.marked
        if marked and self.display and self.display.options.text:
            marked = marked.intersection(self.display.names)
        return sorted(marked)

    @property
    def view(self) -> FleetView | None:
        """The view that questions are asked of, once it has been read."""
        return self.display.view if self.display and self.display.is_complete else None

    @property
    def is_opening(self) -> bool:
        """Whether the first read has yet to end."""
        return not (self.display or self._error)

    @property
    def has_failed(self) -> bool:
        """Whether there is no `view`, and the last attempt to read one failed."""
        return self.view is None and bool(self._error)

    @property
    def _missing_for_export(self) -> str | None:
        """What has to be read before a report can be exported, if anything."""
        return self.view.coverage.missing_for("aggregates") if self.view else "the aggregates"

    @property
    def rows_are_pending(self) -> bool:
        """Whether a read is under way that may put the cursor on another provider."""
        if self._error:
            return False
        if self.display is None or self.jump_target:
            return True
        shown, wanted = self.display.options, self._options
        return replace(shown, plan=wanted.plan, what_if=wanted.what_if, span=wanted.span) != wanted

    @property
    def span(self) -> PlanSpan | None:
        """The steps of a plan that are drawn on the bars, or are about to be."""
        return self._options.span

    def show_span(self, span: PlanSpan | None) -> None:
        """Draw some steps of a plan on the bars, or with None the fleet as it is now."""
        if span is not self.span:
            self.reload(span=span)

    def poll(self) -> None:
        """Read the fleet again if that is due, and otherwise update its age in the title."""
        is_due = time.monotonic() >= self._next_read_at and not self.cursor_pause.is_pending
        if self._page.is_current and is_due:
            self.reload()
        elif self._page.is_current:
            self.show_titles()

    def resume(self) -> None:
        """Read the fleet now that the page is in front, unless the first read is under way."""
        if not (self.is_opening and self._next_read_at):
            self.reload()

    def reload(self, **changes: Any) -> None:
        """Read the fleet in the background and draw it, with these changes to `ViewOptions`."""
        self._options = replace(self._options, plan=self._page.shell.previewed_plan, **changes)
        self._next_read_at, detail = float("inf"), self.needed
        by_aggregate = Capacity.detail_for(self._page.filter_text) == "aggregates"
        if (by_aggregate or self._export_to is not None) and detail != "consumers":
            detail = "aggregates"
        selected = [self.tree.selected] if self.tree.selected else []
        read = partial(self._loader.read, self._options, detail, selected, self.tree.visible_names)
        self._page.ask(read, partial(self._show, time.monotonic()), failed=self._fail, queue="read")

    def _fail(self, error: Exception) -> None:
        if self.jump_target:
            self._page.shell.show_error(error, f"{self.jump_target} cannot be shown")
            self._page.stop_waiting()
        self._error, self._next_read_at = clean(error) or type(error).__name__, 0
        if self.view is None:
            self.listener.first_read_failed(self._error)
        self.show_titles()

    def _show(self, asked_at: float, display: FleetDisplay) -> None:
        self._read_at, self._error = time.monotonic(), ""
        # The first read of a real cloud is slow only because of signing in.
        spent = self._read_at - asked_at if self.display or not self._is_remote else 0
        self._next_read_at = self._read_at + spent * _PAUSE_PER_SECOND_OF_READING
        self._draw(display.with_options(replace(display.options, text=self._options.text)))
        if self.jump_target and display.is_complete and display.options == self._options:
            name, self.jump_target = self.jump_target, None
            if not self.tree.select(display.host_names.full_name(name)):
                self._page.shell.show_error(f"There is no provider '{name}'")
            elif self._jump_guest is not None:
                self.listener.open_map(self._jump_guest)
        if self._export_to is not None and not self._missing_for_export:
            file, self._export_to = self._export_to, None
            export(self._page, display, file)
        self.show_titles()
        self._page.release_painting()
        if not display.is_complete:
            # Reading the rest at once would hold up the frame that shows the hosts.
            self.tree.call_after_refresh(self.reload)

    def _draw(self, display: FleetDisplay) -> None:
        was, self.display, app = self.display, display, self._page.shell
        if display is was:
            return
        app.host_names = display.host_names
        self.tree.show(display)
        if was and was.options.sort != display.options.sort:
            self.tree.action_first()
        if not display.plan_is_current and app.previewed_plan is display.options.plan:
            app.previewed_plan = None
        self.set_marks(frozenset(filter(display.by_name.__contains__, self.tree.marked)))
        if was is None or display.view is not was.view:
            self.listener.view_changed()
        if display.names and was and was.options.text != display.options.text:
            self.cursor_pause.trigger(typing=True)
        elif not (display.names and self.cursor_pause.is_pending):
            self.follow_cursor()

    def redraw(self) -> None:
        """Repaint the tree, its heading, the titles and the footer, without reading anything."""
        self.tree.refresh()
        self.heading.show(self.tree.heading())
        self.show_titles()
        self._page.update_footer()

    def show_titles(self) -> None:
        """Put the source, age and view options in the borders of the tree and the fleet grid."""
        error = self._error
        if not (display := self.display):
            set_title(self.frame, Text(f"✖ {error}", "bad") if error else "Providers")
            self.tree.set_empty_text(f"{error}. stackview will try again." if error else "Reading…")
            return
        domain = f" in {display.host_names.domain[1:]}" * bool(display.host_names.domain)
        source = clean(f"{_host_count(display, domain)} · {display.view.source}")
        if span := display.options.span:
            made = "as planned" + f" at {span.view.read_at.astimezone():%H:%M:%S}" * self._is_remote
            title = Text.assemble(f"{source} · ", (made, "accent"))
        elif self._is_remote:
            title = _remote_title(source, display.view, error)
        elif (age := time.monotonic() - self._read_at) > _STALE_SECONDS or error:
            stale = f"{format_duration(age)} old" + f" ✖ {error}" * bool(error)
            title = Text.assemble((stale, "warn"), f" · {source}")
        else:
            title = Text.assemble(f"{source} · ", ("live", "ok"))
        set_title(self.frame, title, self._subtitle(display))
        grid_class = display.options.grid_class
        heading = f"Fleet grid · {short_label(grid_class) if grid_class else 'fullest class'}"
        heading += " per NUMA cell" if display.tiles and display.tiles[0].cells else " per host"
        if tile := self.grid.selected:
            share = "has none" if tile.share is None else f"{tile.share:.0%}"
            heading += f" · {clean(display.host_names.shorten(tile.host))} {share}"
        set_title(self.grid, heading, legend())

    def _subtitle(self, display: FleetDisplay) -> Text:
        options = display.options
        notes = [f"/{clean(options.text)}"] * bool(options.text)
        notes += [f"by {options.sort}"] * bool(options.sort)
        if marked := len(self.tree.marked):
            hidden = marked - len(self.marked_hosts)
            notes.append(f"✱ {marked - hidden:,} marked" + f", {hidden:,} hidden" * bool(hidden))
        if more := self.tree.classes_left_out:
            others = f" and {len(more) - 1} more" * (len(more) > 1)
            notes.append(f"{key_hint('capacity.classes')} shows {short_label(more[0])}{others}")
        notes += ["? cells unknown"] * self.tree.abbreviates
        if self._export_to is not None:
            notes.append(f"to export, reading {self._missing_for_export}")
        if options.span:
            notes.append("□ " * (options.span.stop > options.span.start) + options.span.label)
        elif options.what_if:
            notes.append("□ what if")
        elif options.plan and display.plan_is_current:
            notes.append(f"□ preview of {clean(options.plan.stack)}")
        subtitle = Text.assemble((" · ".join(notes), "accent"))
        for meaning in _legend(display) if display.names else ():
            if subtitle.cell_len + len(meaning) + 8 <= self.frame.outer_size.width:
                subtitle.append("  " * bool(subtitle) + meaning, "muted")
        return subtitle

    def follow_cursor(self) -> None:
        """Bring the fleet grid, the titles and the listener up to date with the tree's cursor."""
        if display := self.display:
            self.grid.show(display.tiles, display.host_names, bool(display.options.text))
        if not self.grid.has_focus or self.grid.selected is None:
            self.grid.select(self.selected.root if self.selected else None)
        self.show_titles()
        self.listener.cursor_stopped()

    def show_provider(self, name: str, guest: str | None = None) -> None:
        """Select a provider, after clearing the filter and the folds that might hide it.

        With a `guest`, open the host's map at that guest.
        """
        self.listener.close()
        self.listener.host.close()
        self.jump_target, self._jump_guest, self._page.filter_text = name, guest, ""
        self._page.unzoom()
        self._page.set_focus(self.tree)
        self.reload(text="", hosts_only=False, flipped=frozenset())

    def apply_filter(self) -> None:
        """Narrow the rows to the page's filter at once, without waiting for a read."""
        text = self._page.filter_text
        self._options = replace(self._options, text=text)
        if self.display:
            self._draw(self.display.with_options(replace(self.display.options, text=text)))
        # A real cloud may have to be asked for what the filter names.
        if not self.display or self._is_remote:
            self.reload()

    def complete_go(self) -> list[str]:
        return list(self.display.by_name) if self.display else []

    def action_go(self, name: str) -> None:
        if name:
            self.show_provider(name)
        else:
            self._page.action_filter()

    def set_marks(self, marked: frozenset[str]) -> None:
        """Replace the set of hosts that are marked for a drain."""
        if marked != self.tree.marked:
            self.tree.marked = self.grid.marked = marked
            self.grid.redraw()
            self.listener.marks_changed(self.marked_hosts)
        self.redraw()

    def can_mark(self) -> bool:
        return self.selected is not None and self._page.focused in (self.tree, self.grid)

    can_mark_all = can_fold = can_unfold = can_mark

    def action_mark(self) -> None:
        tile = self.grid.selected if self.grid.has_focus else None
        if self.selected:
            self.set_marks(self.tree.marked ^ {tile.host if tile else self.selected.root})

    def action_mark_all(self) -> None:
        hosts = {tile.host for tile in self.display.tiles} if self.display else set()
        marked = self.tree.marked
        self.set_marks(marked - hosts if hosts <= marked else marked | hosts)

    def can_map(self) -> bool:
        return not self.listener.host.enabled

    can_sort = can_reverse = can_fold_all = can_map

    def action_map(self) -> None:
        if self.grid.has_class("-zoomed"):
            self._page.unzoom()
        else:
            self._page.zoom(self.grid)

    def _sort_keys(self) -> dict[str, str]:
        keys = {"allocated": "fullest first, in any class", "name": "by name"}
        for cls in self.display.classes if self.display else ():
            keys |= {cls: "fullest first", f"free:{cls}": "most free first"}
        return keys | {"none": "as they were loaded"}

    def complete_sort(self) -> list[str]:
        return list(self._sort_keys())

    def action_sort(self, key: str) -> None:
        keys = self._sort_keys()
        if key.removeprefix("-") in keys:
            self.reload(sort=None if key.removeprefix("-") == "none" else key)
        else:
            options = [Option(name, name, meaning) for name, meaning in keys.items()]
            error = f"There is no order '{clean(key)}'." if key else ""
            Pick("Sort", options, error).open(self.action_sort)

    def action_reverse(self) -> None:
        sort = self._options.sort or "name"
        self.reload(sort=sort[1:] if sort.startswith("-") else f"-{sort}")

    def can_classes(self) -> bool:
        return self.can_map() and (self.grid.has_focus or bool(self.tree.classes_left_out))

    def action_classes(self) -> None:
        if self.grid.has_focus and self.display:
            choices, now = [None, *self.display.classes], self._options.grid_class
            after = choices.index(now) + 1 if now in choices else 0
            self.reload(grid_class=choices[after % len(choices)])
        else:
            self.tree.next_classes()
            self.redraw()

    def action_fold(self, fold: bool = True) -> None:
        if row := self.selected:
            others = self._options.flipped - {row.root}
            self.tree.select(row.root if fold else row.name)
            self.reload(flipped=others if fold == self._options.hosts_only else others | {row.root})

    def action_unfold(self) -> None:
        self.action_fold(False)

    def action_fold_all(self) -> None:
        if self.selected:
            self.tree.select(self.selected.root)
        self.reload(hosts_only=not self._options.hosts_only, flipped=frozenset())

    def can_forget(self) -> bool:
        return self._page.shell.previewed_plan is not None

    def action_forget(self) -> None:
        self._page.shell.previewed_plan = None
        self.reload()

    def can_export(self) -> bool:
        return self.display is None or bool(self.display.names)

    def action_export(self, name: str) -> None:
        if self.display and not self._missing_for_export:
            export(self._page, self.display, name)
        else:
            self._export_to = name
            self.reload()


def _host_count(display: FleetDisplay, domain: str) -> str:
    """Say how many hosts and cells there are, or how many hosts pass the filter."""
    hosts = counted(display.host_count, "host") + domain
    if display.options.text:
        return f"{len(display.tiles):,} of {hosts}"
    return hosts + f", {counted(display.cell_count, 'NUMA cell')}" * bool(display.cell_count)


def _legend(display: FleetDisplay) -> list[str]:
    """Return the meanings of the marks that the bars have, with the most needed first."""
    meanings = ["→ afterwards"] * display.has_planned + ["■ allocated", "· free"]
    meanings += ["N:1 overcommit"] * any(display.ratio_widths.values())
    return meanings + ["× reserved"] * any(total.reserved for total in display.totals.values())


def _remote_title(source: str, view: FleetView, error: str) -> Text:
    """Return the title for a real cloud. Its age and any error come first, to be seen whole."""
    age = f"{int(view.age)}s old" if view.age < 60 else f"{format_duration(view.age)} old"
    if error := error or clean(view.coverage.error):
        return Text.assemble((f"{age} ✖ {error} · ", "warn"), source)
    unread = len(view.coverage.unread.get("usage", ()))
    left = f" · {counted(unread, 'provider')} not read yet" * bool(unread)
    return Text.assemble((age, "ok"), (left, "busy"), f" · {source}")
