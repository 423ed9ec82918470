"""The commands that change only what is recorded of a stack."""

from collections.abc import Callable
from pathlib import Path

import click

from stackview.engine import Engine, Refused, counted, join_names

from .options import FILE, ignored_yes_option, message_option, open_engine, yes_option
from .output import ignore_closed_output, print_json, print_lines, warn
from .prompts import confirm


def _run_edit(engine: Engine, name: str, edit: Callable[[], None], as_json: bool) -> None:
    """Call `edit`, which changes the records of the stack `name`, and print its events."""
    stack = engine.show(name)
    edit()
    ignore_closed_output()
    events = engine.events(stack.id, operation=stack.latest.number + 1)
    if as_json:
        print_json(*(event.to_json() for event in events))
    else:
        print_lines(f"{e.resource or e.stack}: {e.reason}" for e in events if e.reason)


def _path_of(engine: Engine, name: str, resource: str) -> str:
    """Return a resource's path. Raises NotFound, so that no question is asked about a typo."""
    return engine.describe(name, resource).resource.path


@click.command()
@click.argument("name")
@click.argument("resource")
@message_option
@ignored_yes_option
def protect(name: str, resource: str, message: str | None, as_json: bool) -> None:
    """Refuse every plan that may delete, replace or wipe RESOURCE in the stack NAME.

    RESOURCE is a path or an id. A group or a nested stack is protected with all its members. The
    protection is kept in the state, so neither an edit of the template nor --force lifts it. Only
    `stackview unprotect` does.

    \b
    stackview protect shop db_volume
    """
    engine = open_engine()
    _run_edit(engine, name, lambda: engine.protect(name, resource, message=message or ""), as_json)


@click.command()
@click.argument("name")
@click.argument("resource")
@message_option
@yes_option
def unprotect(name: str, resource: str, yes: bool, message: str | None, as_json: bool) -> None:
    """Let plans delete, replace or wipe RESOURCE in the stack NAME again. It asks first."""
    engine = open_engine()
    if not yes:
        confirm(f"Let plans delete, replace or wipe {_path_of(engine, name, resource)}?")
    _run_edit(
        engine, name, lambda: engine.unprotect(name, resource, message=message or ""), as_json
    )


@click.command()
@click.argument("name")
@click.argument("resource")
@click.argument("destination")
@message_option
@yes_option
def move(
    name: str, resource: str, destination: str, yes: bool, message: str | None, as_json: bool
) -> None:
    """Record that RESOURCE in the stack NAME was renamed, so that its object is kept.

    Without this, a rename in a template deletes the object and creates another. DESTINATION is the
    new path, which may lead into or out of a nested stack. Neither the cloud nor your files are
    changed, so make the same rename in your template. This does not migrate a server.

    \b
    stackview move shop db database
    stackview move shop web site/web
    """
    engine = open_engine()
    if not yes:
        confirm(f"Record that {_path_of(engine, name, resource)} is now {destination}?")
    _run_edit(
        engine,
        name,
        lambda: engine.move(name, resource, destination, message=message or ""),
        as_json,
    )


@click.command()
@click.argument("name")
@click.argument("resource", required=False)
@message_option
@yes_option
def forget(name: str, resource: str | None, yes: bool, message: str | None, as_json: bool) -> None:
    """Stop tracking RESOURCE in the stack NAME, and leave its object in the cloud.

    If the template still has the resource, the next update creates a new object for it. Without
    RESOURCE, it finishes a delete that failed by forgetting all that is left.

    \b
    stackview forget shop old_volume
    """
    engine = open_engine()
    if not yes:
        paths = [_path_of(engine, name, resource)] if resource else [*engine.show(name).resources]
        what = join_names(paths, 8) or name
        confirm(f"Stop tracking {what}, and leave what exists in the cloud?")
    _run_edit(engine, name, lambda: engine.forget(name, resource, message=message or ""), as_json)


@click.command("mark-unhealthy")
@click.argument("name")
@click.argument("resource")
@click.argument("reason", default="")
@click.option("--reset", is_flag=True, help="Take the mark off again.")
@message_option
@yes_option
def mark_unhealthy(
    name: str,
    resource: str,
    reason: str,
    reset: bool,
    yes: bool,
    message: str | None,
    as_json: bool,
) -> None:
    """Mark RESOURCE in the stack NAME as failed, so that the next update replaces it.

    The cloud is not changed until then. That update destroys the object, as `stackview replace`
    does at once.

    \b
    stackview mark-unhealthy shop web/2 "its disk is corrupt"
    stackview update shop --existing
    """
    engine = open_engine()
    if not yes:
        outcome = "healthy" if reset else "unhealthy, for the next update to replace"
        confirm(f"Mark {_path_of(engine, name, resource)} as {outcome}?")
    _run_edit(
        engine,
        name,
        lambda: engine.mark_unhealthy(name, resource, reason, reset=reset, message=message or ""),
        as_json,
    )


@click.command()
@click.argument("name")
@click.option(
    "--output-file",
    type=FILE,
    required=True,
    metavar="FILE",
    help="The file to write for `adopt`. It must not exist yet.",
)
@message_option
@yes_option
def abandon(name: str, output_file: Path, yes: bool, message: str | None, as_json: bool) -> None:
    """End the stack NAME, and leave its objects in the cloud.

    It writes a file from which `stackview adopt` takes them over again. That file holds the stack's
    secrets unmasked, and only you can read it. They are erased from the state.

    \b
    stackview abandon shop --output-file shop.json
    """
    engine = open_engine()
    if not yes:
        left = counted(len(engine.show(name).resources), "resource")
        if output_file.exists():
            raise Refused(f"{output_file} exists already; name a new file")
        confirm(f"End the stack {name}, and leave its {left} in the cloud?")
    _run_edit(
        engine, name, lambda: engine.abandon(name, output_file, message=message or ""), as_json
    )
    warn([f"{output_file} holds the stack's secrets unmasked; keep it safe"])
