"""Drawing a provider's usage of one resource class, as a bar and in words."""

from functools import lru_cache, partial

from rich.text import Text

from stackview.engine import Gauge

from ...widgets.bars import capacity_bar, class_label, format_amount, format_percent, unit_suffix

_FIGURES_FROM, _FIGURES_WIDTH = 30, 11


def short_label(resource_class: str) -> str:
    """Return a resource class's name for a column heading, without `CUSTOM_`."""
    return class_label(resource_class).removeprefix("CUSTOM_")


def overcommit(gauge: Gauge) -> str:
    """Format the allocation ratio, such as `×2`, or return nothing if it is 1."""
    ratio = f"{gauge.ratio:.{1 if gauge.ratio >= 1 else 2}f}".rstrip("0").rstrip(".")
    return f"×{ratio}" if gauge.capacity and ratio != "1" else ""


def _bar(gauge: Gauge, width: int) -> Text:
    """Draw a usage bar, with the reserved part at its end."""
    reserved = max(1, round(width * gauge.reserved / gauge.total)) if gauge.reserved else 0
    reserved = min(reserved, width - 1)
    used = capacity_bar(gauge.capacity, gauge.allocated, width - reserved, planned=gauge.planned)
    return Text.assemble(used[: width - reserved], ("╳" * reserved, "muted"))


@lru_cache(maxsize=4096)
def gauge_cell(cls: str, gauge: Gauge | None, width: int, ratio_width: int) -> Text:
    """Draw a table cell of exactly `width`, with a bar, a percentage and the overcommit.

    With a planned change, the percentage is the one after it. The result is cached, so do not
    modify it.
    """
    if gauge is None:
        return Text(" " * width)
    after = gauge.allocated + gauge.planned
    over = after > gauge.capacity
    share = f"{'→' if gauge.planned else '!' * over}{format_percent(after, gauge.capacity)}"
    tail = Text(f"{share:>5}", "bad.bold" if over else "accent.bold" if gauge.planned else "")
    notes = f"{overcommit(gauge):>{ratio_width}}" if ratio_width else ""
    if width >= _FIGURES_FROM:
        figures = f" {format_amount(cls, after)}/{format_amount(cls, gauge.capacity)}"
        notes += figures.ljust(_FIGURES_WIDTH)
    room = max(width - tail.cell_len - len(notes) - 2, 2)
    cell = Text.assemble(_bar(gauge, room), tail, (notes, "muted"))
    cell.truncate(width, pad=True)
    return cell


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
