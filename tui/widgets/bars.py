"""Bars for capacity and for progress. Their parts differ in shape as well as in colour."""

from rich.text import Text

_CLASS_LABELS = {"MEMORY_MB": "RAM", "DISK_GB": "Disk"}
NEARLY_FULL = 0.9


def class_label(resource_class: str) -> str:
    return _CLASS_LABELS.get(resource_class, resource_class)


def format_amount(resource_class: str, amount: int) -> str:
    """The bare number, in the class's `unit_suffix`."""
    if resource_class == "MEMORY_MB":
        return f"{int(amount * 10 / 1024) / 10:g}"
    return str(amount)


def unit_suffix(resource_class: str) -> str:
    from stackview.engine import describe_amount  # All of placement comes with it.

    shown = describe_amount(resource_class, 0).split()[1]
    return "" if shown == resource_class else f" {shown}"


def format_percent(allocated: int, capacity: int) -> str:
    """Rounding never makes it look empty, full, or within its capacity."""
    if not capacity:
        return "∞%" if allocated else "0%"
    rounded = round(100 * allocated / capacity)
    if allocated > capacity:
        return f"{max(rounded, 101)}%"
    return "<1%" if allocated and not rounded else f"{min(rounded, 100 - (allocated < capacity))}%"


def capacity_bar(
    capacity: int, allocated: int, width: int, *, planned: int = 0, peak: int = 0, own: int = 0
) -> Text:
    """`█` is allocated, of which `▓` is the selection's `own`, and `░` is free.

    `▒` is what is `planned` to be added or, if negative, freed. `▄` is held only at the `peak`.
    """
    after = allocated + planned
    share = allocated / (capacity or 1)
    tone = "bad" if share > 1 else "warn" if share >= NEARLY_FULL else "ok"
    kept, most = min(allocated, after), max(allocated, after)
    parts = [
        (max(kept - own, 0), "█", tone),
        (min(own, kept), "▓", "accent"),
        (abs(planned), "▒", "muted" if planned < 0 else "bad" if after > capacity else "accent"),
        (max(peak - most, 0), "▄", "bad" if peak > capacity else "warn"),
        (max(capacity - max(peak, most), 0), "░", "border"),
    ]
    parts = [part for part in parts if part[0]] or [(1, "░", "border")]
    whole = sum(amount for amount, _, _ in parts)
    # However small a part is, it is seen; the largest makes up the difference.
    cells = [max(1, round(width * amount / whole)) for amount, _, _ in parts]
    cells[cells.index(max(cells))] += width - sum(cells)
    return Text.assemble(*((p[1] * n, p[2]) for p, n in zip(parts, cells, strict=True)))


def progress_bar(done: int, total: int, width: int) -> Text:
    filled = min(width, width * done // total) if total else 0
    return Text.assemble(("━" * filled, "busy"), ("┄" * (width - filled), "muted"))
