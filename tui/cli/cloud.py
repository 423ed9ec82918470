"""`stackview cloud`: the local cloud, and the import of a real one into a cloud file."""

import re
from pathlib import Path

import click

from stackview.engine import Refused, write_atomically

from ..wording import count
from . import cloud_edits
from .common_options import chosen_cloud
from .options import FILE, open_engine, yes_option
from .output import command_line, print_line, print_result, titled_table, warn
from .prompts import confirm


@click.group()
def cloud() -> None:
    """Describe the local cloud, list or change what it holds, or import a real one."""


for _command in (cloud_edits.set_fields, cloud_edits.add, cloud_edits.remove, cloud_edits.act):
    cloud.add_command(_command)


@cloud.command()
@click.argument("file", type=FILE)
@yes_option
def load(file: Path, yes: bool, as_json: bool) -> None:
    """Take the hosts, flavors, images and networks of the local cloud from FILE.

    The stacks' objects and allocations are kept, or else the file is refused.
    """
    engine = open_engine()
    if not yes:
        engine.load_cloud(file, dry_run=True)
        stacks = [stack for stack in engine.stacks() if stack.cloud == "local"]
        under = f", under {count(len(stacks), 'stack')}," if stacks else ""
        confirm(f"Replace the local cloud's hosts, flavors and networks{under} with {file}?")
    warnings = engine.load_cloud(file)
    warn(warnings)
    result = {"loaded": str(file), "warnings": warnings}
    print_result(as_json, result, [f"The local cloud is now that of {file}."])


@cloud.command()
def show(as_json: bool) -> None:
    """List every object in the local cloud, and the stack that owns it."""
    objects = open_engine().cloud_objects()
    rows = (
        (o.kind, o.name, o.id, f"{o.owner.stack}/{o.owner.resource}" if o.owner else "")
        for o in objects
    )
    print_result(as_json, {"objects": objects}, titled_table(("KIND", "NAME", "ID", "OWNER"), rows))


@cloud.command("import")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@yes_option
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
    done = f"Saved {file}. To rehearse on it: {command_line('cloud', 'load', str(file))}"
    print_result(as_json, {"saved": str(file), "warnings": warnings}, [done])
