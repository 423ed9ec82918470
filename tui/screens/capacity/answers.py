"""Questions about a fleet, answered as sheets. They block, and are asked on a thread."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from stackview.engine import FleetView, ProviderRow, describe_allocation, describe_amount

from ...wording import clean, count, format_place, unset_allocation_command
from .answer_pane import AnswerContent, AnswerRow
from .display import row_notes
from .gauges import describe_gauge, short_label

_MOST_NAMED = 4
_WITHOUT_STACK = {
    "gone": ". It is gone.",
    "migration": ". It is held for a migration.",
    "consumer": ". Only its id is known.",
}
_VERDICTS = {"fits": ("✔", "ok.bold"), "no-fit": ("✖", "bad.bold"), "unknown": ("?", "warn.bold")}


def verdict_line(verdict: str, words: str) -> Text:
    glyph, tone = _VERDICTS[verdict]
    return Text(f"{glyph} {words}", tone)


def _cpus_first(resource_class: str) -> tuple[bool, bool]:
    return not resource_class.endswith("CPU"), resource_class != "MEMORY_MB"


def _amounts(*parts: Mapping[str, int]) -> str:
    summed: Counter[str] = Counter()
    for part in parts:
        summed.update(part)
    in_order = sorted(summed, key=_cpus_first)
    return ", ".join(describe_amount(cls, summed[cls]) for cls in in_order)


def waiting(title: str, left: str, view: FleetView) -> AnswerContent:
    return AnswerContent(title, [Text(f"◐ To answer, reading {left}…", "busy"), *caveats(view)])


def caveats(view: FleetView) -> Iterator[Text]:
    if fault := view.coverage.error:
        since = f"{view.read_at.astimezone():%H:%M:%S}"
        yield Text(f"✖ {clean(fault)}. These figures are of {since}.", "warn")
    yield from (Text(f"! {clean(warning)}", "warn") for warning in view.warnings[:_MOST_NAMED])


def provider(row: ProviderRow, view: FleetView) -> AnswerContent:
    """Its figures, and who is on it or below it."""
    occupants = view.consumers_on(row.name)
    # Other projects' stacks are not read.
    no_stack = ". No stack is known to own it." if view.coverage.read_at else ". It has no stack."
    entries = [
        AnswerRow(
            who.consumer,
            (
                f"{who.stack}/{who.resource}" if who.stack else who.name,
                "+".join(map(str, who.cells)) or "-",
                _amounts(*who.allocation.values()),
            ),
            describe_allocation(who.allocation)
            + ("" if who.stack else _WITHOUT_STACK.get(who.kind, no_stack)),
            "warn" * (who.kind == "gone"),
            resource=(who.stack, who.resource) if who.stack else None,
        )
        for who in occupants
    ]
    lines = list(_figures(row, view))
    if not _has_occupants(row, view):
        entries = []
        lines += [Text(), Text("◐ Reading who is on it…", "busy")]
    elif not entries:
        lines += [Text(), Text("Nobody is on it.", "muted")]
    heading = (f"ON IT ({len(entries):,})", "CELL", "HOLDS")
    title = row.name if row.kind != "cell" else f"{format_place(row.root, [row.cell])} · {row.name}"
    return AnswerContent(title, lines, heading, entries, "goes to the stack")


def _has_occupants(row: ProviderRow, view: FleetView) -> bool:
    unread = view.coverage.unread.get("consumers", ())
    below = view.fleet.layout.subtree(view.fleet.provider(row.name))
    return not any(member.name in unread for member in below)


def _figures(row: ProviderRow, view: FleetView) -> Iterator[Text]:
    coverage = view.coverage
    classes = sorted(row.usage, key=_cpus_first)
    facts = {short_label(cls): describe_gauge(cls, row.usage[cls]) for cls in classes}
    for cell, held in sorted(coverage.known_cell_usage.get(row.name, {}).items()):
        facts[f"cell {cell}"] = Text(f"at least {_amounts(held)} allocated")
    times = coverage.read_at.get(row.root, {})
    # On a real cloud, a host is in no zone by default: Nova has to say so.
    has_zone = not coverage.read_at or bool(view.fleet.provider(row.root).zone)
    listed = {
        "note": row_notes(row, view).replace(
            "cells unknown", "cells unknown: these are its totals"
        ),
        "zone": (row.zone or "") * has_zone,
        "in": ", ".join(sorted(row.aggregates)),
        "to read": "reserves and ratios" * (not coverage.has("inventories", row.name)),
        "read": ", ".join(f"{what} {at.astimezone():%H:%M:%S}" for what, at in times.items()),
        "traits": ", ".join(sorted(row.traits)),
    }
    facts |= {name: Text(words) for name, words in listed.items() if words}
    width = max(map(len, facts), default=0) + 2
    return (Text.assemble((name.ljust(width), "muted"), fact) for name, fact in facts.items())


def headroom(view: FleetView) -> AnswerContent:
    entries = []
    for room in view.headroom():
        notes = [f"the {room.quota} quota allows {room.quota_allows:,}"] if room.quota else []
        notes += ["cells unknown"] * room.cells_unknown
        flavor = view.flavors[room.flavor]
        size = f"{count(flavor.vcpus, 'CPU')}, {describe_amount('MEMORY_MB', flavor.ram)}"
        fits = f"{room.fits:,}" if room.exact else f"at least {room.fits:,}"
        entries.append(
            AnswerRow(
                room.flavor,
                (room.flavor, fits, f"{room.hosts:,}", f"{room.by_totals:,}", ", ".join(notes)),
                "; ".join([size, *(f"{k}={v}" for k, v in flavor.extra_specs.items()), *notes]),
                "bad" if not room.fits else "warn" * bool(room.quota),
                flavor=room.flavor,
            )
        )
    lines = [Text("Largest guest that fits", "bold")]
    for guest in view.largest_guests():
        size = _amounts({guest.cpu_class: guest.cpus, "MEMORY_MB": guest.memory})
        where = f" on {format_place(guest.host, [guest.cell])}"
        lines.append(Text.assemble((f"in one {guest.within}  ", "muted"), size, (where, "muted")))
    if len(lines) == 1:
        lines = [Text("No guest fits: no host has both a CPU and memory free.", "bad")]
    heading = ("FLAVOR", "MORE FIT", "HOSTS", "BY TOTALS", "")
    return AnswerContent("Headroom", lines, heading, entries, "explains the flavor")


def stranded(flavor: str, view: FleetView) -> AnswerContent:
    found = view.stranded([flavor] if flavor else [])
    by = flavor or "any flavor"
    entries = [
        AnswerRow(
            f"{item.cell} {item.host}",
            (format_place(item.host, [item.cell]), _amounts(item.amounts)),
            item.reason,
            provider=item.host,
        )
        for item in found
    ]
    total = _amounts(*(item.amounts for item in found))
    lines = [Text(f"Free, but of no use to {by}: {total}", "warn.bold")]
    some = [] if flavor else view.fragmented_flavors()
    if not found:
        lines = [
            verdict_line(
                "fits", "What is free is of use to some flavor." if some else "Nothing is stranded."
            )
        ]
    if some:
        lines.append(Text(f"Fewer fit than the totals promise of: {', '.join(some)}", "warn"))
        lines.append(Text(f":stranded {some[0]} shows where.", "muted"))
    title = f"Stranded for {flavor}" if flavor else "Stranded"
    return AnswerContent(title, lines, ("WHERE", "STRANDED"), entries, "goes to the host")


def drain(hosts: Sequence[str], view: FleetView) -> AnswerContent:
    result = view.drain(hosts)
    planned: dict[str, Counter[str]] = defaultdict(Counter)
    entries = []
    for move in sorted(result.moves, key=lambda move: move.target is not None):
        for name, amounts in move.allocation.items():
            planned[name].update(amounts)
        for name, amounts in view.fleet.allocations[move.consumer].items() if move.target else ():
            planned[name].subtract(amounts)
        holder = view.consumers.get(move.consumer)
        assumed = ". Its flavor is not known, so it keeps its zone and cells." * move.shape_assumed
        to = f"→ {format_place(move.target, move.cells)}" if move.target else "✖ nowhere"
        entries.append(
            AnswerRow(
                move.consumer,
                (move.name, move.source, to),
                (move.reason or describe_allocation(move.allocation)) + assumed,
                "bad" * (move.target is None),
                move.target,
                (holder.stack, holder.resource) if holder and holder.stack else None,
            )
        )
    moved = sum(move.target is not None for move in result.moves)
    words = f"{moved:,} of {len(entries):,} can move" if entries else "Nobody would have to move"
    doubt = "; another arrangement might fit the rest" * (result.verdict == "unknown")
    lines = [
        verdict_line(result.verdict, f"{words}{doubt}."),
        Text("This is only a question: nothing is changed.", "muted"),
    ]
    named = ", ".join(map(clean, hosts)) if len(hosts) <= _MOST_NAMED else count(len(hosts), "host")
    heading = ("WHO", "FROM", "TO")
    return AnswerContent(f"What if: drain {named}", lines, heading, entries, "goes to it", planned)


def audit(view: FleetView) -> AnswerContent:
    entries = []
    for number, finding in enumerate(view.audit()):
        where = next(iter(view.fleet.allocations.get(finding.subject, ())), None)
        holder = view.consumers.get(finding.subject)
        if finding.kind == "over-capacity":
            where, holder = finding.subject, None
        advice = f". `{unset_allocation_command(view)}` frees it." * (finding.kind == "orphan")
        entries.append(
            AnswerRow(
                f"{number}",
                (finding.kind, holder.label if holder else finding.subject, finding.detail),
                f"{finding.subject}: {finding.detail}{advice}",
                provider=where,
                resource=(holder.stack, holder.resource) if holder and holder.stack else None,
            )
        )
    line = verdict_line("no-fit", count(len(entries), "finding"))
    if not entries:
        line = verdict_line("fits", "The books add up.")
    return AnswerContent("Audit", [line], ("FINDING", "OF", "DETAIL"), entries, "goes to it")
