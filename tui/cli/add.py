"""The `add` command."""

from pathlib import Path

import click

from stackview.engine import Inputs

from .options import FILE, ignored_yes_option, open_engine, parse_key_values
from .output import Line, Styled, print_result


@click.command()
@click.argument("type_name", metavar="TYPE")
@click.option(
    "--template",
    "-t",
    type=FILE,
    required=True,
    metavar="FILE",
    help="The template. One that is missing or empty is started.",
)
@click.option("--name", metavar="NAME", help="The resource's name. By default, after its type.")
@click.option(
    "--set",
    "values",
    multiple=True,
    metavar="KEY=VALUE",
    callback=parse_key_values,
    help="A property, such as size=20 or networks.0.network=net. Repeatable.",
)
@click.option(
    "--environment",
    "-e",
    "environments",
    multiple=True,
    metavar="FILE",
    help="An environment that maps types. Repeatable.",
)
@ignored_yes_option
def add(
    type_name: str,
    template: Path,
    name: str | None,
    values: dict[str, str],
    environments: tuple[str, ...],
    as_json: bool,
) -> None:
    """Add a resource to a template, wired to what the template and the cloud have.

    TYPE may be short, such as `server` or `floating_ip`. What it needs and is missing is added too.
    """
    editing, template = open_engine().editing, template.expanduser()
    edit = editing.open(Inputs(template, environments)).add(type_name, name, values=values)
    editing.save(template, edit)
    lines: list[Line] = [Styled(f"Added {edit.name} at {template}:{edit.row + 1}", "bold")]
    lines += [f"  {note}" for note in edit.notes]
    for missing in edit.missing:
        what = f"a value for {missing}" if missing.resource else f"the parameter {missing}"
        lines.append(Styled(f"  You must still supply {what}.", "yellow"))
    result = {
        "name": edit.name,
        "file": str(template),
        "line": edit.row + 1,
        "added": edit.added,
        "notes": edit.notes,
        "missing": [*map(str, edit.missing)],
    }
    print_result(as_json, result, lines)
