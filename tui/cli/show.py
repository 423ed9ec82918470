"""`stackview show`: prints a stack as a tree, or one resource in detail."""

from collections.abc import Iterator
from typing import Any

import click

from stackview.engine import (
    NotFound,
    Resource,
    ResourceDetail,
    Stack,
    counted,
    describe_allocation,
)

from ..guest_output import split_guest_output
from ..wording import describe_failure, phase
from .diffs import diff_lines, value_section
from .listings import summary_json
from .options import open_engine, reveal_option
from .output import (
    Line,
    Styled,
    display_width,
    format_time,
    print_lines,
    print_result,
    retry_hint,
    styled_status,
    table,
    terminal_width,
    wrap_lines,
)
from .project import outside_user_lines
from .trees import other_parents_note, tree_rows

_MAX_LINES = 12


@click.command()
@click.argument("name")
@click.argument("resource", required=False)
@reveal_option
def show(name: str, resource: str | None, reveal: bool, as_json: bool) -> None:
    """Show the stack NAME, or one RESOURCE of it.

    For a stack, it shows the root cause of a failure, the tree of resources, the parameters and the
    outputs. For a RESOURCE, which is a path or an id, it shows the properties, the attributes and
    who uses it from outside.

    To show a deleted stack, give its id, which `stackview list --deleted --json` prints.

    \b
    stackview show shop
    stackview show shop web/2
    """
    engine = open_engine()
    if resource is not None:
        detail = engine.describe(name, resource, reveal=reveal)
        print_result(as_json, _detail_json(detail), _detail_lines(detail))
        if not as_json:  # This comes last, since it may take a while in a large project.
            print_lines(outside_user_lines(engine, name, detail.resource.path))
        return
    try:
        stack = engine.show(name, reveal=reveal)
    except NotFound:
        # A deleted stack is shown by its id only, so that a script can tell that it is gone.
        if not any(entry.id == name for entry in engine.stacks(deleted=True)):
            raise
        stack = engine.show(name, reveal=reveal, deleted=True)
    print_result(as_json, _stack_json(stack), _stack_lines(stack))


def _resource_json(resource: Resource) -> dict[str, Any]:
    keys = ("type", "status", "id", "reason", "summary", "requires", "drift", "protected", "hook")
    return {key: getattr(resource, key) for key in (*keys, "additions", "damage")}


def _stack_json(stack: Stack) -> dict[str, Any]:
    return summary_json(stack) | {
        "description": stack.description,
        "template": stack.template,
        "parameters": stack.parameters,
        "outputs": stack.outputs,
        "output_errors": stack.output_errors,
        "total_resources": len(stack.resources),
        "resources": {path: _resource_json(item) for path, item in stack.resources.items()},
    }


def _detail_json(detail: ResourceDetail) -> dict[str, Any]:
    keys = ("properties", "attributes", "deletion_policy", "allocation", "guest_output")
    own = {"path": detail.resource.path, "predecessors": detail.resource.predecessors}
    return own | _resource_json(detail.resource) | {key: getattr(detail, key) for key in keys}


def _field_table(fields: dict[str, object]) -> list[Line]:
    return table(((Styled(name, "dim"), value) for name, value in fields.items() if value), "  ")


def _stack_lines(stack: Stack) -> Iterator[Line]:
    latest = stack.latest
    progress = f"  {latest.done}/{latest.total}" * latest.running
    interrupted = Styled("  interrupted" * stack.interrupted, "bold red")
    yield [Styled(stack.address, "bold"), "  ", styled_status(stack.status), interrupted, progress]
    if stack.queued:
        yield from wrap_lines(stack.reason, "  ", "yellow")
    if stack.failure or stack.interrupted:
        cause = describe_failure(stack.failure) if stack.failure else stack.reason
        yield from wrap_lines(f"Root cause: {cause}", "  ", "red")
        if phase(stack.status) == "failed":
            yield f"  {retry_hint(stack.address)}"
        yield ""
    yield from wrap_lines(stack.description, "  ")
    yield from _field_table(
        {
            "id": stack.id,
            "cloud": stack.cloud,
            "template": stack.template,
            "created": format_time(stack.created),
            "latest": f"{latest.action} by {latest.user}, {format_time(latest.started)}",
        }
    )
    yield ""
    yield Styled(counted(len(stack.resources), stack.kind.member), "bold")
    yield from _tree_lines(stack)
    yield from value_section("Parameters", stack.parameters)
    errors = {name: f"(no value: {why})" for name, why in stack.output_errors.items()}
    yield from value_section("Outputs", {**stack.outputs, **errors})


def _tree_lines(stack: Stack) -> Iterator[Line]:
    resources = stack.resources
    parents = {path: () if stack.kind.sequential else r.requires for path, r in resources.items()}
    drawn = list(tree_rows(parents, {path: path.rpartition("/")[0] for path in resources}))
    cells = []
    for path, guides, _ in drawn:
        name = [Styled(guides, "dim"), styled_status(resources[path].status, path)]
        cells.append((name, Styled(resources[path].type.removeprefix("OS::"), "dim")))
    rows = table(cells, "  ")
    room = terminal_width()
    for (path, guides, others), row in zip(drawn, rows, strict=True):
        item = resources[path]
        notes = _resource_notes(item, stack.status)
        needs = f"  {other_parents_note('uses', others, parents[path])}" * bool(others)
        indent = "    " + " " * len(guides)
        if display_width([row, notes]) <= room:
            shown = needs if notes else needs.lstrip()
            yield [row, notes, Styled(shown * (display_width([row, notes, shown]) <= room), "dim")]
        else:
            yield row
            yield from wrap_lines(notes, indent)
        if phase(item.status) == "failed":
            yield from wrap_lines(item.reason, indent, "red")
        yield from _drift_lines(item, indent)


def _drift_lines(item: Resource, indent: str) -> Iterator[Line]:
    """Yield what the last check found, but not what the resource's reason says already."""
    yield from diff_lines(item.drift, indent)
    for text in (item.damage, *item.additions):
        yield from wrap_lines(text, indent, "yellow") if text not in item.reason else ()


def _resource_notes(item: Resource, stack_status: str) -> str:
    ordinary = phase(item.status) == "complete" or item.status == stack_status == "SUSPEND_COMPLETE"
    notes = (
        "" if ordinary else "not started" if phase(item.status) == "waiting" else item.status,
        item.summary,
        f"paused at {item.hook}" if item.hook else "",
        "protected" * item.protected,
    )
    return ", ".join(filter(None, notes))


def _detail_lines(detail: ResourceDetail) -> Iterator[Line]:
    item = detail.resource
    yield [Styled(item.path, "bold"), "  ", styled_status(item.status)]
    if item.reason != item.summary:
        yield from wrap_lines(item.reason, "  ", "red" * (phase(item.status) == "failed"))
    yield from _field_table(
        {
            "type": item.type,
            "id": item.id,
            "summary": item.summary,
            "defined at": str(item.location),
            "uses": ", ".join(item.requires),
            "holds": describe_allocation({p: dict(a) for p, a in detail.allocation.items()}),
            "deletion policy": detail.deletion_policy,
            "protected": "yes" * item.protected,
            "paused at": item.hook,
            "replaces": ", ".join(item.predecessors),
        }
    )
    if drift := list(_drift_lines(item, "  ")):
        yield from ("", Styled("Drift, recorded → found", "bold"), *drift)
    printed, attributes = split_guest_output(detail)
    for title, values in (("Properties", detail.properties), ("Attributes", attributes)):
        given = {key: value for key, value in values.items() if value not in (None, "", [], {})}
        yield from value_section(title, given, _MAX_LINES)
    for title, lines in printed.items():
        yield ""
        yield Styled(title, "bold")
        yield from (f"  {line}" for line in lines)
