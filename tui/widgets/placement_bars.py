"""The side pane's usage bars for the hosts and NUMA cells that a stack or a resource is on."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING

from rich.text import Text

from stackview.engine import Engine, Stack, StackviewError, counted

from ..host_names import HostNames
from ..render import column, place_column
from ..wording import clean, format_place
from .bars import capacity_bar, class_label, format_percent

if TYPE_CHECKING:
    from stackview.engine import FleetView, Gauge, ProviderRow

_CACHE_SECONDS = 30
_CHEAP_SECONDS = 0.03
_COMPUTE = ("VCPU", "PCPU", "MEMORY_MB")


@dataclass(frozen=True, slots=True)
class PlacementBars:
    """The usage of the hosts and cells to show beside a selected stack or resource."""

    rows: list[ProviderRow]
    # What the selection holds, by provider and class.
    own: Mapping[str, Mapping[str, int]]
    left_out: int
    # For a real cloud: where these figures come from, and when they were read.
    source: str = ""
    # The rows of all the cells and hosts on which the selection holds CPUs or memory.
    used: list[ProviderRow] = field(default_factory=list)
    host_names: HostNames = field(default_factory=HostNames)

    @property
    def provider(self) -> str | None:
        """The name of the first cell or host that the selection is on, or else of its storage."""
        shown = (row.name for row in self.rows if row.name in self.own)
        return next(chain(shown, self.own), None)

    def summary_line(self, width: int) -> Text:
        """Draw the selection's usage in one line, for when there is no room for the pane."""
        if not self.used:
            return Text()
        if not self.used[1:]:
            place = self._label(self.used[0])
        elif all(row.cell is not None for row in self.used):
            place = counted(len(self.used), "NUMA cell")
        else:
            place = counted(len({row.root for row in self.used}), "host")
        line = Text(f"on {place}:")
        held = [self.own[row.name] for row in self.used]
        classes = [name for name in _COMPUTE if any(name in amounts for amounts in held)]
        each = min((width - line.cell_len) // len(classes) - 12, 10) if classes else 0
        for name in classes:
            gauges = [_gauges(row)[name] for row in self.used if name in _gauges(row)]
            capacity, allocated = sum(g.capacity for g in gauges), sum(g.allocated for g in gauges)
            own = sum(amounts.get(name, 0) for amounts in held)
            line.append(f"  {class_label(name)} ", "muted")
            if each >= 4:
                line += capacity_bar(capacity, allocated, each, own=own).append(" ")
            line.append(format_percent(allocated, capacity))
        return line

    def lines(self, width: int) -> Iterator[Text]:
        """Yield the pane's lines: a heading, a row of bars for each provider, and any notes."""
        if not self.rows:
            yield Text(self.source or "The cloud has no hosts.", "muted")
            return
        classes = [name for name in _COMPUTE if any(name in _gauges(row) for row in self.rows)]
        labels = [self._label(row) for row in self.rows]
        label_width = min(max(map(len, labels)), width // 2)
        each = min((width - label_width) // max(len(classes), 1), 28)
        heads = (column(f"{class_label(name):>5}", each, "muted") for name in classes)
        corner = "NUMA cells" * any(row.cell is not None for row in self.rows)
        yield Text.assemble((corner.ljust(label_width)[:label_width], "muted"), *heads)
        for row, label in zip(self.rows, labels, strict=True):
            own = self.own.get(row.name, {})
            line = Text.assemble(place_column(label, label_width, "bold" if own else "muted"))
            for name in classes:
                if gauge := _gauges(row).get(name):
                    share = format_percent(gauge.allocated, gauge.capacity)
                    line.append(f"{share:>5} ", "" if name in own else "muted")
                    bar = capacity_bar(
                        gauge.capacity, gauge.allocated, max(each - 6, 3), own=own.get(name, 0)
                    )
                    line += bar if each >= 9 else " " * (each - 6)
                else:
                    line.append(" " * each)
            line.no_wrap = True
            yield line
        if any(row.cells_unknown for row in self.rows):
            yield Text("? NUMA cells unknown: these are host totals", "muted")
        if self.left_out:
            yield Text(f"and {self.left_out:,} more", "muted")
        if self.source:
            yield Text(self.source, "muted")

    def _label(self, row: ProviderRow) -> str:
        name = self.host_names.shorten(row.name if row.cell is None else row.root)
        return format_place(name, [row.cell]) + " ?" * row.cells_unknown


def _gauges(row: ProviderRow) -> Mapping[str, Gauge]:
    """Return a provider's own figures. A cell may have Nova's, in place of inventories."""
    return row.usage if row.kind == "cell" else row.own


def _compute_providers(view: FleetView) -> dict[str, list[str]]:
    """Return, by host, the names of the providers that have figures for CPUs or memory."""
    found: dict[str, list[str]] = {}
    for root, tree in view.fleet.layout.hosts.items():
        for member in tree.members:
            # A cell that is described has Nova's figures, even without inventories.
            described = member.cell and not tree.cells_unknown
            if described or not member.inventories.keys().isdisjoint(_COMPUTE):
                found.setdefault(root, []).append(member.name)
    return found


def _resource_ids(stack: Stack, path: str | None) -> Iterator[str]:
    """Yield the cloud ids of a stack's resources, or of the resource at `path` and its members."""
    chosen, members = stack.resources.get(path or ""), f"{path}/" if path else ""
    among = [chosen] if chosen and not chosen.container else stack.resources.values()
    for resource in among:
        if resource is chosen or resource.path.startswith(members):
            yield from (resource.id or "", *resource.predecessors)


class PlacementReader:
    """Reads `PlacementBars` from the engine.

    It blocks, and rereads the fleet only if it changed.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._view: FleetView | None = None
        self._revision: object = None
        self._next_read_at = 0.0
        self._cached_allocation: tuple[object, Mapping[str, Mapping[str, int]]] = (None, {})
        # By host, the names of its providers that have CPUs or memory.
        self._hosts: dict[str, list[str]] = {}
        self._row_count = 0
        self._names = HostNames()

    def read(
        self, stack: Stack | None = None, path: str | None = None, room: int = 24
    ) -> PlacementBars:
        """Return the bars of a stack, or of a resource and its members, in about `room` lines."""
        view, source = self._current(), ""
        own: dict[str, Counter[str]] = defaultdict(Counter)
        if self._engine.capacity.is_remote:
            # Reading every host's consumers would cost too much for a side pane.
            held = self._resource_allocation(stack.name if stack else None, path, view)
            own = {name: Counter(amounts) for name, amounts in held.items()}
            source = clean(f"{view.source}, {view.read_at.astimezone():%H:%M:%S}")
            source += f" ✖ {clean(view.coverage.error)}" * bool(view.coverage.error)
        elif stack:
            allocations = view.fleet.allocations
            for id in filter(allocations.__contains__, _resource_ids(stack, path)):
                for provider, amounts in view.held_by(id).items():
                    own[provider].update(amounts)
        by_name = view.report().by_name
        names = list(islice(chain.from_iterable(self._hosts.values()), room + 1))
        if len(names) > room:
            hosts = dict.fromkeys(by_name[name].root for name in own)
            hosts |= dict.fromkeys(islice(self._hosts, room))
            used_first = chain.from_iterable(self._hosts.get(host, ()) for host in hosts)
            names = list(islice(used_first, max(room - 1, 2)))
        rows = [by_name[name] for name in names]
        used = [by_name[name] for name in own if own[name].keys() & _COMPUTE]
        # What is held in a cell without inventories counts on its host too.
        in_cells = {row.root for row in used if not row.own}
        used = [row for row in used if row.name not in in_cells]
        left_out = self._row_count - len(rows)
        return PlacementBars(rows, dict(own), left_out, source, used, self._names)

    def _resource_allocation(
        self, stack: str | None, path: str | None, view: FleetView
    ) -> Mapping[str, Mapping[str, int]]:
        """Return what one resource holds on a real cloud, by provider and class."""
        # The answer is cached, since it costs a call and the pane is redrawn every few seconds.
        asked = (stack, path, self._engine.change_token(), time.monotonic() // _CACHE_SECONDS)
        if asked != self._cached_allocation[0]:
            try:
                found = self._engine.describe(stack, path).allocation if stack and path else {}
            except StackviewError:
                found = {}
            self._cached_allocation = (asked, found)
        held = self._cached_allocation[1]
        return {name: amounts for name, amounts in held.items() if name in view.fleet.providers}

    def _current(self) -> FleetView:
        """Return the latest view of the fleet, and index its providers by host if it is new."""
        capacity = self._engine.capacity
        remote = capacity.poll() if capacity.is_remote else None
        revision = remote.revision if remote else capacity.revision()
        if self._view is None or revision != self._revision:
            # A large fleet is read less often, which leaves the processor to the operation.
            time.sleep(max(0, self._next_read_at - time.monotonic()))
            began = time.thread_time()
            self._view, self._revision = remote or capacity.poll(), revision
            self._hosts = _compute_providers(self._view)
            self._row_count = sum(map(len, self._hosts.values()))
            self._names = HostNames.of(self._view.fleet.layout.hosts)
            cost = time.thread_time() - began
            self._next_read_at = time.monotonic() + min(8 * cost, 3) * (cost > _CHEAP_SECONDS)
        return self._view
