"""`stackview cloud`: the local cloud."""

from pathlib import Path

import click

from ..wording import count
from .cloud_import import import_cloud
from .options import FILE, json_option, open_engine, yes_option
from .output import print_result, titled_table, warn
from .prompts import confirm


@click.group(commands=[import_cloud])
def cloud() -> None:
    """Describe the local cloud, list what it holds, or import a real one."""


@cloud.command()
@click.argument("file", type=FILE)
@yes_option
@json_option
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
@json_option
def show(as_json: bool) -> None:
    """List every object in the local cloud, and the stack that owns it."""
    objects = open_engine().cloud_objects()
    rows = (
        (o.kind, o.name, o.id, f"{o.owner.stack}/{o.owner.resource}" if o.owner else "")
        for o in objects
    )
    print_result(as_json, {"objects": objects}, titled_table(("KIND", "NAME", "ID", "OWNER"), rows))
