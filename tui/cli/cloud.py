"""`stackview cloud`: the local cloud, and the import of a real one into a cloud file."""

import re
from pathlib import Path

import click

from stackview.engine import Refused, counted, write_atomically

from . import cloud_edits
from .common_options import chosen_cloud
from .options import FILE, open_engine, yes_option
from .output import command_line, print_line, print_result, titled_table, warn
from .prompts import confirm


@click.group()
def cloud() -> None:
    """Set up, list or change the local cloud.

    The local cloud is a simulation, and is used unless you give --os-cloud. It boots nothing, but
    tracks every object and refuses what a real cloud would. Use `add`, `set`, `act` and `remove` to
    try out drift.
    """


for _command in (cloud_edits.set_fields, cloud_edits.add, cloud_edits.remove, cloud_edits.act):
    cloud.add_command(_command)


@cloud.command()
@click.argument("file", type=FILE)
@yes_option
def load(file: Path, yes: bool, as_json: bool) -> None:
    """Take the local cloud's hosts, flavors, images and networks from a cloud file.

    A section that FILE leaves out gets its default. The stacks' objects and allocations are kept,
    and the file is refused if it drops something that they use. Changes made with `capacity
    provider` and `capacity allocation` are lost.

    \b
    stackview cloud load prod.cloud.yaml
    """
    engine = open_engine()
    if not yes:
        engine.load_cloud(file, dry_run=True)
        stacks = [stack for stack in engine.stacks() if stack.cloud == "local"]
        if stacks:
            print_line(f"The objects of {counted(len(stacks), 'stack')} are kept.", err=True)
        confirm(f"Replace the local cloud's hosts, flavors and networks with those of {file}?")
    warnings = engine.load_cloud(file)
    warn(warnings)
    result = {"loaded": str(file), "warnings": warnings}
    print_result(as_json, result, [f"Loaded {file} into the local cloud."])


@cloud.command()
def show(as_json: bool) -> None:
    """List the local cloud's objects and their owners."""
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
    """Save a real cloud as a cloud file, to rehearse on it offline.

    The file has the flavors, images, networks, quotas, hosts and allocations. It names every
    project's servers, so only you can read it. What cannot be read is a warning, and hosts need an
    admin. FILE is by default CLOUD.cloud.yaml, and - prints it.

    \b
    stackview cloud import --os-cloud prod
    stackview capacity drain cn-12 --fleet prod.cloud.yaml
    stackview cloud load prod.cloud.yaml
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
