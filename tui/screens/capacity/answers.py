"""The text and tables that answer questions about a fleet. They block, so run them on a thread."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from rich.text import Text

from stackview.engine import (
    FleetView,
    HostMap,
    ProviderRow,
    counted,
    describe_allocation,
    describe_amounts,
)

from ...host_map import guest_marks
from ...widgets.text_viewer import LabelledLine
from ...wording import clean, format_place, unset_allocation_command
from .answer_pane import Answer, AnswerRow
from .display import row_notes
from .gauges import describe_gauge, short_label

_MOST_NAMED = 4
_BY_TOTALS = "BY TOTALS is how many would fit if all free capacity were in one place."
_WITHOUT_STACK = {
    "gone": ". It no longer exists.",
    "migration": ". It is held for a migration.",
    "consumer": ". Only its id is known.",
}
_VERDICTS = {
    "fits": ("✔", "ok.bold"),
    "after-moves": ("✔", "ok.bold"),
    "no-fit": ("✖", "bad.bold"),
    "unknown": ("?", "warn.bold"),
}


def verdict_line(verdict: str, words: str) -> Text:
    """Return `words` with the glyph and colour of a verdict, such as `fits` or `unknown`."""
    glyph, tone = _VERDICTS[verdict]
    return Text(f"{glyph} {words}", tone)


def unknown_lines(reasons: Iterable[str]) -> list[Text]:
    """Return a line for each of the first few reasons why an answer is unknown."""
    unique = list(dict.fromkeys(reasons))
    lines = [Text(f"  {clean(reason)}", "warn") for reason in unique[:_MOST_NAMED]]
    more = len(unique) - len(lines)
    return lines + [Text(f"  and {counted(more, 'more reason')}", "warn")] * bool(more)


def _cpus_first(resource_class: str) -> tuple[bool, bool]:
    return not resource_class.endswith("CPU"), resource_class != "MEMORY_MB"


def _amounts(*parts: Mapping[str, int]) -> str:
    """Add up amounts by resource class and format them, with CPUs and memory first."""
    summed: Counter[str] = Counter()
    for part in parts:
        summed.update(part)
    return describe_amounts({cls: summed[cls] for cls in sorted(summed, key=_cpus_first)})


def owner_of(view: FleetView, consumer: str) -> tuple[str, str | None] | None:
    """Return the stack and the resource that own a consumer, if any do."""
    info = view.consumers.get(consumer)
    return (info.stack, info.resource) if info and info.stack else None


def waiting(title: str, missing: str, view: FleetView) -> Answer:
    """Return the answer to show while the part of a real cloud named by `missing` is being read."""
    return Answer(title, [Text(f"◐ Reading {missing} first…", "busy"), *warnings(view)])


def warnings(view: FleetView) -> Iterator[Text]:
    """Yield the lines that say why a view's figures may be out of date or incomplete."""
    if error := view.coverage.error:
        since = f"{view.read_at.astimezone():%H:%M:%S}"
        yield Text(f"✖ {clean(error)}. These figures were read at {since}.", "warn")
    yield from (Text(f"! {clean(warning)}", "warn") for warning in view.warnings[:_MOST_NAMED])


def provider(row: ProviderRow, view: FleetView) -> Answer:
    """Describe a provider: its figures, and the consumers on it or on its descendants."""
    # Other projects' stacks are not read.
    no_stack = (
        ". No stack is known to own it." if view.coverage.read_at else ". It belongs to no stack."
    )
    entries = []
    for who in view.consumers_on(row.name):
        name = f"{who.stack}/{who.resource}" if who.stack else who.name
        cells = (name, "+".join(map(str, who.cells)) or "-", _amounts(*who.allocation.values()))
        note = describe_allocation(who.allocation)
        note += "" if who.stack else _WITHOUT_STACK.get(who.kind, no_stack)
        tone = "warn" * (who.kind == "gone")
        entries.append(
            AnswerRow(who.consumer, cells, note, tone, resource=owner_of(view, who.consumer))
        )
    lines = list(_figures(row, view))
    if not _consumers_are_read(row, view):
        entries = []
        lines += [Text(), Text("◐ Reading its allocations…", "busy")]
    elif not entries:
        lines += [Text(), Text("Nothing is allocated on it.", "muted")]
    heading = (f"USED BY ({len(entries):,})", "CELL", "HOLDS")
    title = row.name if row.kind != "cell" else f"{format_place(row.root, [row.cell])} · {row.name}"
    return Answer(title, lines, heading, entries, "goes to the stack")


def guests_on_map(host: HostMap, row: ProviderRow, view: FleetView) -> Answer:
    """Describe a host as `provider` does, with each guest's letter on the map and its pins."""
    answer, marks = provider(row, view), guest_marks(host)
    planned = (
        AnswerRow(key, (guest.name, "+".join(map(str, guest.cells)), "planned"), tone="accent")
        for key, guest in host.guests.items()
        if guest.planned
    )
    entries = []
    for entry in (*answer.entries, *planned):
        guest, mark = host.guests[entry.key], marks.get(entry.key)
        name, cell, held = entry.cells
        if guest.planned and guest.details:
            held += f": {guest.details}"
        held = "to be freed: " * guest.leaving + held
        entry = replace(
            entry,
            cells=(name, cell, held),
            note=". ".join(filter(None, (guest.details, entry.note))),
            mark=mark and Text(mark.text, f"{mark.style}.badge"),
        )
        entries.append(entry)
    # The guests that have a mark come first, in the order of their letters.
    return replace(answer, entries=sorted(entries, key=lambda entry: entry.mark is None))


def _consumers_are_read(row: ProviderRow, view: FleetView) -> bool:
    unread = view.coverage.unread.get("consumers", ())
    below = view.fleet.layout.subtree(view.fleet.provider(row.name))
    return not any(member.name in unread for member in below)


def _figures(row: ProviderRow, view: FleetView) -> Iterator[Text]:
    """Yield a labelled line for each of a provider's classes, its zone, its traits and so on."""
    coverage = view.coverage
    classes = sorted(row.usage, key=_cpus_first)
    fields = {short_label(cls): describe_gauge(cls, row.usage[cls]) for cls in classes}
    for cell, held in sorted(coverage.known_cell_usage.get(row.name, {}).items()):
        fields[f"cell {cell}"] = Text(f"at least {_amounts(held)} allocated")
    times = coverage.read_at.get(row.root, {})
    # On a real cloud, a host is in no zone by default: Nova has to say so.
    has_zone = not coverage.read_at or bool(view.fleet.provider(row.root).zone)
    why = view.fleet.layout.trees[row.root].facts.cells_unknown
    listed = {
        "note": row_notes(
            row, view, {"cells unknown": f"NUMA cells unknown: {why or 'these are its totals'}"}
        ),
        "zone": (row.zone or "") * has_zone,
        "aggregates": ", ".join(sorted(row.aggregates)),
        "not read yet": "reserves and ratios" * (not coverage.has("inventories", row.name)),
        "read at": ", ".join(f"{what} {at.astimezone():%H:%M:%S}" for what, at in times.items()),
        "traits": ", ".join(sorted(row.traits)),
    }
    fields |= {name: Text(words) for name, words in listed.items() if words}
    width = max(map(len, fields), default=0) + 2
    return (LabelledLine(Text(name.ljust(width), "muted"), value) for name, value in fields.items())


def headroom(view: FleetView) -> Answer:
    """Say how many more servers of each flavor fit, and which guests are the largest that do."""
    entries = []
    for room in view.headroom():
        flavor = view.flavors[room.flavor]
        size = f"{counted(flavor.vcpus, 'CPU')}, {_amounts({'MEMORY_MB': flavor.ram})}"
        cells = (
            room.flavor,
            room.count_text,
            "?" if room.unknown else f"{room.hosts:,}",
            f"{room.by_totals:,}",
            ", ".join(room.notes),
        )
        note = "; ".join([size, *(f"{k}={v}" for k, v in flavor.extra_specs.items()), *room.notes])
        tone = "warn" if room.unknown else "bad" if not room.fits else "warn" * bool(room.quota)
        entries.append(AnswerRow(room.flavor, cells, note, tone, flavor=room.flavor))
    lines = [Text("Largest guests that fit, by RAM and by CPUs", "bold")]
    for guest in view.largest_guests():
        size = _amounts({guest.cpu_class: guest.cpus, "MEMORY_MB": guest.memory})
        where = f" on {format_place(guest.host, [guest.cell])}"
        within = "in a NUMA cell  " if guest.within == "cell" else "on a host       "
        lines.append(Text.assemble((within, "muted"), size, (where, "muted")))
    if len(lines) == 1:
        lines = [Text("No guest fits: no host has both a CPU and memory free.", "bad")]
    lines.append(Text(_BY_TOTALS if entries else "No flavors are known to count.", "muted"))
    heading = ("FLAVOR", "MORE FIT", "ON HOSTS", "BY TOTALS", "")
    return Answer("Headroom", lines, heading, entries, "explains the flavor")


def stranded(flavor: str, view: FleetView) -> Answer:
    """List the free capacity that `flavor` cannot use, or that no flavor can if it is empty."""
    found = view.stranded([flavor] if flavor else [])
    entries = []
    for item in found:
        amounts = "unknown: " * bool(item.unknown) + _amounts(item.amounts)
        cells = (format_place(item.host, [item.cell]), amounts)
        note, tone = "; ".join(item.unknown) or item.reason, "warn" * bool(item.unknown)
        entries.append(AnswerRow(f"{item.cell} {item.host}", cells, note, tone, item.host))
    lines, user = [], flavor or "any flavor"
    if total := _amounts(*(item.amounts for item in found if not item.unknown)):
        lines.append(Text(f"Free, but of no use to {user}: {total}", "warn.bold"))
    if total := _amounts(*(item.amounts for item in found if item.unknown)):
        lines.append(verdict_line("unknown", f"unknown whether {user} can use {total}"))
        lines += unknown_lines(why for item in found for why in item.unknown)
    fragmented = [] if flavor else view.fragmented_flavors()
    if not found:
        lines = [verdict_line("fits", "Nothing is stranded: what is free can be used.")]
    if fragmented:
        lines.append(
            Text(f"Fewer fit than the free totals suggest: {', '.join(fragmented)}", "warn")
        )
        lines.append(Text(f":stranded {fragmented[0]} shows where.", "muted"))
    title = f"Stranded for {flavor}" if flavor else "Stranded"
    return Answer(title, lines, ("WHERE", "STRANDED"), entries, "goes to the host")


def audit(view: FleetView) -> Answer:
    """List the inconsistent allocations."""
    entries = []
    for number, finding in enumerate(view.audit()):
        where = next(iter(view.fleet.allocations.get(finding.subject, ())), None)
        info, owner = view.consumers.get(finding.subject), owner_of(view, finding.subject)
        if finding.kind == "over-capacity":
            where, info, owner = finding.subject, None, None
        command = f"{unset_allocation_command(view)} {finding.subject}"
        advice = f". To free it, an admin runs: {command}" * (finding.kind == "orphan")
        cells = (finding.kind, info.label if info else finding.subject, finding.detail)
        note = f"{finding.subject}: {finding.detail}{advice}"
        entries.append(AnswerRow(str(number), cells, note, provider=where, resource=owner))
    line = verdict_line("no-fit", counted(len(entries), "finding"))
    if not entries:
        line = verdict_line("fits", "No inconsistent allocations found.")
    return Answer("Audit", [line], ("FINDING", "SUBJECT", "DETAIL"), entries, "goes to it")
