"""The commands that only print what is stored: list, events, history and template."""

import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import click

from stackview.engine import Engine, Event, NotFound, StackSummary, did_you_mean

from ..difference_wording import commit_label
from ..wording import clean, describe_failure, format_duration
from .options import open_engine, reveal_option
from .output import (
    Line,
    display_width,
    format_time,
    is_terminal,
    print_json,
    print_result,
    styled_status,
    terminal_width,
    titled_table,
    warn,
    write,
)
from .progress import EventPrinter, follow_events


def summary_json(stack: StackSummary) -> dict[str, Any]:
    """Return the JSON keys that `list` and `show` both print for a stack."""
    return {
        "name": stack.name,
        "id": stack.id,
        "status": stack.status,
        "interrupted": stack.interrupted,
        "queued": stack.queued,
        "drifted": stack.drifted,
        "reason": stack.reason,
        "failure": stack.failure,
        "cloud": stack.cloud,
        "in_heat": stack.in_heat,
        "created": stack.created,
        "updated": stack.latest.finished or stack.latest.started,
    }


def _table_with_notes(heading: Sequence[str], rows: Sequence[Sequence[Any]]) -> Iterator[Line]:
    """Return a table whose last column is, on a terminal, cut to the width that is left."""
    if is_terminal(sys.stdout):
        others = list(zip(heading, *rows, strict=True))[:-1]
        used = sum(width + 2 for column in others if (width := max(map(display_width, column))))
        room = max(terminal_width() - used, 12)
        rows = [(*r[:-1], r[-1] if len(r[-1]) <= room else r[-1][: room - 1] + "…") for r in rows]
    return titled_table((*heading[:-1], heading[-1] * any(row[-1] for row in rows)), rows)


def _stack_note(stack: StackSummary) -> str:
    if stack.queued:
        return stack.reason
    if stack.latest.running and stack.latest.total:
        return f"{stack.latest.done}/{stack.latest.total}, by {stack.latest.user}"
    if stack.interrupted:
        return "interrupted"
    notes = ["drifted"] * stack.drifted + (
        [describe_failure(stack.failure)] if stack.failure else []
    )
    return "; ".join(notes)


@click.command("list")
@click.option("--deleted", is_flag=True, help="Also list the stacks that were deleted.")
def list_stacks(deleted: bool, as_json: bool) -> None:
    """List the stacks and manifests, with the status of each.

    With --os-cloud, the stacks of that cloud's Heat are listed too, as heat:NAME. If Heat does not
    answer in 20 seconds, they are left out with a warning. `stackview show NAME` says more about
    one.
    """
    stacks = open_engine().stacks(deleted=deleted)
    print_result(as_json, [summary_json(stack) for stack in stacks], _stack_list(stacks))


def _stack_list(stacks: Sequence[StackSummary]) -> Iterator[Line]:
    if not stacks:
        yield "There are no stacks. Try `stackview demo`, or `stackview create NAME -t FILE`."
        return
    # An empty column is left out, so CLOUD shows only if some stack is on a real cloud.
    clouds = any(stack.cloud != "local" and stack.kind.on_cloud for stack in stacks)
    rows = []
    for stack in stacks:
        cloud = stack.cloud if clouds and stack.kind.on_cloud else ""
        updated = format_time(stack.latest.finished or stack.latest.started)
        rows.append(
            (stack.address, cloud, styled_status(stack.status), updated, _stack_note(stack))
        )
    yield from _table_with_notes(("NAME", "CLOUD" * clouds, "STATUS", "UPDATED", "NOTE"), rows)


@click.command()
@click.argument("name")
@click.option("--follow", is_flag=True, help="Keep printing until the running operation ends.")
@click.option(
    "--resource", metavar="RESOURCE", help="Print only the events of this resource and its members."
)
def events(name: str, follow: bool, resource: str | None, as_json: bool) -> None:
    """Print the events of the stack NAME, oldest first.

    They include those of operations in other terminals. For a stack of Heat's, it prints the latest
    2,000 or so.

    \b
    stackview events shop --follow
    """
    engine = open_engine()
    past = engine.events(name)
    path = resource and _resource_path(engine, name, resource, past)

    def is_selected(event: Event) -> bool:
        return not path or f"{event.resource or ''}/".startswith(f"{path}/")

    names = list({event.resource or event.stack for event in past if is_selected(event)})
    printer = EventPrinter(as_json, names, "%Y-%m-%d %H:%M:%S")
    if follow:
        coming = engine.follow(name, after=past[-1].seq if past else 0)
        follow_events(engine, name, filter(is_selected, chain(past, coming)), printer)
    else:
        printer.print(list(filter(is_selected, past)))


def _resource_path(engine: Engine, name: str, resource: str, past: list[Event]) -> str:
    """Return the path for a resource's path or id. One that is gone is found in `past` events."""
    paths = {event.resource for event in past if event.resource}
    if resource in paths:
        return resource
    try:
        return engine.describe(name, resource).resource.path
    except NotFound:
        hint = did_you_mean(resource, paths)
        raise NotFound(f"stack '{name}' has no resource '{resource}'{hint}") from None


@click.command()
@click.argument("name")
def history(name: str, as_json: bool) -> None:
    """List the operations on the stack NAME, with who ran each and why.

    Those marked * are revisions: they applied a template, and you can go back to them. If the
    template was in git, the commit is shown, as dirty if a file that was read differed from it. For
    a stack of Heat's, only the latest operation is known.

    \b
    stackview history shop
    stackview diff shop@3 shop
    stackview update shop --revision 3
    """
    revisions = open_engine().history(name)
    rows = []
    for entry in revisions:
        number, status = f"{entry.number}{'*' * entry.has_template}", styled_status(entry.status)
        end = entry.finished
        took = format_duration((end - entry.started).total_seconds()) if end else ""
        cause = describe_failure(entry.failure) if entry.failure else ""
        origin = entry.user, commit_label(entry.commit, entry.dirty)
        note = "; ".join(filter(None, (cause, *entry.message.splitlines())))
        rows.append((number, status, format_time(entry.started), took, *origin, note))
    commits = "COMMIT" * any(entry.commit for entry in revisions)
    notes = "NOTE" if any(entry.message for entry in revisions) else "CAUSE"
    heading = ("NUMBER", "STATUS", "STARTED", "TOOK", "BY", commits, notes)
    print_result(as_json, revisions, _table_with_notes(heading, rows))


@click.command()
@click.argument("name")
@click.option(
    "--revision",
    type=click.IntRange(1),
    metavar="N",
    help="Print the template of operation N instead.",
)
@reveal_option
def template(name: str, revision: int | None, reveal: bool, as_json: bool) -> None:
    """Print the template of the stack NAME, as it was given.

    Resources that were renamed with `stackview move` have their new names. Secret defaults are
    masked without --reveal. Heat keeps no comments in the templates of its own stacks.
    """
    engine = open_engine()
    text = engine.template(name, revision, reveal=reveal)
    if as_json:
        print_json({"template": text})
    elif is_terminal(sys.stdout):
        write(clean(text, lines=True).removesuffix("\n") + "\n")
    else:
        write(text)
        # A saved copy that is applied later would set those secrets to the asterisks.
        if "******" in text and text != engine.template(name, revision, reveal=True):
            warn(["this copy has ****** in place of secrets; for one to apply, give --reveal"])
