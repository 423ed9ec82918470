"""`stackview types`: the resource types that a template may name."""

from collections.abc import Iterator, Sequence

import click

from stackview.engine import TypeDetail, TypeProperty

from .. import type_wording as words
from ..wording import clean
from .options import open_engine
from .output import Line, Styled, print_json, print_result, titled_table, wrap_lines, write

_STATUSES = ("supported", "deprecated", "unsupported", "hidden", "removed")

_environments = click.option(
    "--environment",
    "-e",
    "environments",
    multiple=True,
    metavar="FILE",
    help="An environment file that maps types. Repeatable.",
)


@click.group()
def types() -> None:
    """List and describe the resource types.

    All of Heat's types can be validated and graphed, and most can be created.
    """


@types.command("list")
@click.argument("text", default="")
@click.option(
    "--status", type=click.Choice(_STATUSES), help="List only the types with this status in Heat."
)
@click.option("--all", "everything", is_flag=True, help="Also list retired types and old names.")
@click.option("--creatable", is_flag=True, help="List only the types that can be created.")
@_environments
def list_types(
    text: str,
    status: str | None,
    everything: bool,
    creatable: bool,
    environments: Sequence[str],
    as_json: bool,
) -> None:
    """List the resource types, or those whose name has TEXT in it.

    It says which can be created, and which were tested against the real service. A preview refuses
    the types that cannot be created.

    \b
    stackview types list neutron --creatable
    """
    rows = [
        row
        for row in open_engine().types(environments)
        if text.lower() in row.name.lower()
        and (row.status == status if status else everything or row.status != "hidden")
        and (row.creatable or not creatable)
    ]
    cells = (
        (
            r.name,
            r.status,
            "yes" if r.creatable else "no",
            words.TESTED_ON[r.tested_on],
            words.describe_origin(r),
        )
        for r in rows
    )
    lines = titled_table(("TYPE", "STATUS", "CREATABLE", "TESTED ON", "NOTE"), cells)
    print_result(as_json, rows, lines if rows else ["No type matches."])


@types.command()
@click.argument("name", metavar="TYPE")
@_environments
def show(name: str, environments: Sequence[str], as_json: bool) -> None:
    """Show a type's properties, attributes and notes.

    For each property, it says whether a change is made in place or replaces the object. TYPE may
    also be a template file.

    \b
    stackview types show OS::Nova::Server
    """
    detail = open_engine().describe_type(name, environments)
    print_result(as_json, detail, _detail_lines(detail))


def _detail_lines(detail: TypeDetail) -> Iterator[Line]:
    yield Styled(detail.name, "bold")
    yield from wrap_lines(words.describe_support(detail))
    yield from wrap_lines(words.describe_testing(detail))
    yield from wrap_lines(detail.description)
    if detail.inert:
        yield words.INERT_NOTE
    for title, properties in words.property_sections(detail):
        yield from ("", Styled(title, "bold"), *_property_lines(properties, "  "))
    if detail.notes:
        yield from ("", Styled("Notes", "bold"))
    for note in detail.notes:
        first, *rest = wrap_lines(note, "    ")
        yield from (["  - ", *first[1:]], *rest)
    if names := words.describe_attributes(detail):
        yield from ("", Styled("Attributes", "bold"), *wrap_lines(names, "  "))
    yield from ("", [Styled("Deletion policies  ", "bold"), ", ".join(detail.deletion_policies)])


def _property_lines(properties: Sequence[TypeProperty], indent: str) -> Iterator[Line]:
    for item in properties:
        refused = Styled("" if item.supported else f"  {words.UNSUPPORTED}", "red")
        yield [indent, Styled(item.name, "cyan"), "  ", words.describe_property(item), refused]
        changes = (f"change: {text}" for _, text in words.describe_changes(item))
        for note in (item.description, "; ".join(item.rules), *changes):
            yield from wrap_lines(note, indent + "    ", "dim")
        yield from _property_lines(item.parts, indent + "  ")


@types.command()
@click.argument("name", metavar="TYPE")
@click.option(
    "--format",
    "form",
    type=click.Choice(["hot", "cfn"]),
    default="hot",
    help="Write HOT, the default, or CloudFormation's style.",
)
@_environments
def template(name: str, form: str, environments: Sequence[str], as_json: bool) -> None:
    """Print a template to start from, with one resource of the type.

    It validates as it is, and has the optional properties as comments.

    \b
    stackview types template OS::Cinder::Volume > volume.yaml
    """
    text = open_engine().type_template(name, environments, cfn=form == "cfn")
    if as_json:
        import yaml

        print_json(yaml.safe_load(text))
    else:
        write(clean(text, lines=True).rstrip("\n") + "\n")
