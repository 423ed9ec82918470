"""`stackview capacity drain`, `consolidate` and `resilience`: emptying hosts, and losing them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stackview.engine import Batch, FleetView, Move, SearchControl, counted, join_names

from ..wording import format_place
from .capacity_output import fleet_option, open_view, print_source, with_readable_claim
from .capacity_plan import (
    keep_option,
    move_json,
    print_moves,
    save_moves,
    searching,
)
from .failures import FAILED, INTERRUPTED
from .options import open_engine
from .output import print_json, print_line, print_table, print_verdict, warn
from .search_options import check_files, search_options, time_limit_option

if TYPE_CHECKING:
    from stackview.engine import DrainResult, Outage, Resilience, RollingPlan

_MOST_NAMED, _MOST_GUESTS_LISTED = 8, 50


@click.command()
@click.argument("places", metavar="HOST|AGGREGATE|ZONE...", nargs=-1)
@fleet_option
@click.option(
    "--rolling",
    is_flag=True,
    help="Drain the hosts in the fewest batches, for maintenance. Without a place, it "
    "takes all hosts.",
)
@click.option(
    "--batch-size",
    type=click.IntRange(1),
    metavar="N",
    help="Put at most N hosts in a batch of --rolling.",
)
@keep_option
@search_options
def drain(
    places: Sequence[str],
    fleet: Path | None,
    rolling: bool,
    batch_size: int | None,
    keep: Sequence[str],
    time_limit: float,
    yes: bool,
    as_json: bool,
    **files: Path | None,
) -> None:
    """Find the fewest migrations that empty a host, an aggregate or a zone.

    It only advises, and changes nothing. If a name is ambiguous, write zone:NAME or aggregate:NAME.
    Other guests are migrated first if that makes room, so keep to the order shown. It exits 1
    unless every guest is certain to find a place.

    The script neither disables the hosts nor migrates volumes, so disable them first. With
    --rolling, it waits after each batch until you have maintained those hosts. For a host that is
    down, use `capacity resilience`.

    \b
    stackview capacity drain cn-12
    stackview capacity drain rack-3 --keep billing --script drain.sh
    stackview capacity drain --rolling east --batch-size 4
    """
    from stackview.engine import plan_drain, plan_rolling

    if not (places or rolling):
        raise click.UsageError("name a host, an aggregate or a zone")
    if batch_size and not rolling:
        raise click.UsageError("--batch-size goes with --rolling")
    check_files(list(files.values()), fleet, yes)
    view = open_view(fleet)
    if rolling:
        with searching(time_limit) as control:
            plan = plan_rolling(view, places, control, keep, batch_size)
        _print_rolling(view, plan, as_json)
        verdict, complete, moves, batches = (
            plan.verdict,
            not plan.left_out,
            plan.plan.moves,
            plan.batches,
        )
    else:
        with searching(time_limit) as control:
            result = plan_drain(view, places, control, keep)
        _print_drain(view, result, as_json)
        complete = all(move.target for move in result.moves)
        verdict, moves, batches = result.verdict, result.plan.moves, ()
    if not complete and any(files.values()):
        warn(["the saved migrations do not empty every host"])
    _save(moves, files, batches, partial=not complete)
    _exit(control, verdict == "fits")


def _print_drain(view: FleetView, result: "DrainResult", as_json: bool) -> None:
    if as_json:
        moves = [with_readable_claim(m) | {"from": m.source, "to": m.target} for m in result.moves]
        own = {f.name: getattr(result, f.name) for f in fields(result) if f.name != "plan"}
        print_json(own | {"moves": moves})
        return
    if not result.moves:
        nothing = f"Nothing is on {join_names(result.hosts, _MOST_NAMED)}."
        print_line(f"unknown: {'; '.join(result.unknown)}" if result.unknown else nothing)
        return
    print_source(view)
    rows = []
    for move in result.moves:
        note = move.reason or "no flavor known, so only its allocation counts" * move.shape_assumed
        note = f"unknown: {'; '.join(move.unknown)}" if move.target and move.unknown else note
        notes = filter(
            None, ("makes room" * move.makes_room, move.cold and f"cold: {move.cold}", note)
        )
        rows.append(
            (move.name, move.source, format_place(move.target, move.cells), "; ".join(notes))
        )
    print_table(("MIGRATE", "FROM", "TO", "NOTES"), rows)
    own_moves = [move for move in result.moves if not move.makes_room]
    placed = f"{sum(bool(move.target) for move in own_moves)} of {len(own_moves)} have a place"
    if result.room_moves:
        placed += f", with {counted(result.room_moves, 'more migration')} to make room"
        placed += "" if result.optimal else f"; at least {result.bound} are needed in all"
    _print_verdict(result.verdict, placed, (*result.reasons, *result.unknown), result.notes)


def _print_rolling(view: FleetView, plan: "RollingPlan", as_json: bool) -> None:
    if as_json:
        batches = [{"hosts": b.hosts, "moves": _moves_json(b.moves)} for b in plan.batches]
        own = {field.name: getattr(plan, field.name) for field in fields(plan)}
        print_json(own | {"batches": batches, "optimal": plan.optimal})
        return
    print_source(view)
    step = 1
    for number, batch in enumerate(plan.batches, 1):
        print_line(f"Batch {number}: {', '.join(batch.hosts)}", bold=True)
        if batch.moves:
            print_moves(batch.moves, step)
        step += len(batch.moves)
        print_line()
    if plan.left_out:
        print_table(("IN NO BATCH", "WHY"), plan.left_out.items())
    _print_verdict(plan.verdict, plan.summary, plan.unknown, plan.notes)


@click.command()
@fleet_option
@keep_option
@search_options
def consolidate(
    fleet: Path | None,
    keep: Sequence[str],
    time_limit: float,
    yes: bool,
    as_json: bool,
    **files: Path | None,
) -> None:
    """Find the migrations that leave the most hosts empty.

    It only advises, and changes nothing. Guests stay in their zones, aggregates and server groups,
    and a host that stores volumes is never emptied. No spare room is kept, so ask `capacity
    resilience` before you switch hosts off.

    The verdict is after-moves, no-fit if no further host can be emptied, or unknown, for which it
    exits 1.

    \b
    stackview capacity consolidate --keep db --csv migrations.csv
    """
    from stackview.engine import plan_consolidation

    check_files(list(files.values()), fleet, yes)
    view = open_view(fleet)
    with searching(time_limit) as control:
        found = plan_consolidation(view, control, keep)
    if as_json:
        own = {f.name: getattr(found, f.name) for f in fields(found) if f.name != "plan"}
        moves = _moves_json(found.plan.moves)
        print_json({"verdict": found.verdict, "moves": moves, "optimal": found.optimal} | own)
    else:
        print_source(view)
        if found.plan.moves:
            print_moves(found.plan.moves)
            print_line(f"Empty afterwards: {', '.join(found.empty)}")
        _print_verdict(found.verdict, found.summary, found.unknown, found.notes)
    _save(found.plan.moves, files)
    _exit(control, found.verdict != "unknown")


@click.command()
@click.argument("places", metavar="[HOST|AGGREGATE|ZONE]...", nargs=-1)
@fleet_option
@keep_option
@time_limit_option
def resilience(
    places: Sequence[str], fleet: Path | None, keep: Sequence[str], time_limit: float, as_json: bool
) -> None:
    """Say whether the guests would fit elsewhere if a host, aggregate or zone were lost.

    Each place is tried alone, and by default all of them are. As in Nova's evacuation, no other
    guest is migrated, and a guest that asked for a zone stays in it. It also lists the groups and
    load balancer pools whose servers are all in one place.

    Only servers are counted. A volume that is stored on a lost host is lost with it, whatever the
    verdict. Nova does not evacuate a guest that has a virtual TPM.

    It exits 1 unless every guest is certain to find a place.

    \b
    stackview capacity resilience rack-3 east
    """
    from stackview.engine import check_resilience

    view = open_view(fleet)
    pools = open_engine().capacity.stack_pools(view)
    with searching(time_limit) as control:
        found = check_resilience(view, control, places, keep, pools)
    if as_json:
        print_json(asdict(found))
    else:
        print_source(view)
        _print_resilience(found)
    _exit(control, found.verdict == "fits")


def _print_resilience(found: "Resilience") -> None:
    # Among many hosts, those that can be lost are only counted.
    listed = [place for place in found.places if place.verdict != "fits" or place.kind != "host"]
    if shown := found.places if len(found.places) <= _MOST_GUESTS_LISTED else listed:
        print_table(("IF LOST", "GUESTS", "ELSEWHERE", "NOTES"), map(_outage_row, shown))
        print_line()
    # A guest is listed once, for the smallest place whose loss leaves it out.
    stuck: dict[str, Sequence[str]] = {}
    for place in sorted(found.places, key=lambda place: len(place.hosts)):
        for guest in place.stuck if place.verdict == "no-fit" else ():
            stuck.setdefault(guest.consumer, (guest.name, place.label, guest.reason))
    if stuck:
        print_table(("NO PLACE FOR", "IF LOST", "WHY"), list(stuck.values())[:_MOST_GUESTS_LISTED])
        more = len(stuck) - _MOST_GUESTS_LISTED
        print_line(f"and {more:,} more, which --json lists" if more > 0 else "")
    if found.concentrated:
        rows = ((p.label, p.kind, len(p.servers), ", ".join(p.places)) for p in found.concentrated)
        print_table(("IN ONE PLACE", "KIND", "SERVERS", "ALL IN"), rows)
        print_line()
    _print_verdict(found.verdict, found.summary, (), found.notes)


def _outage_row(place: "Outage") -> Sequence[object]:
    notes = [f"{len(place.stuck):,} without a place"] * (place.verdict == "no-fit")
    notes += [f"stacks: {join_names(place.stacks, _MOST_NAMED)}"] * bool(place.stacks)
    return place.label, place.guests, place.verdict, "; ".join([*notes, *place.unknown])


def _print_verdict(verdict: str, words: str, reasons: Iterable[str], notes: Iterable[str]) -> None:
    print_verdict(f"{verdict}: {'; '.join((words, *reasons))}")
    for note in notes:
        print_line(f"note: {note}")


def _moves_json(moves: Iterable[Move]) -> list[dict[str, Any]]:
    return [move_json(move, details=True) for move in moves]


def _save(
    moves: Sequence[Move],
    files: dict[str, Path | None],
    batches: Sequence[Batch] = (),
    partial: bool = False,
) -> None:
    """Save the moves of servers to the files of `--csv` and `--script`."""
    from stackview.engine import server_moves

    servers = server_moves(moves)
    if len(servers) < len(moves) and any(files.values()):
        warn([f"the saved migrations leave out {counted(len(moves) - len(servers), 'volume')}"])
    save_moves(servers, files["csv_file"], files["script_file"], batches, partial)


def _exit(control: SearchControl, succeeded: bool) -> None:
    if control.cancelled or not succeeded:
        click.get_current_context().exit(INTERRUPTED if control.cancelled else FAILED)
