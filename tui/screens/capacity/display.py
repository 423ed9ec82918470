"""Reading the fleet on a background thread, and arranging it into the rows and tiles to draw."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TYPE_CHECKING

from stackview.engine import Detail, Engine, FleetView, HostMap, PlannedChange, ProviderRow

from ...host_names import HostNames
from ...wording import clean
from .gauges import format_ratio, overcommit

if TYPE_CHECKING:
    from stackview.engine import MovePlan, Plan

_MANY_PROVIDERS = 3000
_FIRST_TREES = 50
_FREEZES_BETWEEN_COLLECTIONS = 50


@dataclass(frozen=True, slots=True, eq=False)
class PlanSpan:
    """Some steps of a plan of moves, to draw on the fleet as the earlier steps leave it.

    `view` is the one that the plan was made for, and `label` says which steps these are.
    """

    view: FleetView
    plan: MovePlan
    start: int
    stop: int
    label: str

    def drawn(self) -> tuple[FleetView, PlannedChange]:
        """Return the fleet before the first of the steps, and what they change. It blocks."""
        view = self.view
        if self.start:
            view = replace(view, fleet=self.plan.fleet_after(view.fleet, self.start))
        return view, self.plan.change(self.start, self.stop)


@dataclass(frozen=True, slots=True)
class ViewOptions:
    """How the fleet is to be shown. A `span` or a `what_if` is drawn in place of the `plan`."""

    sort: str | None = None
    text: str = ""
    grid_class: str | None = None
    hosts_only: bool = False
    # The roots that are folded although `hosts_only` is off, or unfolded although it is on.
    flipped: frozenset[str] = frozenset()
    plan: Plan | None = None
    what_if: PlannedChange | None = None
    span: PlanSpan | None = None


def row_label(row: ProviderRow, names: HostNames) -> str:
    return f"cell {row.cell}" if row.kind == "cell" else clean(names.shorten(row.name))


def row_notes(row: ProviderRow, view: FleetView, spellings: Mapping[str, str] = {}) -> str:
    """Return a provider's flags as text. `spellings` has other words for some of the flags."""
    flags = row.flags if view.coverage.has("usage", row.name) else ["not read yet"]
    return ", ".join(spellings.get(flag, flag) for flag in flags)


class FleetDisplay:
    """A view of the fleet, arranged for drawing. It does not change once it is built.

    `names` are the providers to draw, in order. `plan_is_current` is false once the fleet differs
    from the one that the plan was made for. Unless `is_complete`, the view has only the hosts and
    their usage, and no question may be asked of it.
    """

    def __init__(self, view: FleetView, options: ViewOptions, is_complete: bool = True) -> None:
        self.is_complete = is_complete
        planned = view.planned_by(options.plan) if options.plan else None
        self.view, self.plan_is_current = view, planned is not None
        self._planned = options.what_if or planned
        if options.span:
            view, self._planned = options.span.drawn()
        self.has_planned = bool(self._planned)
        # `self.view` is always the fleet as it is now, which is what questions are asked of.
        self._drawn = view
        self._report = report = view.report(self._planned)
        self.by_name, self.classes, self.totals = report.by_name, report.classes, report.totals
        self._layout = layout = view.fleet.layout
        self._trees = {
            root: [member.name for member in tree.members] for root, tree in layout.trees.items()
        }
        self._parents = frozenset(layout.children.keys() & layout.trees.keys())
        self.host_count = len(layout.hosts)
        self.cell_count = sum(len(tree.cells) for tree in layout.hosts.values())
        self.host_names = names = HostNames.of(layout.hosts)
        # Until the rest is read, the names' column is only as wide as the first trees need.
        measured = _unlike_trees(view, names) if is_complete else islice(self._trees, _FIRST_TREES)
        rows = [self.by_name[name] for root in measured for name in self._trees[root]]
        widths = [(2 * r.depth + len(row_label(r, names)), len(row_notes(r, view))) for r in rows]
        self.name_width = max((name for name, _ in widths), default=0)
        self.label_width = max(map(sum, widths), default=0)
        self.cells_unknown = any(row.cells_unknown for row in rows)
        # How wide each class's overcommit is, with a space before it.
        self.ratio_widths = {
            cls: _ratio_width(cls, report.ratios(cls), rows) for cls in self.classes
        }
        self._arrange(options)

    def branch(self, row: ProviderRow) -> str:
        """Return the tree lines to draw before a provider's name."""
        if row.parent is None:
            return ""
        trunk = self.branch(self.by_name[row.parent]).replace("├", "│").replace("└", " ")
        return trunk + ("└ " if self._layout.children[row.parent][-1].name == row.name else "├ ")

    def prepare_filter(self) -> None:
        """Build the filter's index, so that no key has to wait for it. It blocks."""
        self._report.prepare_filter()

    def host_map(self, host: str) -> HostMap:
        """Return a host's map, with what is planned. It blocks."""
        return self._drawn.host_map(host, self._planned)

    def with_options(self, options: ViewOptions) -> FleetDisplay:
        """Return the same view under other options, or this very object if they are the same.

        Changing only the order, the filter or the folds is quick enough for the screen's thread.
        """
        if options == self.options:
            return self
        was = self.options
        if options.plan is not was.plan or (options.what_if, options.span) != (
            was.what_if,
            was.span,
        ):
            return FleetDisplay(self.view, options, self.is_complete)
        changed = copy(self)
        changed._arrange(options)
        return changed

    def _arrange(self, options: ViewOptions) -> None:
        sort, parents = options.sort, self._parents
        # A class may have left the fleet since it was chosen.
        known = ("name", "allocated", *self.classes)
        if sort and sort.removeprefix("-").removeprefix("free:") not in known:
            sort = None
        self.options = options
        self.folded = parents - options.flipped if options.hosts_only else parents & options.flipped
        roots = self._report.roots(sort, options.text)
        trees = [(root,) if root in self.folded else self._trees[root] for root in roots]
        self.names = list(chain.from_iterable(trees))
        self.tiles = self._report.fleet_grid(options.grid_class, sort, options.text)


class DisplayLoader:
    """Reads the fleet from the engine, and reuses the last result for as long as it is current."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._revision: object = None
        self._last: FleetDisplay | None = None
        self._freezes = 0

    def read(
        self, options: ViewOptions, detail: Detail, selected: Sequence[str], visible: Sequence[str]
    ) -> FleetDisplay:
        """Return the fleet as it is now, which is the last result if nothing has changed.

        It blocks. The arguments after `options` are those of `Capacity.poll`.
        """
        capacity, last = self._engine.capacity, self._last
        revision: object
        if capacity.is_remote:
            view = capacity.poll(detail, selected, visible)
            revision = view.revision
        elif not last and len((view := capacity.local_usage()).fleet.providers) > _MANY_PROVIDERS:
            # A large fleet is shown before its guests and flavors are read.
            self._last = FleetDisplay(view, options, is_complete=False)
            self._hide_from_collector()
            return self._last
        else:
            # A server has its allocation before its stack has recorded that it owns the server.
            revision = (capacity.revision(), self._engine.change_token())
            view = last.view if last and revision == self._revision else capacity.view()
        if last and view is last.view:
            self._last = last.with_options(options)
        else:
            self._last = FleetDisplay(view, options)
        if last:  # The first frame does not wait for this.
            self._last.prepare_filter()
        if revision != self._revision and len(self._last.by_name) > _MANY_PROVIDERS:
            self._hide_from_collector()
        self._revision = revision
        return self._last

    def _hide_from_collector(self) -> None:
        """Exempt a large fleet from garbage collection, since each pass delays keys by 0.4 s."""
        self._freezes += 1
        if self._freezes % _FREEZES_BETWEEN_COLLECTIONS == 0:
            # Other objects are frozen with the fleet, and may since have become garbage.
            gc.unfreeze()
            gc.collect()
        gc.freeze()


def _ratio_width(cls: str, ratios: Iterable[float], rows: Iterable[ProviderRow]) -> int:
    """Return the width of the widest of these ratios, and of those that `rows` show for a class.

    A NUMA cell without inventories has a ratio only in its row.
    """
    texts = [*map(format_ratio, ratios)]
    texts += (overcommit(row.usage[cls]) for row in rows if cls in row.usage)
    return max((len(text) + 1 for text in texts if text), default=0)


def _unlike_trees(view: FleetView, names: HostNames) -> Iterable[str]:
    """Return the root of one tree of each shape. Trees of one shape have labels of equal width."""
    layout, unread = view.fleet.layout, view.coverage.unread.get("usage", ())
    shapes = {}
    for root, tree in layout.trees.items():
        members = [
            (
                len(member.name),
                names.domain in member.name,
                tree.cell_numbers.get(member.name),
                len(layout.children.get(member.name, ())),
                member.traits,
                member.name in unread,
            )
            for member in tree.members
        ]
        shapes[root in layout.hosts, tree.cells_unknown, *members] = root
    return shapes.values()
