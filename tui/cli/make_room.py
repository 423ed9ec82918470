"""`preview --make-room`: the migrations or new hosts that let a preview's servers fit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stackview.engine import Plan

from .failures import INTERRUPTED
from .operations import print_plan
from .output import print_json, print_line, warn
from .search_options import check_files, search_options

if TYPE_CHECKING:
    from stackview.engine import Engine


@dataclass(frozen=True, slots=True)
class RoomOptions:
    """How long to search for room, and where to save the moves."""

    time_limit: float
    csv_file: Path | None
    script_file: Path | None


def make_room_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--make-room` and the options of a search, which the command gets as `room`."""

    @click.option(
        "--make-room",
        is_flag=True,
        help="If servers do not fit, find the migrations or new hosts that make room.",
    )
    @search_options
    @wraps(command)
    def run(make_room: bool, time_limit: float, yes: bool, **others: Any) -> None:
        files = [others.pop("csv_file"), others.pop("script_file")]
        if any(files) and not make_room:
            raise click.UsageError("--csv and --script go with --make-room")
        check_files(files, others.get("out"), yes)
        command(room=RoomOptions(time_limit, *files) if make_room else None, **others)

    return run


def print_preview(engine: "Engine", plan: Plan, as_json: bool, room: RoomOptions | None) -> None:
    """Print a plan. If its servers lack room, add the moves that make it, or how to get those."""
    if not (room and plan.needs_room):
        print_plan(plan, as_json)
        if plan.needs_room and not as_json:
            print_line("To find the migrations or new hosts that make room, add --make-room.")
        elif room and plan.fit.verdict != "fits":
            warn(["no server is known to lack a host, so no migrations were looked for"])
        if room:
            from .capacity_plan import save_moves

            # An earlier plan's script must not be left to be run in this one's place.
            save_moves((), room.csv_file, room.script_file)
        return
    from stackview.engine import plan_room_for

    from .capacity_plan import move_plan_json, print_move_plan, save_moves, searching

    if not as_json:
        print_plan(plan, as_json)
    engine.capacity.require_cloud_of(plan)
    view = engine.capacity.view()
    warn(view.warnings)
    with searching(room.time_limit) as control:
        found = plan_room_for(view, plan, control)
    if as_json:
        print_json(plan.to_json() | {"room": move_plan_json(found, details=True)})
        warn(plan.warnings)
    else:
        print_line()
        print_move_plan(found)
    save_moves(found.moves, room.csv_file, room.script_file)
    if control.cancelled:
        click.get_current_context().exit(INTERRUPTED)
