"""One class of one provider, as a bar and in words."""

from functools import lru_cache

from rich.text import Text

from stackview.engine import Gauge

from ...widgets.bars import capacity_bar, class_label, format_amount, format_percent, unit_suffix

_FIGURES_FROM, _FIGURES_WIDTH = 30, 11


def short_label(resource_class: str) -> str:
    return class_label(resource_class).removeprefix("CUSTOM_")


def overcommit(gauge: Gauge) -> str:
    ratio = f"{gauge.ratio:.{1 if gauge.ratio >= 1 else 2}f}".rstrip("0").rstrip(".")
    return f"×{ratio}" if gauge.capacity and ratio != "1" else ""


def bar(gauge: Gauge, width: int) -> Text:
    """What is reserved stands at the end, where nothing can be allocated."""
    reserved = max(1, round(width * gauge.reserved / gauge.total)) if gauge.reserved else 0
    reserved = min(reserved, width - 1)
    used = capacity_bar(gauge.capacity, gauge.allocated, width - reserved, planned=gauge.planned)
    return Text.assemble(used[: width - reserved], ("╳" * reserved, "muted"))


@lru_cache(maxsize=4096)
def gauge_cell(cls: str, gauge: Gauge | None, width: int, ratio_width: int) -> Text:
    """Exactly that wide. With a plan, the percentage is the one after it. Do not change it."""
    if gauge is None:
        return Text(" " * width)
    after = gauge.allocated + gauge.planned
    over = after > gauge.capacity
    share = f"{'→' if gauge.planned else '!' * over}{format_percent(after, gauge.capacity)}"
    tail = Text(f"{share:>5}", "bad.bold" if over else "accent.bold" if gauge.planned else "")
    notes = f"{overcommit(gauge):>{ratio_width}}" if ratio_width else ""
    if width >= _FIGURES_FROM:
        notes += f" {format_amount(cls, after)}/{format_amount(cls, gauge.capacity)}".ljust(
            _FIGURES_WIDTH
        )
    room = max(width - tail.cell_len - len(notes) - 2, 2)
    cell = Text.assemble(bar(gauge, room), tail, (notes, "muted"))
    cell.truncate(width, pad=True)
    return cell


def describe_gauge(cls: str, gauge: Gauge) -> Text:
    """Such as `6 of 16 allocated, 10 free`."""
    line = Text(
        f"{format_amount(cls, gauge.allocated)} of "
        f"{format_amount(cls, gauge.capacity)}{unit_suffix(cls)}, "
    )
    if gauge.allocated > gauge.capacity:
        line.append(
            f"{format_amount(cls, gauge.allocated - gauge.capacity)} over capacity", "bad.bold"
        )
    else:
        line.append(f"{format_amount(cls, gauge.free)} free", "bold")
    if gauge.planned:
        sign = "+" if gauge.planned > 0 else "-"
        line.append(f", {sign}{format_amount(cls, abs(gauge.planned))} planned", "accent")
    if gauge.reserved:
        line.append(f", {format_amount(cls, gauge.reserved)} reserved", "muted")
    if ratio := overcommit(gauge):
        line.append(f", overcommit {ratio}", "muted")
    return line
