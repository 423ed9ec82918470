"""The `import` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stackview.engine import counted

from .options import FILE, message_option, open_engine, yes_option
from .output import (
    Line,
    Styled,
    command_line,
    ignore_closed_output,
    print_json,
    print_line,
    print_lines,
    print_result,
    table,
    warn,
)
from .prompts import confirm

if TYPE_CHECKING:
    from stackview.engine import ImportPlan


def _plan_lines(plan: "ImportPlan") -> Iterator[Line]:
    stack = f"the new stack {plan.stack}" if plan.is_new else f"the stack {plan.stack}"
    yield Styled(f"Import {counted(len(plan.resources), 'resource')} into {stack}", "bold")
    rows = [
        [
            Styled(f"+ {resource.name}", "green"),
            resource.type.removeprefix("OS::"),
            Styled(resource.id or "", "dim"),
            resource.summary,
            Styled("protected" if plan.protect and resource.holds_data else "", "cyan"),
        ]
        for resource in plan.resources
    ]
    yield from table(rows, "  ")
    verb = "is written to" if plan.is_new else "gains them in"
    yield f"The template {verb} {plan.file}. Nothing in the cloud is changed."


@click.command("import")
@click.argument("name")
@click.argument("objects", nargs=-1, metavar="[ID]...")
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Take all that the project has made and no stack owns.",
)
@click.option(
    "--out",
    type=FILE,
    metavar="FILE",
    help="The template to write. For a new stack, it must be a new or empty file. For one "
    "that exists, the default is its own.",
)
@click.option(
    "--protect", is_flag=True, help="Protect what holds data, such as servers and volumes."
)
@click.option(
    "--dry-run", is_flag=True, help="Show what it would take and write, and change nothing."
)
@message_option
@yes_option
def import_objects(
    name: str,
    objects: tuple[str, ...],
    everything: bool,
    out: Path | None,
    protect: bool,
    dry_run: bool,
    message: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Make objects that no stack owns into resources of the stack NAME, and write their template.

    Nothing in the cloud is changed. But from then on, deleting the stack deletes the objects. To
    undo an import, use `stackview abandon` or `stackview forget`.

    ID is an object's id or name, with KIND/ in front if that is ambiguous. Parts come along, such
    as a security group's rules, but a server's volumes only if you choose them. If the stack
    exists, its template file gains the resources. No API returns user data or passwords, so write
    those in before you replace a server.

    \b
    stackview import shop --all --out shop.yaml --dry-run
    stackview import shop --all --out shop.yaml --protect
    stackview import shop volume/logs
    """
    if everything == bool(objects):
        raise click.UsageError("give the ids of the objects, or else --all")
    engine = open_engine()
    plan = engine.imports.preview(name, None if everything else objects, out, protect=protect)
    if yes and not dry_run:
        ignore_closed_output()
    if dry_run:
        text = ["", *plan.added_text.splitlines()]
        print_result(as_json, plan.to_json(), [*_plan_lines(plan), *text])
    elif not (as_json and yes):
        print_lines(_plan_lines(plan), err=as_json)
    warn(plan.all_warnings)
    if dry_run:
        return
    if not yes:
        confirm("From now on, deleting the stack will delete these objects. Go ahead?")
    engine.imports.apply(plan, message or "")
    ignore_closed_output()
    if as_json:
        events = engine.events(plan.stack_id, operation=plan.revision + 1)
        print_json(*(event.to_json() for event in events))
    else:
        print_line(f"Imported. To see the stack: {command_line('show', plan.stack)}")
