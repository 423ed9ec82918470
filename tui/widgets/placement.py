"""The cells that a stack or a resource draws on, as bars."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice

from rich.text import Text

from stackview.engine import Engine, FleetView, ProviderRow, StackviewError

from ..look import column
from ..wording import safe
from .bars import capacity_bar, class_label

_HELD_SECONDS = 30
_CHEAP_SECONDS = 0.03
_COMPUTE = ("VCPU", "PCPU", "MEMORY_MB")


@dataclass(frozen=True, slots=True)
class Placement:
    rows: list[ProviderRow]
    # What the selection holds, by provider and class.
    own: Mapping[str, Mapping[str, int]]
    left_out: int
    # Of a real cloud: whose figures these are, and how old.
    source: str = ""

    @property
    def provider(self) -> str | None:
        """The first cell or host that the selection is on, or else its storage."""
        return next((row.name for row in self.rows if row.name in self.own), None) or next(
            iter(self.own), None
        )

    def lines(self, width: int) -> Iterator[Text]:
        if not self.rows:
            yield Text(self.source or "The cloud has no hosts.", "muted")
            return
        classes = [name for name in _COMPUTE if any(name in row.own for row in self.rows)]
        labels = [_label(row) for row in self.rows]
        label_width = min(max(map(len, labels)), width // 3)
        each = min((width - label_width) // max(len(classes), 1), 28)
        heads = (column(f"{class_label(name):>5}", each, "muted") for name in classes)
        yield Text.assemble(" " * label_width, *heads)
        for row, label in zip(self.rows, labels, strict=True):
            own = self.own.get(row.name, {})
            line = Text.assemble(column(label, label_width, "bold" if own else "muted"))
            for name in classes:
                if gauge := row.own.get(name):
                    line.append(f"{gauge.share:>5.0%} ", "" if name in own else "muted")
                    bar = capacity_bar(
                        gauge.capacity, gauge.allocated, max(each - 6, 3), own=own.get(name, 0)
                    )
                    line += bar if each >= 9 else " " * (each - 6)
                else:
                    line.append(" " * each)
            line.no_wrap = True
            yield line
        if any(row.cells_unknown for row in self.rows):
            yield Text("? cells unknown: the host's totals are shown", "muted")
        if self.left_out:
            yield Text(f"and {self.left_out:,} more", "muted")
        if self.source:
            yield Text(self.source, "muted")


def _label(row: ProviderRow) -> str:
    if row.cell is not None:
        return f"{safe(row.root)} cell {row.cell}"
    return safe(row.name) + " ?" * row.cells_unknown


class PlacementReader:
    """It blocks. The fleet is read again only when it has changed."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._view: FleetView | None = None
        self._seen: object = None
        self._rested_at = 0.0
        self._last_held: tuple[object, Mapping[str, Mapping[str, int]]] = (None, {})
        self._hosts: dict[str, list[ProviderRow]] = {}

    def read(self, stack: str | None = None, path: str | None = None, room: int = 24) -> Placement:
        """Of a stack, or of one resource with its members, in about `room` lines."""
        view = self._current()
        own: dict[str, Counter[str]] = defaultdict(Counter)
        for id, holder in view.holders.items() if stack else ():
            within = path is None or f"{holder.resource}/".startswith(f"{path}/")
            if stack and holder.stack in (stack, stack.removeprefix("heat:")) and within:
                for provider, amounts in view.fleet.allocations.get(id, {}).items():
                    own[provider].update(amounts)
        source = ""
        if self._engine.capacity.is_remote:
            # Who holds what on every host is not read for a side pane.
            own = {name: Counter(held) for name, held in self._held(stack, path, view).items()}
            source = safe(f"{view.source}, {view.read_at.astimezone():%H:%M:%S}")
            source += f" ✖ {safe(view.coverage.fault)}" * bool(view.coverage.fault)
        rows = list(islice(chain.from_iterable(self._hosts.values()), room + 1))
        if len(rows) > room:
            by_name = view.report().by_name
            hosts = dict.fromkeys(chain((by_name[name].root for name in own), self._hosts))
            used_first = chain.from_iterable(self._hosts.get(host, ()) for host in hosts)
            rows = list(islice(used_first, max(room - 1, 2)))
        return Placement(rows, dict(own), sum(map(len, self._hosts.values())) - len(rows), source)

    def _held(
        self, stack: str | None, path: str | None, view: FleetView
    ) -> Mapping[str, Mapping[str, int]]:
        # It costs a call, and the pane is drawn again every few seconds.
        asked = (stack, path, self._engine.pulse(), time.monotonic() // _HELD_SECONDS)
        if asked != self._last_held[0]:
            try:
                found = self._engine.describe(stack, path).allocation if stack and path else {}
            except StackviewError:
                found = {}
            self._last_held = (asked, found)
        held = self._last_held[1]
        return {name: amounts for name, amounts in held.items() if name in view.fleet.providers}

    def _current(self) -> FleetView:
        # A server has its allocation before its stack has recorded whose it is.
        remote = self._engine.capacity.glance() if self._engine.capacity.is_remote else None
        seen = (
            remote.revision if remote else self._engine.capacity.revision(),
            self._engine.pulse(),
        )
        if self._view is None or seen != self._seen:
            # A large fleet is read less often, which leaves the processor to the operation.
            time.sleep(max(0, self._rested_at - time.monotonic()))
            began = time.thread_time()
            self._view, self._seen, self._hosts = remote or self._engine.capacity.view(), seen, {}
            for row in self._view.report().rows():
                if any(name in row.own for name in _COMPUTE):
                    self._hosts.setdefault(row.root, []).append(row)
            cost = time.thread_time() - began
            self._rested_at = time.monotonic() + min(8 * cost, 3) * (cost > _CHEAP_SECONDS)
        return self._view
