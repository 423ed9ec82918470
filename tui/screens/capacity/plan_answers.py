"""The answers that are plans of moves. They block, so run them on a thread."""

# The planner is imported on first use of `engine.NAME`, and not when the page opens.
from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from stackview import engine
from stackview.engine import (
    Capacity,
    FleetView,
    SearchControl,
    counted,
    describe_allocation,
    describe_amount,
    describe_claim,
    join_names,
)

from ...wording import clean, format_place
from .answer_pane import Answer, AnswerRow
from .answers import owner_of, unknown_lines, verdict_line
from .display import PlanSpan
from .fit_question import FitQuestion, matching_flavors, parse_question
from .searches import LongQuestion

if TYPE_CHECKING:
    from stackview.engine import Batch, Boot, HostsToAdd, Move, MovePlan, Plan

_HEADING = ("", "GUEST", "FROM", "TO")
_MOST_NAMED = 4


def search_for_words(typed: str, view: FleetView, asked: bool) -> LongQuestion | None:
    """Return the search for the words in the query box, if they need one or one is `asked` for.

    Return None while they are incomplete, and for a query.
    """
    question = parse_question(typed, view)
    counts = [(question.wanted, question.subject), *question.more]
    matches = [matching_flavors(name, view) if name else [] for _, name in counts]
    if question.unfinished or len(matches[0]) != 1 or not (asked or question.needs_plan(view)):
        return None
    wanted = [
        (n, m[0] if len(m) == 1 else name) for (n, name), m in zip(counts, matches, strict=True)
    ]
    return LongQuestion(partial(_room, wanted, question), question.time_limit)


def _room(
    wanted: Sequence[tuple[int, str]], asked: FitQuestion, view: FleetView, control: SearchControl
) -> Answer:
    plan = engine.plan_room(
        view,
        wanted,
        control,
        within=asked.zone,
        anti_affinity="--anti-affinity" in asked.flags,
        image=asked.image,
        ports=asked.ports,
        keep=asked.keep,
        moves="--no-moves" not in asked.flags,
        leave_aggregates="--leave-aggregates" in asked.flags,
    )
    return _room_answer(", ".join(f"{n:,} {clean(name)}" for n, name in wanted), view, plan)


def room_for_preview(
    capacity: Capacity, preview: Plan, view: FleetView, control: SearchControl
) -> Answer:
    """Say what to migrate or add so that the servers of a preview fit."""
    capacity.require_cloud_of(preview)
    plan = engine.plan_room_for(view, preview, control)
    return _room_answer(clean(preview.stack), engine.view_for_room(view, preview), plan)


def _room_answer(subject: str, view: FleetView, plan: MovePlan) -> Answer:
    title, lines = f"Room for {subject}", _lines(plan.verdict, plan.summary, (), plan.notes)
    if plan.add_hosts and not plan.steps:
        if any(hosts.count for hosts in plan.add_hosts):
            lines[-1] = Text("Adding the hosts of any one row makes room.")
        rows = list(map(_purchase_row, plan.add_hosts))
        heading = ("ADD", "HOSTS LIKE", "RUNS OUT FIRST")
        return Answer(title, lines, heading, rows, "goes to the host")
    return _plan_answer(title, lines, view, plan)


def _purchase_row(hosts: HostsToAdd) -> AnswerRow:
    notes = [f"{hosts.hardware}; the fleet has {hosts.in_fleet:,}", hosts.note]
    notes += [f"{hosts.count_with_moves} will do with migrations"] * bool(hosts.count_with_moves)
    notes += ["fewer might do"] * bool(hosts.count and not hosts.optimal)
    cells = (f"{hosts.count:,}" if hosts.count else "-", hosts.like, hosts.runs_out or "-")
    tone = "" if hosts.count else "muted"
    return AnswerRow(hosts.like, cells, "; ".join(filter(None, notes)), tone, hosts.like)


def drain(
    places: Sequence[str], keep: Sequence[str], view: FleetView, control: SearchControl
) -> Answer:
    """Say where the consumers of some hosts, aggregates or zones could go."""
    result = engine.plan_drain(view, places, control, keep)
    own = [move for move in result.moves if not move.makes_room]
    moved = sum(bool(move.target) and not move.unknown for move in own)
    words = f"{moved:,} of {len(own):,} can be migrated" if own else "Nothing has to be migrated"
    if result.verdict == "unknown":
        words = "unknown whether all can be migrated"
        words += f": {moved:,} of {len(own):,} can" * bool(moved)
    if result.room_moves:
        words += f", with {counted(result.room_moves, 'more migration')} to make room"
    lines = _lines(result.verdict, words, (*result.reasons, *result.unknown), result.notes)
    stuck = [_stuck_row(view, move) for move in result.moves if move.target is None]
    return _plan_answer(f"What if: drain {_named(places)}", lines, view, result.plan, stuck)


def _stuck_row(view: FleetView, move: engine.DrainMove) -> AnswerRow:
    cells = ("", move.name, move.source, "? unknown" if move.unknown else "✖ nowhere")
    note, tone = "; ".join(filter(None, (move.reason, *move.unknown))), "bad"
    owner = owner_of(view, move.consumer)
    return AnswerRow(move.consumer, cells, note, "warn" if move.unknown else tone, resource=owner)


def rolling(
    places: Sequence[str],
    keep: Sequence[str],
    batch_size: int | None,
    view: FleetView,
    control: SearchControl,
) -> Answer:
    """Say in which batches some hosts, or all, could be maintained."""
    result = engine.plan_rolling(view, places, control, keep, batch_size)
    lines = _lines(result.verdict, result.summary, result.unknown, result.notes)
    tone, glyph = ("bad", "✖") if result.verdict == "no-fit" else ("warn", "?")
    left_out = [
        AnswerRow(f"host {host}", ("", host, "", f"{glyph} in no batch"), why, tone, host)
        for host, why in result.left_out.items()
    ]
    title = f"Rolling drain of {_named(places) or 'all hosts'}"
    return _plan_answer(title, lines, view, result.plan, left_out, result.batches)


def consolidate(keep: Sequence[str], view: FleetView, control: SearchControl) -> Answer:
    """Say which hosts could be emptied."""
    result = engine.plan_consolidation(view, control, keep)
    lines = _lines(result.verdict, result.summary, result.unknown, result.notes)
    if emptied := [host for host in result.empty if host not in result.already_empty]:
        lines.insert(1, Text(f"It empties {_named(emptied)}."))
    return _plan_answer("Consolidate", lines, view, result.plan)


def _named(names: Sequence[str]) -> str:
    return clean(join_names(names, _MOST_NAMED))


def _lines(verdict: str, words: str, reasons: Iterable[str], notes: Iterable[str]) -> list[Text]:
    """Return the lines above a plan's table."""
    return [
        verdict_line(verdict, f"{clean(words)}."),
        *unknown_lines(reasons),
        *(Text(f"! {clean(note)}", "warn") for note in notes),
        Text("Nothing has been changed.", "muted"),
    ]


def _plan_answer(
    title: str,
    lines: Sequence[Text],
    view: FleetView,
    plan: MovePlan,
    failures: Sequence[AnswerRow] = (),
    batches: Sequence[Batch] = (),
) -> Answer:
    """Return a table of the `failures`, the whole plan, each of its steps, and the outcome."""
    span, steps = partial(PlanSpan, view, plan), plan.steps
    whole = span(0, len(steps), "whole plan") if steps else None
    rows = [replace(row, span=whole) for row in failures]
    if steps:
        memory = describe_amount("MEMORY_MB", plan.memory)
        note = f"It copies {memory} of memory. " * bool(plan.moves)
        note += "□ is what it takes or frees."
        rows.append(AnswerRow("whole", ("", "whole plan", "", ""), note, "accent", span=whole))
    numbered = (
        _step_row(view, step, at, span(at - 1, at, f"step {at:,} of {len(steps):,}"))
        for at, step in enumerate(steps, 1)
    )
    rows += _with_batches(numbered, batches, span) if batches else numbered
    if steps:
        after, note = span(len(steps), len(steps), "afterwards"), "The fleet after the last step."
        rows.append(AnswerRow("after", ("", "afterwards", "", ""), note, "accent", span=after))
    table = Answer(title, lines, _HEADING, rows, "goes to it")
    return replace(table, plan=plan, batches=batches, is_partial=bool(failures))


def _with_batches(
    steps: Iterator[AnswerRow], batches: Sequence[Batch], span: partial[PlanSpan]
) -> Iterator[AnswerRow]:
    """Yield a row for each batch, and after it the rows of its steps."""
    done = 0
    for number, batch in enumerate(batches, 1):
        name, moves = f"batch {number}", len(batch.moves)
        note = f"{counted(moves, 'migration')}, and then maintain {', '.join(batch.hosts)}."
        drawn = span(done, done + moves, f"{name} of {len(batches)}")
        cells = ("", name, counted(len(batch.hosts), "host"), "")
        yield AnswerRow(name, cells, note, "bold", batch.hosts[0], span=drawn)
        yield from (next(steps) for _ in batch.moves)
        done += moves


def _step_row(view: FleetView, step: Move | Boot, number: int, span: PlanSpan) -> AnswerRow:
    after, owner, label = step.after, None, str(number)
    place = format_place(after.host, after.cells)
    claimed = describe_claim(after.claim) if after.claim else ""
    held = (describe_allocation(after.allocation), claimed)
    notes = list(filter(None, after.unknown or held))
    source, to = "new", f"? unknown, perhaps {place}" if after.unknown else f"→ {place}"
    if isinstance(step, engine.Move):
        source, owner = step.source, owner_of(view, step.consumer)
        if step.cold:
            label, notes = f"{number} cold", [f"A cold migration, as {step.cold}", *notes]
        info = view.consumers.get(step.consumer)
        if step.memory and not (after.unknown or (info and info.guest)):
            notes.append("its flavor is not known, so it keeps its zone and cells")
    cells, tone = (label, step.name, source, to), "warn" * bool(after.unknown)
    return AnswerRow(f"step {number}", cells, "; ".join(notes), tone, after.host, owner, span=span)
