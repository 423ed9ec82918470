"""Drawing a provider's usage of one resource class, as a bar and in words."""

from functools import lru_cache, partial
from typing import NamedTuple

from rich.text import Text

from stackview.engine import Gauge

from ...widgets.bars import class_label, format_amount, format_percent, gauge_bar, unit_suffix
from ...widgets.drawing import fit_width

_SHARE_WIDTH, _GAP = 5, 2


class Column(NamedTuple):
    """A resource class's column in the tree, with the widths of its parts.

    A part that is not shown has a width of 0.
    """

    resource_class: str
    bar: int
    ratio: int
    free: int
    unit: int

    @property
    def width(self) -> int:
        return self.bar + _SHARE_WIDTH + self.ratio + self.free + self.unit + _GAP


def short_label(resource_class: str) -> str:
    """Return a resource class's name for a column heading, without `CUSTOM_`."""
    return class_label(resource_class).removeprefix("CUSTOM_")


def free_amount(cls: str, gauge: Gauge) -> str:
    """Format what is free after any planned change, as a number in the unit of `free_unit`."""
    free = max(gauge.free - gauge.planned, 0)
    # Tenths of a GiB matter only where little is left.
    return format_amount(cls, free - free % 1024 * (cls == "MEMORY_MB" and free > 10 * 1024))


def free_unit(cls: str) -> str:
    """Return the unit of a free amount, with a space before it."""
    words = {"VCPU": " vCPUs", "PCPU": " pCPUs"}
    return words.get(cls) or unit_suffix(cls)


def format_ratio(ratio: float) -> str:
    """Format an allocation ratio, such as `2:1`, or return nothing if it is 1."""
    text = f"{ratio:.{1 if ratio >= 1 else 2}f}".rstrip("0").rstrip(".")
    return f"{text}:1" if text != "1" else ""


def overcommit(gauge: Gauge) -> str:
    return format_ratio(gauge.ratio) if gauge.capacity else ""


@lru_cache(maxsize=4096)
def gauge_cell(column: Column, gauge: Gauge | None) -> Text:
    """Draw a table cell with a bar, a percentage, the overcommit and what is free.

    With a planned change, the figures are those after it. The result is cached, so do not modify
    it.
    """
    if gauge is None:
        return Text(" " * column.width)
    cls, after = column.resource_class, gauge.allocated + gauge.planned
    over = after > gauge.capacity
    share = f"{'→' if gauge.planned else '!' * over}{format_percent(after, gauge.capacity)}"
    tone = "bad.bold" if over else "accent.bold" if gauge.planned else ""
    free, unit = free_amount(cls, gauge), free_unit(cls) * bool(column.unit)
    cell = Text.assemble(
        gauge_bar(gauge, column.bar),
        (share.rjust(_SHARE_WIDTH), tone or "muted"),
        (overcommit(gauge).rjust(column.ratio) * bool(column.ratio), "muted"),
        (free.rjust(column.free), tone or "bold"),
        (unit.removesuffix("s" * (free == "1")), "muted"),
    )
    cell.truncate(column.width, pad=True)
    return cell


def column_heading(column: Column) -> Text:
    """Draw a column's heading: the class's name, and `free` above the amounts if there is room."""
    name, room = short_label(column.resource_class), column.width - _GAP
    end = min(room, room - column.unit + 5) if column.unit > 4 else room
    words = name.ljust(end - 4) + "free" if len(name) + 5 <= end else name
    return fit_width(Text(words), column.width - 1) + " "


def describe_gauge(cls: str, gauge: Gauge) -> Text:
    """Describe usage in words, such as `6 of 16, 10 free`."""
    amount, excess = partial(format_amount, cls), gauge.allocated - gauge.capacity
    line = Text(f"{amount(gauge.allocated)} of {amount(gauge.capacity)}{unit_suffix(cls)}, ")
    if excess > 0:
        line.append(f"{amount(excess)} over capacity", "bad.bold")
    else:
        line.append(f"{amount(gauge.free)} free", "bold")
    if gauge.planned:
        sign = "+" if gauge.planned > 0 else "-"
        line.append(f", {sign}{amount(abs(gauge.planned))} planned", "accent")
    if gauge.reserved:
        line.append(f", {amount(gauge.reserved)} reserved", "muted")
    if ratio := overcommit(gauge):
        line.append(f", overcommit {ratio}", "muted")
    return line
