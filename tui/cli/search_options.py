"""The options of the commands that search for migrations. `preview` has them too."""

from collections.abc import Sequence
from pathlib import Path

import click

from stackview.engine import DEFAULT_TIME_LIMIT, Refused

from .options import combine_options, yes_option
from .output import print_line
from .prompts import confirm

_FILE = click.Path(dir_okay=False, path_type=Path)


def _positive(_context: click.Context, _option: click.Parameter, seconds: float) -> float:
    if not 0 < seconds < float("inf"):
        raise click.BadParameter("it must be a number above 0")
    return seconds


time_limit_option = click.option(
    "--time-limit",
    type=float,
    default=DEFAULT_TIME_LIMIT,
    callback=_positive,
    metavar="SECONDS",
    help=f"End the search after this long, by default {DEFAULT_TIME_LIMIT:g} seconds. It then "
    "gives the best that it has found, as it does after Ctrl-C.",
)
search_options = combine_options(
    time_limit_option,
    click.option(
        "--csv", "csv_file", type=_FILE, metavar="FILE", help="Save the migrations as CSV."
    ),
    click.option(
        "--script",
        "script_file",
        type=_FILE,
        metavar="FILE",
        help="Save the migrations as a shell script. It runs `openstack server migrate` as an "
        "admin, waits for each, and stops if one fails.",
    ),
    yes_option,
)


def check_files(files: Sequence[Path | None], fleet: Path | None, yes: bool) -> None:
    """Before a search, refuse files that cannot be saved, and ask about those that exist."""
    taken = {fleet.resolve()} if fleet else set()
    for file in filter(None, files):
        if not file.parent.is_dir():
            raise Refused(f"cannot write {file}: there is no folder {file.parent}")
        if file.resolve() in taken:
            raise Refused(f"{file} is named twice; save to another file")
        taken.add(file.resolve())
        if file.is_file() and not yes:
            print_line(f"{file} exists already.", err=True)
            confirm("Overwrite it?")
