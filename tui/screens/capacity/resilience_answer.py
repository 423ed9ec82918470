"""The answer to what the loss of each host, aggregate and zone would mean. It blocks."""

# The planner is imported on first use of `engine.NAME`, and not when the page opens.
from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.text import Text

from stackview import engine
from stackview.engine import (
    Capacity,
    FleetView,
    SearchControl,
    join_names,
)

from ...wording import clean, count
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
        pools = len(result.concentrated)
        words = "pool or group sits" if pools == 1 else "pools or groups sit"
        lines.append(Text(f"! {pools:,} {words} in one place.", "warn"))
    lines += [Text(f"Note: {clean(note)}.", "muted") for note in result.notes]

    def rows_of(verdict: str) -> list[AnswerRow]:
        return [row for place in result.places if place.verdict == verdict for row in _rows(place)]

    rows = [*rows_of("no-fit"), *map(_pool_row, result.concentrated), *rows_of("unknown")]
    heading = ("IF LOST", "GUESTS", "RESTARTED ELSEWHERE")
    return Answer(TITLE, lines, heading, [*rows, *rows_of("fits")], "goes to it")


def _rows(place: engine.Outage) -> Iterator[AnswerRow]:
    """Yield a place's row, and one for each of the first guests that would be left out."""
    outcome, tone = {
        "fits": ("✔ all", ""),
        "no-fit": (f"✖ {len(place.stuck):,} could not be", "bad"),
        "unknown": ("? unknown", "warn"),
    }[place.verdict]
    notes = [count(len(place.hosts), "host")] * (place.kind != "host") + list(place.unknown)
    notes += [f"stacks hit: {join_names(place.stacks, _MOST_NAMED)}"] * bool(place.stacks)
    key, cells = f"{place.kind} {place.name}", (place.label, f"{place.guests:,}", outcome)
    yield AnswerRow(key, cells, "; ".join(notes), tone, place.hosts[0])
    for guest in place.stuck[:_MOST_GUESTS_LISTED]:
        owner = (guest.stack, guest.resource) if guest.stack else None
        cells = (f"  {guest.name}", "", f"no place; it is on {guest.host}")
        yield AnswerRow(f"{key}\0{guest.consumer}", cells, guest.reason, "", guest.host, owner)
    if more := len(place.stuck[_MOST_GUESTS_LISTED:]):
        note = "`stackview capacity resilience --json` lists them all."
        yield AnswerRow(f"{key}\0", (f"  and {more:,} more", "", ""), note, "muted")


def _pool_row(pool: engine.ConcentratedPool) -> AnswerRow:
    where = ", ".join(pool.places)
    note = f"This {pool.kind} would be lost with {where}: {join_names(pool.servers, _MOST_NAMED)}."
    owner = (pool.stack, None if pool.kind == "server group" else pool.name) if pool.stack else None
    cells = (pool.label, f"{len(pool.servers):,}", f"! all in {where}")
    return AnswerRow(f"{pool.kind}\0{pool.stack}\0{pool.name}", cells, note, "warn", resource=owner)
