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
    help="The template to add to. It is started if it is missing or empty.",
)
@click.option(
    "--name", metavar="NAME", help="Name the resource. By default, it is named after its type."
)
@click.option(
    "--set",
    "values",
    multiple=True,
    metavar="KEY=VALUE",
    callback=parse_key_values,
    help="Set a property, such as size=20. Repeatable.",
)
@click.option(
    "--environment",
    "-e",
    "environments",
    multiple=True,
    metavar="FILE",
    help="An environment file that maps types. Repeatable.",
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

    TYPE may be short, such as `server` or `floating_ip`, or the path of a nested template. Only new
    lines are written, so comments and layout stay. No cloud is changed.

    What the resource needs is taken from the template, or else is added too. An image or a flavor
    becomes a parameter whose default exists in the cloud. A value that only you know is written as
    <change-me>, which is an error until you replace it.

    \b
    stackview add subnet -t shop.yaml
    stackview add server -t shop.yaml --name web --set flavor=m1.large
    stackview add volume_attachment -t shop.yaml

    --set reads its value as the property's type. If you set a password, the file becomes readable
    only by you.

    \b
    --set tags=a,b                    a list
    --set metadata.tier=web           a key of a map
    --set networks.0.network=back     a resource, parameter or name in the cloud
    --set 'rules=[{protocol: tcp}]'   a whole list or map
    --set 'name={get_param: title}'   a function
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
