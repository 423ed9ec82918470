"""Bars for capacity and for progress.

A bar's parts differ in shape as well as in colour. No glyph fills the height of a line, so that the
bars of adjacent rows do not merge.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from ..wording import usage_tone

if TYPE_CHECKING:
    from stackview.engine import Gauge

_CLASS_LABELS = {"MEMORY_MB": "RAM", "DISK_GB": "Disk"}
_UNITS = {"MEMORY_MB": " GiB", "DISK_GB": " GB"}


def class_label(resource_class: str) -> str:
    return _CLASS_LABELS.get(resource_class, resource_class)


def format_amount(resource_class: str, amount: int) -> str:
    """Format an amount as a bare number, in the unit that `unit_suffix` names."""
    if resource_class == "MEMORY_MB":
        return f"{int(amount * 10 / 1024) / 10:g}"
    return str(amount)


def unit_suffix(resource_class: str) -> str:
    """Return the unit of a resource class with a space before it, or nothing if it is a count."""
    return _UNITS.get(resource_class, "")


def format_percent(allocated: int, capacity: int) -> str:
    """Format usage as a percentage.

    Rounding never gives 0% while anything is allocated, nor 100% unless it is exactly full.
    """
    if not capacity:
        return "∞%" if allocated else "0%"
    rounded = round(100 * allocated / capacity)
    if allocated > capacity:
        return f"{max(rounded, 101)}%"
    return "<1%" if allocated and not rounded else f"{min(rounded, 100 - (allocated < capacity))}%"


def capacity_bar(
    capacity: int, allocated: int, width: int, *, planned: int = 0, peak: int = 0, own: int = 0
) -> Text:
    """Draw a bar of how much of a capacity is allocated.

    `■` is allocated, `◆` is the part of that which is the selection's `own`, and `·` is free. `□`
    is `planned` to be added or, if negative, freed. `▲` is held only at the plan's `peak`.
    """
    after = allocated + planned
    tone = usage_tone(allocated / (capacity or 1))
    kept, most = min(allocated, after), max(allocated, after)
    parts = [
        (max(kept - own, 0), "■", tone),
        (min(own, kept), "◆", "accent"),
        (abs(planned), "□", "muted" if planned < 0 else "bad" if after > capacity else "accent"),
        (max(peak - most, 0), "▲", "bad" if peak > capacity else "warn"),
        (max(capacity - max(peak, most), 0), "·", "muted"),
    ]
    parts = [part for part in parts if part[0]] or [(1, "·", "muted")]
    whole = sum(amount for amount, _, _ in parts)
    # Every part gets at least one cell, and the largest makes up the difference.
    cells = [max(1, round(width * amount / whole)) for amount, _, _ in parts]
    cells[cells.index(max(cells))] += width - sum(cells)
    return Text.assemble(*((p[1] * n, p[2]) for p, n in zip(parts, cells, strict=True)))


def gauge_bar(gauge: Gauge, width: int) -> Text:
    """Draw a gauge as a bar, with the reserved part at its end."""
    reserved = max(1, round(width * gauge.reserved / gauge.total)) if gauge.reserved else 0
    reserved = min(reserved, width - 1)
    used = capacity_bar(gauge.capacity, gauge.allocated, width - reserved, planned=gauge.planned)
    return Text.assemble(used[: width - reserved], ("×" * reserved, "muted"))


def progress_bar(done: int, total: int, width: int) -> Text:
    filled = min(width, width * done // total) if total else 0
    return Text.assemble(("━" * filled, "busy"), ("┄" * (width - filled), "muted"))
