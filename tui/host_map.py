"""Lays a host's map out as lines of styled pieces, for the screen and for the command line."""

from collections.abc import Iterator
from itertools import cycle, zip_longest
from string import ascii_letters
from typing import Literal, NamedTuple

from rich.cells import cell_len, set_cell_size

from stackview.engine import (
    CellMap,
    DeviceGroup,
    Gauge,
    HostMap,
    Unit,
    counted,
    describe_amounts,
    describe_page_size,
)

from .widgets.bars import class_label, format_amount, gauge_bar, unit_suffix
from .wording import OWNER_COLOURS, clean

# `numbers` puts each CPU's number beside it, `ruler` some of them above, and `bare` has none.
Density = Literal["numbers", "ruler", "bare"]

_NARROWEST_CELL: dict[Density, int] = {"numbers": 36, "ruler": 36, "bare": 23}
_GAP, _SHORTEST_LABEL, _LONGEST_LABEL, _RULER_STEP = 3, 5, 12, 4
_UNHELD = {
    "dedicated": ("·", "free", "free"),
    "either": ("·", "free", "free to pin, and shared until then"),
    "device": ("·", "free", "free"),
    "shared": ("~", "muted", "shared by the guests that are not pinned"),
    "reserved": ("×", "muted", "reserved for the host"),
}
_USES = {"guest": "pinned by", "emulator": "runs the emulator of", "idle": "kept idle by"}
_PLANNED, _UNNAMED = ("+", "accent"), ("?", "muted")


class Spot(NamedTuple):
    """A CPU or a device that the cursor can be on. `key` stays the same at any size."""

    key: tuple[object, ...]
    cell: int | None
    guest: str | None
    words: str


class Piece(NamedTuple):
    """Some text with a theme's style. That of a `spot` has a blank before it, for the cursor."""

    text: str
    style: str = ""
    spot: Spot | None = None


Line = list[Piece]


class _BoxRow(NamedTuple):
    """Boxes of lines that go beside each other, each `width` cells wide."""

    boxes: list[list[Line]]
    width: int


def guest_marks(host: HostMap) -> dict[str, Piece]:
    """Return a letter and a colour for each guest that holds a CPU or a device."""
    holders = {unit.holder for unit in _all_units(host)}
    # A guest that is planned has the same mark as all others that are.
    keys = [key for key in host.guests if key in holders]
    letters = cycle(ascii_letters.swapcase())
    marks = {key: Piece(next(letters), f"owner{n % OWNER_COLOURS}") for n, key in enumerate(keys)}
    return marks | {key: Piece(*_PLANNED) for key, guest in host.guests.items() if guest.planned}


def _all_units(host: HostMap) -> Iterator[Unit]:
    for cell in host.cells:
        yield from (unit for core in cell.cores for unit in core)
    for group in (*host.devices, *(group for cell in host.cells for group in cell.devices)):
        yield from group.units


def legend(host: HostMap) -> Line:
    """Return the meaning of each kind of mark that the map has."""
    marks, units = guest_marks(host), list(_all_units(host))
    free = {unit.kind for unit in units if unit.holder is None and unit.planned is None}
    holders = {unit.holder for unit in units} - {None}
    meanings = {
        Piece("A", "owner0.badge"): "held by guest A" * bool(holders & marks.keys()),
        Piece("?", "muted.badge"): "unknown guest" * bool(holders - marks.keys()),
        Piece("+", "accent.badge"): "planned" * any(u.planned is not None for u in units),
        Piece("·", "free"): "free" * bool(free - {"shared", "reserved"}),
        Piece("~", "muted"): "shared" * ("shared" in free),
        Piece("×", "muted"): "reserved" * ("reserved" in free),
    }
    pairs = [(mark, Piece(f" {words}", "muted")) for mark, words in meanings.items() if words]
    return [piece for pair in pairs for piece in (Piece("  "), *pair)][1:]


def lay_out(host: HostMap, width: int, height: int | None = None) -> list[Line]:
    """Return the map's lines, as detailed as fits in `height`, or else as few as can be."""
    drawing = _Drawing(host)
    choices = [
        (columns, density)
        for density, narrowest in _NARROWEST_CELL.items()
        for columns in range(
            1, max(min((width + _GAP) // (narrowest + _GAP), len(host.cells)), 1) + 1
        )
    ]
    tried = []
    for columns, density in choices:
        tried.append(drawing.rows(width, columns, density))
        if height is None or _height(tried[-1]) <= height:
            break
    return [line for row in min(tried, key=_height) for line in _side_by_side(*row)]


def _height(rows: list[_BoxRow]) -> int:
    return sum(max(map(len, row.boxes)) for row in rows)


def _side_by_side(boxes: list[list[Line]], width: int) -> Iterator[Line]:
    """Yield the lines of some boxes beside each other, with each box `width` cells wide."""
    for parts in zip_longest(*boxes, fillvalue=[]):
        padded = ([Piece(" " * _GAP), *_at_width(part, width)] for part in parts)
        yield [piece for part in padded for piece in part][1:]


def line_width(line: Line) -> int:
    return sum(len(text) + 1 if spot else cell_len(text) for text, _, spot in line)


def _at_width(line: Line, width: int) -> Line:
    """Return the line at exactly `width` cells: padded, or cut with an ellipsis."""
    if (spare := width - line_width(line)) >= 0:
        return [*line, Piece(" " * spare)]
    *rest, last = line
    if (room := width - line_width(rest)) < 2 or last.spot:
        return _at_width(rest, width)
    return [*rest, Piece(set_cell_size(last.text, room - 1) + "…", last.style)]


class _Drawing:
    """Draws one host's map at any width and density."""

    def __init__(self, host: HostMap) -> None:
        self._host, self._marks = host, guest_marks(host)
        groups = [*host.devices, *(group for cell in host.cells for group in cell.devices)]
        longest = max((cell_len(clean(group.name)) for group in groups), default=0)
        self._label_width = min(max(longest, _SHORTEST_LABEL), _LONGEST_LABEL)
        cores = [core for cell in host.cells for core in cell.cores]
        self._digits = max((len(str(u.number or 0)) for core in cores for u in core), default=1)
        self._threads = {cell.number: self._cpu_spots(cell) for cell in host.cells}

    def rows(self, width: int, columns: int, density: Density) -> list[_BoxRow]:
        host, each = self._host, (width - _GAP * (columns - 1)) // columns
        boxes = [list(self._cell(cell, each, density)) for cell in host.cells]
        rows: list[_BoxRow] = []
        gap = [_BoxRow([[[]]], width)] * (density != "bare")
        for start in range(0, len(boxes), columns):
            rows += [*gap * bool(rows), _BoxRow(boxes[start : start + columns], each)]
        rest = [self._devices(None, group, width) for group in host.devices]
        if not host.cells:
            rest[:0] = [self._gauge(class_label(c), c, g, width) for c, g in host.usage.items()]
        if host.floating and density != "bare":
            words = f"Guests that are in no cell hold {describe_amounts(host.floating)}."
            rest.append([Piece(words, "muted")])
        if host.reserved_cpus and density != "bare":
            rest.append([Piece(f"Reserved CPUs: {host.reserved_cpus}", "muted")])
        if rest:
            rows += [*gap * bool(rows), _BoxRow([[_heading("host", [], width), *rest]], width)]
        return rows

    def _cell(self, cell: CellMap, width: int, density: Density) -> Iterator[Line]:
        yield _heading(f"cell {cell.number}", _free_in(cell), width)
        yield from self._cpus(cell, width, density)
        if cell.unlisted_pins:
            words = f" {cell.unlisted_pins} more are pinned, but it is not known which"
            yield [self._label(""), Piece(words, "warn")]
        columns = 2 if density != "numbers" and width >= 2 * _NARROWEST_CELL["ruler"] + _GAP else 1
        each = (width - _GAP * (columns - 1)) // columns
        classes = [c for c in ("VCPU", "MEMORY_MB") if c in cell.usage and density != "bare"]
        rows = [self._gauge(class_label(cls), cls, cell.usage[cls], each) for cls in classes]
        rows += [
            self._gauge(describe_page_size(k), "pages", g, each) for k, g in cell.pages.items()
        ]
        rows += [self._devices(cell.number, group, each) for group in cell.devices]
        yield from _side_by_side([rows[n::columns] for n in range(columns)], each)

    def _cpu_spots(self, cell: CellMap) -> list[list[tuple[Unit, Piece]]]:
        cores = []
        for index, core in enumerate(cell.cores):
            threads = []
            for unit in core:
                others = ", ".join(str(other.number) for other in core if other is not unit)
                name = "a CPU" if unit.number is None else f"CPU {unit.number}"
                name += f" (sibling of {others})" * bool(others)
                key = (cell.number, index, unit.number)
                threads.append((unit, self._mark(unit, key, cell.number, name)))
            cores.append(threads)
        return cores

    def _mark(self, unit: Unit, key: tuple[object, ...], cell: int | None, name: str) -> Piece:
        glyph, style, words = _UNHELD[unit.kind]
        guest = unit.holder if unit.planned is None else unit.planned
        if guest is not None:
            unnamed = Piece(*(_UNNAMED if unit.planned is None else _PLANNED))
            glyph, style, _ = self._marks.get(guest, unnamed)
            verb = "held by" if unit.kind == "device" else _USES[unit.use]
            known = self._host.guests.get(guest)
            words = f"{verb if unit.planned is None else 'planned for'} "
            words += clean(known.name) if known else "a guest that is not known"
            style, guest = f"{style}.badge", guest if known else None
        return Piece(glyph, style, Spot(key, cell, guest, f"{name}: {words}"))

    def _cpus(self, cell: CellMap, width: int, density: Density) -> Iterator[Line]:
        """Yield the cores as columns, with their threads one below the other."""
        if not (cores := self._threads[cell.number]):
            return
        numbered = cell.cores[0][0].number is not None
        beside = numbered and density == "numbers"
        step = self._digits + 2 if beside else 2
        # The cores line up with the bars, unless a long label would then make them wrap.
        indent = (
            self._label_width if self._label_width + step * len(cores) <= width else _SHORTEST_LABEL
        )
        most = max((width - indent) // step, 1)
        per_band = -(-len(cores) // -(-len(cores) // most))
        label = "CPUs"
        for start in range(0, len(cores), per_band):
            band = cores[start : start + per_band]
            if numbered and density == "ruler":
                steps = (str(core[0][0].number) for core in band[::_RULER_STEP])
                ruler = "".join(number.ljust(2 * _RULER_STEP) for number in steps).rstrip()
                yield [Piece(f"{'':{indent}} {ruler}", "muted")]
            elif start and len(band[0]) > 1:
                yield []
            for threads in zip_longest(*band):
                line, label = [Piece(label.ljust(indent), "muted")], ""
                for unit, mark in (thread or (None, Piece("  ")) for thread in threads):
                    if beside:
                        number = str(unit.number if unit else "").ljust(self._digits)
                        mark = Piece(mark.text + number, mark.style, mark.spot)
                    line.append(mark)
                yield line

    def _devices(self, cell: int | None, group: DeviceGroup, width: int) -> Line:
        name, detail = clean(group.name), clean(group.detail)
        line = self._gauge(name, "", group.gauge, width)
        title = f"{name} ({detail})" if detail else name
        marks = [
            self._mark(unit, (cell, title, index), cell, f"{title} {clean(unit.pool)}".strip())
            for index, unit in enumerate(group.units)
        ]
        pad = Piece(" " * max(_bar_width(width) - 2 * len(marks) + 1, 0))
        listed = [self._label(name), *marks, pad]
        listed += _figures("", group.gauge, width - line_width(listed))
        line = listed if marks and line_width(listed) <= width else line
        return line + [Piece(f"  {detail}", "muted")] * (line_width(line) + 8 < width)

    def _gauge(self, label: str, unit: str, gauge: Gauge, width: int) -> Line:
        bar = gauge_bar(gauge, _bar_width(width))
        parts = (Piece(bar.plain[start:end], str(style)) for start, end, style in bar.spans)
        line = [self._label(label), Piece(" "), *parts]
        return line + _figures(unit, gauge, width - line_width(line))

    def _label(self, words: str) -> Piece:
        fitted = _at_width([Piece(words)], self._label_width)
        return Piece("".join(piece.text for piece in fitted), "muted")


def _bar_width(width: int) -> int:
    return 23 if width >= 70 else 15 if width >= 50 else 7 if width >= 30 else 5


def _heading(name: str, free: list[str], width: int) -> Line:
    """Return a rule with a name and what is free. Shared CPUs and then memory may be left out."""
    choices = (free, free[:1] + free[2:], free[:1])
    texts = (f"  free: {', '.join(parts)}" for parts in choices if parts)
    words = next((text for text in texts if len(name + text) <= width), "")
    rule = "─" * (width - len(name + words) - 1)
    return [Piece(name, "bold"), Piece(words), Piece(f" {rule}" * bool(rule), "border")]


def _figures(unit: str, gauge: Gauge, room: int) -> Line:
    """Return how much of a gauge is free, now and after what is planned, in about `room` cells."""
    free, after, capacity = (
        format_amount(unit, amount) for amount in (gauge.free, _free_after(gauge), gauge.capacity)
    )
    change, noun = (
        f"→{after}" * bool(gauge.planned),
        " pages" if unit == "pages" else unit_suffix(unit),
    )
    choices = (f" of {capacity}{noun} free", f"{noun} free")
    words = next((text for text in choices if len(f" {free}{change}{text}") <= room), " free")
    return [Piece(f" {free}", "bold"), Piece(change, "accent.bold"), Piece(words, "muted")]


def _free_after(gauge: Gauge) -> int:
    return max(gauge.free - gauge.planned, 0)


def _free_in(cell: CellMap) -> list[str]:
    """List what a cell has free after what is planned, such as `4 cores` and `12 GiB`."""
    pinnable = [
        [
            unit.kind in ("dedicated", "either") and unit.holder is unit.planned is None
            for unit in core
        ]
        for core in cell.cores
    ]
    parts = []
    if any(unit.kind in ("dedicated", "either") for core in cell.cores for unit in core):
        whole = [core for core in pinnable if all(core)]
        single = sum(map(sum, pinnable)) - sum(map(len, whole))
        cores = counted(len(whole), "core") + f" + {counted(single, 'thread')}" * bool(single)
        unlisted = counted(max(sum(map(sum, pinnable)) - cell.unlisted_pins, 0), "CPU")
        parts.append(unlisted if cell.unlisted_pins else cores)
    if "VCPU" in cell.usage:
        parts.append(counted(_free_after(cell.usage["VCPU"]), "vCPU"))
    if "MEMORY_MB" in cell.usage:
        parts.append(format_amount("MEMORY_MB", _free_after(cell.usage["MEMORY_MB"])) + " GiB")
    return parts
