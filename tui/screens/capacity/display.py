"""Following the books. Reading blocks, so it is done on a thread, one read at a time."""

import gc
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from stackview.engine import Detail, Engine, FleetView, Gauge, Plan, ProviderRow, Tile

from ...wording import clean

_MANY_PROVIDERS = 3000
_FREEZES_BETWEEN_COLLECTIONS = 50

PlannedAmounts = Mapping[str, Mapping[str, int]]


@dataclass(frozen=True, slots=True)
class ViewOptions:
    """How the fleet is to be shown. A `what_if` takes the place of the `plan`."""

    sort: str | None = None
    text: str = ""
    heat_class: str | None = None
    hosts_only: bool = False
    # Roots that are the other way from what `hosts_only` says.
    flipped: frozenset[str] = frozenset()
    plan: Plan | None = None
    what_if: PlannedAmounts = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ReadPriorities:
    """What is to be read of a real cloud, beyond its usage."""

    detail: Detail = "usage"
    chosen: Sequence[str] = ()
    seen: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class FleetDisplay:
    view: FleetView
    options: ViewOptions
    by_name: Mapping[str, ProviderRow]
    classes: Sequence[str]
    totals: Mapping[str, Gauge]
    # The rows to draw, and for each child the branch that leads to it.
    names: Sequence[str]
    branches: Mapping[str, str]
    folded: frozenset[str]
    label_width: int
    cells_unknown: bool
    tiles: Sequence[Tile]
    # False once the books have moved on from those that the plan was made for.
    plan_is_current: bool


def row_label(row: ProviderRow) -> str:
    return f"cell {row.cell}" if row.kind == "cell" else clean(row.name)


def row_notes(row: ProviderRow, view: FleetView) -> str:
    if not view.coverage.has("usage", row.name):
        return "not read yet"
    notes = ["disabled"] * ("COMPUTE_STATUS_DISABLED" in row.traits)
    notes += ["cells unknown"] * row.cells_unknown + ["shared"] * (row.kind == "shared")
    return ", ".join(notes)


class DisplayLoader:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._seen: object = None
        self._last: FleetDisplay | None = None
        self._drawing: _DisplayBuilder | None = None
        self._freezes = 0

    def read(self, wishes: ViewOptions, attention: ReadPriorities) -> FleetDisplay:
        """The same object as before, if nothing has changed."""
        engine, last = self._engine, self._last
        seen: object
        if engine.capacity.is_remote:
            view = engine.capacity.poll(attention.detail, attention.chosen, attention.seen)
            seen = view.revision
        else:
            # A server has its allocation before its stack has recorded whose it is.
            seen = (engine.capacity.revision(), engine.change_token())
            view = last.view if last and seen == self._seen else engine.capacity.view()
        if last is None or view is not last.view or wishes != last.options:
            if not (self._drawing and self._drawing.matches(view, wishes)):
                self._drawing = _DisplayBuilder(view, wishes)
            last = self._drawing.build(wishes)
        if seen != self._seen and len(last.by_name) > _MANY_PROVIDERS:
            self._hide_from_collector()
        self._seen, self._last = seen, last
        return last

    def apply_filter(self, picture: FleetDisplay, text: str) -> FleetDisplay:
        """It reads nothing, and is quick enough for the screen's own thread."""
        drawing, wishes = self._drawing, replace(picture.options, text=text)
        if text != picture.options.text and drawing and drawing.matches(picture.view, wishes):
            return drawing.build(wishes)
        return picture

    def _hide_from_collector(self) -> None:
        """A pass of the cycle collector over a large fleet holds up the keys for 0.4 s."""
        self._freezes += 1
        if self._freezes % _FREEZES_BETWEEN_COLLECTIONS == 0:
            # Other things are frozen with it, and may since have become garbage.
            gc.unfreeze()
            gc.collect()
        gc.freeze()


class _DisplayBuilder:
    """What the order, the filter and the folds do not change, and so need not work out again."""

    def __init__(self, view: FleetView, wishes: ViewOptions) -> None:
        self._view, self._plan, self._what_if = view, wishes.plan, wishes.what_if
        self._of_plan = _planned_changes(wishes.plan, view.report().by_name)
        self._report = view.report(wishes.what_if or self._of_plan)
        rows = self._report.rows()
        # The first filter builds an index, which no key should wait for.
        self._report.roots(text="any")
        self._totals, self._branches = self._report.totals, _branches(rows)
        self._trees: dict[str, list[str]] = {}
        for row in rows:
            self._trees.setdefault(row.root, []).append(row.name)
        self._parents = frozenset(root for root, names in self._trees.items() if len(names) > 1)
        widths = (2 * row.depth + len(row_label(row)) + len(row_notes(row, view)) for row in rows)
        self._label_width = max(widths, default=0)
        self._cells_unknown = any(row.cells_unknown for row in rows)

    def matches(self, view: FleetView, wishes: ViewOptions) -> bool:
        return view is self._view and wishes.plan is self._plan and wishes.what_if == self._what_if

    def build(self, wishes: ViewOptions) -> FleetDisplay:
        report, sort = self._report, wishes.sort
        # A class may have left the fleet since it was chosen.
        known = ("name", "allocated", *report.classes)
        if sort and sort.removeprefix("-").removeprefix("free:") not in known:
            sort = None
        parents = self._parents
        folded = parents - wishes.flipped if wishes.hosts_only else parents & wishes.flipped
        roots = report.roots(sort, wishes.text)
        trees = [(root,) if root in folded else self._trees[root] for root in roots]
        return FleetDisplay(
            self._view,
            wishes,
            report.by_name,
            report.classes,
            self._totals,
            list(chain.from_iterable(trees)),
            self._branches,
            folded,
            self._label_width,
            self._cells_unknown,
            report.heat_map(wishes.heat_class, sort, wishes.text),
            self._of_plan is not None,
        )


def _planned_changes(plan: Plan | None, rows: Mapping[str, ProviderRow]) -> PlannedAmounts | None:
    planned: dict[str, dict[str, int]] = {}
    for use in plan.fit.usage if plan else ():
        now = rows[use.provider].own.get(use.resource_class) if use.provider in rows else None
        if now is None or now.allocated != use.before:
            return None
        if use.after != use.before:
            planned.setdefault(use.provider, {})[use.resource_class] = use.after - use.before
    return planned or None


def _branches(rows: Sequence[ProviderRow]) -> dict[str, str]:
    last_child = {row.parent: row.name for row in rows}
    branches: dict[str, str] = {}
    for row in rows:
        if row.parent is not None:
            trunk = branches.get(row.parent, "").replace("├", "│").replace("└", " ")
            branches[row.name] = trunk + ("└ " if last_child[row.parent] == row.name else "├ ")
    return branches
