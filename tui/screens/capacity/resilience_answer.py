"""The answer to what the loss of each host, aggregate and zone would mean. It blocks."""

# The planner is imported on first use of `engine.NAME`, and not when the page opens.
from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence

from rich.text import Text

from stackview import engine
from stackview.engine import (
    Capacity,
    FleetView,
    SearchControl,
    counted,
    join_names,
)

from ...wording import clean
from .answer_pane import Answer, AnswerRow
from .answers import verdict_line

TITLE = "Resilience"
_MOST_GUESTS_LISTED, _MOST_NAMED = 12, 8


def resilience(
    capacity: Capacity,
    places: Sequence[str],
    keep: Sequence[str],
    view: FleetView,
    control: SearchControl,
) -> Answer:
    """List the places that cannot be lost, then the pools in one place, and then the rest."""
    result = engine.check_resilience(view, control, places, keep, capacity.stack_pools(view))
    lines = [verdict_line(result.verdict, f"{result.summary}.")]
    if result.concentrated:
        words = "Load balancer pools or server groups that one failure would take whole"
        lines.append(Text(f"! {words}: {len(result.concentrated):,}.", "warn"))
    lines += [Text(f"Note: {clean(note)}.", "muted") for note in result.notes]

    def rows_of(verdict: str) -> list[AnswerRow]:
        found = (place for place in result.places if place.verdict == verdict)
        return [row for place in found for row in _rows(place, bool(places))]

    rows = [*rows_of("no-fit"), *map(_pool_row, result.concentrated), *rows_of("unknown")]
    heading = ("IF LOST", "GUESTS", "CAN BE EVACUATED")
    return Answer(TITLE, lines, heading, [*rows, *rows_of("fits")], "goes to it")


def _rows(place: engine.Outage, in_full: bool) -> Iterator[AnswerRow]:
    """Yield a place's row, and one for each guest that is left out, or only for the first."""
    outcome, tone = {
        "fits": ("✔ all", ""),
        "no-fit": (f"✖ {len(place.stuck):,} cannot", "bad"),
        "unknown": ("? unknown", "warn"),
    }[place.verdict]
    notes = [counted(len(place.hosts), "host")] * (place.kind != "host") + list(place.unknown)
    notes += [f"stacks affected: {join_names(place.stacks, _MOST_NAMED)}"] * bool(place.stacks)
    key, cells = f"{place.kind} {place.name}", (place.label, f"{place.guests:,}", outcome)
    yield AnswerRow(key, cells, "; ".join(notes), tone, place.hosts[0])
    listed = place.stuck if in_full else place.stuck[:_MOST_GUESTS_LISTED]
    for guest in listed:
        owner = (guest.stack, guest.resource) if guest.stack else None
        cells = (f"  {guest.name}", "", f"fits nowhere; it is on {guest.host}")
        yield AnswerRow(f"{key}\0{guest.consumer}", cells, guest.reason, "", guest.host, owner)
    if more := len(place.stuck) - len(listed):
        note = f":resilience {shlex.quote(place.name)} lists them all."
        yield AnswerRow(f"{key}\0", (f"  and {more:,} more", "", ""), note, "muted")


def _pool_row(pool: engine.ConcentratedPool) -> AnswerRow:
    where = ", ".join(pool.places)
    note = f"This {pool.kind} would be lost with {where}: {join_names(pool.servers, _MOST_NAMED)}."
    owner = (pool.stack, None if pool.kind == "server group" else pool.name) if pool.stack else None
    cells = (pool.label, f"{len(pool.servers):,}", f"! all in {where}")
    return AnswerRow(f"{pool.kind}\0{pool.stack}\0{pool.name}", cells, note, "warn", resource=owner)
