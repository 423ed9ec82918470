"""A fleet's usage as rows, bars and a fleet grid, and as records for CSV or JSON."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple

from ..model.errors import Refused, did_you_mean
from ..model.gc_pause import gc_paused
from ..placement import Allocation, CellState, Fleet, Provider, describe_amounts
from ..placement.layout import HostTree
from ..placement.names import CELL_CLASSES, DISABLED_TRAIT, DISK, MEMORY, PCPU, VCPU
from .tree_sums import TreeSums

_MOST_WITH_CELLS = 400
_FIRST_CLASSES = (*CELL_CLASSES, DISK)
_DIGITS = re.compile(r"([0-9]+)")


class Gauge(NamedTuple):
    """The figures behind one usage bar. `planned` is what a plan would add, or free if negative."""

    total: int
    reserved: int
    capacity: int
    allocated: int
    planned: int
    free: int
    """In a sum of providers, one that is over capacity counts as having nothing free."""

    @property
    def share(self) -> float:
        """The fraction of the capacity that is allocated, which is above 1 when over capacity."""
        return self.allocated / (self.capacity or 1)

    @property
    def ratio(self) -> float:
        """The allocation ratio, by which the capacity is overcommitted."""
        return self.capacity / ((self.total - self.reserved) or 1)


# Most of a large fleet's gauges are alike, and sharing them keeps it in the processor's cache.
_gauge = lru_cache(maxsize=8192)(Gauge)


class ProviderRow(NamedTuple):
    """One provider in a usage report.

    `own` has the provider's own inventories, and `usage` adds those of its descendants. For a cell
    without inventories, `usage` has Nova's figures. `kind` is `host`, `cell`, `shared` or
    `provider`.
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
    own: Mapping[str, Gauge]
    usage: Mapping[str, Gauge]

    @property
    def share(self) -> float:
        """The allocated fraction of the provider's fullest resource class."""
        return max((usage.share for usage in self.usage.values()), default=0.0)

    @property
    def flags(self) -> list[str]:
        """Those of `disabled`, `cells unknown` and `shared` that apply to the provider."""
        flags = ["disabled"] * (DISABLED_TRAIT in self.traits)
        return flags + ["cells unknown"] * self.cells_unknown + ["shared"] * (self.kind == "shared")


class Tile(NamedTuple):
    """One host in the fleet grid: the allocated fraction of the host and of each cell.

    A fraction is None where the resource class is absent. `cells` is None in a grid of more than
    400 hosts, which has no room for them.
    """

    host: str
    share: float | None
    cells: tuple[float | None, ...] | None


class _RowsByName(Mapping[str, ProviderRow]):
    """Every provider's row, by its name. A tree's rows are built when one is first asked for."""

    def __init__(self, fleet: Fleet, build: Callable[[str], list[ProviderRow]]) -> None:
        self._fleet, self._build = fleet, build
        self._built: dict[str, ProviderRow] = {}

    def __getitem__(self, name: str) -> ProviderRow:
        if name not in self._built:
            rows = self._build(self._fleet.providers[name].root)
            self._built.update({row.name: row for row in rows})
        return self._built[name]

    def __contains__(self, name: object) -> bool:
        return name in self._fleet.providers

    def __iter__(self) -> Iterator[str]:
        return (
            member.name for tree in self._fleet.layout.trees.values() for member in tree.members
        )

    def __len__(self) -> int:
        return len(self._fleet.providers)


class UsageReport:
    """A row of usage figures for every provider of a fleet, which can be sorted and filtered.

    A screen shows a few dozen rows of a fleet that may have tens of thousands, so rows are built
    only when they are asked for. The totals, the orders and the fleet grid need none.
    """

    def __init__(self, fleet: Fleet) -> None:
        self._fleet, self._sums = fleet, TreeSums(fleet)
        self._planned: Mapping[str, Mapping[str, int]] = {}
        present = fleet.layout.classes
        self.classes = [cls for cls in _FIRST_CLASSES if cls in present]
        self.classes += sorted(present.difference(_FIRST_CLASSES))
        self.by_name: Mapping[str, ProviderRow] = _RowsByName(fleet, _RowBuilder(fleet, {}).rows_of)
        # A filter is typed letter by letter, so the orders, the last result and the tiles are
        # cached.
        self._orders: dict[str | None, list[str]] = {}
        self._last_found: tuple[str | None, str, Sequence[str]] = (None, "", ())
        self._tiles: dict[str | None, dict[str, Tile]] = {}
        self._search_texts: dict[str, str] = {}

    @property
    def totals(self) -> dict[str, Gauge]:
        """The whole fleet's usage, by resource class."""
        planned: Counter[str] = Counter()
        for name in self._planned.keys() & self._fleet.providers.keys():
            for cls in self._fleet.providers[name].inventories:
                planned[cls] += self._planned[name].get(cls, 0)
        totals = {}
        for cls in self.classes:
            total, reserved, capacity, allocated, free = self._sums.of_fleet(cls)
            totals[cls] = Gauge(total, reserved, capacity, allocated, planned[cls], free)
        return totals

    def ratios(self, resource_class: str) -> set[float]:
        """Return the allocation ratios of a class, of single providers and of whole trees."""
        return self._sums.ratios(resource_class)

    def with_planned(self, planned: Mapping[str, Mapping[str, int]]) -> "UsageReport":
        """Return a copy whose gauges show a planned change, given by provider and class."""
        clone = copy(self)
        clone._planned = planned
        clone.by_name = _RowsByName(self._fleet, _RowBuilder(self._fleet, planned).rows_of)
        return clone

    @gc_paused()
    def rows(self, sort: str | None = None, text: str = "") -> list[ProviderRow]:
        """Return the rows of the trees that match the filter `text`, with parents first.

        A tree matches if each word is part of a name, trait, aggregate or class in it. `sort` is
        `name`, `allocated` (fullest first), a class (fullest first) or `free:CLASS` (most free
        first), and a leading `-` reverses it. Without it, the fleet's own order holds.
        """
        trees, rows = self._fleet.layout.trees, self.by_name
        return [rows[one.name] for root in self.roots(sort, text) for one in trees[root].members]

    @gc_paused()
    def fleet_grid(
        self, resource_class: str | None = None, sort: str | None = None, text: str = ""
    ) -> list[Tile]:
        """Return a tile for each matching host, for one resource class or else for its fullest."""

        def share(row: ProviderRow) -> float | None:
            if resource_class is None:
                return row.share
            return row.usage[resource_class].share if resource_class in row.usage else None

        def with_cells(tile: Tile) -> Tile:
            below = (self.by_name[member.name] for member in hosts[tile.host].members[1:])
            return tile._replace(cells=tuple(share(row) for row in below if row.cell is not None))

        hosts = self._fleet.layout.hosts
        if resource_class not in self._tiles:
            shares = self._sums.shares(resource_class)
            self._tiles[resource_class] = {h: Tile(h, shares.get(h), None) for h in hosts}
        tiles = list(filter(None, map(self._tiles[resource_class].get, self.roots(sort, text))))
        return tiles if len(tiles) > _MOST_WITH_CELLS else list(map(with_cells, tiles))

    def roots(self, sort: str | None = None, text: str = "") -> Sequence[str]:
        """Return the names of the root providers that match `text`, sorted as in `rows`."""
        if sort not in self._orders:
            order = list(self._fleet.layout.trees)
            if sort is not None:
                order.sort(key=self._sort_key(sort.removeprefix("-")), reverse=sort.startswith("-"))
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
            self.prepare_filter()
            known = self._search_texts
            roots = [root for root in roots if word in known[root]]
        self._last_found = sort, text, roots
        return roots

    def prepare_filter(self) -> None:
        """Build the index that a filter searches, unless that has been done."""
        if not self._search_texts:
            layout = self._fleet.layout
            trees = layout.trees.items()
            self._search_texts.update({n: _search_text(t, n in layout.hosts) for n, t in trees})

    def _sort_key(self, sort: str) -> Callable[[str], tuple[object, ...]]:
        """Return the key by which the names of root providers are sorted."""
        cls = sort.removeprefix("free:")
        if sort == "name":
            return lambda root: tuple(
                int(part) if index % 2 else part for index, part in enumerate(_DIGITS.split(root))
            )
        if sort == "allocated":
            fullest = self._sums.shares(None)
            return lambda root: (-fullest.get(root, 0),)
        if cls not in self.classes:
            choices = ["name", "allocated", *self.classes, *(f"free:{c}" for c in self.classes)]
            hint = did_you_mean(sort, choices) or "; use name, allocated, CLASS or free:CLASS"
            raise Refused(f"cannot sort by '{sort}'{hint}")
        figures = self._sums.shares(cls) if sort == cls else self._sums.free(cls)
        return lambda root: (-figures.get(root, -1),)


class _RowBuilder:
    """Builds the rows of a fleet's trees, with a `planned` change by provider and class."""

    def __init__(self, fleet: Fleet, planned: Mapping[str, Mapping[str, int]]) -> None:
        self._fleet, self._planned = fleet, planned

    def rows_of(self, root: str) -> list[ProviderRow]:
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
                kind == "host" and bool(tree.cells_unknown),
                tree.zone if is_host else tree.root.zone,
                member.traits,
                member.aggregates,
                own,
                usage,
            )
        if is_host and not tree.cells_unknown and not all(c.inventories for c in tree.cells):
            for state in self._fleet.cells(root):
                row = rows[state.provider]
                usage = dict(self._cell_gauges(state, rows[root].usage)) | dict(row.usage)
                rows[state.provider] = row._replace(usage=usage)
        return list(rows.values())[::-1]

    def _cell_gauges(
        self, state: CellState, host: Mapping[str, Gauge]
    ) -> Iterator[tuple[str, Gauge]]:
        """Yield a cell's usage from Nova's record, for each class that its host has.

        Guests without a NUMA topology count in no cell, so no more is free than on the host.
        """
        cell, used, planned = state.cell, state.used, self._planned.get(state.provider, {})
        dedicated = cell.dedicated.bit_count()
        figures = {
            VCPU: (cell.shared.bit_count(), used.cpus),
            PCPU: (dedicated, dedicated - state.free_dedicated),
            MEMORY: (cell.memory, used.memory),
        }
        for cls, (total, held) in figures.items():
            if total and cls in host:
                capacity, change = int(total * round(host[cls].ratio, 2)), planned.get(cls, 0)
                if cls == VCPU and PCPU not in host:
                    # Without CPU sets, Placement counts pinned CPUs as VCPU too.
                    held, change = held + used.pinned.bit_count(), change + planned.get(PCPU, 0)
                free = min(max(capacity - held, 0), host[cls].free)
                yield cls, _gauge(total, 0, capacity, held, change, free)

    def _own(self, provider: Provider) -> dict[str, Gauge]:
        room, planned = self._fleet.available[provider.name], self._planned.get(provider.name, {})
        own = {}
        for cls, item in provider.inventories.items():
            capacity, free = item.capacity, room[cls]
            used, change = capacity - free, planned.get(cls, 0)
            own[cls] = _gauge(item.total, item.reserved, capacity, used, change, max(free, 0))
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


def _search_text(tree: HostTree, is_host: bool) -> str:
    words: list[str] = []
    for member in tree.members:
        words += (member.name, *member.traits, *member.aggregates, *member.inventories)
    zone = tree.zone if is_host else tree.root.zone
    return " ".join([*words, f"zone:{zone}" if zone else ""]).lower()


def describe_allocation(allocation: Allocation) -> str:
    """Format an allocation for people, such as `cn-1_numa0: 4 VCPU, 8 GiB; cn-1: 40 GB disk`."""
    return "; ".join(f"{name}: {describe_amounts(held)}" for name, held in allocation.items())


_COLUMNS = (
    *("provider", "parent", "root", "kind", "zone", "resource_class"),
    *Gauge._fields,
    *("percent", "traits", "aggregates"),
)


def inventory_records(rows: Iterable[ProviderRow]) -> Iterator[dict[str, object]]:
    """Yield one export record for each inventory, so that summing a column counts nothing twice."""
    for row in rows:
        place = (row.name, row.parent, row.root, row.kind, row.zone)
        names = (sorted(row.traits), sorted(row.aggregates))
        figures: list[tuple[object, ...]] = [
            (cls, *usage, round(100 * usage.share, 1)) for cls, usage in row.own.items()
        ]
        for part in figures or [(None,) * (len(Gauge._fields) + 2)]:
            yield dict(zip(_COLUMNS, (*place, *part, *names), strict=True))


def to_csv(rows: Iterable[ProviderRow]) -> str:
    return csv_text(_COLUMNS, (record.values() for record in inventory_records(rows)))


def csv_text(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Return a table as CSV in which no text can be taken for a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(columns)
    writer.writerows(map(_escape_formula, row) for row in rows)
    return text.getvalue()


def _escape_formula(value: object) -> object:
    """Prepare a value for CSV, with a `'` before text that starts like a formula.

    A spreadsheet would run such a cell, even if it is quoted.
    """
    text = " ".join(value) if isinstance(value, list) else value
    if isinstance(text, str) and text.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{text}"
    return text
