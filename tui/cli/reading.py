"""`stackview list`, `events`, `history` and `template`."""

import sys
from itertools import chain
from typing import Any

import click

from stackview.engine import Engine, Event, NotFound, StackSummary, did_you_mean

from ..wording import clean, describe_failure, format_duration
from .options import json_option, open_engine, reveal_option
from .output import (
    display_width,
    format_time,
    is_terminal,
    print_json,
    print_line,
    print_table,
    styled_status,
    terminal_width,
    write,
)
from .progress import EventPrinter, follow_events


def summary_json(stack: StackSummary) -> dict[str, Any]:
    return {
        "name": stack.name,
        "id": stack.id,
        "status": stack.status,
        "interrupted": stack.interrupted,
        "queued": stack.queued,
        "reason": stack.reason,
        "failure": stack.failure,
        "cloud": stack.cloud,
        "in_heat": stack.in_heat,
        "created": stack.created,
        "updated": stack.latest.finished or stack.latest.started,
    }


def _print_with_notes(heading: tuple[str, ...], rows: list[tuple[Any, ...]]) -> None:
    """On a terminal, the last column is cut to what room is left."""
    if is_terminal(sys.stdout):
        others = list(zip(heading, *rows, strict=True))[:-1]
        room = max(
            terminal_width() - sum(max(map(display_width, column)) + 2 for column in others), 12
        )
        rows = [(*r[:-1], r[-1] if len(r[-1]) <= room else r[-1][: room - 1] + "…") for r in rows]
    print_table((*heading[:-1], heading[-1] * any(row[-1] for row in rows)), rows)


def _stack_note(stack: StackSummary) -> str:
    if stack.queued:
        return stack.reason
    if stack.latest.running and stack.latest.total:
        return f"{stack.latest.done}/{stack.latest.total}, by {stack.latest.user}"
    if stack.interrupted:
        return "interrupted"
    return describe_failure(stack.failure) if stack.failure else ""


@click.command("list")
@click.option("--deleted", is_flag=True, help="Also list the stacks that were deleted.")
@json_option
def list_stacks(deleted: bool, as_json: bool) -> None:
    """List the stacks."""
    stacks = open_engine().stacks(deleted=deleted)
    if as_json:
        print_json([summary_json(stack) for stack in stacks])
    elif stacks:
        rows: list[list[Any]] = [
            [
                s.address,
                styled_status(s.status),
                format_time(s.latest.finished or s.latest.started),
                _stack_note(s),
            ]
            for s in stacks
        ]
        heading = ["NAME", "STATUS", "UPDATED", "NOTE"]
        if any(s.cloud != "local" and s.kind.on_cloud for s in stacks):
            heading.insert(1, "CLOUD")
            for stack, row in zip(stacks, rows, strict=True):
                row.insert(1, stack.cloud if stack.kind.on_cloud else "")
        _print_with_notes(tuple(heading), [tuple(row) for row in rows])
    else:
        print_line("There are no stacks. Try `stackview demo`, or `stackview create NAME -t FILE`.")


@click.command()
@click.argument("name")
@click.option("--follow", is_flag=True, help="Go on until the running operation has ended.")
@click.option("--resource", metavar="RESOURCE", help="Only those of it and of its members.")
@json_option
def events(name: str, follow: bool, resource: str | None, as_json: bool) -> None:
    """Print the events of the stack NAME, oldest first."""
    engine = open_engine()
    past = engine.events(name)
    path = resource and _resource_path(engine, name, resource, past)

    def wanted(event: Event) -> bool:
        return not path or f"{event.resource or ''}/".startswith(f"{path}/")

    names = list({event.resource or event.stack for event in past if wanted(event)})
    printer = EventPrinter(as_json, names, "%Y-%m-%d %H:%M:%S")
    if follow:
        coming = engine.follow(name, after=past[-1].seq if past else 0)
        follow_events(engine, name, filter(wanted, chain(past, coming)), printer)
    else:
        printer.print(list(filter(wanted, past)))


def _resource_path(engine: Engine, name: str, resource: str, past: list[Event]) -> str:
    """A resource that is gone still has its events."""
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
@json_option
def history(name: str, as_json: bool) -> None:
    """List the operations on the stack NAME.

    Those marked * set a template, and `update --revision N` can go back to them.
    """
    revisions = open_engine().history(name)
    if as_json:
        print_json(revisions)
        return
    rows = [
        (
            f"{entry.number}{'*' * entry.has_template}",
            styled_status(entry.status),
            format_time(entry.started),
            format_duration((entry.finished - entry.started).total_seconds())
            if entry.finished
            else "",
            entry.user,
            describe_failure(entry.failure) if entry.failure else "",
        )
        for entry in revisions
    ]
    _print_with_notes(("N", "STATUS", "STARTED", "TOOK", "BY", "CAUSE"), rows)


@click.command()
@click.argument("name")
@click.option("--revision", type=click.IntRange(1), metavar="N", help="As of operation N.")
@reveal_option
@json_option
def template(name: str, revision: int | None, reveal: bool, as_json: bool) -> None:
    """Print the template of the stack NAME, as it was given."""
    text = open_engine().template(name, revision, reveal=reveal)
    if as_json:
        print_json({"template": text})
    elif is_terminal(sys.stdout):
        write(clean(text, lines=True).removesuffix("\n") + "\n")
    else:
        write(text)
