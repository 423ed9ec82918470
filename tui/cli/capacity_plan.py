"""`stackview capacity plan`, and the output of every command that plans moves."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from stackview.engine import (
    Batch,
    HostsToAdd,
    Move,
    MovePlan,
    Refused,
    SearchControl,
    SearchProgress,
    describe_amount,
    moves_as_csv,
    moves_as_script,
    write_atomically,
)

from ..wording import format_place
from .capacity_output import fleet_option, guest_options, open_view, print_source
from .failures import FAILED, INTERRUPTED
from .output import (
    can_redraw,
    print_json,
    print_line,
    print_table,
    print_verdict,
    terminal_width,
    warn,
    write,
)
from .search_options import check_files, search_options

_QUIET_SECONDS = 1
_SECONDS_BETWEEN_LINES = 10
_CLEAR_LINE = "\r\x1b[K"


keep_option = click.option(
    "--keep",
    multiple=True,
    metavar="NAME",
    help="Do not migrate this guest, STACK or STACK/RESOURCE. Repeatable.",
)


@click.command()
@click.argument("words", metavar="COUNT FLAVOR [COUNT FLAVOR]...", nargs=-1, required=True)
@fleet_option
@click.option(
    "--in",
    "within",
    metavar="ZONE|AGGREGATE",
    help="Put the new servers in this zone or aggregate. If both have that name, write "
    "aggregate:NAME for the aggregate.",
)
@click.option("--anti-affinity", is_flag=True, help="Put no two new servers on one host.")
@guest_options
@keep_option
@click.option("--no-moves", is_flag=True, help="Migrate nothing, and say how many hosts to add.")
@click.option("--leave-aggregates", is_flag=True, help="Let guests leave their hosts' aggregates.")
@search_options
@click.option(
    "--details",
    is_flag=True,
    help="Add the NUMA cells, the reasons and the lower bound to the JSON.",
)
def plan(
    words: Sequence[str],
    fleet: Path | None,
    no_moves: bool,
    time_limit: float,
    csv_file: Path | None,
    script_file: Path | None,
    yes: bool,
    details: bool,
    as_json: bool,
    **rules: Any,
) -> None:
    """Find the fewest migrations, or else the new hosts, that make room for servers.

    It only advises, and changes nothing. Make the migrations in the order shown, and then boot each
    new server on its host. You may ask for up to 10,000 servers.

    A guest stays in its zone, its aggregates and its server group's policy. Members of affinity
    groups, and servers that are locked or busy, are not migrated. It is not checked that two hosts'
    CPU models allow a live migration.

    The verdict is fits, after-moves (they fit after the migrations), no-fit or unknown. It exits 1
    for the last two. A quota that is too small is only a note, since the servers may be for another
    project.

    \b
    stackview capacity plan 4 c4.pinned 2 m1.small --in east
    stackview capacity plan 4 c8.pinned --os-cloud prod --script room.sh
    """
    from stackview.engine import plan_room

    wanted = _counts_and_flavors(words)
    check_files([csv_file, script_file], fleet, yes)
    view = open_view(fleet)
    with searching(time_limit) as control:
        found = plan_room(view, wanted, control, moves=not no_moves, **rules)
    if as_json:
        print_json(move_plan_json(found, details))
        warn(() if details else (*found.reasons, *found.notes))
    else:
        print_source(view)
        print_move_plan(found)
    save_moves(found.moves, csv_file, script_file)
    if control.cancelled or not found.works:
        click.get_current_context().exit(INTERRUPTED if control.cancelled else FAILED)


def _counts_and_flavors(words: Sequence[str]) -> list[tuple[int, str]]:
    counts, flavors = words[::2], words[1::2]
    if len(counts) != len(flavors) or not all(n.isdecimal() and len(n) < 10 for n in counts):
        raise click.UsageError("give a count before each flavor, as in: 4 m1.large 2 m1.small")
    return list(zip(map(int, counts), flavors, strict=True))


def save_moves(
    moves: Sequence[Move],
    csv_file: Path | None,
    script_file: Path | None,
    batches: Sequence[Batch] = (),
    partial: bool = False,
) -> None:
    """Write the moves to the files that are given, even if there are none."""
    script = moves_as_script(moves, batches, partial=partial) if script_file else ""
    for file, text in ((csv_file, moves_as_csv(moves, batches)), (script_file, script)):
        try:
            if file:
                write_atomically(file, text, replace=True)
        except OSError as error:
            raise Refused(f"cannot write {file}: {error.strerror}") from None


@contextmanager
def searching(time_limit: float) -> Iterator[SearchControl]:
    """Yield a search's control. It shows progress on standard error, and ctrl+c cancels it."""
    live, shown = can_redraw(err=True), 0.0

    def report(progress: SearchProgress) -> None:
        nonlocal shown
        if live and progress.seconds >= _QUIET_SECONDS:
            write(_CLEAR_LINE + str(progress)[: terminal_width() - 1], err=True)
            shown = progress.seconds
        elif progress.seconds >= shown + _SECONDS_BETWEEN_LINES:
            print_line(str(progress), err=True)
            shown = progress.seconds

    def interrupt(*_: object) -> None:
        if control.cancelled:
            raise KeyboardInterrupt
        control.cancel()

    control = SearchControl(time_limit, report)
    with ExitStack() as undo:
        undo.callback(lambda: write(_CLEAR_LINE, err=True) if live and shown else None)
        if threading.current_thread() is threading.main_thread():
            undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        yield control


def move_json(move: Move, details: bool = False) -> dict[str, Any]:
    found: dict[str, Any] = {"consumer": move.consumer, "from": move.source, "to": move.target}
    if details:
        found |= {"name": move.name, "cells": move.after.cells, "memory_mb": move.memory}
        found |= {"cold": move.cold or None, "unknown": move.after.unknown}
    return found


def move_plan_json(found: MovePlan, details: bool) -> dict[str, Any]:
    """Return a plan as `--json` prints it."""
    answer = {
        "verdict": found.verdict,
        "moves": [move_json(move, details) for move in found.moves],
        "optimal": found.optimal,
        "add_hosts": found.add_hosts,
    }
    if not details:
        return answer
    servers = [
        {"name": b.name, "flavor": b.flavor, "host": b.after.host, "cells": b.after.cells}
        for b in found.boots
    ]
    more = {"bound": found.bound, "reasons": found.reasons, "notes": found.notes}
    return answer | {"servers": servers} | more


def print_moves(moves: Sequence[Move], first: int = 1) -> None:
    """Print the moves as a table, in their order, with step numbers from `first`."""
    rows = (
        (
            step,
            move.name,
            format_place(move.source, move.before.cells),
            format_place(move.target, move.after.cells),
            describe_amount("MEMORY_MB", move.memory),
            f"cold: {move.cold}" if move.cold else "live",
        )
        for step, move in enumerate(moves, first)
    )
    print_table(("STEP", "MIGRATE", "FROM", "TO", "MEMORY", "HOW"), rows)


def print_move_plan(found: MovePlan) -> None:
    """Print a plan's moves, its new servers or the hosts to add, and then its verdict."""
    if found.moves:
        print_moves(found.moves)
        print_line()
    if found.boots:
        places = ((b.name, format_place(b.after.host, b.after.cells)) for b in found.boots)
        print_table(("THEN BOOT" if found.moves else "BOOT", "ON"), places)
        print_line()
    if found.add_hosts:
        heading = ("ADD", "HOSTS LIKE", "HARDWARE", "RUNS OUT FIRST", "NOTES")
        print_table(heading, map(_purchase_row, found.add_hosts))
        print_line()
    print_verdict(f"{found.verdict}: {found.summary}")
    for note in found.notes:
        print_line(f"note: {note}")


def _purchase_row(hosts: HostsToAdd) -> Sequence[object]:
    notes = [hosts.note] * bool(hosts.note)
    if hosts.count_with_moves:
        notes.append(f"{hosts.count_with_moves} with migrations")
    if hosts.count and not (hosts.optimal or hosts.note):
        notes.append("fewer might do")
    return hosts.count or "-", hosts.like, hosts.hardware, hosts.runs_out or "-", "; ".join(notes)
