"""The fleet as rows, bars and a heat map, and as CSV."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple

from ..model.errors import Refused, did_you_mean
from ..placement.fleet import Fleet
from ..placement.gc_pause import gc_paused
from ..placement.providers import CELL_CLASSES, DISK, Allocation, Provider, describe_amount

_FIRST_CLASSES = (*CELL_CLASSES, DISK)
_DIGITS = re.compile(r"([0-9]+)")


class Gauge(NamedTuple):
    """One bar. `planned` is what a plan would add, or take away if negative."""

    total: int
    reserved: int
    capacity: int
    allocated: int
    planned: int
    free: int
    """Of a sum of providers, one that is over capacity takes nothing from the others."""

    @property
    def share(self) -> float:
        """Allocated over capacity: above 1 when over capacity."""
        return self.allocated / (self.capacity or 1)

    @property
    def ratio(self) -> float:
        """How far the capacity is overcommitted."""
        return self.capacity / ((self.total - self.reserved) or 1)


# Most of a large fleet's gauges are alike, and sharing them keeps it in the processor's cache.
_gauge = lru_cache(maxsize=8192)(Gauge)


class ProviderRow(NamedTuple):
    """`own` is the provider's inventories, and `usage` adds those of everything below it.

    `kind` is `host`, `cell`, `shared` or `provider`.
    """

    name: str
    parent: str | None
    root: str
    depth: int
    kind: str
    cell: int | None
    cells_unknown: bool
    zone: str | None
    traits: frozenset[str]
    aggregates: frozenset[str]
    generation: int
    own: Mapping[str, Gauge]
    usage: Mapping[str, Gauge]

    @property
    def share(self) -> float:
        """That of its fullest class."""
        return max((usage.share for usage in self.usage.values()), default=0.0)


class Tile(NamedTuple):
    """A host in the heat map. A share is None where the class is absent."""

    host: str
    share: float | None
    cells: tuple[float | None, ...]


class UsageReport:
    """Every provider's row, grouped by tree with parents first."""

    @gc_paused()
    def __init__(self, fleet: Fleet) -> None:
        self._fleet = fleet
        self._planned: Mapping[str, Mapping[str, int]] = {}
        present = fleet.layout.classes
        self.classes = [cls for cls in _FIRST_CLASSES if cls in present]
        self.classes += sorted(present.difference(_FIRST_CLASSES))
        self._trees = {root: self._rows_of(root) for root in fleet.layout.trees}
        self.by_name = {row.name: row for tree in self._trees.values() for row in tree}
        self._words: dict[str, str] = {}
        # A filter is typed letter by letter, over the same order and the same tiles.
        self._orders: dict[str | None, list[str]] = {}
        self._last_found: tuple[str | None, str, Sequence[str]] = (None, "", ())
        self._tiles: dict[str | None, dict[str, Tile]] = {}

    @property
    def totals(self) -> dict[str, Gauge]:
        summed = _sum_gauges(tree[0].usage for tree in self._trees.values())
        return {cls: summed[cls] for cls in self.classes}

    def with_planned(self, planned: Mapping[str, Mapping[str, int]]) -> "UsageReport":
        """A copy that shows a plan's change, by provider and class."""
        twin = copy(self)
        twin._planned, twin._orders, twin._tiles = planned, {}, {}
        roots = {self.by_name[name].root for name in planned if name in self.by_name}
        changed = {root: twin._rows_of(root) for root in roots}
        twin._trees = self._trees | changed
        twin.by_name = self.by_name | {row.name: row for tree in changed.values() for row in tree}
        return twin

    def rows(self, sort: str | None = None, text: str = "") -> list[ProviderRow]:
        """Whole trees in which each word of `text` is part of a name, trait, aggregate or class.

        `sort` is `name`, `allocated` (fullest first), a class (fullest first) or `free:CLASS`
        (most free first); a leading `-` reverses it. Without it, the fleet's own order holds.
        """
        return [row for root in self.roots(sort, text) for row in self._trees[root]]

    @gc_paused()
    def heat_map(
        self, resource_class: str | None = None, sort: str | None = None, text: str = ""
    ) -> list[Tile]:
        """Each host's share of one class, or of its fullest."""

        def share(row: ProviderRow) -> float | None:
            if resource_class is None:
                return row.share
            return row.usage[resource_class].share if resource_class in row.usage else None

        if resource_class not in self._tiles:
            self._tiles[resource_class] = {
                root: Tile(root, share(top), tuple(share(r) for r in below if r.cell is not None))
                for root, (top, *below) in self._trees.items()
                if top.kind == "host"
            }
        return list(filter(None, map(self._tiles[resource_class].get, self.roots(sort, text))))

    def roots(self, sort: str | None = None, text: str = "") -> Sequence[str]:
        """Those of the trees that `rows` gives."""
        if sort not in self._orders:
            order = list(self._trees)
            if sort is not None:
                key = self._sort_key(sort.removeprefix("-"))
                order.sort(key=lambda root: key(self.by_name[root]), reverse=sort.startswith("-"))
            self._orders[sort] = order
        roots: Sequence[str] = self._orders[sort]
        text = text.lower()
        # Another letter can only narrow what was found.
        last_sort, last_text, found = self._last_found
        if last_text and sort == last_sort and text.startswith(last_text):
            if text == last_text:
                return found
            roots = found
        for word in text.split():
            known = self._words or {root: _search_text(tree) for root, tree in self._trees.items()}
            self._words, roots = known, [root for root in roots if word in known[root]]
        self._last_found = sort, text, roots
        return roots

    def _sort_key(self, sort: str) -> Callable[[ProviderRow], tuple[object, ...]]:
        cls = sort.removeprefix("free:")
        if sort == "name":
            return lambda row: tuple(
                int(part) if index % 2 else part
                for index, part in enumerate(_DIGITS.split(row.name))
            )
        if sort == "allocated":
            return lambda row: (-row.share,)
        if cls not in self.classes:
            choices = ["name", "allocated", *self.classes, *(f"free:{c}" for c in self.classes)]
            hint = did_you_mean(sort, choices) or "; use name, allocated, CLASS or free:CLASS"
            raise Refused(f"cannot sort by '{sort}'{hint}")
        if sort == cls:
            return lambda row: (-row.usage[cls].share if cls in row.usage else 1,)
        return lambda row: (-row.usage[cls].free if cls in row.usage else 1,)

    def _rows_of(self, root: str) -> list[ProviderRow]:
        layout = self._fleet.layout
        tree, is_host = layout.trees[root], root in layout.hosts
        depths: dict[str | None, int] = {None: -1}
        for member in tree.members:
            depths[member.name] = depths[member.parent] + 1
        rows: dict[str, ProviderRow] = {}
        for member in reversed(tree.members):
            name = member.name
            usage = own = self._own(member)
            if children := layout.children.get(name):
                usage = _sum_gauges([own, *(rows[child.name].usage for child in children)])
            kind = "shared" if name in layout.sharing else "provider"
            if is_host and (name == root or name in tree.cell_numbers):
                kind = "host" if name == root else "cell"
            rows[name] = ProviderRow(
                name,
                member.parent,
                root,
                depths[name],
                kind,
                tree.cell_numbers.get(name),
                kind == "host" and not tree.cells,
                tree.zone if is_host else tree.root.zone,
                member.traits,
                member.aggregates,
                self._fleet.providers[name].generation,
                own,
                usage,
            )
        return list(rows.values())[::-1]

    def _own(self, provider: Provider) -> dict[str, Gauge]:
        room, planned = self._fleet.available[provider.name], self._planned.get(provider.name, {})
        own = {}
        for cls, item in provider.inventories.items():
            capacity, free = item.capacity, room[cls]
            own[cls] = _gauge(
                item.total,
                item.reserved,
                capacity,
                capacity - free,
                planned.get(cls, 0),
                max(free, 0),
            )
        return own


def _sum_gauges(parts: Iterable[Mapping[str, Gauge]]) -> dict[str, Gauge]:
    by_class: dict[str, list[Gauge]] = {}
    for part in parts:
        for cls, usage in part.items():
            by_class.setdefault(cls, []).append(usage)
    return {
        cls: found[0] if len(found) == 1 else _gauge(*map(sum, zip(*found, strict=True)))
        for cls, found in by_class.items()
    }


def _search_text(tree: Sequence[ProviderRow]) -> str:
    names = (name for row in tree for name in (row.name, *row.traits, *row.aggregates, *row.own))
    return " ".join([*names, f"zone:{tree[0].zone}" if tree[0].zone else ""]).lower()


def describe_allocation(allocation: Allocation) -> str:
    """Such as `cn-1_numa0: 4 VCPU, 8 GiB; cn-1: 40 GB disk`."""
    return "; ".join(
        f"{name}: {', '.join(describe_amount(cls, amount) for cls, amount in amounts.items())}"
        for name, amounts in allocation.items()
    )


_COLUMNS = (
    *("provider", "parent", "root", "kind", "zone", "resource_class"),
    *Gauge._fields,
    *("percent", "traits", "aggregates"),
)


def inventory_records(rows: Iterable[ProviderRow]) -> Iterator[dict[str, object]]:
    """One record for each inventory, so that adding up a column counts nothing twice."""
    for row in rows:
        place = (row.name, row.parent, row.root, row.kind, row.zone)
        names = (sorted(row.traits), sorted(row.aggregates))
        figures: list[tuple[object, ...]] = [
            (cls, *usage, round(100 * usage.share, 1)) for cls, usage in row.own.items()
        ]
        for part in figures or [(None,) * (len(Gauge._fields) + 2)]:
            yield dict(zip(_COLUMNS, (*place, *part, *names), strict=True))


def to_csv(rows: Iterable[ProviderRow]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS)
    writer.writerows(map(_escape_formula, record.values()) for record in inventory_records(rows))
    return text.getvalue()


def _escape_formula(value: object) -> object:
    """A spreadsheet runs a cell that starts like a formula, even a quoted one."""
    text = " ".join(value) if isinstance(value, list) else value
    if isinstance(text, str) and text.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{text}"
    return text
