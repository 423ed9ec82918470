"""The command `stackview cloud import`, which saves a real cloud as a cloud file."""

import re
from pathlib import Path

import click

from stackview.engine import Refused, write_atomically

from .common_options import chosen_cloud
from .options import json_option, open_engine, yes_option
from .output import command_line, print_json, print_line, warn
from .prompts import confirm


@click.command("import")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@yes_option
@json_option
def import_cloud(file: Path | None, yes: bool, as_json: bool) -> None:
    """Save a real cloud's flavors, images, networks, quotas, hosts and allocations to FILE.

    `cloud load` and --fleet take the file. It is NAME.cloud.yaml unless named; - prints it.
    """
    capacity, name = open_engine().capacity, chosen_cloud(click.get_current_context()) or ""
    file = file or Path(re.sub(r"[^\w.-]", "_", name) + ".cloud.yaml")
    printing = str(file) == "-"
    if printing and as_json:
        raise click.UsageError("--json needs a FILE to save to")
    if not file.parent.is_dir():
        raise Refused(f"cannot write {file}: there is no folder {file.parent}")
    replacing = not printing and capacity.is_remote and file.exists()
    if replacing and not yes:
        print_line(f"{file} exists already.", err=True)
        confirm("Overwrite it?")
    text, warnings = capacity.import_cloud()
    warn(warnings)
    if printing:
        click.echo(text, nl=False)
        return
    try:
        # The file is private, since it names every project's servers.
        write_atomically(file, text, replace=replacing, private=True)
    except OSError as error:
        raise Refused(f"cannot write {file}: {error.strerror}") from None
    if as_json:
        print_json({"saved": str(file), "warnings": warnings})
    else:
        print_line(f"Saved {file}. To rehearse on it: {command_line('cloud', 'load', str(file))}")
